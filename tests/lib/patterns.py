# SPDX-License-Identifier: GPL-2.0
"""Synthetic recordings of patterns of access, whose right verdicts are known from a model.

A pattern says which threads run in each half millisecond, and what step a thread takes: a few
accesses by one function of a small assembled program. The timer samples each running CPU once in
that time. The hardware samples every so many accesses of a stream that runs on a model of the
caches, and that model decides which loads are HITMs.
"""
import random
import struct
from dataclasses import dataclass
from typing import Callable

import synthetic as s
from drivers import BITS, ENCODINGS, HITM, L1, STORE, src
from program import Program

PID, HEAP, PRIVATE, TICK = 100, 0x10000000, 0x7f0000000000, 500000
SIZES = (20, 60, 200, 600, 2000, 20000)
SAMPLERS = ("timer", "hardware")
LLC, STORE_MISS = ENCODINGS["Sandy Bridge 0x6"][0], src("store MISS L1")

# The instructions of each kind of access, and whether each loads and stores. A plain store does
# not stall, so a timer sample is never after one: it is only seen as a touch.
OPERATIONS = {
    "load": [("mov (@),%rax", True, False)],
    "store": [("mov %rax,(@)", False, True)],
    "add": [("lock incq (@)", True, True)],
    "update": [("mov (@),%rax", True, False), ("inc %rax; mov %rax,(@)", False, True)],
    "acquire": [("xchg %eax,(@)", True, True)],
    "release": [("movl $1,(@)", False, True)],
}
# A step's accesses, each by the register that has its address.
STEPS = {
    "load": ["load rdi"], "store": ["store rdi"], "add": ["add rdi"], "update": ["update rdi"],
    "locked": ["acquire rdi", "update rsi", "release rdi"], "own_work": ["update rdi"],
    "compute": [],
}
ACCESSES = {step: [(text.replace("@", "%" + register), loads, stores, 8 * (register == "rsi"))
                   for operation, register in map(str.split, accesses)
                   for text, loads, stores in OPERATIONS[operation]]
            for step, accesses in STEPS.items()}

VARIABLES = """#include <pthread.h>
#define LINE _Alignas(128)
LINE struct counter { long n; } counters[256];
LINE struct padded { _Alignas(64) long n; } padded[256];
LINE struct job { long progress, limit, rest[14]; } job;
LINE struct total { long n, rest[15]; } total;
LINE struct account { pthread_spinlock_t lock; long balance, rest[14]; } account;
LINE struct bucket { long by_thread[8]; } buckets[128];
LINE long cells[4096];
int main(void) {}
"""
VARIABLE_BYTES = dict(counters=2048, padded=16384, job=128, total=128, account=128, buckets=8192,
                      cells=32768)


def build(directory):
    """STEP_N is the offset in a step's function of the end of its Nth access."""
    text = '.section .note.GNU-stack,"",@progbits; .text\n'
    for step, accesses in ACCESSES.items():
        name, codes = "do_" + step, ["imul %rdx,%rdx"] + [access[0] for access in accesses]
        text += f".globl {name}; .type {name},@function; {name}: .cfi_startproc\n"
        for n, code in enumerate(codes):
            *before, last = code.split("; ")
            text += (f"{'; '.join(before)}\n.set {step}_at{n}, . - {name}\n{last}\n"
                     f".set {step}_{n}, . - {name}\n")
        text += f"nop; ret; .cfi_endproc; .size {name}, . - {name}\n"
    (directory / "steps.s").write_text(text)
    (directory / "variables.c").write_text(VARIABLES)
    return Program.compile((directory / "steps.s").resolve(), directory / "program",
                           directory / "variables.c")


# A schedule gives the CPU, the thread's number and its role, for each thread that runs in a tick.

def in_gangs(m, tick):
    """With more threads than CPUs, neighbours run together for a slice."""
    first = tick // m.slice * m.cpus % m.threads
    return [(cpu, first + cpu, first + cpu) for cpu in range(m.cpus)]


def roles_move(m, tick):
    return [(n, n, (n + tick // (5 * m.slice)) % m.threads) for n in range(m.threads)]


def threads_are_brief(m, tick):
    batch = tick // (m.slice // 8 + 1)
    return [((n + batch // 3) % m.threads, batch * m.threads + n, n) for n in range(m.threads)]


def turns_on(cpus):
    def schedule(m, tick):
        n = tick // m.slice % m.threads
        return [(n % cpus, n, n)]
    return schedule


def threads_migrate(m, tick):
    return [((n + tick // m.slice) % m.threads, n, n) for n in range(m.threads)]


def filler_first(m, tick):
    return [(0, 0, -1)] if m.taken < m.samples // 3 else in_gangs(m, tick)


# These give a role's next step, and its offset in the variable.

def own_counter(m, role):
    return m.write, 8 * role


def padded_counter(m, role):
    return m.write, 64 * role


def beside_writer(m, role):
    return ("load", 8) if role else (m.any_write, 0)


def beside_read_only(m, role):
    return ("load", 8) if m.random() < 0.5 else ("add", 0)


def cyclic(m, role):
    return m.write, 8 * (m.below(m.share) * m.threads + role)


def in_blocks(m, role):
    return m.any_write, 8 * (role * m.share + m.below(m.share))


def fill_or_read(m, role):
    return m.any_write if role < 0 else "load", 8 * m.below(256)


@dataclass(frozen=True)
class Pattern:
    # The right verdicts, and the variable that they are about.
    kinds: str
    variable: str
    step: Callable
    schedule: Callable = in_gangs
    most_threads: int = 256
    # How many lines the evidence is spread over, at least.
    lines: int = 1
    may_queue: bool = False


PATTERNS = {
    "own counters": Pattern("false", "counters", own_counter, may_queue=True),
    "plain stores alone": Pattern("false", "counters", lambda m, role: ("store", 8 * role)),
    "reader beside a writer": Pattern("false", "job", beside_writer, most_threads=16),
    "one counter": Pattern("true", "total", lambda m, role: (m.write, 0), may_queue=True),
    "lock and data": Pattern("true", "account", lambda m, role: ("locked", 0), may_queue=True),
    "counter beside read-only": Pattern("mixed", "job", beside_read_only, may_queue=True),
    "cyclic array": Pattern("false", "cells", cyclic, lines=128),
    "striped array": Pattern("false", "buckets", lambda m, role: (
        m.write, 64 * m.below(128) + 8 * role), most_threads=8, lines=128),
    "array used alike": Pattern("true", "cells", lambda m, role: (m.write, 8 * m.below(512)),
                                lines=64),
    "work that moves": Pattern("false", "counters", own_counter, roles_move, 8),
    "short-lived threads": Pattern("false", "counters", own_counter, threads_are_brief, 8),

    "padded": Pattern("none", "padded", padded_counter, may_queue=True),
    "padded, short-lived": Pattern("none", "padded", padded_counter, threads_are_brief, 8),
    "block split": Pattern("none", "cells", in_blocks, lines=128),
    "read-only": Pattern("none", "job", lambda m, role: ("load", 8 * m.below(2)), may_queue=True),
    "filled, then read": Pattern("none", "cells", fill_or_read, filler_first, lines=32),
    "turns on one CPU": Pattern("none", "counters", own_counter, turns_on(1), 8),
    "turns on two CPUs": Pattern("none", "counters", own_counter, turns_on(2), 8),
    "threads that migrate": Pattern("none", "padded", lambda m, role: (
        m.write, 64 * role + 8 * m.below(2)), threads_migrate, 4),
    "tasks handed on": Pattern("none", "padded", lambda m, role: (
        m.write, 64 * role + 8 * m.below(2)), roles_move, 4),
}


class Model:
    """One run of a pattern, with what the seed chose for it."""

    def __init__(self, program, name, sampler, samples, is_named, seed):
        self.rng = rng = random.Random(f"{name} {sampler} {samples} {is_named} {seed}")
        self.random, self.program, self.samples, self.taken = rng.random, program, samples, 0
        self.pattern = pattern = PATTERNS[name]
        # No more threads than leave each a few samples.
        self.threads = rng.choice([n for n in (2, 2, 4, 8, 16, 64, 256)
                                   if n <= min(pattern.most_threads, samples // 5)])
        self.cpus = min(self.threads, rng.choice([2, 8, 256])) if pattern.may_queue else \
            self.threads
        self.slice, self.share = rng.choice([4, 8, 20, 40]), max(16, 1024 // self.threads)
        self.write = rng.choice(["add", "update"])
        self.any_write = rng.choice(["add", "update", "store"])
        self.elsewhere = rng.choice([0.05, 0.2, 0.4])

        events = s.timer_events(regs=[*s.X86_REGS, "flags"], period=TICK)
        self.rec = rec = s.Recording(events if sampler == "timer" else None, cpus=self.cpus,
                                     nodes={0: range(self.cpus)})
        rec.process(PID)
        self.base = program.load(rec, PID)
        rec.mmap(PID, HEAP, 1 << 20, "[heap]")
        rec.mmap(PID, PRIVATE, 1 << 28)
        self.data = self.base + program.symbols[pattern.variable] if is_named else HEAP + 0x1000
        self.start, self.hitms, self.holders, self.dirty = rec.now + 10**7, 0, {}, set()

    def below(self, limit):
        return int(self.random() * limit)

    def code(self, step, mark):
        symbols = self.program.symbols
        return self.base + symbols["do_" + step] + symbols[f"{step}_{mark}"]

    def step(self, thread, role):
        if self.random() < self.elsewhere:
            return "own_work", PRIVATE + 4096 * thread
        step, offset = self.pattern.step(self, role)
        return step, self.data + offset

    def ticks(self):
        """The time of each, who runs in it, and whether that has just changed."""
        born, before, tick = set(), None, 0
        while self.taken < self.samples:
            now, running = self.start + tick * TICK, self.pattern.schedule(self, tick)
            if self.pattern.schedule is threads_are_brief and before and running != before:
                for _, thread, _ in before:
                    if thread not in (other for _, other, _ in running):
                        self.rec.now = now - 4000
                        self.rec.exit(PID, PID + 1 + thread)
            for _, thread, _ in running if running != before else ():
                if thread not in born:
                    born.add(thread)
                    self.rec.now = now - 2000
                    self.rec.fork(PID, PID + 1 + thread, PID, PID)
            yield now, running, running != before
            before, tick = running, tick + 1

    def emit(self, samples):
        """Packed here, which is many times as quick as Recording.sample()."""
        for time, layout, ip, thread, *rest in sorted(samples)[:self.samples - self.taken]:
            self.rec.records.append(struct.pack("<IHHQIIQ" + layout, 9, s.USER, 32 + 8 * len(rest),
                                                ip, PID, PID + 1 + thread, time, *rest))
            # The header wants only the first and the last time.
            self.rec.samples[1:] = [dict(time=time)]
            self.taken += 1

    def by_timer(self):
        phases = [self.below(TICK - 20000) for _ in range(self.cpus)]
        # Where a sample can be: before a step's accesses, or after one that loads.
        marks = {step: [0] + [n for n, access in enumerate(accesses, 1) if access[1]] * 3
                 for step, accesses in ACCESSES.items()}
        for now, running, _ in self.ticks():
            samples = []
            for cpu, thread, role in running:
                step, address = self.step(thread, role) if self.random() < 0.9 else ("compute", 0)
                registers = [0] * 17
                registers[s.X86_REGS["di"]], registers[s.X86_REGS["si"]] = address, address + 8
                samples.append((now + phases[cpu] + self.below(20000), "22Q",
                                self.code(step, self.rng.choice(marks[step])), thread, 0, cpu,
                                TICK, 2, *registers, 0))
            self.emit(samples)

    def access(self, cpu, line, stores):
        """Where a line comes from, if the caches are private and never full."""
        holders = self.holders.setdefault(line, set())
        source = L1 if cpu in holders else HITM if line in self.dirty else LLC
        if stores:
            self.holders[line] = {cpu}
            self.dirty.add(line)
        elif source != L1:
            holders.add(cpu)
            self.dirty.discard(line)
        return source

    def stream(self, running, steps):
        for _ in range(steps):
            cpu, thread, role = running[self.below(len(running))]
            step, address = self.step(thread, role)
            for n, (_, loads, stores, offset) in enumerate(ACCESSES[step], 1):
                source = self.access(cpu, address >> 6, stores)
                yield cpu, thread, step, n, address + offset, loads, stores, source

    def by_hardware(self):
        """A real stream has a million accesses between samples, and this one about 8.

        The misses that follow a change of schedule would so be sampled far too often. All but a
        few of the changes are therefore followed by a stretch that is not sampled.
        """
        left = 8
        for now, running, has_changed in self.ticks():
            if has_changed and (self.pattern.lines > 1 or not self.taken or self.random() < 0.97):
                for _ in self.stream(running, 12 * (self.pattern.lines + len(running))):
                    pass
            samples = []
            for cpu, thread, step, n, address, loads, stores, source in self.stream(
                    running, 5 * len(running)):
                left -= 1
                if left:
                    continue
                left, weight = 1 + self.below(15), 0
                # A locked access counts for both events.
                is_load = loads and (not stores or self.random() < 0.7)
                if is_load:
                    self.hitms += source == HITM
                    weight = {L1: 30, LLC: 70, HITM: 150}[source] + self.below(40)
                    source |= BITS["locked"] * stores
                else:
                    source = STORE if source == L1 else STORE_MISS
                samples.append((now + self.below(TICK), "7Q", self.code(step, f"at{n}"), thread,
                                address, 2 - is_load, cpu, 1000, weight, source, 0))
            self.emit(samples)


def write(program, directory, name, sampler, samples, is_named, seed):
    """Writes a recording, and returns what is known about it."""
    m = Model(program, name, sampler, samples, is_named, seed)
    getattr(m, "by_" + sampler)()
    kinds = m.pattern.kinds.split()
    if name == "lock and data" and not is_named:
        # Without a type, nothing says that the first word guards the second. They may be two
        # things that all threads write, which is mixed.
        kinds.append("mixed")
    if sampler == "hardware" and (kinds == ["none"]) == bool(m.hitms):
        # A HITM from a hand-over is a collision, if a harmless one, so its line cannot be cleared.
        # And where no HITM was sampled, as with stores alone, nothing proves a collision.
        kinds.append("unknown")
    if name == "turns on one CPU":
        # Such a run cannot show what the threads would do on two.
        kinds.append("unknown")
    stem = "-".join(name.replace(",", "").split())
    file = f"{stem}-{sampler}-{samples}-{'named' if is_named else 'heap'}-{seed}.data"
    m.rec.write(directory / file)
    return dict(
        file=file, pattern=name, sampler=sampler, samples=samples, threads=m.threads, cpus=m.cpus,
        hitms=m.hitms, kinds=kinds, variable=m.pattern.variable if is_named else None,
        start=m.data, end=m.data + VARIABLE_BYTES[m.pattern.variable],
        is_few=samples < max(200, 20 * m.threads, 4 * m.pattern.lines),
        # The verdict may not depend on what is listed.
        options=["-d", "all"] if sampler == "hardware" and m.random() < 0.3 else [])


def cases(sizes=SIZES, seeds=2):
    """The arguments of write(). Of the largest size, a pattern has one for each sampler."""
    return [(name, sampler, samples, is_named, seed)
            for n, name in enumerate(PATTERNS) for k, sampler in enumerate(SAMPLERS)
            for samples in sizes for is_named in (True, False) for seed in range(seeds)
            if samples < 20000 or (seed, is_named) == (0, (n + k) % 2)]
