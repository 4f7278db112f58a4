# SPDX-License-Identifier: GPL-2.0
"""The EVENT column of perf mem report -D."""
from collections import Counter

import pytest

import synthetic as s
from drivers import L1, STORE
from workloads import HEAP, on_heap

pytestmark = pytest.mark.core

BASIC = s.IP | s.TID | s.TIME | s.ADDR | s.WEIGHT | s.DATA_SRC
LAYOUTS = {
    "c2c record": (s.C2C_RECORD, s.FORMAT_ID),
    "identifier": (BASIC | s.IDENTIFIER | s.STREAM_ID, 0),
    "weight struct": (BASIC & ~s.WEIGHT | s.ID | s.WEIGHT_STRUCT | s.TRANSACTION, s.FORMAT_ID),
    "chain and raw": (BASIC | s.ID | s.CALLCHAIN | s.RAW | s.CODE_PAGE_SIZE, s.FORMAT_ID),
    "read": (BASIC | s.ID | s.READ, s.FORMAT_ID | s.TIME_ENABLED | s.TIME_RUNNING),
    "read group": (BASIC | s.ID | s.READ, s.FORMAT_ID | s.FORMAT_GROUP | s.FORMAT_LOST),
}


def two_samples(**options):
    rec = on_heap(**options)
    rec.sample(HEAP, L1, tid=101, weight=7, phys=0x5000, page_size=4096)
    rec.sample(HEAP + 8, STORE, tid=102, weight=0)
    return rec


def events(dump, column=4):
    return [row.split("|")[column] for row in dump.out.splitlines()[1:]]


def script_events(perf, path):
    return [row.strip()[:-1]
            for row in perf.run("script", "-i", path, "-F", "event").out.splitlines()]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_rows(perf, layout, order):
    rec = two_samples(events=s.intel_events(*LAYOUTS[layout]), order=order)
    assert perf.dump(rec).out.splitlines() == [
        "# PID, TID, IP, ADDR, EVENT, LOCAL WEIGHT, DSRC, SYMBOL",
        f"100 101 0x401000 0x10000000 {s.LOADS} 7 {L1:#x} /nonexistent/prog:???",
        f"100 102 0x401000 0x10000008 {s.STORES} 0 {STORE:#x} /nonexistent/prog:???"]


def test_it_follows_the_physical_address_and_page_size(perf):
    rec = two_samples(events=s.intel_events(s.C2C_RECORD | s.DATA_PAGE_SIZE))
    header, first, second = perf.dump(rec, "-p", "--data-page-size").out.splitlines()
    assert "ADDR, PHYS ADDR, DATA PAGE SIZE, EVENT, LOCAL WEIGHT" in header
    assert first.split()[4:8] == ["0x0000000000005000", "4K", s.LOADS, "7"]
    assert second.split()[4:6] == ["0x0000000000000000", "N/A"]


@pytest.mark.parametrize("separator", [",", ":", "/", " ", "\t", "::"])
def test_no_name_adds_a_field_or_a_row(perf, separator):
    rec = two_samples()
    rec.mmap(100, 0x401000, 4096, f"/a{separator}b\nc", prot=5, inode=2)
    rec.sample(HEAP, L1)
    rows = [row.split(separator) for row in perf.dump(rec, "-x", separator).out.splitlines()[1:]]
    assert [len(row) for row in rows] == [8, 8, 8]
    assert rows[0][4] == s.LOADS.replace(separator, ".")
    assert rows[2][7] == "/a.b.c:???".replace(separator, ".")


def test_unnamed_events(perf):
    path = two_samples(without=["names"]).write(perf.home / "in")
    names = events(perf.dump(path, "-x|"))
    assert names == script_events(perf, path) and "0x1cd" in names[0]


def test_pipe(perf):
    path = two_samples().write(perf.home / "in", pipe=True)
    assert events(perf.dump(path, "-x|")) == [s.LOADS, s.STORES]


def test_arm_spe(perf):
    rec = s.SpeRecording(version=1)
    rec.process(100)
    rec.access(HEAP, 0)
    rec.access(HEAP, store=True)
    assert events(perf.dump(rec.finish(), "-x|")) == ["memory", "memory"]


@pytest.mark.parametrize("pipe", [False, True])
def test_real_software_events(perf, pipe):
    path = perf.record("-e", "page-faults:u,minor-faults:u", "-c1", "-d", "true", pipe=pipe)
    names = events(perf.dump(path, "-x|"))
    assert names == script_events(perf, path) and len(set(names)) == 2


def test_real_hardware(perf, recordings):
    dump = perf.dump(recordings / "coffee-lake-loads-stores.data", "-x|")
    assert Counter(events(dump)) == {s.LOADS: 204, s.STORES: 494}
    assert len(events(perf.dump(recordings / "skylake-server-system-wide.data", "-x|"))) == 14
