# SPDX-License-Identifier: GPL-2.0
"""What a new user sees first: the TUI's findings, the timer's tables, stderr and the help."""
import os
import re
import shutil
import subprocess

import pytest

import synthetic as s
from drivers import L1
from harness import ARCH, statistical
from program import Program
from workloads import HEAP, counting, on_heap

pytestmark = pytest.mark.skipif(ARCH != "x86_64", reason="the timer is for x86-64")

PERIOD = 500000
ARGUMENTS = "Key<int, char, long>, " + ", ".join(["unsigned long"] * 6)
SOURCE = """
__asm__(".text\\n.type store,@function\\nstore: lock incq (%rax)\\nat_store: ret\\n"
        ".size store,.-store\\n"
        ".type load,@function\\nload: mov (%rax),%rdx\\nat_load: ret\\n.size load,.-load\\n"
        ".type think,@function\\nthink: imul %rax,%rax\\nat_think: ret\\n.size think,.-think");
long counters_with_a_name_that_is_too_long_for_a_column[8] __attribute__((aligned(64)));
int main(void) { return 0; }
"""
COUNTERS = "counters_with_a_name_that_is_too_long_for_a_column"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    home = tmp_path_factory.mktemp("first")
    (home / "p.c").write_text(SOURCE)
    return Program.compile(home / "p.c", home / "p")


def by_timer(program, labels=("at_store", "at_store"), variable=COUNTERS, cpus=(0, 1)):
    """Two threads are at their label 200 times, 8 bytes apart, and then compute 50 times."""
    rec = on_heap(events=s.timer_events())
    base = program.load(rec, 100)
    start = base + program.symbols[variable] if variable else HEAP
    for step in range(250):
        rec.now += PERIOD
        for thread, label in enumerate(labels if step < 200 else ["at_think"] * 2):
            rec.sample(0, 0, base + program.symbols[label], tid=101 + thread, cpu=cpus[thread],
                       period=PERIOD, regs=dict.fromkeys(s.X86_REGS, start + 8 * thread))
    return rec


def test_a_timer_recording_opens_on_its_findings(terminal, program):
    screen = terminal.start(by_timer(program), screen="Findings", width=120)
    assert re.search(rf"#0 +80.0% +false sharing +{COUNTERS}", screen)
    terminal.press("Enter", r"Cause: Each of 2 threads(.*\n)+.*Fix: ")
    terminal.press("q", "t - table")
    terminal.press("t", r"Cache Line Table(.*\n)+ +0 +counters_w\S+ +false sharing +80.00%")
    terminal.press("f", "ENTER - cause")
    terminal.press("q", "status 0")


def test_a_narrow_terminal_has_the_whole_finding(terminal, program):
    terminal.start(by_timer(program), screen="Findings", width=60)
    assert "side by side." in " ".join(terminal.press("Enter", "Fix: ").split())


def test_an_empty_list_says_why_at_once(terminal, program):
    screen = terminal.start(by_timer(program, cpus=(0, 0)), screen="Findings")
    assert "0 findings" in screen and "took turns on one CPU" in screen


def test_hardware_opens_on_the_table_and_shows_the_key(terminal, counters):
    assert "f - findings" in terminal.start(counting(counters))
    terminal.press("f", r"#0 .*false sharing +slots(.*\n)+#1 .*across nodes +table")
    terminal.tmux("send-keys", "Down")
    terminal.press("Enter", "#1 table: read-only across nodes")
    terminal.press("q", "q - back")
    terminal.press("q", "Cache Line Table")


@pytest.mark.parametrize("variable", [COUNTERS, None])
@pytest.mark.parametrize("mode", ["shared", "time"])
def test_the_timer_s_tables_fit_and_begin_with_the_name(perf, program, variable, mode):
    done = perf.c2c(by_timer(program, variable=variable), "-d", mode)
    assert max(map(len, done.out.splitlines())) <= 100
    assert re.search(r"^# Index +Data name +Verdict ", done.out, re.M)
    assert re.search(r"^# +Num +CPU time +Loads", done.out, re.M)
    assert (variable or "[heap]") in done.out


def test_coalescing_brings_all_columns(perf, program):
    out = perf.c2c(by_timer(program), "-c", "iaddr").out
    assert all(title in out for title in ("records", "Locked", "Code address", "Symbol", "Node"))


def test_stderr_is_empty_if_nothing_is_missing(perf, program):
    assert perf.c2c(by_timer(program)).err == ""
    assert perf.report(by_timer(program))["unattributed"]["percent"] == 20


def test_what_could_not_be_judged_is_said_once(perf, program):
    rec = by_timer(program, labels=("at_think", "at_think"))
    rec.lost(200)
    done = perf.c2c(rec, "--explain")
    assert " ".join((done.out + done.err).split()).count("could not be judged") == 1


@pytest.mark.parametrize("command", ["report --explain -i a", "report --stdio -i a", "diff a b"])
def test_the_step_for_a_missing_binary_is_said_once_for_each_file(perf, command):
    (perf.home / "p.c").write_text(SOURCE)
    program = Program.compile(perf.home / "p.c", perf.home / "p")
    for name in "ab":
        by_timer(program).write(perf.home / name)
    os.remove(program.path)
    done = perf.run("c2c", *command.split())
    said = " ".join((done.out + done.err).split())
    assert said.count("--symfs DIR,flat") == said.count("Cannot decode") == 1 + ("diff" in command)


def test_names_that_differ_only_in_the_middle_stay_whole(perf):
    (perf.home / "p.cc").write_text(f"""
        template <class...> struct Key;
        template <class...> struct Table {{ static int find() {{ return 0; }} }};
        int main() {{ return Table<int, char, {ARGUMENTS}>::find() +
                             Table<int, long, {ARGUMENTS}>::find(); }}""")
    program = Program.compile(perf.home / "p.cc", perf.home / "p", "-O0", compiler="g++")
    rec = on_heap()
    base = program.load(rec, 100)
    for name, at in program.symbols.items():
        if "find" in name:
            rec.sample(HEAP, L1, base + at)
    out = " ".join(perf.c2c(rec, "-d", "all", "--group-by", "map").out.split())
    assert "Table<int, char, " in out and "Table<int, long, " in out


@statistical
def test_the_table_names_the_user_s_line_and_not_an_inlined_one(perf):
    (perf.home / "mine.cc").write_text("""#include <atomic>
        std::atomic<long> count;
        int main() { for (long i = 0; i < 3e7; i++) count++; }""")
    program = Program.compile(perf.home / "mine.cc", perf.home / "p", "-O2", compiler="g++")
    out = perf.c2c(perf.timer(program.path), "-d", "time").out
    assert re.search(r"0x\w+ +count\S* +mine.cc:3", out)


def test_an_item_without_a_name_is_described_once(perf, program):
    finding = perf.report(by_timer(program, ("at_store", "at_load"), None))["findings"][0]
    assert re.search(r"what load\S* reads at 0x8 \(item A\)", finding["cause"])
    assert finding["remedies"][0]["text"].startswith("Move item A away")
    assert "item B" not in finding["cause"]


def test_long_template_arguments_are_cut_in_text_only(perf):
    (perf.home / "p.cc").write_text(f"""
        template <class...> struct Key;
        template <class...> struct Table {{ static int find() {{ return 0; }} }};
        int main() {{ return Table<{ARGUMENTS}>::find(); }}""")
    program = Program.compile(perf.home / "p.cc", perf.home / "p", "-O0", compiler="g++")
    rec = on_heap()
    code, = (at for name, at in program.symbols.items() if "find" in name)
    rec.sample(HEAP, L1, program.load(rec, 100) + code)
    args = "-d", "all", "--group-by", "function"
    text = " ".join(perf.c2c(rec, *args).out.split())
    assert "Table<Key<...>, ..., unsigned long>::find()" in text
    assert perf.report(rec, *args)["groups"][0]["name"] == f"Table<{ARGUMENTS}>::find()"
    assert "..." not in perf.c2c(rec, *args, "-v").out


def test_the_help_has_the_common_options_of_perf_record(perf):
    err = perf.run("c2c", "record", "-h", ok=False).err
    assert all(option in err for option in ("-o <file>", "-p <pid>", "-F <freq>"))


def test_recording_says_nothing_of_schedstat(perf):
    perf.timer("true")
    assert "schedstat" not in perf.run("c2c", "record", "--timer", "true").err


def test_perf_archive_is_found(perf):
    path = perf.timer("sh", "-c", "for i in $(seq 30000); do :; done")
    perf.run("archive", path)
    assert subprocess.check_output(["tar", "-tf", f"{path}.tar.bz2"]).count(b".build-id/")
    shutil.rmtree(perf.home / ".debug")
    perf.run("archive", "--unpack", f"{path}.tar.bz2")
    assert (perf.home / ".debug/.build-id").is_dir()


@statistical
@pytest.mark.skipif(os.geteuid(), reason="needs root, to become nobody or to change the root")
@pytest.mark.parametrize("command", [["/usr/sbin/chroot", "jail", "/inmate", "200"],
                                     ["sh", "-c", "/usr/sbin/chroot 'jail' /inmate 200"]])
def test_a_program_that_is_started_in_a_chroot_has_names(perf, command):
    (perf.home / "jail").mkdir()
    Program.compile("atomic-counters.c", perf.home / "jail/inmate", "-O2", "-static")
    path = perf.timer(*command)
    assert perf.report(path, "-d", "time", "--group-by", "object")["groups"][0]["name"] == "workers"
