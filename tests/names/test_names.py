# SPDX-License-Identifier: GPL-2.0
"""Names for data addresses. The expected ones come from the compiled programs themselves."""
import shutil
import subprocess
from collections import Counter

import pytest

import synthetic as s
import tables
from drivers import HITM, L1, STORE
from program import SOURCES, Program, output
from workloads import HEAP, counting, on_heap


def build(perf, source="names.c", *flags):
    """The program, and what it says is at which of its addresses."""
    program = Program.compile(source, perf.home / "prog", *flags)
    runs = program.path
    if "-shared" in flags:
        runs = perf.home / "main"
        subprocess.run(["gcc", program.path, "-o", runs], check=True)
    start = program.segments[0][0][1]
    rows = output(runs).splitlines()
    assert rows
    return program, [(start + int(row.split()[0], 16), row.split(" ", 1)[1]) for row in rows]


def touching(program, places, **options):
    rec = s.Recording()
    rec.process(100)
    base = program.load(rec, 100, **options)
    for address, _ in places:
        rec.sample(base + address, HITM, base + program.symbols["main"])
    return rec


def names(places):
    return [name for _, name in places]


@pytest.mark.parametrize("source", ["names.c", "names.cc"])
@pytest.mark.parametrize("flags", [
    "", "-no-pie", "-static", "-shared -fPIC -Wl,-Bsymbolic", "-gdwarf-4", "-O2 -flto", "-gz",
    "-gsplit-dwarf", "-gdwarf-4 -fdebug-types-section", "-Wl,-z,noseparate-code",
    "-Wl,-z,max-page-size=0x200000", "-gdwarf-3", "-Wl,--compress-debug-sections=zstd"])
def test_members_and_elements(perf, source, flags):
    program, places = build(perf, source, *flags.split())
    assert perf.column(touching(program, places), "data_name") == names(places)


def test_without_maps_for_the_data(perf):
    program, places = build(perf)
    assert perf.column(touching(program, places, data=False), "data_name") == names(places)


def test_without_dwarf_then_without_symbols(perf):
    program, places = build(perf)
    places = [place for place in places if place[1] in ("queue.inner.count", "far[99999]")][:2]
    rec = touching(program, places)
    output("strip", "-g", program.path)
    assert perf.column(rec, "data_name") == ["queue+0x10", f"far+{99999 * 8:#x}"]
    assert perf.column(rec, "data_sym") == ["queue", "far"]
    output("strip", program.path)
    assert perf.column(rec, "data_name") == [f"prog+{address:#x}" for address, _ in places]
    assert perf.column(rec, "data_sym") == [None, None]


@pytest.mark.parametrize("keep_program", [True, False])
def test_separate_debug_file(perf, keep_program):
    program, places = build(perf)
    digits = program.build_id.hex()
    debug = perf.home / f"root/usr/lib/debug/.build-id/{digits[:2]}/{digits[2:]}.debug"
    debug.parent.mkdir(parents=True)
    output("objcopy", "--only-keep-debug", program.path, debug)
    if keep_program:
        output("strip", program.path, "-o", perf.home / "root/prog")
    rec = touching(program, places, path="/prog")
    assert perf.column(rec, "data_name", "--symfs", perf.home / "root") == names(places)


def test_debuglink(perf):
    program, places = build(perf)
    output("objcopy", "--only-keep-debug", program.path, program.path + ".debug")
    output("objcopy", "--strip-all", f"--add-gnu-debuglink={program.path}.debug", program.path)
    assert perf.column(touching(program, places), "data_name") == names(places)


def test_another_build_gives_no_name_or_line_unless_the_cache_has_the_right_one(perf):
    program, places = build(perf)
    rec = touching(program, places)
    perf.run("buildid-cache", "--add", program.path)
    (perf.home / "prog").unlink()
    Program.compile("names.c", program.path, "-O0")
    assert perf.column(rec, "data_name") == names(places)

    shutil.rmtree(perf.home / ".debug")
    assert set(perf.column(rec, "data_sym")) == {None}
    assert {access["srcline"] for group in perf.report(rec)["groups"]
            for access in group["accesses"]} == {None}
    out = perf.c2c(rec).out
    assert tables.pareto(out) and "names.c" not in out


def test_mappings(perf):
    rec = on_heap()
    rec.mmap(100, 0x7ffc0000, 0x1000, "[stack]")
    rec.mmap(100, 0x30000000, 0x2000)
    rec.mmap(100, 0x40000000, 0x2000, "/data/ring", flags=s.SHARED, inode=5)
    for address in HEAP, 0x7ffc0000, 0x30001000, 0x40000000, 0x50000000:
        rec.sample(address, L1)
    assert perf.column(rec, "data_name") == [
        "[heap]", "[stack]", "[anon:0x30000000-0x30002000]", "ring+0x0", None]


def test_kernel_globals(perf):
    """A relocated stand-in for a vmlinux, with a map that ends after its text."""
    text, slide = 0xffffffff81000000, 0x2a00000
    (perf.home / "head.c").write_text("void _text(void) {} int printf(const char *s, ...) {}")
    vmlinux = Program.compile(
        "names.c", perf.home / "vmlinux", "-w", perf.home / "head.c",
        "-nostdlib", "-static", "-fPIE",
        f"-Wl,-Ttext-segment={text:#x},-e,_text")
    start = vmlinux.symbols["_text"] + slide
    rec = s.Recording()
    rec.kernel(start, 0x100, vmlinux.build_id)
    for address in vmlinux.symbols["queue"] + 16, vmlinux.symbols["far"] + 800:
        rec.sample(address + slide, HITM, start, mode=s.KERNEL)
    assert perf.column(rec, "data_name", "-k", vmlinux.path) == ["queue.inner.count", "far[100]"]


def test_source_line_of_a_pie(perf, counters):
    line = counters.source_line(counters.symbols["tally"])
    assert line.startswith("counters.c:")
    assert line in tables.pareto(perf.c2c(counting(counters)).out)[0][1][0]


def test_the_pareto_table_has_names_on_request(perf, counters):
    plain = perf.c2c(counting(counters)).out
    assert "tally" in plain and "slots" not in plain
    head, rows = tables.pareto(perf.c2c(counting(counters), "--data-names").out)[0]
    assert head[-3:] == ["slots:", "false", "sharing"]
    assert [row[8] for row in rows] == [f"slots[{i}].hits" for i in range(4)]


def test_a_name_is_on_its_own_line_whatever_else_is_listed(perf, counters):
    """Loads without an address are on no line, and once moved each name down by one."""
    rec = counting(counters)
    for _ in range(500):
        rec.sample(0, L1)
    base = 0x555500000000
    for options in ["-d", "all", "--top", 2], ["-d", "all", "--show-all"], ["--show-all"]:
        named = {int(head[-4], 16): head[-3]
                 for head, _ in tables.pareto(perf.c2c(rec, "--data-names", *options).out)
                 if head[-3] in ("slots:", "finished:")}
        assert named == {(base + counters.symbols[name]) & -64: name + ":"
                         for name in ("slots", "finished")}


def test_verbose_says_why_a_name_is_missing(perf):
    program, places = build(perf)
    rec = touching(program, places)
    output("strip", "-g", program.path)
    assert "no DWARF that can be read" in perf.dump(rec, "-v", "-F", "data_name").err
    assert "no source line" in perf.dump(rec, "-v", "-F", "srcline").err
    output("strip", program.path)
    assert "no symbol table" in perf.dump(rec, "-v", "-F", "data_name").err


def test_fortran(perf):
    output("gfortran", "-g", "-no-pie", "-J", perf.home, SOURCES / "names.f90",
           "-o", perf.home / "f")
    places = [(int(row.split()[0], 16), row.split()[1])
              for row in output(perf.home / "f").splitlines()]
    assert len(places) == 5
    assert perf.column(touching(Program(perf.home / "f"), places), "data_name") == names(places)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_what_another_unit_or_library_defines(perf, compiler):
    """Only the unit with a class's first virtual function describes it. `copied` is relocated."""
    sources = {
        "keyed.h": "struct Keyed { virtual void key(); long hits; }; struct Pair { long a, b; };"
                   "extern Pair copied;",
        "key.cc": '#include "keyed.h"\nvoid Keyed::key() {}',
        "lib.cc": '#include "keyed.h"\nPair copied = { 1, 2 };',
        "main.cc": '#include "keyed.h"\nKeyed keyed; int main() { return copied.b + keyed.hits; }'}
    for name, text in sources.items():
        (perf.home / name).write_text(text + "\n")
    library = Program.compile(perf.home / "lib.cc", perf.home / "lib.so", "-shared", "-fPIC",
                              compiler=compiler)
    program = Program.compile(perf.home / "main.cc", perf.home / "prog", perf.home / "key.cc",
                              library.path, "-no-pie", "-fno-pie", compiler=compiler)
    rec = touching(program, [])
    library.load(rec, 100, 0x7f0000000000)
    for name in "keyed", "copied":
        rec.sample(program.symbols[name] + 8, HITM, program.symbols["main"])
    assert perf.column(rec, "data_name") == ["keyed.hits", "copied.b"]


def test_split_dwarf_with_a_prefix_map(perf):
    subprocess.run(["gcc", "-g", "-gsplit-dwarf", f"-ffile-prefix-map={perf.home}=/build", "-o",
                    "prog", SOURCES / "names.c"], cwd=perf.home, check=True)
    program = Program(perf.home / "prog")
    rec = touching(program, [(program.symbols["queue"] + 16, None)])
    assert perf.column(rec, "data_name") == ["queue.inner.count"]

    (split,) = perf.home.glob("*.dwo")
    split.unlink()
    done = perf.dump(rec, "-F", "data_name")
    assert "queue+0x10" in done.out and split.name in done.err and "split DWARF" in done.err


def test_a_file_that_was_unmapped_names_nothing(perf):
    """No record tells of munmap() or mremap(), but nobody can store to a read-only file."""
    rec = on_heap()
    rec.mmap(100, 0x40000000, 0x2000, "/data/gone", prot=1, inode=5)
    rec.mmap(100, 0x50000000, 0x2000, "/data/kept", prot=1, inode=6)
    for address, source in (0x40000000, L1), (0x40001000, STORE), (0x50000040, L1):
        rec.sample(address, source)
    groups = perf.report(rec, "-d", "all", "--group-by", "object")["groups"]
    assert sorted((group["name"], group["address"]) for group in groups) == \
        [("[unknown]", "0x40000000"), ("kept", "0x50000000")]


def test_real_breakpoints(perf):
    program = Program.compile("counters.c", perf.home / "prog", "-no-pie")
    watched = [f"mem:{program.symbols['slots'] + offset:#x}/8:w:u" for offset in (0, 56)]
    path = perf.record("-e", ",".join(watched), "-c1", "-d", program.path)
    assert Counter(map(tuple, map(dict.values, perf.rows(path, "data_name,sym")))) == \
        {("slots[0].hits", "tally"): 100, ("slots[3].drops", "drop"): 25}


def test_real_page_faults_in_a_pie(perf, counters):
    assert "long table[1 << 20]" in (SOURCES / "counters.c").read_text()
    path = perf.record("-e", "page-faults:u", "-c1", "-d", counters.path)
    rows = [row for row in perf.rows(path, "sym,addr,data_name") if row["sym"] == "scan"]
    starts = {int(row["addr"], 16) - 8 * int(row["data_name"].removeprefix("table[")[:-1])
              for row in rows}
    assert len(rows) > 2
    assert [start % 4096 for start in starts] == [counters.symbols["table"] % 4096]
