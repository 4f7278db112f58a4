# SPDX-License-Identifier: GPL-2.0
"""Recordings as users bring them: pipes, cut files, other machines, the wrong kind."""
import json
import os
import random
import re
import struct
import subprocess
import time
from pathlib import Path

import pytest

import synthetic as s
import tables
from drivers import HITM, L1, NOT_MEMORY, REMOTE_DRAM, STORE, src
from workloads import HEAP, TEXT, on_heap, scattered

COMMANDS = ["mem report -D -F +cpu,+node -C 0", "c2c report --stdio -N", "c2c report --explain",
            "c2c report -d miss --format json -C 0-2 --time 10%-90%"]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("way", ["file", "dash", "no option", "fifo", "compressed", "big-endian"])
def test_a_stream_gives_what_a_file_gives(perf, command, way):
    expected = perf.run(*command.split(), "-i", scattered(1))
    assert f"{HEAP:#x}" in expected.out
    rec = scattered(1, order=">" if way == "big-endian" else "<")
    if way == "compressed":
        rec.compress()
    if way == "file":
        done = perf.run(*command.split(), "-i", rec.write(perf.home / "in", pipe=True))
    else:
        args = {"no option": [], "fifo": ["-i", "/dev/stdin"]}.get(way, ["-i", "-"])
        done = perf.run(*command.split(), *args, input=rec.bytes(pipe=True))
    assert (done.out, done.err) == (expected.out, expected.err)


def test_a_stream_that_comes_in_pieces(perf):
    stream, rng = scattered(1, 100).bytes(pipe=True), random.Random(1)
    with open(perf.home / "out", "w") as out, subprocess.Popen(
            [perf.program, "mem", "report", "-D", "-i", "-"], env=perf.env, bufsize=0,
            stdin=subprocess.PIPE, stdout=out) as dump:
        while stream:
            stream = stream[dump.stdin.write(stream[:rng.randint(1, 100)]):]
            time.sleep(0.001)
    assert (dump.returncode, (perf.home / "out").read_text()) == \
        (0, perf.dump(scattered(1, 100)).out)


def test_a_stream_takes_fewer_reads_than_it_has_samples(perf):
    """A shell's counts include those of the children that it has waited for."""
    path = scattered(1, 20000).write(perf.home / "in", pipe=True)
    counts = subprocess.check_output(
        ["sh", "-c", 'cat "$1" | "$0" mem report -D -i - >out && cat /proc/$$/io', perf.program,
         path], env=perf.env, cwd=perf.home, text=True)
    assert (perf.home / "out").read_text() == perf.dump(path).out
    assert int(re.search(r"syscr: (\d+)", counts)[1]) < 20000


def test_diff_reads_a_stream(perf):
    done = perf.run("c2c", "diff", scattered(1), "-", input=scattered(1).bytes(pipe=True))
    assert done.out.startswith("No change")


def test_a_real_compressed_stream(perf, stock):
    path = perf.record("-z", "-e", "page-faults:u", "-c1", "-d", "--sample-cpu", "true", pipe=True)
    script = stock.run("script", "-i", path, "-F", "addr").out.split()
    assert perf.column("-", "addr", input=path.read_bytes()) == ["0x" + a for a in script]
    assert perf.report(path)["totals"]["samples"] == len(script) > 0


def test_a_real_directory_of_threads(perf, stock):
    path = perf.record("--threads", "-e", "page-faults:u", "-c1", "-d", "true")
    assert len(perf.column(path, "addr")) == \
        len(stock.run("script", "-i", path, "-F", "addr").out.split()) > 0


def test_a_file_down_a_pipe_says_so(perf):
    assert "perf record -o -" in perf.dump("-", input=scattered(1, 5).bytes(), ok=False).err


def salvages(perf, data, samples):
    path = perf.home / "cut"
    path.write_bytes(data)
    dump, report = perf.dump(path, ok=False), perf.c2c(path, "--format", "json", ok=False)
    assert len(dump.out.splitlines()) - 1 == samples
    assert json.loads(report.out)["totals"]["samples"] == samples
    assert tables.statistics(perf.c2c(path, ok=False).out)["Total records"] == samples
    assert "truncated" in dump.err and "truncated" in report.err
    return dump.err


@pytest.mark.parametrize("pipe", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_cut_anywhere(perf, pipe, seed):
    rng, rec = random.Random(seed), scattered(seed, 300, order="<>"[seed % 2])
    whole = rng.randrange(len(rec.samples))
    end = len(rec.pipe_head() if pipe else rec.head(0)) + \
        sum(map(len, rec.records[:rec.sample_ends[whole]]))
    into_the_next = rng.choice([1, 7, 8, 9, 79] + [0] * (not pipe))
    assert f"read {whole} samples" in salvages(perf, rec.bytes(pipe)[:end + into_the_next], whole)


def test_one_byte_short_keeps_the_rest_of_the_header(perf):
    salvages(perf, scattered(1).bytes()[:-1], 1500)
    assert s.LOADS in perf.dump("cut", ok=False).out


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("rest", ["nothing", "half a record", "zeroes", "features"])
def test_killed_record(perf, compressed, rest):
    rec = scattered(1)
    tail = {"nothing": b"", "half a record": rec.records[20][:30], "zeroes": bytes(4096),
            "features": rec.tail(0)}[rest]
    if compressed:
        rec.compress()
    salvages(perf, rec.head(0) + b"".join(rec.records) + tail, 1500)


def test_recording_prints_no_error(perf):
    perf.record("-e", "page-faults:u", "true")
    err = perf.run("record", "-e", "page-faults:u", "-o", "out", "true").err
    assert "Captured and wrote" in err and "ERROR" not in err


def test_really_killed_record(perf):
    perf.record("-e", "page-faults:u", "true")
    perf.env["PERF_BUILDID_DIR"] = str(perf.home)
    busy = "for i in $(seq 300); do /bin/true; done; kill -9 $PPID"
    subprocess.run([perf.program, "record", "-m4", "-e", "page-faults:u", "-c1", "-d",
                    "-o", "killed", "sh", "-c", busy],
                   cwd=perf.home, env=perf.env, capture_output=True)
    done = perf.dump("killed", ok=False)
    assert f"read {len(done.out.splitlines()) - 1} samples" in done.err
    assert len(done.out.splitlines()) > 1000


@pytest.mark.parametrize("pipe, samples", [(False, 19), (True, 10)])
def test_cut_arm_spe(perf, pipe, samples):
    rec = s.SpeRecording()
    rec.process(100)
    for i in range(20):
        rec.access(HEAP, 0, cpu=i % 2)
    data = rec.finish().bytes(pipe)
    salvages(perf, data[:len(data) - (0 if pipe else len(rec.tail(0))) - 30], samples)


@pytest.mark.parametrize("is_arm", [False, True])
def test_a_lost_header_leaves_the_default_mode_as_it_was(perf, is_arm):
    rec = scattered(1)
    if is_arm:
        rec = s.SpeRecording()
        rec.process(100)
        rec.access(HEAP, 9)  # on Neoverse, from a peer core
        rec.finish()
    (perf.home / "cut").write_bytes(rec.bytes()[:-len(rec.tail(0))])
    assert perf.report("cut", ok=False)["display"] == perf.report(rec)["display"] == \
        ("peer" if is_arm else "tot")


@pytest.mark.parametrize("word, value", [(1, 1000), (3, 1 << 29), (3, 20)])
def test_arm_spe_metadata_larger_than_its_record(perf, word, value):
    rec = s.SpeRecording()
    at = 16 + 8 * word
    rec.records[1] = rec.records[1][:at] + rec.pack("Q", value) + rec.records[1][at + 8:]
    assert "Failed to parse Arm SPE metadata" in perf.dump(rec, ok=False).err


def test_arm_spe_without_a_clock(perf):
    rec = s.SpeRecording()
    del rec.records[0]
    rec.process(100)
    rec.access(HEAP, 0)
    assert perf.column(rec.finish(), "addr") == [hex(HEAP)]


@pytest.mark.parametrize("size", [0, 7, 50, 104, 200])
def test_cut_in_the_header(perf, size):
    (perf.home / "cut").write_bytes(scattered(1, 5).bytes()[:size])
    assert perf.dump("cut", ok=False).out == perf.c2c("cut", ok=False).out == ""


def test_header_that_describes_no_event(perf):
    data = bytearray(scattered(1, 5).bytes())
    data[32:40] = bytes(8)  # attrs.size
    (perf.home / "damaged").write_bytes(data)
    assert "describes no event" in perf.dump("damaged", ok=False).err


def test_sample_that_lacks_its_last_field(perf):
    rec = on_heap(events=[s.Event(sample_type=s.C2C_RECORD | s.CALLCHAIN)])
    rec.sample(HEAP, HITM, chain=[TEXT])
    rec.events[0].sample_type |= s.DATA_PAGE_SIZE
    assert "can't parse" in perf.dump(rec, ok=False).err


def test_pipe_whose_events_disagree_on_the_place_of_the_id(perf):
    rec = on_heap()
    rec.sample(HEAP, STORE)
    rec.events[1].sample_type &= ~s.ADDR
    (perf.home / "damaged").write_bytes(rec.bytes(True))
    assert "disagree" in perf.dump("damaged", ok=False).err


def test_lbr_call_stacks_without_a_branch_stack(perf):
    rec = on_heap(events=[s.Event(sample_type=s.C2C_RECORD | s.CALLCHAIN,
                                  branch_sample_type=1 << 11)])
    rec.sample(HEAP, HITM, chain=[TEXT + 0x1000, TEXT + 0x2000])
    assert "---0x401000" in perf.c2c(rec).out


def node_column(perf, rec, *options):
    (row,) = tables.pareto(perf.c2c(rec, "-c", "pid", *options).out)[0][1]
    return " ".join(row[14:])


def test_no_numa_header_is_one_node(perf):
    rec = on_heap(without=["numa", "memory"])
    rec.sample(HEAP, HITM, cpu=3)
    assert node_column(perf, rec, "-NN") == "0{3}"


def test_node_ids_with_a_gap(perf):
    rec = on_heap(nodes={0: [0, 1], 8: [2, 3]})
    rec.sample(HEAP, HITM, cpu=3, phys=rec.physical(8))
    assert tables.lines(perf.c2c(rec).out)[0][2] == "8"
    assert [node_column(perf, rec, *n) for n in ([], ["-NN"])] == ["8", "8{3}"]


@pytest.mark.parametrize("cpu, shown", [(77, None), (3, 3)])
def test_a_cpu_in_no_node_is_unknown(perf, cpu, shown):
    rec = on_heap(nodes={0: [0], 1: [1]})
    rec.sample(HEAP, HITM, cpu=cpu)
    assert node_column(perf, rec) == "?"
    assert perf.rows(rec, "cpu,node") == [dict(cpu=shown, node=None)]
    assert perf.column(rec, "cpu", "-C", "0") == perf.report(rec)["groups"][0]["cpu_nodes"] == []


def test_no_row_is_cut_on_a_large_machine(perf):
    rec = on_heap(cpus=8192, nodes={2 * n: range(128 * n, 128 * n + 128) for n in range(64)})
    for cpu in range(0, 8192, 2):
        rec.sample(HEAP, HITM, cpu=cpu, phys=rec.physical(cpu // 128 * 2))
    assert re.findall(r"(\d+)\{64", node_column(perf, rec, "-N")) == [str(n) for n in rec.nodes]
    assert node_column(perf, rec, "-NN").count(",") == 64 * 63
    assert tables.lines(perf.c2c(rec).out)[0][2] == ",".join(map(str, rec.nodes))


@pytest.mark.parametrize("options, words", [
    (dict(cpus=20000, nodes={0: [0]}), "limit is 16384"),
    (dict(nodes={5000: [0]}), "limit is 4096"),
    (dict(nodes={0: [0], 1: [0]}), "two nodes"), (dict(line_size=48), "line size")])
def test_a_header_that_describes_no_machine_gives_a_warning(perf, options, words):
    rec = on_heap(**options)
    rec.sample(HEAP, HITM)
    for done in perf.dump(rec), perf.c2c(rec):
        assert words in done.err and hex(HEAP) in done.out


@pytest.mark.parametrize("without", ["cache", "line_size"])
def test_the_line_size_is_the_recordings(perf, without):
    rec = on_heap(line_size=128, without=[without])
    for offset in 0, 0x48, 0x80:
        rec.sample(HEAP + offset, HITM)
    assert [[row[5] for row in rows] for _, rows in tables.pareto(perf.c2c(rec).out)] == \
        [["0x0", "0x48"], ["0x0"]]
    assert [group["count"] for group in perf.report(rec, "--double-cl")["groups"]] == [3]


def in_the_running_kernel(**options):
    symbols = {row.split()[2]: int(row.split()[0], 16)
               for row in Path("/proc/kallsyms").read_text().splitlines()}
    if not symbols.get("schedule"):
        pytest.skip("this user cannot read the kernel's addresses")
    rec = s.Recording(release=options.pop("release"))
    rec.kernel(symbols.get("_text", symbols["_stext"]), 1 << 26, **options)
    for _ in range(2):
        rec.sample(HEAP, L1, symbols["schedule"] + 8, mode=s.KERNEL)
    return rec


@pytest.mark.parametrize("options", [dict(release="1.2.3-other"),
                                     dict(release=os.uname().release, build_id=b"x" * 20)])
def test_another_kernel_is_not_named_from_this_one(perf, options):
    rec = in_the_running_kernel(**options)
    done = perf.dump(rec)
    assert [row.split()[-1] for row in done.out.splitlines()[1:]] == ["[kernel.kallsyms]:???"] * 2
    assert done.err.count("--kallsyms") == 1
    assert perf.column(rec, "sym", "--kallsyms", "/proc/kallsyms") == ["schedule"] * 2


def test_this_kernel_is(perf):
    assert perf.column(in_the_running_kernel(release=os.uname().release), "sym") == ["schedule"] * 2


@pytest.mark.parametrize("lacks, says", [
    (s.ADDR, "no data addresses (addr)."), (s.DATA_SRC, "no data source (data_src)."),
    (s.ADDR | s.DATA_SRC, "(addr) and no data source")])
def test_the_wrong_kind_of_recording(perf, lacks, says):
    rec = scattered(1, 10, events=s.intel_events(s.C2C_RECORD & ~lacks))
    for done in perf.dump(rec), perf.c2c(rec):
        assert says in done.err and "'perf c2c record' or 'perf mem record'" in done.err


def test_ibs_samples_of_other_instructions_are_not_errors(perf):
    rec = on_heap(events=[s.Event("ibs_op//")])
    for address, source in (0, NOT_MEMORY), (0, NOT_MEMORY), (HEAP, L1), (HEAP, 0):
        rec.sample(address, source)
    stats = tables.statistics(perf.c2c(rec, "--stats").out)
    assert (stats["Total records"], stats["Unable to parse data source"]) == (4, 1)


def test_lost_samples_count_once(perf):
    rec = scattered(1, 970)
    rec.lost(20)
    rec.lost_samples(10)
    rec.lost_samples(20, time=0)
    for done in perf.dump(rec), perf.c2c(rec):
        assert "lost 30 samples (3.00%)" in done.err


@pytest.mark.parametrize("key, column", [("memory", "RAM"), ("cache", "L1"), ("op", "Load")])
def test_a_breakdown_as_sort_key(perf, key, column):
    assert column in perf.run("mem", "report", "--stdio", "-i", scattered(1), "-s", key).out


def test_many_sort_keys(perf):
    keys = "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,local_ins_lat"
    out = perf.run("mem", "report", "--stdio", "-i", scattered(1), "-p", "--data-page-size",
                   "-s", keys + ",comm,pid,cpu,socket,symbol_iaddr,dcacheline").out
    assert re.search("Data Cacheline.*Data Physical Address.*Data Page Size", out)


def test_an_empty_list_of_cpus(perf):
    assert "cpu_list" in perf.run("script", "-i", scattered(1, 1), "-C", "", ok=False).err


@pytest.mark.parametrize("mode", ["tot", "all"])
def test_a_huge_latency_is_whole(perf, mode):
    rec = on_heap()
    rec.sample(HEAP, HITM, weight=2**32)
    assert "4294967296" in tables.pareto(perf.c2c(rec, "-d", mode).out)[0][1][0]


def test_levels_beyond_the_tables(perf):
    rec = on_heap()
    for source in src("load HIT =L0"), REMOTE_DRAM | 7 << 43, 2**64 - 1 - (15 << 33):
        rec.sample(HEAP, source)
    assert perf.column(rec, "level")[:2] == ["L0 hit", "Remote hop level 7 RAM hit"]
    assert len(perf.run("script", "-i", rec, "-F", "data_src").out.splitlines()) == 3


def test_a_newline_in_a_name_splits_no_row(perf):
    def report(name):
        rec = on_heap(events=[s.Event(name, s.C2C_RECORD | s.CALLCHAIN)])
        rec.comm(100, 100, name)
        rec.mmap(100, TEXT, 0x10000, "/" + name, prot=5, inode=2)
        rec.sample(HEAP, HITM, chain=[TEXT])
        return perf.c2c(rec, "-c", "tid,iaddr", "--data-names").out

    assert report("a\nb\x1bc") == report("a.b.c")
    assert "100:a.b.c" in report("a.b.c")


def test_a_record_of_size_zero_ends_the_run_with_an_error(perf):
    rec = scattered(1, 10)
    rec.records.append(struct.pack("<IHH", 9, 0, 0))
    for pipe in False, True:
        assert "Cannot read" in perf.dump(rec.write(perf.home / "in", pipe), ok=False).err
