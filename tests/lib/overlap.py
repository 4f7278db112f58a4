# SPDX-License-Identifier: GPL-2.0
"""Real recordings in which the threads ran side by side.

Whether they did is read with stock perf. If our own warnings decided it, a fault that always warns
would turn off every test that needs such a recording.
"""
import fcntl
import os
import tempfile
from collections import defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from harness import PERF, Perf

ATTEMPTS = 8
SLICE_SECONDS = 0.002


def share_side_by_side(home, path):
    """Of the slices of time that have a sample, the share with samples from two CPUs."""
    rows = Perf(PERF + "-stock", home).run("script", "-F", "cpu,time", "-i", path).out
    slices = defaultdict(set)
    for cpu, time in map(str.split, rows.splitlines()):
        slices[float(time.rstrip(":")) // SLICE_SECONDS].add(cpu)
    return sum(len(cpus) > 1 for cpus in slices.values()) / max(len(slices), 1)


@contextmanager
def the_cpus():
    """Keeps the other tests' races away, and as root makes all other work give way too."""
    with open(Path(tempfile.gettempdir(), f"perfmem-races-{os.geteuid()}"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        before = os.getpriority(os.PRIO_PROCESS, 0)
        with suppress(PermissionError):
            os.setpriority(os.PRIO_PROCESS, 0, -20)
        try:
            yield
        finally:
            os.setpriority(os.PRIO_PROCESS, 0, before)


def until_side_by_side(perf, record):
    """Calls record() until the recordings whose paths it returns are such. Returns those."""
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("sharing needs two CPUs")
    for _ in range(ATTEMPTS):
        with the_cpus():
            paths = record()
        if all(share_side_by_side(perf.home, path) > 0.5 for path in paths):
            return paths
    pytest.skip("the machine is too busy to run two threads side by side")


def side_by_side(perf, *command):
    """A recording by timer. The command may begin with options."""
    return until_side_by_side(perf, lambda: [perf.timer(*command)])[0]
