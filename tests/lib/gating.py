# SPDX-License-Identifier: GPL-2.0
"""Real programs that do a fixed amount of work: as they are, edited harmlessly, and made worse."""
from dataclasses import dataclass

from program import SOURCES, Program


@dataclass(frozen=True)
class Gated:
    source: str
    # Those of tests/programs itself are pinned, and take their number of rounds.
    rounds: str = ""
    # Not to be looked at while the gate is changed, so that it is not fitted to them.
    is_set_aside: bool = False

    def build(self, directory, variant):
        """Returns the command of "base", "edited" or "worse"."""
        flags = ["-DWORSE" if variant == "worse" else "-DMENDED"]
        flags += ["-include", SOURCES / "gate/edit.h"] * (variant == "edited")
        path = Program.compile(self.source, directory / variant, "-O2", *flags).path
        return f"{path} {self.rounds}"


PROGRAMS = [
    Gated("plain-counters.c", "2500"), Gated("atomic-counters.c", "300"),
    Gated("read-only-field.c", "300"), Gated("mutexes.c", "100"),
    Gated("gate/halves.c"), Gated("gate/cursor.c"), Gated("gate/tickets.c"), Gated("gate/stock.c"),
    Gated("gate/crowd.c"), Gated("gate/rounds.c"), Gated("gate/frames.c"),
    Gated("summed.c", "300", True), Gated("gate/shards.c", "", True),
    Gated("gate/lookups.c", "", True),
]
