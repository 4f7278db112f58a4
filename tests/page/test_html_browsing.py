# SPDX-License-Identifier: GPL-2.0
"""Getting around a page: by mouse, keyboard and link, on small screens, and on paper."""
import re

import pytest
from selenium.webdriver.common.keys import Keys

from drivers import HITM, L1, STORE
from program import Program
from workloads import HEAP, TEXT, counting, on_heap, scattered


def chosen_row_is_in_sight(page):
    (row,), (box,) = page.boxes("tr[aria-current=true]"), page.boxes(".rows.scroll")
    return page.boxes("#groups th")[0]["bottom"] - 1 <= row["top"] < row["bottom"] <= \
        box["bottom"] + 1


def test_clicking_and_sorting(page, counters):
    page.open("report", "-i", counting(counters))
    page.all("#groups tbody tr")[1].click()
    assert page.texts("#details h2") == ["finished true sharing"]
    page.sort("Name")
    assert page.names() == ["finished", "slots"]
    page.sort("Name")
    assert page.names() == ["slots", "finished"]


def test_search(page, counters):
    page.open("report", "-i", counting(counters))
    address = {name: 0x555500000000 + value for name, value in counters.symbols.items()}
    page.choose(1)
    for text in "TALLY", "tally+0x0", hex(address["tally"]), hex(address["slots"] + 41):
        assert page.search(text) == ["slots"]
        assert page.texts("#details h2") == ["slots false sharing"]
    for text in "103 counters", counters.path:
        assert page.search(text) == ["slots", "finished"]
    assert page.search("no such thing") == page.texts("#details") == []
    assert "0 of 2 match." in page.texts("[role=status]")


def test_a_sort_shows_the_top_and_the_keys_show_the_chosen_row(page):
    page.open("report", "-i", scattered(1))
    page.sort("Address")
    addresses = [int(text, 16) for text in page.texts("#groups td[data-title=Address]")]
    assert len(addresses) > 30 and addresses == sorted(addresses)
    page.sort("Address")
    assert page.boxes("#groups tbody tr")[0]["top"] >= page.boxes("#groups th")[0]["bottom"] - 1

    page.each("input[type=search]", "n.focus()")
    page.press(*[Keys.TAB] * (len(page.texts("#groups th")) + 1), Keys.END, *[Keys.ARROW_UP] * 14)
    assert page.texts("tr[aria-current=true] td")[0] == page.names()[-15]
    assert chosen_row_is_in_sight(page)


def test_a_link_points_at_a_line(page):
    page.open("report", "-i", scattered(1))
    page.choose(30)
    assert "#" in page.browser.current_url
    page.browser.refresh()
    assert page.texts("#details h2")[0].startswith(page.names()[30])
    assert chosen_row_is_in_sight(page)


@pytest.mark.parametrize("command", ["report", "diff"])
def test_small_screens(page, counters, padded, command):
    before = counting(counters, period=10**7)
    page.open(command, *(["-i", before] if command == "report" else [before, counting(padded, 64)]))
    for width in 1280, 1024, 768, 390:
        page.resize(width)
        assert not any(page.each("html, .rows", "n.scrollWidth > n.clientWidth")), width
        name = page.boxes("#groups td:first-child")[0]
        assert name["width"] > 180 and name["height"] < 40


def test_the_byte_axis_stays_with_many_threads(page):
    rec = on_heap()
    for tid in range(1000, 1064):
        rec.sample(HEAP + 8 * (tid % 8), HITM, TEXT, tid=tid)
    page.open("report", "-i", rec)
    assert page.each(".picture", "(n.scrollTop = 9999, n.scrollTop)")[0] > 100
    assert page.boxes(".tick")[0]["top"] >= page.boxes(".picture")[0]["top"]


def test_print_and_high_contrast_keep_the_pictures(page, counters):
    marks = ".use .write, .cells span, .meter .fill, .member"
    colour = "getComputedStyle(n).backgroundColor"
    page.open("report", "-i", counting(counters))
    plain = page.each(marks, colour)
    page.emulate(forced_colors="active")
    assert page.each(marks, colour) == plain
    page.emulate("print")
    assert set(page.each(marks, "getComputedStyle(n).webkitPrintColorAdjust")) == {"exact"}


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_contrast(page, counters, scheme):
    def luminance(colour):
        channels = [int(n) / 255 for n in re.findall(r"\d+", colour)[:3]]
        return sum(w * ((c + 0.055) / 1.055) ** 2.4
                   for w, c in zip((.2126, .7152, .0722), channels))

    page.emulate(prefers_color_scheme=scheme)
    page.open("report", "-i", counting(counters))
    paper = luminance(page.all(".card")[0].value_of_css_property("background-color"))
    assert (paper > 0.5) == (scheme == "light")
    for selector in "h2", ".faint", "th":
        ink = luminance(page.all(selector)[0].value_of_css_property("color"))
        assert (max(ink, paper) + 0.05) / (min(ink, paper) + 0.05) > 4.5


def test_the_address_follows_a_search(page, counters):
    page.open("report", "-i", counting(counters))
    page.choose(0)
    assert page.search("finished") == ["finished"]
    page.browser.refresh()
    assert page.texts("#details h2") == ["finished true sharing"]
    page.search("no such thing")
    assert "#" not in page.browser.current_url


def test_search_finds_a_member_without_samples(page, counters):
    page.open("report", "-i", counting(counters))
    assert page.search("drops") == page.search("slot.drops") == ["slots"]


def test_search_finds_an_offset_within_a_line_of_a_file(page):
    rec = on_heap()
    rec.mmap(100, 0x30000000, 4096, "/data/ring", offset=0x9000, inode=5)
    for i in range(40):
        rec.sample(0x30000280 + 64 * (i % 2), HITM, TEXT)
    page.open("report", "-i", rec)
    for text in "ring+0x92bf", "+0x9288", "0x9288":
        assert page.search(text) == ["ring+0x9280"]
    assert page.search("ring+0x92c1") == ["ring+0x92c0"]
    assert page.search("other+0x9288") == page.search("ring+0x9300") == []


def test_a_search_of_a_cut_list_says_so(page, counters):
    page.open("report", "-i", counting(counters), "-d", "miss")
    page.search("no such thing")
    assert page.texts(".card > [role=status]")[0].startswith(
        "0 of 50 match. The search leaves out the 110 lines that the page does not list.")


def test_the_arrow_keys_in_a_small_window(page):
    rec = scattered(1)
    for i in range(16):
        rec.sample(HEAP + (i << 20), STORE, TEXT)
    page.open("report", "-i", rec)
    page.resize(700, 240)
    page.each("#groups tbody tr:first-child",
              "(n.scrollIntoView({block: 'end'}), n.focus({preventScroll: true}))")
    for key in Keys.ARROW_DOWN, Keys.ARROW_UP:
        page.press(*[key] * 8)
        assert page.is_in_sight("tr[aria-current=true]")

    page.each(".map", "n.focus()")
    for key in Keys.ARROW_UP, Keys.ARROW_DOWN:
        page.press(*[key] * 15)
        assert page.is_in_sight(".cursor") and page.is_in_sight(".readout")


def test_after_stays_near_before(page, counters):
    page.open("diff", counting(counters), counting(counters))
    page.resize(1024)
    before, after = page.boxes("#details .bytes")
    assert before["right"] < after["x"] and before["y"] == after["y"]
    page.resize(390)
    tops = [box["top"] for box in page.boxes(".figure") + page.boxes(".pieces")]
    assert len(tops) == 4 and tops == sorted(tops)


def test_the_picture_of_a_line_on_narrow_screens(page, perf):
    (perf.home / "narrow.c").write_text(
        "_Alignas(64) struct { int submitted, completed; char rest[55], flag; } statistics;"
        "int main(void) {}")
    program = Program.compile(perf.home / "narrow.c", perf.home / "narrow")
    rec = on_heap()
    line = program.load(rec, 100) + program.symbols["statistics"]
    for thread, offset in enumerate([0, 4, 63]):
        for source in [HITM] * 100 + [L1] * 100 + [STORE]:
            rec.sample(line + offset, source, TEXT, tid=4194301 + thread, cpu=thread)
    page.open("report", "-i", rec)

    for width in 1024, 390:
        page.resize(width)
        # A part of a name that is broken over two lines has a box on each.
        assert page.each(".field span", """[...n.childNodes].filter(part => part.data).map(part => {
            const range = new Range();
            range.selectNode(part);
            return range.getClientRects().length; })""") == [[1, 1]] * 2
        assert not any(page.each(".field span", "n.offsetWidth > n.parentNode.offsetWidth + 1"))
        assert not any(page.each(".field span, .use .bar", "n.scrollWidth > n.clientWidth + 1"))
        assert page.boxes(".use .write")[-1]["right"] <= page.boxes(".picture")[0]["right"]
        assert all(box["width"] >= 2 for box in page.boxes(".use .write"))
    assert page.texts(".thread") == ["4194301", "4194302", "4194303"]
    assert not any(page.each(".thread", "n.scrollWidth > n.clientWidth"))
