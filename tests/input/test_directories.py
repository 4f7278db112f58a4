# SPDX-License-Identifier: GPL-2.0
"""The directories of perf record --threads, when they are not whole."""
import os
import struct
import subprocess

import pytest

from drivers import HITM
from workloads import HEAP, on_heap

FILES, EACH = 3, 10


def directory(path, killed=False, index=True, compressed=False, order="<"):
    """As builtin-record.c writes it. The addresses of data.N start at HEAP + 0x1000 * N."""
    rec = on_heap(order=order)
    rec.extra_features[24] = rec.pack("Q", 1)  # DIR_FORMAT
    if index:
        entries = b"".join(rec.pack("4Q", 1, n, n, 100) for n in range(FILES))
        rec.records.append(rec.record(69, rec.pack("Q", FILES) + entries))  # ID_INDEX
    synthesized = rec.records
    path.mkdir()
    for n in range(FILES):
        rec.records = []
        for i in range(EACH):
            rec.sample(HEAP + 0x1000 * n + 8 * i, HITM, cpu=n)
        if compressed:
            rec.compress()
        (path / f"data.{n}").write_bytes(b"".join(rec.records))
    rec.records = synthesized
    (path / "data").write_bytes(rec.head(0) + b"".join(synthesized) if killed else rec.bytes())
    return path


def addresses(*counts):
    return [hex(HEAP + 0x1000 * n + 8 * i) for n, count in enumerate(counts) for i in range(count)]


def salvages(perf, path, expected):
    done = perf.dump(path, "--format", "csv", "-F", "addr", ok=False)
    assert done.out.split()[1:] == expected
    assert f"truncated: read {len(expected)} samples" in done.err
    report = perf.report(path, ok=False)
    assert (report["totals"]["samples"], report["truncated"]) == (len(expected), True)
    return done.err


@pytest.mark.parametrize("index", [False, True])
def test_whole(perf, index):
    path = directory(perf.home / "in", index=index)
    (path / "data.1").write_bytes(b"")
    assert perf.column(path, "addr") == addresses(EACH, 0, EACH)
    assert perf.dump(path).err == ""


@pytest.mark.parametrize("options", [{}, dict(compressed=True), dict(order=">")])
def test_killed(perf, options):
    path = directory(perf.home / "in", killed=True, **options)
    assert "missing" not in salvages(perf, path, addresses(EACH, EACH, EACH)).replace(
        "missing HEADER_NRCPUS", "")


@pytest.mark.parametrize("killed", [False, True])
@pytest.mark.parametrize("short", [1, 75])
def test_a_cut_file_does_not_end_the_others(perf, killed, short):
    path = directory(perf.home / "in", killed)
    os.truncate(path / "data.0", (path / "data.0").stat().st_size - short)
    salvages(perf, path, addresses(EACH - 1, EACH, EACH))


def test_zeroes_at_the_end_of_a_killed_file(perf):
    path = directory(perf.home / "in", killed=True)
    os.truncate(path / "data.0", 4096)
    salvages(perf, path, addresses(EACH, EACH, EACH))


@pytest.mark.parametrize("lost, index", [([0], True), ([2], True), ([0, 1, 2], True), ([1], False),
                                         ([0, 1, 2], False)])
def test_missing_files(perf, lost, index):
    path = directory(perf.home / "in", index=index)
    for n in lost:
        (path / f"data.{n}").unlink()
    expected = addresses(*(EACH * (n not in lost) for n in range(FILES)))
    assert f"in/data.{lost[0]} is missing" in salvages(perf, path, expected)


def test_a_real_directory_without_its_last_file(perf):
    path = perf.record("--threads", "-e", "page-faults:u", "-c1", "-d", "true")
    last = path / f"data.{len(list(path.glob('data.*'))) - 1}"
    last.unlink()
    assert f"{last} is missing" in perf.dump(path, ok=False).err


def whole_samples(data):
    count = at = 0
    while at + 8 <= len(data):
        kind, _, size = struct.unpack_from("=IHH", data, at)
        at += size
        count += kind == 9 and at <= len(data)
    return count


def test_really_killed(perf):
    perf.record("--threads", "-e", "page-faults:u", "true")
    busy = "for i in $(seq 300); do /bin/true; done; kill -9 $PPID"
    subprocess.run([perf.program, "record", "--threads", "-m4", "-e", "page-faults:u", "-c1", "-d",
                    "-o", "killed", "sh", "-c", busy],
                   cwd=perf.home, env=perf.env, capture_output=True)
    written = sum(whole_samples(file.read_bytes()) for file in perf.home.glob("killed/data.*"))
    assert len(perf.dump("killed", ok=False).out.splitlines()) - 1 == written > 0
