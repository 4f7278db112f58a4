/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The allocations of a recording that was made with --heap. It has only those that a sample
 * fell in. A struct mem_recording reads them, and its consumer calls mem_heap__find(), for the
 * sample at hand or at any time after.
 */
#ifndef __PERF_MEM_HEAP_H
#define __PERF_MEM_HEAP_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

#include "mem/heap/index.h"
#include "mem/heap/stored.h"

struct mem_gaps;
struct mem_resolver;
struct mem_site;
struct perf_data;

enum mem_allocator { MEM_BY_MALLOC, MEM_BY_NEW, MEM_BY_MMAP };

/**
 * struct mem_allocation - Some memory of one process, for some time
 * @start: its address
 * @size: in bytes, as asked for
 * @born: when it was made, resized, or inherited by fork()
 * @died: the first time at which it is gone, or ~0ULL
 * @pid: the process
 * @tid: who allocated it, which can be a thread of an ancestor
 * @id: its number, from 0
 * @alignment: that was asked for, or 0
 * @by: what made it
 * @is_file: it maps a file
 * @nr_frames: may be 0
 * @frames: the call instructions, innermost first
 */
struct mem_allocation {
	u64			  start;
	u64			  size;
	u64			  born;
	u64			  died;
	pid_t			  pid;
	pid_t			  tid;
	u32			  id;
	u32			  alignment;
	enum mem_allocator	  by;
	bool			  is_file;
	u32			  nr_frames;
	const struct mem_site	**frames;
};

/**
 * struct mem_heap - The allocations. All zeroes is none.
 * @recorded: the recording was made with --heap, and what it has of that is intact
 */
struct mem_heap {
	bool			 recorded;
	/* private: */
	struct mem_allocation	*allocations;
	u32			 nr;
	u32			 nr_resolved;
	struct mem_heap_stored	 stored;
	struct mem_heap_index	 index;
};

/* The innermost allocation that is live at @time, or NULL. */
static inline const struct mem_allocation *mem_heap__find(struct mem_heap *heap, pid_t pid,
							  u64 addr, u64 time)
{
	return heap->nr ? mem_heap_index__find(&heap->index, pid, addr, time) : NULL;
}

/* The rest is for struct mem_recording. Damage is no error: it is a gap, and is ignored. */
int mem_heap__read(struct mem_heap *heap, struct perf_data *data, const char *name,
		   struct mem_gaps *gaps);
int __mem_heap__resolve(struct mem_heap *heap, struct mem_resolver *resolver, u64 time);
void mem_heap__exit(struct mem_heap *heap);

/* Resolves the frames of what was born up to @time. To be called before any maps change. */
static inline int mem_heap__resolve(struct mem_heap *heap, struct mem_resolver *resolver, u64 time)
{
	return heap->nr_resolved < heap->nr ? __mem_heap__resolve(heap, resolver, time) : 0;
}

#endif /* __PERF_MEM_HEAP_H */
