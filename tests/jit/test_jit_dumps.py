# SPDX-License-Identifier: GPL-2.0
"""Synthetic jitdumps, beside synthetic recordings of their processes."""
import json
import random
import time

import pytest

import synthetic as s
from drivers import HITM
from jitdump import EM_AARCH64, Dump
from workloads import HEAP

CACHE, CACHE_SIZE = 0x9000000, 1 << 20
A, B = CACHE + 0x1000, CACHE + 0x2000


def stores(*offsets):
    """Five bytes for each: mov %rax,offset(%rdi), and a ret."""
    return b"".join(b"\x48\x89\x47" + bytes([offset]) + b"\xc3" for offset in offsets)


def process(events=None, clockid=time.CLOCK_MONOTONIC, maps="/usr/bin/prog", **options):
    rec = s.Recording(events or s.timer_events(), **options)
    rec.events = [s.Event(**{**vars(event), "clockid": clockid}) for event in rec.events]
    rec.process(100, threads=[101, 102])
    rec.mmap(100, 0x400000, 4096, maps, prot=5, inode=5)
    rec.mmap(100, HEAP, 1 << 20, "[heap]")
    rec.mmap(100, CACHE, CACHE_SIZE, prot=7)
    return rec


def hit(rec, start, store=0, **options):
    """A timer sample right after that store of the code at the start."""
    rec.sample(0, 0, start + 5 * store + 4, period=250000, regs=dict(di=HEAP), **options)


def seen(perf, rec, *args, field="sym", **options):
    """For each sample the field, and which offset it wrote."""
    return [(row[field], row["addr"] and int(row["addr"], 16) - HEAP)
            for row in perf.rows(rec, f"{field},addr", *args, **options)]


def warnings(perf, rec):
    done = perf.c2c(rec, "--format", "json")
    said = " ".join(json.loads(done.out)["warnings"])
    assert said in " ".join(done.err.split()) or "generated" not in said
    return said


@pytest.fixture
def rec():
    return process()


@pytest.fixture
def dump(rec, tmp_path):
    return Dump(rec, tmp_path / "run/jit-100.dump")


@pytest.mark.parametrize("order, pipe", [("<", False), (">", False), ("<", True)])
def test_name_address_and_line(perf, rec, tmp_path, order, pipe):
    dump = Dump(rec, tmp_path / "jit-100.dump", order=order)
    dump.lines(A, (0, 7, b"a.lua"), (5, 9, b"\xff"), (10, 3, b"lib/b.lua"))
    dump.load("elsewhere", B, stores(48))
    dump.load("tally", A, stores(8, 16, 24))
    for start, store in (A, 0), (A, 1), (A, 2), (B, 0):
        hit(rec, start, store)
    dump.close()
    dump.write()
    source, options = ("-", dict(input=rec.bytes(pipe=True))) if pipe else (rec, {})
    assert seen(perf, source, **options) == \
        [("tally", 8), ("tally", 16), ("tally", 24), ("elsewhere", 48)]
    assert perf.column(source, "srcline", **options) == ["a.lua:7", "a.lua:9", "b.lua:3", None]
    assert "generated" not in warnings(perf, rec)


def test_verdict_table_and_diff(perf, rec, dump):
    dump.lines(A, (0, 7, b"a.lua"), (5, 9, b"a.lua"))
    dump.load("tally", A, stores(8, 16))
    for i in range(200):
        hit(rec, A, i % 2, tid=101 + i % 2, cpu=i % 2)
    dump.write()
    done = perf.c2c(rec, "--explain")
    assert "false sharing" in done.out and "tally (a.lua:7)" in done.out
    assert "alignas" not in done.out and "--heap" not in done.err
    assert "a.lua:9" in perf.c2c(rec).out
    assert perf.run("c2c", "diff", "--check", rec, rec).returncode == 0


def test_hardware_samples_and_callers(perf, tmp_path):
    rec = process(s.intel_events(s.C2C_RECORD | s.CALLCHAIN), arch="aarch64")
    dump = Dump(rec, tmp_path / "jit-100.dump", machine=EM_AARCH64)
    dump.load("inner", A, b"\x48\x8b\x07\x90")
    dump.load("outer", B, bytes(16))
    rec.sample(HEAP, HITM, A, chain=[A, B + 8])
    dump.write()
    (row,) = perf.rows(rec, "sym,size,callchain")
    # Those bytes would be a load of 8 bytes on x86-64.
    assert (row["sym"], row["size"]) == ("inner", None) and "outer" in str(row["callchain"])


def test_an_address_over_time(perf, rec, dump):
    hit(rec, A)
    dump.lines(A, (0, 1, b"old.lua"))
    dump.load("old", A, stores(8, 16, 24))
    hit(rec, A)
    # The kernel reports the whole cache again when it grows.
    rec.mmap(100, CACHE, 2 * CACHE_SIZE, prot=7)
    hit(rec, A, 2)
    dump.load("new", A, stores(32))
    hit(rec, A, 2)
    hit(rec, A)
    dump.lines(B, (0, 5, b"far.lua"))
    dump.load("far", B, stores(40))
    hit(rec, B)
    dump.move(B, A, 5)
    hit(rec, A)
    hit(rec, B)
    dump.write()
    assert seen(perf, rec) == [(None, None), ("old", 8), ("old", 24), (None, None), ("new", 32),
                               ("far", 40), ("far", 40), (None, None)]
    assert perf.column(rec, "srcline") == \
        [None, "old.lua:1", "old.lua:1", None, None, "far.lua:5", "far.lua:5", None]
    assert "38% of the samples are in generated code that" in warnings(perf, rec)


def test_a_dump_is_of_one_program(perf, rec, dump, tmp_path):
    dump.load("first", A, stores(8))
    rec.process(200)
    rec.mmap(200, CACHE, CACHE_SIZE, prot=7)
    other = Dump(rec, tmp_path / "jit-200.dump", pid=200)
    other.load("second", A, stores(16))
    hit(rec, A)
    hit(rec, A, pid=200)
    rec.exit(100, 100)
    dump.load("late", B, stores(24))
    hit(rec, B, tid=101)
    rec.comm(200, 200, "next", execs=True)
    hit(rec, A, pid=200)
    dump.write()
    other.write()
    assert seen(perf, rec) == [("first", 8), ("second", 16), ("late", 24), (None, None)]


def test_a_file_knows_its_own_code_best(perf, rec, dump, counters):
    address = counters.load(rec, 100) + counters.symbols["tally"]
    dump.load("copy", address, stores(8))
    hit(rec, address)
    dump.write()
    assert perf.column(rec, "sym") == ["tally"]


def test_the_dump_of_a_container(perf, rec, tmp_path):
    """The process has another ID there, and the path is not this machine's."""
    dump = Dump(rec, tmp_path / "root/no-such-app/jit-1.dump", name="/no-such-app/jit-1.dump")
    dump.load("tally", A, stores(8))
    hit(rec, A)
    dump.write()
    assert seen(perf, rec) == [(None, None)]
    assert "/no-such-app/jit-1.dump is missing" in warnings(perf, rec)
    assert seen(perf, rec, "--symfs", tmp_path / "root") == [("tally", 8)]
    dump.path.rename(tmp_path / "jit-1.dump")
    assert seen(perf, rec) == [("tally", 8)]


@pytest.mark.parametrize("when", [1000, 10**12])
def test_the_dump_of_another_run(perf, rec, dump, when):
    dump.load("tally", A, stores(8), time=when)
    hit(rec, A)
    dump.write()
    assert seen(perf, rec) == [(None, None)]
    assert "another run" in warnings(perf, rec)


def test_a_process_that_ran_before_the_recording(perf, tmp_path, monkeypatch):
    """perf record -p describes the threads and maps that it finds with a time of 0."""
    with monkeypatch.context() as patch:
        patch.setattr(s.Recording, "tick", lambda *_: 0)
        rec = process()
        dump = Dump(rec, tmp_path / "jit-100.dump")
    dump.load("tally", A, stores(8), time=1000)
    hit(rec, A)
    dump.write()
    assert seen(perf, rec) == [("tally", 8)]


@pytest.mark.parametrize("clockid", [None, time.CLOCK_MONOTONIC_RAW])
def test_another_clock(perf, tmp_path, clockid):
    rec = process(clockid=clockid)
    dump = Dump(rec, tmp_path / "jit-100.dump")
    dump.load("tally", A, stores(8))
    hit(rec, A)
    dump.write()
    assert seen(perf, rec) == [(None, None)]
    assert "-k mono" in warnings(perf, rec)


@pytest.mark.parametrize("maps, option", [
    ("/jdk/lib/server/libjvm.so", "java with -agentpath:"), ("/usr/bin/node", "--perf-prof"),
    ("/usr/lib/libnode.so.108", "--perf-prof"), ("/usr/bin/prog", "If the runtime has an option")])
def test_no_dump(perf, maps, option):
    rec = process(maps=maps)
    for i in range(100):
        hit(rec, A, tid=101 + i % 2, cpu=i % 2)
    assert "100% of the samples" in warnings(perf, rec) and option in warnings(perf, rec)
    assert "no line is seen to be written" not in perf.c2c(rec).err
    assert option in " ".join(perf.run("c2c", "diff", "--check", rec, rec, ok=False).err.split())


def test_a_stray_sample_is_not_worth_a_word(perf, rec, dump):
    dump.load("tally", A, stores(8))
    for start in [A] * 99 + [B]:
        hit(rec, start)
    dump.write()
    assert "generated" not in warnings(perf, rec)


def two_functions(rec, dump):
    dump.lines(A, (0, 7, b"a.lua"), (5, 9, b"a.lua"))
    dump.load("first", A, stores(8, 16))
    dump.load("second", B, stores(24))
    hit(rec, A)
    hit(rec, B)
    return dump.bytes(), len(dump.bytes()) - len(dump.parts[-1])


def test_cut_and_damaged(perf, rec, dump):
    whole, last = two_functions(rec, dump)
    none, first = [(None, None)] * 2, [("first", 8), (None, None)]

    def patched(at, data):
        return whole[:at] + data + whole[at + len(data):]

    for data, expected in [
            (b"", none), (whole[:39], none), (whole[:40], none), (patched(0, b"ELF"), none),
            (patched(8, b"\xff" * 4), none), (whole[:last + 1], first), (whole[:last + 16], first),
            (whole[:-1], first), (patched(last + 4, b"\xff" * 4), first),
            (patched(last + 4, bytes(4)), first), (patched(last + 40, b"\xff" * 8), first)]:
        dump.write(data)
        assert seen(perf, rec) == expected
        assert "jit-100.dump is cut short or damaged" in warnings(perf, rec)


def test_random_damage(perf, rec, dump):
    dump.move(A, B, 5)
    whole, _ = two_functions(rec, dump)
    path, dice = rec.write(perf.home / "perf.data"), random.Random(1)
    for _ in range(30):
        data = bytearray(whole)
        for _ in range(3):
            data[dice.randrange(len(data))] = dice.choice([0, 1, 0x7f, 0xff])
        dump.write(data)
        assert len(perf.rows(path, "sym,addr,srcline")) == 2


@pytest.mark.parametrize("entries", [[(5, 9, b"a.lua"), (0, 7, b"a.lua")],
                                     [(0, 7, b"a.lua"), (99, 9, b"a.lua")]])
def test_lines_that_make_no_sense(perf, rec, dump, entries):
    dump.lines(A, *entries)
    dump.load("tally", A, stores(8, 16))
    hit(rec, A, 1)
    dump.write()
    assert seen(perf, rec, field="srcline") == [(None, 16)]


def test_hotspot_gives_the_ends_of_lines(perf, rec, tmp_path):
    dump = Dump(rec, tmp_path / "java-jit-20260101.abcdefgh/jit-100.dump")
    dump.lines(A, (4, 7, b"app/Box.java"), (9, 9, b"app/Box.java"))
    dump.load("Lapp/Box;add(I)V", A, stores(8, 16, 24))
    for store in range(3):
        hit(rec, A, store)
    dump.write()
    assert perf.column(rec, "srcline") == ["Box.java:7", "Box.java:9", None]
    assert set(perf.column(rec, "sym")) == {"app.Box.add(int)"}


@pytest.mark.parametrize("name, function, file", [
    ("JS:*add /app/sum.js:2:14", "add", b"/app/sum.js"),
    ("JS:^get size /a b/sum.js:2:14", "get size", b"\x8c\x87\x01\0\0\0\0\0\xf5\\@"),
    ("JS:~ /sum.js:2:14", "sum.js:2:14", b"\x8c\x87\x01\0\0\0\0")])
def test_v8_shifts_its_lines_and_may_garble_their_file(perf, rec, tmp_path, name, function, file):
    dump = Dump(rec, tmp_path / "jit-100.dump", reserved=0xdeadbeef)
    dump.lines(A, (64, 3, file), (69, 40, b"node:path"), (74, 8, b"\x8c\x87\x01\0\0\0\0\0" * 3),
               (79, 5, file), alignment=8)
    dump.load(name, A, stores(8, 16, 24, 32))
    for store in range(4):
        hit(rec, A, store)
    dump.write()
    assert perf.column(rec, "srcline") == ["sum.js:3", "node:path:40", None, "sum.js:5"]
    assert set(perf.column(rec, "sym")) == {function}
