# SPDX-License-Identifier: GPL-2.0
"""Writes the demo's synthetic recordings of tests/programs/counters.c: demo.py DIR.

The addresses are the compiled program's own. The data sources and latencies are made up,
as a two-node Intel machine might report them.
"""
import random
import sys
from pathlib import Path

from drivers import HITM, L1, LOCAL_DRAM, REMOTE_DRAM, REMOTE_HITM, STORE
from program import Program
from synthetic import Recording

PID = 4100
THREADS = 4
STEPS = 500
TABLE_BYTES = 8 << 20
LATENCY = {L1: 32, HITM: 110, REMOTE_HITM: 290, LOCAL_DRAM: 210, REMOTE_DRAM: 380, STORE: 0}


class Run:
    def __init__(self, program: Program, base: int) -> None:
        self.program = program
        self.random = random.Random(base)
        self.recording = Recording()
        self.recording.process(PID, "counters", range(PID + 1, PID + 1 + THREADS))
        self.base = program.load(self.recording, PID, base)

    def sample(self, thread: int, function: str, variable: str, offset: int, source: int) -> None:
        address = self.program.symbols[variable] + offset
        self.recording.now += 400_000
        self.recording.sample(
            self.base + address, source, self.base + self.program.symbols[function], PID,
            PID + 1 + thread, cpu=thread, phys=self.recording.physical(0, address),
            weight=int(LATENCY[source] * self.random.lognormvariate(0, 0.25)))

    def update(self, thread: int, function: str, variable: str, offset: int, shared: bool) -> None:
        load = self.random.choice([HITM, REMOTE_HITM, L1]) if shared else L1
        self.sample(thread, function, variable, offset, self.random.choice([load, load, STORE]))

    def step(self, number: int, padded: bool) -> None:
        for thread in range(THREADS):
            slot = thread * (64 if padded else 16)
            self.update(thread, "tally", "slots", slot, not padded)
            if self.random.random() < 0.25:
                self.update(thread, "drop", "slots", slot + 8, not padded)
            if self.random.random() < 0.3:
                self.update(thread, "work", "finished", 0, True)
            position = (4 * number / STEPS + self.random.random() / 20) % 1
            self.sample(thread, "scan", "table", int(position * TABLE_BYTES) & ~63,
                        LOCAL_DRAM if thread < THREADS // 2 else REMOTE_DRAM)


def main(directory: Path) -> None:
    for name, padded, base in ("before", False, 0x55d0c0000000), ("after", True, 0x5622a0000000):
        flags = ["-DPADDED"] if padded else []
        run = Run(Program.compile("counters.c", directory / f"counters-{name}", *flags), base)
        for number in range(STEPS):
            run.step(number, padded)
        run.recording.write(directory / f"{name}.data")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
