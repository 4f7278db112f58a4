/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the calls of all threads back from a spool, in the order of their times. The workload
 * could write anything there, so a chunk ends at the first record that makes no sense.
 */
#ifndef __PERF_BUILTIN_MEM_HEAP_REPLAY_H
#define __PERF_BUILTIN_MEM_HEAP_REPLAY_H

#include "builtin/mem/heap/spool.h"
#include "util/u64-table.h"

/**
 * struct heap_call - An allocation, its end, or a change of state
 * @kind: HEAP_STATE or a later one
 * @pid: the process
 * @tid: the thread
 * @alignment: that was asked for, or 0
 * @time: on the samples' clock
 * @addr: of the memory, or an enum heap_state
 * @size: 0 for HEAP_FREE
 * @stack: its hash
 */
struct heap_call {
	enum heap_kind	kind;
	u32		pid;
	u32		tid;
	u32		alignment;
	u64		time;
	u64		addr;
	u64		size;
	u64		stack;
};

/**
 * struct heap_stack - Where a call came from
 * @nr: of @frames
 * @stored: 0, for the caller to use
 * @frames: return addresses, innermost first
 */
struct heap_stack {
	u32 nr;
	u32 stored;
	u64 frames[];
};

/*
 * Calls @fn until that fails, and adds each struct heap_stack to @stacks by its hash. A stack
 * can come after a call that uses it. Returns 0 or a negative errno.
 */
int heap_replay(struct heap_spool *spool, struct u64_table *stacks,
		int (*fn)(const struct heap_call *call, void *arg), void *arg);

#endif /* __PERF_BUILTIN_MEM_HEAP_REPLAY_H */
