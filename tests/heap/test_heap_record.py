# SPDX-License-Identifier: GPL-2.0
"""--heap: what is recorded, that the program does not notice, and how it is read back."""
import os
import random
import re
import resource
import signal
import subprocess
from collections import namedtuple

import pytest

import synthetic as s
from allocations import BY_MALLOC, BY_MMAP, BY_NEW, NEVER
from drivers import L1
from heap_runs import record, stored
from program import Program, output
from harness import ARCH, fake_pmus

Use = namedtuple("Use", "name pid tid start size line")
ALLOCATORS = {"jemalloc": "libjemalloc.so.2", "tcmalloc": "libtcmalloc_minimal.so.4"}
NEWS = {"new", "new[]", "nothrow", "aligned_new", "vector", "make_shared", "node"}
MAPS = {"mmap", "trimmed", "mremap", "file", "moved_file"}
# These are printed at another line than they are allocated at.
ELSEWHERE = MAPS - {"file", "moved_file"} | {"calloc", "inherited"}
FLAGS = ["-no-pie", "-fno-builtin", "-Wno-use-after-free", "-Wno-misleading-indentation"]

pytestmark = pytest.mark.skipif(ARCH != "x86_64", reason="--heap is for x86-64")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """Every layer of the containers is a call, and none keeps a frame pointer."""
    return Program.compile("allocations.cc", tmp_path_factory.mktemp("heap") / "allocations",
                           "-O0", "-fomit-frame-pointer", *FLAGS).path


@pytest.fixture(autouse=True)
def needs_perf_events(perf, request):
    if "program" in request.fixturenames:
        perf.record("-N", "--no-bpf-event", "-e", "cpu-clock:u", "true")


def matches(perf, out):
    """By name, what the program printed and the allocation that is stored for it."""
    kept, found = sorted(stored(perf), key=lambda a: a.born), {}
    for name, *numbers in map(str.split, out.splitlines()):
        use = Use(name, *map(int, numbers))
        same = [a for a in kept if (a.pid, a.start, a.size) == (use.pid, use.start, use.size)]
        if name not in found and same:
            found[name] = use, same[0]
            kept.remove(same[0])
    return found


def names(out):
    return {line.split()[0] for line in out.splitlines()}


def lines(program, allocation):
    text = output("addr2line", "-e", program, *(hex(ip - 1) for ip in allocation.frames))
    return [int(line) for line in re.findall(r"allocations\.cc:(\d+)", text)]


def check_everything(perf, program, out):
    found = matches(perf, out)
    assert set(found) == names(out) and len(found) == 28
    for name, (use, a) in found.items():
        assert a.by == (BY_NEW if name in NEWS else BY_MMAP if name in MAPS else BY_MALLOC), name
        assert a.is_file == ("file" in name), name
        assert a.alignment == (128 if name == "aligned_new" else 256 * ("align" in name)), name
        assert a.tid == use.tid or name in ("inherited", "raw_child"), name
        assert use.line in lines(program, a) or name in ELSEWHERE, name
    kept = {name: a for name, (_, a) in found.items()}
    for first, second in [("malloc", "again"), ("calloc", "realloc"), ("new", "new[]"),
                          ("aligned_new", "vector"), ("mmap", "trimmed"), ("trimmed", "mremap"),
                          ("mremap", "file"), ("inherited", "child"), ("child", "killed")]:
        assert kept[first].born < kept[first].died <= kept[second].born, first
    assert kept["xmalloc"].died == NEVER and kept["inherited"].tid == kept["malloc"].tid
    assert len(kept["coroutine"].frames) == 1 and len(lines(program, kept["handler"])) == 2
    # No arena is taken for a mapping of the program's, and few blocks are sampled by chance.
    assert sum(a.by == BY_MMAP for a in stored(perf)) == len(MAPS)
    assert len(stored(perf)) < 100


@pytest.mark.parametrize("allocator", ["glibc", *ALLOCATORS])
def test_every_way_to_allocate(perf, program, allocator):
    if allocator in ALLOCATORS:
        perf.env["LD_PRELOAD"] = ALLOCATORS[allocator]
    done = record(perf, program)
    assert "cannot be preloaded" not in done.err
    check_everything(perf, program, done.out)


def test_optimised_and_linked_with_jemalloc(perf, program):
    linked = Program.compile("allocations.cc", perf.home / "linked", "-O2", *FLAGS,
                             "-l:" + ALLOCATORS["jemalloc"]).path
    out = record(perf, linked, tool="mem").out
    found = matches(perf, out)
    assert set(found) == names(out)
    assert found["xmalloc"][0].line == lines(linked, found["xmalloc"][1])[1]


def test_other_readers(perf, stock, program):
    a = matches(perf, record(perf, program).out)["xmalloc"][1]
    for command in "report --stdio", "script", "c2c report --stdio", "inject -b -o injected":
        assert stock.run(*command.split(), "-i", "heap.data").err == ""
    log = perf.dump("heap.data", "-vv").err
    number, callers = re.search(rf"Allocation (\d+): 77 bytes at {a.start:#x}.*\n((?:  .*\n)*)",
                                log).groups()
    assert re.findall(r"from (\w+)", callers)[:3] == ["xmalloc", "blocks", "main"]
    assert f"is in allocation {number}\n" in log
    assert "[unknown]" not in re.search(r": 333 bytes.*\n(.*)", log)[1]


@pytest.mark.parametrize("allocator", ["glibc", *ALLOCATORS])
def test_the_program_does_not_notice(perf, program, allocator):
    if allocator in ALLOCATORS:
        perf.env["LD_PRELOAD"] = ALLOCATORS[allocator]
    plain = perf.run("c2c", "record", "--timer", "-N", "--no-bpf-event", "-o", "plain.data",
                     program, "observe", ok=False)
    done = record(perf, program, "observe", ok=False)
    assert (done.out, done.returncode) == (plain.out, 42) and "thrown thrown" in done.out


def test_a_plugin_keeps_its_own_new(perf, program):
    (perf.home / "plugin.cc").write_text("""
        #include <unistd.h>
        static long room;
        void *operator new(size_t) { return &room; }
        static int check = (new long == &room) ? 0 : (_exit(1), 1);""")
    (perf.home / "host.c").write_text(
        '#include <dlfcn.h>\nint main(void) { return !dlopen("./plugin.so", RTLD_NOW); }')
    Program.compile(perf.home / "plugin.cc", perf.home / "plugin.so", "-O0", "-shared", "-fPIC")
    record(perf, Program.compile(perf.home / "host.c", perf.home / "host").path)


@pytest.mark.parametrize("options", ["-z", "--threads", "-k monotonic_raw", "-a"])
def test_options_of_perf_record(perf, program, options):
    if options == "-a" and os.geteuid():
        pytest.skip("only root may record the whole system")
    out = record(perf, *options.split(), "sh", "-c", f"{program} killed; true").out
    assert set(matches(perf, out)) == {"killed"}
    assert "999 bytes" in perf.dump("heap.data", "-vv").err


@pytest.mark.parametrize("tool", ["c2c", "mem"])
def test_fallback_from_refused_events(perf, program, tool):
    fake_pmus(perf, refused=True)
    done = perf.run(tool, "record", "--heap", "-o", "heap.data", "--", "-N", "--no-bpf-event",
                    "sh", "-c", f"cat /proc/$$/environ >&2; {program} killed; true")
    assert "refused" in done.err and done.err.count("libperf-heap") == 1
    assert set(matches(perf, done.out)) == {"killed"}


@pytest.mark.parametrize("args, reason", [
    ("./static", "statically"), ("-p {pid} true", "perf starts"),
    ("-o - true", "not a pipe"), ("--switch-output true", "--switch-output")])
def test_what_cannot_be_done(perf, program, args, reason):
    if "static" in args:
        (perf.home / "static.c").write_text("int main(void) { return 0; }")
        Program.compile(perf.home / "static.c", perf.home / "static", "-static")
    done = record(perf, "-q", *args.format(pid=os.getpid()).split())
    assert re.search(f"Recording without allocations: .*{reason}", done.err)
    files = [path.read_bytes() for path in perf.home.glob("heap.data*")] or [done.stdout]
    assert all(data.startswith(b"PERFILE2") and b"PERFHEAP" not in data for data in files)


def test_interrupt(perf, program):
    command = [perf.program, "mem", "record", "--heap", "--timer", "-o", "heap.data", "-N",
               "--no-bpf-event", program, "wait"]
    before = set(os.listdir(perf.home))
    with subprocess.Popen(command, env=perf.env, cwd=perf.home, text=True, stdout=subprocess.PIPE,
                          start_new_session=True) as child:
        out = child.stdout.readline() + child.stdout.readline()
        os.killpg(child.pid, signal.SIGINT)
    assert "early" in matches(perf, out)
    assert set(os.listdir(perf.home)) - before <= {"heap.data", ".debug"}
    with open("/proc/sysvipc/shm") as segments:
        assert str(child.pid) not in [line.split()[4] for line in segments]


def test_more_than_the_buffer_holds(perf, program):
    done = record(perf, program, "busy")
    assert set(matches(perf, done.out)) == {"early", "late"}
    assert re.search(r"of 20000\d\d allocations", done.err)


def test_no_room_for_the_calls(perf, program):
    done = record(perf, program, "busy",
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8 << 20,) * 2))
    assert "later allocations were not recorded" in done.err and "late " in done.out
    found = matches(perf, done.out)
    assert set(found) == {"early"} and found["early"][1].died != NEVER
    assert "has no allocations after" in perf.dump("heap.data").err


def found_by_time(perf, rec):
    log = perf.dump(rec, "-vv").err
    kept = {number: (int(start, 16), int(size))
            for number, size, start in re.findall(r"Allocation (\d+): (\d+) bytes at (\w+)", log)}
    return {int(time): kept[number]
            for time, number in re.findall(r"at time (\d+) is in allocation (\d+)", log)}


def test_finding_the_innermost(perf):
    rng, rec, live, expected = random.Random(1), s.Recording(), {100: {}, 200: {}}, {}
    rec.allocation(100, 0x1000, 0x800, [], by=BY_MMAP)
    for _ in range(5000):
        pid, addr, size = rng.choice([100, 200]), rng.randrange(0x1000, 0x2000), rng.randint(1, 200)
        if rng.random() < 0.3:
            for start, length in list(live[pid]):
                if start < addr + size and addr < start + length:
                    rec.free(live[pid].pop((start, length)))
            if rng.random() < 0.7:
                live[pid][addr, size] = rec.allocation(pid, addr, size, [0x401000])
            continue
        rec.sample(addr, L1, pid=pid)
        for start, length in [(0x1000, 0x800)] * (pid == 100) + list(live[pid]):
            if start <= addr < start + length:
                expected[rec.now] = start, length
    assert found_by_time(perf, rec) == expected


def test_frames_are_of_their_time(perf, counters):
    rec = s.Recording()
    rec.process(100)
    base = counters.load(rec, 100)
    rec.allocation(100, 0x1000, 8, [base + counters.symbols["tally"]])
    rec.mmap(100, base, 1 << 20, "/other", prot=5)
    rec.sample(0x1000, L1)
    assert "called from tally" in perf.dump(rec, "-vv").err


@pytest.mark.parametrize("offset, value, message", [
    (-16, 2, "unknown"), (-40, 2**61, "damaged"), (-40, 10**6, "damaged"), (-32, 0, "damaged"),
    (-96, 0, "damaged"), (-96, NEVER, "damaged"), (-80, 1, "damaged"), (-64, 2**63, "damaged"),
    (-56, 9 << 16, "damaged")])
def test_damage(perf, offset, value, message):
    rec = s.Recording()
    rec.allocation(100, 0x1000, 8, [0x401000])
    rec.sample(0x1000, L1)
    data = bytearray(rec.bytes())
    data[offset:offset + 8] = value.to_bytes(8, "little")
    (perf.home / "damaged").write_bytes(data)
    done = perf.dump("damaged")
    assert re.search(f"Ignoring the allocations.*{message}", done.err) and "0x" in done.out


@pytest.mark.parametrize("offset, message", [
    (-16, "the allocations in two.lines: their"), (-24, "two.lines has no allocations after")])
def test_a_newline_in_the_name_splits_no_message(perf, offset, message):
    rec = s.Recording()
    rec.allocation(100, 0x1000, 8, [0x401000])
    rec.sample(0x1000, L1)
    data = bytearray(rec.bytes())
    data[offset] = 2
    (perf.home / "two\nlines").write_bytes(data)
    assert message in perf.dump("two\nlines").err
