# SPDX-License-Identifier: GPL-2.0
"""No section of the header stops a command, and one that is missed is named.

The recordings are synthetic, and need none of perf's optional libraries. The sections are laid
out as tools/perf/Documentation/perf.data-file-format.txt and the writers in util/header.c say.
"""
import json
import struct

import pytest

import synthetic as s
from drivers import HITM, REMOTE_DRAM, STORE, src
from workloads import HEAP, on_heap

# From util/header.h. A pipe ends its sections with an empty one of the next number.
NAMES = """RESERVED TRACING_DATA BUILD_ID HOSTNAME OSRELEASE VERSION ARCH NRCPUS CPUDESC CPUID
    TOTAL_MEM CMDLINE EVENT_DESC CPU_TOPOLOGY NUMA_TOPOLOGY BRANCH_STACK PMU_MAPPINGS GROUP_DESC
    AUXTRACE STAT CACHE SAMPLE_TIME MEM_TOPOLOGY CLOCKID DIR_FORMAT BPF_PROG_INFO BPF_BTF COMPRESSED
    CPU_PMU_CAPS CLOCK_DATA HYBRID_TOPOLOGY PMU_CAPS CPU_DOMAIN_INFO E_MACHINE CLN_SIZE""".split()
NUMBER = {name: number for number, name in enumerate(NAMES)}
# No other section makes up for these.
MISSED = {"BUILD_ID", "OSRELEASE", "CPUDESC", "CPUID", "EVENT_DESC", "NUMA_TOPOLOGY",
          "MEM_TOPOLOGY"}
# These start with a version, and the others can only grow at their end.
VERSIONED = {"CACHE", "MEM_TOPOLOGY", "CLOCK_DATA"}
SAMPLES = 60
both_ways = pytest.mark.parametrize("pipe", [False, True], ids=["file", "pipe"])


def whole_sections(rec):
    def pack(*values):
        return b"".join(rec.string(v) if isinstance(v, str) else rec.pack("I", v) for v in values)

    build_id = rec.pack("i", -1) + bytes(range(24)) + s.padded("/nonexistent/other", 64)
    return {**rec.features(), **{NUMBER[name]: body for name, body in dict(
        TRACING_DATA=b"\x17\x08Dtracing0.6\0\0\x08" + pack(4096) + b"header_page\0" + bytes(8) +
        b"header_event\0" + bytes(8) + pack(0, 0, 0, 0) + bytes(8),
        BUILD_ID=rec.record(0, build_id, s.USER), VERSION=pack("6.14"),
        CPUID=pack("GenuineIntel,6,85,4"), TOTAL_MEM=rec.pack("Q", 1 << 20),
        CMDLINE=pack(2, "perf", "record"), CPU_TOPOLOGY=pack(1, "0-3", 1, "0-3", *[0] * 8),
        BRANCH_STACK=b"", PMU_MAPPINGS=pack(2, 4, "cpu", 11, "ibs_op"),
        GROUP_DESC=pack(1, "{anon_group}", 0, 1), AUXTRACE=bytes(8), STAT=b"",
        CLOCKID=rec.pack("Q", 1), BPF_PROG_INFO=pack(1, 8, 0) + bytes(16),
        BPF_BTF=pack(1, 1, 4, 0), COMPRESSED=pack(0, 1, 1, 1, 1 << 20),
        CPU_PMU_CAPS=pack(1, "branches", "32"), CLOCK_DATA=pack(1, 1) + bytes(16),
        HYBRID_TOPOLOGY=pack(1, "cpu_core", "0-3"), PMU_CAPS=pack(1, 1, "a", "1", "ibs_op"),
        CPU_DOMAIN_INFO=pack(17, 1) + b"".join(pack(n, 1, 0, "MC", "f", "0-3") for n in range(4)),
        E_MACHINE=pack(62, 0)).items()}}


def spoilt(name, body):
    """Each form of the section, and whether what it says is lost in that form."""
    later = struct.pack("<I", 2) + body[4:] if name in VERSIONED else body + b"\x01" * 8
    return {
        # A list of build IDs may be empty, and has no end behind which it could grow.
        "empty": (b"", name != "BUILD_ID"), "half": (body[:len(body) // 2], True),
        "a byte short": (body[:-1], True), "unknown": (b"\xff" * 64, True),
        "newer": (later, name in VERSIONED or name == "BUILD_ID"),
    }


def recording(sources=(HITM, STORE), **options):
    rec = on_heap(**options)
    for i in range(SAMPLES):
        rec.sample(HEAP + 8 * (i // 2 % 2), sources[i % 2], cpu=3 * (i // 2 % 2),
                   tid=101 + i // 2 % 2, phys=rec.physical(1))
    rec.extra_features = whole_sections(rec)
    return rec


def run(perf, rec, pipe, *command, **options):
    """The command ends in the place for the recording."""
    if not pipe:
        return perf.run(*command, rec.write(perf.home / "in.data"), **options)
    mark = rec.record(80, rec.pack("Q", len(NAMES)))
    return perf.run(*command, "-", input=rec.pipe_head() + mark + b"".join(rec.records), **options)


def dump(perf, rec, pipe, fields="addr"):
    done = run(perf, rec, pipe, "mem", "report", "-D", "--format", "json", "-F", fields, "-i")
    done.rows = [json.loads(line) for line in done.out.splitlines()]
    return done


def report(perf, rec, pipe, *args):
    done = run(perf, rec, pipe, "c2c", "report", "--format", "json", *args, "-i")
    done.json = json.loads(done.out)
    return done


def words(text):
    return " ".join(text.split())


def named(done):
    return [name for name in NAMES if f"cannot be used, {name}." in words(done.err)]


def read_by_all(perf, rec, pipe):
    """Checks that each command has all samples. Returns the sections that they say they miss."""
    rows = dump(perf, rec, pipe)
    assert [row["addr"] for row in rows.rows] == [hex(sample["addr"]) for sample in rec.samples]

    lines = report(perf, rec, pipe, "-d", "tot")
    assert [(g["address"], g["count"], g["sharing"]) for g in lines.json["groups"]] == \
        [(hex(HEAP), SAMPLES // 2, "false")]

    diff = run(perf, rec, pipe, "c2c", "diff", "--check", "-d", "tot", "whole.data")
    assert diff.out.startswith("No change") and "differ" not in diff.err
    assert named(rows) == named(lines) == named(diff)
    return named(rows)


@pytest.fixture
def rec(perf):
    rec = recording()
    rec.write(perf.home / "whole.data")
    return rec


@both_ways
def test_whole_sections_give_no_message(perf, rec, pipe):
    assert read_by_all(perf, rec, pipe) == [] and dump(perf, rec, pipe).err == ""


@both_ways
@pytest.mark.parametrize("name", NAMES)
def test_a_spoilt_section_stops_nothing(perf, rec, name, pipe):
    forms = spoilt(name, rec.extra_features.get(NUMBER[name], bytes(8)))
    for form, (body, is_lost) in forms.items():
        rec.extra_features[NUMBER[name]] = body
        # A pipe has its build IDs in records of another type.
        is_missed = is_lost and name in MISSED and not (pipe and name == "BUILD_ID")
        assert read_by_all(perf, rec, pipe) == [name] * is_missed, form


@both_ways
@pytest.mark.parametrize("body", [b"", b"\xff" * 24], ids=["empty", "filled"])
def test_sections_of_a_newer_perf(perf, rec, pipe, body):
    numbers = [len(NAMES), len(NAMES) + 1, 64, 255] + [2**31 - 1, 2**32 + 14, 2**64 - 1] * pipe
    rec.extra_features.update(dict.fromkeys(numbers, body))
    assert read_by_all(perf, rec, pipe) == []


@both_ways
def test_all_sections_empty(perf, rec, pipe):
    rec.extra_features = dict.fromkeys(range(1, len(NAMES)), b"")
    assert set(named(dump(perf, rec, pipe))) == \
        MISSED - {"BUILD_ID"} | {"ARCH", "E_MACHINE", "CACHE", "CLN_SIZE"}
    table = run(perf, rec, pipe, "c2c", "report", "--stdio", "-d", "tot", "-NN", "-i")
    assert hex(HEAP) in table.out
    for view in ["--explain"], ["--explain", "--group-by", "object"], ["--format", "html"]:
        assert run(perf, rec, pipe, "c2c", "report", *view, "-i").out


def test_the_page_says_what_is_missed(perf, rec):
    rec.extra_features[NUMBER["NUMA_TOPOLOGY"]] = b""
    assert "NUMA_TOPOLOGY" in run(perf, rec, False, "c2c", "report", "--format", "html", "-i").out


def test_the_last_mark_of_an_older_pipe_is_no_bad_section(perf):
    rec = on_heap(without=["memory", "line_size"])
    rec.extra_features[NUMBER["MEM_TOPOLOGY"]] = b""
    rec.sample(HEAP, HITM)
    assert perf.dump("-", input=rec.bytes(pipe=True)).err == ""


@both_ways
def test_empty_bpf_sections_stop_no_command_of_perf(perf, pipe):
    rec = on_heap()
    rec.sample(HEAP, HITM)
    rec.extra_features = {NUMBER["BPF_PROG_INFO"]: b"", NUMBER["BPF_BTF"]: b""}
    assert run(perf, rec, pipe, "script", "-F", "addr", "-i").out.split() == [f"{HEAP:x}"]


def test_other_commands_still_refuse_a_bad_section(perf, rec):
    rec.extra_features[NUMBER["HOSTNAME"]] = b""
    assert "incompatible" in run(perf, rec, False, "script", "-i", ok=False).err


@both_ways
@pytest.mark.parametrize("order", "<>")
def test_the_longer_attrs_of_a_newer_perf(perf, pipe, order):
    rec = on_heap(order=order, attr_size=256)
    for source in HITM, STORE:
        rec.sample(HEAP, source)
    assert dump(perf, rec, pipe, "event").rows == [{"event": s.LOADS}, {"event": s.STORES}]


@both_ways
@pytest.mark.parametrize("body", [b"", b"\xff" * 8], ids=["empty", "unknown"])
def test_a_tracepoint_without_its_format(perf, pipe, body):
    rec = recording(events=s.intel_events() + [s.Event("sched:sched_switch", type=2, config=300)])
    rec.extra_features[NUMBER["TRACING_DATA"]] = body
    if pipe:
        rec.records.insert(0, rec.record(66, rec.pack("II", len(body), 0)) + body)
    assert len(dump(perf, rec, pipe).rows) == SAMPLES


@both_ways
@pytest.mark.parametrize("nodes", [None, {0: [0, 3], 1: [3]}, {0: [0], 1: [1], 5000: [3]}])
def test_lost_nodes_are_not_called_node_0(perf, pipe, nodes):
    rec = recording((REMOTE_DRAM, REMOTE_DRAM), nodes=nodes)
    if not nodes:
        rec.extra_features[NUMBER["NUMA_TOPOLOGY"]] = b""
    done = report(perf, rec, pipe, "--explain", "--group-by", "object")
    (group,) = done.json["groups"]
    assert "NUMA_TOPOLOGY" in named(done)
    assert (group["cpu_nodes"], group["numa"]["remedy"]) == ([], None)
    assert {row["node"] for row in dump(perf, rec, pipe, "node").rows} == {None}


@both_ways
@pytest.mark.parametrize("lost, stays", [("CLN_SIZE", "CACHE"), ("CACHE", "CLN_SIZE")])
def test_one_line_size_makes_up_for_the_other(perf, pipe, lost, stays):
    rec = recording(line_size=256)
    rec.extra_features[NUMBER[lost]] = recording(line_size=48).extra_features[NUMBER[lost]]
    done = report(perf, rec, pipe, "-d", "tot")
    assert (done.json["groups"][0]["size"], named(done)) == (256, [])
    rec.extra_features[NUMBER[stays]] = b""
    assert "line size is taken to be this machine's" in words(report(perf, rec, pipe).err)


@both_ways
@pytest.mark.parametrize("lost", ["CPUID", "EVENT_DESC", "EVENT_DESC PMU_MAPPINGS"])
def test_zen_3_is_not_cleared_for_its_lack_of_hitms(perf, pipe, lost):
    load = src("load HIT L3 REM_CCE1 =ANY_CACHE hops0 s_na")
    rec = recording((load, STORE), events=[s.Event("ibs_op//", type=11, config=0)])
    rec.extra_features[NUMBER["CPUID"]] = rec.string("AuthenticAMD,25,1,1")
    rec.extra_features.update({NUMBER[name]: b"" for name in lost.split()})
    done = report(perf, rec, pipe)
    assert (done.json["display"], done.json["groups"][0]["sharing"]) == ("shared", "false")
    assert (done.json["sampler"] == "ibs") == ("PMU_MAPPINGS" not in lost)
    assert "may not report HITMs" in report(perf, rec, pipe, "-d", "tot").err


@pytest.mark.parametrize("form", ["empty", "half", "unknown"])
def test_a_trace_is_read_without_its_index(perf, form):
    rec = s.SpeRecording()
    rec.process(100)
    for i in range(10):
        rec.access(HEAP + 8 * i, 0, cpu=i % 2)
    index, _ = spoilt("AUXTRACE", rec.pack("5Q", 2, *[0] * 4))[form]
    rec.extra_features[NUMBER["AUXTRACE"]] = index
    assert perf.column(rec.finish(), "addr") == [hex(HEAP + 8 * i) for i in range(10)]


@both_ways
@pytest.mark.parametrize("body", [b"", struct.pack("<5I", 0, 1, 1, 1, 7)], ids=["empty", "wrong"])
def test_compressed_samples_are_read_without_their_section(perf, rec, pipe, body):
    rec.compress()
    rec.extra_features[NUMBER["COMPRESSED"]] = body
    assert read_by_all(perf, rec, pipe) == []


@pytest.mark.parametrize("version", [b"", b"\x01", struct.pack("<Q", 2)])
def test_a_directory_is_refused_only_if_it_is_newer(perf, rec, version):
    path = perf.home / "directory"
    path.mkdir()
    (path / "data.0").write_bytes(b"".join(rec.records[-SAMPLES:]))
    del rec.records[-SAMPLES:]
    rec.extra_features[NUMBER["DIR_FORMAT"]] = version
    rec.write(path / "data")
    if len(version) == 8:
        assert "version 2, which needs a newer perf" in perf.dump(path, ok=False).err
    else:
        assert len(perf.column(path, "addr")) == SAMPLES
