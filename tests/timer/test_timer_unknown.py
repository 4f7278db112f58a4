# SPDX-License-Identifier: GPL-2.0
"""Synthetic timer samples around instructions that the decoder does not know.

The bytes are put together from Intel's APX specification, as Debian 12's assembler lacks it.
A later Zydis may know them, so the true address of each is right too.
"""
import os

import pytest

import synthetic as s
from program import Program

pytestmark = pytest.mark.skipif(os.uname().machine != "x86_64", reason="needs an x86 assembler")

REGS = dict(ax=0x11000, bx=0x22000, cx=0x33000, dx=0x44000, si=0x55000, di=0x66000, bp=0x77000,
            sp=0x88000, r8=0x99000, r15=5)
# Each has the register with its address, if that is among those which are recorded.
UNKNOWN = {
    "lock add %rax,(%r16)": ("f0 d5 18 01 00", None),
    "mov (%r19),%r8": ("d5 1c 8b 03", None),
    "mov 8(%r19),%r24": ("d5 5c 8b 43 08", None),
    "mov %r16,(%r19)": ("d5 58 89 03", None),
    "lock add %r16,(%rdi)": ("f0 d5 48 01 07", "di"),
    "add %r16,%rdi": ("d5 48 01 c7", None),
    "cmpoxadd %eax,%ecx,(%rdi)": ("c4 e2 79 e0 0f", "di"),
    "vmovaps (%rax,%r17),%zmm0": ("62 f1 78 48 28 04 08", None),
    "vmovaps (%r16),%zmm0": ("62 f9 7c 48 28 00", None),
}
APX = ".byte 0xd5, 0x48, 0x01, 0xc7"
NOPS = ".fill 40, 1, 0x90"


def addresses(perf, code, labels):
    source = perf.home / "code.s"
    source.write_text(".section .note.GNU-stack\n.text\n.globl main\nmain: ret\n"
                      f".cfi_startproc; {code}; ret; .cfi_endproc\n")
    program = Program.compile(source, perf.home / "code")
    rec = s.Recording(s.timer_events())
    rec.process(100)
    base = program.load(rec, 100)
    for label in labels:
        rec.sample(0, 0, base + program.symbols[label], regs=REGS)
    return [address and int(address, 16) for address in perf.column(rec, "addr")]


@pytest.mark.parametrize("name", UNKNOWN)
def test_it_gets_no_wrong_address_and_later_code_gets_its_own(perf, name):
    code, register = UNKNOWN[name]
    before, behind, later = addresses(
        perf, f"mov (%rsi),%eax; before: nop; .byte 0x{code.replace(' ', ', 0x')}; behind: {NOPS};"
        "mov 8(%rdx),%eax; later: nop", ["before", "behind", "later"])
    assert behind in (None, REGS.get(register))
    assert (before, later) == (REGS["si"], REGS["dx"] + 8)


def test_the_next_instruction_is_not_read_out_of_step(perf):
    # These are "add %eax,%r16d" and "mov $0x38b9090,%eax". From their second byte on, they read
    # as five other instructions, of which the last is "mov (%rbx),%eax".
    code = f".byte 0xd5, 0x10, 0x01, 0xc0, 0xc7, 0xc0; .long 0x038b9090; at: {NOPS}"
    assert addresses(perf, code, ["at"]) == [None]


@pytest.mark.parametrize("way, rest", [
    (f"{APX}; je at", ""),
    (f"lea table(%rip),%rbx; jmp *(%rbx); {NOPS}; {APX}; first: nop",
     ".section .rodata; table: .long first - table, at - table; .text"),
    ("je cold", f"ret; .cfi_endproc; .cfi_startproc; cold: {APX}; jmp at"),
], ids=["jump", "table", "cold"])
def test_a_jump_behind_it_still_makes_a_join(perf, way, rest):
    code = f"{way}; {NOPS}; mov (%rsi),%eax; sure: mov (%rdi),%eax; at: nop; {rest}"
    assert addresses(perf, code, ["sure", "at"]) == [REGS["si"], None]
