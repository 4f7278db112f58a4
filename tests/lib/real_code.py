# SPDX-License-Identifier: GPL-2.0
"""The code that the benchmark's synthetic recordings point into."""
import random
import re
import subprocess
import tempfile
from pathlib import Path

from program import SOURCES, output

DWARF_BYTES = 120e6


def library():
    return re.search(r"=> (\S*/libc\.so\S*)", output("ldd", "/bin/sh"))[1]


def library_functions():
    """An offset in each of 500 of the C library's functions."""
    starts = {int(at, 16) for at in re.findall(r"^(\w+) T ", output("nm", "-D", library()), re.M)}
    return [start + 1 for start in random.Random(0).sample(sorted(starts), 500)]


def library_accesses():
    """Where the timer would sample 500 of its loads through one register, and 100 such stores."""
    code = output("objdump", "-d", "--no-show-raw-insn", library())
    return [[int(at, 16) for at in random.Random(0).sample(re.findall(
        rf"\t{pattern}\n +(\w+):", code), count)] for pattern, count in (
            (r"mov +\(%r(?:bx|1\d)\),%[re][acd][xi]", 500), (r"mov +%r\w+,\(%rbx\)", 100))]


def dwarf_bytes(path):
    return sum(map(int, re.findall(r"^\.debug_\w+ +(\d+)", output("size", "-A", path), re.M)))


def link_large(path):
    """A C++ library with about DWARF_BYTES of DWARF, from one run of the compiler."""
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        first = Path(scratch, "first.o")
        subprocess.run(["g++", "-std=c++17", "-O2", "-g", "-fPIC", "-c", SOURCES / "templates.cpp",
                        "-o", first], check=True)
        copies = [Path(scratch, f"{n}.o") for n in range(int(DWARF_BYTES / dwarf_bytes(first)) + 1)]
        for n, copy in enumerate(copies):
            copy.write_bytes(first.read_bytes().replace(b"unit000", b"unit%03d" % n))
        subprocess.run(["g++", "-shared", *copies, "-o", path], check=True)


def segments(path):
    """Each one's offset in the file, address, size, and whether it is code."""
    return [(int(offset, 16), int(addr, 16), int(size, 16), "E" in flags)
            for offset, addr, size, flags in re.findall(
                r"LOAD +(\w+) (\w+) \w+ \w+ (\w+) (...)", output("readelf", "-lW", path))]


def services(path):
    return [int(at, 16)
            for at in re.findall(r"^(\w+) . _ZN7unit\d+service", output("nm", path), re.M)]


def field_accesses(path):
    """The instructions that go through a pointer, each with its displacement."""
    code = output("objdump", "-d", "--no-show-raw-insn", path)
    return [(int(at, 16), int(offset or "0", 16)) for at, offset in re.findall(
        r"^ +(\w+):\tmov +(0x\w\w?)?\(%r(?:bx|di|bp|1\d)\),", code, re.M)]
