/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The allocations that are live in the workload's processes at one moment. Tell it what
 * happened, in the order of time, though a block may be told of as late as its first sample.
 * Each allocation that a sample touched goes to the list of those to keep when it ends. All
 * functions that can fail return 0 or -ENOMEM.
 */
#ifndef __PERF_BUILTIN_MEM_HEAP_LIVE_H
#define __PERF_BUILTIN_MEM_HEAP_LIVE_H

#include "builtin/mem/heap/replay.h"
#include "builtin/mem/heap/timeline.h"
#include "util/mem/heap/stored.h"

/**
 * struct heap_kept - An allocation that was sampled
 * @entry: all but its frames
 * @stack: their hash
 */
struct heap_kept {
	struct mem_heap_entry	entry;
	u64			stack;
};

/**
 * struct heap_live - The processes. All zeroes is none.
 * @kept: in the order in which they ended
 * @nr_kept: how many
 * @omissions: complete after heap_live__end()
 */
struct heap_live {
	struct heap_kept	*kept;
	size_t			 nr_kept;
	struct heap_omissions	 omissions;
	/* private: */
	size_t			 room;
	struct u64_table	 processes;
	struct u64_table	 moves;
};

/* Starts to follow a process, with no allocations, and its children. The others are ignored. */
int heap_live__follow(struct heap_live *live, u32 pid);
int heap_live__step(struct heap_live *live, const struct heap_step *step);
int heap_live__call(struct heap_live *live, const struct heap_call *call);
/* Ends all allocations. */
int heap_live__end(struct heap_live *live, u64 time);
void heap_live__exit(struct heap_live *live);

#endif /* __PERF_BUILTIN_MEM_HEAP_LIVE_H */
