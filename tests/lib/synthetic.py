# SPDX-License-Identifier: GPL-2.0
"""Writes synthetic perf.data files.

The layouts are those of include/uapi/linux/perf_event.h and of
tools/perf/Documentation/perf.data-file-format.txt.
"""
import struct
import subprocess
from dataclasses import dataclass

import allocations

(IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK, REGS_USER,
 STACK_USER, WEIGHT, DATA_SRC, IDENTIFIER, TRANSACTION, REGS_INTR, PHYS_ADDR, AUX, CGROUP,
 DATA_PAGE_SIZE, CODE_PAGE_SIZE, WEIGHT_STRUCT) = (1 << bit for bit in range(25))
TIME_ENABLED, TIME_RUNNING, FORMAT_ID, FORMAT_GROUP, FORMAT_LOST = (1 << bit for bit in range(5))
C2C_RECORD = IP | TID | TIME | ADDR | ID | CPU | PERIOD | WEIGHT | DATA_SRC | PHYS_ADDR
TIMER_RECORD = IP | TID | TIME | ADDR | CPU | PERIOD | REGS_USER | DATA_SRC

# From arch/x86/include/uapi/asm/perf_regs.h.
X86_REGS = dict(zip("ax bx cx dx si di bp sp r8 r9 r10 r11 r12 r13 r14 r15".split(),
                    [*range(8), *range(16, 24)]))
REG_NUMBERS = {**X86_REGS, "flags": 9}

KERNEL, USER = 1, 2
SHARED, PRIVATE = 1, 2
MEMORY_BLOCK = 1 << 30

LOADS = "cpu/mem-loads,ldlat=30/P"
STORES = "cpu/mem-stores/P"


@dataclass
class Event:
    name: str = LOADS
    sample_type: int = C2C_RECORD
    read_format: int = FORMAT_ID
    type: int = 4
    config: int = 0x1cd
    config1: int = 0
    period: int = 1000
    freq: bool = False
    branch_sample_type: int = 0
    regs: tuple = ()
    clockid: int | None = None


def timer_events(sample_type=TIMER_RECORD, regs=tuple(X86_REGS), **options):
    regs = tuple(sorted(regs, key=REG_NUMBERS.get))
    return [Event("cpu-clock:u", sample_type, type=1, config=0, regs=regs, **options)]


def intel_events(sample_type=C2C_RECORD, read_format=FORMAT_ID):
    return [Event(LOADS, sample_type, read_format, config1=30),
            Event(STORES, sample_type, read_format, config=0x82d0)]


def padded(text, alignment=8):
    raw = text if isinstance(text, bytes) else text.encode()
    return raw + bytes(alignment - len(raw) % alignment)


class Recording:
    """Records are kept in the order of the calls, and times rise unless one is given."""

    def __init__(self, events=None, order="<", cpus=4, nodes=None, arch="x86_64",
                 release="0.0-synthetic", cpu_model="Synthetic CPU", line_size=64, without=(),
                 attr_size=128):
        self.events = events or intel_events()
        self.order, self.cpus, self.arch, self.release = order, cpus, arch, release
        self.cpu_model, self.line_size, self.without = cpu_model, line_size, without
        self.nodes = nodes or {0: range(cpus // 2), 1: range(cpus // 2, cpus)}
        self.attr_size, self.extra_features = attr_size, {}
        self.records, self.samples, self.sample_ends = [], [], []
        self.allocations = None
        self.counters = [0] * len(self.events)
        self.now = 10**9

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def record(self, kind, body, misc=0):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def tick(self, time=None):
        self.now += 1000
        return self.now if time is None else time

    def sideband(self, kind, body, pid, tid, misc=USER, time=None):
        present = self.events[0].sample_type
        fields = [(TID, "ii", pid, tid), (TIME, "Q", self.tick(time)), (ID, "Q", 1),
                  (STREAM_ID, "Q", 1), (CPU, "II", 0, 0), (IDENTIFIER, "Q", 1)]
        trailer = b"".join(self.pack(*field) for bit, *field in fields if present & bit)
        self.records.append(self.record(kind, body + trailer, misc))

    def comm(self, pid, tid, name, execs=False):
        self.sideband(3, self.pack("ii", pid, tid) + padded(name), pid, tid, USER | execs << 13)

    def fork(self, pid, tid, ppid, ptid):
        self.sideband(7, self.pack("iiiiQ", pid, ppid, tid, ptid, self.now), pid, tid)

    def exit(self, pid, tid):
        self.sideband(4, self.pack("iiiiQ", pid, pid, tid, tid, self.now), pid, tid)

    def process(self, pid, name="prog", threads=()):
        self.comm(pid, pid, name, execs=True)
        for tid in threads:
            self.fork(pid, tid, pid, pid)

    def mmap(self, pid, start, size, name="//anon", offset=0, prot=3, flags=PRIVATE, inode=0,
             build_id=None, mode=USER):
        if build_id:
            identity, mode = struct.pack("B3x20s", len(build_id), build_id), mode | 1 << 14
        else:
            identity = self.pack("IIQQ", 8 if inode else 0, 0, inode, 0)
        body = self.pack("iiQQQ", pid, pid, start, size, offset) + identity
        self.sideband(10, body + self.pack("II", prot, flags) + padded(name), pid, pid, mode)

    def kernel(self, text=0xffffffff81000000, size=1 << 24, build_id=None):
        self.mmap(-1, text, size, "[kernel.kallsyms]_text", text, 5, build_id=build_id, mode=KERNEL)

    def ksymbol(self, name, address, size=0x100, unload=False):
        self.sideband(17, self.pack("QIHH", address, size, 1, unload) + padded(name), 0, 0, KERNEL)

    def lost(self, count):
        self.sideband(2, self.pack("QQ", 1, count), 0, 0)

    def lost_samples(self, count, time=None):
        self.sideband(13, self.pack("Q", count), 0, 0, time=time)

    def round(self):
        self.records.append(self.record(68, b""))

    def read_values(self, index, period):
        form = self.events[index].read_format
        self.counters[index] += period
        times = [7] * bin(form & (TIME_ENABLED | TIME_RUNNING)).count("1")
        tail = [index + 1] + [0] * bool(form & FORMAT_LOST)
        head = [1, *times, self.counters[index]] if form & FORMAT_GROUP else \
            [self.counters[index], *times]
        return self.pack(f"{len(head + tail)}Q", *head, *tail)

    def sample(self, addr, src, ip=0x401000, pid=100, tid=None, cpu=0, weight=10, phys=0,
               period=1000, time=None, event=None, mode=USER, chain=(), page_size=0, ins_lat=0,
               regs=None):
        tid = pid if tid is None else tid
        time = self.tick(time)
        if event is None:
            event = int(bool(src & 4) and len(self.events) > 1)
        self.samples.append(dict(addr=addr, src=src, ip=ip, pid=pid, tid=tid, cpu=cpu, phys=phys,
                                 weight=weight, period=period, time=time, event=event))
        present = self.events[event].sample_type
        dumped = [(regs or {}).get(name, 0) % 2**64 for name in self.events[event].regs]
        fields = [
            (IDENTIFIER, "Q", event + 1), (IP, "Q", ip), (TID, "ii", pid, tid), (TIME, "Q", time),
            (ADDR, "Q", addr), (ID, "Q", event + 1), (STREAM_ID, "Q", event + 1),
            (CPU, "II", cpu, 0), (PERIOD, "Q", period), (READ, None),
            (CALLCHAIN, f"{len(chain) + 2}Q", len(chain) + 1, 2**64 - 512, *chain),
            (RAW, "I12x", 12), (REGS_USER, f"{len(dumped) + 1}Q", 2, *dumped),
            (WEIGHT, "Q", weight), (WEIGHT_STRUCT, "Q", weight | ins_lat << 32),
            (DATA_SRC, "Q", src), (TRANSACTION, "Q", 0), (PHYS_ADDR, "Q", phys),
            (DATA_PAGE_SIZE, "Q", page_size), (CODE_PAGE_SIZE, "Q", 4096),
        ]
        body = b"".join(self.read_values(event, period) if bit == READ else self.pack(*field)
                        for bit, *field in fields if present & bit)
        self.sample_ends.append(len(self.records))
        self.records.append(self.record(9, body, mode))

    def allocation(self, pid, start, size, frames, born=None, died=None, by=0, tid=None,
                   alignment=0, is_file=False):
        """Live from now on. The frames are addresses in the calls. Returns a handle for free()."""
        self.allocations = self.allocations or []
        self.allocations.append(allocations.Allocation(
            start, size, self.tick(born), allocations.NEVER if died is None else died, pid,
            pid if tid is None else tid, alignment, [ip + 1 for ip in frames], by, is_file))
        return len(self.allocations) - 1

    def free(self, handle):
        self.allocations[handle] = self.allocations[handle]._replace(died=self.tick())

    def physical(self, node, offset=0):
        """An address in the memory of a node. Each has one block, in the order of the nodes."""
        return (1 + list(self.nodes).index(node)) * MEMORY_BLOCK + offset

    def attr(self, event):
        # Bit fields start at the other end of the word on a big-endian machine.
        # They are sample_id_all, freq and use_clockid.
        bits = [18] + [10] * event.freq + [25] * (event.clockid is not None)
        flags = sum(1 << (bit if self.order == "<" else 63 - bit) for bit in bits)
        return self.pack(f"IIQQQQQIIQQQQ4xi{self.attr_size - 96}x", event.type, self.attr_size,
                         event.config, event.period, event.sample_type, event.read_format, flags,
                         0, 0, event.config1, 0, event.branch_sample_type,
                         sum(1 << REG_NUMBERS[r] for r in event.regs), event.clockid or 0)

    def string(self, text):
        return self.pack("I", len(padded(text, 64))) + padded(text, 64)

    def features(self):
        times = [sample["time"] for sample in self.samples] or [0]
        bits = len(self.nodes) + 1
        named = {
            "hostname": (3, self.string("synthetic")),
            "release": (4, self.string(self.release)),
            "arch": (6, self.string(self.arch)),
            "cpus": (7, self.pack("II", self.cpus, self.cpus)),
            "cpu_model": (8, self.string(self.cpu_model)),
            "names": (12, self.pack("II", len(self.events), self.attr_size) + b"".join(
                self.attr(event) + self.pack("I", 1) + self.string(event.name) + self.pack("Q", i)
                for i, event in enumerate(self.events, 1))),
            "numa": (14, self.pack("I", len(self.nodes)) + b"".join(
                self.pack("IQQ", node, 0, 0) + self.string(",".join(map(str, cpus)))
                for node, cpus in self.nodes.items())),
            "cache": (20, self.pack("6I", 1, 1, 1, self.line_size, 64, 8) +
                      self.string("Data") + self.string("32K") + self.string("0")),
            "times": (21, self.pack("QQ", min(times), max(times))),
            "memory": (22, self.pack("QQQ", 1, MEMORY_BLOCK, len(self.nodes)) + b"".join(
                self.pack("QQQ", node, bits, bits) + b"".join(
                    self.pack("Q", (1 << block >> word) % 2**64) for word in range(0, bits, 64))
                for block, node in enumerate(self.nodes, 1))),
            "line_size": (34, self.pack("I", self.line_size)),
        }
        kept = dict(feature for name, feature in named.items() if name not in self.without)
        return dict(sorted({**kept, **self.extra_features}.items()))

    def compress(self):
        """As perf record -z: one zstd stream, in pieces that ignore where records end."""
        self.extra_features[27] = self.pack("5I", 0, 1, 1, 1, 1 << 20)
        plain, self.records = b"".join(self.records), []
        for start in range(0, len(plain), 1000):
            piece = subprocess.run(["zstd", "-c"], input=plain[start:start + 1000], check=True,
                                   stdout=subprocess.PIPE).stdout
            self.records.append(self.record(83, self.pack("Q", len(piece)) + padded(piece)))

    def magic(self):
        return self.pack("Q", int.from_bytes(b"PERFILE2", "little"))

    def head(self, data_size):
        count = len(self.events)
        attrs, each = 104 + 8 * count, self.attr_size + 16
        bits = sum(1 << n for n in self.features())
        header = self.magic() + self.pack(
            "12Q", 104, each, attrs, each * count, attrs + each * count, data_size, 0, 0,
            *((bits >> word) % 2**64 for word in range(0, 256, 64)))
        return header + self.pack(f"{count}Q", *range(1, count + 1)) + b"".join(
            self.attr(event) + self.pack("QQ", 104 + 8 * i, 8)
            for i, event in enumerate(self.events))

    def tail(self, data_size):
        sections = list(self.features().values())
        offset, table = len(self.head(0)) + data_size + 16 * len(sections), b""
        for section in sections:
            table += self.pack("QQ", offset, len(section))
            offset += len(section)
        return table + b"".join(sections)

    def pipe_head(self):
        attrs = [self.record(64, self.attr(event) + self.pack("Q", i))
                 for i, event in enumerate(self.events, 1)]
        features = [self.record(80, self.pack("Q", n) + body)
                    for n, body in self.features().items()]
        return self.magic() + self.pack("Q", 16) + b"".join(attrs + features)

    def bytes(self, pipe=False):
        data = b"".join(self.records)
        if pipe:
            return self.pipe_head() + data
        heap = b"" if self.allocations is None else allocations.pack(self.allocations)
        return self.head(len(data)) + data + self.tail(len(data)) + heap

    def write(self, path, pipe=False):
        with open(path, "wb") as file:
            file.write(self.bytes(pipe))
        return str(path)


NEOVERSE_N1, HISILICON_HIP12, OTHER_ARM = 0x410fd0c0, 0x480fd060, 0x610f0000


class SpeRecording(Recording):
    """Arm SPE, as AUX packets that perf has to decode. See util/arm-spe-decoder/."""

    def __init__(self, midr=NEOVERSE_N1, version=2, **options):
        """Up to Linux 6.12 the metadata is version 1, and the MIDR is in HEADER_CPUID."""
        event = Event("arm_spe_0/ts_enable=1/",
                      IP | TID | TIME | CPU | IDENTIFIER | DATA_SRC, type=8)
        super().__init__([event], arch="aarch64", **options)
        self.traces = {}
        self.records.append(self.record(79, self.pack("5Q8x", 0, 1, 0, 0, 0)))  # TIME_CONV
        per_cpu = b"".join(self.pack("7Q", 0, cpu, 4, midr, 8, 0, 0) for cpu in range(self.cpus))
        metadata = {1: self.pack("2Q", 8, 1), 2: self.pack("4Q", 2, 4, 8, self.cpus) + per_cpu}
        self.records.append(self.record(70, self.pack("II", 4, 0) + metadata[version]))
        self.extra_features[9] = self.string(f"{midr:#018x}")

    def access(self, addr, source=None, store=False, events=0, ip=0x401000, tid=100, cpu=0,
               weight=10, phys=0):
        packets = struct.pack("<BQBIBBBIBHBQ", 0xb0, ip | 1 << 63, 0x64, tid, 0x49, store,
                              0x62, events | 2, 0x98, weight, 0xb2, addr)
        if phys:
            packets += struct.pack("<BQ", 0xb3, phys)
        if source is not None:
            packets += struct.pack("<BH", 0x53, source)
        self.traces.setdefault(cpu, []).append(packets + struct.pack("<BQ", 0x71, self.tick()))

    def finish(self):
        for cpu, records in self.traces.items():
            trace = padded(b"".join(records))
            header = self.pack("QQQIiII", len(trace), 0, 1, cpu, -1, cpu, 0)
            self.records.append(self.record(71, header) + trace)
        return self
