# SPDX-License-Identifier: GPL-2.0
"""Real programs whose false sharing --format patch mends, and how to apply that."""
import shutil
from dataclasses import dataclass
from pathlib import Path

from harness import sh
from program import SOURCES

WARNINGS = "-O2 -pthread -Wall -Wextra"
BUILDS = {
    ".c": f"gcc -g {WARNINGS} -o program {{}}", ".cc": f"g++ -g {WARNINGS} -o program {{}}",
    ".cpp": f"g++ -g {WARNINGS} -o program {{}}", ".rs": "rustc -g -O -o program {}",
    ".go": "go build -ldflags=-B=0x0123456789abcdef -o program {}",
    "": "cd {} && go vet && go build -ldflags=-B=0x0123456789abcdef -o ../program",
}
DWZ = f"""g++ -g {WARNINGS} -c -DOTHER -o other.o {{0}}
          g++ -g {WARNINGS} -o program {{0}} other.o && dwz program"""


@dataclass(frozen=True)
class Patchable:
    source: str
    command: str = ""
    flags: str = ""
    arguments: str = ""
    directory: Path = SOURCES

    @property
    def name(self):
        return " ".join([self.source, *self.command.split()[:1], *self.flags.split()[:1]])

    def copy(self, home):
        """With the headers beside it, and older than anything that is built from it."""
        path = self.directory / self.source
        if path.is_dir():
            shutil.copytree(path, home / path.name)
        for file in [path] * path.is_file() + [*path.parent.glob("*.h")]:
            shutil.copy(file, home)

    def build(self, home):
        """Returns how many warnings there were."""
        command = self.command or BUILDS[Path(self.source).suffix]
        return sh(f"{command.format(Path(self.source).name)} {self.flags}", home).count("warning")

    @property
    def run(self):
        return ["./program", *self.arguments.split()]


def apply(perf, recording, *args):
    """Returns what perf printed. The directory need not be a git tree."""
    done = perf.c2c(recording, "--format", "patch", *args)
    (perf.home / "fix.patch").write_bytes(done.stdout)
    if done.stdout:
        sh("git apply fix.patch", perf.home, GIT_CEILING_DIRECTORIES=str(perf.home.parent))
    return done


# These check their own results.
PROGRAMS = [
    Patchable("patch/qualifiers.c", flags="-gdwarf-4"),
    Patchable("patch/message.c"),
    Patchable("patch/lanes.c"),
    Patchable("patch/tallies.c"),
    Patchable("patch/neighbours.c", flags="-fno-toplevel-reorder"),
    Patchable("patch/workers.c"),
    Patchable("patch/workers.c", f"clang -g {WARNINGS} -o program {{}}"),
    Patchable("patch/board.c"),
    Patchable("patch/channel.cc"),
    Patchable("patch/channel.cc", f"clang++ -g {WARNINGS} -o program {{}}"),
    Patchable("patch/variant.cc"),
    Patchable("patch/derived.cc", DWZ),
    Patchable("patch/settings.cc"),
    Patchable("patch/meters.rs"),
    Patchable("patch/ledger"),
]
# These take the number of rounds.
RACES = [Patchable("plain-counters.c", arguments="3000")]
RACES += [Patchable(name, arguments="150") for name in (
    "atomic-counters.c", "read-only-field.c", "mutexes.c", "summed.c",
    "guarded.c", "two-counters.c", "server.cc")]


def extras(directory):
    """Those of these programs that the folders layout and sharing of a directory have."""
    def case(source, **rest):
        return Patchable(source, **rest, directory=Path(directory).resolve())

    cases = [
        case("layout/atomic-dwarf4.c", flags="-gdwarf-4"),
        *map(case, ["layout/class.cc", "layout/members.c", "layout/go", "layout/pair.c",
                    "layout/anon-union.cc", "layout/rust.rs", "layout/complex.cc",
                    "sharing/barrier.c", "sharing/shared.cpp", "sharing/short-blocks.c",
                    "sharing/swap.c"]),
        case("sharing/goroutines.go", arguments="2"),
        case("sharing/many-threads.c", flags="-DPAD=8", arguments="2 20"),
        case("sharing/overwritten.c", flags="-DPAD=8"),
        case("sharing/plain-progress.c", flags="-DPAD=8 -DWORK=40"),
    ]
    return [case for case in cases if (case.directory / case.source).exists()]
