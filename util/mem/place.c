// SPDX-License-Identifier: GPL-2.0
/*
 * From a load's data_src to the one place that its data came from.
 *
 * A driver describes the level with the mem_lvl bits, with mem_lvl_num,
 * mem_remote and mem_hops, or with both, and the two do not always agree.
 * The values are made in arch/x86/events/intel/ds.c, arch/x86/events/amd/ibs.c,
 * arch/powerpc/perf/isa207-common.c and util/arm-spe.c.
 */
#include <linux/kernel.h>
#include <linux/perf_event.h>

#include "mem/place.h"

#define LVL_REM_RAM	(PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2)
#define LVL_REM_CACHE	(PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2)

const char * const mem_place_names[MEM_PLACE_NR] = {
	[MEM_PLACE_CACHE]	= "cache",
	[MEM_PLACE_LCL_HITM]	= "lcl_hitm",
	[MEM_PLACE_RMT_HITM]	= "rmt_hitm",
	[MEM_PLACE_RMT_HIT]	= "rmt_hit",
	[MEM_PLACE_LCL_DRAM]	= "lcl_dram",
	[MEM_PLACE_RMT_DRAM]	= "rmt_dram",
	[MEM_PLACE_CXL]		= "cxl",
	[MEM_PLACE_PMEM]	= "pmem",
	[MEM_PLACE_IO]		= "io",
	[MEM_PLACE_UNCACHED]	= "uncached",
	[MEM_PLACE_UNKNOWN]	= "unknown",
};

/* What a hit at each level means on this side of the machine. */
static const struct {
	enum mem_place place;
	enum mem_cache cache;
} levels[PERF_MEM_LVLNUM_NA + 1] = {
	[PERF_MEM_LVLNUM_LFB]		= { MEM_PLACE_CACHE,	MEM_CACHE_FB },
	[PERF_MEM_LVLNUM_L2_MHB]	= { MEM_PLACE_CACHE,	MEM_CACHE_FB },
	[PERF_MEM_LVLNUM_L0]		= { MEM_PLACE_CACHE,	MEM_CACHE_L1 },
	[PERF_MEM_LVLNUM_L1]		= { MEM_PLACE_CACHE,	MEM_CACHE_L1 },
	[PERF_MEM_LVLNUM_L2]		= { MEM_PLACE_CACHE,	MEM_CACHE_L2 },
	[PERF_MEM_LVLNUM_L3]		= { MEM_PLACE_CACHE,	MEM_CACHE_LLC },
	[PERF_MEM_LVLNUM_L4]		= { MEM_PLACE_CACHE,	MEM_CACHE_LLC },
	[PERF_MEM_LVLNUM_MSC]		= { MEM_PLACE_CACHE,	MEM_CACHE_LLC },
	[PERF_MEM_LVLNUM_ANY_CACHE]	= { MEM_PLACE_CACHE,	MEM_CACHE_LLC },
	[PERF_MEM_LVLNUM_RAM]		= { MEM_PLACE_LCL_DRAM,	MEM_CACHE_LLC },
	[PERF_MEM_LVLNUM_CXL]		= { MEM_PLACE_CXL,	MEM_CACHE_LLC },
	[PERF_MEM_LVLNUM_PMEM]		= { MEM_PLACE_PMEM,	MEM_CACHE_LLC },
	[PERF_MEM_LVLNUM_IO]		= { MEM_PLACE_IO,	MEM_CACHE_LLC },
	[PERF_MEM_LVLNUM_UNC]		= { MEM_PLACE_UNCACHED,	MEM_CACHE_LLC },
	[PERF_MEM_LVLNUM_NA]		= { MEM_PLACE_UNKNOWN,	MEM_CACHE_LLC },
};

/* For values without mem_lvl_num. The first match counts. */
static const struct {
	u16 bits;
	u8 level;
} legacy_levels[] = {
	{ PERF_MEM_LVL_IO,	PERF_MEM_LVLNUM_IO },
	{ PERF_MEM_LVL_UNC,	PERF_MEM_LVLNUM_UNC },
	{ PERF_MEM_LVL_LOC_RAM,	PERF_MEM_LVLNUM_RAM },
	{ PERF_MEM_LVL_LFB,	PERF_MEM_LVLNUM_LFB },
	{ PERF_MEM_LVL_L1,	PERF_MEM_LVLNUM_L1 },
	{ PERF_MEM_LVL_L2,	PERF_MEM_LVLNUM_L2 },
	{ PERF_MEM_LVL_L3,	PERF_MEM_LVLNUM_L3 },
	{ LVL_REM_CACHE,	PERF_MEM_LVLNUM_ANY_CACHE },
};

static unsigned int level_of(union perf_mem_data_src src)
{
	/* Panther Cove gives MMIO the level of RAM. */
	if (src.mem_region == PERF_MEM_REGION_MMIO)
		return PERF_MEM_LVLNUM_IO;

	/* Intel up to Broadwell gives shared remote DRAM the level of L3. */
	if (src.mem_lvl & LVL_REM_RAM)
		return PERF_MEM_LVLNUM_RAM;

	if (src.mem_lvl_num && src.mem_lvl_num != PERF_MEM_LVLNUM_NA)
		return src.mem_lvl_num;

	for (size_t i = 0; i < ARRAY_SIZE(legacy_levels); i++) {
		if (src.mem_lvl & legacy_levels[i].bits)
			return legacy_levels[i].level;
	}
	return PERF_MEM_LVLNUM_NA;
}

static bool is_remote(union perf_mem_data_src src)
{
	if (src.mem_lvl & LVL_REM_RAM)
		return true;

	/* AMD up to Zen 3 sets both L3 and REM_CCE1 for a cache in the same node. */
	if ((src.mem_lvl & LVL_REM_CACHE) && !(src.mem_lvl & PERF_MEM_LVL_L3))
		return true;

	/* POWER sets mem_remote with HOPS_0 for another core of the same chip. */
	return src.mem_remote && src.mem_hops != PERF_MEM_HOPS_0;
}

/* Not the absence of HIT: AMD and HiSilicon leave that out for some hits. */
static bool is_miss(union perf_mem_data_src src)
{
	return (src.mem_lvl & (PERF_MEM_LVL_HIT | PERF_MEM_LVL_MISS)) == PERF_MEM_LVL_MISS;
}

enum mem_place data_src__place(u64 data_src)
{
	union perf_mem_data_src src = { .val = data_src };
	enum mem_place place = is_miss(src) ? MEM_PLACE_UNKNOWN : levels[level_of(src)].place;
	bool remote = is_remote(src);

	if (place != MEM_PLACE_CACHE && place != MEM_PLACE_LCL_DRAM && place != MEM_PLACE_UNKNOWN)
		return place;

	/* Whatever the level: Lion Cove calls this an L3 miss, and Crestmont RAM. */
	if (src.mem_snoop & PERF_MEM_SNOOP_HITM)
		return remote ? MEM_PLACE_RMT_HITM : MEM_PLACE_LCL_HITM;

	if (place == MEM_PLACE_LCL_DRAM)
		return remote ? MEM_PLACE_RMT_DRAM : MEM_PLACE_LCL_DRAM;

	/* Arm SPE can tell that a cache answered without telling which. */
	if (place == MEM_PLACE_CACHE || (src.mem_snoop & PERF_MEM_SNOOP_HIT) ||
	    (src.mem_snoopx & PERF_MEM_SNOOPX_PEER))
		return remote ? MEM_PLACE_RMT_HIT : MEM_PLACE_CACHE;

	return MEM_PLACE_UNKNOWN;
}

enum mem_cache data_src__cache(u64 data_src)
{
	union perf_mem_data_src src = { .val = data_src };

	return is_miss(src) ? MEM_CACHE_LLC : levels[level_of(src)].cache;
}

bool data_src__missed_llc(u64 data_src)
{
	union perf_mem_data_src src = { .val = data_src };
	unsigned int level = level_of(src);

	return is_miss(src) && levels[level].place == MEM_PLACE_CACHE &&
	       levels[level].cache == MEM_CACHE_LLC;
}
