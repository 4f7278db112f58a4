# SPDX-License-Identifier: GPL-2.0
"""-d shared and -d time on synthetic recordings of hardware events."""
import json
import random

import pytest

import synthetic as s
import tables
from drivers import HITM, L1, STORE, src
from workloads import HEAP, grouped, on_heap, scattered

MS = 10**6
NO_SNOOP = src("load HIT L3 REM_CCE1 =ANY_CACHE hops0 s_na")


def recording(steps, gap=MS // 4, **options):
    """Of (thread, CPU, data source), each thread on a word of its own."""
    rec = on_heap(**options)
    for thread, cpu, source in steps:
        rec.now += gap
        rec.sample(HEAP + 8 * thread, source, tid=101 + thread, cpu=cpu)
    return rec


WRITERS = [(0, 0, STORE), (1, 1, STORE)] * 50


@pytest.mark.parametrize("steps, gap, shared", [
    (WRITERS, MS, 100),
    ([(0, 0, STORE), (1, 1, L1)] * 50, MS, 100),
    (([(0, 0, STORE)] + [(1, 1, L1)] * 19) * 5 + [(0, 0, STORE), (1, 1, L1)], MS // 4, 102),
    (([(0, 0, STORE)] * 19 + [(1, 1, L1)]) * 5 + [(0, 0, STORE)], MS // 4, 101),
    ([(0, 0, L1), (1, 1, HITM)] * 50, MS, 100),
    (WRITERS, 50 * MS, 0),
    ([(0, 0, L1), (1, 1, L1)] * 50, MS, 0),
    ([(0, 0, STORE), (1, 0, STORE)] * 50, MS, 0),
    ([(0, 0, STORE), (0, 1, STORE)] * 50, MS, 0),
    (([(0, 0, STORE)] * 20 + [(1, 1, STORE)] * 20) * 5, MS // 4, 0),
    ([(0, 0, STORE)] * 50 + [(1, 1, L1), (2, 2, L1)] * 50, MS // 4, 0),
], ids=["two writers", "writer and reader", "rare writer", "rare reader", "HITMs for stores",
        "far apart in time", "readers", "one CPU", "one thread", "handed on", "filled, then read"])
def test_what_counts(perf, steps, gap, shared):
    report = perf.report(recording(steps, gap), "-d", "shared")
    assert report["count"] == sum(group["count"] for group in report["groups"]) == shared


def test_only_the_spells_of_contention_count(perf):
    alone = [(0, 0, STORE)] * 200
    count = perf.report(recording(alone + WRITERS + alone + WRITERS, MS), "-d", "shared")["count"]
    assert 200 <= count <= 200 + 3 * 20


@pytest.mark.parametrize("flags, lines", [(s.PRIVATE, 0), (s.SHARED, 1)])
def test_processes(perf, flags, lines):
    rec = s.Recording()
    for pid in 0, 1:
        rec.process(100 + pid)
        rec.mmap(100 + pid, HEAP << pid, 4096, "/data/file", flags=flags, inode=5)
    for pid in [0, 1] * 20:
        rec.sample(HEAP << pid, STORE, pid=100 + pid, cpu=pid)
    assert len(perf.report(rec, "-d", "shared")["groups"]) == lines


def test_double_lines(perf):
    rec = on_heap()
    for thread in [0, 1] * 20:
        rec.sample(HEAP + 64 * thread, STORE, tid=101 + thread, cpu=thread)
    assert [perf.report(rec, "-d", "shared", *o)["count"] for o in ([], ["--double-cl"])] == [0, 40]


def test_without_cpus_it_says_what_to_record(perf):
    rec = recording(WRITERS, events=s.intel_events(s.C2C_RECORD & ~s.CPU))
    done = perf.c2c(rec, "-d", "shared", "--format", "json")
    assert "--sample-cpu" in done.err and "--sample-cpu" in json.loads(done.out)["warnings"][0]
    assert perf.run("c2c", "diff", "-d", "shared", "--check", rec, rec, ok=False).returncode == 2


def ibs(cpuid, load=NO_SNOOP, steps=50):
    rec = recording([(0, 0, STORE), (1, 1, load)] * steps, events=[s.Event("ibs_op//")])
    if cpuid:
        rec.extra_features[9] = rec.string("AuthenticAMD," + cpuid)
    return rec


@pytest.mark.parametrize("cpuid, load, mode", [
    ("25,1,1", NO_SNOOP, "shared"), ("25,33,0", NO_SNOOP, "shared"), (None, NO_SNOOP, "shared"),
    ("23,49,0", NO_SNOOP, "tot"), ("25,17,1", NO_SNOOP, "tot"), ("26,2,1", NO_SNOOP, "tot"),
    (None, HITM, "tot")])
def test_default_for_amd(perf, cpuid, load, mode):
    assert perf.report(ibs(cpuid, load))["display"] == mode


def test_zen_3(perf):
    (line,) = tables.lines(perf.c2c(ibs("25,1,1")).out)
    assert line[4:] == ["100.00%", "100", "100", "50", "50", "0", "0", "false", "sharing", "[heap]"]
    assert "cannot report HITMs" in perf.c2c(ibs("25,1,1"), "-d", "tot").err

    calm = ibs("25,1,1", steps=0)
    for _ in range(50):
        calm.sample(HEAP, NO_SNOOP)
    assert perf.run("c2c", "diff", "--check", calm, ibs("25,1,1"), ok=False).returncode == 1
    assert perf.run("c2c", "diff", "--check", "-d", "tot", calm, calm, ok=False).returncode == 2


@pytest.mark.parametrize("midr, source, mode", [(s.NEOVERSE_N1, 0, "peer"),
                                                (s.OTHER_ARM, None, "shared")])
def test_default_for_arm(perf, midr, source, mode):
    rec = s.SpeRecording(midr)
    rec.process(100)
    rec.access(HEAP, source)
    assert perf.report(rec.finish())["display"] == mode


@pytest.mark.parametrize("seed", range(3))
def test_time_is_the_sum_of_the_loads_latencies(perf, seed):
    rec = scattered(seed)
    loads = grouped((x for x in rec.samples if x["src"] & 2), lambda x: x["addr"] & -64)
    sums = sorted(((sum(x["weight"] for x in own), address) for address, own in loads.items()),
                  key=lambda line: (-line[0], line[1]))
    report = perf.report(rec, "-d", "time")
    assert (report["unit"], report["count"]) == ("cycles", sum(line[0] for line in sums))
    assert [(group["count"], int(group["address"], 16)) for group in report["groups"]] == sums[:50]
    assert [(int(row[5]), int(row[1], 16))
            for row in tables.lines(perf.c2c(rec, "-d", "time").out)] == sums[:50]


def test_diff_by_time_sees_slower_loads(perf):
    def run(latency):
        rng, rec = random.Random(latency), on_heap()
        for _ in range(300):
            rec.sample(HEAP, L1, weight=latency + rng.randrange(20))
        return rec

    assert [[group["change"] for group in perf.diff(run(40), run(after), "-d", "time")["groups"]]
            for after in (41, 120)] == [["same"], ["worse"]]
