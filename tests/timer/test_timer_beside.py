# SPDX-License-Identifier: GPL-2.0
"""The timer in one recording with other events."""
import os

import pytest

import races
import synthetic as s
from drivers import HITM
from program import Program
from workloads import HEAP

pytestmark = pytest.mark.skipif(os.uname().machine != "x86_64", reason="needs an x86 assembler")

TIMED, OTHER = HEAP, HEAP + 4096
PLAIN = s.TIMER_RECORD & ~s.REGS_USER | s.IDENTIFIER
NO_SOURCE = 0x5080021
EVENTS = {
    "cycles": s.Event("cycles", PLAIN, type=0, config=0),
    "raw": s.Event("r3c", PLAIN, type=4, config=0x3c),
    "minor": s.Event("minor-faults", PLAIN, type=1, config=5),
    "clock": s.Event("task-clock", PLAIN, type=1, config=1),
    "pebs": s.Event(s.LOADS, PLAIN | s.WEIGHT),
    "ibs": s.Event("ibs_op//", PLAIN, type=11, config=0),
}


@pytest.fixture(scope="module")
def loading(tmp_path_factory):
    home = tmp_path_factory.mktemp("loading")
    (home / "load.c").write_text(
        'asm(".globl after; .type load,@function; load: movq (%rdi),%rax; after: nop; ret;"'
        '".size load,.-load"); int main(void) {}')
    return Program.compile(home / "load.c", home / "load")


def mixed(program, other, source):
    """30 samples by timer on one line, and 7 of the other event on another."""
    rec = s.Recording([EVENTS[other], *s.timer_events(s.TIMER_RECORD | s.IDENTIFIER)])
    rec.process(100)
    rec.mmap(100, HEAP, 8192, "[heap]")
    ip = program.load(rec, 100) + program.symbols["after"]
    for _ in range(30):
        rec.sample(0, 0, ip, period=500000, regs=dict(di=TIMED), event=1)
    for _ in range(7):
        rec.sample(OTHER, source, ip, event=0)
    return rec


def summary(report):
    return report["sampler"], report["totals"]["samples"], int(report["groups"][0]["address"], 16)


@pytest.mark.parametrize("other", ["cycles", "raw", "minor", "clock"])
def test_an_event_without_accesses_leaves_the_timer_on(perf, loading, other):
    rec = mixed(loading, other, NO_SOURCE)
    report = perf.report(rec, "-d", "time")
    assert summary(report) == ("timer", 30, TIMED) and report["whole"] == 30 * 500000
    assert f"leaves out 7 samples of {EVENTS[other].name}," in perf.c2c(rec).err
    assert perf.column(rec, "op") == ["load"] * 30 + [None] * 7


@pytest.mark.parametrize("other, sampler", [("pebs", "hardware"), ("ibs", "ibs")])
def test_memory_events_come_first(perf, loading, other, sampler):
    rec = mixed(loading, other, HITM)
    assert summary(perf.report(rec, "-d", "all")) == (sampler, 7, OTHER)
    assert "30 samples of cpu-clock:u. To use those instead, add --by-timer" in perf.c2c(rec).err
    assert summary(perf.report(rec, "-d", "time", "--by-timer")) == ("timer", 30, TIMED)

    rows = [(int(row["addr"], 16), row["place"]) for row in perf.rows(rec, "addr,place")]
    assert rows == [(TIMED, None)] * 30 + [(OTHER, "lcl_hitm")] * 7
    assert len(perf.rows(rec, "addr", "--by-timer")) == 30


@pytest.mark.parametrize("event", ["page-faults", "minor-faults/period=1/"])
def test_recording_another_event(perf, stock, event):
    program = races.build("atomic-counters", perf.home, False)
    path = perf.timer("--no-bpf-event", "-e", event, program, 30)
    names = stock.run("script", "-i", path, "-F", "event").out.split()
    report = perf.report(path, "-d", "time")
    assert report["groups"][0]["name"] == "workers"
    assert report["totals"]["samples"] == names.count("cpu-clock:u:") < len(names)
