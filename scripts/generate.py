# SPDX-License-Identifier: GPL-2.0
"""Makes the commits of the series: generate.py TREE MANIFEST [INTO]. Prints the last one.

The patches that are kept by hand come from the commits of TREE, with the edits of its working
files folded in. The others are made from our files, which stdin lists as own_files() does. All of
this happens in an index of its own, so a failure leaves TREE as it was. Where each edit went is
said on stderr.
"""
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import manifest
from linking import UPSTREAM_LISTS, Linker, is_list, listed_by

PERF = "tools/perf/"
MAX_ADDED_LINES = 800
# The folders of perf in which every new file is ours, and where it is kept. The first match counts.
HOMES = {"builtin/": "builtin/", "util/": "util/", "tests/shell/": "tests/shell/",
         "tests/": "tests/unit/"}


@dataclass
class Commit:
    hash: str
    subject: str
    files: list[str]


class Series:
    def __init__(self, tree: Path, index: Path, ours: Iterable[str]) -> None:
        self.tree = tree
        self.env = {**os.environ, "GIT_INDEX_FILE": str(index)}
        self.head = self.git("rev-parse", "base").strip()
        self.commits = []
        for block in self.git("log", "--reverse", "--no-renames", "--name-only",
                              "--format=%x00%H%n%s", "base..HEAD").split("\0")[1:]:
            name, subject, *files = filter(None, block.splitlines())
            self.commits.append(Commit(name, subject, files))

        shutil.copy2(tree / ".git/index", index)
        self.git("add", "--update")
        self.git("update-index", "--add", "--stdin", given="".join(f"{file}\n" for file in ours))
        self.untracked = self.git("ls-files", "--others", "--exclude-standard").splitlines()
        self.wanted = self.git("write-tree").strip()
        self.edited = self.git("diff-index", "--cached", "--name-only", "HEAD").splitlines()
        self.git("read-tree", "base")

    def git(self, *args: str, given: str | None = None) -> str:
        # Bytes in and out, since text mode would drop the carriage returns of a file.
        return os.fsdecode(subprocess.run(
            ["git", "-C", self.tree, *args], env=self.env, check=True, capture_output=True,
            input=os.fsencode(given or "")).stdout)

    def files(self, tree: str) -> set[str]:
        return set(self.git("ls-tree", "-r", "--name-only", tree).splitlines())

    def unfinished(self) -> set[str]:
        """The files that do not have their final form yet."""
        return set(self.git("diff-index", "--cached", "--name-only", self.wanted).splitlines())

    def apply(self, old: str, new: str, files: list[str], complaint: str) -> None:
        try:
            if files:
                self.git("apply", "--cached", "--3way", "--whitespace=nowarn", given=self.git(
                    "diff-tree", "-p", "--binary", "--full-index", old, new, "--", *files))
        except subprocess.CalledProcessError as error:
            sys.exit(f"{os.fsdecode(error.stderr)}{complaint} Nothing was changed.")

    def take(self, files: list[str]) -> None:
        """Gives the files their final form."""
        if files:
            self.git("update-index", "--index-info",
                     given=self.git("ls-tree", self.wanted, "--", *files))

    def put(self, file: str, text: str) -> None:
        blob = self.git("hash-object", "-w", "--stdin", given=text).strip()
        self.git("update-index", "--add", "--cacheinfo", f"100644,{blob},{file}")

    def commit(self, subject: str, like: Commit, message: str | None = None) -> None:
        """Has the author and the date of `like`, so that an export changes only with the code."""
        name, email, date, body = self.git("log", "-1", "--format=%an%x00%ae%x00%aD%x00%B",
                                           like.hash).split("\0")
        self.env.update(GIT_AUTHOR_NAME=name, GIT_AUTHOR_EMAIL=email, GIT_AUTHOR_DATE=date,
                        GIT_COMMITTER_NAME=name, GIT_COMMITTER_EMAIL=email, GIT_COMMITTER_DATE=date)
        tree = self.git("write-tree").strip()
        counts = self.git("diff-tree", "-r", "--numstat", self.head, tree).splitlines()
        added = sum(int(line.split()[0]) for line in counts if line.endswith((".c", ".h")))
        if not counts:
            sys.exit(f"'{subject}' changes nothing. Take it out of the series.")
        if added >= MAX_ADDED_LINES:
            sys.exit(f"'{subject}' adds {added} lines of C, and must stay under {MAX_ADDED_LINES}. "
                     "Split it.")
        self.head = self.git("commit-tree", tree, "-p", self.head,
                             given=(message or body).strip() + "\n").strip()


class Lists:
    """Keeps the Build files, and the lists of unit tests, in step with what can be linked."""

    def __init__(self, series: Series, ours: set[str]) -> None:
        def text(path: str) -> str:
            return os.fsdecode((series.tree / PERF / path).read_bytes())

        sources = {path: text(path) for path in in_perf(ours)}
        self.linker = Linker(sources, {path: text(path) for path in [*sources, *UPSTREAM_LISTS]
                                       if is_list(path, sources)})
        self.series = series
        faults = [f"No Build file lists {path}. Add it to "
                  f"{self.place(os.path.dirname(path) + '/Build')}."
                  for path in self.linker.unlisted()]
        if faults := faults + list(self.stale_lines()):
            sys.exit("\n".join(faults))
        self.core = self.linker.objects & in_perf(series.files(series.head))
        self.written: dict[str, str] = {}

    def place(self, path: str) -> str:
        """Where a list is edited."""
        return str(self.series.tree / PERF / path) if path in UPSTREAM_LISTS else path

    def stale_lines(self) -> Iterable[str]:
        """A complaint for each line that the series adds to a list, and that has no source."""
        present = in_perf(self.series.files(self.series.wanted))
        removed = in_perf(self.series.edited) - present
        for path, text in self.linker.lists.items():
            theirs = self.series.git("show", f"base:{PERF}{path}") if path in UPSTREAM_LISTS else ""
            for line in text.splitlines(keepends=True):
                if not (item := listed_by(path, line)) or line in theirs:
                    continue
                if item.endswith("/"):
                    is_stale = item + "Build" not in present
                elif Path(path).name == "Build":
                    is_stale = not {item, item.removesuffix("c") + "S"} & present
                else:
                    # A suite need not have a file of its own.
                    is_stale = item in removed
                if is_stale:
                    yield f"{item} is gone. Take '{line.strip()}' out of {self.place(path)}."

    def update(self, subject: str, added: list[str]) -> None:
        linker = self.linker
        final = linker.sources.keys() - in_perf(self.series.unfinished())
        for path in sorted(self.core & in_perf(added)):
            if missing := linker.missing(path, final):
                sys.exit(f"{path} is in the core, so it is built already at '{subject}'. It needs "
                         f"{', '.join(sorted(missing))}. Move those up in the manifest.")

        built = self.core | {path for path in linker.objects if not linker.missing(path, final)}
        for path in linker.lists:
            text = linker.list_with(path, built)
            if text is not None and text != self.written.get(path):
                self.series.put(PERF + path, text)
                self.written[path] = text


def in_perf(files: Iterable[str]) -> set[str]:
    return {file.removeprefix(PERF) for file in files}


def refuse_strays(series: Series, ours: set[str]) -> None:
    """scripts/tree would take such a file for the copy of one that we removed, and delete it."""
    faults = []
    for file in sorted(series.files(series.wanted) - series.files("base") - ours):
        if folder := next((each for each in HOMES if file.startswith(PERF + each)), None):
            faults.append(f"{file} is new, so it belongs in this project, as "
                          f"{HOMES[folder]}{file.removeprefix(PERF + folder)}.")
    if faults:
        sys.exit("\n".join([*faults, "Move it there, and name it in a Files: line of "
                            "patches/manifest."]))


def place_edits(series: Series, kept: dict[str, Commit], generated: set[str],
                into: str) -> dict[str, list[str]]:
    """The edited files that go into each kept patch: number `into`, or the last with the file."""
    holders = list(kept.values())
    if into:
        holders = [commit for number, commit in enumerate(series.commits, 1)
                   if into.lstrip("0") == str(number)]
        if not holders:
            sys.exit(f"INTO={into} is not the number of a patch.")
        if holders[0].subject not in kept:
            sys.exit(f"INTO={into} names '{holders[0].subject}', which has no Kept: line in the "
                     "manifest. A generated patch is made from our files alone, so name one that "
                     "is kept by hand.")

    edits: dict[str, list[str]] = {subject: [] for subject in kept}
    for file in series.edited:
        having = [commit for commit in holders if file in commit.files]
        if file in generated and not (into and having):
            continue
        holder = holders if into else having
        if not holder:
            sys.exit(f"No patch that is kept by hand holds {file}. Name one with INTO=NUMBER, or "
                     f"make a new one with git commit in {series.tree}.")
        edits[holder[-1].subject].append(file)
    return edits


def generate(series: Series, entries: list[manifest.Entry], places: dict[str, str],
             into: str) -> dict[str, str]:
    """`places` has the path in the tree for the path of each of our files here.

    Returns what became of each edited file.
    """
    assigned = manifest.assign(entries, [file for file in places if Path(file).name != "Build"])
    ours = set(places.values())
    if ours:
        refuse_strays(series, ours)
    removed = set(series.edited) - series.files(series.wanted) - series.files("base")
    generated = ours | removed | {PERF + path for path in UPSTREAM_LISTS} if ours else set()

    commits = {commit.subject: commit for commit in series.commits}
    if lost := [e.subject for e in entries if e.is_kept and e.subject not in commits]:
        sys.exit(f"The manifest keeps '{lost[0]}', but {series.tree} has no such commit.")
    kept = {entry.subject: commits[entry.subject] for entry in entries if entry.is_kept}
    edits = place_edits(series, kept, generated, into)
    # Generated patches keep their author and date, whoever adds a patch before them.
    model = next((commits[e.subject] for e in entries if not e.is_kept and e.subject in commits),
                 series.commits[0])

    fates: dict[str, str] = {}
    lists = None
    for number, entry in enumerate(entries, 1):
        files = [places[file] for file in assigned[entry.subject]]
        if not entry.is_kept and not lists:
            lists = Lists(series, ours)
        # Up to the first generated patch, those that are kept bring their own lines of the lists.
        skipped = generated if lists else {*files}

        if commit := kept.get(entry.subject):
            series.apply(commit.hash + "^", commit.hash, sorted({*commit.files} - skipped),
                         f"'{entry.subject}' does not apply at its place in the manifest, or "
                         "conflicts with an edit to an earlier patch.")
            series.apply("HEAD", series.wanted, sorted({*edits[entry.subject]} - skipped),
                         f"An edit does not fit '{entry.subject}'. Name another with INTO=NUMBER.")
        added = sorted(series.unfinished() & {*files})
        series.take(added)
        for file in {*edits.get(entry.subject, [])} - skipped | {*added} & {*series.edited}:
            fates.setdefault(file, f"goes into patch {number}, '{entry.subject}'")
        if lists:
            lists.update(entry.subject, added)
        series.commit(entry.subject, commit or model,
                      None if commit else f"{entry.subject}\n\n{entry.message.strip()}")

    if left := series.unfinished():
        unknown = [f"Kept: {commit.subject}" for commit in series.commits
                   if commit.subject not in assigned and left & {*commit.files}]
        sys.exit("\n".join(["No patch has the changes to:", *sorted(left), *(
            ["Put this in its place in patches/manifest:", *unknown] if unknown else [])]))

    for file in series.edited:
        fates.setdefault(file, "is removed" if file in removed else
                         "goes into the patches of the files that it lists")
    return fates


def main(tree: str, manifest_path: str, into: str = "") -> None:
    # A backport has no manifest, as all of its patches are kept by hand.
    is_backport = not Path(manifest_path).exists()
    places = {} if is_backport else dict(line.rstrip("\n").split(" ", 1) for line in sys.stdin)
    with tempfile.TemporaryDirectory() as scratch:
        series = Series(Path(tree), Path(scratch, "index"), places.values())
        entries = ([manifest.Entry(commit.subject, True) for commit in series.commits]
                   if is_backport else manifest.read(Path(manifest_path)))
        fates = generate(series, entries, places, into)
        fates.update(dict.fromkeys(series.untracked, "is left out until you git add it"))
        for file, fate in sorted(fates.items()):
            print(f"{file} {fate}.", file=sys.stderr)
        print(series.head)


if __name__ == "__main__":
    main(*sys.argv[1:])
