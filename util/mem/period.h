/* SPDX-License-Identifier: GPL-2.0 */
/* What a sample stands for: whether it is an access of its own, and what its period counts. */
#ifndef __PERF_MEM_PERIOD_H
#define __PERF_MEM_PERIOD_H

#include <stdbool.h>
#include <linux/types.h>

#include "evsel.h"

struct mem_recording;
struct perf_session;

/*
 * With leader sampling (:S), perf delivers one access again for each counter that was read
 * with it. Those counters, mem-loads-aux among them, have no period of their own.
 */
static inline bool mem_period__is_only_read(const struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	return (attr->sample_type & PERF_SAMPLE_READ) && (attr->read_format & PERF_FORMAT_GROUP) &&
	       !attr->sample_period;
}

/* The interval that each sample decoded from a trace stands for, or 0. */
u64 mem_period__of_trace(struct perf_session *session);

/* "events" if a period counts accesses, else "cycles", "operations" or "nanoseconds". */
const char *mem_period__unit(const struct mem_recording *rec);

#endif /* __PERF_MEM_PERIOD_H */
