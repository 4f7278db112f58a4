# SPDX-License-Identifier: GPL-2.0
"""Which of our files can be built when only some of them are there yet.

A patch may add a file that calls into a later patch. Its line in a Build file then has to wait,
or perf would not link in between. What a file needs is read from its text and not from objects,
so the answer is the same for every compiler and choice of libraries, and needs no build.

Paths here are relative to tools/perf.
"""
import posixpath
import re
from collections.abc import Callable, Iterable

# Upstream's files that list ours. All of our own Build files are such lists too.
UPSTREAM_LISTS = ("util/Build", "tests/Build", "tests/builtin-test.c", "tests/tests.h")

INCLUDE = re.compile(r'^#include "(.*)"', re.M)
NOT_CODE = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""", re.S)
# A member of a struct can have the name of a function, so a word after "." or "->" is skipped.
WORD = re.compile(r"(?<![\w.])(?<!->)[A-Za-z_]\w*")
# In kernel style, only what is outside of any function begins in the first column.
GLOBAL = re.compile(r"^(?!static|typedef)(?=\w)[^\n(=;{]*?(\w+)(?:\[.*\])*(?:\(| =|;)", re.M)
EXTERN = re.compile(r"^extern [^;]*", re.M)
INLINE = re.compile(r"^static (?:inline|__always_inline)[^(]*?(\w+)\((.*?)^}", re.M | re.S)
MACRO = re.compile(r"^#define (\w+)((?:.*\\\n)*.*)", re.M)


def closure(start: Iterable[str], follow: Callable[[str], Iterable[str]]) -> set[str]:
    found, pending = set(), list(start)
    while pending:
        if (item := pending.pop()) not in found:
            found.add(item)
            pending += follow(item)
    return found


def is_list(path: str, sources: dict[str, str]) -> bool:
    return path in UPSTREAM_LISTS or path in sources and posixpath.basename(path) == "Build"


def listed_by(path: str, line: str) -> str | None:
    """The C file, or the folder with a final "/", that a line of a list brings in."""
    folder = posixpath.dirname(path)
    if suite := re.search(r"(?:DECLARE_SUITE\(|&suite__)(\w+)", line):
        return f"{folder}/{suite[1].replace('_', '-')}.c"
    if entry := re.fullmatch(r"perf\S* \+= (\S+?)(\.o|/)\n", line):
        return f"{folder}/{entry[1]}{'/' if entry[2] == '/' else '.c'}"
    return None


class Linker:
    def __init__(self, sources: dict[str, str], lists: dict[str, str]) -> None:
        """Takes the final text of our files, and that of all lists."""
        self.sources, self.lists = sources, lists
        listed = {listed_by(path, line) for path, text in lists.items()
                  for line in text.splitlines(keepends=True)}
        self.objects = {path for path in sources if path in listed}
        self.code = {path: NOT_CODE.sub(" ", text) for path, text in sources.items()
                     if path.endswith((".c", ".h"))}
        self.includes = {path: list(self.included_by(path)) for path in self.code}
        self.inlines = {
            path: [(name, WORD.findall(body)) for name, body in
                   INLINE.findall(code) + MACRO.findall(code)] for path, code in self.code.items()}

        # Without a header of ours that declares it, a function is for others to call, as malloc().
        declared = {name for path, code in self.code.items() if path.endswith(".h")
                    for name in GLOBAL.findall(code) + WORD.findall(" ".join(EXTERN.findall(code)))}
        self.definers = {name: path for path in self.objects
                         for name in GLOBAL.findall(self.code[path]) if name in declared}
        self.needs = {path: self.needed_by(path) for path in self.objects}

    def included_by(self, path: str) -> Iterable[str]:
        for name in INCLUDE.findall(self.sources[path]):
            places = (posixpath.normpath(posixpath.join(folder, name))
                      for folder in (posixpath.dirname(path), ".", "util"))
            yield from [place for place in places if place in self.sources][:1]

    def needed_by(self, path: str) -> set[str]:
        """The file itself, the headers that it reads, and the files that it calls into."""
        read = closure([path], lambda file: self.includes[file])
        expansions: dict[str, list[str]] = {}
        for header in read:
            for name, words in self.inlines[header]:
                expansions.setdefault(name, []).extend(words)
        used = closure(WORD.findall(self.code[path]), lambda word: expansions.get(word, []))
        # A macro that pastes a name together can mean any function that begins so.
        pasted = tuple(re.findall(r"(\w{2,})##", self.code[path]))
        return read | {file for name, file in self.definers.items()
                       if name in used or name.startswith(pasted)}

    def missing(self, path: str, present: set[str]) -> set[str]:
        """What is not yet there, of all that a C file needs in order to link."""
        return closure([path], lambda file: self.needs.get(file, [])) - present

    def unlisted(self) -> list[str]:
        """C files that the Build file of their folder should have, and does not."""
        return sorted(path for path in self.code.keys() - self.objects if path.endswith(".c") and
                      posixpath.dirname(path) + "/Build" in self.lists)

    def list_with(self, path: str, built: set[str]) -> str | None:
        """A list without the lines of our files that are not built, or None if it is not needed."""
        def is_due(item: str | None) -> bool:
            ours = {file for file in self.objects
                    if item and (file == item or item.endswith("/") and file.startswith(item))}
            return not ours or bool(ours & built)

        text, folder = self.lists[path], posixpath.dirname(path)
        if path in self.sources:
            if not is_due(folder + "/"):
                return None
            # Rules and flags follow the list after an empty line, and are for one object.
            head, _, rules = text.partition("\n\n")
            target = re.search(r"([a-z][a-z0-9-]*)\.o[: ]", rules)
            if target and not is_due(f"{folder}/{target[1]}.c"):
                text = head + "\n"
        return "".join(line for line in text.splitlines(keepends=True)
                       if is_due(listed_by(path, line)))
