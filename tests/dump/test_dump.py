# SPDX-License-Identifier: GPL-2.0
"""The fields, formats and filters of perf mem report -D."""
import csv
import io
import random
import re
import subprocess

import pytest

import synthetic as s
from harness import TOP
from drivers import HITM, L1, LOCAL_DRAM, NOT_MEMORY, PLACE_OF, STORE, src
from dump_fields import DEFAULT, EVERY
from workloads import HEAP, TEXT, counting, grouped, on_heap, scattered


def read_csv(done):
    return list(csv.DictReader(io.StringIO(done.stdout.decode(), newline="")))


def header(perf, *args):
    return perf.dump(scattered(1, 1), "--format", "csv", *args).out.split()[0].split(",")


def test_every_field(perf, counters):
    fields = s.C2C_RECORD & ~s.WEIGHT | s.WEIGHT_STRUCT | s.DATA_PAGE_SIZE
    rec = s.Recording(s.intel_events(fields), nodes={0: [0, 1], 8: [2, 3]})
    rec.process(100, "worker", [101])
    base = counters.load(rec, 100)
    ip, addr = base + counters.symbols["tally"], base + counters.symbols["slots"] + 24
    source = HITM | src("locked") | 0x14 << 26 | 2 << 40
    rec.sample(addr, source, ip, tid=101, cpu=3, weight=77, ins_lat=9, phys=0xabc000, period=5,
               page_size=2 << 20, time=12_000_000_345)
    assert perf.rows(rec, EVERY) == [dict(
        pid=100, tid=101, ip=hex(ip), addr=hex(addr), event=s.LOADS, weight=77,
        data_src=hex(source), symbol=counters.path + ":tally", phys_addr="0xabc000",
        data_page_size=2 << 20, time="12.000000345", cpu=3, node=8, comm="worker", period=5,
        ins_lat=9, sym="tally", dso=counters.path, data_sym="slots", data_dso=counters.path,
        data_name="slots[1].drops", op="load", size=8, place="lcl_hitm", level="L3 hit",
        snoop="HitM", tlb="L2 miss", lock=True, blocked="Data", type="slot", alloc_site=None,
        srcline=counters.source_line(ip - base), cacheline=hex(addr & -64), mem_node=None,
        callchain=None)]


def test_what_the_recording_lacks_is_missing(perf):
    rec = s.Recording([s.Event(sample_type=s.IP, freq=True)])
    rec.sample(HEAP, L1)
    (row,) = perf.rows(rec, EVERY)
    assert {key for key, value in row.items() if value is not None} == {"ip", "event"}
    (row,) = read_csv(perf.dump(rec, "--format", "csv", "-F", EVERY))
    assert {key for key, value in row.items() if value} == {"ip", "event"}
    assert read_csv(perf.dump(rec, "--format", "csv", "-F", "cpu")) == [{"cpu": ""}]
    assert perf.dump(rec, "-F", "+cpu,+op").out.splitlines()[1] == \
        f"-1 -1 0x401000 0x0 {s.LOADS} 0 0x1e05080021 ???:??? N/A N/A"


def test_numbers_of_any_size(perf):
    rng, rec = random.Random(1), on_heap()
    values = [1, 2**64 - 1, *(10**n - d for n in range(1, 20) for d in (0, 1)),
              *(rng.getrandbits(n) | 1 for n in range(1, 65))]
    for value in values:
        rec.sample(value, L1, weight=value)
    assert perf.rows(rec, "addr,weight") == [dict(addr=hex(n), weight=n) for n in values]


def test_decoded_words_are_those_of_perf_script(perf, stock):
    rec = on_heap()
    for source in PLACE_OF:
        rec.sample(HEAP, source)
    script = stock.run("script", "-i", rec, "-F", "data_src").out.replace("Unknown level 7", "L0")
    assert [(row["level"] or "N/A", row["snoop"] or "N/A")
            for row in perf.rows(rec, "level,snoop")] \
        == re.findall(r"LVL (.*?) *\|SNP (.*?)\|", script)
    assert script.count("|SNP") == len(PLACE_OF)


@pytest.mark.parametrize("args, fields", [
    ("", DEFAULT), ("-F cpu,pid", ["cpu", "pid"]), ("-F +op,+cpu", DEFAULT + ["op", "cpu"]),
    ("-F -pid,-tid,+op -F -ip", DEFAULT[3:] + ["op"]), ("-F +pid", DEFAULT),
    ("-F addr,op -p", ["addr", "phys_addr", "op"]), ("-p -F -phys_addr", DEFAULT)])
def test_choosing_fields(perf, args, fields):
    assert header(perf, *args.split()) == fields


def test_config_sets_the_default(perf):
    perf.run("config", "mem.dump-fields=time,addr")
    assert header(perf) == ["time", "addr"]
    assert header(perf, "-F", "+op") == ["time", "addr", "op"]
    perf.run("config", "mem.dump-fields=tiem")
    assert "mem.dump-fields" in perf.dump(scattered(1, 1), ok=False).err


@pytest.mark.parametrize("args, words", [
    ("-F nope", "data_page_size, event"), ("-F pid,+tid", "mix"), ("-F pid -F -pid", "No field"),
    ("--format xml", "csv"), ("--format csv -x,", "-x"), ("--bogus", "bogus"), ("stray", "stray"),
    ("-s mem", "unknown"), ("-t read", "store"), ("--place dram", "lcl_dram"), ("--cpu=", "CPU"),
    ("-C 99", "99"), ("--time soon", "time"), ("--pid 1x", "1x"), ("-k /nonexistent", "/nonex"),
    ("-x .", "'.'")])
def test_usage_errors(perf, args, words):
    done = perf.dump(scattered(1, 1), *args.split(), ok=False)
    assert words in done.err and done.out == ""


def test_the_option_may_come_first_and_means_nothing_to_perf_report(perf, stock):
    path = scattered(1, 20).write(perf.home / "in")
    first = perf.run("mem", "-fD", "-x,", "-i", path, "report").out
    assert first == perf.dump(path, "-x,").out and len(first.splitlines()) == 21
    ours, theirs = (p.run("mem", "report", "-i", path, "-F", "op,sym", "-q").out
                    for p in (perf, stock))
    assert ours == theirs and "%" in ours


NAMES = ['a,b "c"', "two\nlines\r", "tab\t\\ \x1b[0m", "naïve 名前 🙂", "</script>", " x "]


def named(*names):
    rec = on_heap()
    for name in names:
        rec.comm(100, 100, name)
        rec.sample(HEAP, L1)
    return rec


def test_text_comes_back_exactly(perf):
    assert perf.column(named(*NAMES), "comm") == NAMES
    rows = read_csv(perf.dump(named(*NAMES), "--format", "csv", "-F", "comm,pid"))
    assert [row["comm"] for row in rows] == NAMES
    rows = perf.dump(named(*NAMES), "-F", "comm,level,pid").out.split("\n")[1:-1]
    assert [len(row.split(" ")) for row in rows] == [3] * len(NAMES)


def test_any_bytes_give_valid_output(perf):
    rng = random.Random(1)
    names = [bytes(rng.choices([*range(0x7e, 0x100), 0x80, 0xa0] * 2, k=9)) for _ in range(3000)]
    names += [b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xc0\x80", b"x" * 60000]
    expected = [re.sub("[\udc80-\udcff]", "\ufffd", name.decode(errors="surrogateescape"))
                for name in names]
    assert perf.column(named(*names), "comm") == expected
    rows = read_csv(perf.dump(named(*names), "--format", "csv", "-F", "comm"))
    assert [row["comm"] for row in rows] == expected


def test_a_formula_stays_text(perf):
    names = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", '=A("b",1)']
    rows = read_csv(perf.dump(named(*names), "--format", "csv", "-F", "comm"))
    assert [row["comm"] for row in rows] == ["'" + name for name in names]


def test_the_manuals_recipes(perf):
    rec = scattered(1)
    rec.write(perf.home / "perf.data")
    (perf.home / "perf").symlink_to(perf.program)
    by_place = grouped([x for x in rec.samples if x["src"] & 2], lambda x: PLACE_OF[x["src"]])
    expected = {place: sum(x["weight"] for x in own) / len(own) for place, own in by_place.items()}
    section = (TOP / "Documentation/dump.md").read_text().split("## Mean latency by place")[1]
    recipes = re.findall(r"```sh\n(.*?)```", section, re.S)
    assert len(recipes) == 3
    for recipe in recipes:
        out = subprocess.run(["bash", "-ec", recipe], cwd=perf.home, env=perf.env, check=True,
                             stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True).stdout
        found = {place: float(mean) for place, mean in re.findall(r"(\w+)[ |]([\d.]+)", out)}
        assert found == pytest.approx(expected)


def test_operations_and_places_of_one_event(perf):
    rec = on_heap(events=[s.Event("ibs_op//")])
    for source in L1, STORE, NOT_MEMORY, LOCAL_DRAM, src("prefetch"), src("exec"):
        rec.sample(HEAP, source)
    assert perf.column(rec, "op") == ["load", "store", None, "load", "prefetch", "exec"]
    assert perf.column(rec, "op", "-t", "store") == ["store"]
    assert perf.column(rec, "op", "-t", "load,store") == ["load", "store", "load"]
    assert perf.column(rec, "place", "--place", "lcl_dram,cxl") == ["lcl_dram"]
    assert perf.column(rec, "op", "--place", "cache,unknown") == ["load"]


@pytest.mark.parametrize("args", [
    "-C 1,3", "--pid 100", "--tid 102,103", "--comms other", "--dsos counters", "--symbols tally",
    "--time 1.0001,1.0003", "--time 10%/2,10%/5", "-C 0-1 --symbols scan,work"])
def test_filters_match_perf_script(perf, stock, counters, args):
    rec = counting(counters)
    rec.process(200, "other")
    rec.sample(HEAP, L1, TEXT, pid=200)
    script = stock.run("script", "-i", rec, "-F", "time", "--ns", *args.split()).out
    times = perf.column(rec, "time", *args.split())
    assert times == re.findall(r"[\d.]+", script)
    assert 0 < len(times) < len(rec.samples)
    if not re.search("dsos|symbols", args):
        assert perf.report(rec, *args.split())["totals"]["samples"] == len(times)


def test_hide_unresolved(perf, counters):
    rec = counting(counters, steps=1)
    rec.sample(HEAP, L1, 0x1234)
    assert len(perf.column(rec, "ip", "-U")) == len(rec.samples) - 1


@pytest.mark.parametrize("samples", [1, 5000])
@pytest.mark.parametrize("command", ["mem report -D", "c2c report --format json", "c2c report"])
def test_a_failed_write_fails(perf, samples, command):
    with open("/dev/full", "w") as full:
        done = perf.run(*command.split(), "-i", scattered(1, samples), stdout=full, ok=False)
    assert "write" in done.err


def test_the_manuals_sqlite_recipe_computes_with_numbers_and_addresses(perf):
    rec = scattered(1)
    rec.sample(0xffff888000001048, L1, weight=4000)
    rec.write(perf.home / "perf.data")
    (perf.home / "perf").symlink_to(perf.program)
    section = (TOP / "Documentation/dump.md").read_text().split("## Queries")[1]
    out = subprocess.run(["bash", "-ec", re.search(r"```sh\n(.*?)```", section, re.S)[1]],
                         cwd=perf.home, env=perf.env, check=True, stdout=subprocess.PIPE).stdout
    pages = grouped(rec.samples, lambda sample: sample["addr"] & -4096)
    assert sorted(row.split("|") for row in out.decode().splitlines()) == sorted(
        [f"{page:x}", str(len(own)), str(max(sample["weight"] for sample in own))]
        for page, own in pages.items())
