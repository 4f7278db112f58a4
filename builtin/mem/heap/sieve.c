// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "builtin/mem/heap/live.h"
#include "builtin/mem/heap/nursery.h"
#include "builtin/mem/heap/sieve.h"
#include "util/util.h"

struct sieve {
	struct heap_timeline	timeline;
	size_t			next_step;
	struct u64_table	stacks;
	struct heap_nursery	nursery;
	struct heap_live	live;
	u64			until;
	u64			seen;
};

static int take_steps(struct sieve *sieve, u64 before)
{
	const struct heap_timeline *timeline = &sieve->timeline;
	int err = 0;

	while (!err && sieve->next_step < timeline->nr &&
	       timeline->steps[sieve->next_step].time < before) {
		const struct heap_step *step = &timeline->steps[sieve->next_step++];

		if (step->kind == HEAP_STEP_SAMPLE)
			err = heap_nursery__pass_near(&sieve->nursery, step->pid, step->addr);
		else
			err = heap_nursery__pass_all(&sieve->nursery);
		err = err ?: heap_live__step(&sieve->live, step);
	}
	return err;
}

static int follow_call(const struct heap_call *call, void *arg)
{
	struct sieve *sieve = arg;

	/* This spares the time and memory of following most blocks that live long. */
	if ((call->kind == HEAP_MALLOC || call->kind == HEAP_NEW) &&
	    !heap_timeline__has_sample(&sieve->timeline, call->addr, call->size))
		return 0;
	return heap_live__call(&sieve->live, call);
}

static int take_call(const struct heap_call *call, void *arg)
{
	struct sieve *sieve = arg;

	if (call->time >= sieve->until)
		return 0;

	sieve->seen += call->kind >= HEAP_MALLOC;
	return take_steps(sieve, call->time) ?: heap_nursery__add(&sieve->nursery, call);
}

/* Allocations with one stack share its frames. */
static int add_frames(struct mem_heap_stored *stored, size_t *room, struct heap_stack *stack,
		      struct mem_heap_entry *entry)
{
	if (!stack)
		return 0;

	if (!stack->stored) {
		if (realloc_array_as_needed(stored->frames, *room,
					    (size_t)stored->nr_frames + stack->nr, NULL))
			return -ENOMEM;

		memcpy(stored->frames + stored->nr_frames, stack->frames, stack->nr * sizeof(u64));
		stored->nr_frames += stack->nr;
		stack->stored = stored->nr_frames;
	}
	entry->first_frame = stack->stored - stack->nr;
	entry->nr_frames = stack->nr;
	return 0;
}

static int store(struct sieve *sieve, int fd)
{
	struct mem_heap_stored stored = { .until = sieve->until };
	size_t room = 0;
	int err = 0;

	stored.nr_entries = sieve->live.nr_kept;
	stored.entries = calloc(stored.nr_entries + 1, sizeof(*stored.entries));
	if (!stored.entries)
		return -ENOMEM;

	for (size_t i = 0; !err && i < stored.nr_entries; i++) {
		const struct heap_kept *kept = &sieve->live.kept[i];

		stored.entries[i] = kept->entry;
		err = add_frames(&stored, &room, u64_table__get_ptr(&sieve->stacks, kept->stack),
				 &stored.entries[i]);
	}
	err = err ?: mem_heap_stored__append(&stored, fd);
	mem_heap_stored__exit(&stored);
	return err;
}

int heap_sieve(const char *path, int fd, struct heap_spool *spool, pid_t workload,
	       struct heap_tally *tally)
{
	struct sieve sieve = { .until = spool->until };
	int err = heap_timeline__read(&sieve.timeline, path) ?:
		  heap_nursery__init(&sieve.nursery, follow_call, &sieve) ?:
		  heap_live__follow(&sieve.live, workload) ?:
		  heap_replay(spool, &sieve.stacks, take_call, &sieve) ?:
		  take_steps(&sieve, sieve.until) ?: heap_live__end(&sieve.live, sieve.until);

	heap_spool__close(spool);
	err = err ?: store(&sieve, fd);
	*tally = (struct heap_tally) { sieve.seen, sieve.live.nr_kept, sieve.live.omissions };

	heap_live__exit(&sieve.live);
	heap_nursery__exit(&sieve.nursery);
	u64_table__free_values(&sieve.stacks);
	heap_timeline__exit(&sieve.timeline);
	return err;
}
