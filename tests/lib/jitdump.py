# SPDX-License-Identifier: GPL-2.0
"""Writes jitdump files, as tools/perf/Documentation/jitdump-specification.txt lays them out."""
import struct

EM_X86_64, EM_AARCH64 = 62, 183


class Dump:
    """The dump of a process in a synthetic recording, whose clock it shares."""

    def __init__(self, recording, path, pid=100, order="<", machine=EM_X86_64, reserved=0,
                 name=None):
        """The process maps it at once, under the name if one is given."""
        self.recording, self.path, self.pid, self.order = recording, path, pid, order
        self.parts = [self.pack("6I2Q", 0x4A695444, 1, 40, machine, reserved, pid, 0, 0)]
        recording.mmap(pid, 0x7f0000000000, 4096, name or str(path), prot=5, inode=77)

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def record(self, kind, body, time=None):
        self.parts.append(self.pack("IIQ", kind, 16 + len(body), self.recording.tick(time)) + body)

    def load(self, name, address, code, time=None):
        self.record(0, self.pack("IIQQQQ", self.pid, self.pid, address, address, len(code),
                                 len(self.parts)) + name.encode() + b"\0" + code, time)

    def move(self, old, new, size):
        self.record(1, self.pack("IIQQQQQ", self.pid, self.pid, new, old, new, size, 0))

    def lines(self, address, *entries, alignment=1):
        """Each entry is an offset in the code, a line, and the bytes of a file's name."""
        body = self.pack("QQ", address, len(entries)) + b"".join(
            self.pack("Qii", address + offset, line, 0) + name + b"\0"
            for offset, line, name in entries)
        self.record(2, body + bytes(-len(body) % alignment))

    def close(self):
        self.record(3, b"")

    def bytes(self):
        return b"".join(self.parts)

    def write(self, data=None):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(self.bytes() if data is None else data)
