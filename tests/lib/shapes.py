# SPDX-License-Identifier: GPL-2.0
"""The benchmark's synthetic recordings. A shape returns a Recording and its rounds of samples."""
import random
import struct
import subprocess
from array import array

import allocations
import real_code
from drivers import HITM, L1, LOCAL_DRAM, REMOTE_DRAM, REMOTE_HITM, STORE
from synthetic import (C2C_RECORD, CALLCHAIN, MEMORY_BLOCK, PRIVATE, Recording, intel_events,
                       timer_events)

TEXT, HOT, COLD, LARGE = 0x7f0000000000, 0x600000000000, 0x700000000000, 0x500000000000
PID, PAGE, HOT_LINES, COLD_LINES = 100, 4096, 200, 1 << 28
RUN, INTERVAL = 125, 4096
HOT_SOURCES = [HITM, HITM, REMOTE_HITM, L1, L1, STORE, STORE, STORE]
COLD_SOURCES = [LOCAL_DRAM, LOCAL_DRAM, REMOTE_DRAM, L1]
SAMPLE = struct.Struct("<IHHQIIQQQQQQQQ")
TIMER_SAMPLE = struct.Struct("<IHHQIIQQQQQ16QQ")
TIME_WORD, ADDR_WORD, PERIOD_END = 3, 4, 64
END_OF_ROUND = struct.pack("<IHH", 68, 0, 8)
USER_CONTEXT = 2**64 - 512


def server(events=None, cpus=64, nodes=2, threads=None):
    per_node = cpus // nodes or 1
    rec = Recording(events, cpus=cpus, nodes={n: range(n * per_node, min(cpus, (n + 1) * per_node))
                                              for n in range(min(nodes, cpus))})
    rec.process(PID, "bench", range(PID + 1, PID + 1 + (threads or cpus)))
    rec.mmap(PID, TEXT, 1 << 22, real_code.library(), prot=5, inode=1)
    rec.mmap(PID, HOT, 1 << 20)
    rec.mmap(PID, COLD, COLD_LINES * 64)
    return rec


def rounds(rec, samples, sample):
    """As perf record writes: a run of samples from each CPU over the same time, then a round."""
    bits, start = random.Random(2).getrandbits, rec.now + INTERVAL
    for first in range(0, samples // RUN, rec.cpus):
        yield b"".join([sample(cpu, start + i * INTERVAL + bits(12))
                        for cpu in range(min(rec.cpus, samples // RUN - first))
                        for i in range(RUN)])
        start += RUN * INTERVAL


def pebs(rec, cpu, time, ip, addr, source, weight, thread=None, extra=0):
    return SAMPLE.pack(9, 2, SAMPLE.size + extra, ip, PID,
                       PID + 1 + (cpu if thread is None else thread), time, addr,
                       1 + (source == STORE), cpu, 1000, 30 + weight, source,
                       MEMORY_BLOCK + addr % (len(rec.nodes) * MEMORY_BLOCK))


def plain(samples, cold=True, ip_bits=0, threads=None, **machine):
    rec, code = server(threads=threads, **machine), real_code.library_functions()
    bits = random.Random(1).getrandbits

    def sample(cpu, time):
        thread = bits(32) % threads if threads else cpu
        if cold and bits(1):
            return pebs(rec, cpu, time, TEXT + code[bits(16) % 500] + bits(ip_bits),
                        COLD + bits(28) * 64, COLD_SOURCES[bits(2)], bits(8), thread)
        word = bits(16) % HOT_LINES * 8 + thread % 8
        return pebs(rec, cpu, time, TEXT + code[(word + bits(1)) % 500], HOT + word * 8,
                    HOT_SOURCES[bits(3)], bits(8), thread)
    return rec, rounds(rec, samples, sample)


def again(rec, once, times):
    """The samples again and again, later and on other cold lines, which is quicker to write."""
    def copies(blocks):
        stride, rng = SAMPLE.size // 8, random.Random(3)
        for n in range(times):
            later, flip = n * len(blocks) * RUN * INTERVAL, rng.getrandbits(28) * 64
            for block in blocks:
                words = array("Q", block)
                words[TIME_WORD::stride] = array("Q", [t + later for t in words[TIME_WORD::stride]])
                words[ADDR_WORD::stride] = array("Q", [addr ^ flip if addr >= COLD else addr
                                                       for addr in words[ADDR_WORD::stride]])
                yield words.tobytes()
    return rec, copies(list(once))


def repeated(samples, times, **machine):
    return again(*plain(samples, **machine), times)


def timer(samples):
    rec, (loads, stores) = server(timer_events()), real_code.library_accesses()
    bits = random.Random(1).getrandbits

    def sample(cpu, time):
        if bits(1):
            addr, ip = COLD + bits(28) * 64, loads[bits(16) % 500]
        else:
            word = bits(16) % HOT_LINES * 8 + cpu % 8
            addr = HOT + word * 8
            ip = stores[word % 100] if bits(3) < 3 else loads[(word + bits(1)) % 500]
        return TIMER_SAMPLE.pack(9, 2, TIMER_SAMPLE.size, TEXT + ip, PID, PID + 1 + cpu, time, 0,
                                 cpu, INTERVAL, 2, *[addr] * 16, 0)
    return rec, rounds(rec, samples, sample)


def heap(samples, blocks):
    """Two allocations on each hot line, and `blocks` that cover the cold ones."""
    (rec, data), code = plain(samples), real_code.library_functions()
    rng, size = random.Random(4), COLD_LINES // blocks * 64
    stacks = [[TEXT + ip for ip in rng.sample(code, 8)] for _ in range(1000)]
    for start, length in [(HOT + n * 32, 32) for n in range(2 * HOT_LINES)] + \
                         [(COLD + n * size, size) for n in range(blocks)]:
        rec.allocation(PID, start, length, rng.choice(stacks), born=rec.now)
    return rec, data


def chains(samples, distinct, lines=20, depth=127):
    """A chain always ends in the same access. No two have more in common than by chance."""
    rec = server(intel_events(C2C_RECORD | CALLCHAIN))
    code = [TEXT + ip for ip in real_code.library_functions()]
    rng = random.Random(1)
    pool = [struct.pack(f"<{depth + 2}Q", depth + 1, USER_CONTEXT, code[n % (8 * lines)],
                        *rng.choices(code, k=depth - 1)) for n in range(distinct)]
    turns = iter(range(samples))

    def sample(cpu, time):
        n = next(turns) % distinct
        word = n % (8 * lines)
        fields = pebs(rec, cpu, time, code[word], HOT + word * 8, rng.choice(HOT_SOURCES),
                      rng.getrandbits(8), extra=len(pool[n]))
        return fields[:PERIOD_END] + pool[n] + fields[PERIOD_END:]
    return rec, rounds(rec, samples, sample)


def mappings(count, files=True, flags=PRIVATE):
    """From the top down, as the kernel places them. Half of the samples fall in them."""
    rec, code = server(), real_code.library_functions()
    bits, top = random.Random(1).getrandbits, COLD - (1 << 40)
    for n in range(count):
        rec.mmap(PID, top - n * 4 * PAGE, 2 * PAGE, f"/srv/segment-{n}" if files else "//anon",
                 flags=flags, inode=(2 + n) * files)

    def sample(cpu, time):
        word = bits(16) % HOT_LINES * 8 + cpu % 8
        addr, source = (top - bits(32) % count * 4 * PAGE + bits(7) * 64, COLD_SOURCES[bits(2)]) \
            if bits(1) else (HOT + word * 8, HOT_SOURCES[bits(3)])
        return pebs(rec, cpu, time, TEXT + code[word % 500], addr, source, bits(8))
    return rec, rounds(rec, 5 * count, sample)


def code_addresses(count):
    """Each sample is from another byte of the C library, and so is a row of the report."""
    rec, rng = server(), random.Random(1)
    first = TEXT + min(real_code.library_functions())
    ips, bits = iter(rng.sample(range(first, first + count), count)), rng.getrandbits

    def sample(cpu, time):
        return pebs(rec, cpu, time, next(ips), HOT + bits(16) % HOT_LINES * 64 + cpu % 8 * 8,
                    HOT_SOURCES[bits(3)], bits(8))
    return rec, rounds(rec, count, sample)


def large_program(samples, path):
    """Half of the hot lines are variables and half are on the heap, with code from all units."""
    if not path.exists():
        real_code.link_large(path)
    rec, rng = server(), random.Random(1)
    for offset, addr, size, is_code in real_code.segments(path):
        rec.mmap(PID, LARGE + addr // PAGE * PAGE, -((addr % PAGE + size) // -PAGE) * PAGE,
                 str(path), offset // PAGE * PAGE, 5 if is_code else 3, inode=2)
    variables = [LARGE + addr for addr in real_code.services(path)]
    code, bits = real_code.field_accesses(path), rng.getrandbits
    near = [(ip, offset) for ip, offset in code if offset < 64]
    lines = [addr // 64 * 64 + 64 for addr in rng.sample(variables, HOT_LINES // 2)] + \
        [HOT + n * 256 for n in range(HOT_LINES // 2)]
    hot = [(line + offset, ip) for line in lines for ip, offset in rng.sample(near, 8)]

    def sample(cpu, time):
        if bits(1):
            ip, offset = rng.choice(code)
            return pebs(rec, cpu, time, LARGE + ip, rng.choice(variables) + offset,
                        COLD_SOURCES[bits(2)], bits(8))
        addr, ip = hot[bits(16) % HOT_LINES * 8 + cpu % 8]
        return pebs(rec, cpu, time, LARGE + ip, addr, HOT_SOURCES[bits(3)], bits(8))
    return rec, rounds(rec, samples, sample)


def compressed(rec, data):
    """As perf record -z: a record holds at most 64 KiB, and the ends of rounds are outside."""
    rec.extra_features[27] = rec.pack("5I", 0, 1, 1, 1, 1 << 20)

    def compress(block):
        packed = subprocess.run(["zstd", "-1c"], input=block, check=True,
                                capture_output=True).stdout
        pieces = [packed[at:at + 60000] for at in range(0, len(packed), 60000)]
        return b"".join(rec.record(83, rec.pack("Q", len(piece)) + piece + bytes(-len(piece) % 8))
                        for piece in pieces)
    return rec, map(compress, data)


def stream(file, rec, data, head=None):
    file.write((head or rec.pipe_head()) + b"".join(rec.records))
    for block in data:
        file.write(block + END_OF_ROUND)


def write(path, rec, data):
    with open(path.with_suffix(".tmp"), "wb") as file:
        stream(file, rec, data, rec.head(0))
        size = file.tell() - len(rec.head(0))
        file.write(rec.tail(size) + (allocations.pack(rec.allocations) if rec.allocations else b""))
        file.seek(0)
        file.write(rec.head(size))
    path.with_suffix(".tmp").rename(path)
