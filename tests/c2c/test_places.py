# SPDX-License-Identifier: GPL-2.0
"""Every load is counted once, in the place that its driver means."""
import csv
import random
from collections import Counter

import pytest

import tables
from drivers import CACHES, ENCODINGS, L1, PLACE_OF, PLACES
from synthetic import HISILICON_HIP12, NEOVERSE_N1, OTHER_ARM, SpeRecording
from workloads import HEAP, on_heap

LABELS = {
    "FB": "Load Fill Buffer Hit", "L1": "Load L1D hit", "L2": "Load L2D hit", "LLC": "Load LLC hit",
    "lcl_hitm": "Load Local HITM", "rmt_hitm": "Load Remote HITM", "rmt_hit": "Load Remote HIT",
    "lcl_dram": "Load Local DRAM", "rmt_dram": "Load Remote DRAM", "cxl": "Load CXL",
    "pmem": "Load PMEM", "io": "Loads - IO", "uncached": "Loads - uncacheable",
    "unknown": "Load Unknown Source",
}


def places(perf, recording):
    stats = tables.statistics(perf.c2c(recording, "--stats").out)
    found = Counter({meaning: stats[label] for meaning, label in LABELS.items()})
    found["LLC"] -= found["lcl_hitm"]  # that label has always included them
    assert min(found.values()) >= 0
    assert sum(found.values()) == stats["Load Operations"]
    assert stats["Total Load Hit"] == sum(found[m] for m in (*CACHES, *PLACES[1:4]))
    assert stats["Total Load Miss"] == found["lcl_dram"] + found["rmt_dram"]
    return +found


def loads(*sources):
    rec = on_heap()
    for source in sources:
        rec.sample(HEAP, source)
    return rec


@pytest.mark.core
@pytest.mark.parametrize("name", ENCODINGS)
def test_driver_encoding(perf, name):
    source, meaning = ENCODINGS[name]
    assert places(perf, loads(source)) == {meaning: 1}


def test_dump_has_the_same_places(perf):
    assert perf.column(loads(*PLACE_OF), "place") == list(PLACE_OF.values())


@pytest.mark.core
def test_reference_table(perf, recordings):
    path = recordings.parent / "data-sources.tsv"
    if not path.exists():
        pytest.skip(f"there is no {path.name} beside the recordings")
    rows = list(csv.DictReader(path.open(), delimiter="\t"))
    assert rows
    for row in rows:
        (meaning,) = places(perf, loads(int(row["data_src"], 16)))
        assert ("cache" if meaning in CACHES else meaning) == row["place"], row


@pytest.mark.core
@pytest.mark.parametrize("seed", range(3))
def test_places_sum_to_the_loads_for_any_value(perf, seed):
    bits = random.Random(seed).getrandbits
    sources = [bits(64) & bits(64) & bits(64) if i % 2 else bits(64) for i in range(10000)]
    found = places(perf, loads(*sources))
    assert sum(found.values()) == sum(bool(source & 2) for source in sources)
    assert set(found) == set(LABELS)


@pytest.mark.core
def test_a_load_without_an_address_is_counted_once_and_ranks_nothing(perf):
    rec = loads(L1)
    rec.sample(0, L1)
    assert places(perf, rec) == {"L1": 1, "unknown": 1}
    assert [row[1] for row in tables.lines(perf.c2c(rec, "-d", "all").out)] == [hex(HEAP)]


LLC_ACCESS, LLC_MISS, REMOTE_ACCESS, MODIFIED, SNOOPED = (1 << n for n in (8, 9, 10, 21, 23))


@pytest.mark.parametrize("version, midr, source, events, meaning", [
    pytest.param(version, *case, marks=[pytest.mark.core] * (
        version == 1 and case[0] == NEOVERSE_N1 and not case[2]))
    for version in (1, 2) for case in [
        (NEOVERSE_N1, 0x0, 0, "L1"), (NEOVERSE_N1, 0x8, 0, "L2"), (NEOVERSE_N1, 0x9, 0, "L2"),
        (NEOVERSE_N1, 0xa, 0, "LLC"), (NEOVERSE_N1, 0xb, 0, "LLC"),
        (NEOVERSE_N1, 0xd, 0, "rmt_hit"), (NEOVERSE_N1, 0xe, 0, "lcl_dram"),
        (NEOVERSE_N1, 0xe, REMOTE_ACCESS, "rmt_dram"),
        (HISILICON_HIP12, 1, 0, "lcl_hitm"), (HISILICON_HIP12, 4, 0, "rmt_hit"),
        (HISILICON_HIP12, 7, 0, "rmt_hitm"), (HISILICON_HIP12, 9, 0, "rmt_dram"),
        (HISILICON_HIP12, 13, 0, "io"),
        (OTHER_ARM, None, LLC_ACCESS, "LLC"), (OTHER_ARM, None, LLC_ACCESS | LLC_MISS, "unknown"),
        (OTHER_ARM, None, LLC_MISS | SNOOPED | MODIFIED, "lcl_hitm"),
    ]])
def test_arm_spe_packets(perf, version, midr, source, events, meaning):
    rec = SpeRecording(midr, version)
    rec.process(100)
    rec.access(HEAP, source, events=events)
    assert places(perf, rec.finish()) == {meaning: 1}


@pytest.mark.core
def test_new_statistics_end_the_first_block_and_nothing_is_nan(perf):
    out = perf.c2c(loads(L1), "--stats").out
    assert list(tables.statistics(out.split("Global Shared")[0]))[-5:] == tables.NEW_STATISTICS
    assert tables.statistics(out)["LLC Misses to Local DRAM"] == 0
    assert "nan" not in out
