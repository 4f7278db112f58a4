# SPDX-License-Identifier: GPL-2.0
"""What --heap costs a program that allocates a million times a second: PERF DIR [RUNS]."""
import subprocess
import sys
import time
from pathlib import Path

from program import Program

ROUNDS, MANY_ROUNDS = 500000, 20000000


def nanoseconds(*command):
    return float(subprocess.run(list(map(str, command)), check=True, capture_output=True).stdout)


def print_time_after(record, program):
    start = time.monotonic()
    run = subprocess.run([*record, "--heap", "/usr/bin/time", "-f", "took %e", program, "2", "50",
                          str(MANY_ROUNDS)], check=True, capture_output=True, text=True)
    took = float(run.stderr.split("took ")[1].split()[0])
    print(f"{MANY_ROUNDS:,} allocations in {took:.1f} s: perf takes "
          f"{time.monotonic() - start - took:.1f} s more")


def main(perf, directory, runs=9):
    directory = Path(directory)
    directory.mkdir(parents=True, exist_ok=True)
    program = Program.compile("churn.c", directory / "churn", "-O2").path
    record = [perf, "c2c", "record", "-N", "-o", directory / "heap.data"]

    print(f"{'Frames':>6}{'Alone':>10}{'Recorded':>10}{'--heap':>10}{'Slower':>8}")
    # Four frames are main() and what calls it.
    for frames in 6, 10, 16:
        low, high = (nanoseconds(program, frames - 4, work, ROUNDS // 5) for work in (100, 900))
        command = [program, frames - 4, round(100 + 800 * (1000 - low) / (high - low)), ROUNDS]
        times = [[nanoseconds(*prefix, *command) for prefix in ([], record, [*record, "--heap"])]
                 for _ in range(int(runs))]
        # The lower quartile: a neighbour on the core slows a run by more than is measured here.
        alone, recorded, heap = (sorted(column)[len(times) // 4] for column in zip(*times))
        print(f"{frames:6}{alone:8.0f}ns{recorded:8.0f}ns{heap:8.0f}ns{heap / alone - 1:8.1%}",
              flush=True)
    print_time_after(record, program)


if __name__ == "__main__":
    main(*sys.argv[1:])
