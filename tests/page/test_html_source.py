# SPDX-License-Identifier: GPL-2.0
"""What a page takes from source files and from the recording, and what it leaves out."""
import os
import shutil

import pytest

import synthetic as s
from program import SOURCES, Program, output
from workloads import counting


@pytest.fixture
def source(perf):
    return shutil.copy2(SOURCES / "counters.c", perf.home / "copy.c")


def test_snippets(page, perf, source):
    program = Program.compile(source, perf.home / "copy")
    srcline = program.source_line(program.symbols["tally"])
    line, lines = int(srcline.split(":")[1]), source.read_text().splitlines()
    path = counting(program).write(perf.home / "copy.data")

    for command in ("report", "-i", path), ("diff", path, path):
        page.open(*command)
        if command[0] == "diff":
            page.search("slots")
        assert page.each(".source code", "n.textContent")[:5] == lines[line - 3:line + 2]
        assert page.texts(".source mark i")[0] == str(line)

        text = max(lines[line - 3:line + 2], key=len).strip()
        assert text in page.path.read_text()
        for option, has_srcline in ("--no-snippets", True), ("--no-source", False):
            out = perf.run("c2c", *command, option, "--format", "html").out
            assert text not in out and (srcline in out) == has_srcline


def test_an_edit_and_a_rebuild_before_the_recording_was_copied(page, perf, source):
    os.utime(source, (1000, 1000))
    rec = counting(Program.compile(source, perf.home / "copy"))
    os.utime(perf.home / "copy", (2000, 2000))
    perf.run("buildid-cache", "--add", "copy")
    os.unlink(perf.home / "copy")
    source.write_text("\n\n" + source.read_text())
    os.utime(source, (3000, 3000))
    Program.compile(source, perf.home / "copy")
    page.open("report", "-i", rec)
    assert not page.all(".source") and "the file is newer" in page.texts("#details")[0]


def edit(source):
    os.utime(source, (2**32, 2**32))


def make_fifo(source):
    source.unlink()
    os.mkfifo(source)


def link_to_other_text(source):
    source.symlink_to(source.rename(source.with_suffix(".txt")))


def shorten(source):
    source.write_text("int x;\n")
    os.utime(source, (0, 0))


@pytest.mark.parametrize("spoil", [edit, os.unlink, make_fifo, link_to_other_text, shorten])
def test_a_file_that_is_not_the_source_is_not_shown(page, perf, source, spoil):
    rec = counting(Program.compile(source, perf.home / "copy"))
    spoil(source)
    page.open("report", "-i", rec)
    assert page.names() and not page.all(".source")
    assert ("the file is newer" in page.texts("#details")[0]) == (spoil is edit)


def test_names_stay_text(page, perf):
    attack = "</script><!--<img>@SCRIPT@&amp;'\"\\"
    path = perf.home / attack.replace("/", "|")
    program = Program.compile("counters.c", path)
    output("objcopy", "--strip-debug", f"--redefine-sym=tally={attack}",
           f"--redefine-sym=slots=v{attack}", path)
    rec = counting(program, cpu_model=attack, events=[s.Event(attack)])
    rec.comm(100, 101, attack.encode() + b"\xff")
    rec.sample(*(rec.samples[0][key] for key in ("addr", "src", "ip")), tid=101)
    name = rec.write(perf.home / "<b>.data")

    for args in ["report", "-i", name], ["diff", name, counting(program, steps=20)]:
        page.open(*args)
        assert not page.all("img, b b") and len(page.all("script")) == 2
        assert "<b>.data" in page.texts("header")[0]
        page.search("script")
        assert attack in page.texts("header")[0]
        assert any(attack in text for text in page.texts("#details td"))
        assert page.all(".thread")[0].get_attribute("title") == f"101 {attack}\ufffd"
