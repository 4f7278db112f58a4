/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Fills in the load counters of struct c2c_stats by place, and sums them. A c2c_count_fn is
 * such a sum, and is what a report ranks by.
 */
#ifndef __PERF_MEM_STATS_H
#define __PERF_MEM_STATS_H

#include <stdbool.h>
#include <linux/types.h>

#include "mem-events.h"
#include "mem/place.h"

/* Counts a load's place and attributes. The caller counts the load itself. */
void c2c_stats__add_load(struct c2c_stats *stats, u64 data_src);

u64 c2c_stats__place(const struct c2c_stats *stats, enum mem_place place);

typedef u64 (*c2c_count_fn)(const struct c2c_stats *stats);

u64 c2c_stats__samples(const struct c2c_stats *stats);
u64 c2c_stats__loads(const struct c2c_stats *stats);
u64 c2c_stats__stores(const struct c2c_stats *stats);
u64 c2c_stats__lcl_hitm(const struct c2c_stats *stats);
u64 c2c_stats__rmt_hitm(const struct c2c_stats *stats);
u64 c2c_stats__tot_hitm(const struct c2c_stats *stats);
u64 c2c_stats__tot_peer(const struct c2c_stats *stats);
u64 c2c_stats__lcl_dram(const struct c2c_stats *stats);
u64 c2c_stats__rmt_dram(const struct c2c_stats *stats);
u64 c2c_stats__cxl(const struct c2c_stats *stats);
u64 c2c_stats__pmem(const struct c2c_stats *stats);
u64 c2c_stats__llc_miss_unknown(const struct c2c_stats *stats);
/* Loads that hit any cache, remote ones included. */
u64 c2c_stats__load_hit(const struct c2c_stats *stats);
/* Loads from local and remote DRAM. */
u64 c2c_stats__load_miss(const struct c2c_stats *stats);
/* Loads that left the caches, for DRAM, a slower tier, or nobody knows what. */
u64 c2c_stats__load_mem(const struct c2c_stats *stats);

u64 c2c_stats__locks(const struct c2c_stats *stats);
u64 c2c_stats__shared(const struct c2c_stats *stats);
u64 c2c_stats__time(const struct c2c_stats *stats);
u64 c2c_stats__shared_time(const struct c2c_stats *stats);

/* The accesses that show a write: stores, atomics, and loads with a store to follow. */
static inline u64 c2c_stats__writes(const struct c2c_stats *stats)
{
	u64 most = stats->store > stats->updates ? stats->store : stats->updates;

	return most > stats->locks ? most : stats->locks;
}

/* How often an access was seen, as a sample or as a touch. */
static inline u64 c2c_stats__seen(const struct c2c_stats *stats)
{
	return stats->nr_entries + stats->touches;
}

/* Whether @count adds up the samples' time, and not the samples. */
static inline bool c2c_count__is_time(c2c_count_fn count)
{
	return count == c2c_stats__time || count == c2c_stats__shared_time;
}

/* A share of nothing is 0. */
static inline double c2c_percent(u64 part, u64 whole)
{
	return whole ? 100. * part / whole : 0;
}

#endif /* __PERF_MEM_STATS_H */
