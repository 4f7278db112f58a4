# SPDX-License-Identifier: GPL-2.0
"""Times our perf beside stock perf on synthetic recordings: bench.py PERF STOCK DIR [SAMPLES]."""
import random
import re
import struct
import subprocess
import sys
import time
from pathlib import Path

from drivers import HITM, L1, LOCAL_DRAM, REMOTE_DRAM, REMOTE_HITM, STORE
from program import SOURCES, output
from synthetic import MEMORY_BLOCK, Recording, timer_events

TEXT, HOT, COLD = 0x7f0000000000, 0x600000000000, 0x700000000000
RUN = 125
HOT_LINES = 200
SAMPLE = struct.Struct("<IHHQIIQQQQQQQQ")
TIMER_SAMPLE = struct.Struct("<IHHQIIQQQQQ16QQ")


def library_functions():
    """The C library, and an offset in each of 500 of its functions."""
    path = re.search(r"=> (\S*/libc\.so\S*)", output("ldd", "/bin/sh"))[1]
    starts = {int(start, 16) for start in re.findall(r"^(\w+) T ", output("nm", "-D", path), re.M)}
    return path, [start + 1 for start in random.Random(0).sample(sorted(starts), 500)]


def library_accesses(path):
    """Where the timer would sample 500 of its loads through one register, and 100 such stores."""
    code = output("objdump", "-d", "--no-show-raw-insn", path)
    return [[int(at, 16) for at in random.Random(0).sample(re.findall(
        rf"\t{pattern}\n +(\w+):", code), count)] for pattern, count in (
            (r"mov +\(%r(?:bx|1\d)\),%[re][acd][xi]", 500), (r"mov +%r\w+,\(%rbx\)", 100))]


def write(path, samples, cold, cpus=64, nodes=2, lines=1 << 28, ip_bits=0, timer=False):
    """As perf record writes: a run of samples from each CPU over the same time, then a round."""
    per_node = cpus // nodes or 1
    rec = Recording(timer and timer_events(), cpus=cpus,
                    nodes={n: range(n * per_node, min(cpus, (n + 1) * per_node))
                           for n in range(min(nodes, cpus))})
    library, functions = library_functions()
    if timer:
        functions, stores = library_accesses(library)
    rec.process(100, "bench", range(101, 101 + cpus))
    rec.mmap(100, TEXT, 1 << 22, library, prot=5, inode=1)
    rec.mmap(100, HOT, 1 << 20)
    rec.mmap(100, COLD, lines * 64)

    rng = random.Random(1)
    bits, pack = rng.getrandbits, SAMPLE.pack
    hot_sources = [HITM, HITM, REMOTE_HITM, L1, L1, STORE, STORE, STORE]
    cold_sources = [LOCAL_DRAM, LOCAL_DRAM, REMOTE_DRAM, L1]
    with open(path.with_suffix(".tmp"), "wb") as file:
        file.write(rec.head(0) + b"".join(rec.records))
        for run in range(samples // RUN):
            cpu, start, out = run % cpus, rec.now + (run // cpus + 1) * RUN * 4096, []
            for i in range(RUN):
                if cold and bits(1):
                    offset = bits(32) % lines * 64
                    addr, source = COLD + offset, cold_sources[bits(2)]
                    ip = functions[bits(16) % 500] + bits(ip_bits)
                else:
                    word = bits(16) % HOT_LINES * 8 + cpu % 8
                    offset = word * 8
                    addr, source = HOT + offset, hot_sources[bits(3)]
                    ip = functions[(word + bits(1)) % 500]
                if timer:
                    ip = stores[word % 100] if source == STORE else ip
                    out.append(TIMER_SAMPLE.pack(9, 2, TIMER_SAMPLE.size, TEXT + ip, 100, 101 + cpu,
                                                 start + i * 4096 + bits(12), 0, cpu, 4096, 2,
                                                 *[addr] * 16, 0))
                    continue
                out.append(pack(9, 2, SAMPLE.size, TEXT + ip, 100, 101 + cpu,
                                start + i * 4096 + bits(12), addr, 1 + (source == STORE), cpu,
                                1000, 30 + bits(8), source,
                                MEMORY_BLOCK + offset % (len(rec.nodes) * MEMORY_BLOCK)))
            file.write(b"".join(out) + (rec.record(68, b"") if cpu == cpus - 1 else b""))
        size = file.tell() - len(rec.head(0))
        file.write(rec.tail(size))
        file.seek(0)
        file.write(rec.head(size))
    path.with_suffix(".tmp").rename(path)


def measure(command):
    """The best time of up to five runs, and the peak resident MiB."""
    times = []
    while len(times) < 5 and sum(times) < 8:
        start = time.perf_counter()
        done = subprocess.run(["/usr/bin/time", "-f", "%M", *map(str, command)], check=True,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        times.append(time.perf_counter() - start)
    return min(times), int(done.stderr.split()[-1]) / 1024


class Bench:
    def __init__(self, perf, stock, directory, samples):
        self.programs = {"ours": perf, "stock": stock}
        self.directory, self.results = Path(directory), {}
        self.recordings = {
            "cold": dict(samples=samples, cold=True),
            "hot": dict(samples=samples, cold=False),
            "timer": dict(samples=samples, cold=True, timer=True),
            "many IPs": dict(samples=samples, cold=True, ip_bits=8),
            "one CPU": dict(samples=samples, cold=True, cpus=1),
            "cold x10": dict(samples=10 * samples, cold=True),
            "2 nodes": dict(samples=samples // 5, cold=True, cpus=512),
            "64 nodes": dict(samples=samples // 5, cold=True, cpus=512, nodes=64),
        }
        self.directory.mkdir(parents=True, exist_ok=True)
        self.programs["loop"] = self.directory / "bare-loop"
        subprocess.run(["gcc", "-O2", SOURCES / "bare-loop.c", "-o", self.programs["loop"]],
                       check=True)

    def run(self, recording, command):
        options = self.recordings[recording]
        path = self.directory / f"{recording}-{options['samples']}.data".replace(" ", "-")
        if not path.exists():
            write(path, **options)
        if (recording, command) not in self.results:
            who, *words = command.split()
            inputs = [path] if who == "loop" else [path, path] if "diff" in words else ["-i", path]
            self.results[recording, command] = measure([self.programs[who], *words, *inputs])
        return self.results[recording, command]

    def compare(self, recording, command, reference, reference_recording=None):
        ours = self.run(recording, "ours " + command)
        other = self.run(reference_recording or recording, reference)
        against = reference_recording or reference.split(" -F")[0].replace(" " + command, "")
        print(f"{recording:9}{command:44}{ours[0]:6.2f}{ours[1]:6.0f}  {against:29}{other[0]:6.2f}"
              f"{other[1]:6.0f}{ours[0] / other[0]:8.3f}{ours[1] / other[1]:8.3f}", flush=True)


def main(perf, stock, directory, samples=2000000):
    bench = Bench(perf, stock, directory, int(samples))
    dump, c2c = "mem report -D", "c2c report --stdio"
    print(f"{'Input':9}{'Our command':44}{'s':>6}{'MiB':>6}  {'Against':29}{'s':>6}{'MiB':>6}"
          f"{'Time':>8}{'Memory':>8}")

    for recording in ("cold", "many IPs", "one CPU", "cold x10"):
        bench.compare(recording, dump, "stock " + dump)
    bench.compare("cold", dump, "stock script -F pid,tid,event,addr,ip,sym,dso,weight,data_src")
    bench.compare("cold", dump, "loop print")
    for form in ("csv", "json"):
        bench.compare("cold", f"{dump} --format {form}", "ours " + dump)

    # Stock perf would need 40 GiB at ten times the size.
    for recording in ("cold", "hot", "64 nodes"):
        bench.compare(recording, c2c, "stock " + c2c)
    bench.compare("cold", c2c, "loop count")
    bench.compare("cold x10", c2c, "ours " + c2c, "cold")
    bench.compare("64 nodes", c2c, "ours " + c2c, "2 nodes")
    bench.compare("many IPs", c2c, "ours " + c2c, "cold")
    for command in (dump, c2c, "c2c report --explain", "c2c report -d time --group-by object"):
        bench.compare("timer", command, "ours " + (dump if command == dump else c2c), "cold")
    groupings = [f"-d miss --group-by {by}" for by in ("page", "object", "map", "function")]
    for options in ("-d miss", "-d all", "-d mem", "-d shared", "-d time", "--stats", *groupings,
                    "--group-by object", "--explain", "--format json"):
        bench.compare("cold", "c2c report " + options, "ours " + c2c)
    for command in ("c2c report --format html", "c2c diff"):
        bench.compare("cold", command, "ours c2c report --format json")


if __name__ == "__main__":
    main(*sys.argv[1:])
