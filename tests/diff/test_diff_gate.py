# SPDX-License-Identifier: GPL-2.0
"""perf c2c diff --check as a gate: what it cannot see, matches and counts. All synthetic."""
import csv
import json
import os
import random
import re
import shutil
import subprocess

import pytest

import synthetic as s
from harness import TOP, statistical
from drivers import HITM, L1, STORE
from overlap import until_side_by_side
from program import Program, output
from diffs import changes, hitting, run_of
from workloads import HEAP, TEXT, counting, on_heap


def check(perf, *args):
    done = perf.run("c2c", "diff", "--check", "--format", "json", *args, ok=None)
    return done.returncode, json.loads(done.out)


def only_stores(_=None):
    rec = on_heap()
    rec.sample(HEAP, STORE)
    return rec


def losing(rec):
    rec.lost(len(rec.samples))
    return rec


def throttled(rec):
    rec.sideband(5, rec.pack("3Q", rec.now, 1, 1), 100, 100)
    return rec


@pytest.mark.parametrize("spoil, options, cause", [
    (only_stores, [], "no loads"), (losing, [], "50.0% of its samples were lost"),
    (throttled, [], "throttled"), (lambda rec: on_heap(), [], "no samples"),
    (lambda rec: rec, ["--comms", "zz"], "filters match none"),
    (lambda rec: rec, ["--pid", 1], "filters match none"),
    (lambda rec: rec, ["-d", "shared", "-C", 0], "one CPU"),
])
def test_a_blind_side_cannot_tell(perf, counters, padded, spoil, options, cause):
    pair = counting(counters), spoil(counting(padded, 64))
    for args in pair, pair[::-1]:
        status, diff = check(perf, *args, *options)
        assert (status, diff["can_tell"]) == (2, False) and cause in diff["warnings"][0]
        assert diff["conclusion"] == "Cannot tell: " + diff["warnings"][0]
    assert "gone" not in perf.run("c2c", "diff", *pair, *options).out


def test_a_small_loss_only_warns(perf, counters):
    rec = counting(counters)
    rec.lost(3)
    status, diff = check(perf, counting(counters), rec)
    assert status == 0 and "were lost" in diff["warnings"][0]


def test_generated_code_and_mixed_kinds(perf):
    jit = on_heap(events=s.timer_events())
    jit.mmap(100, 0x9000000, 4096, prot=7)
    for _ in range(100):
        jit.sample(0, 0, 0x9000010)
    status, diff = check(perf, jit, jit)
    assert status == 2 and re.search("generated code|built without", diff["conclusion"])
    err = perf.run("c2c", "diff", only_stores(), jit, ok=False).err
    assert "another kind" in err and "-d shared" not in err


def test_the_report_blames_an_empty_filter(perf, counters):
    err = perf.c2c(counting(counters), "--pid", 1, "-d", "shared").err
    assert "filters match none" in err and "Nothing to list" not in err


def test_a_missing_binary_is_no_regression(perf, counters):
    gone = Program.compile("counters.c", perf.home / "gone", "-O2")
    before = counting(gone)
    os.unlink(gone.path)
    status, diff = check(perf, before, counting(counters))
    assert status == 2 and "lacks symbols" in diff["conclusion"]


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    directory = tmp_path_factory.mktemp("builds")
    flags = dict(old=[], edited=["-DEDITED"], renamed=["-DTOTALS=sums"])
    built = {name: Program.compile("two-problems.c", directory / name, *flag)
             for name, flag in flags.items()}
    output("objcopy", "--redefine-sym", "totals=totals.llvm.47", "--redefine-sym",
           "serve=serve.llvm.47", built["edited"].path, directory / "lto")
    return dict(built, lto=Program(directory / "lto"))


def serving(program, allocated_at=None, **hitms):
    """Each place in serve() stores to a line of its own, and has so many HITMs."""
    rec = on_heap()
    base = program.load(rec, 100)
    if allocated_at:
        rec.allocation(100, HEAP, 4096, [base + program.symbols[allocated_at]])
    for i, place in enumerate(["queue", "meter", "a", "b"]):
        for n in range(hitms.get(place, 0) + 20):
            rec.sample(HEAP + 64 * i, L1 if n < 20 else HITM, base + program.symbols["at_" + place],
                       tid=101 + n % 2, cpu=n % 2)
    return rec


@pytest.mark.parametrize("old, new, names", [
    ("queue", "meter", ["queue in [heap]", "meter in [heap]"]),
    ("a", "b", ["[heap] touched by serve (two-problems.c"] * 2)])
def test_one_problem_does_not_pay_for_another(perf, builds, old, new, names):
    status, diff = check(perf, serving(builds["old"], **{old: 300}),
                         serving(builds["edited"], **{new: 100}))
    assert status == 1 and [change for _, change in changes(diff)] == ["gone", "new"]
    assert [name.split(":")[0] for name, _ in changes(diff)] == names
    assert len({name for name, _ in changes(diff)}) == 2


@pytest.mark.parametrize("by", ["line", "site", "type", "function"])
@pytest.mark.parametrize("build", ["edited", "lto"])
def test_an_edit_above_changes_nothing(perf, builds, by, build):
    hitms = dict(queue=300, meter=50, a=200, b=30)
    status, diff = check(perf, serving(builds["old"], "main", **hitms),
                         serving(builds[build], "main", **hitms), "--group-by", by)
    assert status == 0 and diff["groups"]
    assert all(group["count"]["before"] == group["count"]["after"] for group in diff["groups"])


def test_by_site_and_type(perf, builds):
    before, after = (serving(builds["old"], "main", queue=n, meter=50) for n in (300, 0))
    assert changes(perf.diff(before, after, "--group-by", "type")) == \
        [("queue", "gone"), ("meter", "same")]
    ((name, change),) = changes(perf.diff(before, after, "--group-by", "site"))
    assert name.startswith("two-problems.c:") and change == "better"


def test_a_renamed_variable(perf, builds):
    status, diff = check(perf, hitting(builds["old"], ("totals", 0, "at_totals", 500)),
                         hitting(builds["renamed"], ("sums", 0, "at_totals", 280)))
    assert (status, changes(diff)) == (0, [("totals", "better")])


def test_a_line_without_symbols_is_one_group(perf):
    before, after = on_heap(), on_heap()
    for code, times in enumerate([400, 30, 25, 20, 15]):
        for _ in range(times):
            before.sample(HEAP, HITM, 0x401000 + 16 * code)
            after.sample(HEAP, L1, 0x401000 + 16 * code)
    assert changes(perf.diff(before, after)) == [("[heap] touched by prog+0x1000", "gone")]


def test_verdicts_in_every_format(perf, counters, padded):
    pair = counting(counters), counting(padded, 64)
    assert [group["sharing"] for group in perf.diff(*pair)["groups"]] == \
        [dict(before="false", after="none"), dict(before="true", after="true")]
    text, table, markdown = (perf.run("c2c", "diff", *pair, "--format", form).out
                             for form in ("text", "csv", "markdown"))
    assert "false sharing -> no sharing" in text
    row = next(csv.DictReader(table.splitlines()))
    assert (row["before_sharing"], row["after_sharing"], row["can_tell"]) == \
        ("false", "none", "true")
    assert "| gone | slots | 160000 | 0 | false | none |" in markdown


def test_noise_is_folded_and_names_stay_text(perf):
    rec = on_heap()
    for i, (name, times) in enumerate([("a|<b>@c", 50), ("x", 1), ("y", 2)]):
        rec.mmap(100, HEAP + 4096 * i, 4096, "/data/" + name, flags=s.SHARED, inode=10 + i)
        for _ in range(times):
            rec.sample(HEAP + 4096 * i, HITM)
    args = "c2c", "diff", rec, rec, "--group-by", "map"
    text = perf.run(*args).out
    assert text.count("\nsame") == 1 and "2 more, which --show-all lists: samples 3 -> 3" in text
    assert perf.run(*args, "--show-all").out.count("\nsame") == 3
    assert r"| a\|\<b\>&#64;&#8203;c |" in perf.run(*args, "--format", "markdown").out


def overlapping(together, alone, offset=8):
    """Two threads write one line side by side, and then in long turns."""
    rec = on_heap()
    for n in range(together):
        rec.sample(HEAP + offset * (n % 2), STORE, tid=101 + n % 2, cpu=n % 2)
    for thread in 0, 1:
        rec.now += 10**8
        for _ in range(alone // 2):
            rec.sample(HEAP + offset * thread, STORE, tid=101 + thread, cpu=thread)
    return rec


@pytest.mark.parametrize("before, after, change", [
    ((60, 240), (860, 140), "same"), ((860, 140), (60, 240), "same"),
    ((100, 0), (1000, 0), "worse"), ((0, 200), (60, 240), "new"),
    ((300, 0, 0), (300, 0), "same"), ((300, 0), (300, 0, 0), "same")])
def test_the_scheduler_is_not_the_program(perf, before, after, change):
    diff = perf.diff(overlapping(*before), overlapping(*after), "-d", "shared")
    assert [group["change"] for group in diff["groups"]] == [change]


def test_threads_that_never_met_cannot_tell(perf):
    program = Program.compile("two-problems.c", perf.home / "program")

    def in_turns(stride):
        rec = on_heap(events=s.timer_events())
        ip = program.load(rec, 100) + program.symbols["at_b"]
        for thread in 0, 1:
            for _ in range(50):
                rec.now += 500000
                rec.sample(0, 0, ip, tid=101 + thread, cpu=thread, period=500000,
                           regs=dict.fromkeys(s.X86_REGS, HEAP + stride * thread))
        return rec

    assert check(perf, in_turns(64), in_turns(64))[0] == 0
    status, diff = check(perf, in_turns(64), in_turns(8))
    assert status == 2 and "hardly ran side by side" in diff["conclusion"]


def test_threads_that_met_only_on_other_data(perf):
    program = Program.compile("two-problems.c", perf.home / "program")

    def recording(stride, at_once):
        rec = on_heap(events=s.timer_events())
        base = program.load(rec, 100)
        turns = [n % 2 if at_once else n // 50 for n in range(100)]
        for place, line, apart, threads in (("at_a", 4096, 8, [0, 1] * 50),
                                            ("at_b", 0, stride, turns)):
            rec.now += 10**8
            for thread in threads:
                rec.now += 500000
                rec.sample(0, 0, base + program.symbols[place], tid=101 + thread, cpu=thread,
                           period=500000,
                           regs=dict.fromkeys(s.X86_REGS, HEAP + line + apart * thread))
        return rec

    status, diff = check(perf, recording(8, False), recording(8, True))
    assert status == 2 and "hardly ran side by side" in diff["conclusion"]
    status, diff = check(perf, recording(64, True), recording(8, False))
    assert status == 0 and "never at once" in diff["warnings"][0]


def test_a_line_is_named_by_what_is_written(perf):
    (perf.home / "pair.c").write_text(
        "_Alignas(64) long bound = 1; long written = 1; int main(void) { return 0; }")
    program = Program.compile(perf.home / "pair.c", perf.home / "pair", "-fno-toplevel-reorder")

    def recording(source):
        rec = on_heap()
        base = program.load(rec, 100)
        for name, what, times in ("bound", source, 90), ("written", source, 30), \
                                 ("written", STORE, 30):
            for n in range(times):
                rec.sample(base + program.symbols[name], what, base + program.symbols["main"],
                           tid=101 + n % 2)
        return rec

    assert changes(perf.diff(recording(L1), recording(HITM))) == [("written", "new")]


def test_false_alarms_in_frequency_mode(perf):
    rng, alarms = random.Random(2), 0
    for _ in range(60):
        pair = (run_of(rng, [2e4] * 20, lambda rng: int(10 ** rng.uniform(1, 4)))
                for _ in range(2))
        alarms += any(c != "same" for _, c in changes(perf.diff(*pair, "--group-by", "map")))
    print(f"{alarms} false alarms in 60")
    assert alarms < 3


def test_leader_sampling_counts_an_access_once(perf):
    layout = s.C2C_RECORD | s.READ, s.FORMAT_ID | s.FORMAT_GROUP
    rec = on_heap(events=[s.Event("cpu/mem-loads-aux/", *layout, config=0x8203, period=0),
                          s.Event(s.LOADS, *layout), s.Event("cycles", *layout, period=0)])
    for n in range(1, 31):
        rec.read_values = lambda *_: rec.pack("7Q", 3, 77777 * n, 1, 1000 * n, 2, 99999 * n, 3)
        rec.sample(HEAP, HITM, event=1)
    assert perf.report(rec)["totals"]["lcl_hitm"] == 30
    assert perf.diff(rec, rec)["events"]["before"] == 30 * 1000


@pytest.mark.parametrize("asked, period", [(1000, 768), (4096, 4096), (100, 256)])
def test_spe_rounds_its_period_down(perf, asked, period):
    rec = s.SpeRecording()
    rec.events[0].period = asked
    rec.process(100)
    for _ in range(10):
        rec.access(HEAP, source=0)
    rec.finish()
    assert perf.diff(rec, rec, "-d", "all")["events"]["before"] == 10 * period


@pytest.mark.parametrize("config, unit", [(0, "cycles"), (1 << 19, "operations")])
def test_ibs_weighs_only_misses(perf, config, unit):
    rec = on_heap(events=[s.Event("ibs_op//", config=config)])
    for n in range(100):
        rec.sample(HEAP, L1 if n else HITM, weight=0 if n else 120)
    diff = perf.diff(rec, rec, "-d", "tot")
    assert (diff["events_unit"], diff["groups"][0]["mean_latency"]["before"]) == (unit, 120)
    assert perf.report(rec, "-d", "tot")["groups"][0]["mean_latency"] == 120


@statistical
def test_the_ci_recipe_of_the_manual(perf):
    recipe = re.search(r"```sh\n(.*?)```", (TOP / "Documentation/diff.md").read_text(), re.S)[1]
    perf.timer("true")
    (perf.home / "perf").symlink_to(perf.program)
    for name, flags in ("base", ["-DMENDED"]), ("head", []):
        (perf.home / name).mkdir()
        Program.compile("atomic-counters.c", perf.home / name / "bench", "-O2", *flags)

    def run():
        statuses = []

        def attempt():
            command = recipe.replace("2000", "200").replace("--run", "--keep kept --run")
            statuses.append(subprocess.run(["sh", "-c", command], env=perf.env,
                                           cwd=perf.home).returncode)
            return [*perf.home.glob("kept/after-*.data")]

        assert len(until_side_by_side(perf, attempt)) >= 5
        return statuses[-1], (perf.home / "comment.md").read_text()

    status, comment = run()
    assert status == 1 and "| **new** | workers |" in comment
    shutil.copy(perf.home / "base/bench", perf.home / "head/bench")
    status, comment = run()
    assert status == 0, comment


def test_a_run_that_quit_at_once_cannot_tell(perf):
    before, after = on_heap(), on_heap()
    for n in range(2000):
        before.sample(HEAP, HITM, tid=101 + n % 2)
    after.sample(HEAP, L1)
    status, diff = check(perf, before, after)
    assert status == 2 and "only 1 sample." in diff["conclusion"]
    status, diff = check(perf, after, after)
    assert status == 0 and "only 1 sample." in diff["warnings"][0]


def test_a_stray_sample_does_not_hide_a_missing_binary(perf, counters):
    gone = Program.compile("counters.c", perf.home / "gone", "-O2")
    before, after = counting(gone), counting(counters)
    os.unlink(gone.path)
    after.mmap(100, TEXT, 4096, "/nonexistent/stray", prot=5, inode=99)
    after.sample(HEAP, HITM, TEXT)
    assert check(perf, before, after)[0] == 2


def in_files(*lines):
    """For each line, its name, how often two threads store to it in turn, and how far apart."""
    rec = on_heap()
    for i, (name, times, apart) in enumerate(lines):
        rec.mmap(100, (HEAP << 1) + 4096 * i, 4096, f"/data/{name}", flags=s.SHARED, inode=9 + i)
        for n in range(times):
            for source in HITM, STORE:
                rec.sample((HEAP << 1) + 4096 * i + n % 2 * apart, source, TEXT + 16 * i,
                           tid=101 + n % 2, cpu=n % 2)
    return rec


def test_the_status_is_the_same_in_each_format(perf):
    others = [(f"f{i}", 40, 0) for i in range(22)]
    pair = in_files(*others, ("last", 30, 64)), in_files(*others, ("last", 30, 8))
    for view in "--format text", "--format html", "--format html --top 1":
        done = perf.run("c2c", "diff", "--check", "-d", "shared", *view.split(), *pair, ok=None)
        assert done.returncode == 1, view


def test_thinly_spread_sharing_is_a_regression(perf):
    status, diff = check(perf, in_files(("old", 1000, 0)),
                         in_files(("old", 1000, 0), *[(f"f{i}", 15, 8) for i in range(120)]),
                         "-d", "shared")
    assert status == 1 and max(diff["groups"][0]["percent_of_loads"].values()) <= 100


def test_a_comment_has_each_regression_and_no_link(perf):
    before = in_files(*[(f"f{i}", 200, 0) for i in range(55)], ("www.a::b::c", 0, 0))
    after = in_files(*[(f"f{i}", 20, 0) for i in range(55)], ("www.a::b::c", 40, 0))
    comment = perf.run("c2c", "diff", "--format", "markdown", before, after).out
    assert re.search(r"\| \*\*new\*\* \| .*www", comment)
    assert "www." not in comment and ":b:" not in comment
    done = perf.run("c2c", "diff", "--format", "markdown", before, "absent", ok=False)
    assert done.out.startswith("Cannot tell")


def small_heap(program, grows_at=None, hitms=(200, 200, 200), buffer=None, stray=False):
    """A first brk() is recorded as //anon, and the next as [heap] from the same address."""
    rec = s.Recording()
    if stray:
        rec.process(100, "launcher")
        rec.mmap(100, 0x7000000, 0x42000, "[heap]")
        rec.sample(0x7000000, L1)
        rec.process(200, "helper")
        rec.mmap(200, 0x7f0000000000, 1 << 20)
        rec.sample(0x7f0000000000, HITM, pid=200)
    rec.process(100, threads=(101, 102))
    rec.mmap(100, HEAP, 0x21000)
    rec.mmap(100, 0x30000000, 1 << 20)
    base = program.load(rec, 100)
    for i in range(200):
        if i == grows_at:
            rec.mmap(100, HEAP, 0x42000, "[heap]")
        tid = 101 + i % 2
        for line, function in enumerate(("tally", "scan", "drop")):
            rec.sample(HEAP + 64 * line, HITM if i < hitms[line] else L1,
                       base + program.symbols[function], tid=tid)
        if buffer:
            rec.sample(0x30000000, HITM, base + program.symbols[buffer], tid=tid)
    return rec


@pytest.mark.parametrize("by", ["line", "page", "object", "map", "site", "type"])
@pytest.mark.parametrize("grows_at, stray", [(None, False), (None, True), (150, False)])
def test_a_heap_is_the_same_before_it_has_its_name(perf, counters, by, grows_at, stray):
    sides = small_heap(counters, grows_at, stray=stray), small_heap(counters, 0, stray=stray)
    for before, after in sides, sides[::-1]:
        status, diff = check(perf, before, after, "--group-by", by)
        assert (status, {change for _, change in changes(diff)}) == (0, {"same"})


def test_an_unnamed_heap_is_still_judged(perf, counters):
    status, diff = check(perf, small_heap(counters, hitms=(40, 40, 0)), small_heap(counters, 0),
                         "--group-by", "object")
    assert (status, changes(diff)) == (1, [("[heap]", "worse")])
    assert diff["groups"][0]["before"]["cache"] == 3 * 200 - 80


@pytest.mark.parametrize("buffer", ["work", "scan"])
def test_other_anonymous_memory_stays_apart_from_the_heap(perf, counters, buffer):
    diff = perf.diff(small_heap(counters, 0, buffer=buffer), small_heap(counters, 0, buffer=buffer),
                     "--group-by", "map")
    assert [(group["name"].split(" (")[0], group["count"]["after"]) for group in diff["groups"]] \
        == [("[heap]", 600), (f"[anon] touched by {buffer}", 200)]


def test_a_stray_anonymous_sample_leaves_the_heap_whole(perf, counters):
    status, diff = check(perf, small_heap(counters, 0, (200, 50, 0)),
                         small_heap(counters, 0, (50, 200, 0), stray=True), "--group-by", "object")
    assert status == 0 and ("[heap]", "same") in changes(diff)
