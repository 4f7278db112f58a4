# SPDX-License-Identifier: GPL-2.0
"""Times perf on synthetic recordings, and prints the rows of Documentation/performance.md."""
import argparse
import hashlib
import subprocess
import tempfile
from collections import namedtuple
from functools import partial
from pathlib import Path
from statistics import median_low

import shapes
from program import SOURCES
from synthetic import SHARED

DUMP, C2C, EXPLAIN = "mem report -D", "c2c report --stdio", "c2c report --explain"
MAX_RUNS, ENOUGH_SECONDS = 5, 25
PIPED = "pipe"
# After a command: its output is read, and the time is then that on the clock.
READ = " | cat"
# These come through a pipe from a file.
STREAMED = "cold-pipe"

# `against` is "loop", another command, or another shape, with the plain dump or report.
Row = namedtuple("Row", "shape command against")
Cost = namedtuple("Cost", "seconds mib")

ROWS = [Row(*row) for row in [
    ("cold", DUMP, "loop"),
    ("cold", DUMP + READ, "loop"),
    ("cold", C2C, "loop"),
    ("cold", EXPLAIN, C2C),
    ("cold", "c2c report -d miss", C2C),
    ("cold", "c2c report --format html", C2C),
    ("cold", "c2c diff", C2C),
    *[(shape, C2C, "cold") for shape in (STREAMED, "hot", "64-nodes", "timer", "heap", "compressed",
                                         "chains-50k", "code-300k")],
    ("timer", EXPLAIN, "cold"),
    (STREAMED, DUMP, "cold"),
    ("compressed", DUMP, "cold"),
    ("cold-x10", DUMP, "cold"),
    ("cold-x10", C2C, "cold"),
    *[(shape, C2C, f"{shape}/10") for shape in ("threads", "chains", "unique-chains", "file-maps",
                                                "shared-maps", "anon-maps", "code")],
    ("large", EXPLAIN, "c2c report --stats"),
    ("large", C2C, "c2c report --stats"),
    ("large", "c2c diff", "c2c report --stats"),
    ("large", DUMP + " -F +data_name", DUMP),
    (PIPED, C2C, "cold"),
]]
# Stock perf would need 40 GiB for c2c on cold-x10.
STOCK_ROWS = [Row(shape, command, "stock") for shape, command in [
    ("cold", DUMP), ("cold", C2C), ("hot", C2C), ("64-nodes", C2C)]]


def makers(samples, directory):
    """By shape, what returns its recording. NAME/10 has a tenth of what makes NAME awkward."""
    scaled = {
        "threads": lambda n: shapes.plain(n // 2, threads=n // 200),
        "chains": lambda n: shapes.chains(n // 20, n // 1000),
        "unique-chains": lambda n: shapes.chains(n // 20, n // 20),
        "file-maps": lambda n: shapes.mappings(n // 20),
        "shared-maps": lambda n: shapes.mappings(n // 20, flags=SHARED),
        "anon-maps": lambda n: shapes.mappings(n // 20, files=False),
        "code": lambda n: shapes.code_addresses(n // 2),
    }
    return {
        "cold": partial(shapes.plain, samples),
        STREAMED: partial(shapes.plain, samples),
        "chains-50k": partial(scaled["chains"], samples // 2),
        "code-300k": partial(shapes.code_addresses, samples * 3 // 20),
        "hot": partial(shapes.plain, samples, cold=False),
        "64-nodes": partial(shapes.plain, samples // 5, cpus=512, nodes=64),
        "timer": partial(shapes.timer, samples),
        "heap": partial(shapes.heap, samples, samples // 20),
        "compressed": lambda: shapes.compressed(*shapes.plain(samples)),
        "cold-x10": partial(shapes.repeated, samples, 10),
        "large": partial(shapes.large_program, samples // 4, directory / "large.so"),
        PIPED: partial(shapes.repeated, samples, 50, cpus=256),
        **{name: partial(make, samples) for name, make in scaled.items()},
        **{f"{name}/10": partial(make, samples // 10) for name, make in scaled.items()},
    }


class Bench:
    def __init__(self, directory, samples):
        self.directory, self.samples = directory.resolve(), samples
        self.directory.mkdir(parents=True, exist_ok=True)
        self.makers = makers(samples, self.directory)
        self.loop = self.directory / "bare-loop"
        subprocess.run(["gcc", "-O2", SOURCES / "bare-loop.c", "-o", self.loop], check=True)

    def path(self, shape):
        path = self.directory / f"{shape.replace('/10', '-tenth')}.{self.samples}.data"
        if not path.exists() and shape == STREAMED:
            with open(path.with_suffix(".tmp"), "wb") as file:
                shapes.stream(file, *self.makers[shape]())
            path.with_suffix(".tmp").rename(path)
        elif not path.exists():
            shapes.write(path, *self.makers[shape]())
        return path

    def argv(self, program, command, shape):
        path = "-" if shape in (PIPED, STREAMED) else self.path(shape)
        inputs = [path] if program == self.loop else [path, path] if "diff" in command else \
            ["-i", path]
        return [program, *command.removesuffix(READ).split(), *inputs]

    def run(self, program, command, shape):
        is_read = command.endswith(READ)
        with tempfile.NamedTemporaryFile("r") as usage, subprocess.Popen(
                ["cat"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as cat, subprocess.Popen(
                ["/usr/bin/time", "-f", "%e %U %S %M", "-o", usage.name,
                 *self.argv(program, command, shape)], stdin=subprocess.PIPE,
                stdout=cat.stdin if is_read else subprocess.DEVNULL,
                stderr=subprocess.DEVNULL) as process:
            if shape == PIPED:
                shapes.stream(process.stdin, *self.makers[shape]())
            elif shape == STREAMED:
                subprocess.run(["cat", self.path(shape)], stdout=process.stdin, check=True)
            process.communicate()
            if process.returncode:
                raise SystemExit(f"{program} {command} failed on {shape}")
            elapsed, user, system, kib = map(float, usage.read().split())
        return Cost(max(elapsed if is_read else user + system, 0.01), kib / 1024)

    def costs(self, *sides):
        """In turns, since a machine's speed drifts. The best run would favour the shorter side."""
        turns, spent = [], 0
        while len(turns) < MAX_RUNS and spent < ENOUGH_SECONDS:
            turns.append([self.run(*side) for side in sides])
            spent += sum(run.seconds for run in turns[-1])
        return map(median_low, zip(*turns))

    def digest(self, program, row):
        with subprocess.Popen(self.argv(program, row.command, row.shape), stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as process:
            digest = hashlib.file_digest(process.stdout, "sha1").digest()
        if process.returncode:
            raise SystemExit(f"{program} {row.command} failed on {row.shape}")
        return digest

    def reference(self, row, perf, stock):
        if row.against == "loop":
            return self.loop, row.command.replace(DUMP, "print").replace(C2C, "count"), row.shape
        if row.against == "stock":
            return stock, row.command, row.shape
        if row.against in self.makers:
            return perf, DUMP if row.command == DUMP else C2C, row.against
        return perf, row.against, row.shape

    def print_table(self, rows, perf, stock):
        print("| Recording | Command | s | MiB | Against | s | MiB | Ratio of times |")
        print("| --- | --- | ---: | ---: | --- | ---: | ---: | ---: |")
        for row in rows:
            ours, other = self.costs((perf, row.command, row.shape),
                                     self.reference(row, perf, stock))
            against = f"`{row.against}`" if " " in row.against else row.against
            command = row.command.replace("|", "\\|")
            print(f"| {row.shape} | `{command}` | {ours.seconds:.2f} | {ours.mib:.0f} "
                  f"| {against} | {other.seconds:.2f} | {other.mib:.0f} "
                  f"| {ours.seconds / other.seconds:.2f} |", flush=True)

    def print_differences(self, rows, perf, other):
        differing = [row for row in rows
                     if row.shape not in (PIPED, STREAMED) and
                     self.digest(perf, row) != self.digest(other, row)]
        for row in differing:
            print(f"{row.shape}: {row.command} differs")
        return bool(differing)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("perf")
    parser.add_argument("directory", type=Path, help="where the recordings are kept")
    parser.add_argument("shapes", nargs="*", help=f"by default all but '{PIPED}'")
    parser.add_argument("--samples", type=int, default=2000000, help="in cold; the others scale")
    parser.add_argument("--stock", help="add the slow rows against this stock perf")
    parser.add_argument("--same-as", metavar="PERF", help="only compare the output with its")
    args = parser.parse_args()

    bench = Bench(args.directory, args.samples)
    known = list(dict.fromkeys(row.shape for row in ROWS))
    if set(args.shapes) - set(known):
        parser.error("the shapes are " + ", ".join(known))
    rows = [row for row in (STOCK_ROWS if args.stock else []) + ROWS
            if row.shape in (args.shapes or set(known) - {PIPED})]
    if args.same_as:
        raise SystemExit(bench.print_differences(rows, args.perf, args.same_as))
    bench.print_table(rows, args.perf, args.stock)


if __name__ == "__main__":
    main()
