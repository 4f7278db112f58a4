# SPDX-License-Identifier: GPL-2.0
"""The JSON's findings, on the synthetic recordings of lib/patterns.py and on a real one."""
import os
import random
import re

import pytest

import patterns
import synthetic as s
from drivers import HITM, L1, STORE
from program import Program

HEAP = 0x10000000

pytestmark = pytest.mark.skipif(os.uname().machine != "x86_64", reason="needs an x86 assembler")
both_samplers = pytest.mark.parametrize("sampler", patterns.SAMPLERS)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return patterns.build(tmp_path_factory.mktemp("patterns"))


@pytest.fixture
def write(perf, program):
    return lambda name, sampler, samples=4000: perf.home / patterns.write(
        program, perf.home, name, sampler, samples, True, 0)["file"]


@both_samplers
@pytest.mark.parametrize("pattern, kind, name, remedy, wrong_remedy", [
    ("own counters", "false_sharing", "counters", "pad_elements", "split_blocks"),
    ("cyclic array", "false_sharing", "cells", "split_blocks", "pad_elements"),
    ("reader beside a writer", "false_sharing", "job", "move_read_only", "pad_elements"),
    ("one counter", "true_sharing", "total", "per_thread_copy", "pad_elements"),
    ("lock and data", "true_sharing", "account", "lock_less", "separate_fields"),
    ("counter beside read-only", "mixed_sharing", "job", "move_read_only", "pad_elements"),
])
def test_a_pattern_is_one_finding_with_its_remedy(perf, write, sampler, pattern, kind, name, remedy,
                                                  wrong_remedy):
    (finding,) = perf.report(write(pattern, sampler))["findings"]
    assert finding.keys() >= {"type", "fields", "srcline", "percent", "cause"}
    assert (finding["kind"], finding["name"]) == (kind, name)
    remedies = {row["kind"]: row["text"] for row in finding["remedies"]}
    assert remedies.get(remedy) and wrong_remedy not in remedies


@pytest.mark.parametrize("pattern", ["striped array", "counter beside read-only", "block split"])
@pytest.mark.parametrize("sampler, modes", [("timer", "shared time"),
                                            ("hardware", "shared time tot all")])
def test_findings_do_not_depend_on_what_is_listed(perf, write, pattern, sampler, modes):
    path = write(pattern, sampler)
    expected = perf.report(path)["findings"]
    assert len(expected) == (pattern != "block split")
    for options in [*(["-d", mode] for mode in modes.split()), ["--top", "1"], ["--show-all"],
                    *(["--group-by", by] for by in ("object", "page", "function"))]:
        assert perf.report(path, *options)["findings"] == expected, options


def test_the_percent_of_an_array_is_that_of_all_its_lines(perf, write):
    path = write("striped array", "timer", 20000)
    (finding,) = perf.report(path, "--top", "1")["findings"]
    array, *_ = perf.report(path, "-d", "time", "--group-by", "object")["groups"]
    assert array["name"] == "buckets"
    assert 0.8 * array["percent"] < finding["percent"] <= array["percent"] + 0.1

    text = perf.c2c(path, "--explain").out
    assert f"#0 buckets: false sharing, {finding['percent']:.1f}% of CPU time" in text
    assert finding["cause"] in " ".join(text.split())
    assert "#0 buckets: false sharing" in perf.c2c(path, "--explain", "--group-by", "object").out


@both_samplers
def test_a_line_agrees_with_its_finding(perf, write, sampler):
    report = perf.report(write("counter beside read-only", sampler))
    (finding,), line = report["findings"], report["groups"][0]
    assert line["sharing"] + "_sharing" == finding["kind"]
    assert line["reason"] == finding["cause"]
    assert all(remedy["text"] in line["advice"] for remedy in finding["remedies"])


@pytest.mark.parametrize("at_once", [1, 2])
def test_brief_turns_are_not_ruled_out(perf, at_once):
    (perf.home / "p.c").write_text('__asm__(".text\\nstore: lock incq (%rax)\\nat_store: ret");\n'
                                   "int main(void) { return 0; }")
    program = Program.compile(perf.home / "p.c", perf.home / "p")
    rec = s.Recording(s.timer_events())
    rec.process(100, threads=[101, 102])
    rec.mmap(100, HEAP, 4096, "[heap]")
    ip, rng = program.load(rec, 100) + program.symbols["at_store"], random.Random(1)
    for _ in range(1000):
        rec.now += 500000
        for thread in rng.sample([0, 1], at_once):
            rec.sample(0, 0, ip, tid=101 + thread, cpu=thread, period=500000,
                       regs=dict.fromkeys(s.X86_REGS, HEAP + 8 * thread))
    text = " ".join(perf.c2c(rec, "--explain").out.split())
    assert "false sharing" in text and ("If they take brief turns" in text) == (at_once == 1)


def test_verbose_gives_the_counts_behind_a_verdict(perf, write):
    err = perf.c2c(write("counter beside read-only", "timer"), "--explain", "-v").err
    assert re.search(r"^job.*: mixed, by \d+ pairs", err, re.M)
    assert re.search(r"job.progress: contended.* changed hands [1-9]", err)
    assert re.search(r"job.limit: read.* 0 writes", err)


def test_a_real_seqlock_has_one_writer(perf, recordings):
    (finding,) = perf.report(recordings / "zen4-seqlock.data")["findings"]
    assert finding["kind"] == "true_sharing"
    assert [remedy["kind"] for remedy in finding["remedies"]] == ["write_less"]


def recording_of(accesses, cpu=None):
    """Of (thread, offset, data source). Each thread has its own CPU, unless one is given."""
    rec = s.Recording(cpus=2, nodes={0: range(2)})
    rec.process(100, threads=[101, 102])
    rec.mmap(100, HEAP, 1 << 28, "[heap]")
    for thread, offset, source in accesses:
        rec.sample(HEAP + offset, source, 0x401000 + 16 * (source == STORE), tid=101 + thread,
                   cpu=thread if cpu is None else cpu, weight={STORE: 0, L1: 10, HITM: 190}[source])
    return rec


def fight(lines, rounds):
    return [(thread, 64 * line + 8 * thread, source) for line in range(lines)
            for _ in range(rounds) for thread in (0, 1) for source in (HITM, STORE)]


def undecided(report):
    return sum(gap["percent"] for gap in report["gaps"] if gap["code"] == "undecided")


def test_hitms_without_a_writer_are_not_passed_off_as_nothing(perf):
    rec = recording_of([(0, 8, HITM), (1, 4096, L1)] * 200)
    report = perf.report(rec)
    assert not report["findings"] and undecided(report) == pytest.approx(95)
    assert "could not be judged in 95%" in " ".join(perf.c2c(rec, "--explain").out.split())
    assert "Nothing to list in what could be seen" in perf.c2c(rec, "-d", "shared").err


def test_lines_beyond_the_limit_are_undecided(perf):
    report = perf.report(recording_of(fight(5000, 6)), "--show-all")
    (finding,) = report["findings"]
    assert finding["percent"] == pytest.approx(100 * 4096 / 5000, abs=0.1)
    assert finding["percent"] + undecided(report) == pytest.approx(100, abs=0.1)
    assert {line["reason"][:23] for line in report["groups"] if line["sharing"] != "false"} == {
        "More lines change hands"}


def test_a_line_can_gain_only_its_own_part(perf):
    lines = perf.report(recording_of(fight(20, 30)))["groups"]
    assert [line["max_gain_percent"] for line in lines] == [pytest.approx(5)] * 20


def test_one_hitm_does_not_make_sharing_of_turns_on_one_cpu(perf):
    stores = [(n // 2 % 2, 8 * (n // 2 % 2), STORE) for n in range(400)]
    report = perf.report(recording_of([*stores[:3], (1, 8, HITM), *stores[3:]], cpu=0))
    assert not report["findings"] and report["groups"][0]["sharing"] == "unknown"


@pytest.mark.parametrize("is_striped", [True, False])
def test_a_huge_array_is_cleared_only_if_each_thread_has_its_own_range(perf, program, monkeypatch,
                                                                       is_striped):
    rng, lines = random.Random(1), 1 << 20

    def step(m, role):
        line = rng.randrange(lines) if is_striped else role * lines // 2 + rng.randrange(lines // 2)
        return "add", patterns.PRIVATE + (1 << 20) - m.data + 64 * line + 8 * role

    monkeypatch.setitem(patterns.PATTERNS, "huge", patterns.Pattern("none", "cells", step,
                                                                    most_threads=2))
    report = perf.report(perf.home / patterns.write(program, perf.home, "huge", "timer", 1000,
                                                    False, 0)["file"])
    assert not report["findings"]
    assert undecided(report) > 30 if is_striped else not undecided(report)


@both_samplers
def test_the_cost_of_plain_stores_is_not_called_small(perf, write, sampler):
    (finding,) = perf.report(write("plain stores alone", sampler))["findings"]
    assert finding["gain"].startswith("Not measured")
