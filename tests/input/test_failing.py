# SPDX-License-Identifier: GPL-2.0
"""Without memory, a reader or a sound program, the output is right or the status says not."""
import os
import struct

import pytest

import damaged_elf
import synthetic as s
from drivers import HITM, L1
from memory_limit import KIB, MIB, least_to_start, within
from program import Program, output
from terminal import Terminal
from workloads import HEAP, counting, scattered


@pytest.fixture(scope="module")
def many_names(tmp_path_factory):
    """A program in which symbols, demangling, DWARF and source lines each take much memory."""
    home = tmp_path_factory.mktemp("many")
    (home / "many.cc").write_text("".join(
        f"namespace n{i} {{ struct S {{ long a, b; }} v; void f() {{ v.a++; }} }}\n"
        for i in range(1500)) + "int main() {}\n")
    program = Program.compile(str(home / "many.cc"), home / "many", "-gz", "-O0")
    rec = s.Recording(s.intel_events(s.C2C_RECORD | s.CALLCHAIN))
    rec.process(100, threads=[101, 102])
    base = program.load(rec, 100)
    for i in list(range(0, 1500, 50)) * 20:
        ip, thread = base + program.symbols[f"n{i}::f()"], len(rec.samples) // 30 % 2
        rec.sample(base + program.symbols[f"n{i}::v"] + 8 * thread, HITM, ip, tid=101 + thread,
                   chain=[ip])
    rec.write(home / "plain")
    other = s.Recording(s.intel_events(s.C2C_RECORD | s.CALLCHAIN))
    other.process(100)
    base = program.load(other, 100)
    for _ in range(600):
        other.sample(base + program.symbols["n1::v"], L1, base + program.symbols["n1::f()"])
    other.write(home / "other")
    rec.compress()
    rec.write(home / "compressed", pipe=True)
    return home


@pytest.mark.parametrize("command, status, name", [
    ("mem report -D -F sym,data_name -i plain", 0, "n50::f() n50::v.b"),
    ("c2c report --stdio --data-names -i plain", 0, "many.cc:51"),
    ("c2c report --format html -i compressed", 0, "n50::v.b"),
    ("c2c diff --check other plain", 1, "n50::v.a, n50::v.b")])
def test_out_of_memory(perf, many_names, command, status, name):
    for recording in "plain", "compressed", "other":
        (perf.home / recording).symlink_to(many_names / recording)
    whole = perf.run(*command.split(), ok=None)
    assert whole.returncode == status and name in whole.out

    limit, failures, successes = least_to_start(perf), 0, 0
    while successes < 10:
        done = within(limit, perf, command.split())
        if (done.returncode, done.stdout, done.stderr) == (status, whole.stdout, whole.stderr):
            successes += 1
        else:
            assert (done.returncode, done.stderr[-14:]) == (2, b"Out of memory\n"), limit
            assert whole.stdout.startswith(done.stdout), limit
            failures += 1
        limit += 64 * KIB
    assert failures > 10


def test_out_of_memory_under_the_tui_gives_the_terminal_back(perf, many_names):
    terminal, limit = Terminal(perf), least_to_start(perf) + 2 * MIB + 512 * KIB
    try:
        terminal.tmux("new-session", "-d", f"(ulimit -v {limit // KIB}; exec {perf.program} c2c "
                      f"report -i {many_names}/plain); echo status $?; stty -a; sleep 60")
        terminal.expect(r"Out of memory\nstatus 2\n(.*\n)*.* icanon .*echo ")
    finally:
        terminal.tmux("kill-server")


@pytest.mark.parametrize("samples", [1, 1500])
@pytest.mark.parametrize("command", [
    "mem report -D -i", "c2c report -i", "c2c report --stdio -i", "c2c report --stats -i",
    "c2c report --explain -i", "c2c report --group-by map -i", "c2c report --format json -i",
    "c2c report --format csv -i", "c2c report --format html -i", "c2c diff in",
    "c2c diff --check in"])
def test_a_closed_pipe_fails_though_sigpipe_is_ignored(perf, command, samples):
    scattered(1, samples).write(perf.home / "in")
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:  # Python ignores SIGPIPE, and here passes that on
        done = perf.run(*command.split(), "in", stdout=pipe, restore_signals=False, ok=False)
    assert done.returncode >= 2 and "Cannot write" in done.err


def test_an_addr2line_that_exits_at_once(perf, counters):
    (perf.home / ".perfconfig").write_text("[addr2line]\nstyle = addr2line\n")
    assert "counters.c:" in perf.c2c(counting(counters)).out
    (perf.home / "addr2line").symlink_to("/bin/false")
    out = perf.c2c(counting(counters)).out
    assert "tally" in out and "counters.c:" not in out


SH_TYPE, SH_SIZE, SH_ENTSIZE, NOBITS = (4, "I"), (32, "Q"), (56, "Q"), 8


@pytest.mark.parametrize("section, field, value, named", [
    (".symtab", SH_ENTSIZE, 0, None), (".rela.plt", SH_ENTSIZE, 0, "tally"),
    (".strtab", SH_TYPE, NOBITS, "[unknown]"), (".strtab", SH_SIZE, 1, "[unknown]"),
    (".dynstr", SH_TYPE, NOBITS, "tally"), (".plt.got", SH_TYPE, NOBITS, "tally"),
    (".plt.got", SH_SIZE, 1 << 40, "tally"), (".note.gnu.build-id", SH_TYPE, NOBITS, None),
    (".gnu_debuglink", SH_TYPE, NOBITS, "tally")])
def test_a_damaged_section_header(perf, counters, section, field, value, named):
    path = perf.home / "prog"
    output("objcopy", f"--add-gnu-debuglink={counters.path}", counters.path, path)
    rec, data = counting(Program(path), steps=1), bytearray(path.read_bytes())
    if section not in damaged_elf.sections(data):
        pytest.skip(f"programs have no {section} here")
    struct.pack_into("=" + field[1], data, damaged_elf.sections(data)[section][2] + field[0], value)
    path.write_bytes(data)
    assert perf.column(rec, "sym")[0] == named


def test_a_name_outside_the_string_table_loses_only_its_symbol(perf):
    program = Program.compile("counters.c", perf.home / "prog")
    data = bytearray((perf.home / "prog").read_bytes())
    start, size, _ = damaged_elf.sections(data)[".symtab"]
    for at in range(start, start + size, 24):
        if struct.unpack_from("=8xQ", data, at) == (program.symbols["tally"],):
            struct.pack_into("=I", data, at, 0x7fffffff)
    (perf.home / "prog").write_bytes(data)
    assert perf.column(counting(program, steps=1), "sym")[1:4] == ["[unknown]", "work", "scan"]


TEXT, BPF = 0xffffffff81000000, 0xffffffffc0000000


def in_the_kernel(rec, ip, times=1):
    for _ in range(times):
        rec.sample(HEAP, HITM, ip, mode=s.KERNEL)


def test_a_bpf_program_in_the_place_of_another(perf, stock):
    rec = s.Recording()
    rec.kernel()
    in_the_kernel(rec, BPF + 8)
    for name, times in ("bpf_prog_old", 3), ("bpf_prog_new", 4):
        rec.ksymbol(name, BPF)
        in_the_kernel(rec, BPF + 8, times)
        rec.ksymbol(name, BPF, unload=True)
    in_the_kernel(rec, BPF + 8)
    expected = [None] + ["bpf_prog_old"] * 3 + ["bpf_prog_new"] * 4 + [None]
    assert stock.run("script", "-i", rec, "-F", "ip,sym").out.split()[1::2] == \
        [name or "[unknown]" for name in expected]
    assert perf.column(rec, "sym") == expected
    groups = perf.report(rec, "--group-by", "function")["groups"]
    assert [(g["name"], g["count"]) for g in groups[:2]] == \
        [("bpf_prog_new", 4), ("bpf_prog_old", 3)]


def test_a_bpf_program_whose_predecessor_was_not_seen_to_go(perf, stock):
    rec = s.Recording()
    rec.kernel()
    for name in "bpf_prog_a", "bpf_prog_b", "bpf_prog_c":
        rec.ksymbol(name, BPF)
        in_the_kernel(rec, BPF + ord(name[-1]) % 2)
    in_the_kernel(rec, BPF + 1)
    script = stock.run("script", "-i", rec, "-F", "ip,sym").out.split()[1::2]
    assert perf.column(rec, "sym") == script and script[0] != script[-1]


def test_a_bpf_program_within_the_kernels_map_leaves_its_symbols_alone(perf):
    (perf.home / "kallsyms").write_text(f"{TEXT:x} T _text\n{TEXT + 0x100:x} T second\n")
    rec = s.Recording()
    rec.kernel()
    for unload in False, True, True:
        in_the_kernel(rec, TEXT + 8 + len(rec.samples))
        rec.ksymbol("bpf_prog", TEXT + 0x100000, unload=unload)
    in_the_kernel(rec, TEXT + 0x80)
    assert perf.column(rec, "sym", "--kallsyms", "kallsyms") == ["_text"] * 4
    groups = perf.report(rec, "--group-by", "function", "--kallsyms", "kallsyms")["groups"]
    assert [(g["name"], g["count"]) for g in groups] == [("_text", 4)]
