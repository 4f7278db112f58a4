# SPDX-License-Identifier: GPL-2.0
"""The page of a diff."""
import pytest

from browser import whole
from drivers import HITM, L1, STORE
from workloads import counting, scattered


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
