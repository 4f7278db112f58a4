/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sample adds 1 to about five of the counters of struct c2c_stats. This lists those once
 * for each kind of sample, and adds to them faster than c2c_add_stats() adds all the zeroes.
 */
#ifndef __PERF_MEM_INCREMENTS_H
#define __PERF_MEM_INCREMENTS_H

#include <stddef.h>
#include <linux/types.h>

#include "mem-events.h"

/**
 * struct c2c_increments - The counters that one kind of sample adds to
 * @nr: how many
 * @counters: the offsetof() of each
 */
struct c2c_increments {
	u16 nr;
	u16 counters[47];
};

void c2c_increments__init(struct c2c_increments *increments, struct c2c_stats *one_sample);

static inline u64 *c2c_stats__counter(struct c2c_stats *stats, size_t offset)
{
	return (void *)stats + offset;
}

static inline void c2c_increments__add(const struct c2c_increments *increments, u64 times,
				       struct c2c_stats *stats)
{
	for (unsigned int i = 0, nr = increments->nr; i < nr; i++)
		*c2c_stats__counter(stats, increments->counters[i]) += times;
}

#endif /* __PERF_MEM_INCREMENTS_H */
