# SPDX-License-Identifier: GPL-2.0
"""The display modes of perf c2c report, against a plain model of the same samples."""
import re
from statistics import mean

import pytest

import synthetic as s
import tables
from drivers import HITM, L1, LOCAL_DRAM, PLACE_OF, PLACES
from workloads import HEAP, MODES, count, counts, grouped, on_heap, ranked, scattered

pytestmark = pytest.mark.core

HITM_COLUMNS = ["lcl_hitm rmt_hitm", "lcl_hitm", "rmt_hitm"]
COLUMNS = {
    "tot": HITM_COLUMNS, "lcl": HITM_COLUMNS, "rmt": HITM_COLUMNS,
    "miss": ["load_miss", "lcl_dram", "rmt_dram"],
    "all": ["loads", "load_hit", "load_miss"],
    "mem": [" ".join(MODES["mem"]), *MODES["mem"]],
}


def percent(part, whole):
    return f"{100 * part / whole if whole else 0:.2f}%"


@pytest.mark.parametrize("seed, options, size", [(1, [], 64), (2, ["--double-cl"], 128)])
@pytest.mark.parametrize("mode", MODES)
def test_line_table(perf, mode, seed, options, size):
    rec = scattered(seed)
    total, expected = count(rec.samples, mode), []
    for index, (address, samples) in enumerate(ranked(rec.samples, mode, size)):
        line = counts(samples)
        cells = [sum(line[key] for key in keys.split())
                 for keys in [*COLUMNS[mode], "samples", "loads", "stores"]]
        expected.append([str(index), hex(address), percent(count(samples, mode), total),
                         *map(str, cells)])
    if mode in ("miss", "all", "mem"):
        assert len(expected) > 50
        expected = expected[:50]
    found = tables.lines(perf.c2c(rec, "-d", mode, *options).out)
    assert [row[:2] + row[4:len(expected[0]) + 2] for row in found] == expected


@pytest.mark.parametrize("mode", ["miss", "all", "mem"])
@pytest.mark.parametrize("coalesce, key", [("iaddr", "ip"), ("tid", "tid")])
def test_pareto(perf, mode, coalesce, key):
    def latency(samples, places):
        weights = [x["weight"] for x in samples if PLACE_OF.get(x["src"]) in places]
        return mean(weights) if weights else 0

    rec = scattered(3)
    out = perf.c2c(rec, "-d", mode, "-c", coalesce, "--top", 12).out
    assert re.search(r"Load Refs.*\n# +Num +Hit +Miss ", out.split("Pareto")[1])
    assert len(tables.pareto(out)) == 12

    for (address, samples), (head, rows) in zip(ranked(rec.samples, mode), tables.pareto(out)):
        line = counts(samples)
        assert head[1:3] + head[6:] == [str(line["load_hit"]), str(line["load_miss"]), hex(address)]
        groups = grouped(samples, lambda x: (x["addr"] % 64, x[key]))
        assert len(rows) == len(groups)
        for row in rows:
            own = groups[int(row[5], 16), int(row[8].split(":")[0], 0)]
            assert row[:2] == [percent(counts(own)[k], line[k]) for k in ("load_hit", "load_miss")]
            for cycles, places in zip(row[9:12], (PLACES[:4], PLACES[4:6], PLACES)):
                assert abs(int(cycles) - latency(own, places)) <= 0.5


def test_top_show_all_and_coverage(perf):
    rec = scattered(4)
    lines = ranked(rec.samples, "miss")
    covered = sum(count(samples, "miss") for _, samples in lines[:3])
    out = perf.c2c(rec, "-d", "miss", "--top", 3).out
    assert len(tables.lines(out)) == 3
    assert f"3, covering {percent(covered, count(rec.samples, 'miss'))} of Load Misses" in out
    assert len(tables.lines(perf.c2c(rec, "-d", "miss", "--show-all").out)) == len(lines)


@pytest.mark.parametrize("args", [["--top", "0"], ["--top", "-1"], ["--top", "x"], ["-d", "hits"]])
def test_bad_options(perf, args):
    assert args[1] in perf.c2c(scattered(1, 10), *args, ok=False).err


def test_nodes_and_call_chains(perf):
    rec = on_heap(events=s.intel_events(s.C2C_RECORD | s.CALLCHAIN))
    for cpu in 0, 2, 2, 3:
        rec.sample(HEAP, LOCAL_DRAM, cpu=cpu, chain=[0x401000, 0x402000])
    out = perf.c2c(rec, "-d", "miss", "-N", "-g").out
    assert "Node{cpus %misses %stores}" in out
    assert re.search(r"0\{ 1 +25.0% +n/a\} +1\{ 2 +75.0% +n/a\}", out)
    assert re.search(r"---0x(40)?2000\n +0x(40)?1000", out)


@pytest.mark.parametrize("mode, source, advice", [
    ("tot", LOCAL_DRAM, "-d miss"), ("peer", HITM, "-d tot"), ("rmt", HITM, "-d tot"),
    ("lcl", L1, "-d all"), ("miss", L1, "-d all")])
def test_an_empty_table_says_what_to_try(perf, mode, source, advice):
    rec = on_heap()
    rec.sample(HEAP, source)
    done = perf.c2c(rec, "-d", mode)
    assert tables.lines(done.out) == []
    assert len(done.err.splitlines()) == 1 and advice in done.err


def test_hitms_spread_too_thinly_say_so(perf):
    rec = on_heap()
    for line in range(1001):
        rec.sample(HEAP + 64 * line, HITM)
    assert "--top" in perf.c2c(rec).err
    assert len(tables.lines(perf.c2c(rec, "--top", 7).out)) == 7


def test_real_hardware(perf, recordings):
    path = recordings / "coffee-lake-loads-stores.data"
    script = perf.run("script", "-f", "-i", path, "-F", "addr,data_src").out
    (address,) = [int(row.split()[0], 16) for row in script.splitlines() if "RAM hit" in row]
    (line,) = tables.lines(perf.c2c(path, "-d", "miss").out)
    assert [line[1], *line[4:8]] == [hex(address & -64), "100.00%", "1", "1", "0"]
