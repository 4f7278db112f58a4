# SPDX-License-Identifier: GPL-2.0
"""Names for the heap and stacks of real programs, whose own output is the truth."""
import re
import subprocess

import pytest

import races
from drivers import HITM, L1
from harness import statistical
from overlap import until_side_by_side
from program import SOURCES, Program
from workloads import HEAP, on_heap


def record(perf, *command, options=()):
    """The recording, and the rows that the program printed."""
    perf.timer("true")
    path = perf.home / "heap.data"
    done = perf.run("c2c", "record", "--timer", *options, "-o", path, "--", *command)
    return path, [row.split() for row in done.out.splitlines()]


def record_race(perf, *command, options=()):
    printed = []

    def attempt():
        path, printed[:] = record(perf, *command, options=options)
        return [path]

    return until_side_by_side(perf, attempt)[0], printed


def marked(source, mark):
    lines = (SOURCES / source).read_text().splitlines()
    return f"{source}:{1 + next(i for i, line in enumerate(lines) if mark in line)}"


def top_line(perf, path):
    report = perf.report(path)
    assert report["warnings"] == []
    return report["groups"][0]


@statistical
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_no_name_is_wrong_and_the_plain_cases_have_one(perf, compiler, level):
    program = Program.compile("pointers.c", perf.home / "prog", level, compiler=compiler)
    path, fields = record(perf, program.path, 400000, options=["-F", 10000])
    truth = {int(address, 16): f"{owner}.{field}" for address, _, owner, field in fields}

    named = set()
    for row in perf.rows(path, "dso,sym,addr,data_name,lock"):
        if row["dso"].endswith("prog") and row["lock"] and not row["data_name"].startswith("["):
            # A sample that has lost its address still has a field.
            right = [truth[int(row["addr"], 16)]] if row["addr"] else truth.values()
            assert row["data_name"] in (name.replace("[i]", "[]") for name in right), row
            named.add((row["sym"], row["data_name"]))
    assert named >= {
        ("by_argument", "stats.hits"), ("by_index", "stats.misses"), ("by_loop", "stats.misses"),
        ("in_array", "histogram.buckets[]"), ("after_header", "header.refs"),
        ("on_stack", "frame.calls")}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_thread_local_variables(perf, compiler):
    """The timer has no %fs, so the sample is synthetic, at the real instruction."""
    (perf.home / "tls.c").write_text("""__thread long first = 1; __thread struct { long a, b; } own;
        void bump(void) { own.b++; } int main(void) { return own.a; }""")
    program = Program.compile(perf.home / "tls.c", perf.home / "tls", compiler=compiler)
    update = min(at for at, insn in program.listing("bump").items() if re.match("add|inc", insn))
    rec = on_heap()
    base = program.load(rec, 100)
    rec.sample(HEAP + 8, L1, base + update)
    assert perf.column(rec, "data_name") == ["own.b"]


@statistical
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("heap", [False, True])
def test_a_server(perf, compiler, level, heap):
    program = Program.compile("server.cc", perf.home / "prog", level, compiler=compiler)
    path, rows = record_race(perf, program.path, 80, options=["--heap"] * heap)
    line = top_line(perf, path)
    assert (line["type"], line["sharing"]) == ("WorkerStats", "false")
    assert line["allocated_at"] == (marked("server.cc", "the allocation") if heap else None)
    assert ("--heap" in perf.c2c(path, "--explain").err) != heap

    atomics = [access for access in line["accesses"] if access["counts"]["stores"] > 3]
    assert {(access["offset"], access["field"]) for access in atomics} == {
        (int(address, 16) % 64, f"WorkerStats{f'[{index}]' * heap}.requests")
        for address, index in rows}
    for access in atomics:
        assert (access["function"], access["srcline"]) == \
            ("WorkerStats::add", marked("server.cc", "the access"))
        assert access["inline_chain"][0]["srcline"].startswith("atomic_base.h:")
    assert perf.report(path, "--group-by", "type")["groups"][0]["name"] == "WorkerStats"


@statistical
def test_allocations_are_objects(perf):
    path, rows = record_race(perf, Program.compile("blocks.c", perf.home / "prog").path, 100,
                             options=["--heap"])
    blocks = [(address, f"blocks.c:{line}") for address, line in rows]
    objects = [(group["address"], group["allocated_at"], group["size"])
               for group in perf.report(path, "-d", "time", "--group-by", "object")["groups"]
               if group["allocated_at"] and group["counts"]["samples"] > 5]
    sizes = [1 << 20] * 3 + [16 << 20, 4000, 4000, 8, 8]
    assert sorted(objects) == sorted(
        (*block, size) for block, size in zip(blocks[:6] + blocks[-2:], sizes))

    sites = [group["name"] for group in
             perf.report(path, "-d", "time", "--group-by", "site")["groups"]]
    assert {site for _, site in blocks} <= set(sites) and len(set(sites)) == len(sites)
    assert {site for _, site in blocks} <= set(perf.column(path, "alloc_site"))

    line = top_line(perf, path)
    # The block that was there just before may have a sample too.
    assert len({part["name"] for part in line["objects"][:2]
                if part["count"] and blocks[-1][1] in part["name"]}) == 2
    assert line["type"] == "counter"


@statistical
@pytest.mark.parametrize("command, source", [
    ("go build -o program {}", "stats.go"), ("rustc -g -O -o program {}", "stats.rs")])
def test_go_and_rust(perf, command, source):
    subprocess.run(command.format(SOURCES / source).split(), cwd=perf.home, env=perf.env,
                   check=True)
    path, fields = record(perf, *races.for_a_second("./program", 0.4))
    rows = [row for row in perf.rows(path, "addr,data_name,srcline,lock,sym")
            if row["lock"] and re.search(r"(receive|send)$", row["sym"] or "")]
    assert {(int(row["addr"], 16), row["data_name"]) for row in rows} == \
        {(int(address, 16), name) for address, name in fields}
    assert marked(source, "the access") in {row["srcline"] for row in rows}


@statistical
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("way, verdict, fields", [
    ("locked", "true", {"Account.lock"}), ("shared", "true", {"Counter.value"}),
    ("nested", "false", {"Owner.counters[0].value", "Owner.counters[1].value"})])
def test_a_block_has_the_type_that_it_was_allocated_as(perf, level, way, verdict, fields):
    """No access shows the whole of it. Its loop is entered at its test, which gcc often does."""
    program = Program.compile("owners.cc", perf.home / "prog", level, "-std=c++17")
    line = top_line(perf, record_race(perf, program.path, way, options=["--heap"])[0])
    found = {access["field"] for access in line["accesses"] if access["counts"]["stores"] > 3}
    if (way, level) == ("shared", "-O0"):
        assert "[" not in "".join(found).replace("[alloc", "")
    else:
        assert found == fields
    assert line["sharing"] == verdict


@statistical
def test_a_stack_is_named_by_its_thread(perf):
    (perf.home / "stacks.c").write_text("""
        #define _GNU_SOURCE
        #include <pthread.h>
        #include <stdio.h>
        #include <unistd.h>
        void *run(void *unused) {
            _Atomic long own = 0;
            printf("%p %d\\n", (void *)&own, gettid());
            for (long i = 0; i < 10000000; i++) own++;
            return NULL;
        }
        int main(void) {
            pthread_t thread;
            for (int i = 0; i < 2; i++) {
                pthread_create(&thread, NULL, run, NULL);
                pthread_join(thread, NULL);
            }
        }""")
    path, rows = record(perf, Program.compile(perf.home / "stacks.c", perf.home / "prog").path)
    groups = perf.report(path, "-d", "time", "--group-by", "object")["groups"][:2]
    assert {group["name"] for group in groups} == {f"[stack:{tid}]" for _, tid in rows}
    assert {group["accesses"][0]["field"] for group in groups} == {"own"}


def test_instructions_that_disagree_give_no_name(perf):
    """One block, taken for two structs. The samples are synthetic, at real instructions."""
    (perf.home / "casts.c").write_text("""
        struct a { long x, y; }; struct b { long p, q, r; }; struct outer { long id; struct a a; };
        long as_a(struct a *a) { return a->x; }
        long as_b(struct b *b) { return b->p; }
        long as_outer(struct outer *outer) { return outer->id; }
        int main(void) {}""")
    program = Program.compile(perf.home / "casts.c", perf.home / "prog", "-fcf-protection=none")

    def fields(*uses):
        rec = on_heap()
        base = program.load(rec, 100)
        for function, offset in uses * 5:
            rec.sample(HEAP + offset, HITM, base + program.symbols[function])
        return [access["field"] for access in perf.report(rec)["groups"][0]["accesses"]]

    assert fields(("as_a", 0)) == ["a.x"]
    assert fields(("as_a", 0), ("as_b", 0)) == [None, None]
    assert fields(("as_outer", 0), ("as_a", 8)) == ["outer.id", "outer.a.x"]


@statistical
@pytest.mark.parametrize("heap", [[], ["--heap"]])
@pytest.mark.parametrize("in_struct, in_table, expected", [(1, 6, None), (6, 1, "header")])
def test_an_arena_is_named_only_for_what_is_mostly_touched(perf, heap, in_struct, in_table,
                                                           expected):
    (perf.home / "arena.c").write_text("""
        #include <stdlib.h>
        struct header { _Atomic long uses; long size; };
        __attribute__((noipa)) void use(struct header *header, long nr) {
            while (nr--) header->uses++;
        }
        __attribute__((noipa)) void fill(_Atomic unsigned *table, long nr) {
            while (nr--) table[nr % 1024]++;
        }
        int main(int argc, char **argv) {
            char *arena = calloc(1, 1 << 20);
            use((void *)arena, atol(argv[1]) * 5000000);
            fill((void *)(arena + 4096), atol(argv[2]) * 5000000);
        }""")
    program = Program.compile(perf.home / "arena.c", perf.home / "prog", "-O2")
    path, _ = record(perf, program.path, in_struct, in_table, options=heap)
    arena = perf.report(path, "-d", "time", "--group-by", "object")["groups"][0]
    assert {"use", "fill"} <= {access["function"] for access in arena["accesses"]}
    assert arena["type"] == expected


@pytest.mark.parametrize("member, others, expected", [
    ("", 5, "small"), ("", 50, None), ("pthread_mutex_t locks[2];", 50, "small")])
def test_only_its_own_lock_may_have_most_of_a_struct_s_samples(perf, member, others, expected):
    """The samples are synthetic. The others are in code that gives no type, as a bare libc's."""
    (perf.home / "small.c").write_text("""
        #include <pthread.h>
        struct small { long uses; %s };
        long use(struct small *small) { return small->uses; }
        int main(void) {}""" % member)
    program = Program.compile(perf.home / "small.c", perf.home / "prog", "-fcf-protection=none")
    rec = on_heap()
    rec.sample(HEAP, HITM, program.load(rec, 100) + program.symbols["use"])
    for _ in range(others):
        rec.sample(HEAP + 64, HITM)
    assert perf.report(rec, "--group-by", "object")["groups"][0]["type"] == expected
