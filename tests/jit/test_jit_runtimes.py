# SPDX-License-Identifier: GPL-2.0
"""Real recordings of Java and Node. The lines that are expected are read from the sources."""
import re
import shutil
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from harness import PERF, fake_pmus, statistical
from overlap import share_side_by_side, the_cpus
from program import SOURCES

AGENT = Path(PERF).resolve().parent / "libperf-jvmti.so"
JAVA, SCRIPT = SOURCES / "Traffic.java", SOURCES / "traffic.js"


def line_of(source, statement):
    return f"{source.name}:{[*map(str.strip, source.open())].index(statement) + 1}"


@pytest.fixture(scope="module")
def java(tmp_path_factory):
    if not AGENT.exists():
        pytest.skip("this perf has no agent for Java")
    classes = tmp_path_factory.mktemp("classes")
    subprocess.run(["javac", "-J-XX:TieredStopAtLevel=1", "-d", classes, JAVA], check=True)
    return [shutil.which("java"), "-cp", classes]


@pytest.fixture
def node():
    return shutil.which("node") or pytest.skip("there is no node")


def find_counters(perf, path, sender, receiver):
    """The address of the first counter, and the source line with most samples at each."""
    lines = defaultdict(Counter)
    for row in perf.rows(path, "sym,srcline,addr"):
        if row["addr"] and row["sym"]:
            lines[row["sym"].split("(")[0], int(row["addr"], 16)][row["srcline"]] += 1
    first = max((address for _, address in list(lines)),
                key=lambda at: lines[sender, at].total() * lines[receiver, at + 4].total())
    return first, [lines[key].most_common(1)[0][0]
                   for key in [(sender, first), (receiver, first + 4)]]


def check_traffic(perf, path, expected):
    """The counters are contended only if the threads overlapped."""
    first, lines = find_counters(perf, path, *expected)
    assert lines == list(expected.values())
    if share_side_by_side(perf.home, path) > 0.5:
        (line,) = (group for group in perf.report(path)["groups"]
                   if int(group["address"], 16) == first & -64)
        assert line["sharing"] == "false"
        assert {(access["function"], access["srcline"]) for access in line["accesses"]} >= \
            expected.items()


@statistical
def test_java(perf, stock, java):
    with the_cpus():
        path = perf.timer(*java, f"-agentpath:{AGENT}", "Traffic")
    expected = {"Traffic.send": line_of(JAVA, "counts.incrementAndGet(0);"),
                "Traffic.receive": line_of(JAVA, "counts.incrementAndGet(1);")}
    check_traffic(perf, path, expected)

    stock.run("inject", "--jit", "-i", path, "-o", "injected.data")
    assert "missing" not in perf.c2c("injected.data", "--explain").err
    assert find_counters(perf, "injected.data", *expected)[0] == \
        find_counters(perf, path, *expected)[0]


def test_java_is_told_where_the_agent_is(perf, java):
    assert f"-agentpath:{AGENT}" in perf.c2c(perf.timer(*java, "Traffic")).err.split()


@statistical
def test_node_with_allocations(perf, node):
    perf.timer("true")
    with the_cpus():
        perf.run("c2c", "record", "--timer", "--heap", "-o", "heap.data", "--",
                 node, "--perf-prof", SCRIPT)
    check_traffic(perf, "heap.data", {"send": line_of(SCRIPT, "counts[0]++;"),
                                      "receive": line_of(SCRIPT, "counts[1]++;")})
    assert any(row["sym"] == "send" and "Array" in (row["alloc_site"] or "")
               for row in perf.rows("heap.data", "sym,alloc_site"))


@pytest.mark.parametrize("options, clockid", [([], "1"), (["-k", "raw"], "4")])
def test_the_clock(perf, stock, options, clockid):
    events = stock.run("evlist", "-v", "-i", perf.timer(*options, "true")).out
    assert set(re.findall(r"\bclockid: (\d+)", events)) == {clockid}


def test_the_clock_of_the_memory_events(perf):
    """The kernel refuses them here, so -vv shows what was asked of it."""
    fake_pmus(perf, refused=True)
    said = perf.run("c2c", "record", "--no-timer", "-o", "out", "--", "-vv", "true", ok=False).err
    assert re.search(r"type +9999", said) and re.search(r" clockid +1\n", said)
