# SPDX-License-Identifier: GPL-2.0
"""perf c2c record and perf mem record: when they use the timer, and what they say if they can't."""
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

import races
from harness import Perf, fake_pmus
from program import Program

TOOLS = ["c2c", "mem"]


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    return races.build("atomic-counters", tmp_path_factory.mktemp("busy"), False)


def sees_the_counters(perf, path="perf.data", **options):
    return perf.report(path, "-d", "time", **options)["groups"][0]["name"] == "workers"


@pytest.mark.parametrize("refused", [False, True])
@pytest.mark.parametrize("tool", TOOLS)
def test_fallback(perf, busy, tool, refused):
    fake_pmus(perf, refused)
    (perf.home / "perf.data").write_text("earlier")
    done = perf.run(tool, "record", "-o", "perf.data", "--", "sh", "-ec", f"echo ran; {busy} 50")
    assert done.out == "ran\n" and sees_the_counters(perf)
    assert "Sampling by timer" in done.err and "no HITMs" in done.err
    assert ("refused" in done.err) == refused
    assert (perf.home / "perf.data.old").read_text() == "earlier"


@pytest.mark.parametrize("refused", [False, True])
@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("options", ["--no-timer", "-e ld", "--timer -e ld", "-- -e cycles:ppp"])
def test_no_fallback(perf, tool, refused, options):
    fake_pmus(perf, refused)
    done = perf.run(tool, "record", *options.split(), "touch", "ran", ok=None)
    assert "Sampling by timer" not in done.err
    # An event for perf record is added to the memory events, and may open without them.
    assert (done.returncode and not (perf.home / "ran").exists()) or "cycles" in options
    assert ("add --timer" in done.err) == ("cycles" in options and not refused)


def test_a_command_that_fails_is_run_once(perf):
    fake_pmus(perf, False)
    done = perf.run("c2c", "record", "-o", "out", "--", "sh", "-c", "echo ran; exit 3", ok=False)
    assert (done.out, done.returncode) == ("ran\n", 3)


@pytest.mark.parametrize("options", ["-z", "-g", "--call-graph dwarf", "-F 3000", "-c 300000",
                                     "--user-regs", "--threads", "-a"])
def test_options_of_perf_record(perf, stock, busy, options):
    if options == "-a" and os.geteuid():
        pytest.skip("only root may record the whole system")
    path = perf.timer(*options.split(), busy, 100)
    pid = [row["pid"] for row in perf.rows(path, "pid,dso") if row["dso"] == busy][-1]
    assert perf.report(path, "-d", "time", "--pid", pid)["groups"][0]["name"] == "workers"
    assert ("---" in perf.c2c(path, "-d", "time").out.split("Pareto")[1].replace("-" * 70, "")) == \
        ("g" in options.replace("regs", ""))
    assert len(stock.run("script", "-i", path, "-G", "-F", "tid").out.split()) == \
        perf.report(path)["totals"]["samples"]


def test_a_sample_has_no_room_for_an_address(perf, stock, busy):
    path = perf.timer(busy, 50)
    records = stock.run("script", "-D", "-i", path).out
    sizes = re.findall(r"\[(0x\w+)\]: PERF_RECORD_SAMPLE", records)
    # The header, seven fields, and 17 registers after their ABI.
    assert {int(size, 16) for size in sizes} == {8 * (1 + 7 + 1 + 17)}
    for command in "mem report --stdio", "mem report -D", "c2c report --stdio":
        assert stock.run(*command.split(), "-i", path).out


@pytest.mark.parametrize("options, mib, is_told", [("", 20, False), ("", 80, True),
                                                   ("-z", 80, False)])
def test_a_recording_that_grows_fast(perf, options, mib, is_told):
    """The shell counts until the file has that size, or for as long as that takes without -z."""
    perf.timer("true")
    count = "i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done"
    script = f"ulimit -St {mib // 30}; trap exit XCPU; while :; do :; done" if options else \
        f"while [ $(stat -c %s out) -lt {mib << 20} ]; do {count}; done"
    done = perf.run("c2c", "record", "--timer", "-NB", "-o", "out", "--call-graph", "dwarf,32768",
                    *options.split(), "--", "sh", "-c", script)
    (perf.home / "out").unlink()
    assert done.err.count("For a smaller one, add -z or lower the rate of samples.") == is_told


@pytest.mark.parametrize("refused", [False, True])
def test_pipe(perf, busy, refused):
    fake_pmus(perf, refused)
    stream = perf.run("mem", "record", "-o", "-", busy, 100).stdout
    assert sees_the_counters(perf, "-", input=stream)


def test_running_process(perf, busy):
    with subprocess.Popen([busy, "1000000000"]) as child:
        try:
            while len(os.listdir(f"/proc/{child.pid}/task")) < 3:
                assert child.poll() is None
            path = perf.timer("-p", child.pid, "sleep", 0.5)
        finally:
            child.kill()
    assert sees_the_counters(perf, path)


def test_unprivileged(perf, busy):
    if os.geteuid() or int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 2:
        pytest.skip("needs root, to become nobody, and perf_event_paranoid at most 2")
    perf.timer("true")
    with tempfile.TemporaryDirectory() as home:
        os.chown(home, 65534, 65534)
        nobody = Perf(shutil.copy(perf.program, home), Path(home))
        nobody.run("c2c", "record", "-o", "perf.data", shutil.copy(busy, home), 100, user=65534)
        assert sees_the_counters(nobody, user=65534)


@pytest.mark.parametrize("errno, paranoid, advice", [
    (1, 2, "seccomp"), (38, 2, "seccomp"), (13, 3, "kernel.perf_event_paranoid=2"),
    (38, None, "CONFIG_PERF_EVENTS")])
def test_refusal_names_its_cause(perf, errno, paranoid, advice):
    fake_pmus(perf, False)
    (perf.home / "proc/sys/kernel").mkdir(parents=True)
    if paranoid:
        (perf.home / "proc/sys/kernel/perf_event_paranoid").write_text(f"{paranoid}\n")
    confined = Perf(Program.compile("no-perf-events.c", perf.home / "confine").path, perf.home)
    confined.env = {**perf.env, "PROCFS_PATH": str(perf.home / "proc")}
    assert advice in confined.run(errno, perf.program, "c2c", "record", "true", ok=False).err


@pytest.mark.parametrize("command", ["c2c record --timer -k", "mem record --timer -K"])
def test_the_kernel_needs_hardware(perf, command):
    assert "only user code" in perf.run(*command.split(), "true", ok=False).err


@pytest.mark.parametrize("command", ["c2c record -l 100", "mem record -t load", "mem record -p"])
def test_options_that_the_timer_ignores(perf, command):
    perf.timer("true")
    assert "timer ignores" in perf.run(*command.split(), "--timer", "true").err
