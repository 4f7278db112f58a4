# SPDX-License-Identifier: GPL-2.0
"""Compiles the programs in programs/, and maps them in a recording as Linux would."""
import os
import re
import subprocess
from pathlib import Path

SOURCES = Path(__file__).parents[1] / "programs"
PAGE = 4096


def output(*command):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout


def page_up(address):
    return -(-address // PAGE) * PAGE


class Program:
    def __init__(self, path):
        self.path = str(path)
        headers = output("readelf", "-lnW", self.path)
        self.movable = "DYN (" in headers
        self.build_id = bytes.fromhex(re.search(r"Build ID: (\w+)", headers)[1])
        self.segments = [
            ([int(n, 16) for n in numbers.split()], flags) for numbers, flags in
            re.findall(r"LOAD +((?:0x\w+ +){5})([RWE ]{3})", headers)]
        self.symbols = {name: int(address, 16) for address, name in re.findall(
            r"^(\w+) \w (.*)$", output("nm", "-C", self.path), re.M)}

    @classmethod
    def compile(cls, source, path, *flags, compiler=None):
        compiler = compiler or ("g++" if str(source).endswith(".cc") else "gcc")
        subprocess.run([compiler, "-g", "-O1", "-pthread", "-Wl,--build-id", "-Wall", "-Werror",
                        SOURCES / source, "-o", path, *flags], check=True)
        return cls(path)

    def source_line(self, address):
        return os.path.basename(output("addr2line", "-e", self.path, hex(address)).split()[0])

    def listing(self, *functions):
        """The text of each of their instructions, by address."""
        text = "".join(output("objdump", f"--disassemble={function}", "--no-show-raw-insn",
                              self.path) for function in functions)
        return {int(at, 16): insn for at, insn in re.findall(r"^ +(\w+):\t(.*)$", text, re.M)}

    def load(self, recording, pid, base=0x555500000000, path=None, data=True):
        """Returns what is added to the file's addresses."""
        base = base if self.movable else 0
        for (offset, address, _, in_file, in_memory), flags in self.segments:
            start, end = address - address % PAGE, page_up(address + in_file)
            if data or "E" in flags:
                recording.mmap(pid, base + start, end - start, path or self.path,
                               offset - address % PAGE, 1 | 2 * ("W" in flags) | 4 * ("E" in flags),
                               build_id=self.build_id)
            if data and address + in_memory > end:
                recording.mmap(pid, base + end, page_up(address + in_memory) - end)
        return base
