# SPDX-License-Identifier: GPL-2.0
"""Recordings of the ordinary programs that are kept, so that any build can be scored on them."""
import hashlib
from pathlib import Path

from harness import Perf
from overlap import share_side_by_side, the_cpus

ATTEMPTS = 3


def digest(files, *rest):
    """Part of a directory's name, so that what is kept there is made anew if these change."""
    text = b"".join(Path(file).read_bytes() for file in files) + repr(rest).encode()
    return hashlib.sha1(text).hexdigest()[:8]


def record(perf, program, mended):
    """In perf's home, where the program was built. Longer programs are cut short."""
    seconds = 2 if program.source.endswith(".java") else 1
    path = perf.home / "timer.data"
    perf.run("c2c", "record", "--timer", *program.options.split(), "-N", "-o", path, "--",
             "sh", "-c", f'timeout {seconds} "$@"; true', "sh", *program.command(mended))
    return path


def kept_runs(binary, directory, program, mended, runs):
    """Each one's path, and whether its threads ran side by side or were not meant to."""
    key = digest(program.files, program.flags[mended], program.commands[mended])
    home = directory / f"{program.name}{'-mended' * mended}-{key}"
    if not (home / "built").exists():
        home.mkdir(parents=True, exist_ok=True)
        program.build(home, mended)
        (home / "built").touch()

    for run in range(runs):
        path, note = home / f"{run}.data", home / f"{run}.side-by-side"
        if not (path.exists() and note.exists()):
            best = -1
            for _ in range(ATTEMPTS):
                with the_cpus():
                    attempt = record(Perf(binary, home), program, mended)
                share = share_side_by_side(home, attempt)
                if share > best:
                    best = share
                    attempt.rename(path)
                attempt.unlink(missing_ok=True)
                if best > 0.5 or program.takes_turns:
                    break
            note.write_text(f"{best:.3f}\n")
        yield path, program.takes_turns or float(note.read_text()) > 0.5
