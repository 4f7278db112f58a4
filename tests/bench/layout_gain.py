# SPDX-License-Identifier: GPL-2.0
"""What --format patch gains, beside the bound that perf gave: layout_gain.py PERF [CASES]."""
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import patching
from harness import Perf

RUNS = 3


def cpu_time(perf, command):
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    subprocess.run(command, cwd=perf.home, check=True, stdout=subprocess.DEVNULL)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def falsely_shared(report):
    return sum(f["percent"] for f in report["findings"]
               if f["kind"] in ("false_sharing", "mixed_sharing"))


def measure(perf, case):
    case.copy(perf.home)
    warnings = case.build(perf.home)
    recording = perf.timer(*case.run)
    bound = falsely_shared(perf.report(recording))
    if not patching.apply(perf, recording).stdout:
        return f"{bound:.0f}% | no patch | | "

    (perf.home / "program").rename(perf.home / "slow")
    warnings = case.build(perf.home) - warnings
    ratio = statistics.median(cpu_time(perf, ["./slow", *case.run[1:]]) / cpu_time(perf, case.run)
                              for _ in range(RUNS))
    left = falsely_shared(perf.report(perf.timer(*case.run)))
    return f"{bound:.0f}% | {left:.0f}% | {warnings} | {ratio:.1f}"


def main(program, cases=None):
    print("| Program | False or mixed sharing | Left | New warnings | Times as fast |")
    print("| --- " * 5 + "|")
    for case in patching.extras(cases) if cases else patching.PROGRAMS + patching.RACES:
        with tempfile.TemporaryDirectory() as home:
            perf = Perf(Path(program).resolve(), Path(home))
            print(f"| `{case.name}` | {measure(perf, case)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
