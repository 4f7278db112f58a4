# SPDX-License-Identifier: GPL-2.0
"""Data that is named for the pointer to it. The programs print who owns which addresses."""
import re
import subprocess

import pytest

from drivers import HITM
from harness import statistical
from program import SOURCES, Program
from workloads import HEAP, on_heap

# What has no owner goes by its mapping, its allocation or its type.
OWNERLESS = re.compile(r"\[|(long|long int|unsigned char|\S*Atomic\S*)(\[\d+])?$")


def record(perf, program, heap):
    """The samples, and the names that are true of each address."""
    perf.timer("true")
    path = perf.home / "owned.data"
    done = perf.run("c2c", "record", "--timer", *["--heap"] * heap, "-F", 10000, "-o", path, "--",
                    program)
    truth = {}
    for address, step, length, owner in (row.split() for row in done.out.splitlines()):
        truth[int(address, 16)] = {owner}
        for i in range(int(length)):
            truth[int(address, 16) + i * int(step)] = {f"{owner}[]", f"{owner}[{i}]"}
    return [row for row in perf.rows(path, "sym,addr,data_name,lock") if row["addr"]], truth


def names_by_function(rows, truth):
    """Fails on a false name. A known index is given as N."""
    named = {}
    for row in rows:
        name, right = row["data_name"], truth.get(int(row["addr"], 16))
        if row["lock"] and not OWNERLESS.match(name):
            assert name in right if right else "[" not in name, row
            function = "by_lambda" if re.search("lambda|operator", row["sym"]) else row["sym"]
            named.setdefault(re.sub(r".*(::|main\.)", "", function), set()).add(
                re.sub(r"\[\d+]", "[N]", name))
    return named


@statistical
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("heap", [False, True])
def test_pointers(perf, compiler, level, heap):
    program = Program.compile("owned.c", perf.home / "prog", level, compiler=compiler)
    named = names_by_function(*record(perf, program.path, heap))
    index = "[N]" if heap else "[]"
    expected = {
        "by_member": {"table.buckets" + index}, "by_constant": {"table.spare[N]"},
        "in_bytes": {"table.marks" + index}, "in_rows": {"table.rows[][]"},
        "in_second_half": {"table.upper[]"}, "by_global": {"totals" + index},
        "in_global": {"fixed.buckets" + index}, "by_copy": {"table.spare" + index},
        "by_local": {"counts[]"}}
    if level == "-O2":
        expected["by_walking"] = {"table.buckets" + index}
    assert {function: named.get(function) for function in expected} == expected
    assert "by_parameter" not in named


@statistical
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("heap", [False, True])
def test_containers_and_lambdas(perf, compiler, level, heap):
    program = Program.compile("owned.cc", perf.home / "prog", level, compiler=compiler)
    named = names_by_function(*record(perf, program.path, heap))
    index = "[N]" if heap else "[]"
    expected = {
        "in_low": {"Filler::low" + index}, "in_high": {"Filler::high" + index},
        "in_bins": {"Filler::bins" + index}, "in_total": {"Filler::total[N]"},
        "in_rows": {"Filler::rows[]" + index}, "by_global": {"totals" + index},
        "by_lambda": {"rounds", "seen" + index}, "in_struct": {"Stats.hits"},
        "in_payload": {"Config.uses"}, "on_aligned_stack": {"finished"}}
    if level == "-O2":
        expected["in_count"] = {"shared_ptr.control_block"}
    assert {function: named.get(function) for function in expected} == expected
    assert not {"by_parameter", "in_deque"} & set(named)

    if level == "-O2":
        groups = perf.report(perf.home / "owned.data", "-d", "time", "--top", 200)["groups"]
        fields = {re.sub(r"\[\d+]", "[N]", access["field"] or "")
                  for group in groups for access in group["accesses"]}
        assert fields >= {"Filler::high" + index, "shared_ptr.control_block", "Config.uses"}


@statistical
@pytest.mark.parametrize("heap", [False, True])
def test_rust(perf, heap):
    subprocess.run(["rustc", "-g", "-O", "-o", "prog", SOURCES / "owned.rs"], cwd=perf.home,
                   check=True)
    rows, truth = record(perf, perf.home / "prog", heap)
    named = names_by_function(rows, truth)
    index = "[N]" if heap else "[]"
    expected = {
        "in_vec": {"Filler.low" + index}, "in_slice": {"Filler.high" + index},
        "in_box": {"Filler.total[N]"}, "in_payload": {"Config.uses"},
        "in_count": {"Filler.config.strong"}}
    assert {function: named.get(function) for function in expected} == expected

    # The loads of a Vec's pointer and length are in the user's field, and no deeper.
    for row in rows:
        if row["data_name"].startswith("Filler."):
            assert re.fullmatch(r"Filler\.\w+(\[\d*]|\.strong)?", row["data_name"])


@statistical
def test_go(perf):
    subprocess.run(["go", "build", "-o", "prog", SOURCES / "owned.go"], cwd=perf.home,
                   env=perf.env, check=True)
    rows, truth = record(perf, perf.home / "prog", False)
    named = names_by_function([row for row in rows if (row["sym"] or "").startswith("main.")],
                              truth)
    assert named == {"inMembers": {"main.filler.low[]", "main.filler.high[]"},
                     "byGlobal": {"main.totals[]"}}


@pytest.mark.parametrize("spins, unknown, expected", [
    (9, 0, "pthread_spinlock_t"), (0, 9, None), (0, 0, "pthread_mutex_t"), (1, 1, None)])
def test_a_line_has_the_type_of_most_of_its_samples(perf, spins, unknown, expected):
    """The mutex is the busiest single access. The samples are synthetic, at real instructions."""
    (perf.home / "locks.c").write_text("""
        #include <pthread.h>
        int spin(pthread_spinlock_t *lock) { return *lock; }
        int take(pthread_mutex_t *lock) { return lock->__data.__lock; }
        int main(void) {}""")
    program = Program.compile(perf.home / "locks.c", perf.home / "prog", "-fcf-protection=none")
    rec = on_heap()
    base = program.load(rec, 100)
    for _ in range(4):
        rec.sample(HEAP, HITM, base + program.symbols["take"])
    for i in range(2 * spins):
        rec.sample(HEAP + 40 + i % 6 * 4, HITM, base + program.symbols["spin"])
    for i in range(2 * unknown):
        rec.sample(HEAP + 40 + i % 6 * 4, HITM)
    assert perf.report(rec)["groups"][0]["type"] == expected
