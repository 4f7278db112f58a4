# SPDX-License-Identifier: GPL-2.0
"""How often the finding on misses is right, and what its advice gains: misses.py PERF [RUNS]."""
import statistics
import sys
import tempfile
from pathlib import Path

from harness import Perf
from missing import PROGRAMS
from program import output


def findings(perf, command):
    return perf.report(perf.timer(*command))["findings"]


def measure(perf, case, compiler, runs):
    for name in "slow", "twin":
        (perf.home / name).mkdir(exist_ok=True)
    slow = case.build(perf.home / "slow", compiler)
    twin = case.build(perf.home / "twin", compiler, mended=True)
    tops = [findings(perf, slow)[:1] for _ in range(runs)]
    faults = [case.faults(*top) if top else ["nothing found"] for top in tops]
    repeated = sum(case.repeats(findings(perf, twin)) for _ in range(runs))
    gain = statistics.median(float(output(*twin)) / float(output(*slow)) for _ in range(3))
    print(f"| `{case.source}` | {compiler} | {faults.count([])} of {runs} | {repeated} of {runs} "
          f"| {gain:.1f} |", *{fault for some in faults for fault in some}, flush=True)


def main(program, runs=3):
    print("| Program | Compiler | Right | Twin has it too | Twin is times as fast |")
    print("| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as home:
        perf = Perf(Path(program).resolve(), Path(home))
        for case in PROGRAMS:
            for compiler in case.compilers:
                measure(perf, case, compiler, int(runs))


if __name__ == "__main__":
    main(*sys.argv[1:])
