# SPDX-License-Identifier: GPL-2.0
"""perf c2c diff."""
import csv
import random

import pytest

import synthetic as s
from diffs import changes, hitting, run_of
from program import Program, output
from workloads import HEAP, counting, json_counts, on_heap

OTHER_BASE = 0x561200000000


def test_padding_across_a_rebuild_and_aslr(perf, counters, padded):
    before, after = counting(counters), counting(padded, 64, OTHER_BASE)
    diff = perf.diff(before, after)
    assert changes(diff) == [("slots", "gone"), ("finished", "same")]
    assert (diff["version"], diff["before"], diff["after"]) == \
        (1, json_counts(before.samples), json_counts(after.samples))
    slots = diff["groups"][0]
    assert (slots["before"]["lcl_hitm"], slots["after"]["cache"]) == (160, 160)
    assert slots["events"] == dict(before=160 * 1000, after=0) and diff["warnings"] == []
    assert changes(perf.diff(after, before)) == [("slots", "new"), ("finished", "same")]

    text = perf.run("c2c", "diff", before, after).out
    assert text.startswith("Better: slots is gone; ")
    assert "samples 160 -> 0, share of loads 40.0% -> 0.0%, mean latency 10 -> 10" in \
        " ".join(text.split())
    rows = csv.DictReader(perf.run("c2c", "diff", before, after,
                                   "--format", "csv").out.splitlines())
    assert [(row["name"], row["change"]) for row in rows] == changes(diff)


@pytest.mark.parametrize("by, name",
                         [("object", "slots"), ("page", "slots"), ("function", "tally")])
def test_groupings(perf, counters, padded, by, name):
    diff = perf.diff(counting(counters), counting(padded, 64, OTHER_BASE), "--group-by", by)
    assert changes(diff)[0] == (name, "better" if by == "page" else "gone")


def test_modes_filters_and_top(perf, counters):
    before, after = counting(counters), counting(counters, steps=10)
    assert changes(perf.diff(before, after, "-d", "miss")) == [("table", "better")]
    diff = perf.diff(before, after, "--tid", "101", "--top", 1)
    assert [group["count"] for group in diff["groups"]] == [dict(before=40, after=10)]


@pytest.mark.parametrize("before, after", [
    (("table", 0, "scan"), ("table", 4096, "work")),
    ((HEAP, 0, "tally"), (HEAP, 0x9000, "tally")),
    ((0x30000000, 0, "tally"), (0x30000000, 0, "drop")),
    ((0x30000000, 0, "tally"), (0x30000000, 640, "tally")),
    (("finished", 0, "work"), (HEAP, 64, "work")),
    (("slots", 0, "tally"), ("slots", 8, "tally")),
], ids=["element", "heap", "file, other code", "file, other offset", "to the heap", "field"])
def test_what_only_moved_is_the_same(perf, counters, before, after):
    diff = perf.diff(hitting(counters, (*before, 200)),
                     hitting(counters, (*after, 200), base=OTHER_BASE))
    assert [change for _, change in changes(diff)] == ["same"]


def test_different_things_are_not_confused(perf, counters):
    diff = perf.diff(hitting(counters, ("slots", 0, "tally", 300), (HEAP, 0, "scan", 200)),
                     hitting(counters, ("finished", 0, "tally", 100), (HEAP, 0, "drop", 50)))
    assert [(name.split(" (")[0], change) for name, change in changes(diff)] == [
        ("slots", "gone"), ("[heap] touched by scan", "gone"), ("finished", "new"),
        ("slot in [heap]", "new")]


def test_stripped_programs_go_by_their_code(perf):
    old, new = (Program.compile("counters.c", perf.home / name, *flags)
                for name, flags in (("old", []), ("new", ["-DPADDED", "-O0"])))
    for program in old, new:
        output("strip", program.path)
    before = hitting(old, ("slots", 0, "tally", 300), ("finished", 0, "work", 100))
    after = hitting(old, ("finished", 0, "work", 100), base=OTHER_BASE)
    assert [change for _, change in changes(perf.diff(before, after))] == ["gone", "same"]
    after = hitting(new, ("slots", 0, "tally", 300), ("finished", 0, "work", 100))
    assert {change for _, change in changes(perf.diff(before, after))} == {"same"}


def test_events_are_compared_and_not_samples(perf, counters):
    before = counting(counters, steps=100, period=1000)
    assert {c for _, c in changes(perf.diff(before, counting(counters, steps=25, period=4000)))} \
        == {"same"}
    assert {c for _, c in changes(perf.diff(before, counting(counters, steps=100, period=2000)))} \
        == {"worse"}


def test_check(perf, counters, padded):
    def status(*args):
        return perf.run("c2c", "diff", "--check", *args, ok=None).returncode

    bad, good = counting(counters), counting(padded, 64)
    assert (status(bad, good), status(bad, bad), status(good, bad)) == (0, 0, 1)
    assert status(bad, counting(counters, steps=100)) == 1
    assert status(bad, counting(counters, steps=100), "--tolerance", 200) == 0

    hidden = [hitting(counters, ("slots", 0, "tally", n), ("finished", 0, "work", m))
              for n, m in ((900, 0), (0, 50))]
    assert status(*hidden, "--top", 1) == 1

    (perf.home / "cut").write_bytes(bad.bytes()[:-1])
    for args in [(bad, "missing"), (good, "cut"), (bad,), (bad, bad, "-d", "x"), (bad, on_heap())]:
        assert status(*args) > 1


@pytest.mark.parametrize("options, word", [
    (dict(events=[s.Event(config1=30)]), "events"),
    (dict(events=[s.Event(s.LOADS.replace("30", "128"), config1=128), s.intel_events()[1]]),
     "latency threshold: 30 before, 128 after"),
    (dict(cpu_model="Another CPU"), "CPU model"), (dict(steps=400), "length")])
def test_warnings(perf, counters, options, word):
    (warning,) = perf.diff(counting(counters), counting(counters, **options))["warnings"]
    assert "differ in " + word in warning


def test_a_fix_may_make_the_run_shorter(perf, counters, padded):
    assert perf.diff(counting(counters), counting(padded, 64, steps=20))["warnings"] == []


@pytest.mark.parametrize("rates, periods", [
    ([20000], [lambda rng: 1000] * 2),
    ([100000 // n for n in range(1, 41)], [lambda rng: 1000] * 2),
    ([50000 // n for n in range(1, 11)], [lambda rng: 500, lambda rng: 4000]),
    ([60000] * 5, [lambda rng: rng.choice([700, 1000, 1300])] * 2),
], ids=["one group", "forty groups", "unequal periods", "varying periods"])
def test_false_alarms_are_rarer_than_one_in_twenty(perf, rates, periods):
    rng, alarms = random.Random(1), 0
    for _ in range(200):
        diff = perf.diff(*(run_of(rng, rates, period) for period in periods), "--group-by", "map")
        assert len(diff["groups"]) > len(rates) / 2
        alarms += any(change != "same" for _, change in changes(diff))
    print(f"{alarms} false alarms in 200")
    assert alarms < 10


def test_a_real_change_is_found(perf):
    rng = random.Random(1)
    for _ in range(20):
        runs = [run_of(rng, [events] + [50000] * 9, lambda rng: 1000) for events in (2e5, 4e5)]
        assert changes(perf.diff(*runs, "--group-by", "map"))[0] == ("0", "worse")
