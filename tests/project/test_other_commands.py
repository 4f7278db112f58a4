# SPDX-License-Identifier: GPL-2.0
"""perf's other commands give stock perf's output and status, on whole recordings and broken."""
import functools
import http.server
import re
import shutil
import struct
import subprocess
import threading
from pathlib import Path

import pytest

from harness import PERF, Perf
from drivers import HITM
from program import Program
from workloads import counting

ANY = ["report --stdio", "report --stats", "script", "evlist -v", "buildid-list --with-hits",
       "data convert --to-json out", "inject -o out"]
TRACEPOINTS = ("sched:sched_switch,sched:sched_waking,sched:sched_stat_runtime,"
               "sched:sched_process_fork,kmem:kmalloc,kmem:kfree,lock:contention_begin,"
               "lock:contention_end,raw_syscalls:sys_enter,raw_syscalls:sys_exit,"
               "workqueue:workqueue_activate_work,workqueue:workqueue_execute_start,"
               "workqueue:workqueue_execute_end")
FAULTS = "-e page-faults:u -c1 -d"
# The arguments of perf record, or None for a synthetic recording, and the commands that read it.
KINDS = {
    "memory": (None, ANY + ["mem report --stdio", "report --header-only", "report -D"]),
    "compressed": (f"-z {FAULTS}", ["report --stdio", "script", "inject -o out"]),
    "threads": (f"--threads {FAULTS}", ["report --stdio", "script", "evlist -v"]),
    "tracepoints": (f"--sample-cpu -e {TRACEPOINTS}", [
        "script -F comm,time,event,trace", "sched latency", "sched map", "timechart -o out",
        "kwork -k workqueue report", "kmem --slab stat", "lock report", "trace"]),
}


def data_section(data):
    return struct.unpack_from("<QQ", data, 40)


def killed(data):
    start, size = data_section(data)
    return data[:48] + bytes(8) + data[56:start + size]


def record_starts(stream):
    """Those after the last record that has a payload behind it."""
    starts, at = [], 16
    while at < len(stream):
        kind, _, size, payload = struct.unpack_from("<IHHI", stream + bytes(4), at)
        starts = [] if kind == 66 else starts + [at]  # HEADER_TRACING_DATA
        at += size + payload * (kind == 66)
    return starts


FILES = {
    "whole": lambda data: data,
    "100 bytes short": lambda data: data[:-100],
    "no features": lambda data: data[:sum(data_section(data))],
    "half the data": lambda data: data[:sum(data_section(data)) - data_section(data)[1] // 2],
    "cut in the events": lambda data: data[:data_section(data)[0] - 50],
    "killed": killed,
}
STREAMS = {
    "whole": lambda data: data,
    "cut in a record": lambda data: data[:record_starts(data)[-2] + 9],
    "cut in a record's header": lambda data: data[:record_starts(data)[-1] + 3],
    "a record of size 0": lambda data: data + struct.pack("<IHH", 9, 0, 0),
}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory, counters):
    @functools.cache
    def record(kind, pipe):
        stock = Perf(PERF + "-stock", tmp_path_factory.mktemp(kind))
        if not KINDS[kind][0]:
            counting(counters, steps=10).write(stock.home / "in", pipe)
            return stock.home / "in"
        return stock.record(*KINDS[kind][0].split(), "--no-bpf-event", "sleep", "0.01", pipe=pipe)
    return record


def outcome(perf, command, path, stream=None):
    """Status, stdout, stderr and the file that was written, without what differs in every run."""
    out = perf.home / "out"
    out.unlink(missing_ok=True)
    words = command.split()
    words.insert(1 if words[0] in ("lock", "kmem") else len(words), f"--input={path}")
    done = subprocess.run([perf.program, *words], env=perf.env, cwd=perf.home, timeout=120,
                          input=stream or b"", capture_output=True)
    written = out.read_bytes() if out.exists() else b""
    if words[0] == "inject" and written[8:9] == bytes([104]):
        written = written[:sum(data_section(written))]  # the features name the program
    return done.returncode, *(re.sub(rb".*(\(Tip: |tips\.txt|captured.on).*", b"", text)
                              for text in (done.stdout, done.stderr, written))


def compare(perf, stock, kind, path, stream=None, whole=False):
    for command in KINDS[kind][1]:
        expected = outcome(stock, command, path, stream)
        assert outcome(perf, command, path, stream) == expected, command
        if whole:
            assert expected[0] == 0 and any(expected[1:]), command


@pytest.mark.parametrize("damage", FILES)
@pytest.mark.parametrize("kind", KINDS)
def test_file(perf, stock, recorded, kind, damage):
    source, path = recorded(kind, False), perf.home / "in"
    (shutil.copytree if source.is_dir() else shutil.copy)(source, path)
    header = path / "data" if path.is_dir() else path
    header.write_bytes(FILES[damage](header.read_bytes()))
    compare(perf, stock, kind, path, whole=damage == "whole")


@pytest.mark.parametrize("damage", STREAMS)
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "threads"])
def test_stream(perf, stock, recorded, kind, damage):
    stream = STREAMS[damage](recorded(kind, True).read_bytes())
    compare(perf, stock, kind, "-", stream)
    # One compressed record may hold every sample, and a bad size drops those that are queued.
    if damage == "whole" or kind != "compressed" and damage.startswith("cut"):
        assert outcome(stock, "script", "-", stream)[1]


def test_tracepoints_pass_through_inject(perf, stock, recorded):
    stream = recorded("tracepoints", True).read_bytes()
    passed = perf.run("inject", "-b", input=stream).stdout
    before, after = (stock.run("script", "-F", "time,event,trace", "-i", "-", input=data).out
                     for data in (stream, passed))
    assert sorted(before.splitlines()) == sorted(after.splitlines()) != []
    assert "only to another pipe" in perf.run("inject", "-bo", "out", input=stream, ok=False).err


@pytest.mark.parametrize("lost", ["data.0", "data.*"])
def test_directory_that_lacks_files(perf, stock, recorded, lost):
    path = shutil.copytree(recorded("threads", False), perf.home / "in",
                           ignore=shutil.ignore_patterns(lost))
    compare(perf, stock, "threads", path)


@pytest.fixture
def server():
    """A debuginfod of our own. It serves .files, and notes in .asked what was asked for."""
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.asked.append(self.path)
            body = httpd.files.get(self.path, b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.files, httpd.asked, httpd.url = {}, [], f"http://127.0.0.1:{httpd.server_port}"
        threading.Thread(target=httpd.serve_forever, args=[0.01]).start()
        yield httpd
        httpd.shutdown()


@pytest.fixture
def stripped(tmp_path, server):
    """Only the server has its debug information. Stock perf seeks no line in a small PIE."""
    program = Program.compile("counters.c", tmp_path / "program", "-no-pie")
    server.files[f"/buildid/{program.build_id.hex()}/debuginfo"] = Path(program.path).read_bytes()
    subprocess.run(["strip", "-g", program.path], check=True)
    return program


def test_debuginfod_fills_the_cache_when_asked_to(perf, server, stripped):
    perf.run("buildid-cache", f"--debuginfod={server.url}", "--add", stripped.path)
    assert server.asked == list(server.files)
    rec = counting(stripped, steps=0)
    rec.sample(stripped.load(rec, 100, 1 << 40) + stripped.symbols["slots"] + 16, HITM)
    assert perf.column(rec, "data_name") == ["slots[1].hits"]


@pytest.mark.parametrize("command", [
    "buildid-cache --add program", "mem report -D -i in", "c2c report --stdio -i in",
    "c2c report --stdio --no-source -i in", "report --stdio -s srcline -i in"])
def test_debuginfod_is_asked_as_by_stock_perf(perf, stock, server, stripped, command):
    counting(stripped).write(perf.home / "in")
    asked = []
    for number, program in enumerate([stock, perf]):
        program.env.update(DEBUGINFOD_URLS=server.url, PERF_BUILDID_DIR=f"{perf.home}/ids{number}",
                           DEBUGINFOD_CACHE_PATH=f"{perf.home}/cache{number}")
        program.run(*command.split())
        asked.append(set(server.asked))
        server.asked.clear()
    assert asked[1] == asked[0]
