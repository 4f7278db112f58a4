/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a recording has its allocations: at the very end of the file, where no other reader looks.
 * There are the entries, then the frames, then a footer, all little-endian. See "Allocations"
 * in Documentation/perf.data-file-format.txt.
 */
#ifndef __PERF_MEM_HEAP_STORED_H
#define __PERF_MEM_HEAP_STORED_H

#include <linux/types.h>

/**
 * struct mem_heap_entry - An allocation, as it is in the file
 * @start: this and the next six are as in struct mem_allocation
 * @size: not 0
 * @born: when it began
 * @died: when it ended
 * @pid: its process
 * @tid: who made it
 * @alignment: or 0
 * @first_frame: an index into the frames
 * @nr_frames: from there on
 * @by: an enum mem_allocator
 * @is_file: 0 or 1
 * @reserved: 0
 */
struct mem_heap_entry {
	u64 start;
	u64 size;
	u64 born;
	u64 died;
	u32 pid;
	u32 tid;
	u32 alignment;
	u32 first_frame;
	u16 nr_frames;
	u8  by;
	u8  is_file;
	u32 reserved;
};

/**
 * struct mem_heap_stored - The allocations of a file, in the host's byte order
 * @entries: in any order
 * @nr_entries: how many
 * @frames: return addresses
 * @nr_frames: how many
 * @until: the time from which allocations are missing, or ~0
 */
struct mem_heap_stored {
	struct mem_heap_entry	*entries;
	u64			 nr_entries;
	u64			*frames;
	u64			 nr_frames;
	u64			 until;
};

/* Returns 0, -ENOENT if there are none, -EPROTO for another version, -EINVAL or -ENOMEM. */
int mem_heap_stored__read(struct mem_heap_stored *stored, int fd);
/* Returns 0, or a negative errno with the file as it was. Leaves @stored fit only to exit. */
int mem_heap_stored__append(struct mem_heap_stored *stored, int fd);
void mem_heap_stored__exit(struct mem_heap_stored *stored);

#endif /* __PERF_MEM_HEAP_STORED_H */
