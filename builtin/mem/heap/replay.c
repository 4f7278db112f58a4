// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <internal/lib.h>
#include <linux/kernel.h>

#include "builtin/mem/heap/replay.h"
#include "util/util.h"

struct extent {
	struct heap_batch batch;
	u64		  offset;
};

/* A chunk that is being read. */
struct cursor {
	struct heap_call call;
	u32		 next;
	u32		 nr_words;
	u64		 words[];
};

struct replay {
	const struct heap_spool	*spool;
	struct u64_table	*stacks;
	struct extent		*extents;
	size_t			 nr_extents, extents_room;
	/* A binary heap, with the earliest call on top. */
	struct cursor		**cursors;
	size_t			 nr_cursors, cursors_room;
};

static int extent__cmp(const void *a, const void *b)
{
	const struct extent *x = a, *y = b;

	return (x->batch.time > y->batch.time) - (x->batch.time < y->batch.time);
}

static int list_extents(struct replay *replay)
{
	for (u64 offset = 0; offset < replay->spool->size;) {
		struct extent *extent;

		if (realloc_array_as_needed(replay->extents, replay->extents_room,
					    replay->nr_extents, NULL))
			return -ENOMEM;

		extent = &replay->extents[replay->nr_extents++];
		if (preadn(replay->spool->fd, &extent->batch, sizeof(extent->batch), offset) <= 0)
			return -EIO;

		extent->offset = offset + sizeof(extent->batch);
		offset = extent->offset + extent->batch.nr_words * sizeof(u64);
	}
	if (replay->nr_extents)
		qsort(replay->extents, replay->nr_extents, sizeof(*replay->extents), extent__cmp);
	return 0;
}

static int add_stack(struct u64_table *stacks, u64 hash, const u64 *frames, u32 nr)
{
	struct heap_stack *stack;

	if (u64_table__get(stacks, hash))
		return 0;

	stack = calloc(1, sizeof(*stack) + nr * sizeof(*frames));
	if (!stack || u64_table__set_ptr(stacks, hash, stack)) {
		free(stack);
		return -ENOMEM;
	}
	stack->nr = nr;
	memcpy(stack->frames, frames, nr * sizeof(*frames));
	return 0;
}

/* Moves to the next call. Returns 1, or 0 at the end, or -ENOMEM. */
static int cursor__advance(struct cursor *cursor, struct u64_table *stacks)
{
	struct heap_call *call = &cursor->call;

	while (cursor->next < cursor->nr_words) {
		const u64 *word = cursor->words + cursor->next;
		u64 kind = HEAP_TAG(*word), value = HEAP_VALUE(*word), shift;
		u64 length = kind == HEAP_THREAD ? 1 : kind == HEAP_STACK ? 2 + value :
			     kind <= HEAP_FREE ? 2 : kind < HEAP_MALLOC ? 3 : 4;

		if (kind > HEAP_REMAP || length > cursor->nr_words - cursor->next)
			break;

		cursor->next += length;
		if (kind == HEAP_THREAD) {
			call->tid = value;
		} else if (kind == HEAP_STACK) {
			if (add_stack(stacks, word[1], word + 2, value))
				return -ENOMEM;
		} else {
			shift = length > 2 ? HEAP_TAG(word[2]) - 1 : ~0ULL;
			call->kind = kind;
			call->addr = value;
			call->time = word[1];
			call->size = length > 2 ? HEAP_VALUE(word[2]) : 0;
			call->alignment = shift < 32 ? 1U << shift : 0;
			call->stack = length > 3 ? word[3] : 0;
			return 1;
		}
	}
	return 0;
}

/* Puts @cursor where it belongs, given that place @i is vacant. */
static void settle(struct replay *replay, struct cursor *cursor, size_t i)
{
	struct cursor **all = replay->cursors;

	for (; i && all[(i - 1) / 2]->call.time > cursor->call.time; i = (i - 1) / 2)
		all[i] = all[(i - 1) / 2];

	for (size_t child; (child = 2 * i + 1) < replay->nr_cursors; i = child) {
		child += child + 1 < replay->nr_cursors &&
			 all[child + 1]->call.time < all[child]->call.time;
		if (all[child]->call.time >= cursor->call.time)
			break;
		all[i] = all[child];
	}
	all[i] = cursor;
}

static int open_extent(struct replay *replay, const struct extent *extent)
{
	size_t size = extent->batch.nr_words * sizeof(u64);
	struct cursor *cursor;
	int ret = -EIO;

	if (realloc_array_as_needed(replay->cursors, replay->cursors_room, replay->nr_cursors,
				    NULL))
		return -ENOMEM;

	cursor = calloc(1, sizeof(*cursor) + size);
	if (!cursor)
		return -ENOMEM;

	cursor->call.pid = extent->batch.pid;
	cursor->nr_words = extent->batch.nr_words;
	if (preadn(replay->spool->fd, cursor->words, size, extent->offset) > 0)
		ret = cursor__advance(cursor, replay->stacks);

	if (ret > 0)
		settle(replay, cursor, replay->nr_cursors++);
	else
		free(cursor);
	return min(ret, 0);
}

static int advance_top(struct replay *replay)
{
	struct cursor *top = replay->cursors[0];
	int ret = cursor__advance(top, replay->stacks);

	if (ret <= 0) {
		struct cursor *last = replay->cursors[--replay->nr_cursors];

		if (replay->nr_cursors)
			settle(replay, last, 0);
		free(top);
	} else {
		settle(replay, top, 0);
	}
	return min(ret, 0);
}

int heap_replay(struct heap_spool *spool, struct u64_table *stacks,
		int (*fn)(const struct heap_call *call, void *arg), void *arg)
{
	struct replay replay = { .spool = spool, .stacks = stacks };
	int err = list_extents(&replay);
	size_t next = 0;

	while (!err && (replay.nr_cursors || next < replay.nr_extents)) {
		struct heap_call *call = replay.nr_cursors ? &replay.cursors[0]->call : NULL;

		if (next < replay.nr_extents &&
		    (!call || replay.extents[next].batch.time <= call->time)) {
			err = open_extent(&replay, &replay.extents[next++]);
		} else {
			call->time = heap_clock__to_time(&spool->clock, call->time);
			err = fn(call, arg) ?: advance_top(&replay);
		}
	}

	while (replay.nr_cursors)
		free(replay.cursors[--replay.nr_cursors]);
	free(replay.cursors);
	free(replay.extents);
	return err;
}
