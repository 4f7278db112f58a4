# SPDX-License-Identifier: GPL-2.0
"""What a page takes from source files and from the recording, and what it leaves out."""
import json
import os
import re
import shutil

import pytest

import synthetic as s
from drivers import HITM
from harness import sh
from program import SOURCES, Program, output
from workloads import HEAP, counting, on_heap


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
        assert "Unchecked" in page.texts("#details")[0]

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
    source.write_text(source.read_text().replace("1 << 20; i", "1 << 19; i"))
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


def quoted(perf, rec):
    """The lines of each snippet in the page's data, and their notes."""
    page = perf.run("c2c", "report", "-i", rec, "--format", "html").out
    (report,) = json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', page, re.S)[1])["reports"]
    assert report["snippets"]
    return ({bool(snippet["lines"]) for snippet in report["snippets"]},
            {snippet["note"] for snippet in report["snippets"]})


def rewrite(source, change):
    source.write_text(change(source.read_text()))
    os.utime(source, (0, 0))


@pytest.mark.parametrize("flags", ["", "-gsplit-dwarf", "-gdwarf64", "-gz", "-gembed-source"])
def test_the_checksum_decides_whatever_the_time_is(perf, source, flags, monkeypatch):
    monkeypatch.chdir(perf.home)
    rec = counting(Program.compile(source, perf.home / "copy", "-gdwarf-5", *flags.split(),
                                   compiler="clang"))
    edit(source)
    assert quoted(perf, rec) == ({True}, {None})
    rewrite(source, lambda text: text.replace("hits++", "hits--"))
    assert quoted(perf, rec) == ({False}, {
        "Not shown: the file's checksum is not that in the program."})


def test_a_header_has_a_checksum_of_its_own(perf, source):
    main = perf.home / "main.c"
    main.write_text('#include "copy.c"\n')
    rec = counting(Program.compile(main, perf.home / "copy", "-gdwarf-5", compiler="clang"))
    rewrite(main, lambda text: text + "\n")
    assert quoted(perf, rec) == ({True}, {None})
    rewrite(source, lambda text: text + "\n")
    assert quoted(perf, rec)[0] == {False}


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", "-O0"), ("gcc", "-O2 -fno-inline"), ("gcc", "-gno-column-info"),
    ("gcc", "-gsplit-dwarf"), ("clang", "-gdwarf-4")])
@pytest.mark.parametrize("change", [
    lambda text: "// Another line.\n" + text, lambda text: re.sub(r"\w", "x", text),
    lambda text: "password = 'a line that is long enough for any column of the program'\n" * 99,
], ids=["shifted", "same shape", "other"])
def test_without_a_checksum_the_file_must_fit(perf, source, compiler, flags, change, monkeypatch):
    monkeypatch.chdir(perf.home)
    rec = counting(Program.compile(source, perf.home / "copy", *flags.split(), compiler=compiler))
    shown, (note,) = quoted(perf, rec)
    assert shown == {True} and note.startswith("Unchecked")
    rewrite(source, change)
    assert quoted(perf, rec) == ({False}, {"Not shown: the file does not fit the program's DWARF."})


@pytest.mark.parametrize("name, command", [
    ("server.cc", "g++ -g -O2 -pthread"), ("server.cc", "g++ -g -O2 -flto -pthread"),
    ("owners.cc", "clang++ -gdwarf-4 -O2 -pthread"), ("names.f90", "gfortran -g -O1"),
    ("counters.rs", "rustc -g -O"), ("counters.go", "go build -ldflags=-B=0x0123456789abcdef")])
def test_the_true_source_fits_in_other_languages(perf, name, command):
    source = shutil.copy2(SOURCES / name, perf.home)
    sh(f"{command} -o program {source}", perf.home)
    program, rec = Program(perf.home / "program"), on_heap()
    base = program.load(rec, 200)
    table = output("readelf", "--debug-dump=decodedline", "-W", program.path)
    for address in re.findall(rf"^\S*{name} +[1-9]\d* +(0x\w+)", table, re.M)[:40]:
        rec.sample(HEAP, HITM, base + int(address, 16), pid=200)
    shown, notes = quoted(perf, rec)
    assert True in shown and not any("fit" in (note or "") for note in notes)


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
