# SPDX-License-Identifier: GPL-2.0
"""The proposed layout of random structs: it compiles, is as perf says, and parts what collides."""
import random

import pytest

import patching
import synthetic as s
from drivers import HITM, STORE, src
from program import Program, output

LOCKED = HITM | src("locked")
THREADS = 4
# The first six are small, so two of them share a line. In the rest the member is at {}.
TYPES = ["char {}", "short {}", "int {}", "long {}", "double {}", "void *{}", "char {}[20]",
         "const char *{}", "int (*{})(int, char **)", "volatile unsigned int {}[3][2]",
         "struct {{ int a; char b; }} {}", "long {}[9]", "long double {}", "_Complex double {}",
         "union {{ int {0}; char other_{0}[12]; }}", "union {{ long a; char b; }} {}",
         "unsigned int bits_{0} : 3, more_{0} : 11; int {0}"]
BASES = ["", " : Plain", " : Virtual", " : Plain, Empty"]
PRELUDE = "struct Plain { int id; char tag; };\nstruct Empty {};\n" \
    "struct Virtual { virtual ~Virtual() {} short id; };\n"


def make_struct(rng):
    """Members as (declaration, use). A use is None, "read", "all" or the thread that writes."""
    uses = rng.choice([[0, 1], [0, "read"], ["all", "read"], ["all", "all"], ["all", 2]])
    uses += rng.choices([None, None, "read", "all", 0, 1, 2], k=rng.randrange(7))
    return [(rng.choice(TYPES[:6] if i < 2 else TYPES).format(f"m{i}"), use)
            for i, use in enumerate(uses)]


def write_source(path, structs, bases):
    text = "#include <stdio.h>\n" + PRELUDE * (path.suffix == ".cc")
    for i, (members, base) in enumerate(zip(structs, bases)):
        text += f"struct s{i}{base} {{\n" + "".join(f"\t{member};\n" for member, _ in members)
        text += f"}};\nstruct s{i} v{i} __attribute__((aligned(64)));\n"
    path.write_text(text + "int main(void) {\n" + "".join(
        f'printf("%zu", sizeof(v{i}));' +
        "".join(f'printf(" %td", (char *)&v{i}.m{n} - (char *)&v{i});'
                for n in range(len(members))) +
        'puts("");\n' for i, members in enumerate(structs)) + "}\n")


def compiled(path):
    """The program, and for each struct its size and its members' offsets."""
    program = Program.compile(path, path.with_suffix(""))
    return program, [[*map(int, row.split())] for row in output(program.path).splitlines()]


def accesses_of(rng, members):
    """(thread, member's number, writes), in a random order."""
    kinds = []
    for number, (_, use) in enumerate(members):
        threads = range(THREADS) if use in ("read", "all") else [use] * THREADS * (use is not None)
        kinds += [(thread, number, use != "read") for thread in threads]
    return rng.choices(kinds, k=25 * len(kinds))


def recorded(program, places, streams):
    rec = s.Recording()
    rec.process(100, threads=range(101, 101 + THREADS))
    base = program.load(rec, 100)
    for i, ((_, *offsets), stream) in enumerate(zip(places, streams)):
        for thread, member, writes in stream:
            rec.sample(base + program.symbols[f"v{i}"] + offsets[member],
                       LOCKED if writes else HITM, tid=101 + thread)
    rec.sample(base, STORE)
    return rec


def collisions(accesses, line_of):
    """Misses on a line that the thread has had, where a write takes a line from all others."""
    holders, had, misses = {}, set(), 0
    for thread, member, writes in accesses:
        line = line_of(member)
        now = holders.setdefault(line, set())
        misses += (thread, line) in had and (thread not in now or writes and len(now) > 1)
        holders[line] = {thread} if writes else now | {thread}
        had.add((thread, line))
    return misses


@pytest.mark.parametrize("suffix", [".c", ".cc"])
@pytest.mark.parametrize("seed", range(4))
def test_no_avoidable_collision_is_left(perf, seed, suffix):
    rng, path = random.Random(seed), perf.home / f"structs{suffix}"
    structs = [make_struct(rng) for _ in range(16)]
    streams = [accesses_of(rng, members) for members in structs]
    write_source(path, structs, [rng.choice(BASES) * (suffix == ".cc") for _ in structs])
    rec = recorded(*compiled(path), streams)
    layouts = {line["layout"]["type"]: line["layout"] for line in perf.report(rec)["groups"]
               if line["layout"]}
    patching.apply(perf, rec)

    for i, (size, *offsets) in enumerate(compiled(path)[1]):
        layout = layouts[f"s{i}"]
        proposed = {m["name"]: m["proposed_offset"] for m in layout["members"]}
        assert layout["proposed_size"] == size, layout["declaration"]
        assert [proposed.get(f"m{n}", at) for n, at in enumerate(offsets)] == offsets
        assert offsets == sorted(offsets)

        # Members that one thread writes miss as often together as apart, which is never.
        assert collisions(streams[i], lambda n: offsets[n] // 64) == \
            collisions(streams[i], lambda n: n), layout["declaration"]


def test_another_order_is_only_offered(perf):
    uses = [0, 1] * 4
    members = [("struct { long kind; } m0", None)] + \
        [(f"long m{n + 1}", use) for n, use in enumerate(uses)] + [("char m9[1]", None)]
    write_source(perf.home / "s.c", [members], [""])
    rec = recorded(*compiled(perf.home / "s.c"), [accesses_of(random.Random(1), members)])
    remedies = {r["kind"]: r["text"] for f in perf.report(rec)["findings"] for r in f["remedies"]}
    assert "only 128 bytes with its members in this order: m0, m1, m3, m5, m7; on a new line " \
        "m2, m4, m6, m8, m9. First check" in remedies["reorder_fields"]

    patching.apply(perf, rec)
    ((size, *offsets),) = compiled(perf.home / "s.c")[1]
    assert size == 512 and offsets == sorted(offsets)
