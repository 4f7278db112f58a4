# SPDX-License-Identifier: GPL-2.0
"""The ordinary programs of programs/sharing/, and what is true of each by construction."""
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from harness import PERF
from program import SOURCES

COMPILERS = {
    ".c": "gcc -g -O2 -pthread -o program", ".cc": "g++ -g -O2 -pthread -o program",
    ".cpp": "g++ -g -O2 -pthread -o program", ".rs": "rustc -g -O -o program",
    ".go": "go build -ldflags=-B=0x0123456789abcdef -o program", ".java": "javac -g",
}


@dataclass(frozen=True)
class Ordinary:
    source: str
    # The right kinds of the top finding, of false, true and mixed. With "none" it may have none.
    kinds: str = "none"
    # A pattern for that finding's name, type or fields.
    subject: str = ""
    # The compiler's flags and the command, of the program and then of its mended twin.
    flags: tuple = ("", "-DMENDED")
    commands: tuple = ("./program", "./program")
    has_twin: bool = True
    options: str = ""
    takes_turns: bool = False
    # Not to be looked at while the judge is changed, so that it is not fitted to them.
    is_set_aside: bool = False
    directory: Path = SOURCES / "sharing"

    @property
    def name(self):
        return Path(self.source).stem + self.options.replace("--", "-")

    @property
    def twins(self):
        """The values of `mended` that it has."""
        return [False, True] if self.has_twin else [False]

    @property
    def files(self):
        source = self.directory / self.source
        return [source] + [self.directory / "busy.h"] * ('"busy.h"' in source.read_text())

    @property
    def compiler(self):
        return COMPILERS.get(Path(self.source).suffix, "true").split()

    def command(self, mended):
        return shlex.split(self.commands[mended])

    def build(self, directory, mended):
        """The source is copied too, so that a report finds it later."""
        for file in self.files:
            shutil.copy(file, directory)
        subprocess.run([*self.compiler, *self.flags[mended].split(), self.source], cwd=directory,
                       check=True)


PROGRAMS = [
    Ordinary("histogram.c", "false", r"\bbins?\b|histogram|seen"),
    Ordinary("pixels.c", "false", "frame"),
    # Both threads use every lock, so padding cures little. It does part the locks that are held
    # at one time, which makes mixed defensible.
    Ordinary("lock-table.c", "true mixed", "key_locks"),
    Ordinary("referenced.c", "true", "cache|referenced"),
    Ordinary("tickets.c", "true", "tickets"),
    Ordinary("quota.c", "mixed", "quota|charged"),
    Ordinary("requests.c", "false", "parsed|hashed", options="--heap"),
    Ordinary("fork-join.c", "false", "partial"),
    Ordinary("scoreboard.c", "false", "slot|board|served"),
    Ordinary("routes.cc", "false", "Routes|use_count|seed|mask"),
    Ordinary("closure.cc", "false", "[Ss]earch|needle|tried|stack"),
    Ordinary("moments.cc", "false", "sums|squares"),
    Ordinary("crawlers.go", "false", "crawler|pages", ("", ""), ("./program", "./program mended")),
    Ordinary("metrics.rs", "false", "[Ss]hard|events", ("", "--cfg mended")),
    Ordinary("dictionary.c", has_twin=False),
    Ordinary("big-lock.c", has_twin=False, takes_turns=True),

    Ordinary("pool.c", "false", "task|state|steps", is_set_aside=True),
    Ordinary("connections.c", "false", "conn|accept_one|packets", options="--heap",
             is_set_aside=True),
    # Each index has one writer and is read by the other. Apart, each is still shared, and the
    # copies are what mends it, so any kind is defensible.
    Ordinary("stages.c", "false mixed true", "pipeline", is_set_aside=True),
    Ordinary("ledger.c", "true", "ledger", is_set_aside=True),
    Ordinary("rows.c", has_twin=False, is_set_aside=True),
]


def extras(directory):
    """Those that a directory has of these programs, as their first comments describe them."""
    def case(source, kinds="none", subject="", flags=("", "-DFIXED"), run="./program", twin=None,
             **rest):
        return Ordinary(source, kinds, subject, flags, (run, twin or run), **rest,
                        directory=Path(directory).resolve())

    java = f"java -agentpath:{Path(PERF).resolve().with_name('libperf-jvmti.so')} Ends"
    pads = ("-DPAD=8", "-DPAD=64")
    cases = [
        case("Ends.java", "false", "anon|heap", ("", ""), java, java + " fixed"),
        case("barrier.c", "mixed", "pool"),
        case("captured.cpp", "false", "finished|rounds|scale|stack"),
        case("cards.c", "false", "cards"),
        case("cyclic.c", "false", r"\bout\b", ("-DBAD=1 -DN=16384", "-DBAD=0 -DN=16384")),
        case("gate.c", "true", "served", ("-DEVERY=4", "")),
        case("gil.py", run="/usr/bin/python3 gil.py", has_twin=False, takes_turns=True),
        case("goroutines.go", "false", "counters", run="./program 8", has_twin=False),
        case("many-threads.c", "false", "counts", pads, "./program 64 4"),
        case("marks.c", "true", "visited"),
        case("overwritten.c", "false", "node", pads),
        case("plain-progress.c", "false", "shared", tuple("-DWORK=40 " + pad for pad in pads)),
        case("shared.cpp", "false", "Config|use_count|salt|limit"),
        case("short-blocks.c", "false", "job"),
        case("short-blocks.c", "false", "job", options="--heap"),
        case("short-threads.c", "false", "counts", pads),
        case("slots.cpp", "false", "low|high"),
        # Its counters share a line in half of the runs.
        case("stack-aslr.c", "false none", "arg|hits", has_twin=False),
        case("striped.c", "false", "table", ("", "-DFIX")),
        case("swap.c", "false", "stats", ("", "-DFIX")),
    ]
    return [case for case in cases if (case.directory / case.source).exists()]
