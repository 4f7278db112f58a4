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

/**
 * struct process - One process. What is in one tree does not overlap.
 * @blocks: of malloc() and new, which can be inside a mapping
 * @mappings: of mmap()
 * @name: of its program
 * @state: whether it reports its calls
 * @followed: it is of the workload
 * @is_spent: no more samples will come, so it has only the allocations that have had one
 */
struct process {
	struct rb_root	 blocks;
	struct rb_root	 mappings;
	struct heap_name name;
	enum heap_state	 state;
	bool		 followed;
	bool		 is_spent;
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

static bool tree__has_younger(const struct rb_root *tree, u64 start, u64 end, u64 time)
{
	struct block *block = tree__find(tree, start, end);

	while (block && block->kept.entry.born <= time)
		block = tree__find(tree, block__end(block), end);
	return block;
}

static void tree__drop_unsampled(struct rb_root *tree)
{
	for (struct rb_node *node = rb_first(tree), *next; node; node = next) {
		struct block *block = rb_entry(node, struct block, node);

		next = rb_next(node);
		if (!block->sampled) {
			rb_erase(node, tree);
			free(block);
		}
	}
}

static int tree__inherit(struct rb_root *tree, const struct block *block,
			 const struct heap_step *fork)
{
	struct heap_kept kept = block->kept;

	/* Just after the event, so that a reader has the child's maps by then. */
	kept.entry.pid = fork->child;
	return tree__add(tree, &kept, kept.entry.start, block__end(block), fork->time + 1);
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

static void process__spend(struct process *process)
{
	if (process->is_spent)
		return;

	process->is_spent = true;
	tree__drop_unsampled(&process->blocks);
	tree__drop_unsampled(&process->mappings);
}

/* A program that only executed another is not worth a message, so this waits for the last. */
static int process__end(struct heap_live *live, struct process *process, u32 pid, u64 time)
{
	if (process->followed && process->state == HEAP_NOT_LOADED)
		heap_omissions__add(&live->omissions, HEAP_NOT_LOADED, pid, &process->name);

	process->followed = false;
	return process__clear(live, process, time);
}

/* Of the blocks, a child gets only those that its samples will fall in. Mappings can move. */
static int process__inherit(struct process *child, const struct process *parent,
			    const struct heap_step *fork)
{
	const struct heap_step *sample;
	int err = 0;

	heap_future__for_each(&fork->future, sample) {
		struct block *block = tree__find(&parent->blocks, sample->addr, sample->addr + 1);

		if (!err && block && !tree__find(&child->blocks, sample->addr, sample->addr + 1))
			err = tree__inherit(&child->blocks, block, fork);
	}

	for (struct rb_node *node = rb_first(&parent->mappings); !err && node; node = rb_next(node))
		err = tree__inherit(&child->mappings, rb_entry(node, struct block, node), fork);
	return err;
}

static int take_fork(struct heap_live *live, struct process *parent, const struct heap_step *fork)
{
	struct process *child = find_process(live, fork->child);

	/* An earlier process had that ID. */
	if (child && process__end(live, child, fork->child, fork->time))
		return -ENOMEM;
	if (!parent)
		return 0;
	if (heap_live__follow(live, fork->child))
		return -ENOMEM;

	child = find_process(live, fork->child);
	child->name = parent->name;
	child->state = parent->state;
	child->is_spent = !fork->future.first;
	return child->is_spent ? 0 : process__inherit(child, parent, fork);
}

static void take_sample(struct process *process, u64 addr)
{
	struct block *block = tree__find(&process->blocks, addr, addr + 1) ?:
			      tree__find(&process->mappings, addr, addr + 1);

	if (block)
		block->sampled = true;
}

int heap_live__step(struct heap_live *live, const struct heap_step *step)
{
	struct process *process = find_process(live, step->pid);
	int err = step->kind == HEAP_STEP_FORK ? take_fork(live, process, step) : 0;

	if (err || !process)
		return err;

	if (step->kind == HEAP_STEP_SAMPLE) {
		take_sample(process, step->addr);
	} else if (step->kind == HEAP_STEP_EXEC) {
		process->name = step->name;
		process->state = HEAP_NOT_LOADED;
		process->is_spent = false;
		err = process__clear(live, process, step->time);
	}
	if (step->is_last)
		process__spend(process);
	return err;
}

/* Once the ends of blocks are not reported, nothing can be said of any block. */
static int take_state(struct heap_live *live, struct process *process, const struct heap_call *call)
{
	if (call->addr >= HEAP_NR_STATES)
		return 0;

	process->state = call->addr;
	if (process->state == HEAP_RECORDED)
		return 0;

	heap_omissions__add(&live->omissions, process->state, call->pid, &process->name);
	process->is_spent = true;
	return process__clear(live, process, call->time);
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
	case HEAP_STATE:
		return take_state(live, process, call);
	case HEAP_FREE:
		block = tree__find(&process->blocks, start, start + 1);
		return block && block->kept.entry.born <= time ?
		       retire(live, &process->blocks, block, time) : 0;
	case HEAP_MALLOC:
	case HEAP_NEW:
		/* Of two that overlap, the older was freed by a function that is not wrapped. */
		if (tree__has_younger(&process->blocks, start, end, time))
			return 0;

		kept.entry.by = call->kind == HEAP_NEW ? MEM_BY_NEW : MEM_BY_MALLOC;
		if (tree__clear(live, &process->blocks, start, end, time, false))
			return -ENOMEM;
		return process->is_spent ? 0 : tree__add(&process->blocks, &kept, start, end, time);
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
		if (tree__clear(live, &process->mappings, start, page_end, time, true))
			return -ENOMEM;
		return process->is_spent ? 0 :
		       tree__add(&process->mappings, &kept, start, end, time);
	case HEAP_THREAD:
	case HEAP_STACK:
	default:
		return 0;
	}
}

int heap_live__end(struct heap_live *live, u64 time)
{
	struct u64_slot *slot;

	u64_table__for_each(&live->processes, slot) {
		if (process__end(live, u64_to_ptr(slot->value), slot->key, time))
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
