# SPDX-License-Identifier: GPL-2.0
"""The ways that only large or awkward synthetic recordings take, against stock perf."""
import os
import random
import re
import resource
import shutil
import subprocess
import time
from collections import Counter
from functools import partial

import pytest

import shapes
import synthetic as s
from drivers import HITM, STOCK_IS_RIGHT, STORE
from memory_limit import least_to_start, skip_if_emulated
from against_stock import ANON, KERNEL_TEXT, TEXT, comparable, same_report
from workloads import many_rows

IN_KERNEL, IN_USER, IN_HYPERVISOR, NO_CONTEXT = (2**64 - n for n in (128, 512, 32, 7))


def peak_mib(perf, *args):
    skip_if_emulated()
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


def test_chains_while_maps_come_and_go(perf, stock, counters):
    """Most maps are beside the code. Some replace it, cover a page of it, or fill a hole."""
    rng, rec = random.Random(1), s.Recording(s.intel_events(s.C2C_RECORD | s.CALLCHAIN))
    rec.process(100)
    places = [TEXT + n * 0x10000 for n in range(4)]
    code = [place + counters.symbols[f] for place in places for f in ("tally", "drop", "scan")]
    for n in range(600):
        if n % 20 == 19:
            rec.mmap(100, rng.choice(places), 0x4000, counters.path, prot=5, inode=1)
        elif n % 50 == 0:
            rec.mmap(100, rng.choice(places) + 0x1000, 0x1000)
        elif n % 3 == 0:
            rec.mmap(100, ANON + 0x1000, 0x1000)
        rec.sample(ANON, HITM, 0x7000000 + n, chain=rng.choices(code, k=3))
    same_report(perf, stock, *comparable(perf, rec))


def test_an_instruction_whose_map_grows_is_one_access(perf):
    rec = s.Recording()
    rec.process(100)
    for pages in range(4):
        rec.mmap(100, TEXT - pages * 0x1000, (pages + 1) * 0x1000, prot=7)
        for _ in range(50):
            rec.sample(ANON, HITM, TEXT + 16)
    (line,) = perf.report(rec)["groups"]
    assert [access["count"] for access in line["accesses"]] == [200]


def test_rows_on_many_nodes_are_not_all_kept(perf):
    peaks = []
    for nodes in 2, 3:
        rec = s.Recording(nodes={n: [n] for n in range(4)})
        rec.process(100)
        for n in range(120000):
            rec.sample(ANON + n % 200 * 64, HITM, TEXT + n, phys=rec.physical(n // 200 % nodes))
        peaks.append(peak_mib(perf, "c2c", "report", "--stdio", "-i", rec.write(perf.home / "in")))
    assert peaks[1] < 1.2 * peaks[0]


def test_rows_of_a_log_that_has_gone_to_disk(perf):
    """The same samples 330 times over have the same rows, with the same shares."""
    def rows(times):
        shapes.write(perf.home / "in", *shapes.again(*shapes.code_addresses(64000), times))
        out = perf.c2c(perf.home / "in", "--show-all", "--no-source").out
        (perf.home / "in").unlink()
        return re.findall(r"^((?: +[\d.]+%)+) +(0x\w+) +\S+ +\d+ +(0x\w+)", out, re.M)

    spill = perf.home / "spill"
    spill.mkdir()
    os.utime(spill, (0, 0))
    perf.env["TMPDIR"] = str(spill)
    expected = rows(1)
    assert len(expected) > 40000 and not spill.stat().st_mtime
    assert rows(330) == expected
    assert spill.stat().st_mtime and not list(spill.iterdir())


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


def test_names_on_more_rows_than_are_made_at_once(perf, counters):
    out = perf.c2c(many_rows(counters), "--data-names").out
    rows = list(re.finditer(r"^ +[\d.]+% .*% +0x(\w+) +\S+ +\d+ +(\S+) +0x\w+", out, re.M))
    assert Counter(row.groups() for row in rows) == {("0", "finished"): 1} | {
        (f"{n * 8:x}", f"slots[{n // 2}].{['hits', 'drops'][n % 2]}"): 6500 for n in range(8)}
    assert len({len(row[0]) for row in rows}) == 1


def test_means_that_end_in_a_half(perf, stock):
    rec = s.Recording()
    rec.process(100)
    for n, weight in enumerate([0, 1, 2, 3, 9998, 9999, 99999998]):
        rec.sample(ANON, HITM, TEXT + n, weight=weight)
        rec.sample(ANON, HITM, TEXT + n, weight=weight + 1)
    same_report(perf, stock, *comparable(perf, rec))


@pytest.mark.parametrize("seed", range(3))
def test_accesses_with_one_sample_and_with_several(perf, seed):
    """Few weights, so that many accesses start alike. More threads than a word has bits."""
    rng, rec, expected = random.Random(seed), s.Recording(), {}
    rec.process(100)
    for _ in range(1500):
        ip, tid = TEXT + rng.randrange(1000), 100 + rng.randrange(200)
        source, weight = rng.choice([HITM, STORE]), rng.choice([1, 2, 2**37, 2**37 + 1])
        rec.sample(ANON, source, ip, tid=tid, weight=weight)
        tids, weights = expected.setdefault(hex(ip), (set(), []))
        tids.add(tid)
        weights += [weight] * (source == HITM)
    (line,) = perf.report(rec)["groups"]
    assert {a["ip"]: (a["tids"], a["count"], a["mean_latency"]) for a in line["accesses"]} == {
        ip: (sorted(tids), len(weights),
             pytest.approx(sum(weights) / len(weights), abs=0.01) if weights else None)
        for ip, (tids, weights) in expected.items()}


def test_the_page_keeps_little_for_each_code_address(perf):
    peaks = []
    for count in 20000, 120000:
        shapes.write(perf.home / "in", *shapes.code_addresses(count))
        peaks.append(peak_mib(perf, "c2c", "report", "--format", "html", "-i", perf.home / "in"))
    assert (peaks[1] - peaks[0]) * 2**20 / 100000 < 1000


def test_a_program_is_not_read_whole(perf, counters):
    padded, rec = shutil.copy(counters.path, perf.home / "program"), s.Recording()
    os.truncate(padded, 300 << 20)
    rec.process(100)
    base = counters.load(rec, 100, path=str(padded))
    rec.sample(base + counters.symbols["slots"], HITM, base + counters.symbols["tally"])
    assert perf.column(rec, "data_sym") == ["slots"]
    assert peak_mib(perf, "c2c", "report", "--explain", "-i", rec.write(perf.home / "in")) < 150


def long_dump():
    """Several times the bytes that are written at once."""
    rec = s.Recording()
    rec.process(100)
    for n in range(20000):
        rec.sample(ANON + n, HITM)
    return rec


def test_a_long_dump_is_whole_and_in_order(perf):
    assert [row.split()[3] for row in perf.dump(long_dump()).out.splitlines()[1:]] == \
        [hex(ANON + n) for n in range(20000)]


def test_a_long_dump_that_cannot_be_written(perf):
    with open("/dev/full", "w") as full:
        assert "No space left" in perf.dump(long_dump(), stdout=full, ok=False).err


def read_slowly(perf, rec, **options):
    with subprocess.Popen([perf.program, "mem", "report", "-D", "-i", rec.write(perf.home / "in")],
                          env=perf.env, stdout=subprocess.PIPE, **options) as dump:
        out = b""
        while chunk := dump.stdout.read1(32768):
            out += chunk
            time.sleep(0.003)
    return dump.returncode, out


def test_a_warning_falls_between_the_rows_of_a_dump(perf):
    rec = s.Recording()
    rec.process(100)
    for n in range(6000):
        rec.sample(ANON + n, HITM)
    for _ in range(500):
        rec.lost(5)
    assert b"\nWarning:" in read_slowly(perf, rec, stderr=subprocess.STDOUT)[1]


def test_a_dump_that_runs_out_of_memory_ends_with_a_whole_row(perf):
    rec, least = s.Recording(), least_to_start(perf)
    rec.process(100)
    for n in range(60000):
        rec.sample(ANON + n, HITM, tid=1000 + n)
        if n % 1000 == 0:
            rec.round()
    for mib in range(20, 32, 3):
        status, out = read_slowly(perf, rec, stderr=subprocess.DEVNULL, preexec_fn=partial(
            resource.setrlimit, resource.RLIMIT_AS, [least + (mib << 20)] * 2))
        assert status == 2 and len(out) > 1 << 18 and out.endswith(b"\n")


def test_a_long_dump_still_enters_a_container(perf, counters):
    """The program is only in the mount namespace of the process, and is sampled last."""
    inside = perf.home / "inside"
    inside.mkdir()
    script = 'mount -t tmpfs none "$0" && cp "$1" "$0/program" && echo mounted && read -r _'
    with subprocess.Popen(["unshare", "--mount", "sh", "-c", script, inside, counters.path],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as container:
        if not container.stdout.readline():
            pytest.skip("cannot make a mount namespace")
        rec = long_dump()
        rec.process(container.pid)
        base = counters.load(rec, container.pid, path=str(inside / "program"))
        rec.sample(ANON, HITM, base + counters.symbols["tally"], pid=container.pid)
        assert perf.dump(rec).out.endswith("program:tally\n")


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
