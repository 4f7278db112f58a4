# SPDX-License-Identifier: GPL-2.0
"""Programs and debug files with seeded damage, and recordings that make perf read all of them."""
import re
import struct
from pathlib import Path

import synthetic as s
from drivers import HITM, STORE
from program import Program, output
from workloads import HEAP

# The sections that perf reads. The others are only tried through their headers.
READ = re.compile(r"\.(debug_|symtab|strtab|shstrtab|dyn|rela|plt|note\.gnu\.b|gnu_debuglink"
                  r"|text|eh_frame)")
SPLIT = "split"
BUILDS = [("names.c", ""), ("names.cc", "-O2"), ("names.cc", "-gdwarf-4 -fdebug-types-section"),
          ("names.c", "-gz -no-pie"), ("counters.c", "-O2 -shared -fPIC"), ("names.c", SPLIT),
          ("pointers.c", "-O0"), ("server.cc", "-O2"), ("walks.c", "-O2")]


def sections(data):
    """The name, offset and size of each section of a 64-bit file, and where its header is."""
    table, size, count, names = struct.unpack_from("=Q10xHHH", data, 40)
    headers = [(*struct.unpack_from("=I20xQQ", data, at), at)
               for at in range(table, table + size * count, size)]
    return {data[headers[names][1] + name:].split(b"\0", 1)[0].decode(): rest
            for name, *rest in headers}


def damage(rng, data):
    """Picks a part and then a byte, since the parts that describe the others are small."""
    known = sections(data)
    read = [place for name, place in known.items() if READ.match(name) and place[1]]
    segments, size, count = struct.unpack_from("=Q14xHH", data, 32)
    kinds = [[(0, 64)], [(segments, size * count)], [(at, 64) for *_, at in known.values()],
             *[[(at, 64) for *_, at in read]] * 3, *[[place[:2] for place in read]] * 6]
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 4])):
        start, size = rng.choice(rng.choice(kinds))
        for _ in range(rng.choice([1, 1, 2, 4, 16])):
            at = min(start + rng.randrange(size), len(data) - 1)
            data[at] = rng.choice([data[at] ^ 1 << rng.randrange(8), rng.randrange(256), 0, 255])
    return data[:rng.randrange(len(data))] if rng.random() < 0.03 else data


def touching_everything(program, path):
    """Two threads in each function, on each variable, with call chains for the inline frames."""
    rec = s.Recording(s.intel_events(s.C2C_RECORD | s.CALLCHAIN))
    rec.process(100, threads=[101, 102])
    base = program.load(rec, 100, path=path)
    symbols = re.findall(r"^(\w+) (\w+) (\w) ", output("nm", "-S", program.path), re.M)
    code, data = ([base + int(start, 16) + int(size, 16) * part // 4
                   for start, size, kind in symbols if kind in kinds for part in range(4)]
                  for kinds in ("tTW", "bBdDrRV"))
    for i in range(2 * max(len(code), len(data))):
        ip = code[i % len(code)]
        rec.sample(data[i // 2 % len(data)], STORE if i % 3 == 2 else HITM, ip, tid=101 + i % 2,
                   chain=[ip])
    return rec.bytes()


def at_every_instruction(program, path, timer):
    """On the heap, where the decoder and the types of pointers have to do the work."""
    rec = s.Recording(s.timer_events() if timer else None)
    rec.process(100, threads=[101, 102])
    rec.mmap(100, HEAP, 4096, "[heap]")
    base = program.load(rec, 100, path=path)
    listing = output("objdump", "-d", "-j", ".text", "--no-show-raw-insn", program.path)
    for i, address in enumerate(re.findall(r"^ *(\w+):\t", listing, re.M)[:600]):
        rec.sample(HEAP + i % 32 * 8, STORE if i % 3 == 2 else HITM, base + int(address, 16),
                   tid=101 + i % 2, cpu=i % 2, regs=dict.fromkeys(s.X86_REGS, HEAP + i % 32 * 8))
    return rec.bytes()


class Fixture:
    """Its files go into a directory whose name is as long as that of the original's."""

    def __init__(self, directory, source, flags):
        directory.mkdir()
        self.directory = directory
        program = Program.compile(source, directory / "prog", *flags.replace(SPLIT, "").split())
        self.recordings = [touching_everything(program, program.path)] + [
            at_every_instruction(program, program.path, timer) for timer in (False, True)]
        if flags == SPLIT:
            output("objcopy", "--only-keep-debug", program.path, program.path + ".debug")
            output("objcopy", "-S", f"--add-gnu-debuglink={program.path}.debug", program.path)
        self.files = {path.name: path.read_bytes() for path in sorted(directory.iterdir())}

    def write_damaged(self, rng, directory):
        """Returns a recording of the damaged copy."""
        directory.mkdir()
        victim = rng.choice(list(self.files))
        for name, data in self.files.items():
            (directory / name).write_bytes(damage(rng, data) if name == victim else data)
        assert len(bytes(directory)) == len(bytes(self.directory))
        return rng.choice(self.recordings).replace(bytes(self.directory), bytes(directory))


def fixtures(directory):
    return [Fixture(Path(directory) / f"build-{i:02}", *build) for i, build in enumerate(BUILDS)]
