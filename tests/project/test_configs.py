# SPDX-License-Identifier: GPL-2.0
"""A perf that lacks a library still counts, and says what it lacks when that is asked for.

scripts/check-configs runs this on each of its builds, with their switches in PERF_CONFIGURATION.
"""
import os
import pty
import re

import pytest

import tables
from drivers import HITM
from harness import ARCH
from program import Program
from workloads import HEAP, counting, on_heap

SWITCHES = {word.split("=")[0] for word in os.environ.get("PERF_CONFIGURATION", "").split()}
# By the first switch that is set: the name of a field in .bss, and the library that is missed.
NAMING = [("NO_LIBELF", r"\[anon:.*\]", "libelf"), ("NO_LIBDW", r"slots\+0x10", "libdw"),
          (None, r"slots\[1\]\.hits", None)]
NAME, MISSED = next(row[1:] for row in NAMING if row[0] in SWITCHES | {None})


@pytest.fixture
def recording(counters):
    rec = counting(counters, steps=0)
    base = counters.load(rec, 100, 1 << 40)
    for cpu in range(3):
        rec.sample(base + counters.symbols["slots"] + 16, HITM, base + counters.symbols["tally"],
                   cpu=cpu)
    return rec


@pytest.mark.parametrize("feature, switches", [
    ("libelf", {"NO_LIBELF"}), ("dwarf", {"NO_LIBELF", "NO_LIBDW"}), ("libslang", {"NO_SLANG"}),
    ("bpf", {"NO_LIBELF", "NO_LIBBPF"}), ("debuginfod", {"NO_LIBELF", "NO_LIBDEBUGINFOD"})])
def test_the_build_is_the_one_that_was_asked_for(perf, feature, switches):
    state = "OFF" if switches & SWITCHES else "on "
    assert f" {feature}: [ {state} ]" in perf.run("version", "--build-options").out


def test_counting_needs_no_library(perf, recording):
    report, dump = perf.c2c(recording), perf.dump(recording)
    assert tables.statistics(report.out)["Load Local HITM"] == 3
    assert len(dump.out.splitlines()) == 1 + 3
    assert "built without" not in report.err + dump.err


def test_names_are_as_good_as_the_libraries(perf, recording):
    (name,) = set(perf.column(recording, "data_name"))
    assert re.fullmatch(NAME, name)


@pytest.mark.parametrize("command", [
    "mem report -D -F data_name", "c2c report --stdio --data-names", "c2c report --explain",
    "c2c report --group-by object", "c2c report --format json", "c2c report --format html"])
def test_asking_for_names_says_once_what_is_missing(perf, recording, command):
    said = [line for line in perf.run(*command.split(), "-i", recording).err.splitlines()
            if "built without" in line]
    assert [f"built without {MISSED}," in line for line in said] == [True] * bool(MISSED)


@pytest.mark.parametrize("options", ["--stats", "--stdio"] + [""] * ("NO_SLANG" in SWITCHES))
def test_asking_for_the_tui_says_that_it_is_missing(perf, recording, options):
    """On a terminal, no option is the way to ask. The pager drains it into a file."""
    perf.env["PERF_PAGER"] = "cat >paged"
    ours, theirs = pty.openpty()
    with open(ours), open(theirs, "w") as terminal:
        done = perf.run("c2c", "report", *options.split(), "-i", recording, stdout=terminal)
    assert tables.statistics((perf.home / "paged").read_text())["Total records"] == 3
    assert ("built without libslang" in done.err) == (not options)


def test_the_timer_says_what_it_lacks(perf):
    lacks = next((name for switch, name in [("NO_ZYDIS", "libZydis"), ("NO_LIBELF", "libelf")]
                  if switch in SWITCHES), None)
    done = perf.run("c2c", "record", "--timer", "-o", "out", "true", ok=None)
    assert bool(re.search(r"built without lib(Zydis|elf), so it cannot sample", done.err)) == \
        bool(lacks)


@pytest.mark.parametrize("option", ["--timer", "--heap"])
def test_what_is_for_x86_says_so_elsewhere(perf, option):
    """Without memory events, --heap needs the timer. With Arm SPE, perf records without it."""
    done = perf.run("c2c", "record", option, "-o", "out", "true", ok=None)
    if ARCH == "x86_64":
        assert "only on x86-64" not in done.err
    elif option == "--timer" or "Recording without allocations: " not in done.err:
        has_decoder = not {"NO_ZYDIS", "NO_LIBELF"} & SWITCHES
        assert ("works only on x86-64" if has_decoder else "cannot sample by timer") in done.err
        assert done.returncode and not (perf.home / "out").exists()


@pytest.mark.skipif(bool({"NO_LIBELF", "NO_LIBDW"} & SWITCHES), reason="types need DWARF")
def test_a_type_needs_no_decoder(perf):
    """Without Zydis, as on other architectures, perf's own data-type profiling gives it."""
    (perf.home / "get.c").write_text(
        "struct pair { long a, b; }; long get(struct pair *p) { return p->b; } int main() {}")
    program = Program.compile(perf.home / "get.c", perf.home / "get", "-fcf-protection=none")
    rec = on_heap()
    rec.sample(HEAP + 8, HITM, program.load(rec, 100) + program.symbols["get"])
    assert perf.column(rec, "data_name") == ["pair.b"]
