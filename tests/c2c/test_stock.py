# SPDX-License-Identifier: GPL-2.0
"""Byte for byte against stock perf, on seeded random recordings that it counts rightly."""
import itertools
import random

import pytest

import synthetic as s
import tables
from against_stock import ANON, KERNEL_TEXT, SHARED_FILE, TEXT, comparable, same_report
from real_code import library as c_library, library_functions
from drivers import HITM, STOCK_IS_RIGHT


def machine(seed, programs, chains=False):
    """Processes that map, remap, fork, exec and exit, written as runs for each CPU."""
    rng = random.Random(seed)
    rec = s.Recording(s.intel_events(s.C2C_RECORD | s.CALLCHAIN * chains), cpus=6,
                      nodes={0: [0, 1], 1: [2, 3], 2: [4, 5]}, order=rng.choice("<<>"))
    rec.kernel()
    threads, tids, inodes = {}, itertools.count(200), itertools.count(10)

    def start(pid):
        index = rng.randrange(len(programs))
        rec.comm(pid, pid, f"prog{index}", execs=True)
        rec.mmap(pid, TEXT, 0x4000, programs[index].path, prot=5, inode=1 + index)
        rec.mmap(pid, SHARED_FILE + pid * 0x10000, 0x2000, "/dev/shm/ring", flags=s.SHARED, inode=9)
        rec.mmap(pid, ANON, 0x4000)
        threads[pid] = pid

    def change():
        tid = rng.choice(list(threads))
        pid, kind, new = threads[tid], rng.randrange(6), next(tids)
        if kind < 2:
            threads[new] = pid if kind else new
            rec.fork(threads[new], new, pid, tid)
        elif kind == 2:
            start(pid)
        elif kind == 3:
            rec.mmap(pid, ANON + 0x1000, 0x1000, f"/data/{new}", inode=next(inodes))
        elif kind == 4:
            rec.comm(pid, tid, f"renamed-{new}")
        elif tid != pid:
            rec.exit(pid, tid)
            del threads[tid]

    def sample(cpu, time):
        tid = rng.choice(list(threads))
        pid, mode = threads[tid], rng.choice([s.USER] * 6 + [s.KERNEL])
        code = [TEXT + programs[0].symbols[f] for f in ("tally", "drop", "scan")] + [0x1234]
        areas = [ANON, ANON + 0x1000, SHARED_FILE + pid * 0x10000, 0x5000, TEXT]
        if mode == s.KERNEL:
            code, areas = [KERNEL_TEXT + 0x100], [KERNEL_TEXT + 0x8000, 0xffff888000000000]
        offset = int(rng.random() ** 4 * 40) * 64 + rng.choice([0, 8, 60])
        rec.sample(rng.choice(areas) + offset, rng.choice(STOCK_IS_RIGHT), rng.choice(code), pid,
                   tid, cpu, rng.randrange(500), time=time, mode=mode, period=rng.randrange(1, 999),
                   phys=rng.choice([0, rec.physical(rng.randrange(3), offset)]),
                   chain=rng.choices(code, k=rng.randrange(4)))

    start(100)
    start(101)
    for _ in range(rng.choice([3, 40, 100])):
        change()
        begin = rec.now
        for cpu in range(6):
            for time in sorted(rng.choices(range(begin + 1, begin + 20), k=rng.randrange(25))):
                sample(cpu, time)
        rec.round()
    return rec


OPTIONS = ["", "-d lcl -N", "-d rmt -NN", "-d peer -N", "-c tid", "-c pid,iaddr", "-c dso -NN",
           "-c tid,iaddr --double-cl", "--show-all", "--show-all -d rmt --full-symbols --no-source"]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("options", OPTIONS)
def test_c2c(perf, stock, counters, padded, seed, options):
    same_report(perf, stock, *comparable(perf, machine(seed, [counters, padded])), *options.split())


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("options", ["", "-g", "--call-graph=flat,0,callee -c tid",
                                     "--call-graph=fractal", "--call-graph=none"])
def test_call_chains(perf, stock, counters, padded, seed, options):
    rec = machine(seed, [counters, padded], chains=True)
    same_report(perf, stock, *comparable(perf, rec), *options.split())


@pytest.mark.parametrize("options", ["", "-c tid -N", "--show-all"])
def test_arm_spe(perf, stock, options):
    rng, rec = random.Random(1), s.SpeRecording()
    rec.process(100, threads=[101, 102])
    rec.mmap(100, ANON, 0x4000)
    for _ in range(500):
        rec.access(ANON + 8 * rng.randrange(90), rng.choice([0, 8, 9, 10, 11, 12, 14]),
                   rng.random() < 0.3, tid=rng.randrange(100, 103), cpu=rng.randrange(4),
                   weight=rng.randrange(300), phys=rec.physical(rng.randrange(2)))
    same_report(perf, stock, rec.finish(), *options.split())


@pytest.mark.parametrize("seed", range(8))
def test_dump_without_the_event(perf, stock, counters, padded, seed):
    path, *options = comparable(perf, machine(seed, [counters, padded]))
    ours = perf.dump(path, "-F", "-event", "-p", *options).out.splitlines()
    theirs = stock.dump(path, "-p", "-x", " ").out.splitlines()
    assert [row.split("[kernel")[0] for row in ours] == [row.split("[kernel")[0] for row in theirs]
    assert len(ours) > 1


@pytest.mark.parametrize("seed", range(3))
def test_dump_names_every_byte_of_a_library_as_stock_does(perf, stock, seed):
    rng, rec = random.Random(seed), s.Recording()
    library, functions = c_library(), library_functions()
    rec.process(100)
    rec.mmap(100, SHARED_FILE, max(functions) + 1, library, prot=5, inode=1)
    around = [start + i for start in rng.sample(functions, 30) + [max(functions)]
              for i in range(-150, 150)]
    for offset in rng.sample(around, len(around)):
        rec.sample(ANON, HITM, ip=SHARED_FILE + offset)
    ours = perf.dump(rec, "-F", "-event").out.splitlines()
    assert ours[2:] == stock.dump(rec).out.splitlines()[2:]
    assert len({row.split()[-1] for row in ours}) > 30


@pytest.mark.parametrize("seed", range(8))
def test_order_of_delivery(perf, stock, counters, seed):
    path = machine(seed, [counters]).write(perf.home / "in")
    ours, theirs = (p.run("script", "-i", path, "-F", "tid,cpu,time,addr", "--ns",
                          "-k", "/dev/null",
                          "--show-task-events", "--show-round-events").out for p in (perf, stock))
    assert ours == theirs and "SAMPLE" not in ours and "FINISHED_ROUND" in ours


@pytest.mark.parametrize("name", ["coffee-lake-loads-stores", "skylake-server-system-wide"])
def test_real_hardware(perf, stock, recordings, name):
    same_report(perf, stock, recordings / f"{name}.data", "--show-all", "-k", "/dev/null",
                "--no-source")


@pytest.mark.parametrize("order", itertools.permutations(range(3)))
@pytest.mark.parametrize("identities", [
    [dict(build_id=b"a" * 20), dict(build_id=b"b" * 20), dict(inode=7)], [{}, {}, {}]])
def test_three_files_at_one_offset_are_three_lines(perf, order, identities):
    rec = s.Recording()
    rec.process(100)
    for i, identity in enumerate(identities):
        rec.mmap(100, ANON + i * 0x1000, 0x1000, f"/nonexistent/{i}", **identity)
    for i in order:
        rec.sample(ANON + i * 0x1000, HITM)
    assert len(tables.lines(perf.c2c(rec).out)) == 3
