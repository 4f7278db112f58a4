# SPDX-License-Identifier: GPL-2.0
"""Synthetic timer samples in assembled code. What is expected is from the x86-64 manuals."""
import json
import os
import re
import shutil

import pytest

import synthetic as s
import tables
from drivers import HITM, STORE
from program import Program
from workloads import HEAP

pytestmark = pytest.mark.skipif(os.uname().machine != "x86_64", reason="needs an x86 assembler")

REGS = dict(ax=0x11000, bx=0x22000, cx=3, dx=0x44000, si=HEAP + 0x500, di=HEAP, bp=0x77000,
            sp=0x88000, r8=0x99000, r15=5)

# Code with the sample at @, and at ! the instruction to blame. Then its address, op and size.
# "update" is a load that counts as a write, and "locked" a locked store.
ACCESSES = """
! mov 8(%rdi),%rax; @ nop | di + 8 | load 8
! movzbl -1(%r8,%r15,4),%eax; @ nop | r8 + 4 * r15 - 1 | load 1
! movw $1,(,%rbx,2); @ nop | 2 * bx | store 2
! mov data(%rip),%ecx; @ nop | data | load 4
! movl $7,data+4(%rip); @ nop | data + 4 | store 4
! addq $1,(%rdi); @ nop | di | store 8
! lock xadd %eax,4(%rdi); @ nop | di + 4 | locked 4
! lock cmpxchg %rdx,(%rdi); @ nop | di | locked 8
! lock cmpxchg16b (%rdi); @ nop | di | locked 16
! xchg %edx,(%rsi); @ nop | si | locked 4
! setne (%rdi); @ nop | di | store 1
! movups %xmm0,(%rdi); @ nop | di | store 16
! movdqa %xmm0,(%rdi); @ nop | di | store 16
! vmovdqu %ymm0,32(%rdi); @ nop | di + 32 | store 32
! vpcmpeqb 64(%rdi),%ymm16,%k0; @ nop | di + 64 | load 32
! vmovdqu64 128(%rdi),%zmm0; @ nop | di + 128 | load 64
! vaddps 8(%rdi){1to16},%zmm0,%zmm0; @ nop | di + 8 | load 4
! vmovdqu8 %ymm16,(%rdi){%k1}; @ nop | di | store None
! push %rbx; @ nop | sp | store 8
! pop %rbx; @ nop | sp - 8 | load 8
! push 16(%rdi); @ nop | di + 16 | load 8
nop; @ ! rep movsb | di | store 1
mov %rbx,%rax; ! mov 8(%rax),%rax; @ nop | bx + 8 | load 8
lea data(%rip),%rax; ! mov (%r15,%rax),%rax; @ nop | data + r15 | load 8
! cmp %rax,(%rdi); je 1f; @ nop; 1: | di | load 8
1: @ add $1,%rax; ! cmp %rax,8(%rdi); jg 1b | di + 8 | load 8
! mov (%rdi),%rax; @ add $1,%rax; mov %rax,(%rdi) | di | update 8
! mov (%rdi),%rax; @ add $8,%rdi; mov %rax,-8(%rdi) | di | update 8
! mov data(%rip),%rax; @ add $1,%rax; mov %rax,data(%rip) | data | update 8
! mov (%rdi),%rax; @ add $8,%rdi; mov %rax,(%rdi) | di | load 8
! mov (%rdi),%rax; @ mov (%rsi),%rdi; mov %rax,(%rdi) | di | load 8
! mov (%rdi),%rax; @ test %rax,%rax; je 1f; mov %rax,(%rdi); 1: | di | load 8
""".strip().splitlines()

CAUSES = """
add %rbx,%rax; @ mov (%rdi),%rax | no_access
lea 8(%rdi),%rax; @ nop | no_access
nopw (%rax,%rax); @ nop | no_access
prefetcht0 (%rdi); @ nop | no_access
! mov (%rax),%rax; @ nop | overwritten
! movzbl (%rdi,%rcx),%ecx; @ nop | overwritten
! xchg %rdi,(%rdi); @ nop | overwritten
! rep stosq; @ nop | overwritten
mov %rbx,%rax; 1: ! mov (%rax),%rax; @ jmp 1b | overwritten
mov %ebx,%eax; ! mov (%rax),%rax; @ nop | overwritten
@ mov (%rdi),%rax | branch
mov (%rdi),%rax; 1: @ sub $1,%rcx; jne 1b | branch
je 1f; mov (%rdi),%rax; 1: @ nop | branch
call *(%rdi); @ nop | branch
1: @ add $8,%rdi; cmp %rax,(%rdi); jg 1b | branch
mov (%rcx),%rax; @ nop | branch
! mov %fs:8(%rbx),%rax; @ nop | thread_local
! vpgatherdd %ymm0,(%rdi,%ymm1,4),%ymm2; @ nop | operand
! bt %rax,(%rdi); @ nop | operand
! mov (%edi),%eax; @ nop | operand
.byte 0x48, 0x8b; @ .byte 0x07 | undecodable
""".strip().splitlines()

CASES = [row.split(" | ") for row in ACCESSES + CAUSES]
CASE = {case[0]: number for number, case in enumerate(CASES)}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    source = tmp_path_factory.mktemp("cases") / "cases.s"
    source.write_text(
        '.section .note.GNU-stack\n.bss\n.type data,@object\ndata: .zero 64\n.size data,64\n'
        '.text\n.globl main\nmain: ret\n' + "".join(
            f".cfi_startproc; {code.replace('@', f'at{n}:').replace('!', f'by{n}:')}; ret;"
            ".cfi_endproc\n" for n, (code, *_) in enumerate(CASES)))
    return Program.compile(source, source.with_suffix(""))


def sampled(program, codes, path=None, times=1, **options):
    """Two threads, each on its CPU, at each of the codes."""
    rec = s.Recording(options.pop("events", s.timer_events()), **options)
    rec.process(100, threads=[101, 102])
    rec.mmap(100, HEAP, 1 << 20, "[heap]")
    rec.base = program.load(rec, 100, path=path)
    for i, code in enumerate(codes * times):
        rec.sample(0, 0, rec.base + program.symbols[f"at{CASE[code]}"], tid=101 + i % 2, cpu=i % 2,
                   period=250000, regs=REGS, chain=[rec.base + program.symbols["main"]])
    return rec


def causes(report):
    return {cause: n for cause, n in report["unattributed"]["causes"].items() if n}


@pytest.mark.parametrize("code, address, access", CASES[:len(ACCESSES)])
def test_access(perf, program, code, address, access):
    rec = sampled(program, [code], times=20)
    op, size = access.split()
    assert perf.rows(rec, "ip,addr,op,size,lock,weight,place,level,snoop")[0] == dict(
        ip=hex(rec.base + program.symbols[f"by{CASE[code]}"]),
        addr=hex(eval(address, {**REGS, "data": rec.base + program.symbols["data"]})),
        op="load" if op in ("load", "update") else "store", size=eval(size), lock=op == "locked",
        weight=None, place=None, level=None, snoop=None)
    (line,) = perf.report(rec, "-d", "time")["groups"]
    if not line["touches"] or op != "load":
        assert line["sharing"] == ("none" if op == "load" else "true")


@pytest.mark.parametrize("code, cause", CASES[len(ACCESSES):])
def test_no_guess(perf, program, code, cause):
    rec = sampled(program, [code])
    (row,) = perf.rows(rec, "ip,addr,op")
    blamed = program.symbols[f"{'by' if '!' in code else 'at'}{CASE[code]}"]
    assert (row["ip"], row["addr"], bool(row["op"])) == (hex(rec.base + blamed), None, "!" in code)
    assert causes(perf.report(rec, "-d", "time")) == {cause: 1}


LOAD, LOCKED, CHASE = (CASES[0][0], CASES[6][0], "! mov (%rax),%rax; @ nop")


def test_samples_that_no_code_explains(perf, program):
    rec = sampled(program, [LOAD])
    rec.mmap(100, 0x9000000, 4096, prot=7)
    rec.mmap(100, 0xa000000, 4096, "/nonexistent/lib.so", prot=5, inode=3)
    for ip, mode in (0x9000010, s.USER), (0xa000010, s.USER), (2**64 - 4096, s.KERNEL):
        rec.sample(0, 0, ip, mode=mode)
    done = perf.c2c(rec, "--format", "json")
    assert causes(json.loads(done.out)) == dict(generated_code=1, no_binary=1, kernel=1)
    assert "/nonexistent/lib.so" in done.err and "--symfs DIR,flat" in " ".join(done.err.split())
    assert perf.run("c2c", "diff", "--check", rec, rec, ok=False).returncode == 2


def test_only_some_registers(perf, program):
    rec = sampled(program, [LOAD, CASES[1][0]], events=s.timer_events(regs=("cx", "di", "r8")))
    assert perf.column(rec, "addr") == [hex(HEAP + 8), None]
    assert causes(perf.report(rec)) == dict(no_registers=1)


def test_only_the_recorded_build_is_decoded(perf, program, counters):
    rec = sampled(program, [LOAD], path=str(perf.home / "program"))
    shutil.copy(counters.path, perf.home / "program")
    assert perf.column(rec, "addr") == [None]

    root = perf.home / "root" / perf.home.relative_to("/")
    root.mkdir(parents=True)
    shutil.copy(program.path, root / "program")
    assert perf.column(rec, "addr", "--symfs", perf.home / "root") == [hex(HEAP + 8)]

    perf.run("buildid-cache", "--add", program.path)
    assert perf.column(rec, "addr") == [hex(HEAP + 8)]


def test_a_file_without_a_build_id_must_be_older_than_the_recording(perf, program):
    anonymous = Program(shutil.copy(program.path, perf.home))
    anonymous.build_id = None
    path = sampled(anonymous, [LOAD]).write(perf.home / "in")
    assert perf.column(path, "addr") == [hex(HEAP + 8)]
    os.utime(path, (0, os.stat(anonymous.path).st_mtime - 5))
    assert perf.column(path, "addr") == [None]


def test_code_of_another_architecture(perf, program):
    data = bytearray(open(program.path, "rb").read())
    data[18] = 183  # e_machine: EM_AARCH64
    (perf.home / "arm").write_bytes(data)
    done = perf.c2c(sampled(program, [LOAD], path=str(perf.home / "arm")), "--format", "json")
    assert causes(json.loads(done.out)) == dict(no_decoder=1) and "only in x86-64" in done.err


@pytest.mark.parametrize("way", ["pipe", "compressed", "big-endian", "call chains"])
def test_any_form_of_recording(perf, program, way):
    codes = [LOAD, LOCKED, CHASE]
    rec = sampled(program, codes, order=">" if way == "big-endian" else "<",
                  events=s.timer_events(s.TIMER_RECORD | s.CALLCHAIN * (way == "call chains")))
    if way == "compressed":
        rec.compress()
    assert perf.column("-", "addr", input=rec.bytes(pipe=True)) == \
        [hex(HEAP + 8), hex(HEAP + 4), None]


@pytest.fixture
def mixed(program):
    """10 ms: a half in locked additions and a quarter in loads, each thread on its own bytes."""
    return sampled(program, [LOCKED, LOAD, LOCKED, CHASE], times=10)


def test_units(perf, mixed):
    report = perf.report(mixed)
    assert [report[key] for key in ("display", "sampler", "unit", "count", "whole")] == \
        ["shared", "timer", "nanoseconds", 7500000, 10000000]
    (line,) = report["groups"]
    assert (line["percent"], line["sharing"], line["mean_latency"]) == (75, "false", None)
    assert {key: n for key, n in line["counts"].items() if n is not None} == \
        dict(samples=30, loads=10, stores=20)
    assert [(access["offset"], access["size"]) for access in line["accesses"]] == [(4, 4), (8, 8)]
    assert "false sharing, 75.0% of CPU time" in perf.c2c(mixed, "--explain").out
    assert re.search(r"75.00% +7.5 +10 +20 +\[heap\]", perf.c2c(mixed, "--group-by", "map").out)

    out = perf.c2c(mixed).out
    row = ["0", "[heap]", "false", "sharing", "75.00%", "7.5", "7.5", hex(HEAP)]
    assert tables.lines(out) == [row]
    assert tables.lines(perf.c2c(mixed, "-c", "iaddr").out) == [row + ["30", "10", "20", "20"]]
    assert tables.statistics(out)["Unattributed share"] == 25


@pytest.mark.parametrize("options", [
    "", "-d time", "--stats", "--explain", "-NN -c tid", "--group-by function",
    "-d time --group-by page", "--format csv"])
def test_nothing_that_only_hardware_can_tell(perf, mixed, options):
    done = perf.c2c(mixed, *options.split())
    assert "unattributed" not in done.err
    if "csv" in options:
        assert ",30,10,20" + "," * 14 in done.out
    else:
        assert "CPU time" in done.out
        assert not re.search("hitm|dram|latency|cycles|L1|PA cnt", done.out, re.I)


@pytest.mark.parametrize("mode", ["tot", "lcl", "rmt", "peer", "miss", "all", "mem"])
def test_modes_of_hardware_say_what_to_use(perf, mixed, mode):
    done = perf.c2c(mixed, "-d", mode, ok=False)
    assert done.out == "" and "only hardware can tell" in done.err and "-d time" in done.err


def test_the_dump_and_perf_report(perf, mixed):
    assert len(perf.column(mixed, "op", "-t", "store")) == 20
    assert "only hardware" in perf.dump(mixed, "--place", "lcl_dram", ok=False).err
    assert "-d time" in perf.run("mem", "report", "--stdio", "-i", mixed).err


def test_diff(perf, program, mixed):
    calm = sampled(program, [LOAD], times=15)
    diff = perf.diff(mixed, calm)
    (group,) = diff["groups"]
    assert (diff["unit"], group["change"]) == ("nanoseconds", "gone")
    assert (group["events"]["before"], group["percent_of_time"]["before"]) == (7500000, 75)

    hardware = sampled(program, [], events=s.intel_events())
    hardware.sample(HEAP, HITM)
    for pair in (mixed, hardware), (hardware, mixed):
        assert perf.run("c2c", "diff", *pair, ok=False).returncode == 2


def test_hardware_samples_get_their_size(perf, program):
    rec = sampled(program, [], events=s.intel_events())
    for code, source in (LOAD, HITM), (LOCKED, HITM), (LOCKED, STORE), (LOAD, STORE):
        rec.sample(HEAP, source, rec.base + program.symbols[f"by{CASE[code]}"])
    rec.sample(HEAP, HITM, 0x1234)
    assert perf.column(rec, "size") == [8, 4, 4, None, None]
    assert {access["size"] for access in perf.report(rec)["groups"][0]["accesses"]} == {8, 4, None}
