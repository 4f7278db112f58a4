/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The clock of the workload's calls. Half of what a call costs is clock_gettime(), so where
 * the kernel itself keeps time by the TSC, calls have that counter's ticks. perf reads both
 * clocks from time to time, and interpolates. Elsewhere a tick is a nanosecond.
 */
#ifndef __PERF_BUILTIN_MEM_HEAP_CLOCK_H
#define __PERF_BUILTIN_MEM_HEAP_CLOCK_H

#include <stddef.h>
#include <time.h>
#include <linux/types.h>

struct heap_clock_point;

/**
 * struct heap_clock - Both clocks
 * @id: that of the samples
 * @points: readings of both, or NULL if the TSC is not used
 * @nr: how many
 */
struct heap_clock {
	clockid_t		 id;
	struct heap_clock_point	*points;
	size_t			 nr;
	/* private: */
	u64			 interval;
	u64			 offset;
	size_t			 last_used;
};

void heap_clock__init(struct heap_clock *clock, clockid_t id);
u64 heap_clock__ticks(const struct heap_clock *clock);
/* To be called regularly, and after the last call. It allocates nothing. */
void heap_clock__compare(struct heap_clock *clock);
/* Only after the last of those. */
u64 heap_clock__to_time(struct heap_clock *clock, u64 ticks);
void heap_clock__exit(struct heap_clock *clock);

#endif /* __PERF_BUILTIN_MEM_HEAP_CLOCK_H */
