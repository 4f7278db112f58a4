# SPDX-License-Identifier: GPL-2.0
"""Synthetic samples in compiled code, where Valgrind's trace tells what ran before what."""
import os
import re
from collections import defaultdict

import pytest

import synthetic as s
from drivers import HITM
from program import Program, output
from workloads import HEAP, on_heap

pytestmark = pytest.mark.skipif(os.uname().machine != "x86_64", reason="only x86-64 is decoded")

VALGRIND_BASE = 0x108000


def predecessors(program):
    trace = output("valgrind", "-q", "--tool=lackey", "--trace-mem=yes", "--log-fd=1", program.path)
    run = [int(address, 16) - VALGRIND_BASE * program.movable
           for address in re.findall(r"^I  (\w+),", trace, re.M)]
    before = defaultdict(set)
    for last, address in zip(run, run[1:]):
        before[address].add(last)
    return before


def blamed(perf, program, addresses, by_jump=()):
    """For a sample at each address, the instruction whose access it is given, or None.

    An indirect jump leaves its target in a register, so those by_jump have it in one."""
    rec = s.Recording(s.timer_events())
    rec.process(100, threads=[101])
    base = program.load(rec, 100)
    for address in addresses:
        regs = dict.fromkeys(s.X86_REGS, HEAP)
        if address in by_jump:
            regs["r11"] = base + address
        rec.sample(0, 0, base + address, regs=regs)
    return [row["addr"] and int(row["ip"], 16) - base for row in perf.rows(rec, "ip,addr")]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flags", ["-O1", "-O2", "-O2 -fno-pie -no-pie", "-Os -static",
                                   "-O2 -fcf-protection -Wl,-z,noseparate-code"])
def test_only_an_access_that_surely_ran_is_blamed(perf, compiler, flags):
    program = Program.compile("joins.c", perf.home / "joins", *flags.split(), "-g0",
                              compiler=compiler)
    code = program.listing("falls_through", "computed_goto", "cold_path")
    before = predecessors(program)
    after_atomic = [address for address in code
                    if any(code.get(last, "").startswith("lock") for last in before[address])]

    expected = [min(before[at]) if len(before[at]) == 1 else None for at in after_atomic]
    assert expected.count(None) >= 5 and len(set(expected)) >= 5
    by_jump = [at for at in after_atomic
               if any(re.search(r"jmp +\*%", code.get(last, "")) for last in before[at])]
    assert blamed(perf, program, after_atomic, by_jump) == expected


def assembled(perf, code, rest=""):
    (perf.home / "code.s").write_text(".section .note.GNU-stack; .text; .globl main\n"
                                      f"main: .cfi_startproc; {code}; ret; .cfi_endproc\n{rest}\n")
    return Program.compile(perf.home / "code.s", perf.home / "code")


UPDATES = "first: incq (%rsp); second: incq (%rsp); join: nop"
SWITCH = "lea table(%rip),%rdx; movslq (%rdx,%rdi,4),%rax; add %rdx,%rax; jmp *%rax; "
TABLE = ".section .rodata; table: .long join - table"
COLD_CASES = (".cfi_startproc; cold: .fill 100, 1, 0xc3; .cfi_endproc; .section .rodata; table: " +
              "".join(f".long cold + {n} - table; " for n in range(100)) + ".long join - table")


@pytest.mark.parametrize("code, rest, recovered", [
    ("je join; .fill 100000, 1, 0x90; ", "", False),
    ("je cold; ", ".cfi_startproc; cold: .fill 900, 1, 0x90; jmp join; .cfi_endproc", False),
    (SWITCH, TABLE, True),
    (SWITCH, COLD_CASES, True),
    ("je join; " + SWITCH, TABLE, False),
    ("je 1f; jmp *(%rsi); 1: " + SWITCH, TABLE, False),
    ("", ".cfi_startproc; cold: .fill 3000, 1, 0x90; jmp join; .cfi_endproc", False),
    ("", ".cfi_startproc; cold: jmp join; .cfi_endproc", False),
    ("je join; .fill 300000, 1, 0x90; ", "", False),
    ("jmp *(%rsi); ", ".data; .quad 0, join", False),
    ("call retpoline; ", "retpoline: mov %r11,(%rsp); ret", True),
], ids=["far", "long detour", "switch", "cold cases", "direct too", "by memory too",
        "another function", "a neighbour", "huge function", "pointer in the data", "retpoline"])
def test_only_a_jump_s_register_can_tell_that_it_was_not_taken(perf, code, rest, recovered):
    program = assembled(perf, code + UPDATES, rest)
    first, second, join = (program.symbols[label] for label in ("first", "second", "join"))
    assert blamed(perf, program, [second, join], [join]) == [first, None]
    assert blamed(perf, program, [join]) == [second if recovered else None]


def test_an_atomic_that_a_jump_can_skip_clears_no_line(perf):
    program = assembled(perf, """lock incq (%rdi); plain: nop
        je join; lock incq (%rdi); join: nop
        lock incq (%rdi); loop: dec %rax; jne loop
        nop; idle: dec %rax; jne idle""")

    def at(label):
        rec = on_heap(events=s.timer_events())
        base = program.load(rec, 100)
        for n in range(400):
            address = HEAP + n % 2 * (8 if label == "plain" else 64)
            rec.sample(0, 0, base + program.symbols[label if n % 8 > 1 else "plain"],
                       tid=101 + n % 2, cpu=n % 2, period=500000, regs=dict(ax=5, di=address))
        return rec

    for hidden in at("join"), at("loop"):
        report = perf.report(hidden)
        assert report["unattributed"]["causes"]["atomic_or_jump"] == 300
        assert "75% of the samples follow an atomic" in report["warnings"][0]
        for option in "--stdio", "--stats":
            err = perf.c2c(hidden, option).err
            assert "follow an atomic" in err and "Nothing to list" not in err
        for mode in "shared", "time":
            done = perf.run("c2c", "diff", "--check", "-d", mode, at("plain"), hidden, ok=False)
            assert done.returncode == 2 and "gone" not in done.out

    assert perf.report(at("idle"))["warnings"] == []
    assert "gone" in perf.run("c2c", "diff", "--check", at("plain"), at("idle")).out


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("other, expected", [("a", "a.x"), ("b", None)])
def test_a_type_must_also_hold_by_way_of_a_jump_table(perf, compiler, other, expected):
    (perf.home / "cases.c").write_text("""
        struct a { _Atomic long x; }; struct b { _Atomic long p, q; };
        volatile long sink;
        void pick(unsigned n, struct a *one, struct %s *other) {
            void *either = other;
            switch (n) {
            case 0: sink = 1; either = one; /* fall through */
            case 1: ++*(_Atomic long *)either; break;
            case 2: sink += 2; break;
            case 3: sink *= 3; break;
            case 4: sink ^= 4; break;
            case 5: sink /= 5; break;
            }
        }
        int main(void) {}""" % other)
    program = Program.compile(perf.home / "cases.c", perf.home / "prog", compiler=compiler)
    code = program.listing("pick")
    assert any(re.search(r"jmp +\*", text) for text in code.values())
    (atomic,) = (address for address, text in code.items() if text.startswith("lock"))

    rec = on_heap()
    rec.sample(HEAP, HITM, program.load(rec, 100) + atomic)
    assert perf.report(rec)["groups"][0]["accesses"][0]["field"] == expected
