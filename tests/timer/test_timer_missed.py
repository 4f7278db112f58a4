# SPDX-License-Identifier: GPL-2.0
"""Time that the timer could miss: it is sampled after all, or the user is told how much it is."""
import os
import re
import shutil
import signal
import struct
import subprocess
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest

import races
import synthetic as s
from harness import PERF, Perf, statistical
from overlap import the_cpus, until_side_by_side
from program import Program
from workloads import HEAP, TEXT, on_heap

MS = 10**6
PERIOD = 10**9 // 1999
MISSED = "The timer missed"
NOBODY = 65534
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root may record the whole system")


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """A directory for the programs that are recorded. Skips where there is no timer."""
    home = tmp_path_factory.mktemp("programs")
    Perf(PERF, home).timer("--no-bpf-event", "true")
    return home


@pytest.fixture(scope="module")
def brief(programs):
    return races.build("brief-threads", programs, False)


@pytest.fixture(scope="module")
def busy(programs):
    return races.build("private-atomics", programs, False)


@contextmanager
def running(*command):
    with subprocess.Popen(list(map(str, command)), start_new_session=True,
                          stdout=subprocess.PIPE, text=True) as child:
        try:
            yield child
        finally:
            os.killpg(child.pid, signal.SIGKILL)


def record(perf, *args, tool="c2c", **options):
    return perf.run(tool, "record", "--timer", "-o", "out", "-N", "--no-bpf-event", *args,
                    **options)


def unwrapped(text):
    return " ".join(text.split())


def sampled(stock, path):
    return sum(map(int, stock.run("script", "-f", "-i", path, "-F", "period").out.split()))


def samples_by_pid(stock, path):
    return Counter(map(int, stock.run("script", "-f", "-i", path, "-F", "pid").out.split()))


@statistical
@needs_root
def test_short_threads_are_sampled(perf, stock, brief):
    runs = []

    def once():
        runs.append(record(perf, brief, 600))
        return [perf.home / "out"]

    path, = until_side_by_side(perf, once)
    assert 0.7 < sampled(stock, path) / int(runs[-1].out) < 1.4
    report = perf.report(path)
    # Each counter is also written by many threads in turn.
    assert report["groups"][0]["name"] == "tallies"
    assert report["groups"][0]["sharing"] in ("false", "mixed")
    assert MISSED not in runs[-1].err + str(report["warnings"])


@statistical
@needs_root
@pytest.mark.parametrize("options", ["-m 4", "-z", "--aio", "--threads", "--switch-events"])
def test_other_programs_stay_out(perf, stock, busy, options):
    with running(shutil.copy(busy, perf.home / "bystander"), 10**9):
        done = record(perf, *options.split(), "--", "sh", "-c",
                      f"echo $$; for i in 1 2; do {busy} 10 & echo $!; done; wait")
    shell, *children = map(int, done.out.split())
    path = perf.home / "out"
    assert set(samples_by_pid(stock, path)) - {shell} == set(children)
    records = stock.run("script", "-i", path, "-D").out
    assert "bystander" not in records
    assert ("PERF_RECORD_SWITCH" in records) == (options == "--switch-events")


@statistical
@needs_root
def test_short_threads_of_a_running_process(perf, stock, brief, busy):
    with running(busy, 10**9), the_cpus(), running(brief, 10**9) as server:
        done = record(perf, "-p", server.pid, "sleep", 0.4)
    assert set(samples_by_pid(stock, perf.home / "out")) == {server.pid}
    assert perf.report("out", "-d", "time")["groups"][0]["name"] == "tallies"
    assert MISSED not in done.err


@statistical
def test_a_timer_for_each_thread_says_what_it_missed(perf, stock, brief):
    with the_cpus():
        done = perf.run("mem", "record", "--timer", "--timer-per-thread", "--no-bpf-event",
                        "-o", "-", brief, 500)
    (perf.home / "out").write_bytes(done.stdout)
    report = perf.report("-", input=done.stdout)
    assert report["user_time"]["sampled"] == sampled(stock, perf.home / "out")
    # With the recording in a pipe, what the program prints goes to stderr.
    user_time = int(re.search(r"^\d+$", done.err, re.M)[0])
    assert report["user_time"]["total"] == pytest.approx(user_time, rel=0.05)
    assert "Its 1001 threads" in report["warnings"][0]
    assert report["warnings"][0] in unwrapped(done.err)


@statistical
def test_unprivileged_advice_works(perf, stock, brief):
    if os.geteuid() or Path("/proc/sys/kernel/perf_event_paranoid").read_text() not in "1\n2\n":
        pytest.skip("needs root, to become nobody, and perf_event_paranoid at most 2")
    with tempfile.TemporaryDirectory() as home, the_cpus():
        os.chown(home, NOBODY, NOBODY)
        nobody = Perf(shutil.copy(perf.program, home), Path(home))
        command = [shutil.copy(brief, home), 500]
        rate = re.search(r"Record with -F (\d+)",
                         unwrapped(record(nobody, *command, user=NOBODY).err))[1]
        done = record(nobody, "-F", rate, *command, user=NOBODY)
        assert sampled(stock, Path(home, "out")) > 0.6 * int(done.out)


@statistical
@pytest.mark.parametrize("options", ["--delay 20", "--no-inherit"])
def test_what_the_user_leaves_out_is_not_missed(perf, brief, options):
    assert MISSED not in record(perf, *options.split(), brief, 100).err
    assert perf.report("out")["user_time"] is None


@statistical
@pytest.mark.parametrize("tool", ["c2c", "mem"])
def test_children_that_are_running_already(perf, stock, busy, tool):
    script = f"({busy} 1000000000 & echo $!; wait) & echo $!; wait"
    with the_cpus(), running("sh", "-c", script) as server:
        family = sorted([server.pid] + [int(server.stdout.readline()) for _ in range(2)])
        done = record(perf, "--pid", server.pid, "sleep", 0.4, tool=tool)
        command = f"{tool} record --timer --pid {','.join(map(str, family))}"
        assert f"\n  perf {command}\n" in done.err
        assert "2 child processes that --pid left out" in unwrapped(perf.c2c("out").err)

        again = perf.run(*command.split(), "-N", "--no-bpf-event", "-o", "out", "sleep", 0.1)
    assert "leaves out" not in again.err and MISSED not in again.err
    assert family[-1] in samples_by_pid(stock, perf.home / "out")


@pytest.fixture(scope="module")
def storing(tmp_path_factory):
    home = tmp_path_factory.mktemp("storing")
    (home / "store.c").write_text(
        'asm(".globl after; .type store,@function; store: movq %rax,(%rdi); after: nop; ret;"'
        '".size store,.-store"); int main(void) {}')
    return Program.compile(home / "store.c", home / "store")


def add_user_time(rec, user, system=0, tick=4, seen=100, timers=0, processes=0, left_out=0, cut=0):
    """Times are in ms. The layout is that of perf.data-file-format.txt."""
    body = struct.pack("<8Q", user * MS, system * MS, tick * MS, seen * MS, PERIOD, timers,
                       processes, left_out)
    kind = rec.pack("QQ", int.from_bytes(b"USERTIME", "little"), 0)
    rec.records.append(rec.record(78, kind + body[:len(body) - cut]))


def one_writer(program, order="<", **figures):
    """One thread stores to one line for 100 ms."""
    rec = s.Recording(s.timer_events(), order)
    rec.process(100)
    rec.mmap(100, HEAP, 4096, "[heap]")
    ip = program.load(rec, 100) + program.symbols["after"]
    for _ in range(200):
        rec.sample(0, 0, ip, period=PERIOD, regs=dict(di=HEAP))
    if figures:
        add_user_time(rec, **figures)
    return rec


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="needs an x86 assembler")
@pytest.mark.parametrize("figures, advice", [
    (dict(), None),
    (dict(user=110, timers=3), None),
    (dict(user=50, timers=3), None),
    (dict(user=1000, timers=3000), "-F 15000, or as root"),
    (dict(user=1000, timers=3000, order=">"), "-F 15000, or as root"),
    (dict(user=1000, timers=3000, cut=8), None),
    (dict(user=1000, timers=100000), "Record as root"),
    (dict(user=1000, timers=1, left_out=4), "4 child processes"),
    (dict(user=1000), "setuid"),
    # A few of 25,000 ticks more or less in user code make up the difference.
    (dict(user=200, system=100000, timers=3000), None),
    # Each of these processes is shorter than a tick, so its system time counts as user time.
    (dict(user=1000, processes=900), None)])
def test_a_report_clears_nothing_if_much_was_missed(perf, stock, storing, figures, advice):
    rec = one_writer(storing, **figures)
    report, err = perf.report(rec, "-d", "time"), unwrapped(perf.c2c(rec).err)
    assert report["groups"][0]["sharing"] == ("unknown" if advice else "none")
    assert ("no line is seen to be written" in err) == (not advice)
    assert perf.run("c2c", "diff", "--check", rec, rec, ok=None).returncode == 2 * bool(advice)
    if advice:
        assert "missed 90% of the workload" in err and "100 ms of the 1000 ms" in err
        assert advice in err and advice in report["warnings"][0]
    done = stock.run("script", "-i", rec, "-F", "tid")
    assert (len(done.out.split()), done.err) == (200, "")


@pytest.mark.parametrize("timers, lost", [(0, 3), (1, 500)])
def test_lost_context_switches_are_no_samples(perf, timers, lost):
    rec = on_heap(events=s.timer_events())
    rec.sample(0, 0, TEXT)
    rec.lost(500)
    rec.lost_samples(3, time=0)
    add_user_time(rec, 100, timers=timers)
    assert perf.report(rec)["lost_samples"] == lost
