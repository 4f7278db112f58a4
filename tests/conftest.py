# SPDX-License-Identifier: GPL-2.0
import json
import os
import subprocess
from pathlib import Path

import pytest

from program import Program
from synthetic import Recording

TOP = Path(__file__).parent.parent
PERF = os.environ.get("PERF", str(TOP / "build/perf"))
TREE = Path(os.environ.get("PERF_TREE", TOP / "build/linux"))


class Perf:
    """Runs a perf in a home directory of its own. A Recording among the arguments is written."""

    def __init__(self, program, home):
        self.program, self.home = program, home
        self.env = {"PATH": f"{home}:/usr/bin:/bin", "HOME": str(home), "PERF_CONFIG_NOSYSTEM": "1",
                    "LC_ALL": "C.UTF-8"}

    def run(self, *args, ok=True, **options):
        args = [arg.write(self.home / f"{i}.data") if isinstance(arg, Recording) else str(arg)
                for i, arg in enumerate(args)]
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run([self.program, *args], env=self.env, cwd=self.home, timeout=300,
                              stderr=subprocess.PIPE, **options)
        done.out = (done.stdout or b"").decode(errors="surrogateescape")
        done.err = done.stderr.decode(errors="replace")
        assert done.returncode >= 0, f"killed by signal {-done.returncode}"
        assert ok is None or (done.returncode == 0) == ok, done.err
        assert done.returncode == 0 or done.err or "--check" in args, "failed without a message"
        return done

    def dump(self, recording, *args, **options):
        return self.run("mem", "report", "-D", "-f", "-i", recording, *args, **options)

    def rows(self, recording, fields, *args, **options):
        out = self.dump(recording, "--format", "json", "-F", fields, *args, **options).stdout
        return [json.loads(line) for line in out.splitlines()]

    def column(self, recording, field, *args, **options):
        return [row[field] for row in self.rows(recording, field, *args, **options)]

    def c2c(self, recording, *args, **options):
        return self.run("c2c", "report", "--stdio", "-f", "-i", recording, *args, **options)

    def report(self, recording, *args, **options):
        return json.loads(self.c2c(recording, "--format", "json", *args, **options).stdout)

    def diff(self, before, after, *args):
        return json.loads(self.run("c2c", "diff", before, after, "--format", "json", *args).stdout)

    def record(self, *args, pipe=False):
        """A real recording. Skips where this user may not make one."""
        path = self.home / "real.data"
        done = self.run("record", "-q", "-o", "-" if pipe else path, *args, ok=None)
        if done.returncode:
            pytest.skip("cannot record here: " + done.err.strip()[:200])
        if pipe:
            path.write_bytes(done.stdout)
        return path

    def timer(self, *args):
        """A real recording by timer. Skips only where perf record cannot sample by it either."""
        path = self.home / "timer.data"
        done = self.run("c2c", "record", "--timer", "-o", path, "--", *args, ok=None)
        if done.returncode:
            if os.uname().machine != "x86_64":
                pytest.skip("the timer is for x86-64")
            self.record("-e", "cpu-clock:u", "true")
        assert done.returncode == 0, done.err
        return path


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
