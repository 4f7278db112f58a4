# SPDX-License-Identifier: GPL-2.0
"""Getting around a page: by mouse, keyboard and link, on small screens, and on paper."""
import re

import pytest
from selenium.webdriver.common.keys import Keys

from drivers import HITM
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


def test_the_chosen_row_stays_in_sight(page):
    page.open("report", "-i", scattered(1))
    page.sort("Address")
    addresses = [int(text, 16) for text in page.texts("#groups td[data-title=Address]")]
    assert len(addresses) > 30 and addresses == sorted(addresses)
    page.sort("Address")
    assert chosen_row_is_in_sight(page)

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
