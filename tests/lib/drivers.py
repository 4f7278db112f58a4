# SPDX-License-Identifier: GPL-2.0
"""The data sources that Linux 7.3's drivers emit for loads, and what each means.

Written from arch/x86/events/intel/ds.c, arch/x86/events/amd/ibs.c and
arch/powerpc/perf/isa207-common.c. Arm's are decoded from packets, in test_places.py.
A cache hit is given as its column. Zen 3 gives no snoop: see perf_ibs_cache_hit_st_valid().
"""
LVL = "NA HIT MISS L1 LFB L2 L3 LOC_RAM REM_RAM1 REM_RAM2 REM_CCE1 REM_CCE2 IO UNC".split()
LVLNUM = "L1 L2 L3 L4 L2_MHB MSC L0 UNC CXL IO ANY_CACHE LFB RAM PMEM NA".split()
BITS = {
    "load": 2, "store": 4, "prefetch": 8, "exec": 16, "no_op": 1, "locked": 2 << 24, "rem": 1 << 37,
    "fwd": 1 << 38, "peer": 2 << 38, "mmio": 7 << 46, "mem0": 8 << 46, "other_ca": 5 << 46,
    **{name: 1 << (5 + i) for i, name in enumerate(LVL)},
    **{"=" + name: i << 33 for i, name in enumerate(LVLNUM, 1)},
    **{name: 1 << (19 + i) for i, name in enumerate("s_na s_none s_hit s_miss hitm".split())},
    **{f"hops{n}": (n + 1) << 43 for n in range(4)},
}


def src(words):
    """Upper case is a mem_lvl bit, and =NAME is a mem_lvl_num."""
    return sum(BITS[word] for word in words.split())


TABLE = """
Sandy Bridge 0x0 | MISS =L3 s_na | unknown
Sandy Bridge 0x1 | HIT L1 =L1 s_none | L1
Sandy Bridge 0x2 | HIT LFB =LFB s_none | FB
Sandy Bridge 0x3 | HIT L2 =L2 s_none | L2
Sandy Bridge 0x4 | HIT L3 =L3 s_none | LLC
Sandy Bridge 0x5 | HIT L3 =L3 s_miss | LLC
Sandy Bridge 0x6 | HIT L3 =L3 s_hit | LLC
Sandy Bridge 0x7 | HIT L3 =L3 hitm | lcl_hitm
Sandy Bridge 0x8 | HIT REM_CCE1 rem =L3 s_hit | rmt_hit
Sandy Bridge 0x9 | HIT REM_CCE1 rem =L3 hitm | rmt_hitm
Sandy Bridge 0xa | HIT LOC_RAM =RAM s_hit | lcl_dram
Sandy Bridge 0xb | HIT REM_RAM1 rem =L3 s_hit | rmt_dram
Sandy Bridge 0xc | HIT LOC_RAM =RAM s_none s_miss | lcl_dram
Sandy Bridge 0xd | HIT REM_RAM1 =RAM rem s_none s_miss | rmt_dram
Sandy Bridge 0xe | HIT IO =NA s_none | io
Sandy Bridge 0xf | HIT UNC =NA s_none | uncached
without mem_lvl_num 0x0 | MISS L3 s_na | unknown
without mem_lvl_num 0x1 | HIT L1 s_none | L1
without mem_lvl_num 0x2 | HIT LFB s_none | FB
without mem_lvl_num 0x3 | HIT L2 s_none | L2
without mem_lvl_num 0x7 | HIT L3 hitm | lcl_hitm
without mem_lvl_num 0x8 | HIT REM_CCE1 s_hit | rmt_hit
without mem_lvl_num 0x9 | HIT REM_CCE1 hitm | rmt_hitm
without mem_lvl_num 0xb | HIT REM_RAM1 s_hit | rmt_dram
Haswell, precise address only | NA =NA s_na | unknown
Skylake L4 | HIT =L4 s_hit | LLC
Skylake remote L4 | HIT =L4 rem s_hit | rmt_hit
Skylake PMEM | HIT =PMEM s_hit | pmem
Skylake remote PMEM | HIT =PMEM rem s_hit | pmem
Skylake 0xb | HIT =RAM rem s_none | rmt_dram
Skylake 0xc | HIT =ANY_CACHE rem fwd | rmt_hit
Skylake 0xd | HIT =ANY_CACHE rem hitm | rmt_hitm
Gracemont 0x8 | HIT L3 =L3 fwd | LLC
Crestmont 0xa | HIT LOC_RAM =RAM s_none | lcl_dram
Crestmont 0xc | HIT =RAM rem fwd | rmt_dram
Crestmont 0xd | HIT =RAM rem hitm | rmt_hitm
Lion Cove reserved | =NA s_na | unknown
Lion Cove 0x6 | HIT =L2_MHB s_none | FB
Lion Cove 0xf | MISS L3 =L3 hitm | lcl_hitm
Lion Cove 0x10 | HIT =MSC s_none | LLC
Panther Cove L0 | HIT =L0 s_none | L1
Panther Cove 0x7 | HIT L2 =L2 s_hit | L2
Panther Cove 0x8 | HIT L2 =L2 hitm | lcl_hitm
Panther Cove other agent | HIT L3 =L3 other_ca s_hit fwd | LLC
Panther Cove other agent, HITM | HIT L3 =L3 other_ca hitm | lcl_hitm
Panther Cove remote | HIT L3 =L3 other_ca REM_CCE1 rem s_hit | rmt_hit
Panther Cove remote HITM | HIT L3 =L3 other_ca REM_CCE1 rem hitm | rmt_hitm
Panther Cove MMIO | HIT =RAM mmio s_none | io
Panther Cove remote MMIO | HIT =RAM mmio rem s_none | io
Panther Cove memory | HIT =RAM mem0 LOC_RAM s_none | lcl_dram
Panther Cove remote memory | HIT =RAM mem0 REM_RAM1 rem s_none | rmt_dram
Panther Cove invalid, remote | NA =NA s_na s_none rem | unknown
AMD uncached | HIT UNC =UNC s_na | uncached
AMD I/O | HIT IO =IO s_na | io
AMD MAB | HIT LFB =LFB s_na | FB
AMD remote DRAM | HIT REM_RAM1 =RAM rem hops1 s_na | rmt_dram
Zen 3 same node | HIT L3 REM_CCE1 =ANY_CACHE hops0 s_na | LLC
Zen 2 same node, HITM | HIT L3 REM_CCE1 =ANY_CACHE hops0 hitm | lcl_hitm
Zen 3 other node | HIT REM_CCE2 =ANY_CACHE rem hops1 s_na | rmt_hit
Zen 4 near CCX | HIT REM_CCE1 =ANY_CACHE rem hops0 s_na | rmt_hit
Zen 4 near CCX, HITM | HIT REM_CCE1 =ANY_CACHE rem hops0 hitm | rmt_hitm
Zen 4 far CCX, HITM | HIT REM_CCE2 =ANY_CACHE rem hops1 hitm | rmt_hitm
Zen 4 PMEM | =PMEM s_na | pmem
Zen 4 remote PMEM | =PMEM rem hops1 s_na | pmem
Zen 4 CXL | =CXL s_na | cxl
Zen 4 remote CXL | =CXL rem hops1 s_na | cxl
POWER no source | no_op NA =NA s_na | unknown
POWER L1 miss | MISS L1 | unknown
POWER L1 | HIT L1 =L1 s_hit | L1
POWER9 memory | HIT LOC_RAM s_hit | lcl_dram
POWER9 distant memory | HIT REM_RAM2 s_hit | rmt_dram
POWER9 remote cache | HIT REM_CCE2 s_hit | rmt_hit
POWER9 remote HITM | HIT REM_CCE2 hitm | rmt_hitm
POWER another core's L2 | HIT L2 =L2 rem hops0 s_hit | L2
POWER another core's L3 | HIT L3 =L3 rem hops0 s_hit | LLC
POWER another core's L3, HITM | HIT L3 =L3 rem hops0 hitm | lcl_hitm
POWER10 remote PMEM | HIT =PMEM rem s_hit | pmem
POWER10 other board's memory | HIT REM_RAM2 rem =RAM hops3 s_hit | rmt_dram
POWER10 other socket's cache | HIT REM_CCE1 =ANY_CACHE rem hops2 s_hit | rmt_hit
POWER10 other board's HITM | HIT REM_CCE2 =ANY_CACHE rem hops3 hitm | rmt_hitm
"""
CACHES = ("FB", "L1", "L2", "LLC")
PLACES = "cache lcl_hitm rmt_hitm rmt_hit lcl_dram rmt_dram cxl pmem io uncached unknown".split()
ENCODINGS = {name: (src("load " + words), meaning)
             for name, words, meaning in (row.split(" | ") for row in TABLE.strip().splitlines())}
PLACE_OF = {value: "cache" if meaning in CACHES else meaning
            for value, meaning in ENCODINGS.values()}

L1 = ENCODINGS["Sandy Bridge 0x1"][0]
HITM = ENCODINGS["Sandy Bridge 0x7"][0]
LOCAL_DRAM = ENCODINGS["Sandy Bridge 0xa"][0]
REMOTE_DRAM = ENCODINGS["Skylake 0xb"][0]
REMOTE_HITM = ENCODINGS["Skylake 0xd"][0]
CXL = ENCODINGS["Zen 4 CXL"][0]
STORE = src("store HIT L1")
NOT_MEMORY = src("no_op NA =NA s_na")
LLC_MISSES = {ENCODINGS[name][0] for name in ("Sandy Bridge 0x0", "without mem_lvl_num 0x0")}

# Those that stock perf counts once, and in the right place.
STOCK_IS_RIGHT = [value for name, (value, meaning) in ENCODINGS.items()
                  if name.startswith("without") and meaning != "unknown"] + [
    L1, HITM, LOCAL_DRAM, src("load HIT L2 =L2 peer"), src("load HIT L3 =L3 peer locked"),
    src("load HIT REM_CCE1 =L3 peer"), STORE, src("store MISS L1"), src("store NA =NA")]
