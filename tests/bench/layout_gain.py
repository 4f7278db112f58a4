# SPDX-License-Identifier: GPL-2.0
"""What pasting the proposed layout gains, beside the bound that perf gave: layout_gain.py PERF."""
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import pasting
import races
from harness import Perf

RUNS, ROUNDS = 5, "150"


def cpu_time(path):
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    subprocess.run([path, ROUNDS], check=True, stdout=subprocess.DEVNULL)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def main(program):
    print("| Program | Verdict | Times as fast | CPU time saved | Bound |\n" + "| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as home:
        perf = Perf(Path(program).resolve(), Path(home))
        for name in pasting.PROGRAMS:
            slow = pasting.build(name, perf.home)
            line = perf.report(perf.timer(*races.for_a_second(slow)))["groups"][0]
            fast = pasting.build(name, perf.home, line["layout"]["declaration"])
            ratio = statistics.median(cpu_time(slow) / cpu_time(fast) for _ in range(RUNS))
            print(f"| `{name}` | {line['sharing']} | {ratio:.1f} | {100 - 100 / ratio:.0f}% "
                  f"| {line['max_gain_percent']:.0f}% |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
