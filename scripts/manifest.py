# SPDX-License-Identifier: GPL-2.0
"""Reads patches/manifest, which has the order of the series. Its format is in series.md.

As a command, it prints the sets: each one's name and the subject of a patch in it, a pair a line.
"""
import sys
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path


@dataclass
class Entry:
    """One patch. A kept one has its changes and its message in a commit of the tree."""
    subject: str
    is_kept: bool
    patterns: list[str] = field(default_factory=list)
    set_name: str = ""
    message: str = ""


def read(path: Path) -> list[Entry]:
    entries: list[Entry] = []
    set_name = ""
    for number, line in enumerate(path.read_text().splitlines(), 1):
        key, _, value = line.partition(":")
        value = value.strip()
        if line.startswith("#"):
            continue
        if key == "Set":
            set_name = value
        elif key in ("Kept", "Subject") and value not in ["", *(e.subject for e in entries)]:
            entries.append(Entry(value, key == "Kept", set_name=set_name))
        elif key == "Files" and entries:
            entries[-1].patterns += value.split()
        elif line[:1] in ("", "\t") and entries and not entries[-1].is_kept:
            entries[-1].message += line[1:] + "\n"
        elif line.strip():
            sys.exit(f"{path}:{number}: Expected Set:, Files:, a message that is indented by a "
                     "tab, or Kept: or Subject: with a subject that no other patch has.")

    for entry in entries:
        if not entry.is_kept and not (entry.patterns and entry.message.strip()):
            sys.exit(f"{path}: '{entry.subject}' needs Files: and a message.")
    return entries


def matches(path: str, pattern: str) -> bool:
    return path.count("/") == pattern.count("/") and fnmatchcase(path, pattern)


def assign(entries: list[Entry], files: list[str]) -> dict[str, list[str]]:
    """The files of each subject. Exits unless every file is in exactly one."""
    faults = [f"{pattern} of '{entry.subject}' matches no file." for entry in entries
              for pattern in entry.patterns if not any(matches(file, pattern) for file in files)]
    assigned: dict[str, list[str]] = {entry.subject: [] for entry in entries}
    for file in files:
        subjects = [entry.subject for entry in entries
                    if any(matches(file, pattern) for pattern in entry.patterns)]
        if len(subjects) == 1:
            assigned[subjects[0]].append(file)
        else:
            faults.append(f"{file} is in both '{subjects[0]}' and '{subjects[1]}'." if subjects
                          else f"{file} is in no subject.")
    if faults:
        sys.exit("\n".join([*faults, "Mend the Files: lines of patches/manifest."]))
    return assigned


if __name__ == "__main__":
    for each in read(Path(sys.argv[1])):
        if each.set_name:
            print(each.set_name, each.subject)
