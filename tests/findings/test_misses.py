# SPDX-License-Identifier: GPL-2.0
"""Why a loop misses: real programs by timer, and synthetic hardware recordings of the same."""
import os
import random
import re

import pytest

import missing
import synthetic as s
from drivers import HITM, L1, LOCAL_DRAM, STORE
from harness import statistical
from missing import DATA, OTHERWISE, PROGRAMS, Hardware

pytestmark = pytest.mark.skipif(os.uname().machine != "x86_64", reason="the timer is for x86-64")

CASES = {case.source: case for case in PROGRAMS}
IN_C = [case for case in PROGRAMS if case.source.endswith(".c")]
MIB = 1 << 20


def by_source(value):
    return getattr(value, "source", None)


def timed(perf, case, *args, **build):
    return perf.report(perf.timer(*case.build(perf.home, *args, **build)))


@statistical
@pytest.mark.parametrize("case", PROGRAMS, ids=by_source)
def test_a_real_program_and_its_twin(perf, case):
    found = timed(perf, case)["findings"][0]
    assert not case.faults(found), found
    assert found["footprint"] == pytest.approx(missing.data_size(), rel=0.35)
    assert "inferred" in found["cause"] and found["percent"] > 20
    assert not case.repeats(timed(perf, case, mended=True)["findings"])


@statistical
@pytest.mark.parametrize("source", ["orders.c", "sessions.c", "jobs.c", "probes.c", "passes.c"])
def test_nothing_is_said_of_data_that_fits_in_the_cache(perf, source):
    report = timed(perf, CASES[source], flags="-DSMALL")
    assert report["findings"] == [] and "misses" not in [gap["code"] for gap in report["gaps"]]


@statistical
def test_nothing_is_said_of_loops_that_are_slow_for_another_reason(perf):
    assert timed(perf, OTHERWISE)["findings"] == []


@statistical
def test_nothing_is_said_of_a_loop_that_works_on_one_block_at_a_time(perf):
    findings = timed(perf, missing.Missing("blocks.c", ""))["findings"]
    assert "sparse_struct" not in [found["kind"] for found in findings]


@statistical
@pytest.mark.parametrize("which, kinds", [
    ("tree", ["pointer_chase"]), ("columns", ["large_stride"]), ("sieve", [])])
def test_patterns_whose_samples_mislead(perf, which, kinds):
    report = perf.report(perf.timer(*missing.Missing("searches.cc", "").build(perf.home), which))
    assert [found["kind"] for found in report["findings"] if found["percent"] > 30] == kinds
    assert kinds or "misses" in [gap["code"] for gap in report["gaps"]]


@statistical
def test_an_unrolled_loop_has_the_stride_of_its_source(perf):
    found = timed(perf, CASES["orders.c"], flags="-O3 -funroll-loops")["findings"][0]
    assert (found["kind"], found["stride"]) == ("sparse_struct", 192)
    assert found["srcline"] in CASES["orders.c"].lines


@statistical
def test_a_loop_that_overwrites_its_index_is_a_gap(perf):
    report = timed(perf, CASES["columns.c"], flags="-O0")
    (gap,) = [gap for gap in report["gaps"] if gap["code"] == "misses"]
    assert gap["percent"] > 30 and "optimisation" in gap["text"]


@statistical
def test_without_dwarf_there_are_function_stride_and_footprint(perf):
    found = timed(perf, CASES["orders.c"], flags="-g0")["findings"][0]
    assert (found["kind"], found["stride"], found["fields"]) == ("sparse_struct", 192, [])
    assert "turnover" in found["name"] and "8 bytes of every 192" in found["cause"]


@statistical
def test_every_view_of_a_timer_recording_has_the_finding(perf):
    perf.timer("true")
    path = perf.home / "heap.data"
    command = CASES["sessions.c"].build(perf.home)
    perf.run("c2c", "record", "--timer", "--heap", "-o", path, *command)
    found = perf.report(path)["findings"][0]
    assert re.fullmatch(r"session in \[alloc:sessions.c:\d+\]", found["name"])
    assert found["fields"] == ["session.state", "session.quota", "session.expiry"]
    assert found["element"]["used"] == [{"offset": at, "size": 8} for at in (0, 128, 248)]
    for options in [], ["-d", "time"], ["-d", "time", "--group-by", "object"]:
        done = perf.c2c(path, "--explain", *options)
        assert f"#0 {found['name']}: scattered fields, {found['percent']:.1f}% of CPU" in done.out
        assert re.search(r"128 +8 +2 +quota +used by the loop", done.out)
        assert "Nothing to list" not in done.err
        assert max(map(len, done.out.splitlines())) <= 100


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("case", IN_C, ids=by_source)
def test_hardware_without_registers(perf, case, compiler):
    machine = Hardware(case, perf.home, compiler)
    report = perf.report(machine.sample(400))
    found = report["findings"][0]
    # Its stride is in a register, so only the misses' places in their lines tell the kind.
    assert case.faults(found) == ["stride is None"] * (case.source == "transpose.c"), found
    # clang adds a copy of one loop for rows of a single element, which gets samples too.
    assert found["percent"] > 80 and "inferred" not in found["cause"]
    assert found["footprint"] == pytest.approx(128 * MIB, rel=0.1)


def test_loads_that_hit_are_no_misses(perf):
    machine = Hardware(CASES["orders.c"], perf.home)
    assert perf.report(machine.sample(400, L1))["findings"] == []


def test_hardware_is_believed_that_a_few_lines_miss_again_and_again(perf):
    machine = Hardware(CASES["columns.c"], perf.home)
    for n in range(4000):
        machine.access(DATA + n % 256 * 8192, LOCAL_DRAM)
    (found,) = perf.report(machine.rec)["findings"]
    assert "pad_rows" in [remedy["kind"] for remedy in found["remedies"]]


@pytest.mark.parametrize("count, words", [(400, "nodes lie in order"), (12, None)])
def test_what_is_said_of_order_rests_on_the_samples(perf, count, words):
    machine = Hardware(CASES["jobs.c"], perf.home)
    machine.loads = machine.loads[:1]
    for n in range(count):
        machine.access(DATA + n * 65536, LOCAL_DRAM)
    report = perf.report(machine.rec)
    assert words in report["findings"][0]["cause"] if words else report["findings"] == []
    assert ("misses" in [gap["code"] for gap in report["gaps"]]) == (not words)


def test_misses_and_sharing_are_on_one_scale(perf):
    machine = Hardware(CASES["orders.c"], perf.home)
    machine.sample(100, weight=100)
    for n in range(400):
        machine.rec.sample(DATA - 64 + n % 2 * 8, HITM if n % 4 < 2 else STORE, tid=101 + n % 2,
                           cpu=n % 2, weight=150)
    assert [(f["kind"], round(f["percent"])) for f in perf.report(machine.rec)["findings"]] == \
        [("false_sharing", 75), ("sparse_struct", 25)]
    firsts = {"tot": "false sharing", "miss": "sparse struct", "time": "sparse struct"}
    for mode, first in firsts.items():
        out = perf.c2c(machine.rec, "-d", mode, "--explain").out
        assert re.search(r"^#\d .*: (.*), ", out, re.M)[1] == first
        assert out.startswith("2 findings with 100.0%")


@pytest.mark.parametrize("page_size, is_advised", [(0, True), (4096, True), (2 * MIB, False)])
def test_huge_pages_are_advised_unless_it_has_them(perf, page_size, is_advised):
    events = s.intel_events(s.C2C_RECORD | s.DATA_PAGE_SIZE)
    rec = Hardware(CASES["probes.c"], perf.home, events=events).sample(200, page_size=page_size)
    (found,) = perf.report(rec)["findings"]
    assert ("huge_pages" in [remedy["kind"] for remedy in found["remedies"]]) == is_advised


def test_misses_in_code_that_is_not_at_hand_are_a_gap(perf):
    machine = Hardware(CASES["jobs.c"], perf.home)
    machine.sample(200)
    os.remove(machine.program.path)
    report = perf.report(machine.rec)
    assert report["findings"] == []
    assert [gap["percent"] for gap in report["gaps"] if gap["code"] == "misses"] == [100]
    text = " ".join(perf.c2c(machine.rec, "--explain").out.split())
    assert "Misses could not be judged in 100%" in text


@pytest.mark.parametrize("seed", range(4))
def test_the_footprint_leaves_out_the_gaps_between_objects(perf, seed):
    rng, machine = random.Random(seed), Hardware(CASES["probes.c"], perf.home)
    size = rng.choice([1, 8, 40]) * MIB
    starts = rng.sample(range(DATA, DATA + (1 << 32), 256 * MIB), rng.randint(1, 4))
    for _ in range(600):
        machine.access(rng.choice(starts) + rng.randrange(0, size, 8), LOCAL_DRAM)
    (found,) = perf.report(machine.rec)["findings"]
    assert found["footprint"] == pytest.approx(len(starts) * size, rel=0.1)


def test_the_page_draws_the_bytes_that_the_loop_uses(page, perf):
    page.open("report", "-i", Hardware(CASES["sessions.c"], perf.home).sample(200))
    assert page.texts("h1")[0].endswith("has 100.0% of load latency: scattered fields")
    assert page.texts(".element .member.read") == ["state", "quota", "expiry"]
    assert [(m["x"], m["width"]) for m in page.boxes(".marks .member")] == \
        [(m["x"], m["width"]) for m in page.boxes(".element .member.read")]
