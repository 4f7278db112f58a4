# SPDX-License-Identifier: GPL-2.0
"""What a recording could not see, as data, and what that leaves of "nothing". All synthetic."""
import json
import os
import re

import pytest

import synthetic as s
from drivers import STORE
from harness import TOP
from program import Program
from workloads import HEAP, counting, on_heap

by_timer = pytest.mark.skipif(os.uname().machine != "x86_64", reason="only x86-64 is decoded")


def gaps(report):
    return {gap["code"]: gap["percent"] for gap in report["gaps"]}


def said(perf, rec):
    return " ".join(perf.c2c(rec, "-d", "shared", ok=None).err.split())


def apart(lost=0):
    """Two threads store side by side, each to a line of its own."""
    rec = on_heap()
    for n in range(400):
        rec.sample(HEAP + 64 * (n % 2), STORE, tid=101 + n % 2, cpu=n % 2)
    if lost:
        rec.lost(lost)
    return rec


def test_a_whole_recording_has_no_gap(perf, counters):
    # Its misses are at the start of a function and not at a load, so their loop cannot be read.
    assert [gap["code"] for gap in perf.report(counting(counters))["gaps"]] == ["misses"]


def test_a_gap_has_the_words_of_stderr(perf):
    done = perf.c2c(apart(100), "--format", "json")
    report = json.loads(done.out)
    assert gaps(report) == {"lost_samples": 20} and report["warnings"] == []
    assert report["gaps"][0]["text"] in done.err.splitlines()


def test_warnings_and_notes_are_gaps(perf):
    report = perf.report(apart(), "-d", "all", "--pid", 1)
    assert gaps(report) == {"filtered": 100}
    assert report["warnings"] == [report["gaps"][0]["text"]]


@pytest.mark.parametrize("lost, words", [
    (0, "no line is seen to be written while two CPUs use it"),
    (4, "no line is seen to be written while two CPUs use it"),
    (100, "Record with a larger -m. Nothing to list in what could be seen. Sharing could not be "
          "judged in 20% of the recording.")])
def test_nothing_is_said_only_of_what_was_seen(perf, lost, words):
    assert words in said(perf, apart(lost))
    assert ("could not be judged" in said(perf, apart(lost))) == (lost == 100)


def test_a_cut_has_no_known_share(perf):
    whole = apart().bytes()
    (perf.home / "cut.data").write_bytes(whole[:len(whole) // 2])
    assert gaps(json.loads(perf.c2c("cut.data", "--format", "json", ok=False).out)) == \
        {"truncated": None}
    assert "judged in the part of the recording that is cut off" in said(perf, "cut.data")


@by_timer
@pytest.mark.parametrize("places, lost, percent", [
    ("store idle idle idle", 0, None), ("store idle jit jit", 0, 50),
    ("store idle gone jit", 0, 50), ("store idle gone jit", 400, 75)])
def test_the_share_that_could_not_be_judged(perf, places, lost, percent):
    (perf.home / "code.s").write_text(
        ".section .note.GNU-stack; .text; .globl main\n"
        "main: .cfi_startproc; incq (%rdi); store: nop; nop; idle: ret; .cfi_endproc\n")
    program = Program.compile(perf.home / "code.s", perf.home / "code")
    rec = on_heap(events=s.timer_events())
    base = program.load(rec, 100)
    rec.mmap(100, 0x9000000, 4096, prot=7)
    rec.mmap(100, 0xa000000, 4096, "/nonexistent/gone", prot=5, inode=99)
    ips = dict(store=base + program.symbols["store"], idle=base + program.symbols["idle"],
               jit=0x9000010, gone=0xa000010)
    for n in range(400):
        rec.sample(0, 0, ips[places.split()[n // 2 % 4]], tid=101 + n % 2, cpu=n % 2,
                   period=500000, regs=dict(di=HEAP + 64 * (n % 2)))
    if lost:
        rec.lost(lost)
    assert re.findall(r"could not be judged in (\d+)%", said(perf, rec)) == \
        ([str(percent)] if percent else [])


def test_the_manual_has_each_code():
    codes = re.findall(r'KIND\(\w+,\s+"(\w+)"', (TOP / "util/mem/quality/gaps.c").read_text())
    manual = (TOP / "Documentation/c2c.md").read_text().split("## Gaps")[1]
    assert len(codes) == (TOP / "util/mem/quality/gaps.h").read_text().split(
        "MEM_NR_GAPS")[0].count("MEM_GAP_")
    assert [code for code in codes if f"`{code}`" not in manual] == []
