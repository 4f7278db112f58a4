# SPDX-License-Identifier: GPL-2.0
"""The verdict on a line, and --explain."""
import random
import re

import pytest

import synthetic as s
from drivers import HITM, L1, STORE, src
from workloads import HEAP, counting, on_heap

LLC = src("load HIT L3 =L3 s_none")
LOCKED = HITM | src("locked")


def updates(thread, offset):
    return [(thread, offset, HITM), (thread, offset, STORE)]


def guarded(thread):
    return [(thread, 0, LOCKED), *updates(thread, 8)]


# (thread, offset, data source)
PATTERNS = {
    "own counters": ("false", [*updates(0, 0), *updates(1, 8)]),
    "own bytes": ("false", [use for t in range(8) for use in updates(t, t)]),
    "writer and reader": ("false", [(0, 0, STORE), (1, 32, HITM)]),
    "own counters, common constant": (
        "false", [*updates(0, 0), *updates(1, 8), (0, 16, HITM), (1, 16, HITM)]),
    "loads only, apart": ("false", [(0, 0, HITM), (1, 8, HITM), (0, 0, L1)]),
    "atomics, apart": ("false", [(0, 0, LOCKED), (1, 8, LOCKED)]),
    "one counter": ("true", [use for t in range(4) for use in updates(t, 0)]),
    "lock and its data": ("true", [use for t in range(3) for use in guarded(t)]),
    "counter and a limit": (
        "mixed", [use for t in range(4) for use in [*updates(t, 0), (t, 8, HITM)]]),
    "two counters": ("mixed", [use for t in range(3) for o in (0, 8) for use in updates(t, o)]),
    "lock, data and a setting": (
        "mixed", [use for t in range(3) for use in [*guarded(t), (t, 48, HITM)]]),
    "elements and their sum": (
        "false", [use for t in range(3) for use in updates(t, 16 * t) * 2 + [(3, 16 * t, HITM)]]),
    "ring": ("mixed", [*updates(0, 0), (0, 8, HITM), *updates(1, 8), (1, 0, HITM)]),
    "flag": ("true", [(0, 0, STORE), (1, 0, HITM), (2, 0, HITM)]),
    "loads only, together": ("true", [(0, 0, HITM), (1, 0, HITM)]),
    "common and own": ("mixed", [*updates(0, 0), *updates(1, 0), *updates(2, 8)]),
    "two pairs": ("mixed", [use for t in range(4) for use in updates(t, t // 2 * 8)]),
    "one thread": ("none", [(0, offset, source) for offset in (0, 8) for source in (L1, STORE)]),
    "only read": ("none", [(t, o, L1) for t in range(3) for o in (0, 8)]),
}


def verdicts(perf, lines):
    rec = on_heap()
    for line, uses in enumerate(lines):
        for thread, offset, source in uses:
            rec.sample(HEAP + 64 * line + offset, source, tid=101 + thread)
    groups = perf.report(rec, "--show-all")["groups"]
    return [group["sharing"] for group in sorted(groups, key=lambda group: group["address"])]


@pytest.mark.parametrize("name", PATTERNS)
@pytest.mark.parametrize("times", [5, 30, 300])
def test_a_stray_sample_changes_nothing(perf, name, times):
    verdict, uses = PATTERNS[name]
    if (name, times) == ("common and own", 5):
        # Beside a contended item, five writes by one thread could be chance.
        verdict = "unknown"
    strays = [[]] + [[(thread, offset, source)] for thread in (0, 1, 7) for offset in (0, 8, 40)
                     for source in (L1, HITM, STORE)]
    # A line with a HITM and a writer is never cleared.
    assert verdicts(perf, [uses * times + stray for stray in strays]) == [
        "unknown" if verdict == "none" and {HITM, STORE} <= {use[2] for use in uses + stray} else
        verdict for stray in strays]


@pytest.mark.parametrize("name", PATTERNS)
def test_random_sampling(perf, name):
    verdict, uses = PATTERNS[name]
    rng = random.Random(1)
    assert verdicts(perf, [rng.choices(uses, k=150) for _ in range(40)]) == [verdict] * 40


def test_many_threads_with_few_samples_each(perf):
    rng = random.Random(1)
    lock = [use for t in range(64) for use in guarded(t)]
    assert verdicts(perf, [rng.choices(lock, k=150) for _ in range(40)]) == ["true"] * 40


def test_a_line_with_hitms_and_a_writer_is_never_cleared(perf):
    assert verdicts(perf, [(updates(0, 0) + updates(0, 8)) * 50]) == ["unknown"]


def test_too_few_samples(perf):
    assert verdicts(perf, [updates(0, 0) + updates(1, 8), [(0, 0, HITM)]]) == ["unknown"] * 2


@pytest.mark.parametrize("uses", [
    updates(0, 0) * 3 + updates(1, 8), updates(0, 0) * 3 + [(1, 0, HITM), (2, 8, STORE)],
    [(0, 0, STORE), (1, 8, HITM), (2, 16, STORE), (0, 24, HITM), (1, 32, STORE), (2, 40, HITM)]])
def test_a_few_samples_clear_nobody(perf, uses):
    assert verdicts(perf, [uses]) == ["unknown"]


PHASES = {
    "a table is filled, then read": [
        [(0, offset, STORE) for offset in range(0, 64, 8)] * 5,
        [(t, offset, HITM if t == 1 else L1) for offset in range(0, 64, 8) for t in (1, 2, 3)] * 5],
    "each item is written once": [
        [(0, offset, STORE) for offset in range(0, 64, 8)],
        [(1, 0, HITM), (2, 8, HITM)] + [(t, o, L1) for o in range(0, 64, 8) for t in (1, 2)] * 6],
    "a block is freed, and another thread gets it": [updates(0, 0) * 30, updates(1, 0) * 30],
    "likewise, with other fields": [updates(0, 0) * 30, updates(1, 16) * 30, updates(2, 0) * 30],
}


def in_phases(perf, phases):
    rec = on_heap()
    for phase in phases:
        rec.now += 10**8
        for thread, offset, source in phase:
            rec.sample(HEAP + offset, source, tid=101 + thread, cpu=thread % 4)
    return perf.report(rec, "-d", "all")["groups"][0]


@pytest.mark.parametrize("name", PHASES)
@pytest.mark.parametrize("hitm, verdict", [(L1, "none"), (HITM, "unknown")])
def test_one_after_the_other_is_no_sharing(perf, name, hitm, verdict):
    line = in_phases(perf, [[(*use[:2], hitm if use[2] == HITM else use[2]) for use in phase]
                            for phase in PHASES[name]])
    assert line["sharing"] == verdict and "one after the other" in line["reason"]


def test_threads_that_come_and_go_do_not_contend_with_their_successors(perf):
    waves = [(updates(2 * n, 0) + updates(2 * n + 1, 8)) * 30 for n in range(4)]
    assert in_phases(perf, waves)["sharing"] == "false"


def test_a_process_that_forks_is_judged_by_its_threads(perf):
    rec = s.Recording()
    for pid in 100, 200:
        rec.process(pid, threads=[pid + 1])
        rec.mmap(pid, HEAP, 4096, "/data/file", inode=5)
    rec.sample(HEAP, L1, pid=100)
    for thread, source in [(t, source) for t in (0, 1) for source in (LLC, STORE)] * 20:
        rec.sample(HEAP + 8 * thread, source, pid=200, tid=200 + thread, cpu=thread)
    assert perf.report(rec, "-d", "all")["groups"][0]["sharing"] == "false"


def test_many_stores_do_not_hide_the_loads_that_suffer(perf):
    uses = [use for t in range(2) for use in [(t, 0, STORE)] * 50 + [(t, 0, HITM), (t, 8, HITM)]]
    rng = random.Random(1)
    assert verdicts(perf, [rng.choices(uses, k=3000)]) == ["mixed"]


def test_a_block_that_is_allocated_again_is_not_shared(perf):
    rec = on_heap()
    for i in range(60):
        block = rec.allocation(100, HEAP, 64, [0x400000], tid=101 + i % 2)
        rec.sample(HEAP + i % 2 * 8, [STORE, HITM][i // 2 % 2], tid=101 + i % 2)
        rec.free(block)
    report = perf.report(rec)
    assert report["findings"] == [] and "one after the other" in report["groups"][0]["reason"]


def test_a_pair_of_adjacent_lines(perf):
    rec = on_heap()
    for thread, offset, source in (updates(0, 0) + updates(1, 64)) * 20:
        rec.sample(HEAP + offset, source, tid=101 + thread)
    assert all("--double-cl" in line["advice"] for line in perf.report(rec)["groups"])
    (pair,) = perf.report(rec, "--double-cl")["groups"]
    assert pair["sharing"] == "false" and "pair of adjacent lines" in pair["reason"]
    assert "128" in pair["advice"]


def test_two_offsets_in_one_field_are_the_same_bytes(perf, counters):
    rec = s.Recording()
    rec.process(100, threads=[101, 102])
    field = counters.load(rec, 100) + counters.symbols["finished"]
    for thread, offset, source in (updates(0, 0) + updates(1, 4)) * 10:
        rec.sample(field + offset, source, tid=101 + thread)
    assert perf.report(rec)["groups"][0]["sharing"] == "true"


@pytest.mark.parametrize("flags, verdict", [(s.PRIVATE, "none"), (s.SHARED, "true")])
def test_processes_share_only_a_shared_mapping(perf, flags, verdict):
    rec = s.Recording()
    for pid in 100, 200:
        rec.process(pid)
        rec.mmap(pid, HEAP, 4096, "/data/file", flags=flags, inode=5)
    for pid, source in [(pid, source) for pid in (100, 200) for source in (LLC, STORE)] * 10:
        rec.sample(HEAP, source, pid=pid, cpu=pid // 200)
    assert [group["sharing"] for group in perf.report(rec, "-d", "all")["groups"]] == [verdict]


def test_explain(perf, counters):
    out = perf.c2c(counting(counters), "--explain").out
    findings = {finding.split(":")[0]: " ".join(finding.split())
                for finding in re.split(r"\n#\d ", out)[1:]}
    slots, finished = findings["slots"], findings["finished"]
    line = counters.source_line(counters.symbols["tally"])
    assert slots.startswith("slots: false sharing, 40.0% of load latency and 66.7% of Total HITMs")
    assert re.search(r"Cause: .*slots\[0..3\].hits.* Fix: Pad each element to 64.* Gain: ", slots)
    assert (f"slots[2].hits, at offset 0x20 read and written by thread 103 (counters) in tally "
            f"({line}): 40 stores, 40 loads, 40 HITMs") in slots
    assert finished.startswith("finished: true sharing, 20.0% of load latency and 33.3%")
    assert "padding will not help" in finished and "Cache Line Table" not in out


@pytest.mark.parametrize("options", ["--explain", "--group-by object"])
def test_any_name_fits_100_columns(perf, options):
    rec = on_heap()
    rec.mmap(100, HEAP, 4096, "/" + "né\n" * 200, flags=s.SHARED, inode=3)
    for thread, offset, source in [use for t in range(64) for use in updates(t, t)] * 5:
        rec.sample(HEAP + offset, source, tid=101 + thread)
    out = perf.c2c(rec, *options.split()).stdout.decode()
    assert max(map(len, out.splitlines())) <= 100
    assert "".join(out.split()).count("né.") == 200


@pytest.mark.parametrize("beside_a_busy_line", [False, True])
def test_a_late_phase_counts_however_much_is_sampled(perf, beside_a_busy_line):
    """Past 65,536 changes of hands, the judge looks at bursts of accesses."""
    rec = on_heap()
    for step in range(12000):
        offset = 8 * (step % 2) if step < 9000 else 16
        rec.sample(HEAP + offset, LOCKED, tid=101 + step % 2)
        for other in range(12 * beside_a_busy_line):
            rec.sample(HEAP + 4096, LOCKED, 0x400900, tid=103 + other % 2)
    verdicts = {int(line["address"], 16): line["sharing"] for line in perf.report(rec)["groups"]}
    assert verdicts == {HEAP: "mixed", **({HEAP + 4096: "true"} if beside_a_busy_line else {})}
