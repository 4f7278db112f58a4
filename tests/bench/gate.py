# SPDX-License-Identifier: GPL-2.0
"""How far perf c2c diff --check can be trusted: gate.py PERF DIR [RUNS].

Real programs are recorded by timer, RUNS times with and without their false sharing, first
on the machine as it is, and then beside a busy loop on each of two CPUs. Each recording is
compared with the next, so that 4 programs and 5 runs give 20 pairs of each kind.
"""
import os
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import races

PROGRAMS = ["plain-counters", "atomic-counters", "read-only-field", "mutexes"]
KINDS = {"mended, twice": (True, True), "falsely shared, twice": (False, False),
         "false sharing put back": (True, False)}
SECONDS = 0.5


def rounds_for(program):
    """The work that takes each of its two threads about SECONDS of CPU time."""
    rounds = 10
    while True:
        start = os.times().children_user
        subprocess.run([program, str(rounds)], check=True)
        took = (os.times().children_user - start) / 2
        if took > SECONDS / 3:
            return max(1, round(rounds * SECONDS / took))
        rounds *= 3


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


def measure(perf, directory, work, runs):
    """The exit statuses of each kind of pair."""
    statuses = {kind: Counter() for kind in KINDS}
    for name, (programs, rounds) in work.items():
        paths = {(mended, run): directory / f"{name}-{int(mended)}-{run}.data"
                 for run in range(runs) for mended in (False, True)}
        for (mended, _), path in paths.items():
            subprocess.run([perf, "c2c", "record", "--timer", "-N", "-o", path, "--",
                            programs[mended], str(rounds)], check=True, capture_output=True)
        for kind, (before, after) in KINDS.items():
            statuses[kind].update(subprocess.run(
                [perf, "c2c", "diff", "--check", paths[before, run],
                 paths[after, (run + 1) % runs]], capture_output=True).returncode
                for run in range(runs))
    return statuses


def main(perf, directory, runs=5):
    directory, runs, work = Path(directory), max(2, int(runs)), {}
    directory.mkdir(parents=True, exist_ok=True)
    for name in PROGRAMS:
        programs = [races.build(name, directory, mended) for mended in (False, True)]
        work[name] = programs, rounds_for(programs[True])

    print(f"{'Machine':9}{'Pair':24}{'Passes':>8}{'Fails':>8}{'Cannot tell':>13}")
    for machine, busy_cpus in ("idle", 0), ("loaded", 2):
        (directory / machine).mkdir(exist_ok=True)
        with load(busy_cpus):
            statuses = measure(perf, directory / machine, work, runs)
        for kind, seen in statuses.items():
            print(f"{machine:9}{kind:24}{seen[0]:8}{seen[1]:8}{seen[2]:13}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
