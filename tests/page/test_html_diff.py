# SPDX-License-Identifier: GPL-2.0
"""The page of a diff."""
import os

import pytest

from browser import whole
from drivers import HITM, L1, STORE
from missing import PROGRAMS, Hardware
from program import Program, output
from synthetic import C2C_RECORD, CALLCHAIN, intel_events
from workloads import HEAP, TEXT, counting, on_heap, scattered


def test_diff(page, counters, padded):
    page.open("diff", counting(counters), counting(padded, 64, cpu_model="Another CPU"))
    assert page.texts("h1")[0].startswith("Better: slots is gone")
    assert "from 240,000 to 80,000" in page.texts("h1")[0]
    assert "CPU model" in page.texts(".warning")[0]
    assert page.texts("#groups td[data-title=Change]") == ["▼ gone", "= same"]
    assert page.texts("#groups td[data-title=By]") == ["-100.0%", "+0.0%"]
    assert any(text.startswith('"Same" means') for text in page.texts(".faint"))
    assert page.texts(".summary")[1] == \
        "320 samples: 160 loads (40.0% of all) and 160 stores. Counted for Total HITMs: 0."
    assert len(page.all("#details .bytes")) == 1
    page.choose(1)
    before, after = page.boxes("#details .bytes")
    assert before["x"] < after["x"] and before["y"] == after["y"]


def test_a_side_that_lists_nothing(page, counters):
    mended = counting(counters, steps=0)
    for _ in range(40):
        mended.sample(0x555500000000 + counters.symbols["slots"], L1,
                      0x555500000000 + counters.symbols["tally"])
    page.open("diff", counting(counters), mended)
    assert page.texts(".summary")[1].startswith("40 samples: 40 loads")
    assert "None has a sample that counts as Total HITMs." in page.texts(".side .faint")


def test_search(page, counters, padded):
    page.open("diff", counting(counters), counting(padded, 64))
    for text in "tally", ".hits", counters.source_line(counters.symbols["tally"]):
        assert page.search(text) == ["slots"]


def contending(program, hitms):
    rec = counting(program, steps=0)
    for (variable, offset), samples in hitms.items():
        for i in range(samples):
            for source in HITM, STORE, L1:
                rec.sample(0x555500000000 + program.symbols[variable] + offset, source,
                           0x555500000000 + program.symbols["work" if offset else "tally"],
                           tid=101 + i % 4, cpu=i % 4)
    return rec


def test_a_small_loss_comes_before_a_large_gain(page, counters):
    sides = [contending(counters, {("slots", 0): slots, ("finished", 0): finished})
             for slots, finished in [(900, 20), (300, 90)]]
    page.open("diff", *sides)
    assert page.texts("#groups td[data-title=Change]") == ["△ worse", "▽ better"]
    assert page.texts("#groups td[data-title=By]") == ["+350.0%", "-66.7%"]
    page.open("diff", *sides, "--top", 1)
    assert page.names() == ["finished"] and page.texts(".head p")[0].startswith("1 of 2 groups, ")


def test_noise_is_folded(page, counters):
    rec = contending(counters, {("slots", 0): 50, ("finished", 0): 2})
    page.open("diff", rec, rec)
    assert page.names() == ["slots"] and page.search("finished") == ["finished"]
    page.search("")
    page.all("input[type=checkbox]")[0].click()
    assert page.names() == ["slots", "finished"]


def test_each_line_of_a_group_opens(page, counters):
    rec = contending(counters, {("table", 4096 * i): 20 - i for i in range(1, 6)})
    page.open("diff", rec, rec)
    options = page.all(".side:first-child option")
    assert len(options) == 5
    options[4].click()
    assert f"line at {(0x555500000000 + counters.symbols['table'] + 5 * 4096) & -64:#x}" in \
        page.texts(".side:first-child .facts li")


def check_that_details_add_up(page, *args):
    groups = page.perf.diff(*args)["groups"]
    page.open("diff", *args)
    page.each("input[type=checkbox]", "n.checked || n.click()")
    shown = page.each("#groups tbody tr", """(n.click(), [n.cells[0].textContent,
        ...[...document.querySelectorAll(".side")].map(side => ["Counted", "Loads", "Stores"].map(
            title => [...side.querySelectorAll(`.pieces td[data-title=${title}]`)]
                .map(cell => cell.textContent)))])""")
    assert groups and sorted(
        [name, *([sum(map(whole, cells)) for cells in side] for side in sides)]
        for name, *sides in shown) == sorted(
        [g["name"] or "[unknown]", *([g["count"][side], g[side]["loads"], g[side]["stores"]]
                                     for side in ("before", "after"))] for g in groups)


@pytest.mark.parametrize("mode", ["tot", "time"])
def test_details_add_up(page, mode):
    """Three instructions share every line, and each is a group of its own."""
    check_that_details_add_up(page, scattered(1), scattered(2), "-d", mode, "--show-all")


def test_details_add_up_on_real_recordings(page, recordings):
    check_that_details_add_up(page, *sorted(recordings.glob("*.data"))[:2], "-f", "-d", "all",
                              "--show-all")


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="it reads x86 code")
def test_details_add_up_with_a_loop_that_misses(page):
    (case,) = (case for case in PROGRAMS if case.source == "sessions.c")
    rec = Hardware(case, page.perf.home).sample(200)
    check_that_details_add_up(page, rec, rec)


def test_details_add_up_by_object_and_latency(page):
    pair = scattered(1, 200), scattered(2, 200)
    for rec in pair:
        rec.sample(HEAP, L1, TEXT, weight=0)
    check_that_details_add_up(page, *pair, "--group-by", "object", "-d", "time")


def test_columns_sort_by_what_they_show(page, counters):
    """The largest change in percent is the smallest in events."""
    places = ("slots", 0), ("finished", 0), ("table", 4096)
    page.open("diff", *(contending(counters, dict(zip(places, hitms)))
                        for hitms in [(400, 20, 300), (800, 100, 0)]))
    page.sort("By")
    assert page.texts("#groups td[data-title=By]") == ["+400.0%", "+100.0%", "-100.0%"]

    page.open("diff", *(contending(counters, dict(zip(places, hitms)))
                        for hitms in [(400, 0, 300), (100, 100, 0)]))
    page.sort("Change")
    assert page.texts("#groups td[data-title=Change]") == ["▲ new", "▽ better", "▼ gone"]


def test_the_code_has_its_fields(page, counters):
    """One instruction touches the same member of two elements."""
    rec = contending(counters, {("slots", 0): 30, ("slots", 8): 20, ("slots", 24): 20})
    page.open("diff", rec, rec)
    for title, cells in ("Data", ["slots[].drops", "slots[].hits"]), ("Counted", ["40", "30"]):
        assert page.texts(f".side:first-child .pieces td[data-title={title}]") == cells


def test_missing_binaries_are_named_once(page):
    page.open("diff", scattered(1), scattered(2))
    (text,) = (text for text in page.texts("header p") if "/nonexistent/prog" in text)
    assert text.startswith("Before and after: ") and "missing" in text and "--symfs" in text


def test_cannot_tell_is_said_once(page, counters):
    page.open("diff", counting(counters), on_heap())
    verdict, reason = page.texts("h1")[0].split(": ", 1)
    assert verdict == "Cannot tell" and page.texts("header")[0].count(reason) == 1


def test_the_json_and_the_page_both_go_by_a_library_s_callers(page, counters):
    rec = on_heap(events=intel_events(C2C_RECORD | CALLCHAIN))
    libc = Program(os.path.realpath(output("gcc", "-print-file-name=libc.so.6").strip()))
    ((_, start, _, size, _),) = (numbers for numbers, flags in libc.segments if "E" in flags)
    library = libc.load(rec, 100, 0x7f5000000000) + start + size // 2
    base, data = counters.load(rec, 100), 0x50000000
    rec.mmap(100, data, 4096)
    for caller in ["tally", "drop"] * 50:
        rec.sample(data, HITM, library, chain=[library, base + counters.symbols[caller] + 2])
    check_that_details_add_up(page, rec, rec, "--group-by", "object", "-d", "time")
    assert len(page.names()) == 2
