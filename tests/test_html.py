# SPDX-License-Identifier: GPL-2.0
"""--format html, in headless Chromium."""
import os
import random
import re
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

import races
import synthetic as s
from drivers import HITM, L1, STORE
from program import Program, output
from workloads import HEAP, TEXT, counting, on_heap, scattered


def start_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                 "disable-background-networking", "disable-component-update",
                 "disable-dev-shm-usage", "window-size=1280,1000"]:
        options.add_argument("--" + flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root without it
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


@pytest.fixture(scope="module")
def browser():
    browser = start_browser()
    yield browser
    browser.quit()


class Page:
    def __init__(self, browser, perf):
        self.browser, self.perf, self.path = browser, perf, perf.home / "page.html"

    def open(self, *args):
        self.path.write_bytes(self.perf.run("c2c", *args, "--format", "html").stdout)
        self.browser.get(self.path.as_uri())

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return [" ".join(node.text.split()) for node in self.all(selector)]

    def names(self):
        return self.texts("#groups tbody td:first-child")


@pytest.fixture
def page(browser, perf):
    yield Page(browser, perf)
    assert browser.get_log("browser") == []


def test_report(page, counters):
    page.open("report", "-i", counting(counters))
    assert page.texts("h1") == ["slots has 66.7% of Total HITMs: false sharing"]
    assert page.names() == ["slots", "finished"]
    assert page.texts(".bytes .field") == [f"slots[{i}].hits" for i in range(4)]
    assert page.texts(".bytes .thread") == [f"{tid} counters" for tid in range(101, 105)]
    marks = page.all(".bytes .use")
    assert {mark.get_attribute("title") for mark in marks} == {"40 reads (40 HITMs), 40 writes"}
    assert [(m.location["x"], m.location["y"]) for m in marks] == \
        [(f.location["x"], t.location["y"]) for f, t in zip(page.all(".field"), page.all(".lane"))]
    assert counters.source_line(counters.symbols["tally"]) in page.texts("#details td")

    assert page.texts(".pair tbody tr")[:2] == ["Local HITM 60.0% 240 10",
                                                "Remote DRAM 40.0% 160 10"]
    assert page.texts(".matrix td")[1:] == ["0.0%", "50.0%", "0.0%", "50.0%"]
    assert not re.search(r"(src|href)=|url\(|https?:", page.path.read_text())


def test_clicking_sorting_and_searching(page, counters):
    page.open("report", "-i", counting(counters))
    page.all("#groups tbody tr")[1].click()
    assert page.texts("#details h2") == ["finished true sharing"]

    by_name = page.all("#groups th button")[0]
    by_name.click()
    assert page.names() == ["finished", "slots"]
    by_name.click()
    assert page.names() == ["slots", "finished"]

    page.all("input")[0].send_keys("TALLY")
    assert page.names() == ["slots"] and page.texts("#details h2") == ["slots false sharing"]


def test_keyboard(page, counters):
    page.open("report", "-i", counting(counters))
    for _ in range(20):
        if page.browser.switch_to.active_element.tag_name != "tr":
            webdriver.ActionChains(page.browser).send_keys(Keys.TAB).perform()
    webdriver.ActionChains(page.browser).send_keys(Keys.ARROW_DOWN).perform()
    assert page.texts("#details h2") == ["finished true sharing"]


def test_the_heat_map_shows_a_scan_as_a_diagonal(page):
    rec = on_heap()
    for i in range(960):
        rec.sample(HEAP + 4096 * i, HITM if i < 480 else L1)
    page.open("report", "-i", rec)
    painted = """const c = document.querySelector("canvas");
        const copy = new OffscreenCanvas(c.width, c.height).getContext("2d");
        copy.drawImage(c, 0, 0);
        const data = copy.getImageData(0, 0, c.width, c.height).data;
        return [[0, 15], [95, 0], [0, 0], [95, 15]]
            .map(([x, y]) => data[(y * 96 + x) * 4 + 3] > 0)"""
    assert page.browser.execute_script(painted) == [True, True, False, False]
    page.all("option")[1].click()
    assert page.browser.execute_script(painted) == [True, False, False, False]


def test_diff(page, counters, padded):
    page.open("diff", counting(counters), counting(padded, 64, cpu_model="Another CPU"))
    assert page.texts("h1")[0].startswith("Better: slots is gone")
    assert "CPU model" in page.texts(".warning")[0]
    assert page.texts("#groups .badge") == ["▼ gone", "= same"]
    assert len(page.all("#details .bytes")) == 1
    page.all("#groups tbody tr")[1].click()
    before, after = (picture.location for picture in page.all("#details .bytes"))
    assert before["x"] < after["x"] and before["y"] == after["y"]


@pytest.mark.parametrize("by", ["page", "object", "map", "function"])
def test_groupings(page, perf, by):
    options = "-d", "all", "--group-by", by
    page.open("report", "-i", scattered(1), *options)
    assert page.names() == [g["name"] or "[unknown]"
                            for g in perf.report(scattered(1), *options)["groups"]]
    assert page.names()
    page.open("diff", scattered(1), scattered(2), *options)
    assert page.names()


def test_an_empty_recording(page):
    page.open("report", "-i", on_heap())
    assert page.texts("h1") == ["Nothing to list by Total HITMs"]


def test_names_stay_text(page, perf):
    attack = "</script><!--<img>@SCRIPT@&amp;'\"\\"
    path = perf.home / attack.replace("/", "|")
    program = Program.compile("counters.c", path)
    output("objcopy", "--strip-debug", f"--redefine-sym=tally={attack}",
           f"--redefine-sym=slots=v{attack}", path)
    rec = counting(program, cpu_model=attack, events=[s.Event(attack)])
    rec.comm(100, 101, attack.encode() + b"\xff")
    rec.sample(*(rec.samples[0][key] for key in ("addr", "src", "ip")), tid=101)
    name = rec.write(perf.home / "<b>.data")

    for args in ["report", "-i", name], ["diff", name, on_heap()]:
        page.open(*args)
        assert not page.all("img, b") and len(page.all("script")) == 2
        assert attack in page.texts("#details td") and attack in page.texts("header")[0]
        assert page.all(".thread")[0].get_attribute("title") == f"101 {attack}\ufffd"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_contrast(page, counters, scheme):
    def luminance(colour):
        channels = [int(n) / 255 for n in re.findall(r"\d+", colour)[:3]]
        return sum(w * ((c + 0.055) / 1.055) ** 2.4
                   for w, c in zip((.2126, .7152, .0722), channels))

    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
        "features": [{"name": "prefers-color-scheme", "value": scheme}]})
    page.open("report", "-i", counting(counters))
    paper = luminance(page.all(".card")[0].value_of_css_property("background-color"))
    assert (paper > 0.5) == (scheme == "light")
    for selector in "h2", ".faint", "th":
        ink = luminance(page.all(selector)[0].value_of_css_property("color"))
        assert (max(ink, paper) + 0.05) / (min(ink, paper) + 0.05) > 4.5


def test_size_is_bounded(page):
    rng, rec = random.Random(1), on_heap()
    for _ in range(250000):
        rec.sample(HEAP + rng.randrange(600 * 64), rng.choice([HITM, STORE]),
                   TEXT + rng.randrange(9999), tid=1000 + rng.randrange(300))
    page.open("report", "-i", rec)
    assert page.path.stat().st_size < 5 * 10**6
    assert page.texts("h2")[0] == "500 of 600 lines by Total HITMs"


def test_timer(page, perf):
    path = perf.timer(*races.for_a_second(races.build("read-only-field", perf.home, False)))
    page.open("report", "-i", path, "-d", "time")
    assert re.match(r"account has [\d.]+% of CPU time", page.texts("h1")[0])
    assert page.texts(".bytes .field") == ["account.amount", "account.limit"]
    assert "What the timer saw" in page.texts("h2")
    for command in ("report", "-i", path), ("diff", path, path):
        page.open(*command, "-d", "time")
        assert not re.search("HITM|DRAM|Latency|Events", " ".join(page.texts("th, .legend")))
        assert re.search(r"\d ms", page.texts("#groups tbody tr")[0])
