# SPDX-License-Identifier: GPL-2.0
"""The programs of programs/misses/, and what is true of each by construction."""
import random
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from drivers import LOCAL_DRAM
from program import SOURCES, Program, output
from synthetic import Recording

DATA = 0x7f0000001000
# By suffix, each compiler, and then its flags for the program and for the twin.
COMPILERS = {
    ".c": (["gcc", "clang"], "-g -O2 -lm", "-DMENDED"),
    ".cc": (["g++", "clang++"], "-g -O2", "-DMENDED"),
    ".rs": (["rustc"], "-g -O", "--cfg mended"),
    ".f90": (["gfortran"], "-g -O2 -cpp", "-DMENDED"),
    ".go": (["go"], "", ""),
}


def data_size():
    """As in large.h."""
    sizes = Path("/sys/devices/system/cpu/cpu0/cache").glob("index*/size")
    return max([128 << 20] + [int(size.read_text().strip("K\n")) << 12 for size in sizes])


@dataclass(frozen=True)
class Missing:
    source: str
    # Any of these kinds is right for the top finding.
    kinds: str
    # A pattern for its name, type or fields.
    subject: str = ""
    stride: int | None = None
    # A kind that the advice does not claim to mend.
    stays: str = ""

    @property
    def path(self):
        return SOURCES / "misses" / self.source

    @property
    def compilers(self):
        return COMPILERS[self.path.suffix][0]

    @property
    def lines(self):
        lines = enumerate(self.path.read_text().splitlines(), 1)
        return [f"{self.source}:{n}" for n, line in lines if re.search(r"misses( \*/)?$", line)]

    def build(self, directory, compiler=None, mended=False, flags=""):
        """Returns the command that runs it."""
        compiler, out = compiler or self.compilers[0], Path(directory, "program")
        _, usual, twin = COMPILERS[self.path.suffix]
        start = [compiler] + ["build", "-ldflags=-B=0x0123456789abcdef"] * (compiler == "go")
        subprocess.run([*start, "-o", out, self.path, *f"{usual} {twin * mended} {flags}".split()],
                       check=True)
        return [out] + [str(data_size())] * (self.path.suffix not in (".c", ".cc")) + \
            ["mended"] * (mended and compiler == "go")

    def faults(self, found):
        """What is wrong with a finding."""
        words = " ".join([found["name"], found["type"] or "", *found["fields"]])
        return [f"{key} is {found[key]}" for key, is_right in (
            ("kind", found["kind"] in self.kinds.split()),
            ("stride", found["stride"] == self.stride),
            ("srcline", found["srcline"] in self.lines), ("name", re.search(self.subject, words)))
            if not is_right]

    def repeats(self, findings):
        """Whether a twin still has the finding. Its set-up code may have one of its own."""
        kinds = set(self.kinds.split()) - {self.stays}
        return any(f["kind"] in kinds and f["percent"] > 10 for f in findings)


PROGRAMS = [
    Missing("orders.c", "sparse_struct", r"order\.cents", 192),
    # clang multiplies the index with a mask, which hides the type and leaves the pointer's name.
    Missing("sessions.c", "scattered_fields",
            r"session\.state session\.quota session\.expiry|sessions\[\]"),
    Missing("columns.c", "large_stride", "image|scan", 8192),
    Missing("transpose.c", "large_stride", "from|transpose", 6400),
    Missing("jobs.c", "pointer_chase", r"job\.next"),
    Missing("probes.c", "random_access", "table"),
    Missing("passes.c", "streaming", "checksum", 8),
    # The buckets are found at random, and their nodes by a short chase.
    Missing("book.cc", "pointer_chase random_access", "^std::unordered_map<int, Order> ",
            stays="random_access"),
    Missing("bodies.rs", "sparse_struct", r"Body\.mass", 256),
    Missing("trails.go", "pointer_chase", r"stop\.next"),
    Missing("norms.f90", "large_stride", r"\ba\b|row_sums", 8000),
]
OTHERWISE = Missing("busy-otherwise.c", "")


class Hardware:
    """A synthetic recording, without registers, of the loads on a C program's marked lines."""

    def __init__(self, case, directory, compiler="gcc", **machine):
        self.case, self.rng = case, random.Random(1)
        self.program = Program(case.build(directory, compiler, flags="-Wl,--build-id")[0])
        self.rec = Recording(nodes={0: range(4)}, **machine)
        self.rec.process(100, threads=[101, 102])
        self.rec.mmap(100, DATA - 4096, 1 << 33)
        base = self.program.load(self.rec, 100)
        self.loads = [base + at for at in sorted(self.find_loads())]

    def find_loads(self):
        code = output("objdump", "-dl", "--no-show-raw-insn", self.program.path)
        jumps = [(int(to, 16), int(at, 16))
                 for at, to in re.findall(r"^ +(\w+):\tj\w+ +(\w+) ", code, re.M)]
        line, loads = None, []
        for text in code.splitlines():
            line = Path(text.split()[0]).name if text.startswith("/") else line
            load = re.match(r" +(\w+):\t(?!lea|nop|cs|data|mov\w* +%).*\(%r(?!ip|sp)", text)
            if load and line in self.case.lines:
                loads.append(int(load[1], 16))

        # What is left over from an unrolled loop runs too seldom to be sampled.
        loops = [{load for load in loads if to <= load <= at} for to, at in jumps]
        return {load for loop in loops if not any(set() < other < loop for other in loops)
                for load in loop}

    def access(self, addr, source, **fields):
        self.rec.sample(addr, source, self.rng.choice(self.loads), **fields)

    def sample(self, count, source=LOCAL_DRAM, **fields):
        """They go over 128 MiB: in order, down columns, or at random."""
        size, stride = 128 << 20, self.case.stride
        for n in range(count):
            at = self.rng.randrange(size)
            at = (n * size + at) // count if stride else at
            at -= at % (stride or 256)
            if self.case.kinds == "large_stride":
                at = self.rng.randrange(0, size, stride) + n * 8 % stride
            self.access(DATA + at, source, **fields)
        return self.rec
