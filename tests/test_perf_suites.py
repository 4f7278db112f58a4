# SPDX-License-Identifier: GPL-2.0
"""perf test: the tests that the series adds, and perf's own of what the series touches."""
import re
import subprocess

import pytest

from conftest import TREE


def core(name):
    return pytest.param(name, marks=pytest.mark.core)


@pytest.mark.parametrize("name", [
    core("perf mem report -D names each sample's event"),
    core("perf c2c report counts each load once"),
    "Ordered events are delivered by time", "Sample parsing", "Parse with no sample_id_all bit set",
    "Match and link multiple hists", "Filter hist entries", "Sort output of hist entries",
    "Cumulate child hist entries", "mem2node", "Session topology",
    "perf pipe recording and injection",
    "Zstd perf.data compression/decompression"])
def test_suite(perf, name):
    (perf.home / "perf").symlink_to(perf.program)
    (perf.home / "tests").symlink_to(TREE / "tools/perf/tests")
    out = subprocess.run([perf.program, "test", "-v", name], cwd=perf.home, env=perf.env, text=True,
                         stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                         stderr=subprocess.STDOUT).stdout
    results = set(re.findall(r"^ *[\d.]+: .*: (Ok|Skip|FAILED)", out, re.M))
    if results == {"Skip"}:
        pytest.skip("perf test skips it here")
    assert results - {"Skip"} == {"Ok"}, out
