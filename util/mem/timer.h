/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Memory samples without a memory PMU: cpu-clock samples with the user registers get
 * their address and direction from the recorded binary. They never get a cache level,
 * a snoop or a latency. Those that get no address are counted by cause. Each also
 * gets its touches, which are the accesses that its thread was about to make.
 */
#ifndef __PERF_MEM_TIMER_H
#define __PERF_MEM_TIMER_H

#include "mem/sampler.h"

/* Makes the access, and its sample, that of @touch. */
void mem_timer__set_access(struct mem_access *access, const struct mem_touch *touch);

/* How many timer samples passed the filters, and how many of those have no address. */
u64 mem_timer__samples(const struct mem_recording *rec);
u64 mem_timer__unattributed(const struct mem_recording *rec);

/* The percentage of the samples at an access that no address or touch shows. */
double mem_timer__unseen(const struct mem_recording *rec);
/* Whether the flags were recorded with the registers. */
bool mem_timer__has_flags(const struct mem_recording *rec);

/* For perf report, which has the samples as they were recorded. */
void mem_timer__warn_report(struct evlist *evlist);

#endif /* __PERF_MEM_TIMER_H */
