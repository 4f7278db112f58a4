# SPDX-License-Identifier: GPL-2.0
import os
import re
from pathlib import Path

import pytest

from harness import PERF, Perf
from program import Program
from terminal import Terminal


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """EXPECTED_SKIPS is a pattern for the reasons. If it is set, any other skip is a failure."""
    report = (yield).get_result()
    expected = os.environ.get("EXPECTED_SKIPS")
    if report.skipped and expected and not re.search(expected, report.longrepr[2]):
        report.outcome, report.longrepr = "failed", f"Not expected here: {report.longrepr[2]}"


@pytest.fixture
def perf(tmp_path):
    return Perf(PERF, tmp_path)


@pytest.fixture
def stock(tmp_path):
    return Perf(PERF + "-stock", tmp_path)


@pytest.fixture
def recordings():
    if not os.environ.get("RECORDINGS"):
        pytest.skip("RECORDINGS= does not name a directory of real recordings")
    return Path(os.environ["RECORDINGS"])


@pytest.fixture(scope="session")
def counters(tmp_path_factory):
    return Program.compile("counters.c", tmp_path_factory.mktemp("counters") / "counters")


@pytest.fixture(scope="session")
def padded(tmp_path_factory):
    return Program.compile("counters.c", tmp_path_factory.mktemp("padded") / "padded", "-DPADDED")


@pytest.fixture(scope="session")
def chromium():
    from browser import start_browser  # only the tests of the page need selenium
    browser = start_browser()
    yield browser
    browser.quit()


@pytest.fixture
def page(chromium, perf):
    from browser import Page
    yield Page(chromium, perf)
    assert chromium.get_log("browser") == []


@pytest.fixture
def terminal(perf):
    terminal = Terminal(perf)
    yield terminal
    terminal.tmux("kill-server")
