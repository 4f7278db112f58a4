# SPDX-License-Identifier: GPL-2.0
"""The proposed layout: it compiles, is as perf says, and mends what it is meant to."""
import random
import re
import subprocess

import pytest

import pasting
import races
import synthetic as s
from drivers import HITM, STORE, src
from overlap import side_by_side
from program import SOURCES, Program, output

LOCKED = HITM | src("locked")
THREADS = 4
TYPES = ["char {}", "short {}", "int {}", "long {}", "double {}", "void *{}", "char {}[20]",
         "const char *{}", "int (*{})(int, char **)", "volatile unsigned int {}[3][2]",
         "struct {{ int a; char b; }} {}", "long {}[9]", "long double {}"]


@pytest.mark.parametrize("name", pasting.PROGRAMS)
def test_pasting_it_mends_a_real_program(perf, name):
    def lines(declaration=None):
        report = perf.report(side_by_side(perf, *races.for_a_second(
            pasting.build(name, perf.home, declaration), 0.5)))
        assert report["warnings"] == []
        assert report["totals"]["loads"] + report["totals"]["stores"] > 50
        return [line for line in report["groups"] if line["sharing"] in ("false", "mixed")]

    assert lines(lines()[0]["layout"]["declaration"]) == []


def make_struct(rng):
    """Members as (declaration, use). A use is None, "read", "all" or the thread that writes."""
    uses = rng.choice([[0, 1], [0, "read"], ["all", "read"], ["all", "all"], ["all", 2]])
    uses += rng.choices([None, None, "read", "all", 0, 1, 2], k=rng.randrange(7))
    members = [(rng.choice(TYPES[:6] if i < 2 else TYPES).format(f"m{i}"), use)
               for i, use in enumerate(uses)]
    rest = members[2:]
    rng.shuffle(rest)
    return members[:2] + rest


def compiled(directory, name, structs, declarations):
    """The program, and for each struct its size and its members' offsets and sizes."""
    text = "#include <stddef.h>\n#include <stdio.h>\n"
    for i, declaration in enumerate(declarations):
        text += f"{declaration}\n_Alignas(64) struct s{i} v{i};\n"
    text += "int main(void) {\n" + "".join(
        f'printf("%zu", sizeof(v{i}));' + "".join(
            f'printf(" %zu %zu", offsetof(struct s{i}, m{n}), sizeof(v{i}.m{n}));'
            for n in range(len(members))) + 'puts("");\n'
        for i, members in enumerate(structs)) + "}"
    (directory / f"{name}.c").write_text(text)
    program = Program.compile(directory / f"{name}.c", directory / name)
    rows = [[*map(int, row.split())] for row in output(program.path).splitlines()]
    return program, [(size, list(zip(rest[::2], rest[1::2]))) for size, *rest in rows]


def accesses_of(rng, members):
    """(thread, member's number, writes), in a random order."""
    kinds = []
    for declaration, use in members:
        number = int(re.search(r"\bm(\d)", declaration)[1])
        threads = range(THREADS) if use in ("read", "all") else [use] * THREADS * (use is not None)
        kinds += [(thread, number, use != "read") for thread in threads]
    return rng.choices(kinds, k=25 * len(kinds))


def collisions(accesses, lines_of):
    """Misses on a line that the thread has had, where a write takes a line from all others."""
    holders, had, misses = {}, set(), 0
    for thread, member, writes in accesses:
        for line in lines_of(member):
            now = holders.setdefault(line, set())
            misses += (thread, line) in had and (thread not in now or writes and len(now) > 1)
            holders[line] = {thread} if writes else now | {thread}
            had.add((thread, line))
    return misses


@pytest.mark.parametrize("seed", range(4))
def test_no_avoidable_collision_is_left(perf, seed):
    rng = random.Random(seed)
    structs = [make_struct(rng) for _ in range(16)]
    streams = [accesses_of(rng, members) for members in structs]
    program, before = compiled(perf.home, "before", structs, [
        f"struct s{i} {{ {' '.join(text + ';' for text, _ in members)} }};"
        for i, members in enumerate(structs)])

    rec = s.Recording()
    rec.process(100, threads=range(101, 101 + THREADS))
    base = program.load(rec, 100)
    for i, ((_, places), stream) in enumerate(zip(before, streams)):
        for thread, member, writes in stream:
            rec.sample(base + program.symbols[f"v{i}"] + places[member][0],
                       LOCKED if writes else HITM, tid=101 + thread)
    rec.sample(base, STORE)
    layouts = {line["layout"]["type"]: line["layout"] for line in perf.report(rec)["groups"]
               if line["layout"]}
    layouts = [layouts[f"s{i}"] for i in range(len(structs))]

    _, after = compiled(perf.home, "after", structs, [layout["declaration"] for layout in layouts])
    for members, layout, (size, places), stream in zip(structs, layouts, after, streams):
        assert layout["proposed_size"] == size
        assert {m["name"]: m["proposed_offset"] for m in layout["members"]} == \
            {f"m{n}": offset for n, (offset, _) in enumerate(places)}
        assert collisions(stream, lambda n: [places[n][0] // 64]) == \
            collisions(stream, lambda n: [n]), (members, layout["declaration"])

        # Each kind of use needs lines of its own, and what is not used at most its own bytes more.
        groups = {}
        for n, (text, use) in enumerate(members):
            key = n if use == "all" else str(use)
            groups[key] = groups.get(key, 0) + next(
                m["size"] for m in layout["members"] if m["name"] in text)
        assert size <= sum(-(-own // 64) * 64 for own in groups.values())


@pytest.mark.parametrize("members, flags, expected", [
    ("long m0; long m1; _Alignas(256) float v[16];", "", r"alignas\(256\) float v"),
    ("long m0; long m1; long rest[];", "", r"rest\[\];\n};"),
    ("long m0; long m1; char c; int i;", "__attribute__((packed))", None),
    ("unsigned long m0 : 64, m1 : 64;", "", None)])
def test_what_a_proposal_must_keep_or_cannot_mend(perf, members, flags, expected):
    (perf.home / "s.c").write_text(f"_Alignas(256) struct {flags} s {{ {members} }} v;"
                                   "int main(void) {}")
    program = Program.compile(perf.home / "s.c", perf.home / "s")
    rec = s.Recording()
    rec.process(100, threads=[101, 102])
    address = program.load(rec, 100) + program.symbols["v"]
    for thread in [0, 1] * 20:
        rec.sample(address + 8 * thread, LOCKED, tid=101 + thread)
    (line,) = perf.report(rec)["groups"]
    declaration = (line["layout"] or {}).get("declaration")
    assert line["sharing"] == "false"
    assert re.search(expected, declaration) if expected else declaration is None


CXX = """
#include <atomic>
#include <string>
namespace net { struct Base { virtual ~Base() {} int id; }; enum class State : char { up }; }
%s
Peer peer;
int main() { __builtin_printf("%%td %%td %%zu", (char *)&peer.sent - (char *)&peer,
                              (char *)&peer.limit - (char *)&peer, sizeof(peer)); }
"""


def test_a_class_with_a_base_bit_fields_and_library_types(perf):
    def build(declaration):
        (perf.home / "peer.cc").write_text(CXX % declaration)
        program = Program.compile(perf.home / "peer.cc", perf.home / "peer")
        return program, [*map(int, output(program.path).split())]

    program, (sent, limit, _) = build("""struct alignas(64) Peer : net::Base {
        std::atomic<long> sent; const long *limit; unsigned a : 3, b : 9; net::State state;
        std::string name; union { int x; float y; }; };""")
    rec = s.Recording()
    rec.process(100, threads=[101, 102])
    address = program.load(rec, 100) + program.symbols["peer"]
    for _ in range(20):
        rec.sample(address + sent, LOCKED, tid=101)
        rec.sample(address + limit, HITM, tid=102)
    layout = perf.report(rec)["groups"][0]["layout"]
    proposed = {member["name"]: member["proposed_offset"] for member in layout["members"]}
    sent, limit, size = build(layout["declaration"])[1]
    assert (proposed["sent"], proposed["limit"], layout["proposed_size"]) == (sent, limit, size)
    assert sent // 64 != limit // 64 and size == 128


@pytest.mark.parametrize("command, words", [
    ("go build -o program {}/stats.go", ["type stats struct {", "\t_ [64]byte"]),
    ("rustc -g -O -o program {}/stats.rs", ["#[repr(C, align(64))]", "\t_pad1: [u8; 56],"])])
def test_it_is_in_the_language_of_the_program(perf, command, words):
    subprocess.run(command.format(SOURCES).split(), cwd=perf.home, env=perf.env, check=True)
    report = perf.report(side_by_side(perf, *races.for_a_second("./program")))
    assert report["warnings"] == []
    assert set(words) <= set(report["groups"][0]["layout"]["declaration"].splitlines())
