/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a load's data came from, in the same terms for every CPU. Take data_src__place()
 * of a sample's data_src, and do not test its bits.
 */
#ifndef __PERF_MEM_PLACE_H
#define __PERF_MEM_PLACE_H

#include <stdbool.h>
#include <linux/types.h>

/* Where a load's data came from. Every data_src value has exactly one. */
enum mem_place {
	MEM_PLACE_CACHE,	/* a cache or fill buffer on this side */
	MEM_PLACE_LCL_HITM,	/* modified in another core's cache */
	MEM_PLACE_RMT_HITM,
	MEM_PLACE_RMT_HIT,	/* a remote cache, not modified */
	MEM_PLACE_LCL_DRAM,
	MEM_PLACE_RMT_DRAM,
	MEM_PLACE_CXL,
	MEM_PLACE_PMEM,
	MEM_PLACE_IO,
	MEM_PLACE_UNCACHED,
	MEM_PLACE_UNKNOWN,
	MEM_PLACE_NR,
};

/* The parts of MEM_PLACE_CACHE. */
enum mem_cache {
	MEM_CACHE_FB,
	MEM_CACHE_L1,
	MEM_CACHE_L2,
	MEM_CACHE_LLC,
	MEM_CACHE_NR,
};

extern const char * const mem_place_names[MEM_PLACE_NR];

enum mem_place data_src__place(u64 data_src);
enum mem_cache data_src__cache(u64 data_src);
bool data_src__missed_llc(u64 data_src);

#endif /* __PERF_MEM_PLACE_H */
