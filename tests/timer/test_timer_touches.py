# SPDX-License-Identifier: GPL-2.0
"""What a timer sample tells beyond one address.

Synthetic samples in assembled code are checked against the x86-64 manuals and against this CPU.
"""
import os
import random
import re

import pytest

import synthetic as s
from program import Program, output
from workloads import HEAP, on_heap

pytestmark = pytest.mark.skipif(os.uname().machine != "x86_64", reason="needs an x86 assembler")

CF, ZF, SF, OF = 1, 0x40, 0x80, 0x800
REGS = dict(ax=HEAP + 0x100, bx=HEAP + 0x200, cx=3, dx=0, si=HEAP + 0x500, di=HEAP,
            sp=HEAP + 0x8000)

# The sample is at @. Then its flags, or - for a recording without, and the touches.
TOUCHES = """
@ mov %rax,8(%rdi) | 0 | store di + 8
@ mov (%rax),%rax; mov (%rax),%rax | 0 | load ax
@ imul %rcx,%rcx; mov %rax,(%rdi,%rcx,8) | 0 | store di + 72
@ mov (%rsi),%rcx; mov %rax,(%rdi,%rcx,8); mov %rax,(%rbx) | 0 | load si, store bx
@ je 1f; incq (%rdi); ret; 1: incq (%rsi) | ZF | store si
@ je 1f; incq (%rdi); ret; 1: incq (%rsi) | CF | store di
@ je 1f; incq (%rdi); ret; 1: incq (%rsi) | - |
@ cmp $3,%rcx; je 1f; incq (%rdi); ret; 1: incq (%rsi) | - | store si
@ cmp (%rbx),%rcx; je 1f; incq (%rdi); 1: incq (%rsi) | 0 | load bx
@ jp 1f; incq (%rdi); 1: incq (%rsi) | 0 |
@ cmovl %rsi,%rdi; incq (%rdi) | SF | store si
@ cmovl %rsi,%rdi; incq (%rdi) | SF + OF | store di
@ cmovl %rsi,%rdi; incq (%rdi) | - |
1: @ dec %rcx; jne 1b; mov %rax,(%rdi) | 0 | store di
@ mov $100,%ecx; 1: dec %rcx; jne 1b; mov %rax,(%rdi) | 0 |
1: @ mov (%rdi),%rdx; add $8,%rdi; dec %rcx; jne 1b | 0 | load di
@ call 1f; ret; 1: mov %rax,(%rdi) | 0 | store di
@ call *%rax; mov %rax,(%rdi) | 0 |
@ syscall; mov %rax,(%rdi) | 0 |
@ mov $1,%al; mov (%rax),%rdx | 0 |
@ mov (%rdx),%rax; mov %rax,(%rdi) | 0 |
@ vmovdqu8 %ymm16,(%rdi){%k1} | 0 |
@ mov %fs:8,%rax | 0 |
@ push %rbx; pop %rbx; mov %rax,(%rsp) | 0 | store sp
""".strip().splitlines()

# Here ! is the instruction that stalled, whose address is in %rdi. Then what the sample has.
JOINS = """
je 1f; ! lock incq (%rdi); 1: @ nop | flags=0 | yes
je 1f; ! lock incq (%rdi); 1: @ nop | flags=ZF | no
test %edx,%edx; je 1f; ! lock incq (%rdi); 1: @ nop | flags=ZF, dx=1 | yes
test %edx,%edx; je 1f; ! lock incq (%rdi); 1: @ nop | flags=ZF, dx=0 | no
cmp %rcx,%rdx; jb 1f; ! mov (%rdi),%rax; 1: @ nop | flags=0, dx=5 | yes
cmp %rcx,%rdx; jb 1f; ! mov (%rdi),%rax; 1: @ nop | flags=CF + SF, dx=1 | no
mov $1,%edx; jp 1f; mov $2,%edx; ! mov (%rdi),%rax; 1: @ nop | flags=0, dx=2 | yes
mov $1,%edx; jp 1f; mov $2,%edx; ! mov (%rdi),%rax; 1: @ nop | flags=0, dx=1 | no
! mov %rax,(%rdi); mfence; @ nop | flags=0 | yes
! mov %rax,(%rdi); mov %rax,8(%rsp); lock addl $0,-64(%rsp); @ nop | flags=ZF | yes
""".strip().splitlines()


def assembled(directory, codes, rest=""):
    source = directory / "cases.s"
    source.write_text(".section .note.GNU-stack; .text\n" + "".join(
        f".globl case{n}; .cfi_startproc; case{n}: "
        f"{code.replace('@', f'at{n}:').replace('!', f'by{n}:')}; ret; .cfi_endproc\n"
        for n, code in enumerate(codes)))
    (directory / "main.c").write_text(rest or "int main(void) {}")
    return Program.compile(source, directory / "cases", directory / "main.c")


def cells(row):
    return [cell.strip() for cell in row.split("|")]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return assembled(tmp_path_factory.mktemp("cases"), [cells(row)[0] for row in TOUCHES + JOINS])


def sampled(program, samples, with_flags=True):
    """For each case's number, its registers."""
    rec = on_heap(events=s.timer_events(regs=[*s.X86_REGS] + ["flags"] * with_flags))
    rec.base = program.load(rec, 100)
    for n, regs in samples:
        rec.sample(0, 0, rec.base + program.symbols[f"at{n}"], regs=regs)
    return rec


@pytest.mark.parametrize("row", TOUCHES)
def test_touches(perf, program, row):
    _, flags, expected = cells(row)
    rec = sampled(program, [(TOUCHES.index(row), {**REGS, "flags": eval(flags + "+0")})],
                  flags != "-")
    assert [(op, addr) for _, addr, op in perf.touches(rec)] == \
        [(op, eval(addr, {**REGS})) for op, addr in re.findall(r"(\w+) ([^,]+)", expected)]
    assert len(perf.column(rec, "ip")) == 1


@pytest.mark.parametrize("row", JOINS)
def test_flags_and_registers_tell_the_way(perf, program, row):
    _, regs, is_known = cells(row)
    n = len(TOUCHES) + JOINS.index(row)
    rec = sampled(program, [(n, {**REGS, **eval(f"dict({regs})")})])
    assert perf.rows(rec, "ip,addr") == [
        dict(ip=hex(rec.base + program.symbols[f"by{n}"]), addr=hex(HEAP)) if is_known == "yes" else
        dict(ip=hex(rec.base + program.symbols[f"at{n}"]), addr=None)]


WIDE = "rax rcx rdx rsi".split()
CONDITIONS = "o no b ae e ne be a s ns l ge le g".split()
# It leaves 16 bits that depend on all the registers, as an index.
FOLD = ("lea (%rax,%rcx,2),%rax; lea (%rdx,%rsi,2),%rdx; lea (%rax,%rdx,4),%rax;"
        "mov %rax,%rdx; shr $32,%rdx; add %edx,%eax; mov %eax,%edx; shr $16,%edx; add %edx,%eax;"
        "movzwl %ax,%eax; cmpb $0,(%rdi,%rax)")


def random_instruction(rng):
    def number():
        return rng.choice([0, 1, -1, rng.randrange(-2**31, 2**31), rng.randrange(70)])

    wide_a, wide_b = rng.choice(WIDE), rng.choice(WIDE)
    width = rng.choice("re")
    a, b = (f"%{width}{reg[1:]}" for reg in (wide_a, wide_b))
    byte = dict(zip(WIDE, "al cl dl sil".split()))
    compare = rng.choice([f"cmp {a},{b}", f"test {a},{b}", f"cmp ${number()},{b}", f"sub {a},{b}",
                          f"add {a},{b}", f"cmp %{byte[wide_a]},%{byte[wide_b]}", f"neg {b}",
                          f"cmp {a},{b}; dec {a}"])
    condition = rng.choice(CONDITIONS)
    return rng.choice([
        f"{rng.choice('mov add sub and or xor imul'.split())} {a},{b}",
        f"{rng.choice('mov add sub and or xor'.split())} ${number()},{b}",
        f"{rng.choice('inc dec neg not mul'.split())} {b}",
        f"{rng.choice('shl shr sar'.split())} {rng.choice(['%cl', f'${rng.randrange(70)}'])},{b}",
        f"imul ${number()},{a},{b}", f"lea {number()}(%{wide_a},%{wide_b},4),{b}",
        f"{rng.choice(['movsx', 'movzx'])} %{rng.choice([byte[wide_a], wide_a[1:]])},{b}",
        f"movslq %e{wide_a[1:]},%{wide_b}", "cltq", f"xchg {a},{b}" if rng.random() < .1 else "nop",
        f"{compare}; cmov{condition} {a},{b}", f"{compare}; j{condition} 1f; not {b}; 1: nop"])


def test_random_code_against_this_cpu(perf):
    rng = random.Random(23)
    codes = ["@ " + "; ".join(random_instruction(rng) for _ in range(6)) + "; " + FOLD
             for _ in range(1500)]
    starts = [{reg[1:]: rng.choice([rng.getrandbits(64), rng.randrange(3), 2**63, 2**31, 2**64 - 1])
               for reg in WIDE} for _ in codes]
    calls = "".join(f"run(case{n}, {', '.join(f'{value}UL' for value in regs.values())});"
                    for n, regs in enumerate(starts))
    program = assembled(perf.home, codes, """#include <stdio.h>
        extern char %s, table[];
        char table[1 << 16];
        static __attribute__((noinline)) void run(void *code, long a, long c, long d, long s) {
            asm volatile("call *%%%%rbx" : "+a"(a), "+c"(c), "+d"(d), "+S"(s)
                         : "b"(code), "D"(table) : "cc", "memory");
            printf("%%ld\\n", a);
        }
        int main(void) { %s }""" % (", ".join(f"case{n}[]" for n in range(len(codes))), calls))
    truth = [HEAP + int(index) for index in output(program.path).split()]

    rec = sampled(program, [(n, {**regs, "di": HEAP}) for n, regs in enumerate(starts)])
    firsts = [rec.base + program.symbols[f"at{n}"] for n in range(len(codes))]
    touches = perf.touches(rec)
    for ip, addr, _ in touches:
        n = sum(first <= ip for first in firsts) - 1
        assert addr == truth[n], (codes[n], starts[n])
    assert len(touches) > 0.8 * len(codes)


def test_a_plain_store_is_a_party_but_has_no_cost(perf):
    program = assembled(perf.home, ["imul %rax,%rax; @ mov %rax,8(%rdi)", "mov (%rdi),%rax; @ nop"])
    rec = on_heap(events=s.timer_events())
    base = program.load(rec, 100)
    for n in range(200):
        rec.sample(0, 0, base + program.symbols[f"at{n % 2}"], tid=101 + n % 2, cpu=n % 2,
                   period=250000, regs=REGS)

    (line,) = perf.report(rec)["groups"]
    assert (line["sharing"], line["percent"], line["touches"]) == ("false", 50, 100)
    assert [(access["offset"], access["count"], access["counts"]["samples"],
             access["counts"]["stores"]) for access in line["accesses"]] == \
        [(0, 25000000, 100, 0), (8, 0, 0, 100)]
    assert "seen 100 times, by following the code" in perf.c2c(rec, "--explain").out
    assert line["max_gain_percent"] == 50 and "plain store" in line["bound"]


def test_a_load_that_nothing_shows_is_not_taken_for_harmless(perf):
    """In unoptimised code the pointer goes through the stack, so no touch has it."""
    program = assembled(perf.home, [
        "lock incq 8(%rdi); @ nop", "mov (%rax),%rax; @ mov %rax,(%rsp)",
        "1: mov (%rax),%rax; @ jmp 1b"])

    def walking(case, times):
        rec = on_heap(events=s.timer_events())
        base = program.load(rec, 100)
        for n in ([0] + [case] * times) * 100:
            rec.sample(0, 0, base + program.symbols[f"at{n}"], tid=101 + bool(n), cpu=bool(n),
                       period=250000, regs=REGS)
        return rec

    assert "no line is seen to be written" in perf.c2c(walking(2, 3)).err
    said = " ".join(perf.c2c(walking(1, 3)).err.split())
    assert "75% of the time is at accesses" in said and "no line is seen to be written" not in said
    assert perf.report(walking(1, 3), "-d", "time")["groups"][0]["sharing"] == "unknown"
    assert [perf.run("c2c", "diff", "--check", walking(1, 1), walking(1, times), ok=None).returncode
            for times in (1, 3)] == [0, 2]


def test_a_long_recording_keeps_its_plain_stores(perf):
    """Few of its later samples are run forward, and the sharing begins among those."""
    program = assembled(perf.home, ["imul %rax,%rax; @ mov %rax,8(%rdi)", "mov (%rdi),%rax; @ nop"])
    rec = on_heap(events=s.timer_events())
    base = program.load(rec, 100)
    for n in range(80000):
        rec.now += 249000
        rec.sample(0, 0, base + program.symbols[f"at{n % 2}"], tid=101 + n % 2, cpu=n % 2,
                   period=500000, regs=dict(di=HEAP + 64 * (n < 70000) * (n % 2)))
    (line,) = perf.report(rec)["groups"]
    assert line["touches"] < 65536 / 2 + 500
    assert (line["sharing"], line["percent"]) == ("false", pytest.approx(100 / 16, rel=0.05))


def test_a_guessed_way_gives_no_thread_pointer(perf):
    program = assembled(perf.home, ["mov %fs:0,%rdx; @ nop", "incq %fs:-16; @ nop",
                                    "nop; 1: @ mov %fs:0,%rdx; cmp %ecx,(%rdi); jne 1b"])
    rec = sampled(program, [(0, {**REGS, "dx": HEAP + 0x1000}), (2, {**REGS, "dx": HEAP}),
                            (1, REGS)])
    assert perf.column(rec, "addr")[-1] == hex(HEAP + 0x1000 - 16)


def test_a_second_timer_adds_no_time(perf, program):
    second = s.Event(**{**vars(s.timer_events(s.TIMER_RECORD | s.ID)[0]), "name": "task-clock",
                        "config": 1})
    rec = on_heap(events=s.timer_events(s.TIMER_RECORD | s.ID) + [second])
    for n in range(20):
        rec.sample(0, 0, 0x400000, event=n % 2, period=500000)
    done = perf.c2c(rec, "-d", "time", "--group-by", "function")
    assert "5.0 ms" in done.out and "leaves out 10 samples of task-clock" in done.err
