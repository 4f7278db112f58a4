# SPDX-License-Identifier: GPL-2.0
"""How far perf c2c diff --check can be trusted: gate.py PERF DIR [RUNS] [idle|loaded|set-aside]...

Each program is compared RUNS times with a harmless edit and with a regression, by --run. That is
done on the machine as it is, and beside a busy loop on each of two CPUs. The recordings are then
compared again, one a side. A regression counts by the CPU time that stock perf finds in those.
"""
import os
import statistics
import subprocess
import sys
from collections import Counter, defaultdict
from contextlib import contextmanager
from pathlib import Path

from gating import PROGRAMS


@contextmanager
def load(nr_cpus):
    loops = [subprocess.Popen(["taskset", "-c", str(cpu), "sh", "-c", "while :; do :; done"])
             for cpu in sorted(os.sched_getaffinity(0))[:nr_cpus]]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def samples(perf, path):
    return subprocess.run([perf + "-stock", "script", "-F", "tid", "-i", path], check=True,
                          capture_output=True).stdout.count(b"\n")


def check(perf, *args):
    done = subprocess.run([perf, "c2c", "diff", "--check", *args], capture_output=True, text=True)
    return done.returncode, " ".join(done.stdout.split("\n\n")[0].split())


def compare(perf, directory, commands, variant):
    """Yields the row that a pair counts in, its status and its conclusion."""
    status, words = check(perf, "--keep", directory, "--run", commands["base"], commands[variant])
    pairs = [[directory / f"{side}-{run + 1}.data" for side in ("before", "after")]
             for run in range(len([*directory.glob("after-*.data")]))]
    ratios = [samples(perf, after) / samples(perf, before) for before, after in pairs]

    def kind(ratio, least):
        if variant == "edited":
            return "harmless"
        return f"{least} times or more" if ratio >= least else f"under {least} times"

    yield f"--run, {kind(statistics.median(ratios), 1.5)}", status, words
    for pair, ratio in zip(pairs, ratios):
        yield f"one a side, {kind(ratio, 2)}", *check(perf, *pair)


def main(perf, directory, runs=1, *parts):
    parts = parts or ("idle", "loaded", "set-aside")
    cases = [case for case in PROGRAMS if "set-aside" in parts or not case.is_set_aside]
    statuses = defaultdict(Counter)
    for case in cases:
        own = Path(directory, "gate", Path(case.source).stem).resolve()
        own.mkdir(parents=True, exist_ok=True)
        commands = {variant: case.build(own, variant) for variant in ("base", "edited", "worse")}
        for machine in [part for part in parts if part != "set-aside"] * int(runs):
            with load(2 * (machine == "loaded")):
                for variant in "edited", "worse":
                    for row, status, words in compare(perf, own / f"{machine}-{variant}.runs",
                                                      commands, variant):
                        statuses[machine, case.is_set_aside, row][status] += 1
                        if "under" not in row and (status == 0) != (variant == "edited"):
                            print(case.source, machine, row, status, words, file=sys.stderr)

    print("| Machine | Programs | Pair | Passes | Fails | Cannot tell |\n" + "| --- " * 6 + "|")
    for (machine, is_set_aside, row), seen in sorted(statuses.items()):
        print(f"| {machine} | {'set aside' if is_set_aside else 'known'} | {row} | {seen[0]} "
              f"| {seen[1]} | {seen[2]} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
