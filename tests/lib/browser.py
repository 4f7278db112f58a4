# SPDX-License-Identifier: GPL-2.0
"""A page of --format html in headless Chromium. conftest.py has its fixtures."""
import json
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By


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


def whole(text):
    return int(text.replace(",", ""))


class Page:
    def __init__(self, browser, perf):
        self.browser, self.perf, self.path = browser, perf, perf.home / "page.html"
        self.resize(1280)
        self.emulate()

    def open(self, *args, **options):
        done = self.perf.run("c2c", *args, "--format", "html", **options)
        self.path.write_bytes(done.stdout)
        self.browser.get(self.path.as_uri())
        return done

    def resize(self, width, height=900):
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def emulate(self, media="", **features):
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media, "features": [
            {"name": key.replace("_", "-"), "value": value} for key, value in features.items()]})

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def each(self, selector, expression):
        """An expression in n, for each node that is drawn, in one call to the browser."""
        return self.browser.execute_script(
            f"return [...document.querySelectorAll({json.dumps(selector)})]"
            f".filter(n => n.checkVisibility()).map(n => {expression})")

    def texts(self, selector):
        return [" ".join(text.split()) for text in self.each(selector, "n.innerText")]

    def titles(self, selector):
        return self.each(selector, "n.title")

    def boxes(self, selector):
        return self.each(selector, "n.getBoundingClientRect().toJSON()")

    def names(self):
        return self.texts("#groups tbody td:first-child")

    def press(self, *keys):
        webdriver.ActionChains(self.browser, duration=0).send_keys(*keys).perform()

    def tap(self, box):
        """With a finger, in the middle of a box that is in sight."""
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind, points in ("touchStart", [point]), ("touchEnd", []):
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent",
                                         {"type": kind, "touchPoints": points})

    def is_in_sight(self, selector):
        """Whether the window has all of its height, and nothing lies over its middle."""
        return self.each(selector, """(box => box.top >= -1 && box.bottom <= innerHeight + 1 &&
            n.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)))
            (n.getBoundingClientRect())""") == [True]

    def search(self, text):
        self.each("input[type=search]",
                  f"(n.value = {json.dumps(text)}, n.dispatchEvent(new Event('input')))")
        return self.names()

    def sort(self, title):
        self.each("#groups th button", f"n.textContent === {json.dumps(title)} && n.click()")

    def choose(self, row):
        self.each(f"#groups tbody tr:nth-child({row + 1})", "n.click()")
