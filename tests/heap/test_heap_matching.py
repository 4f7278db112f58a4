# SPDX-License-Identifier: GPL-2.0
"""What perf makes of the calls: across forks and clocks, into the right file, and its own cost."""
import os
from decimal import Decimal

import pytest

import allocations
import synthetic as s
from drivers import HITM, REMOTE_DRAM, STORE
from harness import ARCH, statistical
from heap_runs import blocks, record, without_tsc
from program import Program

COST = "[cost of recording]"
on_x86 = pytest.mark.skipif(ARCH != "x86_64", reason="--heap is for x86-64")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return Program.compile("heap-limits.c", tmp_path_factory.mktemp("matching") / "limits").path


def wrapped(perf, *command):
    """From now on, perf is run by that command."""
    script = perf.home / "wrapped"
    script.write_text(f'#!/bin/sh\nexec {" ".join(command)} {os.path.abspath(perf.program)} "$@"\n')
    script.chmod(0o755)
    perf.program = script


@on_x86
def test_children_cost_no_copy_of_each_block(perf):
    server = Program.compile("heap-server.c", perf.home / "server").path
    wrapped(perf, "/usr/bin/time", "-f%M", "-o", "peak")
    peaks = []
    for children in 1, 600:
        grandchild = int(record(perf, server, children).out)
        assert [a.pid for a in blocks(perf, 111)] == [grandchild]
        peaks.append(int((perf.home / "peak").read_text()))
    # In KiB. A child's maps take some, but a copy of 1,000 sampled blocks would take 100.
    assert (peaks[1] - peaks[0]) / 600 < 40


@on_x86
@pytest.mark.parametrize("inside, tsc, clock", [
    ("perf", True, "monotonic"), ("perf", False, "boottime"), ("program", True, "monotonic"),
    ("program", False, "monotonic_raw")])
def test_time_namespace(perf, program, inside, tsc, clock):
    unshare = ["unshare", *["-Ur"] * bool(os.geteuid()), "-Tf", "--monotonic=5000",
               "--boottime=9000"]
    if not tsc:
        without_tsc(perf)
    if inside == "perf":
        wrapped(perf, *unshare)
    record(perf, "-k", clock, *unshare * (inside == "program"), program, "none")
    assert blocks(perf, 111) and blocks(perf, 222)


@on_x86
@pytest.mark.parametrize("options", [[], ["--threads"]])
def test_the_file_that_was_written_gets_the_allocations(perf, program, options):
    other = perf.home / "other"
    perf.timer(*options, "-N", "--no-bpf-event", "true").rename(other)
    file = other / "data" if options else other
    before = file.read_bytes()
    record(perf, *options, "sh", "-c", f"{program} none; mv heap.data moved; ln -s other heap.data")
    assert file.read_bytes() == before
    assert {111, 222} <= {a.size for a in allocations.read(perf.home / "moved")}


@statistical
@on_x86
@pytest.mark.parametrize("args", [[], ["unseen"]])
def test_a_sample_is_in_the_block_that_was_there_then(perf, args):
    record(perf, Program.compile("heap-reuse.c", perf.home / "reuse").path, *args)
    stored = allocations.read(perf.home / "heap.data")
    rows = [row for row in perf.rows("heap.data", "sym,addr,time,op")
            if (row["sym"] or "").startswith("work_") and row["op"] == "store" and row["addr"]]
    right = [row for row in rows if [int(row["sym"][5:])] == [
        a.size for a in stored
        if a.born <= Decimal(row["time"]) * 10**9 < a.died and
        0 <= int(row["addr"], 16) - a.start < a.size]]
    # The clocks of the samples and of the calls agree only to within a microsecond or so.
    assert len(right) > 0.9 * len(rows) > 50


@on_x86
@pytest.mark.parametrize("rest, sizes", [
    ("free(malloc(504)); block = __libc_malloc(504);", []),
    ("free(low); block = (char *)malloc(1000) + 600;", [1000]),
    ("free(low); block = (char *)malloc(1025) + 600;", [1025])])
def test_a_block_whose_free_was_not_seen_ends_with_the_next(perf, rest, sizes):
    """Without its cache, glibc joins free neighbours at once."""
    (perf.home / "p.c").write_text(f"""#include <stdlib.h>
        void *__libc_malloc(size_t), __libc_free(void *);
        int main(void) {{
            char *low = malloc(500), *block = malloc(500);
            __libc_free(block);
            {rest}
            for (int i = 0; i < 20000000; i++) __atomic_fetch_add(block, 1, 0);
        }}""")
    perf.env["GLIBC_TUNABLES"] = "glibc.malloc.tcache_count=0"
    record(perf, Program.compile(perf.home / "p.c", perf.home / "p", "-O0", "-Wno-unused").path)
    assert [a.size for a in allocations.read(perf.home / "heap.data")
            if 500 <= a.size <= 1025] == sizes


def recording_with_library(sources=(HITM, STORE, REMOTE_DRAM)):
    """In each of two processes, the library's threads collide on a buffer and read a heap."""
    rec = s.Recording()
    for pid, base in (100, 0x7f0000000000), (200, 0x7e0000000000):
        rec.process(pid, threads=[pid + 1])
        rec.mmap(pid, 0x400000, 0x10000, "/nonexistent/prog", prot=5, inode=1)
        rec.mmap(pid, 0x600000, 0x10000, "[heap]")
        rec.mmap(pid, base, 0x4000, f"/nonexistent/libperf-heap-{pid:08x}.so", prot=5, inode=pid)
        rec.mmap(pid, base + 0x10000, 1 << 25, "/SYSV00000000 (deleted)", flags=1, inode=3)
        for i in range(40):
            who = {"pid": pid, "tid": pid + i % 2, "cpu": i % 2}
            rec.sample(0x600000, HITM, **who)
            for source in sources:
                for addr in base + 0x10000 + i // 8 * 4096 + i % 2 * 8, 0x600000 + i * 64:
                    rec.sample(addr, source, base + 16 * i, **who)
    return rec


@pytest.mark.parametrize("by", ["line", "page", "object", "map", "function", "site", "type"])
def test_the_cost_of_recording_is_one_row(perf, by):
    groups = perf.report(recording_with_library(), "--group-by", by, "-d", "all")["groups"]
    assert [g["counts"]["samples"] for g in groups if g["name"] == COST] == [2 * 40 * 6]
    assert sum(g["counts"]["samples"] for g in groups if g["name"] != COST) == 2 * 40


@pytest.mark.parametrize("options", ["", "-d remote --group-by object"])
def test_the_cost_of_recording_gets_no_advice(perf, options):
    text = perf.c2c(recording_with_library(), "--explain", "--top", 3, *options.split()).out
    assert COST in text and "not there without --heap" in " ".join(text.split())
    assert all(COST != row["name"] for row in perf.report(recording_with_library())["findings"])


def test_the_cost_of_recording_is_no_regression(perf):
    done = perf.run("c2c", "diff", "--check", recording_with_library(()), recording_with_library())
    assert done.out.startswith("No change") and COST not in done.out


@on_x86
def test_the_cost_of_recording_has_the_time_between_accesses(perf):
    record(perf, Program.compile("churn.c", perf.home / "churn", "-O2").path, 2, 0, 300000)
    in_library = ["libperf-heap" in (dso or "") for dso in perf.column("heap.data", "dso")]
    groups = perf.report("heap.data", "-d", "time")["groups"]
    assert [g["counts"]["samples"] for g in groups if g["name"] == COST] == [sum(in_library)]
