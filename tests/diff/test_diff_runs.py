# SPDX-License-Identifier: GPL-2.0
"""The diff by cost and over several runs: synthetic recordings, and --run on real programs."""
import json
import os
import random
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

import synthetic as s
from gating import Gated
from harness import ARCH, statistical
from overlap import the_cpus
from program import Program
from workloads import HEAP, on_heap

pytestmark = pytest.mark.skipif(ARCH != "x86_64", reason="the timer is for x86-64")

PERIOD = 500000
OPPOSITE = dict(same="same", new="gone", gone="new", worse="better", better="worse")
SOURCE = """
__asm__(".text\\n.type store,@function\\nstore: lock incq (%rax)\\nat_store: ret\\n"
        ".size store,.-store\\n"
        ".type think,@function\\nthink: imul %rax,%rax\\nat_think: ret\\n.size think,.-think");
int main(void) { return 0; }
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    home = tmp_path_factory.mktemp("runs")
    (home / "p.c").write_text(SOURCE)
    return Program.compile(home / "p.c", home / "p")


def run(program, stores, apart=8, thinking=100):
    """Two threads side by side each store so many times, `apart` bytes apart, and then compute."""
    rec = on_heap(events=s.timer_events())
    base = program.load(rec, 100)
    for label in ["at_store"] * stores + ["at_think"] * thinking:
        rec.now += PERIOD
        for thread in 0, 1:
            rec.sample(0, 0, base + program.symbols[label], tid=101 + thread, cpu=thread,
                       period=PERIOD, regs=dict.fromkeys(s.X86_REGS, HEAP + apart * thread))
    return rec


def check(perf, befores, afters, *args):
    sides = [word for side, runs in (("--before", befores), ("--after", afters))
             for one in runs for word in (side, one)]
    done = perf.run("c2c", "diff", "--check", "--format", "json", *sides, *args, ok=None)
    return done.returncode, json.loads(done.out)


@pytest.mark.parametrize("seed", range(12))
def test_swapping_the_sides_swaps_the_answer(perf, program, seed):
    rng = random.Random(seed)

    def side(nr):
        stores, *rest = map(rng.choice, [[40, 60, 300], [0, 8, 64], [50, 400]])
        return [run(program, int(stores * rng.uniform(0.8, 1.25)), *rest) for _ in range(nr)]

    nr, tolerance = rng.choice([1, 2, 4]), rng.choice([0, 100])
    first, second = side(nr), side(nr)
    there, back = (check(perf, *pair, "--tolerance", tolerance)[1]
                   for pair in ((first, second), (second, first)))
    assert [OPPOSITE[g["change"]] for g in there["groups"]] == [g["change"] for g in back["groups"]]
    assert there["cpu_time"]["ratio"]["value"] * back["cpu_time"]["ratio"]["value"] == \
        pytest.approx(1, rel=0.02)
    if all(group["change"] == "same" for group in there["groups"]):
        assert not (there["regressed"] and back["regressed"])


def test_a_change_is_real_only_beyond_the_spread_of_the_runs(perf, program):
    def runs(*stores):
        return [run(program, nr, thinking=0) for nr in stores]

    status, diff = check(perf, runs(100, 105, 95, 110, 90), runs(190, 200, 180, 210, 170))
    ratios = sorted(a / b for a in (190, 200, 180, 210, 170) for b in (100, 105, 95, 110, 90))
    assert status == 1 and diff["groups"][0]["change"] == "worse"
    assert [*diff["groups"][0]["ratio"].values()] == \
        pytest.approx([ratios[12], ratios[2], ratios[22]], rel=0.01)
    assert f"1.9 times ({ratios[2]:.1f} to {ratios[22]:.1f})" in diff["conclusion"]

    status, diff = check(perf, runs(100, 300, 150, 250, 90), runs(190, 120, 320, 260, 110))
    assert (status, diff["groups"][0]["change"]) == (0, "same")
    assert diff["runs"] == dict(before=5, after=5)


def test_one_run_a_side_cannot_tell_twice_the_cost_from_chance(perf, program):
    status, diff = check(perf, [run(program, 200, thinking=0)], [run(program, 440, thinking=0)])
    assert status == 2 and not diff["can_tell"]
    assert diff["conclusion"].startswith("CPU time grew 2.2 times, mostly in findings.")


@pytest.mark.parametrize("nr, thinking, expected",
                         [(1, 250, 2), (1, 900, 1), (3, 250, 1), (3, 110, 0)])
def test_time_that_no_finding_accounts_for_is_no_pass(perf, program, nr, thinking, expected):
    status, diff = check(perf, [run(program, 20, 64, 100 + n) for n in range(nr)],
                         [run(program, 20, 64, thinking + n) for n in range(nr)])
    opening = r"CPU time grew .*, and no finding accounts for that. The largest part is in think,"
    assert status == expected and bool(re.match(opening, diff["conclusion"])) == bool(expected)


def test_a_fix_that_changes_the_verdict_is_judged_by_its_cost(perf, program):
    slow, fast = [run(program, 600, 0, 0)], [run(program, 150, 8, 0)]
    status, diff = check(perf, slow, fast)
    assert (status, diff["groups"][0]["change"]) == (0, "better")
    assert diff["groups"][0]["sharing"] == dict(before="true", after="false")
    assert check(perf, fast, slow)[0] == 1


def test_sharing_under_one_percent_is_listed_and_passes(perf, program):
    status, diff = check(perf, [run(program, 25, 64, 3000)], [run(program, 25, 8, 3000)])
    assert status == 0
    assert [(g["change"], g["sharing"]["after"]) for g in diff["groups"]] == [("same", "false")]


def test_sharing_that_comes_and_goes_in_one_build_passes(perf, program):
    def runs(*shares):
        return [run(program, *((300, 8) if is_shared else (60, 64)), 0) for is_shared in shares]

    status, diff = check(perf, runs(0, 1, 0, 0, 1), runs(1, 1, 0, 1, 0))
    assert status == 0 and diff["groups"][0]["comes_and_goes"]
    assert "comes and goes between runs of one build" in diff["conclusion"]


def test_sharing_that_comes_and_goes_excuses_only_its_own_cost(perf, program):
    status, diff = check(perf, [run(program, 50, apart, 250) for apart in (8, 64)],
                         [run(program, 50, apart, 3000) for apart in (64, 8)])
    assert status == 1 and "think" in diff["conclusion"]


def losing(rec):
    rec.lost_samples(10000)
    return rec


def test_a_blind_pair_does_not_use_up_a_run(perf, program):
    afters = [losing(run(program, 300))] + [run(program, 300)] * 4
    status, diff = check(perf, [run(program, 250, 64)], afters)
    assert (status, diff["runs"]) == (1, dict(before=1, after=4))


@pytest.mark.parametrize("seeing, blind, status", [(3, 6, 0), (2, 1, 0), (2, 2, 2), (1, 4, 2)])
def test_three_pairs_that_see_are_enough(perf, program, seeing, blind, status):
    afters = [run(program, 100)] * seeing + [losing(run(program, 100))] * blind
    assert check(perf, [run(program, 100)] * len(afters), afters)[0] == status


def test_lost_samples_are_no_change_in_cpu_time(perf, program):
    status, diff = check(perf, [losing(run(program, 100))] * 3, [run(program, 300)] * 3)
    assert status == 2 and diff["conclusion"].startswith("Cannot tell: ")


@statistical
def test_one_build_that_takes_much_longer_is_no_pass(perf):
    perf.timer("true")
    (perf.home / "spin.c").write_text("#include <stdlib.h>\nint main(void) { for (volatile long "
                                      'i = atol(getenv("STEPS")); i; i--); }')
    program = Program.compile(perf.home / "spin.c", perf.home / "spin").path
    for name, steps in ("short", 10**8), ("long", 10**9):
        perf.env["STEPS"] = str(steps)
        perf.run("c2c", "record", "--timer", "-o", name, program)
    done = perf.run("c2c", "diff", "--check", "short", "long", ok=False)
    assert done.returncode == 2 and "same command and build" in " ".join(done.out.split())


def gate(perf, *args, **options):
    perf.timer("true")
    perf.env["TMPDIR"] = str(perf.home / "tmp")
    (perf.home / "tmp").mkdir(exist_ok=True)
    done = perf.run("c2c", "diff", "--check", "--run", *args, ok=None, **options)
    assert not os.listdir(perf.home / "tmp")
    return done


@statistical
def test_a_struct_that_grows_is_named(perf):
    base, worse = (Gated("gate/stock.c").build(perf.home, variant) for variant in ("base", "worse"))
    with the_cpus():
        done = gate(perf, base, worse, "--repeat", 3)
    assert done.returncode == 1 and re.match(r"Worse: article .*\(sparse struct\)", done.out)


def test_the_commands_take_turns_through_the_shell(perf):
    done = gate(perf, "echo a >>log; echo noise", "echo b >>log", "--keep", "kept", "--heap", "-g",
                "-F", 500)
    assert (perf.home / "log").read_text() == "a\nb\n" * 5 and "\nnoise" not in done.err
    assert "Run 5 of 5, after: echo b >>log" in done.err
    assert sorted(os.listdir(perf.home / "kept")) == \
        [f"{side}-{n}.data" for side in ("after", "before") for n in range(1, 6)]
    event = perf.run("evlist", "-v", "-i", "kept/after-1.data").out
    assert "CALLCHAIN" in event and re.search(r"sample_freq ?}?: 500\b", event)
    failed = gate(perf, "true", "ls; exit 1", "--heap")
    assert re.search(r"Sampled \d+ of \d+ allocations", failed.err)


def test_the_runs_of_an_earlier_diff_are_set_aside(perf):
    for repeat in 2, 1:
        gate(perf, "true", "true", "--keep", "kept", "--repeat", repeat)
    assert sorted(os.listdir(perf.home / "kept")) == [
        f"{side}-{name}" for side in ("after", "before")
        for name in ("1.data", "1.data.old", "2.data.old")]


@statistical
@pytest.mark.parametrize("args, nr_runs, status", [([], 10, 0), (["--repeat", 5], 5, 2)])
def test_more_runs_follow_if_only_some_could_see(perf, args, nr_runs, status):
    """The first four runs of one side are too short to show anything."""
    (perf.home / "spin.c").write_text("#include <time.h>\nint main(void) { while (clock() < 1e5) "
                                      "for (volatile int i = 100000; i; i--); }")
    Program.compile(perf.home / "spin.c", perf.home / "spin")
    done = gate(perf, "./spin", "echo >>log; [ $(wc -l <log) -le 4 ] || ./spin", *args)
    assert ((perf.home / "log").read_text(), done.returncode) == ("\n" * nr_runs, status), done.out


@pytest.mark.parametrize("command, words", [
    ("echo broken >&2; exit 3", "failed with status 3"), ("echo broken; kill -9 $$", "signal 9")])
def test_a_command_that_fails_is_an_error_with_its_output(perf, command, words):
    done = gate(perf, "true", command)
    assert done.returncode == 2 and words in done.err and "\nbroken\n" in done.err


def test_an_interrupt_leaves_nothing_behind(perf):
    perf.timer("true")
    (perf.home / "tmp").mkdir()
    commands = "sleep 60 & echo $! >pid; mv pid started; wait", "true"
    child = subprocess.Popen([perf.program, "c2c", "diff", "--run", *commands],
                             cwd=perf.home, env={**perf.env, "TMPDIR": str(perf.home / "tmp")})
    while not (perf.home / "started").exists() and child.poll() is None:
        time.sleep(0.05)
    child.terminate()
    assert child.wait(30) == -signal.SIGTERM and not os.listdir(perf.home / "tmp")
    time.sleep(0.2)
    state = Path("/proc", (perf.home / "started").read_text().strip(), "stat")
    assert not state.exists() or state.read_text().split()[2] == "Z"


@pytest.mark.parametrize("args", [
    "--run true", "--before a", "a b --after c", "a b --repeat 2", "a b --heap", "a b --keep k",
    "--run true true --repeat 0", "--run true true --repeat 51", "--run true true --before a"])
def test_what_does_not_go_together(perf, args):
    assert perf.run("c2c", "diff", *args.split(), ok=False).returncode >= 2
    assert not os.listdir(perf.home)


@statistical
def test_time_in_the_kernel_counts(perf):
    copy = "i=0; while [ $i -lt 30000 ]; do i=$((i+1)); done; head -c %d /dev/urandom >/dev/null"
    perf.timer("true")
    done = perf.run("c2c", "diff", "--check", "--repeat", 3, "--format", "json", "--run",
                    copy % 1, copy % 200e6, ok=None)
    assert done.returncode == 1
    assert "The largest part is in the kernel" in json.loads(done.out)["conclusion"]


def test_one_file_is_only_one_run(perf, program):
    path = run(program, 100).write(perf.home / "one.data")
    done = perf.run("c2c", "diff", "--before", path, "--before", "./one.data", "--after", path,
                    ok=False)
    assert "given twice" in done.err


@pytest.mark.parametrize("unknown, status", [(0, 0), (20, 2)])
def test_growth_in_what_could_not_be_judged_gets_less_room(perf, program, unknown, status):
    """The time grows by 1.35 times. In one case most of that is in code that cannot be decoded."""
    after = run(program, 0, thinking=135 - unknown)
    after.mmap(100, 0x9000000, 4096, prot=7)
    for _ in range(unknown):
        after.now += PERIOD
        for thread in 0, 1:
            after.sample(0, 0, 0x9000010, tid=101 + thread, cpu=thread, period=PERIOD)
    assert check(perf, [run(program, 0)], [after])[0] == status


def test_two_commands_of_one_build_are_no_repeat(perf):
    path = Program.compile("atomic-counters.c", perf.home / "program", "-O2").path
    for name, work in ("a", 100), ("c", 900):
        perf.timer(path, work).rename(perf.home / name)
    header = perf.run("report", "--header-only", "-i", "c").out
    assert re.search(rf"# cmdline : .* {path} 900", header)
    assert "same command" not in perf.diff("a", "c")["conclusion"]
