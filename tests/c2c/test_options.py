# SPDX-License-Identifier: GPL-2.0
"""Every option against every view: it changes the output, has nothing to change, or says so."""
import shutil
import subprocess

import pytest

import synthetic as s
from drivers import HITM, L1, LOCAL_DRAM, STORE
from program import Program, output
from workloads import HEAP, counting

KERNEL_TEXT = 0xffffffff81000000
ACTS, NEEDLESS, WARNS, REFUSED = "+", "=", "w", "x"

REPORT_VIEWS = ["--stdio", "--stats", "--explain", "--group-by page", "--group-by object",
                "--group-by map", "--group-by function", "--format json", "--format csv",
                "--format html", "--format json --stats", "--format json --group-by object"]
# An option, and what it does in each of those views. A dot is where the view has it already.
REPORT = {
    "--display all":                "++++++++++++",
    "--cpu 0":                      "++++++++++++",
    "--time 0%-50%":                "++++++++++++",
    "--pid 200":                    "++++++++++++",
    "--tid 101":                    "++++++++++++",
    "--comms other":                "++++++++++++",
    "--all-user":                   "++++++++++++",
    "--all-kernel":                 "++++++++++++",
    "--by-timer":                   "xxxxxxxxxxxx",
    "--input after":                "++++++++++++",
    "--symfs empty":                "+=++++++++=+",
    "--kallsyms kallsyms":          "+=++++++++++",
    "--force":                      "============",
    "--verbose":                    "+===========",
    "--stdio":                      ".===========",
    "--stats":                      "+.++++++++.+",
    "--explain":                    "++.x++x====+",
    "--group-by function":          "++x....++++.",
    "--format json":                "+++++++.....",
    "--top 1":                      "++++++++++x+",
    "--show-all":                   "+=++++++++x+",
    "--double-cl":                  "+++xxxx+++++",
    "--no-source":                  "+=+====+=+=+",
    "--no-snippets":                "==+====+=+=+",
    "--full-symbols":               "+===========",
    "--data-names":                 "+x========x=",
    "--coalesce tid":               "++xxxxxxxxxx",
    "--node-info":                  "+wxxxxxxxxxx",
    "--call-graph=flat":            "+wxxxxxxxxxx",
    "--call-graph=none":            "+===========",
    "--stitch-lbr":                 "wwxxxxxxxxxx",
    "--disassembler-style intel":   "wwxxxxxxxxxx",
    "--objdump objdump":            "wwxxxxxxxxxx",
}

DIFF_VIEWS = ["", "--group-by page", "--group-by object", "--group-by map", "--group-by function",
              "--format json", "--format csv", "--format html", "--format json --group-by object"]
DIFF = {
    "--display all":                "+++++++++",
    "--cpu 0":                      "+++++++++",
    "--time 0%-50%":                "+++++++++",
    "--pid 200":                    "+++++++++",
    "--tid 101":                    "+++++++++",
    "--comms other":                "+++++++++",
    "--all-user":                   "+++++++++",
    "--all-kernel":                 "+++++++++",
    "--by-timer":                   "xxxxxxxxx",
    "--symfs empty":                "+++++++++",
    "--kallsyms kallsyms":          "++==++++=",
    "--force":                      "=========",
    "--verbose":                    "=========",
    "--stdio":                      "=========",
    "--group-by function":          "+....+++.",
    "--format json":                "+++++....",
    "--top 1":                      "+++++++++",
    "--show-all":                   "+++++++++",
    "--double-cl":                  "+xxxx+++x",
    "--no-source":                  "==++=+=++",
    "--no-snippets":                "=======+=",
    "--check":                      "+++++++++",
    "--tolerance 900":              "+++++++++",
}

DUMP_VIEWS = ["", "--format csv", "--format json"]
DUMP = {
    **dict.fromkeys([
        "--cpu 0", "--time 0%-50%", "--pid 200", "--tid 101", "--comms other", "--input after",
        "--symfs empty", "--kallsyms kallsyms", "--fields cpu", "--phys-data", "--data-page-size",
        "--type store", "--place lcl_dram", "--hide-unresolved", "--dsos prog", "--symbols scan",
        "--all-user", "--all-kernel"],
        "+++"),
    **dict.fromkeys(["--force", "--verbose", "--dump-raw-samples"], "==="),
    "--format csv": "+..", "--field-separator ,": "+xx", "--by-timer": "xxx",
}

COMMANDS = {
    "report": ("c2c report -i before", REPORT_VIEWS, REPORT),
    "diff": ("c2c diff before after", DIFF_VIEWS, DIFF),
    "dump": ("mem report -D -i before", DUMP_VIEWS, DUMP),
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Recordings in which each option has something to change."""
    home = tmp_path_factory.mktemp("options")
    (home / "more.c").write_text("".join(f"void f{i}(void) {{}}" for i in range(60)))
    program = Program.compile("counters.c", home / "prog", home / "more.c")
    output("objcopy", "--redefine-sym", "tally=" + "long" * 20, program.path)
    (home / "empty").mkdir()
    (home / "kallsyms").write_text(f"{KERNEL_TEXT:x} T _text\n{KERNEL_TEXT + 64:x} T _etext\n")
    for name, steps in ("before", 80), ("after", 240):
        rec = counting(program, 32, steps=steps, events=s.intel_events(s.C2C_RECORD | s.CALLCHAIN))
        rec.kernel()
        rec.process(200, "other")
        for i in range(steps * 6):
            rec.sample(KERNEL_TEXT + 8, HITM, KERNEL_TEXT + 8, 200, mode=s.KERNEL,
                       chain=[KERNEL_TEXT + 8])
        # More groups than a view lists by default.
        base = program.load(rec, 200)
        for i in range(60):
            rec.mmap(200, HEAP + 4096 * i, 4096, f"/data/{i}", flags=s.SHARED, inode=9 + i)
            for source in [HITM] * 6 + [L1, LOCAL_DRAM, STORE]:
                rec.sample(HEAP + 4096 * i, source, base + program.symbols[f"f{i}"], 200)
        # And one with too small a share.
        rec.mmap(200, HEAP << 1, 4096, "/data/cold", prot=5, flags=s.SHARED, inode=8)
        rec.sample(HEAP << 1, HITM, HEAP << 1, 200)
        rec.write(home / name)
    return home


def outcome(perf, plain, args, option):
    done = perf.run(*args, *option.split(), ok=None)
    name = option.replace("=", " ").split()[0]
    if done.returncode > 1:
        assert done.out == "" and any(
            reason in done.err for reason in ("has no effect with", "-x is for", "has no timer"))
        return REFUSED
    if (done.out, done.returncode) != (plain.out, 0):
        return ACTS
    return WARNS if name in done.err and name != "--kallsyms" else NEEDLESS


@pytest.mark.parametrize("command, column", [
    pytest.param(command, column, id=f"{command} {view}")
    for command, (_, views, _) in COMMANDS.items() for column, view in enumerate(views)])
def test_each_option_in_each_view(perf, files, command, column):
    shutil.copytree(files, perf.home, dirs_exist_ok=True)
    words, views, table = COMMANDS[command]
    args = [*words.split(), *views[column].split()]
    plain = perf.run(*args)
    expected = {option: row[column] for option, row in table.items() if row[column] != "."}
    assert {option: outcome(perf, plain, args, option) for option in expected} == expected
    assert "/nonexistent" in perf.run(*args, "--vmlinux", "/nonexistent", ok=False).err


@pytest.mark.parametrize("command", COMMANDS)
def test_the_tables_have_every_option(perf, command):
    words, _, table = COMMANDS[command]
    listed = subprocess.run([perf.program, *words.split(), "--list-opts"], env=perf.env,
                            stdout=subprocess.PIPE, text=True).stdout.split()
    known = {option.replace("=", " ").split()[0] for option in table}
    # test_diff_runs.py has those that choose the recordings.
    known |= {"--run", "--repeat", "--keep", "--heap", "--freq", "--before", "--after"} \
        if command == "diff" else set()
    assert set(listed) | {"--verbose"} == known | {"--vmlinux"}


@pytest.mark.parametrize("command", ["report -i in", "diff in in"])
def test_top_and_show_all_exclude_each_other(perf, command):
    done = perf.run("c2c", *command.split(), "--top", 3, "--show-all", ok=False)
    assert done.err == "--top has no effect with --show-all.\n" and done.returncode >= 2


def test_no_source_leaves_the_rest_of_a_finding(perf, counters):
    line = counters.source_line(counters.symbols["tally"])
    assert f"in tally ({line}):" in " ".join(perf.c2c(counting(counters), "--explain").out.split())
    out = perf.c2c(counting(counters), "--explain", "--no-source").out
    assert "in tally+0x0:" in " ".join(out.split())
