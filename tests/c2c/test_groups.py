# SPDX-License-Identifier: GPL-2.0
"""--group-by, JSON and CSV."""
import csv
import io
import re

import pytest

import synthetic as s
import tables
from drivers import LOCAL_DRAM
from workloads import (HEAP, MODES, count, counting, grouped, json_counts, on_heap, ranked,
                       scattered)

GROUPINGS = ["line", "page", "object", "map", "function"]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("by, size", [("line", 64), ("page", 4096)])
def test_against_the_model(perf, mode, by, size):
    rec = scattered(5, lines=300)
    report = perf.report(rec, "-d", mode, "--group-by", by, "--top", 40)
    assert [report[key] for key in ("version", "display", "group_by")] == [1, mode, by]
    assert report["totals"] == json_counts(rec.samples)
    assert [(group["address"], group["count"], group["counts"]) for group in report["groups"]] == [
        (hex(address), count(samples, mode), json_counts(samples))
        for address, samples in ranked(rec.samples, mode, size)[:40]]


def test_accesses(perf):
    rec = scattered(6)
    (group,), (_, samples) = perf.report(rec, "--top", 1)["groups"], ranked(rec.samples, "tot")[0]
    assert {(a["offset"], a["ip"]): (a["tids"], a["counts"]) for a in group["accesses"]} == {
        key: (sorted({x["tid"] for x in own}), json_counts(own))
        for key, own in grouped(samples, lambda x: (x["addr"] % 64, hex(x["ip"]))).items()}
    assert {(a["field"], a["symbol"], a["srcline"]) for a in group["accesses"]} == {(None,) * 3}
    weights = [x["weight"] for x in samples if x["src"] & 2]
    assert group["mean_latency"] == pytest.approx(sum(weights) / len(weights))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("options", [[], ["--show-all"], ["--double-cl"]])
def test_json_lists_the_lines_of_the_table(perf, mode, options):
    rec = scattered(7)
    rows = tables.lines(perf.c2c(rec, "-d", mode, *options).out)
    assert [g["address"] for g in perf.report(rec, "-d", mode, *options)["groups"]] == \
        [row[1] for row in rows]
    assert rows[0][1] == hex(ranked(rec.samples, mode, 64 << ("--double-cl" in options))[0][0])


@pytest.mark.parametrize("by", GROUPINGS)
def test_csv_has_the_numbers_of_json(perf, counters, by):
    options = counting(counters), "-d", "all", "--group-by", by
    groups = perf.report(*options)["groups"]
    rows = list(csv.DictReader(io.StringIO(perf.c2c(*options, "--format", "csv").out, newline="")))
    assert len(rows) == len(groups) > 0
    for row, group in zip(rows, groups):
        assert (row["address"], row["name"]) == (group["address"], group["name"])
        assert {key: int(row[key]) for key in group["counts"]} == group["counts"]
        assert sum(access["count"] for access in group["accesses"]) == group["count"]


def test_which_array_is_on_the_wrong_node(perf, counters):
    options = counting(counters), "-d", "miss", "--group-by", "object"
    (table,) = perf.report(*options)["groups"]
    assert (table["name"], table["size"], table["counts"]["rmt_dram"]) == ("table", 8 << 20, 160)
    assert table["cpu_nodes"] == [dict(node=0, samples=80), dict(node=1, samples=80)]
    assert table["memory_nodes"] == [dict(node=1, samples=160)]
    assert [function["name"] for function in table["functions"]] == ["scan"]
    text = " ".join(perf.c2c(*options).out.split())
    assert "0 100.00% 160 160 0 0 160 10 table" in text
    assert "touched from nodes 0 (50%), 1 (50%); held by node 1 functions: scan (100%)" in text


def test_functions_and_maps(perf, counters):
    groups = perf.report(counting(counters), "-d", "all", "--group-by", "function")["groups"]
    assert {g["name"]: (g["count"], [o["name"] for o in g["objects"]]) for g in groups} == {
        "tally": (160, ["slots"]), "scan": (160, ["table"]), "work": (80, ["finished"])}
    groups = perf.report(counting(counters), "-d", "all", "--group-by", "map")["groups"]
    assert [re.sub(":.*", "", g["name"]) for g in groups] == ["[anon", "counters"]
    assert groups[1]["path"] == counters.path


def test_a_heap_that_grows_is_one_object_and_each_process_has_its_own(perf):
    rec = on_heap()
    rec.sample(HEAP, LOCAL_DRAM)
    rec.mmap(100, HEAP, 1 << 29, "[heap]")
    rec.sample(HEAP + (1 << 28), LOCAL_DRAM)
    rec.fork(200, 200, 100, 100)
    rec.sample(HEAP, LOCAL_DRAM, pid=200)
    groups = perf.report(rec, "-d", "miss", "--group-by", "object")["groups"]
    assert [(g["name"], g["pid"], g["count"]) for g in groups] == \
        [("[heap]", 100, 2), ("[heap]", 200, 1)]


def test_a_page_has_its_recorded_size(perf):
    rec = on_heap(events=s.intel_events(s.C2C_RECORD | s.DATA_PAGE_SIZE))
    for offset in 0, 1 << 20, 2 << 20:
        rec.sample(HEAP + offset, LOCAL_DRAM, page_size=2 << 20)
    groups = perf.report(rec, "-d", "miss", "--group-by", "page")["groups"]
    assert [(g["size"], g["count"]) for g in groups] == [(2 << 20, 2), (2 << 20, 1)]


@pytest.mark.parametrize("option, known", [("--group-by", "function"), ("--format", "json")])
def test_an_unknown_value_lists_the_known(perf, option, known):
    assert known in perf.c2c(scattered(1, 1), option, "nope", ok=False).err
