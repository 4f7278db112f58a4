# SPDX-License-Identifier: GPL-2.0
"""Pastes the layout that perf proposes into a program's source."""
import re

from program import SOURCES, Program

# The programs whose false sharing a layout mends, and the line that starts the struct in each.
PROGRAMS = {
    "atomic-counters.c": "LINE struct worker {", "plain-counters.c": "LINE struct {",
    "read-only-field.c": "LINE struct {", "mutexes.c": "LINE struct {",
    "summed.c": "LINE struct slot {", "guarded.c": "LINE struct table {",
    "two-counters.c": "LINE struct totals {", "server.cc": "struct WorkerStats {",
}


def build(name, directory, declaration=None):
    """The data members are replaced. Methods, and the variable after the brace, stay."""
    source = (SOURCES / name).read_text()
    if declaration:
        members = re.escape(PROGRAMS[name]) + r"\n(\t.*;\n)+"
        source, found = re.subn(members, lambda _: declaration.removesuffix("};"), source)
        assert found == 1
    path = directory / ("pasted-" * bool(declaration) + name)
    path.write_text(source)
    return Program.compile(path, path.with_suffix(""), "-O2", "-I", SOURCES).path
