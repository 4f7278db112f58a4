# SPDX-License-Identifier: GPL-2.0
"""perf test: the tests that the series adds and touches pass, and no other fails by our fault."""
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import TOP, TREE, Perf, sh

# It removes every probe on the machine, whoever set it.
NEVER = "perftool-testsuite_probe"
# These take long, and read no recording. make test-upstream runs them too.
SLOW = "perf all |perf stat |perf metrics|perf list|PMU JSON"

SHELL = ["perf mem report -D names each sample's event", "perf c2c report counts each load once"]
UNIT = ["Ordered events are delivered by time", "Containers for memory samples",
        "Log, model and diff of perf c2c", "ELF image of a mapped program",
        "Decoding of memory accesses"]
UPSTREAM = ["Sample parsing", "Parse with no sample_id_all bit set",
            "Match and link multiple hists", "Filter hist entries", "Sort output of hist entries",
            "Cumulate child hist entries", "mem2node", "Session topology",
            "perf pipe recording and injection", "Zstd perf.data compression/decompression"]
# These may skip, but only where stock perf cannot record.
RECORDING = {SHELL[0], *UPSTREAM[-2:]}


def core(name):
    return pytest.param(name, marks=pytest.mark.core)


def as_perf(perf, home):
    """The shell tests run "perf", and are found below the working directory."""
    home.mkdir()
    (home / "perf").symlink_to(perf.program)
    (home / "tests").symlink_to(TREE / "tools/perf/tests")
    linked = Perf(home / "perf", home)
    linked.env["PERF_EXEC_PATH"] = str(home)
    return linked


def perf_test(perf, *args, wrapper=()):
    return subprocess.run([*wrapper, perf.program, "test", *args], cwd=perf.home, env=perf.env,
                          text=True, errors="replace", stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout


def results(out):
    return re.findall(r"^ *\d+(\.\d+|): .*: (Ok|Skip|FAILED)", out, re.M)


def suites(perf):
    return {name: number
            for number, name in re.findall(r"^ *(\d+): (.*)", perf_test(perf, "list"), re.M)}


def check_suite(perf, stock, name):
    out = perf_test(as_perf(perf, perf.home / "ours"), "-v", name)
    verdicts = {verdict for _, verdict in results(out)}
    if verdicts == {"Skip"} and name in RECORDING:
        # A backport has no stock perf beside it.
        (stock if os.path.exists(stock.program) else perf).record("-e", "minor-faults:u", "true")
    # Some of upstream's subtests are for other machines.
    assert verdicts - ({"Skip"} if name in UPSTREAM else set()) == {"Ok"}, out


@pytest.mark.parametrize("name", [*map(core, SHELL), *UNIT, *UPSTREAM])
def test_suite(perf, stock, name):
    check_suite(perf, stock, name)


def test_every_suite_of_ours_is_run():
    assert len(SHELL) == len(list(TOP.glob("tests/shell/*.sh")))
    assert len(UNIT) == len(list(TOP.glob("tests/unit/*.c")))


def test_a_suite_may_not_skip_because_our_record_fails(perf):
    perf.record("-e", "minor-faults:u", "true")
    broken = perf.home / "broken"
    broken.write_text(f'#!/bin/sh\n[ "$1" != record ] && exec {perf.program} "$@"\n')
    broken.chmod(0o755)
    with pytest.raises(AssertionError, match="Skip"):
        check_suite(Perf(broken, perf.home), perf, SHELL[0])


@pytest.mark.parametrize("reason, is_expected", [
    ("only root may record the whole system", True), ("cannot make a mount namespace", True),
    ("cannot record here: /root/out is in another namespace", False),
    ("perf test skips it here", False)])
def test_the_skips_that_ci_expects(tmp_path, reason, is_expected):
    (tmp_path / "test_it.py").write_text(f"import pytest\ndef test(): pytest.skip({reason!r})\n")
    sh(f"eval \"$(grep -E '^(skips|export EXPECTED_SKIPS)' {TOP}/.ci/run)\";"
       f"{sys.executable} -m pytest -p conftest", tmp_path, ok=is_expected,
       PYTHONPATH=f"{TOP}/tests:{TOP}/tests/lib", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")


@pytest.mark.core
def test_our_library_is_not_taken_for_a_test(perf):
    listed = suites(as_perf(perf, perf.home / "ours"))
    assert "Sample parsing" in listed and not any("synthetic" in name for name in listed)


@pytest.fixture
def isolated():
    """A command prefix: no network, mounts of its own, and an end to a test that hangs."""
    user = [] if os.geteuid() == 0 else ["--map-current-user"]
    wrapper = ["timeout", "-k", "10", "900", "unshare", *user, "--net", "--mount"]
    if subprocess.run([*wrapper, "true"]).returncode:
        pytest.skip("cannot keep perf test off the network here")
    return wrapper


def test_no_failure_that_stock_perf_lacks(perf, stock, isolated):
    ours, theirs = as_perf(perf, perf.home / "ours"), as_perf(stock, perf.home / "stock")
    numbers = {ours: suites(ours), theirs: suites(theirs)}
    assert numbers[theirs].keys() <= numbers[ours].keys() and len(numbers[theirs]) > 100
    left_out = NEVER if os.environ.get("UPSTREAM") == "all" else f"{NEVER}|{SLOW}"
    logs = {}

    def failures(program, name):
        """The subtests that fail. A suite that gives no result fails as a whole."""
        if name not in numbers[program]:
            return set()
        home = program.home / f"{numbers[program][name]}-{len(logs)}"
        logs[home] = out = perf_test(as_perf(program, home), "-v", numbers[program][name],
                                     wrapper=isolated)
        return {f"{name}{subtest}" for subtest, verdict in results(out) or [("", "FAILED")]
                if verdict == "FAILED"}

    def new_failures(name):
        failed = failures(ours, name)
        return failed and failed - failures(theirs, name)

    names = [name for name in numbers[ours] if not re.match(left_out, name)]
    with ThreadPoolExecutor(2 * os.cpu_count()) as pool:
        suspects = [name for name, new in zip(names, pool.map(new_failures, names)) if new]
    # Many depend on timing, or on having the machine alone. A fault of ours shows every time.
    for name in suspects:
        assert not all(new_failures(name) for _ in range(3)), list(logs.values())[-2:]
