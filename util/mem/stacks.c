// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/zalloc.h>

#include "event.h"
#include "map.h"
#include "maps.h"
#include "mem/resolver.h"
#include "mem/stacks.h"
#include "thread.h"

#define MAX_GUARD	SZ_64K
/* A mapping that goes on further above the stack pointer has merged with another. */
#define MAX_DEPTH	SZ_1M

static int add_stack(struct mem_stacks *stacks, const struct mem_stack *model)
{
	struct mem_stack *stack = id_pool__new(&stacks->all, sizeof(*stack));

	if (!stack)
		return -ENOMEM;

	*stack = *model;
	stack->id = stacks->all.nr - 1;
	stack->until = ~0ULL;
	stack->earlier = u64_table__get_ptr(&stacks->by_start, stack->start);
	return u64_table__set_ptr(&stacks->by_start, stack->start, stack) ?:
	       u64_table__set_ptr(&stacks->by_tid, (u32)stack->tid, stack);
}

/* pthread_create() maps a stack without access, and then opens all of it but the guard. */
static int note_mmap(struct mem_stacks *stacks, const struct perf_record_mmap2 *mmap)
{
	struct mem_stack *stack = u64_table__get_ptr(&stacks->mapped, mmap->tid);

	if (!stack && !mmap->prot) {
		stack = zalloc(sizeof(*stack));
		if (!stack || u64_table__set_ptr(&stacks->mapped, mmap->tid, stack)) {
			free(stack);
			return -ENOMEM;
		}
	}

	if (!stack || strcmp(mmap->filename, "//anon"))
		return 0;

	if (!mmap->prot) {
		*stack = (struct mem_stack) { mmap->start, .end = mmap->start + mmap->len };
	} else if (!stack->pid && mmap->start - stack->start - 1 < MAX_GUARD &&
		   mmap->start < stack->end) {
		stack->start = mmap->start;
		stack->end = min(stack->end, (u64)(mmap->start + mmap->len));
		stack->pid = mmap->pid;
	}
	return 0;
}

int mem_stacks__note_event(struct mem_stacks *stacks, const union perf_event *event, u64 time)
{
	const struct perf_record_fork *fork = &event->fork;
	struct mem_stack *stack, model;

	switch (event->header.type) {
	case PERF_RECORD_MMAP2:
		return note_mmap(stacks, &event->mmap2);
	case PERF_RECORD_FORK:
		stack = u64_table__get_ptr(&stacks->mapped, fork->ptid);
		if (!stack || stack->pid != (pid_t)fork->pid)
			return 0;

		model = *stack;
		model.tid = fork->tid;
		model.since = time;
		model.is_whole = true;
		*stack = (struct mem_stack) { .pid = 0 };
		return add_stack(stacks, &model);
	case PERF_RECORD_EXIT:
		stack = u64_table__get_ptr(&stacks->by_tid, fork->tid);
		if (stack)
			stack->until = min(stack->until, time);
		return 0;
	default:
		return 0;
	}
}

int mem_stacks__note_pointer(struct mem_stacks *stacks, struct mem_task *task, u64 sp, u64 time)
{
	struct mem_stack *stack = u64_table__get_ptr(&stacks->by_tid, (u32)task->tid);
	struct maps *maps = thread__maps(task->thread);
	struct map *map, *guard;
	int err = 0;

	task->has_stack = true;
	if (task->tid == task->pid || (stack && stack->until > time))
		return 0;

	/* A coroutine's stack is somewhere in a heap, which has no guard. */
	map = maps__find(maps, sp);
	guard = map ? maps__find(maps, map__start(map) - 1) : NULL;
	if (guard && !map__prot(guard) && map__size(guard) <= MAX_GUARD) {
		struct mem_stack model = {
			.start	= map__start(map),
			.end	= map__end(map) - sp <= MAX_DEPTH ? map__end(map) : sp,
			.since	= time,
			.pid	= task->pid,
			.tid	= task->tid,
		};

		/* glibc gives the stack of a thread that has ended to the next one. */
		stack = u64_table__get_ptr(&stacks->by_start, model.start);
		if (stack && stack->is_whole && stack->pid == task->pid && sp < stack->end) {
			model.end = stack->end;
			model.is_whole = true;
		}
		err = add_stack(stacks, &model);
	}
	map__put(guard);
	map__put(map);
	return err;
}

const struct mem_stack *mem_stacks__find(const struct mem_stacks *stacks,
					 const struct mem_region *region, pid_t pid, u64 addr,
					 u64 time)
{
	const struct mem_stack *stack = u64_table__get_ptr(&stacks->by_start, region->start);

	while (stack && (stack->pid != pid || stack->since > time))
		stack = stack->earlier;
	return stack && time <= stack->until && addr < stack->end ? stack : NULL;
}

const struct mem_stack *mem_stacks__of(const struct mem_stacks *stacks, const struct mem_task *task,
				       u64 sp, u64 time)
{
	const struct mem_stack *stack = u64_table__get_ptr(&stacks->by_tid, (u32)task->tid);

	return stack && time <= stack->until && sp >= stack->start && sp < stack->end ?
	       stack : NULL;
}

void mem_stacks__exit(struct mem_stacks *stacks)
{
	u64_table__free_values(&stacks->mapped);
	u64_table__exit(&stacks->by_start);
	u64_table__exit(&stacks->by_tid);
	id_pool__exit(&stacks->all, NULL);
}
