# SPDX-License-Identifier: GPL-2.0
"""Remote loads, and the findings on where objects are placed.

All that has more than one node is synthetic: the mappings, symbols and source lines are those
of programs/placement.c, and the samples are made by Machine, a model of two or four nodes.
"""
import csv
import io
import random
import re
from collections import Counter

import pytest

import synthetic as s
import tables
from drivers import L1, LOCAL_DRAM, REMOTE_DRAM, STORE, src
from program import PAGE, SOURCES, Program
from harness import fake_pmus, statistical

MIB = 1 << 20
SIZE, ANON = 16 * MIB, 0x7f0000000000
LOCAL, REMOTE = 200, 350
NO_SOURCE = src("no_op NA =NA s_na")
both_machines = pytest.mark.parametrize("nodes", [2, 4])


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return Program.compile("placement.c", tmp_path_factory.mktemp("placement") / "placement")


def line_of(text):
    lines = (SOURCES / "placement.c").read_text().splitlines()
    return f"placement.c:{1 + next(i for i, line in enumerate(lines) if text in line)}"


class Machine:
    """Two CPUs a node, and a thread on each. A load is remote if another node has its page."""

    def __init__(self, program, nodes=2, events=None, phys=True, seed=1, **options):
        self.rec = s.Recording(events, cpus=2 * nodes, **options,
                               nodes={n: [2 * n, 2 * n + 1] for n in range(nodes)})
        self.program, self.nodes, self.phys, self.rng = program, nodes, phys, random.Random(seed)
        self.rec.process(100, "placement", range(101, 101 + 2 * nodes))
        self.base = program.load(self.rec, 100)
        self.grid, self.table = self.at("grid"), self.at("table")

    def at(self, symbol):
        return self.base + self.program.symbols[symbol]

    def use(self, start, holder, reader=None, size=SIZE, n=800, code="sweep", writes=0, tid=None,
            pid=100):
        """The holder and the reader are nodes, or functions of the offset. None is any node."""
        for _ in range(n):
            offset = self.rng.randrange(0, size, 8)
            home, node = (self.rng.randrange(self.nodes) if who is None else
                          who(offset) if callable(who) else who for who in (holder, reader))
            cpu = 2 * node + self.rng.randrange(2)
            access = dict(ip=self.at(code), cpu=cpu, tid=tid or 101 + cpu, pid=pid,
                          phys=self.phys and self.rec.physical(home, offset))
            self.rec.sample(start + offset, LOCAL_DRAM if home == node else REMOTE_DRAM,
                            weight=LOCAL if home == node else REMOTE, **access)
            if self.rng.random() < writes:
                self.rec.sample(start + offset, STORE, **access)
        return self.rec

    def share(self, offset):
        return offset * self.nodes // SIZE

    def fault(self, start, pages, code="fill", node=0, **fields):
        for page in range(pages):
            self.rec.sample(start + page * PAGE, NO_SOURCE, self.at(code), cpu=2 * node, event=2,
                            period=1, weight=0, **fields)


def with_faults(fields=s.C2C_RECORD | s.DATA_PAGE_SIZE, period=1):
    return s.intel_events(fields) + [s.Event("page-faults", fields, type=1, config=2,
                                             period=period)]


def findings(perf, rec, by="object", *args):
    return perf.report(rec, "--explain", "--group-by", by, *args)["groups"]


def finding(perf, rec, *args):
    (group,) = findings(perf, rec, *args)
    return group


def words(text):
    return " ".join(text.split())


def test_remote_mode_ranks_by_remote_dram_loads(perf, program):
    m = Machine(program)
    for line, remote, local in (0, 2, 30), (1, 9, 1), (2, 0, 50), (3, 5, 0):
        for source in [REMOTE_DRAM] * remote + [LOCAL_DRAM] * local + [L1]:
            m.rec.sample(m.grid + 64 * line, source, m.at("sweep"))

    out = perf.c2c(m.rec, "-d", "remote").out
    assert [[row[1], *row[4:8]] for row in tables.lines(out)] == [
        [hex(m.grid + 64), "56.25%", "10", "1", "9"], [hex(m.grid + 192), "31.25%", "5", "0", "5"],
        [hex(m.grid), "12.50%", "32", "30", "2"]]
    assert [head[1:3] for head, _ in tables.pareto(out)] == [["9", "1"], ["5", "0"], ["2", "30"]]
    assert [g["count"] for g in perf.report(m.rec, "-d", "remote")["groups"]] == [9, 5, 2]
    rows = csv.DictReader(io.StringIO(perf.c2c(m.rec, "-d", "remote", "--format", "csv").out))
    assert [row["count"] for row in rows] == ["9", "5", "2"]
    assert "<html" in perf.c2c(m.rec, "-d", "remote", "--format", "html").out


def test_remote_mode_in_the_tui(terminal, program):
    m = Machine(program)
    for source in REMOTE_DRAM, REMOTE_DRAM, LOCAL_DRAM:
        m.rec.sample(m.grid, source, m.at("sweep"))
    terminal.start(m.rec, "-d remote")
    terminal.expect(r"Remote DRAM Loads(.*\n)+.* 100.00% +3 +1 +2 ")
    terminal.press("d", r"RmtDram +LclDram.*\n *100.00% +100.00%")


def test_diff_sees_remote_loads_halved(perf, program):
    before, after = Machine(program), Machine(program, seed=2)
    before.use(before.grid, 0, 1)
    after.use(after.grid, after.share, 1)

    def diff(old, new, mode, ok=True):
        return perf.run("c2c", "diff", old.rec, new.rec, "-d", mode, "--group-by", "object",
                        "--check", ok=ok)

    assert diff(before, after, "miss").out.startswith("No change")
    assert re.match(r"Better: grid", diff(before, after, "remote").out)
    assert diff(after, before, "remote", ok=False).returncode == 1


@both_machines
def test_parts_that_one_thread_initialised(perf, program, nodes):
    m = Machine(program, nodes)
    group = finding(perf, m.use(m.grid, 0, m.share, writes=0.2))
    numa, sources = group["numa"], Counter(x["src"] for x in m.rec.samples)
    remote = sources[REMOTE_DRAM]

    assert (group["name"], numa["remedy"]) == ("grid", "first_touch")
    assert (numa["remote_loads"], numa["local_loads"]) == (remote, sources[LOCAL_DRAM])
    assert numa["remote_percent"] == pytest.approx(remote / 8)
    assert numa["extra_latency"] == remote * (REMOTE - LOCAL)
    assert len(numa["parts"]) == nodes and sum(p["size"] for p in numa["parts"]) == SIZE
    for node, part in enumerate(numa["parts"]):
        loads = sum(x["src"] != STORE and x["cpu"] // 2 == node for x in m.rec.samples)
        assert 0 <= part["offset"] - node * SIZE // nodes < MIB / 4
        assert (part["node"], part["samples"]) == (0, loads)
        assert part["readers"] == [{"node": node, "samples": loads}]


def in_turn(nodes, chunk):
    return lambda offset: offset // chunk % nodes


@both_machines
@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("holder, reader, options, remedy, phrase", [
    (0, 1, {}, "bind", "It is read from node 1."),
    (0, None, {"writes": 0.2}, "interleave", "Its sampled pages are on node 0."),
    (0, None, {}, "replicate", "no write was sampled"),
    (0, None, {"tid": 101}, "bind", "The same threads load it from several nodes"),
    (0, "pages", {"writes": 0.2}, "first_touch", "Each part of it"),
    ("pages", "shares", {"writes": 0.2}, "first_touch", "Each part of it"),
    ("pages", None, {"writes": 0.2}, None, "spread over nodes already"),
    ("shares", "shares", {"writes": 0.2}, None, "Remote: 0 of its 800 "),
    (0, None, {"writes": 0.2, "size": PAGE, "n": 9}, None, "too few"),
    (0, "mostly 0", {"writes": 0.2}, None, "most of the loads are local already"),
])
def test_the_remedy_fits(perf, program, nodes, seed, holder, reader, options, remedy, phrase):
    m = Machine(program, nodes, seed=seed)
    ways = {"pages": in_turn(nodes, PAGE), "shares": m.share,
            "mostly 0": lambda _: int(m.rng.random() < 0.17)}
    m.rec.sample(m.grid, STORE, m.at("fill"), phys=m.rec.physical(0))
    group = finding(perf, m.use(m.grid, ways.get(holder, holder), ways.get(reader, reader),
                                **options))
    assert group["numa"]["remedy"] == remedy and phrase in group["reason"]
    if reader is None:
        assert [p["node"] for p in group["numa"]["parts"]] == [0 if holder == 0 else None]


def in_huge_pages(program, size, reader, page_size, phys_skew=0, writes=0.2, mapped=None):
    """A mapping on node 0. The physical addresses are off from the virtual ones by the skew."""
    m = Machine(program, events=s.intel_events(s.C2C_RECORD | s.DATA_PAGE_SIZE * bool(page_size)))
    m.rec.mmap(100, ANON, mapped or size)
    if mapped:
        m.rec.allocation(100, ANON, size, [m.at("main")])
    for _ in range(800):
        offset = m.rng.randrange(0, size, 8)
        node = m.rng.randrange(2) if reader is None else reader(offset)
        phys = 0 if phys_skew is None else m.rec.physical(0, offset + phys_skew)
        access = dict(cpu=2 * node, tid=101 + 2 * node, phys=phys, page_size=page_size)
        m.rec.sample(ANON + offset, REMOTE_DRAM if node else LOCAL_DRAM, m.at("sweep"), **access)
        if m.rng.random() < writes:
            m.rec.sample(ANON + offset, STORE, m.at("sweep"), **access)
    return m.rec


@pytest.mark.parametrize("size, chunk, page_size, remedy", [
    (2 * MIB, MIB, 2 * MIB, "separate_pages"), (2 * MIB, MIB, PAGE, "first_touch"),
    (8 * MIB, 4 * MIB, 2 * MIB, "first_touch"), (8 * MIB, 4 * MIB, 1024 * MIB, "separate_pages"),
    (8 * MIB, PAGE, 2 * MIB, "separate_pages"), (MIB, PAGE, 64 << 10, "separate_pages")])
def test_no_page_is_split_between_nodes(perf, program, size, chunk, page_size, remedy):
    group = finding(perf, in_huge_pages(program, size, in_turn(2, chunk), page_size), "map")
    assert group["numa"]["remedy"] == remedy and "That fails" not in group["advice"]
    assert ("It has pages of" in group["reason"]) == (page_size > PAGE)


@pytest.mark.parametrize("size, phys_skew, doubt", [
    (2 * MIB, 0, True), (2 * MIB, None, True), (2 * MIB, PAGE, False), (MIB, 0, False),
    (8 * MIB, 0, False)])
def test_without_page_sizes_a_huge_page_is_allowed_for(perf, program, size, phys_skew, doubt):
    group = finding(perf, in_huge_pages(program, size, in_turn(2, size // 2), 0, phys_skew), "map")
    assert group["numa"]["remedy"] == "first_touch"
    assert ("That fails if it is in pages of 2M" in group["advice"]) == doubt


@pytest.mark.parametrize("page_size, remedy, doubt", [
    (2 * MIB, None, False), (PAGE, "interleave", False), (0, "interleave", True)])
def test_one_huge_page_is_not_interleaved(perf, program, page_size, remedy, doubt):
    group = finding(perf, in_huge_pages(program, 2 * MIB, None, page_size), "map")
    assert (group["numa"]["remedy"], "That fails" in group["advice"]) == (remedy, doubt)


@pytest.mark.parametrize("page_size", [PAGE, 2 * MIB])
def test_a_part_of_a_huge_page_is_not_bound_alone(perf, program, page_size):
    group = finding(perf, in_huge_pages(program, MIB // 4, lambda _: 1, page_size, mapped=2 * MIB))
    assert group["numa"]["remedy"] == "bind"
    assert ("a page of its own" in group["advice"]) == (page_size > PAGE)


def test_read_only_is_not_claimed_without_any_store(perf, program):
    m = Machine(program, events=s.intel_events()[:1])
    group = finding(perf, m.use(m.table, 0))
    assert group["numa"]["remedy"] == "interleave" and "No store was recorded" in group["advice"]


def test_copies_in_processes_are_not_one_shared_object(perf, program):
    m = Machine(program)
    m.rec.fork(200, 200, 100, 100)
    m.use(m.grid, 1, 0, writes=0.2)
    group = finding(perf, m.use(m.grid, 0, 1, writes=0.2, pid=200, tid=200))
    assert (group["numa"]["remedy"], group["numa"]["parts"]) == (None, [])
    assert "--pid" in group["advice"]
    assert finding(perf, m.rec, "object", "--pid", 200)["numa"]["remedy"] == "bind"


@pytest.mark.parametrize("by", ["object", "map", "site"])
def test_every_format_has_the_same_words(perf, program, by):
    m = Machine(program)
    m.use(m.grid, 0, m.share, writes=0.2)
    m.use(m.table, 0, n=300, code="lookup")
    groups, args = findings(perf, m.rec, by), ["--explain", "--group-by", by]
    text = words(perf.c2c(m.rec, *args).out)
    rows = list(csv.DictReader(io.StringIO(perf.c2c(m.rec, *args, "--format", "csv").out)))
    assert len(groups) == len(rows) == (1 if by == "map" else 2)
    for group, row in zip(groups, rows):
        assert f"Cause: {group['reason']} Fix: {group['advice']}" in text
        assert (row["reason"], row["advice"]) == (group["reason"], group["advice"])
        for part in group["numa"]["parts"]:
            assert f" {part['size']} 0 {part['samples']} " in text
    assert perf.report(m.rec, "-d", "miss", "--group-by", by)["groups"] == groups
    assert {g["numa"] for g in perf.report(m.rec, "-d", "miss")["groups"]} == {None}


def test_allocations_of_one_site(perf, program):
    m = Machine(program, 4, with_faults())
    m.rec.mmap(100, ANON, SIZE)
    for node in range(4):
        m.rec.allocation(100, ANON + node * SIZE // 4, SIZE // 4, [m.at("main")])
        m.fault(ANON + node * SIZE // 4, 5)
    m.use(ANON, 0, m.share, writes=0.2)
    assert Counter(g["numa"]["remedy"] for g in findings(perf, m.rec)) == {"bind": 3, None: 1}
    site = finding(perf, m.rec, "site")
    assert site["numa"]["remedy"] == "first_touch" and len(site["numa"]["parts"]) == 4
    assert "(20 of 20 page faults)" in site["reason"]


@both_machines
def test_a_merged_mapping_is_cut_where_node_or_code_changes(perf, program, nodes):
    m = Machine(program, nodes, with_faults())
    m.rec.mmap(100, ANON, SIZE)
    m.fault(ANON, 7)
    m.rec.mmap(100, ANON, 3 * SIZE)
    m.use(ANON, 0, m.share, writes=0.2)
    m.use(ANON + SIZE, 0, code="lookup")
    m.use(ANON + 2 * SIZE, 1, 0, code="lookup")

    pieces = sorted(findings(perf, m.rec), key=lambda g: g["address"])
    assert [g["numa"]["remedy"] for g in pieces] == ["first_touch", "replicate", "bind"]
    assert [g["count"] for g in pieces] == [800] * 3 and sum(g["size"] for g in pieces) == 3 * SIZE
    for i, group in enumerate(pieces):
        start = int(group["address"], 16)
        assert 0 <= start - (ANON + i * SIZE) < MIB / 4
        assert group["name"] == f"[anon:{start:#x}-{start + group['size']:#x}]"
    assert [bool(g["numa"]["first_touch"]) for g in pieces] == [True, False, False]
    assert len(perf.report(m.rec, "-d", "remote", "--group-by", "object")["groups"]) == 3
    assert finding(perf, m.rec, "map")["size"] == 3 * SIZE


@both_machines
@pytest.mark.parametrize("stripe", [PAGE, 2 * MIB])
def test_one_interleaved_array_is_not_cut(perf, program, nodes, stripe):
    m = Machine(program, nodes)
    m.rec.mmap(100, ANON, SIZE)
    m.use(ANON, in_turn(nodes, stripe), writes=0.2)
    m.use(ANON, in_turn(nodes, stripe), size=SIZE // 2, code="lookup")
    group = finding(perf, m.rec)
    assert (group["size"], group["numa"]["remedy"]) == (SIZE, None)


def test_first_touch_is_the_faults_and_they_are_no_accesses(perf, program):
    m = Machine(program, events=with_faults())
    m.fault(m.grid, 30, node=0)
    m.fault(m.grid + 30 * PAGE, 2, "main")
    m.fault(m.grid, 90, "sweep", node=1, page_size=PAGE)  # as NUMA balancing makes them
    m.fault(m.table, 90, "lookup", node=1)
    m.use(m.grid, 0, m.share, writes=0.2)
    for args in [], ["--tid", 103]:
        group = finding(perf, m.rec, "object", *args)
        assert group["numa"]["first_touch"] == {
            "code": "fill+0x0", "function": "fill", "node": 0, "is_page_fault": True,
            "srcline": program.source_line(program.symbols["fill"])}
        assert re.search(r"first touched in fill .*node 0 \(30 of 32 page faults", group["reason"])
    assert perf.report(m.rec)["totals"]["samples"] == sum(x["event"] < 2 for x in m.rec.samples)


@pytest.mark.parametrize("period, execs, shown", [(1, True, True), (1, False, False),
                                                  (100, True, False)])
def test_faults_without_page_sizes_must_all_be_there(perf, program, period, execs, shown):
    m = Machine(program, events=with_faults(s.C2C_RECORD, period))
    pid = 100 if execs else 300
    m.rec.comm(300, 300, "attached")
    program.load(m.rec, 300)
    m.fault(m.grid, 5, pid=pid)
    m.fault(m.grid, 5, "sweep", pid=pid)
    group = finding(perf, m.use(m.grid, 0, 1, pid=pid, tid=pid))
    assert "first touched" not in group["reason"]
    assert (group["numa"]["first_touch"] or {}).get("function") == ("fill" if shown else None)


def test_a_store_is_not_called_the_first_touch(perf, program):
    m = Machine(program)
    m.rec.sample(m.grid, STORE, m.at("fill"), cpu=2)
    group = finding(perf, m.use(m.grid, 1, 0, writes=0.2))
    touch = group["numa"]["first_touch"]
    assert (touch["function"], touch["node"], touch["is_page_fault"]) == ("fill", 1, False)
    assert "earliest sampled store, which need not be the first touch" in group["reason"]
    assert "--first-touch" in group["advice"]


@pytest.mark.parametrize("options, remedy, advice", [
    ({"phys": False}, "first_touch", "CAP_PERFMON"),
    ({"without": ["memory"]}, "first_touch", "The header does not say"),
    ({"phys": False, "events": s.intel_events(s.C2C_RECORD & ~s.CPU)}, None, "--sample-cpu")])
def test_what_is_missing_is_named(perf, program, options, remedy, advice):
    m = Machine(program, **options)
    group = finding(perf, m.use(m.grid, 0, m.share))
    assert {part["node"] for part in group["numa"]["parts"]} == {None}
    assert group["numa"]["remedy"] == remedy and advice in group["advice"]
    assert "pages are on" not in group["reason"]


def test_loads_without_latency_have_no_cost(perf, program):
    m = Machine(program, events=s.intel_events(s.C2C_RECORD & ~s.WEIGHT))
    group = finding(perf, m.use(m.grid, 0, m.share))
    assert group["numa"]["extra_latency"] is None and "cycles" not in group["reason"]


@statistical
def test_a_real_timer_recording_shows_first_touch_and_no_placement(perf, program):
    path = perf.timer("true")
    perf.run("c2c", "record", "--timer", "--first-touch", "-o", path, "--", program.path, 40)
    report = perf.report(path, "--explain", "--group-by", "object")
    (grid,) = [g for g in report["groups"] if g["name"] == "grid"]
    assert (report["sampler"], report["display"], grid["numa"]) == ("timer", "time", None)
    assert "A timer cannot tell" in grid["reason"]
    assert f"first touched in fill ({line_of('cells[i] =')})" in grid["reason"]
    assert "only hardware" in perf.c2c(path, "-d", "remote", ok=False).err


@pytest.mark.parametrize("tool, options", [("c2c", []), ("mem", ["--heap"])])
def test_first_touch_falls_back_to_the_timer(perf, program, tool, options):
    fake_pmus(perf, refused=True)
    done = perf.run(tool, "record", "--first-touch", *options, "-o", "out", program.path, 20)
    assert "refused" in done.err
    assert "first touched in fill" in words(perf.c2c("out", "--explain", "--group-by", "map").out)


def test_real_hardware_with_one_miss(perf, recordings):
    group = finding(perf, recordings / "coffee-lake-loads-stores.data")
    numa = group["numa"]
    assert (numa["remedy"], numa["remote_loads"], numa["local_loads"]) == (None, 0, 1)
    assert findings(perf, recordings / "skylake-server-system-wide.data") == []


def test_a_placement_is_a_finding_in_any_mode(perf, program):
    m = Machine(program)
    m.use(m.grid, 0, 1)
    m.use(m.table, 0, 0)
    for mode in "tot", "miss":
        (found,) = perf.report(m.rec, "-d", mode)["findings"]
        assert (found["kind"], found["name"]) == ("placement", "grid")
        assert found["percent"] == pytest.approx(100 * REMOTE / (LOCAL + REMOTE), abs=0.1)
        assert found["remedies"][0]["text"] in findings(perf, m.rec)[0]["advice"]
