# SPDX-License-Identifier: GPL-2.0
"""The TUI, driven in tmux, and progress on a terminal."""
import os
import pty
import re
import subprocess

import pytest

import shapes
import races
import synthetic as s
from drivers import HITM, L1, LOCAL_DRAM, STORE
from harness import statistical
from workloads import HEAP, TEXT, counting, many_rows, on_heap


@pytest.mark.core
@pytest.mark.parametrize("mode, header, row", [
    ("miss", "Load Miss", "100.00% +1 +1 +0"), ("all", "Load Refs", "100.00% +4 +3 +1"),
    ("mem", "Load Memory", "100.00% +1 +1 +0 +0 +0 +0")])
def test_load_modes(terminal, mode, header, row):
    rec = on_heap()
    for _ in range(3):
        rec.sample(HEAP, L1)
    rec.sample(HEAP + 8, LOCAL_DRAM, weight=321)
    terminal.start(rec, "-d " + mode)
    terminal.expect(rf"1 entries.*100.00%\).*\n.*{header}.*\n.*\n +0 +0x10000000 .* {row}")
    terminal.press("d", r"Load Refs.*\n +Hit +Miss.*\n100.00% +0.00% .*\n +0.00% +100.00% .* 321 ")
    terminal.press("n", "Node{cpus %")
    terminal.press("q", "Cache Line Table")
    terminal.press("q", "status 0")


def test_names_verdict_annotation_and_functions(terminal, counters):
    rec = counting(counters)
    tally = rec.samples[0]["ip"]
    for _ in range(160):
        rec.sample(HEAP, STORE, tally + 5)  # its ret
    terminal.start(rec)
    terminal.press("d", r"slots: false sharing(.*\n)+.*slots\[3\].hits .* tally .*counters.c:")
    # Half of the function's stores are on a line that is not listed.
    terminal.press("a", r"tally +/\S*counters(.*\n)+ +50.00 .*lock")
    terminal.press("q", "slots: false sharing")
    terminal.press("f", r"Cause: Each of 4 threads(.*\n)+.*Layout of")
    terminal.press("q", "Cacheline 0x")
    terminal.press("q", "Cache Line Table")
    terminal.press("Tab", r"Function(.*\n)+.*66.67%.*tally(.*\n)+.*33.33%.*work")


@statistical
def test_timer(terminal, perf):
    path = perf.timer(races.build("atomic-counters", perf.home, False), 300)
    assert "Hitm" not in terminal.start(None, f"-i {path} -d time")
    terminal.press("d", r"workers: .*\n.*\n.*CPU time(.*\n)+.*workers\[1\].requests .* serve ")
    terminal.press("a", r"serve +/\S*counters(.*\n)+ +\d+\.\d\d .*lock")
    terminal.press("q", "workers: ")
    terminal.press("q", "Cache Line Table")
    terminal.press("Tab", r"Time(.*\n)+.*%.*serve")


def test_call_chains_of_a_line_are_shares_of_all_lines(terminal):
    rec = on_heap(events=s.intel_events(s.C2C_RECORD | s.CALLCHAIN))
    for address, source, caller in (0, HITM, 1), (0, HITM, 2), (64, L1, 1), (128, L1, 1):
        rec.sample(HEAP + address, source, chain=[TEXT + 0x100, TEXT + caller * 0x1000])
    terminal.start(rec)
    assert "25.00% 0x402000" in terminal.press("E", "25.00% 0x401000")


def test_rows_that_are_made_when_their_line_is_opened(terminal, counters):
    terminal.start(many_rows(counters))
    terminal.press("d", r"slots: (.*\n)+.* 0x0 .* slots\[0\].hits +0x7000000 ")
    terminal.press("q", "Cache Line Table")
    terminal.press("Tab", r"Function(.*\n)+.*%.*tally")


def test_annotating_without_a_row(terminal):
    rec = on_heap()
    rec.sample(HEAP, L1)
    terminal.start(rec, "--show-all")
    terminal.press("d", "Cacheline 0x10000000")
    terminal.press("a", "No entry selected")


def test_the_advice_for_an_empty_table_outlasts_the_tui(terminal):
    rec = on_heap()
    rec.sample(HEAP, LOCAL_DRAM)
    terminal.start(rec)
    terminal.press("q", r"Try -d miss.*\nstatus 0")


@pytest.mark.parametrize("tui", [False, True])
def test_a_long_read_shows_progress_on_a_terminal_only(perf, tui):
    path = perf.home / "large.data"
    shapes.write(path, *shapes.plain(120000, cold=False))
    assert perf.c2c(path, "--stats").err == ""

    ours, theirs = pty.openpty()
    child = subprocess.Popen([perf.program, "c2c", "report", "-i", path],
                             stdin=theirs, stderr=theirs,
                             stdout=theirs if tui else subprocess.DEVNULL, start_new_session=True,
                             env={**perf.env, "TERM": "xterm", "LINES": "40", "COLUMNS": "120"})
    os.close(theirs)
    seen = b""
    try:
        while not re.search(rb"Processing events\.\.\." + (b"" if tui else rb" +50%\r"), seen):
            seen += os.read(ours, 4096)  # fails once perf has exited
    finally:
        child.kill()
        child.wait()
        os.close(ours)
