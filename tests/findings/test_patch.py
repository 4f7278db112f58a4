# SPDX-License-Identifier: GPL-2.0
"""--format patch: it applies, keeps the program right, and says what it has left out."""
import os
import time

import pytest

import patching
import synthetic as s
from drivers import HITM, STORE, src
from harness import Perf, statistical, sh
from overlap import side_by_side
from program import Program

LOCKED = HITM | src("locked")
HEAD = "#include <stdio.h>\n#include <stdlib.h>\n"
MAIN = "\nint main(void) { return 0; }\n"
PAIR = "struct pair {\n\tlong a;\n\tlong b;\n};\n_Alignas(64) struct pair v;\n"


@statistical
@pytest.mark.parametrize("case", patching.PROGRAMS + patching.RACES, ids=lambda case: case.name)
def test_it_mends_a_real_program(perf, case):
    def falsely_shared(recording):
        report = perf.report(recording)
        assert report["totals"]["loads"] + report["totals"]["stores"] > 50
        return [f for f in report["findings"] if f["kind"] in ("false_sharing", "mixed_sharing")]

    case.copy(perf.home)
    warnings = case.build(perf.home)
    recording = side_by_side(perf, *case.run)
    before = [finding["fields"] for finding in falsely_shared(recording)]
    assert before
    done = patching.apply(perf, recording)
    assert done.stdout and "Left out" not in done.err, done.err

    assert case.build(perf.home) <= warnings
    sh(" ".join(case.run), perf.home)
    # free() really does touch a line that another thread has just written, once for each block.
    left = falsely_shared(side_by_side(perf, *case.run))
    assert [f for f in left if f["fields"] in before or f["percent"] > 5] == []


@statistical
def test_it_mends_a_library_that_is_not_ours(perf):
    def flags_are_shared(recording):
        return any(f["kind"] != "true_sharing" and f["percent"] > 1 and
                   {"enqueuing", "dequeuing"} <= set(".".join(f["fields"]).split("."))
                   for f in perf.report(recording)["findings"])

    case = patching.Patchable("patch/relay.cc")
    case.copy(perf.home)
    sh("cp /usr/include/readerwriterqueue/*.h .", perf.home)
    warnings = case.build(perf.home)
    recording = side_by_side(perf, *case.run)
    assert flags_are_shared(recording)
    assert "+++ b/readerwriterqueue.h" in patching.apply(perf, recording).out

    assert case.build(perf.home) <= warnings
    sh("./program", perf.home)
    assert not flags_are_shared(side_by_side(perf, *case.run))


@statistical
def test_it_mends_the_cases_beside_the_recordings(perf, recordings):
    cases = patching.extras(recordings.parent / "cases")
    if not cases:
        pytest.skip("there is no cases/layout beside the recordings")
    for number, case in enumerate(cases):
        (perf.home / str(number)).mkdir()
        test_it_mends_a_real_program(Perf(perf.program, perf.home / str(number)), case)


def recorded(perf, text, name="s.c", offsets=(0, 8), flags=(), variable="v"):
    """A synthetic recording in which two threads each write their own bytes of a variable."""
    path = perf.home / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())
    program = Program.compile(path, perf.home / "s", *flags)
    rec = s.Recording()
    rec.process(100, threads=[101, 102])
    address = program.load(rec, 100) + program.symbols[variable]
    for thread in [0, 1] * 20:
        rec.sample(address + offsets[thread], LOCKED, tid=101 + thread)
    rec.sample(address + 4096, STORE)
    return rec


def patched(perf, text, name="s.c", **how):
    done = patching.apply(perf, recorded(perf, text, name, **how))
    assert done.stdout, done.err
    Program.compile(perf.home / name, perf.home / "after", "-Wall", "-Wextra", "-Werror",
                    *how.get("flags", ()))
    return (perf.home / name).read_bytes().decode()


@pytest.mark.parametrize("before, after", [
    ("long a;\n\tlong b; /* b */", "long a;\n\talignas(64) long b; /* b */"),
    ("long a, b;", "long a, b __attribute__((aligned(64)));"),
    ("long a; int (*b)(int, char);", "long a; alignas(64) int (*b)(int, char);"),
    ("long a;\n\tunion { long b; char c; };", "long a;\n\tunion { alignas(64) long b; char c; };"),
    ("long a;\n\tstruct { long n; } b;", "long a;\n\talignas(64) struct { long n; } b;"),
    ("HEAD long b;", "HEAD alignas(64) long b;"),
    ("long a; __extension__ long long b;",
     "long a; __extension__ long long b __attribute__((aligned(64)));"),
    ("HEAD\n\tlong b;", "HEAD\n\tlong b __attribute__((aligned(64)));"),
    ("long a; // long b;\n\t/* b; */ long b;",
     "long a; // long b;\n\t/* b; */ alignas(64) long b;"),
    ("int a;\n\tint gap;\n\tlong b : 9;", "int a;\n\talignas(64) int gap;\n\tlong b : 9;"),
])
def test_only_the_member_changes(perf, before, after):
    frame = "#define HEAD long a;\nstruct pair {\n\t%s\n};\n_Alignas(64) struct pair v;" + MAIN
    assert patched(perf, HEAD + frame % before) == \
        HEAD + "#include <stdalign.h>\n" * ("alignas" in after) + frame % after


@pytest.mark.parametrize("name, change", [
    ("s.c", lambda text: text.replace("\n", "\r\n")), ("s.c", lambda text: "\ufeff" + text),
    ("s.c", str.rstrip), ("sub dir/é \"s\".c", str)])
def test_a_file_stays_as_it_was_written(perf, name, change):
    before = HEAD + "int main(void) { return 0; }\n" + PAIR
    after = before.replace("\tlong b", "\talignas(64) long b").replace(
        HEAD, HEAD + "#include <stdalign.h>\n")
    assert patched(perf, change(before), name) == change(after)


def test_the_include_is_in_no_other_branch_than_the_struct(perf):
    head = "#include <stdio.h>\n%s#ifdef _WIN32\n#include <windows.h>\n#endif\n"
    assert patched(perf, head % "" + PAIR + MAIN).startswith(head % "#include <stdalign.h>\n")


def test_a_plain_array_that_follows_the_includes(perf):
    text = HEAD + "long v[2] = {0};\nlong sum(int i) { return v[i] + v[v[0] & 1]; }" + MAIN
    assert patched(perf, text) == HEAD + "#include <stdalign.h>\n" \
        "struct { alignas(64) long value; } v[2] = {0};\n" \
        "long sum(int i) { return v[i].value + v[v[0].value & 1].value; }" + MAIN


def test_the_allocation_of_a_holder_in_another_header_is_mended(perf):
    (perf.home / "pair.h").write_text("struct pair {\n\tlong a;\n\tlong b;\n};\n")
    (perf.home / "box.h").write_text("struct box { int id; struct pair inner; };\n")
    text = HEAD + '#include "pair.h"\n#include "box.h"\n_Alignas(64) struct pair v;\n' \
        "struct box *make(void) { return malloc(sizeof(struct box)); }" + MAIN
    assert "aligned_alloc(64, sizeof(struct box))" in patched(perf, text)


@statistical
@pytest.mark.parametrize("source, addition, words", [
    ("meters.rs", "pub fn take(meter: Meter) -> AtomicU64 { meter.up }", "may be moved"),
    ("ledger", "var Other = Book{1, 2, 3, sync.Mutex{}, nil}", "does not name its fields")])
def test_what_would_not_compile_in_rust_or_go_is_left_out(perf, source, addition, words):
    case = patching.Patchable("patch/" + source)
    case.copy(perf.home)
    path = perf.home / (source if "." in source else "ledger/book/types.go")
    path.write_text(f"{path.read_text()}\n{addition}\n")
    case.build(perf.home)
    assert words in " ".join(patching.apply(perf, side_by_side(perf, *case.run)).err.split())
    case.build(perf.home)


def test_an_old_standard_gets_an_attribute(perf):
    text = PAIR.replace("_Alignas(64)", "__attribute__((aligned(64)))") + MAIN
    assert patched(perf, text, flags=["-std=c99", "-pedantic"]) == \
        text.replace("long b;", "long b __attribute__((aligned(64)));")


@pytest.mark.parametrize("call, mended", [
    ("struct pair *p = malloc(sizeof *p)", "aligned_alloc(64, sizeof *p)"),
    ("void *p = malloc(n * sizeof(struct pair))", "aligned_alloc(64, n * sizeof(struct pair))"),
    ("void *p = malloc(sizeof(pair_t) + n)",
     "aligned_alloc(64, (sizeof(pair_t) + n + 63) / 64 * 64)"),
    ("void *p = malloc(sizeof(struct box))", "aligned_alloc(64, sizeof(struct box))"),
    ("pair_t *p = malloc(n << 8)", "aligned_alloc(64, ((n << 8) + 63) / 64 * 64)"),
    ("pair_t *p = calloc(n, sizeof(*p))", "calloc_lines(n, sizeof(*p))"),
    ("pair_t **p = malloc(n * sizeof(*p))", "malloc(n * sizeof(*p))"),
    ("char *p = malloc(n)", "malloc(n)"),
])
def test_an_allocation_is_mended_whether_or_not_it_was_sampled(perf, call, mended):
    text = HEAD + PAIR + "typedef struct pair pair_t;\nstruct box { int id; pair_t inner; };\n" + \
        f"void *make(size_t n)\n{{\n\t{call};\n\n\treturn n ? p : NULL;\n}}" + MAIN
    assert f" = {mended};" in patched(perf, text)


@pytest.mark.parametrize("text, words", [
    ("#define PAIR(x, y) struct { long x; long y; }\n_Alignas(64) PAIR(a, b) v;", "macro"),
    ("#define COUNTER(x) long x\n" + PAIR.replace("long b", "COUNTER(b)"), "macro"),
    ("#pragma pack(1)\n" + PAIR, "packed"),
    (PAIR + "_Static_assert(sizeof(struct pair) == 16, \"\");", "checks the struct's layout"),
    (PAIR + "void f(void) { fwrite(&v, sizeof(struct pair), 1, stdout); }", "format would change"),
    (PAIR + "void *f(void *p) { return realloc(p, 2 * sizeof(struct pair)); }", "must be mended"),
    (PAIR + "void *f(void) { return aligned_alloc(16, sizeof(struct pair)); }", "must be mended"),
    (PAIR + "void f(void) { fwrite(&v, sizeof v, 1, stdout); }", "format would change"),
    (PAIR + "union raw { struct pair pair; long words[2]; };", "in a union"),
    (PAIR + "#define NEW(t) malloc(sizeof(t))\nvoid *f(void) { return NEW(struct pair); }",
     "must be mended"),
    (PAIR + "#define malloc valloc\nvoid *f(void) { return malloc(sizeof(struct pair)); }",
     "must be mended"),
    ("_Alignas(64) long v[2];\n#define AT(x) &(x)\nlong *f(void) { return AT(v[0]); }",
     "address of an element"),
    ("_Alignas(64) struct s { long n[2]; } v = { { 1, 2 } };", "initialiser"),
    ("#include <time.h>\n_Alignas(64) struct timespec v;", "a system header"),
    ("_Alignas(64) long v[2];\nlong *f(void) { return v; }", "used as a whole"),
    ("_Alignas(64) long v[2];\nlong *f(void) { return &v[0]; }", "address of an element"),
    ("_Alignas(64) long v[2];\n#define AT(i) v[i]", "a macro uses"),
    ("_Alignas(64) long v[2] = { 1, 2 };", "initialiser"),
])
def test_what_is_not_safe_is_left_out_in_words(perf, text, words):
    done = perf.c2c(recorded(perf, HEAD + text + MAIN), "--format", "patch")
    said = " ".join(done.err.split())
    assert done.out == "" and words in said and "The patch is empty" in said


@pytest.mark.parametrize("change, words", [
    (lambda path: path.unlink(), "is missing"),
    (lambda path: path.write_text("\n" * 9 + path.read_text()), "has changed"),
    (lambda path: os.utime(path, (0, time.time() + 60)), "may have changed")])
def test_a_source_that_is_not_the_compiled_one_is_left_alone(perf, change, words):
    rec = recorded(perf, PAIR + MAIN)
    change(perf.home / "s.c")
    done = perf.c2c(rec, "--format", "patch")
    assert done.out == "" and words in " ".join(done.err.split())

    report = perf.report(rec)
    (edit,) = report["findings"][0]["edits"]
    assert (edit["kind"], edit["srcline"]) == ("align_member", "s.c:3")
    assert words in edit["left_out"]
    layout = report["groups"][0]["layout"]
    assert (layout["declaration"], layout["proposed_size"]) == (None, 128)


def test_paths_are_from_the_current_directory(perf):
    path = recorded(perf, PAIR + MAIN, "src/s.c").write(perf.home / "s.data")
    sh("git init -q . && mkdir other", perf.home)
    command = f"{perf.program} c2c report -f -i {path} --format patch"
    assert "not under the current directory" in " ".join(sh(command, perf.home / "other").split())
    sh(f"{command} | git apply && grep alignas s.c", perf.home / "src")


def test_every_view_has_the_same_edits(perf, page):
    rec = recorded(perf, PAIR + MAIN)
    report = perf.report(rec)
    (found,) = report["findings"]
    assert [(c["line"], c["old"], c["new"]) for c in found["changes"]] == \
        [(1, "", "#include <stdalign.h>\n\n"), (3, "\tlong b;\n", "\talignas(64) long b;\n")]
    assert report["groups"][0]["layout"]["declaration"] == \
        "#include <stdalign.h>\n\nstruct pair {\n\tlong a;\n\talignas(64) long b;\n};"

    words = "s.c:3: " + found["edits"][0]["text"]
    for view in "--explain", "--format=patch":
        text = " ".join(perf.c2c(rec, view).out.split())
        assert words in text and "+ alignas(64) long b;" in text
    page.open("report", "-i", rec)
    assert page.texts(".edits li") == [words]
    assert "+ \talignas(64) long b;\n" in page.each(".changes ins", "n.textContent")
    assert (perf.home / "s.c").read_text() == PAIR + MAIN


def test_no_snippets_keeps_the_source_out(perf):
    rec = recorded(perf, PAIR.replace("long b;", "long b; /* secret */") + MAIN)
    for view in "--format=html", "--format=json", "--explain":
        assert "secret" in perf.c2c(rec, view).out
        assert "secret" not in perf.c2c(rec, view, "--no-snippets").out
    assert "no effect" in perf.c2c(rec, "--format=patch", "--no-snippets", ok=False).err


def test_what_no_edit_parts_gets_no_proposal(perf):
    rec = recorded(perf, "_Alignas(64) struct s { unsigned long a : 64, b : 64; } v;" + MAIN)
    report = perf.report(rec)
    assert report["groups"][0]["layout"]["proposed_size"] is None
    assert report["findings"][0]["edits"] == [] and "No edit" in report["findings"][0]["unmended"]
