# SPDX-License-Identifier: GPL-2.0
"""Records real programs by timer: verdicts.py PERF DIR [RUNS].

For each it prints how many one-second runs get the right verdict, and for two of them what
recording costs.
"""
import json
import statistics
import subprocess
import sys
from pathlib import Path

import races


def run(*command):
    return subprocess.run(list(map(str, command)), check=True, text=True, capture_output=True)


def seconds(prefix, program, rounds):
    """As the program's parent sees it, so without perf's own start and end."""
    return float(run(*prefix, "bash", "-c", f"TIMEFORMAT=took%3R; time {program} {rounds}")
                 .stderr.split("took")[1].split()[0])


def main(perf, directory, runs=20):
    directory, runs = Path(directory), int(runs)
    directory.mkdir(parents=True, exist_ok=True)
    data = directory / "timer.data"
    record = [perf, "c2c", "record", "--timer", "-N", "-o", data, "--"]

    print("| Program | Right | Right once mended | CPU time on the line |")
    print("| --- | ---: | ---: | ---: |")
    for name in races.RACES:
        right, shares = [0, 0], []
        for mended in [False, True] * runs:
            run(*record, *races.for_a_second(races.build(name, directory, mended)))
            report = json.loads(run(perf, "c2c", "report", "-i", data, "--format", "json").stdout)
            right[mended] += races.is_right(name, mended, report)
            shares += [group["percent"] for group in report["groups"][:not mended]]
        share = f"{statistics.median(shares):.0f}%" if races.RACES[name][0] and shares else "-"
        print(f"| {name} | {right[0]}/{runs} | {right[1]}/{runs} | {share} |", flush=True)

    for name, rounds in ("atomic-counters", 2000), ("gather", 2500):
        program = races.build(name, directory, True)
        ratios = [seconds(record, program, rounds) / seconds([], program, rounds)
                  for _ in range(runs)]
        print(f"{name}, mended, takes {statistics.median(ratios):.3f} times as long when recorded")


if __name__ == "__main__":
    main(*sys.argv[1:])
