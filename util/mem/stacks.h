/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which thread has which anonymous mapping for its stack, and when. The kernel does not say.
 * A stack has a guard page below it, and is a thread's if it was mapped just before that thread
 * started, or if the thread's stack pointer has been sampled in it.
 */
#ifndef __PERF_MEM_STACKS_H
#define __PERF_MEM_STACKS_H

#include <sys/types.h>
#include <linux/types.h>

#include "id-pool.h"
#include "u64-table.h"

struct mem_region;
struct mem_task;
union perf_event;

/**
 * struct mem_stack - One thread's use of a stack
 * @start: the lowest address
 * @end: exclusive
 * @since: the time from which the thread has it
 * @until: and up to which
 * @pid: its process
 * @tid: the thread
 * @id: its number
 * @is_whole: it was seen to be mapped for a thread, so @end is exact
 * @earlier: another that has had the same @start
 */
struct mem_stack {
	u64			 start;
	u64			 end;
	u64			 since;
	u64			 until;
	pid_t			 pid;
	pid_t			 tid;
	u32			 id;
	bool			 is_whole;
	struct mem_stack	*earlier;
};

/**
 * struct mem_stacks - Those of a recording. All zeroes is an empty one.
 * @all: by ID
 * @by_start: the latest
 * @by_tid: likewise
 * @mapped: by thread, the struct mem_stack that it may be preparing
 */
struct mem_stacks {
	struct id_pool		all;
	struct u64_table	by_start;
	struct u64_table	by_tid;
	struct u64_table	mapped;
};

/* These two return 0 or -ENOMEM. */
int mem_stacks__note_event(struct mem_stacks *stacks, const union perf_event *event, u64 time);
int mem_stacks__note_pointer(struct mem_stacks *stacks, struct mem_task *task, u64 sp, u64 time);

const struct mem_stack *mem_stacks__find(const struct mem_stacks *stacks,
					 const struct mem_region *region, pid_t pid, u64 addr,
					 u64 time);
/* The task's own, if @sp is in that. */
const struct mem_stack *mem_stacks__of(const struct mem_stacks *stacks, const struct mem_task *task,
				       u64 sp, u64 time);
void mem_stacks__exit(struct mem_stacks *stacks);

#endif /* __PERF_MEM_STACKS_H */
