# SPDX-License-Identifier: GPL-2.0
"""The real programs that are recorded by timer, and what is true of each by construction."""
from program import Program

# The start of the name of the line at fault, and the verdicts that are right for it.
RACES = {
    "plain-counters": ("counters", {"false"}),
    "atomic-counters": ("workers", {"false"}),
    "read-only-field": ("account", {"false"}),
    "progress": ("job", {"false"}),
    "mutexes": ("shards", {"false"}),
    "ring": ("ring", {"false", "mixed"}),
    "summed": ("slots", {"false"}),
    "two-counters": ("totals", {"mixed"}),
    "guarded": ("table", {"mixed"}),
    "one-counter": ("total", {"true"}),
    "processes": ("[anon:", {"false"}),
    "private-atomics": (None, None),
    "gather": (None, None),
}
# These have something that is shared, however it is laid out.
STAY_CONTENDED = {"ring", "summed", "two-counters", "guarded"}


def build(name, directory, mended, *flags):
    path = directory / (name + "-mended" * mended)
    return Program.compile(name + ".c", path, "-O2", *["-DMENDED"] * mended, *flags).path


def for_a_second(path, seconds=1):
    return ["sh", "-c", f'timeout {seconds} "$0" 1000000000; true', path]


def is_right(name, mended, report):
    """Whether a report by -d shared blames what it should, and nothing else."""
    variable, verdicts = (None, None) if mended else RACES[name]
    groups = report["groups"]
    if variable:
        top, *groups = groups or [None]
        if not top or not top["name"].startswith(variable) or top["sharing"] not in verdicts:
            return False
    allowed = {"none", "unknown"} | ({"true"} if name in STAY_CONTENDED else set())
    return all(group["sharing"] in allowed for group in groups)
