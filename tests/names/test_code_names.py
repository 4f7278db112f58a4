# SPDX-License-Identifier: GPL-2.0
"""What code, files, threads and the kernel's memory are called, with symbols and without."""
import re

import pytest

import synthetic as s
import tables
from drivers import HITM, L1, STORE
from harness import statistical
from program import Program, output
from workloads import HEAP, TEXT, counting, on_heap

KERNEL_TEXT = 0xffffffff81000000


def test_clang_has_source_lines(perf):
    program = Program.compile("counters.c", perf.home / "prog", compiler="clang")
    line = program.source_line(program.symbols["tally"])
    assert line.startswith("counters.c:")
    assert perf.report(counting(program))["groups"][0]["accesses"][0]["srcline"] == line
    assert line in tables.pareto(perf.c2c(counting(program)).out)[0][1][0]


@statistical
@pytest.mark.parametrize("chain", ["fp", "dwarf"])
def test_the_callers_of_a_lock(perf, chain):
    """A chain by frame pointers misses the caller of a function that keeps none."""
    program = Program.compile("mutexes.c", perf.home / "prog", "-O0")
    perf.timer("true")
    perf.run("c2c", "record", "--call-graph", chain, "-o", "in", "--", program.path, 20)
    line = perf.report("in", "-d", "time")["groups"][0]
    access = max(line["accesses"], key=lambda access: access["count"])
    assert "pthread_mutex" in access["symbol"]
    assert access["callers"][0]["function"] in ["steps"] + ["run"] * (chain == "fp")
    assert access["callers"][0]["srcline"] in perf.c2c("in", "-d", "time", "--explain").out
    assert any(re.search(r"pthread_mutex\w+;.*run", chain or "")
               for chain in perf.column("in", "callchain"))


def test_code_without_dwarf_or_symbols_or_a_file(perf):
    program = Program.compile("counters.c", perf.home / "prog")
    rec = counting(program)
    tally = program.symbols["tally"]
    rec.sample(0x555500000000 + program.symbols["slots"], HITM, 0x555500000003 + tally)

    def said():
        done = perf.c2c(rec, "--explain")
        line = perf.report(rec)["groups"][0]
        assert "0x5555" not in re.sub(r"Line 0x\w+|\[anon:.*?\]", "", done.out)
        return {access["code"] for access in line["accesses"]}, line, done.out + done.err

    output("strip", "-g", program.path)
    assert said()[0] == {"tally+0x0", "tally+0x3"}
    output("strip", program.path)
    code, line, _ = said()
    assert code == {f"prog+{tally:#x}", f"prog+{tally + 3:#x}"}
    assert (line["name"], line["path"]) == (f"prog+{program.symbols['slots']:#x}", program.path)

    (perf.home / "flat").mkdir()
    (perf.home / "prog").rename(perf.home / "flat/prog")
    err = " ".join(said()[2].split())
    assert err.count(program.path) == 1 and "missing" in err and "--symfs DIR,flat" in err
    assert perf.report(rec, "--symfs", "flat,flat")["groups"][0]["name"] == line["name"]
    Program.compile("counters.c", program.path, "-O0")
    assert "another build ID" in " ".join(said()[2].split())


@pytest.mark.parametrize("by", ["line", "page", "object", "map", "function", "site", "type"])
@pytest.mark.parametrize("name", ["coffee-lake-loads-stores", "skylake-server-system-wide"])
def test_no_two_rows_have_one_name(perf, recordings, name, by):
    groups = perf.report(recordings / f"{name}.data", "-d", "all", "--group-by", by)["groups"]
    assert len(groups) > 1
    for key in "name", "label":
        assert len({group[key] for group in groups} - {None}) == len(groups)


def test_the_lines_of_a_variable_keep_its_name_and_have_their_own_labels(perf, counters):
    groups = perf.report(counting(counters), "-d", "miss")["groups"]
    assert {group["name"] for group in groups} == {"table"}
    assert len({group["label"] for group in groups}) == len(groups) == 50


def test_threads_have_names(perf):
    rec = on_heap()
    rec.comm(100, 102, "flusher")
    for tid in [101, 102] * 5:
        rec.sample(HEAP, HITM, tid=tid)
    assert perf.report(rec)["groups"][0]["threads"] == \
        [dict(tid=101, name="prog"), dict(tid=102, name="flusher")]
    assert "101 (prog), 102 (flusher)" in perf.c2c(rec, "--explain").out


# From arch/x86/include/asm/pgtable_64_types.h, and as arch/x86/mm/kaslr.c may move them.
@pytest.mark.parametrize("text, direct, vmalloc, vmemmap", [
    (KERNEL_TEXT, 0xffff888000000000, 0xffffc90000000000, 0xffffea0000000000),
    (KERNEL_TEXT, 0xff11000000000000, 0xffa0000000000000, 0xffd4000000000000),
    (KERNEL_TEXT + 0x2a00000, 0xffff9a4000000000, 0xffffb14080000000, 0xffffdc8040000000)])
def test_parts_of_the_kernel(perf, text, direct, vmalloc, vmemmap):
    parts = {direct + (5 << 30): "direct map", vmalloc + 4096: "vmalloc", vmemmap + 640: "vmemmap",
             0xffffffffc0400000: "modules"}
    rec = s.Recording()
    rec.kernel(text)
    for address in parts:
        rec.sample(address, HITM, text, mode=s.KERNEL)
    assert {int(line["address"], 16): line["name"] for line in perf.report(rec)["groups"]} == \
        {address: f"[kernel {part}]" for address, part in parts.items()}


def test_a_linker_marker_is_no_variable(perf):
    (perf.home / "kallsyms").write_text("".join(
        f"{KERNEL_TEXT + offset:x} {kind} {name}\n" for offset, kind, name in [
            (0, "T", "_text"), (0x100, "T", "work"), (0x1000, "D", "jiffies"),
            (0x2000, "B", "__bss_start"), (0x3000, "B", "last"), (0x4000, "B", "_end")]))
    rec = s.Recording()
    rec.kernel()
    for offset in 0x1000, 0x2040:
        rec.sample(KERNEL_TEXT + offset, L1, KERNEL_TEXT + 0x100, mode=s.KERNEL)
    assert perf.column(rec, "data_sym", "--kallsyms", "kallsyms") == ["jiffies", None]


def test_the_kernel_touches_the_line_of_a_user_buffer(perf, stock):
    rec = on_heap()
    rec.kernel()
    for source in [HITM, STORE] * 10:
        rec.sample(HEAP, source, KERNEL_TEXT, tid=101, mode=s.KERNEL)
        rec.sample(HEAP + 8, source, TEXT, tid=102)
    (line,) = perf.report(rec)["groups"]
    assert (line["name"], line["sharing"], line["counts"]["samples"]) == ("[heap]", "false", 40)
    assert len(tables.pareto(perf.c2c(rec).out)) == len(tables.pareto(stock.c2c(rec).out)) == 2

    for option, tid in ("--all-kernel", 101), ("--all-user", 102):
        assert perf.column(rec, "tid", option) == [tid] * 20
        assert perf.report(rec, option)["totals"]["samples"] == 20


def test_the_line_and_node_of_a_sample(perf):
    rec = on_heap(line_size=128)
    rec.sample(HEAP + 200, L1, phys=rec.physical(1, 200))
    rec.sample(0, L1)
    assert perf.rows(rec, "cacheline,mem_node,callchain") == [
        dict(cacheline=hex(HEAP + 128), mem_node=1, callchain=None),
        dict(cacheline=None, mem_node=None, callchain=None)]
