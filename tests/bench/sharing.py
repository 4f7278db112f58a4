# SPDX-License-Identifier: GPL-2.0
"""Scores the verdicts on sharing, on synthetic recordings and on real programs.

The recordings stay in DIR, and are made again only if their sources change. Recording needs
stock perf, as PERF-stock or as $PERF-stock.
"""
import argparse
import json
import os
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grades
import ordinary
import overlap
import patterns
from kept_runs import digest, kept_runs


def reports(perf, runs):
    """For each path and its options."""
    def report(run):
        path, options = run
        done = subprocess.run([perf, "c2c", "report", "-f", "-i", path, "--format", "json",
                               *options], capture_output=True, stdin=subprocess.DEVNULL,
                              env={**os.environ, "HOME": str(path.parent), "DEBUGINFOD_URLS": ""})
        if done.returncode:
            print(f"{path}: status {done.returncode}: {done.stderr.decode(errors='replace')[:200]}")
            return None
        return json.loads(done.stdout)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(report, runs))


def heading(*columns):
    print(f"\n| {' | '.join(columns)} |\n| --- |{' ---: |' * (len(columns) - 1)}")


def kept_synthetic(directory, seeds):
    home = directory / f"synthetic-{digest([patterns.__file__], seeds)}"
    index = home / "answers.json"
    if not index.exists():
        home.mkdir(parents=True, exist_ok=True)
        program = patterns.build(home)
        answers = [patterns.write(program, home, *case) for case in patterns.cases(seeds=seeds)]
        index.write_text("[" + ",\n".join(map(json.dumps, answers)) + "]\n")
    return [{**answer, "path": home / answer["file"]} for answer in json.loads(index.read_text())]


def score_synthetic(args):
    answers = [a for a in kept_synthetic(args.dir, args.seeds) if args.match in a["file"]]
    failures = []
    for a, report in zip(answers, reports(args.perf, [(a["path"], a["options"]) for a in answers])):
        a["grade"], said = grades.of_synthetic(a, report) if report else ("wrong", "failed")
        if a["grade"] == "unknown" and a["is_few"]:
            a["grade"] = "few"
        elif a["grade"] != "right":
            failures.append(f"{' '.join([str(a['path']), *a['options']])}: {said}, for "
                            f"{' or '.join(a['kinds'])}; {a['threads']} threads, {a['cpus']} CPUs")

    for key in ("pattern", "sampler", "samples") if answers else ():
        heading(f"Synthetic, by {key}", "Recordings", "Wrong", "Unknown, few samples",
                "Unknown, enough")
        rows = defaultdict(list)
        for a in answers:
            rows[a[key]].append(a["grade"])
        for name, row in [*rows.items(), ("All", [a["grade"] for a in answers])]:
            print(f"| {name} | {len(row)} | {row.count('wrong')} "
                  f"({row.count('wrong') / len(row):.1%}) | {row.count('few')} | "
                  f"{row.count('unknown')} |")
    return failures


def score_real(args, title, folder, programs):
    """A run whose threads were not side by side may show no contention, so it is left out."""
    programs = [program for program in programs if args.match in program.name]
    if not programs:
        return []
    runs = [(program, mended, *run) for program in programs for mended in program.twins
            for run in kept_runs(args.perf, args.dir / folder, program, mended, args.runs)]
    rows, failures = defaultdict(lambda: ([], [], [])), []
    for (program, mended, path, is_together), report in zip(
            runs, reports(args.perf, [(run[2], []) for run in runs])):
        is_right, said = grades.of_real(program, mended, report) if report else (False, "failed")
        column = 1 if mended else 0 if is_together else 2
        rows[program.name][column].append(is_right)
        if not is_right and column < 2:
            failures.append(f"{path}: {said}, for {'no blame' if mended else program.kinds}")

    heading(title, "Top finding right", "Mended twin blamed", "Left out: not side by side")
    total = [sum(column, []) for column in zip(*rows.values())]
    for name, (plain, twins, apart) in [*rows.items(), ("All", total)]:
        blamed = f"{twins.count(False)}/{len(twins)}" if twins else "-"
        print(f"| {name} | {sum(plain)}/{len(plain)} | {blamed} | {len(apart)} |")
    return failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("perf", metavar="PERF", type=os.path.abspath)
    parser.add_argument("dir", metavar="DIR", type=lambda path: Path(path).resolve())
    parser.add_argument("--runs", type=int, default=int(os.environ.get("RUNS") or 2),
                        help="of each real program; $RUNS, or 2")
    parser.add_argument("--seeds", type=int, default=2, help="for each synthetic case; 2")
    parser.add_argument("--only", choices=["synthetic", "real"])
    parser.add_argument("--match", default="", metavar="TEXT", help="only names that contain it")
    parser.add_argument("--extra", metavar="DIR", help="more programs: see ordinary.extras()")
    parser.add_argument("--set-aside", action="store_true", help="also score those programs")
    parser.add_argument("--failures", action="store_true", help="list the recordings that fail")
    args = parser.parse_args()
    overlap.PERF = os.environ.get("PERF", args.perf)

    failures = score_synthetic(args) if args.only != "real" else []
    if args.only != "synthetic":
        failures += score_real(args, "Real program", "real",
                               [p for p in ordinary.PROGRAMS if not p.is_set_aside])
        if args.extra:
            failures += score_real(args, "Extra program", "extra", ordinary.extras(args.extra))
        if args.set_aside:
            failures += score_real(args, "Set aside", "set-aside",
                                   [p for p in ordinary.PROGRAMS if p.is_set_aside])
    if args.failures:
        print("", *failures, sep="\n")


if __name__ == "__main__":
    main()
