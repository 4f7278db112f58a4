# SPDX-License-Identifier: GPL-2.0
"""Real programs, recorded by timer on this machine."""
import json
import os
import re
import shutil
import subprocess
from collections import defaultdict

import pytest

import races
from harness import statistical
from overlap import side_by_side
from program import SOURCES, Program, output


@statistical
@pytest.mark.parametrize("mended", [False, True])
@pytest.mark.parametrize("name", races.RACES)
def test_verdict(perf, name, mended):
    program = races.build(name, perf.home, mended)
    report = perf.report(side_by_side(perf, *races.for_a_second(program)))
    assert report["totals"]["loads"] + report["totals"]["stores"] > 50
    assert report["warnings"] == []
    assert races.is_right(name, mended, report), \
        [(group["name"], group["sharing"], group["percent"]) for group in report["groups"]]


@statistical
def test_a_table_that_is_filled_and_then_read(perf):
    path = perf.timer(races.build("phases", perf.home, False), 300)
    top = perf.report(path, "-d", "time")["groups"][0]
    # A reader may get too few samples to clear the line.
    assert top["name"] == "table" and top["sharing"] in ("none", "unknown")
    assert perf.report(path)["groups"] == []


@statistical
def test_time_finds_the_table(perf):
    path = perf.timer(races.build("gather", perf.home, False), 100)
    top = perf.report(path, "-d", "time", "--group-by", "object")["groups"][0]
    assert (top["name"], top["functions"][0]["name"]) == ("table", "steps")


@statistical
@pytest.mark.parametrize("compiler, level", [("gcc", "-O2"), ("clang", "-O2"), ("gcc", "-O0")])
def test_a_lost_address_keeps_its_function_and_type(perf, stock, compiler, level):
    program = Program.compile("chase.c", perf.home / "chase", level, compiler=compiler)
    path = perf.timer(program.path)
    expected = re.search(r"([\d.]+)% +\[.\] length",
                         stock.run("report", "--stdio", "-s", "sym", "-i", path).out)
    top = perf.report(path, "-d", "time", "--group-by", "function")["groups"][0]
    assert (top["name"], top["percent"]) == ("length", pytest.approx(float(expected[1]), abs=0.02))

    top = perf.report(path, "-d", "time", "--group-by", "type")["groups"][0]
    assert top["name"] == "node" and top["percent"] > 50
    access = max(top["accesses"], key=lambda access: access["count"])
    assert (access["field"], access["srcline"]) == ("node.next", "chase.c:16")


@statistical
@pytest.mark.parametrize("flags, is_known", [
    ("-DALIGNMENT=8", True), ("-DALIGNMENT=8 -static", True), ("-DALIGNMENT=4096", False)])
def test_thread_local_data(perf, flags, is_known):
    program = Program.compile("thread-local.c", perf.home / "program", "-O2", *flags.split())
    path = perf.timer("sh", "-c", '"$0" >addresses', program.path)
    own = {int(tid): addr for tid, addr in map(str.split, open(perf.home / "addresses"))}
    rows = [row for row in perf.rows(path, "tid,addr,lock,sym") if row["lock"] and
            row["sym"] == "count"]
    assert len(rows) > 20 and all(row["addr"] in (own[row["tid"]], None) for row in rows)
    assert not is_known or all(row["addr"] for row in rows)


def test_threads_on_one_cpu_share_nothing(perf):
    cpu = re.search(r"Cpus_allowed_list:\s*(\d+)", open("/proc/self/status").read())[1]
    path = perf.timer("taskset", "-c", cpu, races.build("atomic-counters", perf.home, False), 600)
    done = perf.c2c(path, "--format", "json")
    assert json.loads(done.out)["groups"] == [] and "took turns on one CPU" in done.err
    assert perf.report(path, "-d", "time")["groups"][0]["sharing"] == "unknown"
    assert "took turns on one CPU" in " ".join(
        perf.c2c(path, "-d", "time", "--explain").out.split())
    assert perf.run("c2c", "diff", "--check", path, path, ok=False).returncode == 2


@statistical
def test_diff_across_a_rebuild(perf):
    for name, mended in ("before", False), ("after", True):
        shutil.move(races.build("atomic-counters", perf.home, mended), perf.home / "program")
        side_by_side(perf, "./program", 1000).rename(perf.home / name)
    assert re.match(r"Better: workers is gone; CPU time on shared lines went from [\d.]+ ms to 0.0",
                    perf.run("c2c", "diff", "--check", "before", "after").out)
    assert perf.run("c2c", "diff", "--check", "after", "before", ok=False).returncode == 1


@statistical
@pytest.mark.parametrize("command, variable", [
    ("clang -O2 -pthread {}/atomic-counters.c -o program", "workers"),
    ("gcc -O0 -pthread {}/plain-counters.c -o program", "counters"),
    ("gcc -O2 -pthread -s {}/atomic-counters.c -o program", None),
    ("gcc -O2 -pthread -s -static {}/mutexes.c -o program", None),
    ("go build -o program {}/counters.go", "main.counters"),
    ("go build -ldflags=-s -o program {}/counters.go", None),
    ("rustc -O -o program {}/counters.rs", "COUNTERS")])
def test_other_compilers_and_stripped_files(perf, command, variable):
    subprocess.run(command.format(SOURCES).split(), cwd=perf.home, env=perf.env, check=True)
    report = perf.report(side_by_side(perf, *races.for_a_second("./program")))
    assert report["warnings"] == []
    top = report["groups"][0]
    assert top["sharing"] == "false" and (variable or "") in top["name"]
    assert len({tid for access in top["accesses"] for tid in access["tids"]}) == 2


def test_a_low_rate_clears_nobody(perf):
    path = perf.home / "slow.data"
    perf.timer("true")
    perf.run("c2c", "record", "-F", 40, "-o", path, "--",
             *races.for_a_second(races.build("atomic-counters", perf.home, False)))
    report = perf.report(path, "-d", "time")
    assert report["warnings"] and report["groups"][0]["sharing"] != "none"


@statistical
def test_the_vdso_is_decoded(perf):
    (perf.home / "clock.c").write_text("""#include <time.h>
        int main(void) {
            struct timespec now;
            for (int i = 0; i < 5000000; i++) clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
        }""")
    path = perf.timer(Program.compile(perf.home / "clock.c", perf.home / "clock").path)
    assert perf.report(path, "-d", "time")["unattributed"]["causes"]["no_binary"] == 0


def test_a_copied_recording_does_not_decode_a_rebuilt_program(perf):
    def build(*flags):
        output("gcc", "-O2", "-pthread", "-Wl,--build-id=none", SOURCES / "plain-counters.c", "-o",
               perf.home / "new", *flags)
        shutil.move(perf.home / "new", perf.home / "program")

    build("-DMENDED")
    path = perf.timer("./program", 500)
    mapped = re.search(r"(\w+):(\w+) \d+ \d+\]: r-xp .*program",
                       perf.run("script", "--show-mmap-events", "-i", path).out)
    if os.makedev(int(mapped[1], 16), int(mapped[2], 16)) != path.stat().st_dev:
        pytest.skip("this file system gives stat() another device than it gives perf")
    build()
    report = perf.report(shutil.copy(path, perf.home / "copy.data"))
    assert report["groups"] == [] and "Cannot decode" in report["warnings"][0]


def traced(path):
    """By instruction, the (address, size, writes) that Valgrind saw, whose decoder is its own."""
    trace = output("valgrind", "-q", "--tool=lackey", "--trace-mem=yes", "--log-fd=1", path, "2")
    accesses = defaultdict(set)
    for kind, address, size in re.findall(r"^(I | [LSM]) (\w+),(\d+)$", trace, re.M):
        if kind == "I ":
            touched = accesses[int(address, 16)]
        else:
            touched.add((int(address, 16), int(size), kind != " L"))
    return accesses


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", "-O0 -no-pie"), ("gcc", "-O2 -no-pie"), ("gcc", "-O2 -static"),
    ("clang", "-O0 -static"), ("clang", "-O2 -no-pie")])
def test_addresses_against_valgrind(perf, compiler, flags):
    program = Program.compile("walks.c", perf.home / "walks", *flags.split(), "-g0",
                              compiler=compiler)
    truth = traced(program.path)
    path = perf.timer("-F", 10000, program.path, 12000)
    rows = perf.rows(path, "ip,addr,size,op,sym,dso")

    # The C library chooses its routines by CPU, and Valgrind's CPU is not this one.
    own = set(re.findall(r"(\w+)\(.*\)\n\{", (SOURCES / "walks.c").read_text()))
    checked = [row for row in rows if row["addr"] and row["dso"] == program.path and
               (row["sym"] in own or truth.get(int(row["ip"], 16)))]
    wrong = [row for row in checked if (int(row["addr"], 16), row["size"], row["op"] == "store")
             not in truth[int(row["ip"], 16)]]
    print(f"{compiler} {flags}: {len(wrong)} wrong of {len(checked)}, in {len(rows)} samples")
    assert len({row["ip"] for row in checked}) > 20
    assert len(wrong) <= len(checked) / 100, wrong[:5]

    code = program.listing(*own)
    touches = [touch for touch in perf.touches(path) if touch[0] in code]
    wrong = [(ip, addr, op) for ip, addr, op in touches
             if not any(seen[::2] == (addr, op == "store") for seen in truth[ip])]
    print(f"{compiler} {flags}: {len(wrong)} wrong of {len(touches)} touches")
    assert len(touches) > len(checked) / 2
    assert len(wrong) <= len(touches) / 1000, wrong[:5]
