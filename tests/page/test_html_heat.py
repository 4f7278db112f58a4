# SPDX-License-Identifier: GPL-2.0
"""The page's maps of addresses against time, on synthetic recordings."""
from collections import Counter

import pytest
from selenium import webdriver
from selenium.webdriver.common.keys import Keys

from drivers import HITM, L1
from synthetic import KERNEL
from workloads import HEAP, counting, on_heap

COLUMNS = "[...n.querySelectorAll('span')].map(cell => parseInt(cell.style.gridColumn) - 1)"


def scan():
    """A page a microsecond, so that a row has 64 pages, and a cell 16."""
    rec = on_heap()
    for i in range(1024):
        rec.sample(HEAP + 4096 * i, HITM if i < 512 else L1)
    return rec


def test_a_scan_is_a_diagonal(page):
    page.open("report", "-i", scan())
    diagonal = [list(range(4 * row, 4 * row + 4)) for row in range(16)]
    assert page.each(".cells", COLUMNS)[::-1] == diagonal
    assert page.texts(".address")[::-1] == [f"+{row << 18:#x}" for row in range(16)]
    assert page.texts(".time div span")[::4] == ["0", "1.02 ms"]
    assert page.texts(".scale span")[:4] == ["1", "4", "9", "16"]
    page.all("option")[1].click()
    assert page.each(".cells", COLUMNS)[::-1] == diagonal[:8] + [[]] * 8


def test_a_cell_tells_its_time_range_and_count(page):
    page.open("report", "-i", scan())
    page.each(".map", "n.focus()")
    page.press(Keys.ARROW_UP, *[Keys.ARROW_RIGHT] * 4)
    assert page.texts(".readout") == ["63.9 µs to 79.9 µs · +0x40000 to +0x7ffff · 16 samples"]
    webdriver.ActionChains(page.browser, duration=0).move_to_element(
        page.all(".cells span")[0]).perform()
    assert page.texts(".readout")[0].endswith("+0x3c0000 to +0x3fffff · 16 samples")


def test_objects_are_named_and_the_chosen_line_is_marked(page, counters):
    page.open("report", "-i", counting(counters))
    assert any("table" in text for text in page.texts(".objects"))
    for row, name in enumerate(["slots", "finished"]):
        page.choose(row)
        marked, = page.titles(".row.marked .objects")
        assert marked.startswith(name) or marked.endswith("more")
    page.search("no such thing")
    assert not page.all(".row.marked")


def test_far_addresses_do_not_squeeze_the_rest(page):
    rec = on_heap()
    for i in range(800):
        rec.sample(0x7000000000 + 64 * (i % 8), L1)
    for stray in 0x7f0000000000, 0xffff888000000000:
        rec.sample(stray, L1)
    page.open("report", "-i", rec)
    assert page.texts(".address") == [
        "0x7f0000000000", *(hex(0x7000000000 + 64 * i) for i in range(7, -1, -1)),
        "0xffff888000000000"]
    assert len(page.all(".map")) == 2 and len(page.all(".after-gap")) == 1


def test_each_part_of_the_kernel_has_its_own_map(page):
    rec = on_heap()
    rec.kernel()
    for address in 0xffff888000000000, 0xfffffe0000001000:
        rec.sample(address, L1, 0xffffffff81000010, mode=KERNEL)
    page.open("report", "-i", rec)
    assert len(page.all(".map")) == 2 and "[kernel entry area]" in page.texts("main")[0]


def test_anonymous_mappings_pair_up_wherever_they_are(page):
    pair = on_heap(), on_heap()
    for rec, start in zip(pair, (0x7f1000000000, 0x7f2000000000)):
        rec.mmap(100, start, 4096)
        for _ in range(50):
            rec.sample(start + 64, HITM)
    page.open("diff", *pair)
    assert page.texts(".address") == ["+0x40"] * 2


def test_both_sides_of_a_diff_have_one_scale(page):
    before, after = on_heap(), on_heap()
    for i in range(640):
        before.sample(HEAP, HITM, time=10**10 + 1000 * i)
        after.sample(HEAP + 4096 * bool(i % 5), HITM, time=10**10 + 1000 * i)
    page.open("diff", before, after)
    assert page.texts(".address") == ["+0x1000", "+0x0"] * 2
    levels = page.each(".cells", "Number(n.firstChild?.style.getPropertyValue('--level') ?? 0)")
    assert levels[0] == 0 and levels[1] == 1 and levels[3] < 0.6 < levels[2]


@pytest.mark.parametrize("is_at_hand", [True, False])
def test_the_rows_of_a_file_are_the_offsets_in_the_dump(page, counters, is_at_hand):
    """Each segment has a sample on its first byte, unless a variable is there."""
    rec = on_heap()
    base = counters.load(rec, 100, path=None if is_at_hand else "/nonexistent/counters")
    for (_, address, *_), _ in counters.segments:
        if address != counters.symbols["_IO_stdin_used"]:
            rec.sample(base + address, HITM)
    names = page.perf.column(rec, "data_name")
    assert len(names) > 2 and all(name.startswith("counters+0x") for name in names)
    lines = Counter(int(name.split("+")[1], 16) & -64 for name in names)

    page.open("report", "-i", rec)
    assert page.texts(".address")[::-1] == [f"+{line:#x}" for line in sorted(lines)]


def test_a_stack_that_grows_keeps_its_rows_apart(page):
    rec, top = on_heap(), 0x7ffc00000000
    for size in 4096, 8192:
        rec.mmap(100, top - size, size, "[stack]")
        rec.sample(top - size, HITM)
    page.open("report", "-i", rec)
    assert page.texts(".address") == ["+0x1000", "+0x0"]


def test_a_tap_tells_the_cell_under_it(page):
    page.open("report", "-i", scan())
    page.resize(390)
    page.each(".map", "n.scrollIntoView({block: 'center'})")
    page.tap(page.boxes(".cells span")[3])
    assert page.each(".readout", "n.textContent") == \
        ["1.01 ms to 1.02 ms · +0x3c0000 to +0x3fffff · 16 samples"]


def test_the_labels_follow_the_selector(page, counters):
    page.open("report", "-i", counting(counters))
    assert "table" in " ".join(page.titles(".objects"))
    page.all("option")[1].click()
    labels = " ".join(page.titles(".objects"))
    assert "slots" in labels and "table" not in labels


def test_each_side_of_a_diff_has_a_legend_that_fits_its_cells(page):
    """One cell has all samples of a side. Those after stand for 8 times as many events."""
    pair = on_heap(), on_heap()
    for rec, samples, period in zip(pair, (160, 80), (1000, 8000)):
        for _ in range(samples):
            rec.sample(HEAP, HITM, period=period, time=10**10)
        rec.sample(HEAP + 64, L1, period=period, time=2 * 10**10)
    page.open("diff", *pair)
    colour = "getComputedStyle(n).backgroundColor"
    last_step = ".scale span:nth-child(4)"
    assert page.texts(last_step) == ["160", "80"]
    assert page.each(last_step + " i", colour) == page.each(".cells span", colour)[1::2]
