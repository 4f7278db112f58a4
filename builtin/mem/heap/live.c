// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/rbtree.h>
#include <linux/zalloc.h>

#include "builtin/mem/heap/live.h"
#include "util/mem/heap.h"
#include "util/util.h"

struct block {
	struct rb_node	 node;
	struct heap_kept kept;
	bool		 sampled;
};

/* What is in one tree does not overlap, but a block can be inside a mapping. */
struct process {
	struct rb_root	blocks;
	struct rb_root	mappings;
	bool		followed;
};

enum { MOVES_MEMORY = 1, MOVES_FILE };

static u64 block__end(const struct block *block)
{
	return block->kept.entry.start + block->kept.entry.size;
}

/* The lowest block that overlaps a range. */
static struct block *tree__find(const struct rb_root *tree, u64 start, u64 end)
{
	struct block *found = NULL;

	for (struct rb_node *node = tree->rb_node; node;) {
		struct block *block = rb_entry(node, struct block, node);

		if (block__end(block) > start) {
			found = block;
			node = node->rb_left;
		} else {
			node = node->rb_right;
		}
	}
	return found && found->kept.entry.start < end ? found : NULL;
}

static bool block__less(struct rb_node *a, const struct rb_node *b)
{
	return rb_entry(a, struct block, node)->kept.entry.start <
	       rb_entry(b, struct block, node)->kept.entry.start;
}

static int tree__add(struct rb_root *tree, const struct heap_kept *kept, u64 start, u64 end,
		     u64 born)
{
	struct block *block;

	if (start >= end)
		return 0;

	block = zalloc(sizeof(*block));
	if (!block)
		return -ENOMEM;

	block->kept = *kept;
	block->kept.entry.start = start;
	block->kept.entry.size = end - start;
	block->kept.entry.born = born;
	rb_add(&block->node, tree, block__less);
	return 0;
}

static int retire(struct heap_live *live, struct rb_root *tree, struct block *block, u64 time)
{
	if (block->sampled && time > block->kept.entry.born) {
		if (realloc_array_as_needed(live->kept, live->room, live->nr_kept, NULL))
			return -ENOMEM;

		block->kept.entry.died = time;
		live->kept[live->nr_kept++] = block->kept;
	}
	rb_erase(&block->node, tree);
	free(block);
	return 0;
}

/* Ends what overlaps a range. With @split, what is left on either side begins anew. */
static int tree__clear(struct heap_live *live, struct rb_root *tree, u64 start, u64 end, u64 time,
		       bool split)
{
	struct block *block;
	int err = 0;

	while (!err && start < end && (block = tree__find(tree, start, end))) {
		struct heap_kept old = block->kept;
		u64 old_end = block__end(block);

		err = retire(live, tree, block, time);
		if (!err && split)
			err = tree__add(tree, &old, old.entry.start, start, time) ?:
			      tree__add(tree, &old, end, old_end, time);
	}
	return err;
}

static int tree__inherit(struct rb_root *tree, const struct rb_root *from, u32 pid, u64 time)
{
	for (struct rb_node *node = rb_first(from); node; node = rb_next(node)) {
		struct block *block = rb_entry(node, struct block, node);
		struct heap_kept kept = block->kept;

		kept.entry.pid = pid;
		if (tree__add(tree, &kept, kept.entry.start, block__end(block), time))
			return -ENOMEM;
	}
	return 0;
}

static struct process *find_process(struct heap_live *live, u32 pid)
{
	struct process *process = u64_table__get_ptr(&live->processes, pid);

	return process && process->followed ? process : NULL;
}

static int process__clear(struct heap_live *live, struct process *process, u64 time)
{
	return tree__clear(live, &process->blocks, 0, ~0ULL, time, false) ?:
	       tree__clear(live, &process->mappings, 0, ~0ULL, time, false);
}

int heap_live__follow(struct heap_live *live, u32 pid)
{
	struct process *process = u64_table__get_ptr(&live->processes, pid);

	if (!process) {
		process = zalloc(sizeof(*process));
		if (!process || u64_table__set_ptr(&live->processes, pid, process)) {
			free(process);
			return -ENOMEM;
		}
	}
	process->followed = true;
	return 0;
}

int heap_live__fork(struct heap_live *live, u32 parent, u32 pid, u64 time, bool wanted)
{
	struct process *from = find_process(live, parent), *process = find_process(live, pid);

	/* An earlier process had that ID. */
	if (process) {
		process->followed = false;
		if (process__clear(live, process, time))
			return -ENOMEM;
	}
	if (!from || !wanted)
		return 0;

	if (heap_live__follow(live, pid))
		return -ENOMEM;

	/* Just after the event, so that a reader has the child's maps by then. */
	process = find_process(live, pid);
	return tree__inherit(&process->blocks, &from->blocks, pid, time + 1) ?:
	       tree__inherit(&process->mappings, &from->mappings, pid, time + 1);
}

int heap_live__exec(struct heap_live *live, u32 pid, u64 time)
{
	struct process *process = find_process(live, pid);

	return process ? process__clear(live, process, time) : 0;
}

static int note_move(struct heap_live *live, struct process *process, const struct heap_call *call)
{
	struct block *old = tree__find(&process->mappings, call->addr, call->addr + 1);
	u64 what = old && old->kept.entry.is_file ? MOVES_FILE : MOVES_MEMORY;

	return u64_table__set_ptr(&live->moves, call->tid, u64_to_ptr(what));
}

int heap_live__call(struct heap_live *live, const struct heap_call *call)
{
	struct process *process = find_process(live, call->pid);
	u64 start = call->addr, end = start + call->size, time = call->time;
	u64 page_end = PERF_ALIGN(end, page_size);
	struct heap_kept kept = {
		.entry.pid	 = call->pid,
		.entry.tid	 = call->tid,
		.entry.alignment = call->alignment,
		.stack		 = call->stack,
	};
	struct block *block;

	if (!process)
		return 0;

	switch (call->kind) {
	case HEAP_FREE:
		block = tree__find(&process->blocks, start, start + 1);
		return block && block->kept.entry.born <= time ?
		       retire(live, &process->blocks, block, time) : 0;
	case HEAP_MALLOC:
	case HEAP_NEW:
		/* Any that is in the way was freed by a function that is not wrapped. */
		kept.entry.by = call->kind == HEAP_NEW ? MEM_BY_NEW : MEM_BY_MALLOC;
		return tree__clear(live, &process->blocks, start, end, time, false) ?:
		       tree__add(&process->blocks, &kept, start, end, time);
	case HEAP_MOVE:
		return note_move(live, process, call) ?:
		       tree__clear(live, &process->mappings, start, page_end, time, true);
	case HEAP_UNMAP:
		return tree__clear(live, &process->mappings, start, page_end, time, true);
	case HEAP_MAP:
	case HEAP_MAP_FILE:
	case HEAP_REMAP:
		kept.entry.by = MEM_BY_MMAP;
		kept.entry.is_file = call->kind != HEAP_REMAP ? call->kind == HEAP_MAP_FILE :
				     u64_table__get(&live->moves, call->tid) == MOVES_FILE;
		return tree__clear(live, &process->mappings, start, page_end, time, true) ?:
		       tree__add(&process->mappings, &kept, start, end, time);
	case HEAP_THREAD:
	case HEAP_STACK:
	default:
		return 0;
	}
}

void heap_live__sample(struct heap_live *live, u32 pid, u64 addr)
{
	struct process *process = find_process(live, pid);
	struct block *block;

	if (!process)
		return;

	block = tree__find(&process->blocks, addr, addr + 1) ?:
		tree__find(&process->mappings, addr, addr + 1);
	if (block)
		block->sampled = true;
}

int heap_live__end(struct heap_live *live, u64 time)
{
	struct u64_slot *slot;

	u64_table__for_each(&live->processes, slot) {
		if (process__clear(live, u64_to_ptr(slot->value), time))
			return -ENOMEM;
	}
	return 0;
}

void heap_live__exit(struct heap_live *live)
{
	/* Nothing is kept that ends before it began, so this cannot fail. */
	heap_live__end(live, 0);
	u64_table__free_values(&live->processes);
	u64_table__exit(&live->moves);
	zfree(&live->kept);
}
