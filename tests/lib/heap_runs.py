# SPDX-License-Identifier: GPL-2.0
"""Records with --heap, and compares a program's run with the one that it has without."""
import shlex
import subprocess
from pathlib import Path

import allocations

CLOCK_SOURCE = "sys/devices/system/clocksource/clocksource0/current_clocksource"


def record(perf, *args, tool="c2c", **options):
    return perf.run(tool, "record", "--heap", "--timer", "-o", "heap.data", "--", "-N",
                    "--no-bpf-event", "-F", 5000, *args, **options)


def stored(perf):
    return allocations.read(perf.home / "heap.data")


def blocks(perf, size):
    """The stored blocks of that size, one for each process that has any."""
    return list({a.pid: a for a in stored(perf) if a.size == size}.values())


def unharmed(perf, *commands):
    """Returns what perf said, on one line. perf is slow to start, so the commands share a run."""
    script = " && ".join(shlex.join(map(str, command)) for command in commands)
    plain = subprocess.run(["sh", "-c", script], env=perf.env, cwd=perf.home, check=True,
                           stdout=subprocess.PIPE, text=True)
    done = record(perf, "sh", "-c", script)
    assert done.out == plain.stdout != ""
    return " ".join(done.err.split())


def has_tsc():
    return Path("/", CLOCK_SOURCE).read_text() == "tsc\n"


def without_tsc(perf):
    """Makes it seem to perf that the kernel keeps time by another source."""
    source = perf.home / CLOCK_SOURCE
    source.parent.mkdir(parents=True)
    source.write_text("kvm-clock\n")
    for name in "bus", "devices/system/cpu", "devices/system/node":
        (perf.home / "sys" / name).symlink_to("/sys/" + name)
    perf.env["SYSFS_PATH"] = str(perf.home / "sys")
