# SPDX-License-Identifier: GPL-2.0
"""Names with characters that would command a terminal, or reorder or end a line, stay text."""
import os
import pty
import re
import unicodedata
from pathlib import Path

import pytest

import synthetic as s
from drivers import HITM, STORE
from program import Program
from workloads import HEAP, TEXT, counting, on_heap

# The property Bidi_Control, from PropList.txt of Unicode.
BIDI = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
CONTROLS = BIDI + "".join(c for c in map(chr, range(1, 0x3000))
                          if unicodedata.category(c) in ("Cc", "Zl", "Zp") and c not in "\t\n")
# After these comes the byte that starts an escape sequence on an 8-bit terminal.
HOSTILE = "Q\x1b\x9b\u202e\u2066\nZ".encode() + b"\x9b"
VIEWS = ["--stdio -c tid,iaddr,dso --data-names", "--explain", "--explain -d tot --group-by map",
         "--group-by function", "--group-by type", "--group-by object", "--format json",
         "--explain -vv"]


def assert_is_text(*outputs):
    for output in outputs:
        text = output.decode(errors="surrogateescape")
        assert not set(text) & {*CONTROLS, *map(chr, range(0xdc80, 0xdca0))}


def with_comm(name):
    rec = on_heap()
    rec.comm(100, 100, name)
    rec.sample(HEAP, HITM, TEXT)
    return rec


def test_each_control_and_no_other_character_is_replaced(perf):
    harmless = "é\xa0\u061b\u200d\u2027\u202f\u2065\u206a名🙂אב"
    rec = with_comm(CONTROLS + harmless)
    done = perf.dump(rec, "-F", "comm")
    assert done.out.split("\n")[1] == "." * len(CONTROLS.encode()) + harmless
    assert_is_text(perf.dump(rec, "-F", "comm", "--format", "json").stdout)
    assert perf.column(rec, "comm") == [CONTROLS + harmless]


def test_the_locale_makes_no_difference(perf):
    perf.env["LC_ALL"] = "C"
    assert perf.dump(with_comm("ě\u202e"), "-F", "comm").out.split("\n")[1] == "ě..."


def test_perf_report(perf):
    out = perf.run("report", "--stdio", "-s", "comm", "-i", with_comm("a\u202e\x9bb")).out
    assert "a.....b" in out


def test_csv_on_a_terminal(perf):
    ours, theirs = pty.openpty()
    perf.dump(with_comm(HOSTILE), "-F", "comm", "--format", "csv", stdout=theirs)
    os.close(theirs)
    shown = os.read(ours, 4096).replace(b"\r\r\n", b"\n")
    os.close(ours)
    assert_is_text(shown)
    assert b"Q" in shown


def renamed(program, path, *names):
    """A copy in which the end of each name, in symbols and in DWARF, is hostile."""
    image = Path(program.path).read_bytes()
    for name in names:
        assert name.encode() in image
        image = image.replace(name.encode(), name.encode()[:-len(HOSTILE)] + HOSTILE)
    path.write_bytes(image)
    return os.fsencode(path)


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    """False sharing within a struct, where everything that has a name has a hostile one."""
    home = tmp_path_factory.mktemp("hostile")
    names = [what + "_" * 16 for what in ("type", "member", "variable", "function", "source")]
    kind, member, variable, function, source = names
    (home / f"{source}.c").write_text(
        f"struct {kind} {{ long {member}, other; }};\n_Alignas(64) struct {kind} {variable};\n"
        f"void {function}(void) {{ {variable}.other++; }}\nint main(void) {{}}\n")
    program = Program.compile(home / f"{source}.c", home / "plain")
    name = os.fsdecode(HOSTILE)
    rec = s.Recording([s.Event(HOSTILE, s.C2C_RECORD | s.CALLCHAIN)], cpu_model=HOSTILE)
    rec.process(100, HOSTILE, [101, 102])
    base = program.load(rec, 100, path=renamed(program, home / name, *names))
    rec.mmap(100, HEAP, 4096, b"/missing/" + HOSTILE, prot=5, inode=7)
    code = base + program.symbols[function]
    for i in range(200):
        rec.sample(base + program.symbols[variable] + 8 * (i % 2), STORE if i & 2 else HITM, code,
                   tid=101 + i % 2, cpu=i % 2, chain=[code, HEAP])
        rec.sample(HEAP, HITM, HEAP)
    rec.lost(1)
    return rec.write(home / (name + ".data"))


@pytest.mark.parametrize("view", VIEWS)
def test_report(perf, hostile, view):
    done = perf.run("c2c", "report", "-i", hostile, *view.split())
    assert_is_text(done.stdout, done.stderr)
    assert "Q" in done.out and "Q..........Z..data lost 1 samples" in done.err


def test_dump(perf, hostile):
    done = perf.dump(hostile, "-F", "+comm,+data_name,+type,+srcline")
    assert_is_text(done.stdout, done.stderr)
    assert len(done.out.split("\n")) == 402


@pytest.mark.parametrize("form", ["text", "json", "markdown"])
def test_diff(perf, hostile, counters, form):
    done = perf.run("c2c", "diff", "--format", form, counting(counters), hostile)
    assert_is_text(done.stdout, done.stderr)
    assert "Q" in done.stdout.decode("ascii" if form == "text" else "utf-8") and "Q" in done.err


@pytest.mark.parametrize("command", ["c2c diff absent", "c2c report -i", "mem report -D -i"])
@pytest.mark.parametrize("content", [None, b"junk" * 50, on_heap().bytes()[:-1], on_heap().bytes()],
                         ids=["missing", "junk", "cut", "empty"])
def test_the_name_of_a_file_in_an_error(perf, command, content):
    path = perf.home / os.fsdecode(HOSTILE)
    if content:
        path.write_bytes(content)
    done = perf.run(*command.replace("absent", "").split(), *[path] * (1 + ("diff" in command)),
                    ok=None)
    assert_is_text(done.stdout, done.stderr)
    assert done.err or "Cannot tell" in done.out


def test_a_member_is_one_line_of_a_layout(perf, hostile):
    (layout,) = [group["layout"] for group in perf.report(hostile)["groups"] if group["layout"]]
    assert re.fullmatch(r"long int member_+Q\.+Z\.", layout["members"][0]["declaration"])
    done = perf.c2c(hostile, "--format", "patch")
    assert_is_text(done.stdout, done.stderr)


def test_the_page(page, hostile):
    page.open("report", "-i", hostile)
    (text,) = page.each("#page", "n.textContent")
    assert "variable_" in text and not set(text) & set(BIDI)


def comment(perf, names, *hitms):
    """Of a diff of two runs, each with a number of HITMs in each of the named files."""
    runs = [on_heap() for _ in hitms]
    for rec, counts in zip(runs, hitms):
        for i, (name, count) in enumerate(zip(names, counts)):
            rec.mmap(100, 0x40000000 + 4096 * i, 4096, b"/" + name, flags=s.SHARED, inode=10 + i)
            for _ in range(count):
                rec.sample(0x40000000 + 4096 * i, HITM)
    return perf.run("c2c", "diff", "--format", "markdown", "--group-by", "map", "--show-all",
                    *runs).stdout.decode()


def test_markdown_is_utf_8(perf):
    names = [b"\xff\xc3(\xed\xa0\x80\xc3\xa9"]
    assert "\ufffd\ufffd(\ufffd\ufffd\ufffdé" in comment(perf, names, [50], [200])


@pytest.mark.parametrize("number, name, worse", [
    (300, "é" * 200, 300), (300, "é" * 200, 3), (6, "@" * 4000, 3)], ids=["worse", "mixed", "long"])
def test_markdown_fits_a_comment(perf, number, name, worse):
    out = comment(perf, [f"{i}{name}".encode() for i in range(number)],
                  [10] * worse + [190] * (number - worse),
                  [120] * worse + [15] * (number - worse))
    rows, bold = len(re.findall(r"^\| .* \| +\|$", out, re.M)), out.count("| **")
    left_out = re.search(r"Left out to fit a comment: (\d+) of the (\d+) rows, (\d+) of them", out)
    assert len(out) <= 65536 and bold >= 3
    assert [int(n) for n in left_out.groups()] == [number - rows, number, worse - bold] \
        if number > 6 else rows == number
