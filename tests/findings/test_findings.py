# SPDX-License-Identifier: GPL-2.0
"""The JSON's findings, on the synthetic recordings of lib/patterns.py and on a real one."""
import os
import re

import pytest

import patterns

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


@both_samplers
def test_a_line_agrees_with_its_finding(perf, write, sampler):
    report = perf.report(write("counter beside read-only", sampler))
    (finding,), line = report["findings"], report["groups"][0]
    assert line["sharing"] + "_sharing" == finding["kind"]
    assert line["reason"] == finding["cause"]
    assert all(remedy["text"] in line["advice"] for remedy in finding["remedies"])


def test_verbose_gives_the_counts_behind_a_verdict(perf, write):
    err = perf.c2c(write("counter beside read-only", "timer"), "--explain", "-v").err
    assert re.search(r"^job.*: mixed, by \d+ pairs", err, re.M)
    assert re.search(r"job.progress: contended.* changed hands [1-9]", err)
    assert re.search(r"job.limit: read.* 0 writes", err)


def test_a_real_seqlock_has_one_writer(perf, recordings):
    (finding,) = perf.report(recordings / "zen4-seqlock.data")["findings"]
    assert finding["kind"] == "true_sharing"
    assert [remedy["kind"] for remedy in finding["remedies"]] == ["write_less"]
