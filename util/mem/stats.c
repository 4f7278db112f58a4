// SPDX-License-Identifier: GPL-2.0
/* The load counters of struct c2c_stats, one for each place, and the sums over them. */
#include <stddef.h>
#include <linux/perf_event.h>

#include "mem/stats.h"

#define COUNTER(name) offsetof(struct c2c_stats, name)

static const size_t place_counters[MEM_PLACE_NR] = {
	[MEM_PLACE_CACHE]	= COUNTER(ld_cache),
	[MEM_PLACE_LCL_HITM]	= COUNTER(lcl_hitm),
	[MEM_PLACE_RMT_HITM]	= COUNTER(rmt_hitm),
	[MEM_PLACE_RMT_HIT]	= COUNTER(rmt_hit),
	[MEM_PLACE_LCL_DRAM]	= COUNTER(lcl_dram),
	[MEM_PLACE_RMT_DRAM]	= COUNTER(rmt_dram),
	[MEM_PLACE_CXL]		= COUNTER(ld_cxl),
	[MEM_PLACE_PMEM]	= COUNTER(ld_pmem),
	[MEM_PLACE_IO]		= COUNTER(ld_io),
	[MEM_PLACE_UNCACHED]	= COUNTER(ld_uncache),
	[MEM_PLACE_UNKNOWN]	= COUNTER(ld_unknown),
};

static const size_t cache_counters[MEM_CACHE_NR] = {
	[MEM_CACHE_FB]	= COUNTER(ld_fbhit),
	[MEM_CACHE_L1]	= COUNTER(ld_l1hit),
	[MEM_CACHE_L2]	= COUNTER(ld_l2hit),
	[MEM_CACHE_LLC]	= COUNTER(ld_llchit),
};

static void increment(struct c2c_stats *stats, size_t counter)
{
	++*(u64 *)((char *)stats + counter);
}

void c2c_stats__add_load(struct c2c_stats *stats, u64 data_src)
{
	union perf_mem_data_src src = { .val = data_src };
	enum mem_place place = data_src__place(data_src);
	bool peer = src.mem_snoopx & PERF_MEM_SNOOPX_PEER;
	bool lcl_peer = peer && (place == MEM_PLACE_CACHE || place == MEM_PLACE_LCL_HITM);
	bool rmt_peer = peer && (place == MEM_PLACE_RMT_HIT || place == MEM_PLACE_RMT_HITM);

	increment(stats, place_counters[place]);
	if (place == MEM_PLACE_CACHE)
		increment(stats, cache_counters[data_src__cache(data_src)]);
	if (place == MEM_PLACE_LCL_DRAM || place == MEM_PLACE_RMT_DRAM)
		increment(stats, src.mem_snoop & PERF_MEM_SNOOP_HIT ? COUNTER(ld_shared) :
								      COUNTER(ld_excl));

	stats->tot_hitm += place == MEM_PLACE_LCL_HITM || place == MEM_PLACE_RMT_HITM;
	stats->lcl_peer += lcl_peer;
	stats->rmt_peer += rmt_peer;
	stats->tot_peer += lcl_peer || rmt_peer;
	stats->ld_miss += !!(src.mem_lvl & PERF_MEM_LVL_MISS);
	stats->ld_llc_unknown += place == MEM_PLACE_UNKNOWN && data_src__missed_llc(data_src);
}

u64 c2c_stats__place(const struct c2c_stats *stats, enum mem_place place)
{
	return *(const u64 *)((const char *)stats + place_counters[place]);
}

u64 c2c_stats__samples(const struct c2c_stats *stats)
{
	return stats->nr_entries;
}

u64 c2c_stats__loads(const struct c2c_stats *stats)
{
	return stats->load;
}

u64 c2c_stats__stores(const struct c2c_stats *stats)
{
	return stats->store;
}

u64 c2c_stats__lcl_hitm(const struct c2c_stats *stats)
{
	return stats->lcl_hitm;
}

u64 c2c_stats__rmt_hitm(const struct c2c_stats *stats)
{
	return stats->rmt_hitm;
}

u64 c2c_stats__tot_hitm(const struct c2c_stats *stats)
{
	return stats->tot_hitm;
}

u64 c2c_stats__tot_peer(const struct c2c_stats *stats)
{
	return stats->tot_peer;
}

u64 c2c_stats__lcl_dram(const struct c2c_stats *stats)
{
	return stats->lcl_dram;
}

u64 c2c_stats__rmt_dram(const struct c2c_stats *stats)
{
	return stats->rmt_dram;
}

u64 c2c_stats__cxl(const struct c2c_stats *stats)
{
	return stats->ld_cxl;
}

u64 c2c_stats__pmem(const struct c2c_stats *stats)
{
	return stats->ld_pmem;
}

u64 c2c_stats__llc_miss_unknown(const struct c2c_stats *stats)
{
	return stats->ld_llc_unknown;
}

u64 c2c_stats__load_hit(const struct c2c_stats *stats)
{
	return stats->ld_cache + stats->tot_hitm + stats->rmt_hit;
}

u64 c2c_stats__load_miss(const struct c2c_stats *stats)
{
	return stats->lcl_dram + stats->rmt_dram;
}

u64 c2c_stats__load_mem(const struct c2c_stats *stats)
{
	return c2c_stats__load_miss(stats) + stats->ld_cxl + stats->ld_pmem + stats->ld_llc_unknown;
}

u64 c2c_stats__locks(const struct c2c_stats *stats)
{
	return stats->locks;
}

u64 c2c_stats__shared(const struct c2c_stats *stats)
{
	return stats->shared;
}

u64 c2c_stats__time(const struct c2c_stats *stats)
{
	return stats->time;
}

u64 c2c_stats__shared_time(const struct c2c_stats *stats)
{
	return stats->shared_time;
}
