# SPDX-License-Identifier: GPL-2.0
"""A quick part of what bench/sharing.py measures."""
import os
import random

import pytest

import grades
import ordinary
import patterns
from harness import statistical
from kept_runs import record
from overlap import until_side_by_side

pytestmark = pytest.mark.skipif(os.uname().machine != "x86_64", reason="needs an x86 assembler")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return patterns.build(tmp_path_factory.mktemp("patterns"))


def test_synthetic_verdicts(perf, program):
    cases = random.Random(1).sample(patterns.cases(sizes=(20, 200, 1000), seeds=1), 140)
    wrong, unknown = [], []
    for case in cases:
        answer = patterns.write(program, perf.home, *case)
        report = perf.report(perf.home / answer["file"], *answer["options"])
        grade, said = grades.of_synthetic(answer, report)
        wrong += [(answer["file"], said)] * (grade == "wrong")
        unknown += [answer["file"]] * (grade == "unknown" and not answer["is_few"])
    assert len(wrong) < len(cases) / 100, wrong
    assert not unknown


@pytest.mark.parametrize("name", patterns.PATTERNS)
def test_the_model_of_the_caches_agrees_with_the_answer(tmp_path, program, name):
    answer = patterns.write(program, tmp_path, name, "hardware", 1000, True, 0)
    has_loads_that_collide = "none" not in answer["kinds"] and name != "plain stores alone"
    assert (answer["hitms"] > 10) == has_loads_that_collide


@statistical
@pytest.mark.parametrize("name, mended", [
    ("pixels", False), ("pixels", True), ("tickets", False), ("moments", False)])
def test_real_programs(perf, name, mended):
    perf.timer("true")  # skips where this user may not record
    (program,) = [program for program in ordinary.PROGRAMS if program.name == name]
    program.build(perf.home, mended)
    (path,) = until_side_by_side(perf, lambda: [record(perf, program, mended)])
    is_right, said = grades.of_real(program, mended, perf.report(path))
    assert is_right, said
