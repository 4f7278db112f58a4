# SPDX-License-Identifier: GPL-2.0
"""What the page of a report says. All recordings are synthetic, except those by timer."""
import os
import random
import re

import pytest

import patterns
import races
import synthetic as s
from browser import whole
from drivers import HITM, L1, LOCAL_DRAM, REMOTE_DRAM, STORE
from harness import statistical
from overlap import side_by_side
from program import Program
from workloads import HEAP, TEXT, counting, on_heap, scattered


def test_report(page, counters):
    page.open("report", "-i", counting(counters))
    assert page.texts("h1") == ["slots has 66.7% of Total HITMs: false sharing"]
    assert page.names() == ["slots", "finished"]
    assert page.texts(".bytes .field") == [f"slots[{i}].hits" for i in range(4)]
    assert page.texts(".bytes .thread") == [f"{tid} counters" for tid in range(101, 105)]
    assert set(page.titles(".use")) == {"40 loads (40 HITMs), 40 stores"}
    assert [(m["x"], m["y"]) for m in page.boxes(".use")] == \
        [(f["x"], t["y"]) for f, t in zip(page.boxes(".field"), page.boxes(".bytes .lane"))]
    assert counters.source_line(counters.symbols["tally"]) in page.texts("#details td")

    group = page.perf.report(counting(counters))["groups"][0]
    assert page.texts(".finding dd")[:2] == [group["reason"], group["advice"]]
    assert page.texts(".places tbody tr") == ["Local HITM 60.0% 240 10 cycles",
                                              "Remote DRAM 40.0% 160 10 cycles"]
    assert page.texts(".matrix td") == ["0.0%", "50.0%", "0.0%", "50.0%"]
    assert not re.search(r"(src|href)=|url\(|https?:", page.path.read_text())


def test_thin_misses_go_by_object(page, counters):
    page.open("report", "-i", counting(counters), "-d", "miss")
    assert page.texts("h1") == ["table has 100.0% of Load Misses"]
    assert page.texts("h2")[:2] == ["Findings", "By object"]
    assert page.texts(".holders tbody tr")[0].startswith("table 100.0% 160 50")
    assert "50 of 160 lines, with 31.2% of Load Misses" in page.texts(".head p")


def test_a_mapping_does_not_get_the_verdict_of_one_line(page):
    rec = on_heap()
    for i in range(400):
        rec.sample(HEAP + 64 * (i % 4 == 3), HITM, TEXT, tid=101 + i % 2, cpu=i % 2)
    page.open("report", "-i", rec)
    assert re.match(r"One line, .*heap.*, has 75.0% of Total HITMs", page.texts("h1")[0])


def test_a_bar_is_as_high_as_its_samples(page):
    rec = on_heap()
    for thread, samples in enumerate([100, 50, 1]):
        for _ in range(samples):
            rec.sample(HEAP + 8 * thread, HITM, TEXT, tid=101 + thread, cpu=thread)
    page.open("report", "-i", rec)
    full, half, one = (box["height"] for box in page.boxes(".use .bar"))
    assert full == 2 * half and 0 < one < full / 5


def test_latencies(page):
    rec = on_heap()
    for weight in [0] * 1200 + [32, 63, 1000]:
        rec.sample(HEAP, L1, TEXT, weight=weight)
    page.open("report", "-i", rec)
    assert [title for title in page.titles(".histogram span") if ": 0 " not in title] == \
        ["32 to 63 cycles: 2 loads", "512 to 1,023 cycles: 1 load"]
    assert page.texts(".places tbody tr") == \
        ["Cache 100.0% 1,203 365 cycles 1,200 without a latency"]


def said(done):
    """Without perf's own count of lost chunks, as the share of lost samples tells more."""
    return re.sub(r"Processed .* overload! ", "",
                  " ".join(done.err.replace("Warning:\n", "").split()))


def only_hits():
    rec = on_heap()
    rec.sample(HEAP, L1, TEXT)
    return rec


def lossy():
    rec = scattered(1, 200)
    rec.lost(50)
    return rec


def without_addresses():
    rec = on_heap(events=[s.Event("cycles", s.IP | s.TID | s.TIME)])
    rec.sample(0, 0, TEXT)
    return rec


@pytest.mark.parametrize("make", [on_heap, only_hits, lossy, without_addresses])
def test_all_of_stderr_is_on_the_page(page, make):
    text = said(page.open("report", "-i", make()))
    assert text and text == " ".join(page.texts("header > p:not(.command)"))


def test_all_of_stderr_is_on_the_page_of_a_real_recording(page, recordings):
    done = page.open("report", "-fi", recordings / "coffee-lake-loads-stores.data", "-d", "all")
    assert "No symbols for the recorded kernel" in done.err
    assert said(done) == " ".join(page.texts("header > p:not(.command)"))


def test_the_headline_says_what_could_not_be_judged(page, counters):
    rec = counting(counters)
    rec.lost(len(rec.samples))
    page.open("report", "-i", rec)
    assert page.texts("h1")[0].endswith(
        ". Sharing could not be judged in 50% of the recording. Record with a larger -m.")
    page.open("report", "-i", rec, "-d", "all")
    assert "judged" not in page.texts("h1")[0]


def test_damage_is_on_the_page_even_with_v(page):
    rec = on_heap(line_size=48)
    rec.sample(HEAP, HITM, TEXT)
    rec.sideband(11, rec.pack("3Q", 0, 0, 1), 100, 100)  # AUX data that was cut
    page.open("report", "-i", rec, "-v")
    text = " ".join(page.texts(".warning"))
    assert "line size, 48," in text and "AUX data was lost: 1." in text


def test_stats_alone_gives_no_advice_on_the_list(page, counters):
    page.open("report", "-i", counting(counters), "--stats")
    assert page.names() == page.texts(".warning") == [] and page.all(".places")


def test_a_cut_recording(page, perf):
    data = scattered(1).bytes()
    (perf.home / "cut.data").write_bytes(data[:len(data) // 2])
    page.open("report", "-i", "cut.data", ok=False)
    assert "is truncated" in page.texts(".warning")[0] and page.names()


def test_four_nodes(page):
    rec = on_heap(nodes={node: [node] for node in range(4)})
    for cpu in range(4):
        for _ in range(cpu + 1):
            rec.sample(HEAP, LOCAL_DRAM, TEXT, cpu=cpu, phys=rec.physical(3))
    page.open("report", "-i", rec, "-d", "miss")
    assert page.texts(".matrix td") == [
        share for cpu in range(4) for share in ["0.0%"] * 3 + [f"{10 * (cpu + 1)}.0%"]]
    assert any(text.startswith("60.0% of the 10 samples") for text in page.texts(".head p"))


@pytest.mark.parametrize("by", ["page", "object", "map", "function", "site", "type"])
def test_groupings(page, perf, by):
    options = "-d", "all", "--group-by", by
    first, second = (scattered(seed, 300).write(perf.home / f"{seed}.rec") for seed in (1, 2))
    page.open("report", "-i", first, *options)
    assert page.names() == [g["label"] for g in perf.report(first, *options)["groups"]] != []
    page.open("diff", first, second, *options)
    assert page.names()


def test_size_is_bounded(page):
    rng, rec = random.Random(1), on_heap()
    for _ in range(250000):
        rec.sample(HEAP + rng.randrange(600 * 64), rng.choice([HITM, STORE]),
                   TEXT + rng.randrange(9999), tid=1000 + rng.randrange(300))
    page.open("report", "-i", rec)
    assert page.path.stat().st_size < 5 * 10**6
    assert page.texts(".head p")[0].startswith("500 of 600 lines, with 8")
    marks, code = (text for text in page.texts("#details .faint") if "% of its samples" in text)
    assert re.match(r"\d+ of \d+ marks, with", marks) and code.startswith("Other code has")


def test_the_proposed_layout_is_beside_the_present_one(page, counters):
    page.open("report", "-i", counting(counters))
    layout = page.perf.report(counting(counters))["groups"][0]["layout"]
    assert page.texts(".layout h4") == ["Now, 16 bytes", "Proposed, 64 bytes"]
    now, proposed = page.boxes(".layout")
    assert now["right"] < proposed["x"] and now["y"] == proposed["y"]
    assert page.texts(".member") == 2 * [member["name"] for member in layout["members"]]
    assert page.each(".declaration", "n.textContent") == [layout["declaration"]]


def test_numa(page, perf, counters):
    rec = counting(counters, steps=0)
    for i in range(400):
        offset, cpu = 20480 * i, 2 * (i >= 200)
        rec.sample(0x555500000000 + counters.symbols["table"] + offset,
                   REMOTE_DRAM if cpu else LOCAL_DRAM, 0x555500000000 + counters.symbols["scan"],
                   tid=101 + cpu, cpu=cpu, phys=rec.physical(0, offset))
    options = "-d", "miss", "--group-by", "object"
    group = perf.report(rec, *options)["groups"][0]
    page.open("report", "-i", rec, *options)
    assert page.texts(".finding dd")[:2] == [group["reason"], group["advice"]]
    assert {"50.0% remote", "200 remote loads"} <= set(page.texts("#details .facts li"))
    assert page.titles(".reader") == [
        f"node {reader['node']}: {reader['samples']} sample{'s' * (reader['samples'] != 1)}"
        for part in group["numa"]["parts"] for reader in part["readers"]]
    assert page.titles(".reader.read")[0].startswith("node 0")
    assert page.titles(".reader.write")[0].startswith("node 1")


@statistical
def test_timer(page, perf):
    program = races.build("read-only-field", perf.home, False)
    path = side_by_side(perf, *races.for_a_second(program))
    page.open("report", "-i", path, "-d", "time")
    assert re.match(r"account has [\d.]+% of CPU time", page.texts("h1")[0])
    assert page.texts(".bytes .field") == ["account.amount", "account.limit"]
    assert "What the timer saw" in page.texts("h2")
    for command in ("report", "-i", path), ("diff", path, path):
        page.open(*command, "-d", "time")
        assert not re.search("HITM|DRAM|Latency|Events", " ".join(page.texts("th, .legend")))
        assert re.search(r"\d ms", page.texts("#groups tbody tr")[0])


@statistical
def test_types_allocations_and_callers(page, perf):
    server = Program.compile("server.cc", perf.home / "server", "-O1", "-fno-omit-frame-pointer")
    perf.timer("true")  # skips where there is no timer
    perf.run("c2c", "record", "--timer", "--heap", "-g", "-o", "heap.data", "--", server.path, 100)
    group = perf.report("heap.data", "-d", "time")["groups"][0]
    page.open("report", "-i", "heap.data", "-d", "time")
    assert {"type WorkerStats", "allocated at " + group["allocated_at"]} <= \
        set(page.texts("#details .facts li"))
    page.each("details", "n.open = true")
    assert "WorkerStats::add (server.cc:18)" in page.texts(".chain li")
    assert any("// the access" in text for text in page.texts(".source mark"))


def test_a_share_of_few_samples_has_a_warning(page):
    for times, has_warning in (1, True), (100, False):
        rec = on_heap()
        for line in [0, 0, 1] * times:
            rec.sample(HEAP + 64 * line, HITM, TEXT)
        page.open("report", "-i", rec)
        (headline,) = page.texts("h1")
        assert "has 66.7% of Total HITMs" in headline
        assert (f"rests on only {2 * times} of {3 * times} samples" in headline) == has_warning


def column(page, title):
    return page.texts(f".accesses td[data-title={title}]")


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="needs an x86 assembler")
def test_updates_by_timer(page, perf, monkeypatch):
    """Each thread loads its counter, adds to it, and stores it."""
    monkeypatch.setitem(patterns.PATTERNS, "updates", patterns.Pattern(
        "false", "counters", lambda m, role: ("update", 8 * role), most_threads=2))
    made = patterns.write(patterns.build(perf.home), perf.home, "updates", "timer", 1000, True, 0)
    loads = sum(row["op"] == "load" and row["data_name"].startswith("counters")
                for row in perf.rows(made["file"], "op,data_name") if row["data_name"])

    page.open("report", "-i", made["file"])
    # The dump leaves out the loads that the timer only saw ahead of a sample.
    assert sum(whole(title.split(" load")[0]) for title in page.titles(".use")) == \
        sum(map(whole, column(page, "Loads"))) >= loads > 0

    # The mode counts only a part of the time that the counters take.
    assert re.match(r"Shared accesses to counters take [\d.]+% of CPU time", page.texts("h1")[0])
    assert page.texts("#details .facts li")[0].startswith("its shared accesses take")


def test_code_is_folded_by_element_and_source_line(page, perf):
    (perf.home / "fold.c").write_text(
        "_Alignas(64) long cells[8];\nvoid add(long *n) { *n += 1; }\nint main(void) {}")
    program = Program.compile(perf.home / "fold.c", perf.home / "fold", "-O0")
    rec = on_heap()
    base = program.load(rec, 100)
    for thread in [*range(8)] * 20:
        for at, source in zip(program.listing("add"), [HITM, L1, STORE]):
            rec.sample(base + program.symbols["cells"] + 8 * thread, source, base + at,
                       tid=101 + thread, cpu=thread % 4)
    page.open("report", "-i", rec)
    assert [column(page, title) for title in ("Data", "Source", "Loads", "Stores")] == \
        [["cells[0..7]"], ["fold.c:2"], ["320"], ["160"]]


def test_minor_code_is_summed_up(page):
    """Instruction n has n loads, and one more instruction has the only store."""
    rec = on_heap()
    for n in range(1, 47):
        for _ in range(n):
            rec.sample(HEAP, HITM, TEXT + n)
    rec.sample(HEAP, STORE, TEXT + 47)
    page.open("report", "-i", rec)
    assert column(page, "Loads") == ["46", "45", "44", "0", str(sum(range(44)))]
    assert column(page, "Function")[3:] == ["prog+0x2f", "Other code"]
