# SPDX-License-Identifier: GPL-2.0
"""The ways that only large or awkward synthetic recordings take, against stock perf."""
import random
import subprocess

import pytest

import bench_shapes as shapes
import synthetic as s
from drivers import HITM, STOCK_IS_RIGHT
from test_stock import ANON, KERNEL_TEXT, TEXT, comparable, same_report

IN_KERNEL, IN_USER, IN_HYPERVISOR, NO_CONTEXT = (2**64 - n for n in (128, 512, 32, 7))


def peak_mib(perf, *args):
    done = subprocess.run(["/usr/bin/time", "-f", "%M", perf.program, *args], env=perf.env,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return int(done.stderr.split()[-1]) / 1024


@pytest.mark.parametrize("order", ["caller", "callee"])
def test_chains_with_contexts_and_at_the_limit_of_depth(perf, stock, counters, order):
    rng, rec = random.Random(1), s.Recording(s.intel_events(s.C2C_RECORD | s.CALLCHAIN))
    rec.kernel()
    rec.process(100)
    rec.mmap(100, TEXT, 0x4000, counters.path, prot=5, inode=1)
    code = [TEXT + counters.symbols[f] for f in ("tally", "drop", "scan")] + [KERNEL_TEXT + 8]
    for n in range(120):
        chain = rng.choices(code, k=rng.choice([0, 1, 3, 126, 127, 128]))
        for context in rng.choices([IN_KERNEL, IN_USER, IN_HYPERVISOR, NO_CONTEXT], [8, 8, 1, 1],
                                   k=rng.randrange(3)):
            chain.insert(rng.randrange(len(chain) + 1), context)
        rec.sample(ANON + n % 16 * 8, HITM, code[0], chain=chain)
    same_report(perf, stock, *comparable(perf, rec), f"--call-graph=graph,0,{order}")


def test_more_rows_than_are_made_at_once(perf, stock):
    """One line is on all nodes, so that a row's "0,2,4" widens the column for every line."""
    rng = random.Random(1)
    rec = s.Recording(s.intel_events(s.C2C_RECORD | s.CALLCHAIN), cpus=5,
                      nodes={n: [n] for n in range(5)})
    rec.process(100)
    rec.mmap(100, ANON, 0x4000)
    for n in range(62000):
        rec.sample(ANON + rng.randrange(320) * 8, rng.choice([HITM, *STOCK_IS_RIGHT[:1]]),
                   TEXT + rng.randrange(3000), cpu=n % 5, weight=rng.randrange(500),
                   phys=rec.physical(1), chain=[TEXT + n % 3] * (n % 10 == 0))
    for n in range(100):
        rec.sample(ANON + 0x3000, HITM, TEXT + n % 5 % 2, phys=rec.physical(n % 5))
    same_report(perf, stock, *comparable(perf, rec), "--no-source")


@pytest.mark.parametrize("seed", range(3))
def test_many_maps_in_any_order(perf, seed):
    rng, rec, owners, expected = random.Random(seed), s.Recording(), {}, []
    rec.process(100)
    pages = [*range(3000, 2000, -2), *rng.choices(range(4000), k=500), *range(4000, 4600, 3)]
    for n, page in enumerate(pages):
        size = rng.choice([1, 1, 2, 5])
        rec.mmap(100, ANON + page * 4096, size * 4096, f"/data/{n}", inode=1 + n)
        owners.update({page + i: f"/data/{n}" for i in range(size)})
        for sampled in page, rng.choice(list(owners)):
            rec.sample(ANON + sampled * 4096, HITM)
            expected.append(owners[sampled])
    assert perf.column(rec, "data_dso") == expected


def test_compressed_rounds_are_not_kept(perf):
    small, large, plain = (perf.home / name for name in ("small", "large", "plain"))
    shapes.write(plain, *shapes.plain(40000, cpus=16))
    shapes.write(small, *shapes.compressed(*shapes.plain(40000, cpus=16)))
    assert perf.dump(small).out == perf.dump(plain).out

    # 53 MB unpacked, and a quarter of that in the file.
    shapes.write(large, *shapes.compressed(*shapes.repeated(40000, 15)))
    grown = [peak_mib(perf, "mem", "report", "-D", "-i", path) for path in (small, large)]
    assert grown[1] - grown[0] < 35
