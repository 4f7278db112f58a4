# SPDX-License-Identifier: GPL-2.0
"""Runs perf with a limit on its address space."""
import os
import resource
import subprocess

import pytest

from harness import ARCH

KIB, MIB = 1 << 10, 1 << 20


def skip_if_emulated():
    if ARCH != os.uname().machine:
        pytest.skip("the memory would be the emulator's")


def within(limit, perf, args):
    """As under ulimit -v. A status of -N is signal N."""
    skip_if_emulated()
    return subprocess.run(
        [perf.program, *args], env=perf.env, cwd=perf.home, stdin=subprocess.DEVNULL, timeout=300,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)))


def least_to_start(perf):
    """With less, the dynamic loader fails, and says so."""
    low, high = 0, 1024 * MIB
    while high - low > 4 * KIB:
        middle = (low + high) // 2
        try:
            starts = within(middle, perf, ["version"]).returncode in range(127)
        except OSError:
            starts = False
        low, high = (low, middle) if starts else (middle, high)
    return high
