# SPDX-License-Identifier: GPL-2.0
"""The words of a finding, on synthetic recordings of a compiled program's variables."""
import csv
import re

import pytest

import synthetic as s
from drivers import HITM, L1, STORE, src
from program import Program, output
from workloads import HEAP, on_heap

LOCKED = HITM | src("locked")
SOURCE = """
#include <pthread.h>
#define LINE _Alignas(64)
LINE struct account { long amount, limit, own, other; } account;
LINE struct table { pthread_mutex_t lock; long entries, capacity; } table;
LINE struct ring { long head, tail; } ring;
LINE struct object { long refcount, size; } object;
LINE struct slot { long hits; } slots[64];
LINE struct shifted { long first; struct wide { long hits, rest[7]; } wides[2]; } shifted;
LINE long left = 1;
long right = 1;
void pthread_mutex_lock_here(void) {}
void work(void) {}
int main(void) {}
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    directory = tmp_path_factory.mktemp("advice")
    (directory / "prog.c").write_text(SOURCE)
    return Program.compile(directory / "prog.c", directory / "prog", "-fno-toplevel-reorder")


def recorded(program, variable, uses, times=30):
    """Each use is (thread, offset, data source), and perhaps the function."""
    rec = s.Recording()
    rec.process(100, threads=range(101, 165))
    base = program.load(rec, 100)
    for thread, offset, source, *function in uses * times:
        rec.sample(base + program.symbols[variable] + offset, source, tid=101 + thread,
                   ip=base + program.symbols[function[0] if function else "work"])
    return rec


def everybody(*uses):
    return [(thread, *use) for thread in range(4) for use in uses]


def writes(*places):
    return [(thread, offset, source) for thread, offset in places for source in (HITM, STORE)]


@pytest.mark.parametrize("variable, uses, verdict, advice", [
    ("account", everybody((0, LOCKED), (8, HITM)), "mixed",
     r"Move account.limit away.*account.amount will stay contended"),
    ("account", everybody((0, LOCKED), (24, LOCKED)), "mixed",
     r"account.amount apart from account.other: each line then has half of the traffic"),
    ("account", everybody((0, LOCKED)) + writes((0, 16)) * 2, "mixed",
     r"Move account.own away from account.amount\."),
    ("table", everybody((0, LOCKED), (8, STORE), (40, HITM), (40, STORE), (48, HITM)), "mixed",
     r"Move table.capacity away.*Keep the lock with its data"),
    ("table", everybody((0, LOCKED), (8, STORE), (12, STORE)), "true", r"Take the lock less often"),
    ("ring", writes((0, 0), (1, 8)) + [(0, 8, HITM), (1, 0, HITM)], "mixed",
     r"apart.*cache the other's index"),
    ("object", everybody((0, LOCKED)), "true", r"plain reference"),
    ("slots", writes(*((t, 8 * t) for t in range(3))) + [(3, 8 * t, HITM) for t in range(3)],
     "false", r"^Pad each element to 64 bytes"),
    ("shifted", writes((0, 64), (1, 72)), "false", r"wide is fine, but its array does not start"),
    ("left", writes((0, 0), (1, 8)), "false", r"left and right are separate variables.*alignas"),
])
def test_each_pattern_has_its_remedy(perf, program, variable, uses, verdict, advice):
    (line,) = perf.report(recorded(program, variable, uses))["groups"]
    assert line["sharing"] == verdict and re.search(advice, line["advice"]), line["advice"]
    assert ("padding will not help" in line["advice"]) == (verdict == "true")


def test_every_view_says_the_same(perf, program):
    rec = recorded(program, "account", everybody((0, LOCKED), (8, HITM)))
    (line,) = perf.report(rec)["groups"]
    (row,) = csv.DictReader(perf.c2c(rec, "--format", "csv").out.splitlines())
    text = " ".join(perf.c2c(rec, "--explain").out.split())
    assert f"Cause: {line['reason']} Fix: {line['advice']} Gain: {line['bound']}" in text
    assert (row["reason"], row["advice"]) == (line["reason"], line["advice"])
    assert line["max_gain_percent"] == 100 and "bound" in line["bound"]


def test_a_lock_is_one_item_without_dwarf(perf, program):
    stripped = perf.home / "stripped"
    output("strip", "-g", program.path, "-o", stripped)
    uses = everybody(*((offset, LOCKED, "pthread_mutex_lock_here") for offset in (0, 8, 12)))
    (line,) = perf.report(recorded(Program(stripped), "table", uses))["groups"]
    assert line["sharing"] == "true" and "lock" in line["reason"]


def test_what_repeats_is_folded(perf, program):
    rec = recorded(program, "slots", writes(*((t, 8 * t) for t in range(64))), 10)
    out = perf.c2c(rec, "--explain").out
    assert re.findall(r"^#\d+ .*", out, re.M) == \
        ["#0 slots: false sharing, 100.0% of load latency and 100.0% of Total HITMs in 8 lines"]
    assert "slots[0..63].hits, each by its own thread" in out and "64 threads" in out


def test_the_writes_are_shown_among_any_number_of_loads(perf):
    rec = on_heap()
    for step in range(97):
        rec.sample(HEAP + 56, STORE, 0x400900, tid=101)
        for reader in range(40):
            rec.sample(HEAP + reader, HITM if step % 2 else L1, 0x400000 + reader, tid=102)
    out = perf.c2c(rec, "--explain").out
    assert "97 stores" in out and "offset 0x" not in re.search(r"Fix:.*?\n\n", out, re.S)[0]


def test_separate_allocations(perf, program):
    rec = on_heap()
    code = program.load(rec, 100) + program.symbols["work"]
    for start in HEAP, HEAP + 32:
        rec.allocation(100, start, 24, [code])
    for thread, offset, source in writes((0, 0), (1, 32)) * 20:
        rec.sample(HEAP + offset, source, tid=101 + thread)
    (line,) = perf.report(rec)["groups"]
    assert len(line["objects"]) == 2 and "Separate allocations" in line["reason"]
    assert "aligned_alloc(64" in line["advice"]
