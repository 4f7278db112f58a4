# SPDX-License-Identifier: GPL-2.0
"""Synthetic runs for perf c2c diff to compare."""
import synthetic as s
from drivers import HITM, L1, STORE
from workloads import HEAP, on_heap


def changes(diff):
    return [(group["name"], group["change"]) for group in diff["groups"]]


def hitting(program, *hits, base=0x555500000000, **options):
    """Each hit is (variable or address, offset, function, HITMs)."""
    rec = on_heap(**options)
    rec.mmap(100, 0x30000000, 1 << 20, "/data/ring", flags=s.SHARED, inode=5)
    base = program.load(rec, 100, base)
    for place, offset, function, times in hits:
        address = base + program.symbols[place] if isinstance(place, str) else place
        for i in range(times):
            rec.sample(address + offset, HITM, base + program.symbols[function], tid=101 + i % 2)
    rec.sample(HEAP, L1, time=2 * 10**9)
    return rec


def run_of(rng, rates, period):
    """Poisson samples of a workload with a number of events for each file."""
    rec = on_heap()
    for i, events in enumerate(rates):
        rec.mmap(100, HEAP + 4096 * i, 4096, f"/data/{i}", flags=s.SHARED, inode=10 + i)
        done = 0
        while True:
            interval = period(rng)
            done += rng.expovariate(1) * interval
            if done > events:
                break
            rec.sample(HEAP + 4096 * i, HITM, period=interval)
        rec.sample(HEAP + 4096 * i, STORE)
    return rec
