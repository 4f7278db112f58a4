# SPDX-License-Identifier: GPL-2.0
"""Reads and writes the allocations at the end of a recording, as Documentation/heap.md has them."""
import struct
from collections import namedtuple

BY_MALLOC, BY_NEW, BY_MMAP = range(3)
NEVER = 2**64 - 1
ENTRY, FOOTER = struct.Struct("<4Q4IHBB4x"), struct.Struct("<4Q8s")

# The frames are return addresses, as in the file.
Allocation = namedtuple("Allocation", "start size born died pid tid alignment frames by is_file")


def pack(allocations, until=NEVER):
    entries, frames = [], []
    for a in allocations:
        entries.append(ENTRY.pack(*a[:7], len(frames), len(a.frames), a.by, a.is_file))
        frames += a.frames
    return b"".join(entries) + struct.pack(f"<{len(frames)}Q", *frames) + \
        FOOTER.pack(len(entries), len(frames), until, 1, b"PERFHEAP")


def read(path):
    """None for a recording without them."""
    data = (path / "data" if path.is_dir() else path).read_bytes()
    nr, nr_frames, _, version, magic = FOOTER.unpack(data[-FOOTER.size:])
    if magic != b"PERFHEAP":
        return None
    assert version == 1
    end = len(data) - FOOTER.size - 8 * nr_frames
    frames = struct.unpack_from(f"<{nr_frames}Q", data, end)
    return [Allocation(*head, frames[first:first + depth], by, is_file)
            for *head, first, depth, by, is_file
            in ENTRY.iter_unpack(data[end - nr * ENTRY.size:end])]
