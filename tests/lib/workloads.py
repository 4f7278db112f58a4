# SPDX-License-Identifier: GPL-2.0
"""Synthetic workloads that several tests share, and a plain model of what they count."""
import random
from collections import Counter, defaultdict

from drivers import HITM, L1, LLC_MISSES, PLACE_OF, PLACES, REMOTE_DRAM, STORE
from synthetic import Recording

HEAP, TEXT = 0x10000000, 0x400000

MODES = {
    "tot": ["lcl_hitm", "rmt_hitm"], "lcl": ["lcl_hitm"], "rmt": ["rmt_hitm"],
    "miss": ["lcl_dram", "rmt_dram"], "all": ["loads"],
    "mem": ["lcl_dram", "rmt_dram", "cxl", "pmem", "llc_miss"],
}


def counts(samples):
    total = Counter()
    for sample in samples:
        total["samples"] += 1
        total["loads" if sample["src"] & 2 else "stores"] += 1
        total["llc_miss"] += sample["src"] in LLC_MISSES
        if sample["src"] & 2:
            total[PLACE_OF[sample["src"]]] += 1
    total["load_hit"] = sum(total[place] for place in PLACES[:4])
    total["load_miss"] = total["lcl_dram"] + total["rmt_dram"]
    return total


def json_counts(samples):
    total = counts(samples)
    return {key: total[key] for key in
            ["samples", "loads", "stores", "load_hit", "load_miss", *PLACES]}


def count(samples, mode):
    total = counts(samples)
    return sum(total[key] for key in MODES[mode])


def grouped(samples, key):
    groups = defaultdict(list)
    for sample in samples:
        groups[key(sample)].append(sample)
    return groups


def ranked(samples, mode, size=64):
    """(address, samples) of each block that counts: the highest count, then the lowest address."""
    blocks = grouped(samples, lambda sample: sample["addr"] & -size).items()
    return sorted((block for block in blocks if count(block[1], mode)),
                  key=lambda block: (-count(block[1], mode), block[0]))


def on_heap(**options):
    rec = Recording(**options)
    rec.process(100, threads=range(101, 109))
    rec.mmap(100, TEXT, 0x10000, "/nonexistent/prog", prot=5, inode=1)
    rec.mmap(100, HEAP, 1 << 28, "[heap]")
    return rec


def scattered(seed, samples=1500, lines=120, **options):
    """Every encoding, over lines of very different heat."""
    rng, rec, sources = random.Random(seed), on_heap(**options), [*PLACE_OF, *[STORE] * 10]
    for i in range(samples):
        offset, cpu = int(rng.random() ** 3 * lines) * 64 + 8 * rng.randrange(3), rng.randrange(4)
        rec.sample(HEAP + offset, rng.choice(sources), TEXT + 16 * rng.randrange(3), tid=101 + cpu,
                   cpu=cpu, weight=rng.randrange(1, 900), phys=rec.physical(0, offset),
                   chain=[TEXT + 0x100])
        if i % 100 == 99:
            rec.round()
    return rec


def counting(program, stride=16, base=0x555500000000, steps=40, period=1000, **options):
    """counters.c: false sharing on slots unless they are a line apart, and true on finished."""
    rec = Recording(**options)
    rec.process(100, "counters", range(101, 105))
    base = program.load(rec, 100, base)

    def sample(thread, function, variable, offset, source):
        rec.sample(base + program.symbols[variable] + offset, source, tid=101 + thread, cpu=thread,
                   ip=base + program.symbols[function], phys=rec.physical(1, offset), period=period)

    for step in range(steps):
        for thread in range(4):
            for source in HITM if stride < 64 else L1, STORE:
                sample(thread, "tally", "slots", thread * stride, source)
            sample(thread, "work", "finished", 0, STORE if step % 2 else HITM)
            sample(thread, "scan", "table", 4096 * (4 * step + thread), REMOTE_DRAM)
    return rec


def many_rows(counters):
    """More rows than are made at once. The line of `slots` has them, and `finished` has one."""
    rec = Recording()
    rec.process(100)
    base = counters.load(rec, 100)
    for n in range(52000):
        rec.sample(base + counters.symbols["slots"] + n % 8 * 8, HITM, 0x7000000 + n)
    for _ in range(1000):
        for source in HITM, STORE:
            rec.sample(base + counters.symbols["finished"], source,
                       base + counters.symbols["tally"])
    return rec
