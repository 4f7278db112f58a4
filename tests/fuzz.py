# SPDX-License-Identifier: GPL-2.0
"""Reads seeded truncations and byte flips of our fixtures: fuzz.py PERF DIR RUNS JOBS.

Even seeds damage a recording, and odd ones the program or debug file that a recording names.
A run fails if perf crashes, leaks, trips a sanitizer, passes a cap, or fails without a message.
Its input is then left in DIR.
"""
import random
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import damaged_elf
import synthetic as s
from drivers import HITM
from dump_fields import EVERY
from program import Program
from workloads import HEAP, counting, scattered

SECONDS = 20
SANITIZERS = {
    "ASAN_OPTIONS": "detect_leaks=1:hard_rss_limit_mb=1024:"
                    "allocator_may_return_null=1:abort_on_error=1",
    "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1:abort_on_error=1",
}
COMMANDS = [
    "mem report -D -i", f"mem report -D --format json -F {EVERY} -i",
    "c2c report --stdio -NN -c tid,iaddr --data-names -i", "c2c report --stdio -d all -N -i",
    "c2c report --explain -d mem -i", "c2c report --format html -d all --group-by page -i",
    "c2c report --format csv -d miss --group-by object -i", "c2c diff -d all --format html intact",
    "c2c report --explain -i", "c2c report --format json -d time --group-by type -i",
    "c2c report --stdio -d shared -i", "c2c report --format html -d time -i",
]


def fixtures(directory):
    rich = s.C2C_RECORD | s.CALLCHAIN | s.READ | s.RAW | s.DATA_PAGE_SIZE
    counters = Program.compile("counters.c", directory / "counters")
    named = counting(counters, steps=2)
    named.kernel()
    named.sample(0xffffffff81800000, HITM, 0xffffffff81000100, mode=s.KERNEL)
    for address in 0xffffffff81000100, 0xffffffffc0000000:
        for unload in False, False, True:
            named.ksymbol("bpf_prog", address, unload=unload)
            named.sample(address, HITM, address, mode=s.KERNEL)
    named.allocation(100, HEAP, 64, [named.samples[0]["ip"]])
    named.sample(HEAP, HITM)
    named.lost(3)
    named.exit(100, 101)
    named.write(directory / "intact")

    compressed, spe = scattered(3, 30), s.SpeRecording()
    compressed.compress()
    spe.process(100)
    for i in range(12):
        spe.access(HEAP + 8 * i, [0, 9, 14][i % 3], i % 4 == 0, cpu=i % 2)

    timer = s.Recording(s.timer_events())
    timer.process(100, threads=[101])
    code = counters.load(timer, 100) + counters.symbols["tally"]
    for i in range(40):
        timer.sample(0, 0, code + i, tid=100 + i % 2, cpu=i % 2,
                     regs=dict.fromkeys(s.X86_REGS, HEAP))

    recordings = [named, timer, compressed, spe.finish(), scattered(1, 20, order=">"),
                  scattered(2, 12, events=s.intel_events(rich, s.FORMAT_ID | s.FORMAT_GROUP))]
    return [rec.bytes(pipe) for rec in recordings for pipe in (False, True)]


def damage(rng, data):
    data = bytearray(data)
    if rng.random() < 0.25:
        del data[rng.randrange(1, len(data)):]
        if rng.random() < 0.7:
            return data
    for _ in range(rng.choice([1, 1, 2, 4, 16])):
        # Most of a file is samples, and most of what can go wrong is in the header.
        at = rng.randrange(min(len(data), rng.choice([500, len(data), len(data)])))
        data[at] = rng.choice([data[at] ^ 1 << rng.randrange(8), rng.randrange(256), 0, 255])
    return data


def run(perf, directory, inputs, programs, seed):
    rng, path = random.Random(seed), directory / f"{seed}.data"
    files = directory / f"{seed:08}"
    if seed % 2:
        path.write_bytes(rng.choice(programs).write_damaged(rng, files))
    else:
        path.write_bytes(damage(rng, rng.choice(inputs)))
    command = [perf, *rng.choice(COMMANDS).split(), path.name]
    try:
        done = subprocess.run(command, cwd=directory, env={**SANITIZERS, "HOME": str(directory)},
                              stdin=subprocess.DEVNULL, capture_output=True, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        problem = "hang"
    else:
        err = done.stderr.decode(errors="replace")
        if done.returncode >= 0 and (done.returncode == 0 or err.strip()):
            path.unlink()
            shutil.rmtree(files, ignore_errors=True)
            return True
        problem = "\n".join(re.findall(r".*(?:Sanitizer|runtime error|Assert|#[0-4] ).*", err)[:7])
    print(f"FAILED {' '.join(command)}\n{problem or done.returncode}", flush=True)
    return False


def main(perf, directory, runs, jobs):
    directory = Path(directory)
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    inputs = fixtures(directory), damaged_elf.fixtures(directory)
    with ThreadPoolExecutor(int(jobs)) as pool:
        passed = sum(pool.map(lambda seed: run(perf, directory, *inputs, seed), range(int(runs))))
    print(f"fuzz: {passed} passed, {int(runs) - passed} failed")
    return passed != int(runs)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
