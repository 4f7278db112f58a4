// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "builtin/mem/heap/live.h"
#include "builtin/mem/heap/sieve.h"
#include "util/event.h"
#include "util/mem/recording.h"
#include "util/symbol.h"
#include "util/util.h"

enum step_kind { STEP_SAMPLE, STEP_FORK, STEP_EXEC };

/* Something that the recording tells. The value is a sample's address, or a child's parent. */
struct step {
	u64		time;
	u64		value;
	u32		pid;
	enum step_kind	kind;
};

struct sieve {
	struct mem_recording	 rec;
	struct step		*steps;
	size_t			 nr_steps, steps_room, next_step;
	/* The addresses that were sampled, sorted. */
	u64			*addrs;
	size_t			 nr_addrs;
	/* The processes that have samples, and their ancestors. */
	struct u64_table	 wanted;
	struct u64_table	 stacks;
	struct heap_live	 live;
	u64			 until;
	u64			 seen;
};

static int add_step(const struct perf_tool *tool, struct step step)
{
	struct sieve *sieve = container_of(tool, struct sieve, rec.tool);

	if (realloc_array_as_needed(sieve->steps, sieve->steps_room, sieve->nr_steps, NULL))
		return -ENOMEM;

	sieve->steps[sieve->nr_steps++] = step;
	return 0;
}

static int begin(struct mem_recording *rec __maybe_unused)
{
	return 0;
}

static int note_sample(struct mem_recording *rec, const struct mem_access *access)
{
	const struct perf_sample *s = access->sample;

	if (!s->addr)
		return 0;
	return add_step(&rec->tool, (struct step) { s->time, s->addr, s->pid, STEP_SAMPLE });
}

static int note_task(const struct perf_tool *tool, union perf_event *event,
		     struct perf_sample *sample, struct machine *machine)
{
	struct step step = { .time = sample->time };
	u16 misc = event->header.misc;
	int err = 0;

	if (event->header.type == PERF_RECORD_COMM && misc & PERF_RECORD_MISC_COMM_EXEC) {
		step.kind = STEP_EXEC;
		step.pid = event->comm.pid;
		err = add_step(tool, step);
	} else if (event->header.type == PERF_RECORD_FORK && event->fork.pid != event->fork.ppid &&
		   !(misc & PERF_RECORD_MISC_FORK_EXEC)) {
		step.kind = STEP_FORK;
		step.pid = event->fork.pid;
		step.value = event->fork.ppid;
		err = add_step(tool, step);
	}
	return err ?: mem_recording__sideband(tool, event, sample, machine);
}

static int read_steps(struct sieve *sieve, const char *path)
{
	struct mem_recording *rec = &sieve->rec;
	int err;

	mem_recording__init(rec);
	rec->begin = begin;
	rec->sample = note_sample;
	rec->tool.comm = note_task;
	rec->tool.fork = note_task;
	rec->tool.no_warn = true;

	err = mem_recording__open(rec, path, /*force=*/true) ?: mem_recording__read(rec);
	mem_recording__exit(rec);
	symbol__exit();
	return err;
}

static int u64__cmp(const void *a, const void *b)
{
	return (*(const u64 *)a > *(const u64 *)b) - (*(const u64 *)a < *(const u64 *)b);
}

static int survey(struct sieve *sieve)
{
	size_t nr = 0;

	sieve->addrs = calloc(sieve->nr_steps + 1, sizeof(*sieve->addrs));
	if (!sieve->addrs)
		return -ENOMEM;

	for (size_t i = sieve->nr_steps; i--;) {
		const struct step *step = &sieve->steps[i];
		int err = 0;

		if (step->kind == STEP_SAMPLE) {
			sieve->addrs[nr++] = step->value;
			err = u64_table__add(&sieve->wanted, step->pid, 1);
		} else if (step->kind == STEP_FORK && u64_table__get(&sieve->wanted, step->pid)) {
			err = u64_table__add(&sieve->wanted, step->value, 1);
		}
		if (err)
			return err;
	}

	qsort(sieve->addrs, nr, sizeof(*sieve->addrs), u64__cmp);
	for (size_t i = 0; i < nr; i++) {
		if (!i || sieve->addrs[i] != sieve->addrs[i - 1])
			sieve->addrs[sieve->nr_addrs++] = sieve->addrs[i];
	}
	return 0;
}

static bool ever_sampled(const struct sieve *sieve, u64 start, u64 size)
{
	size_t low = 0, high = sieve->nr_addrs;

	while (low < high) {
		size_t mid = low + (high - low) / 2;

		if (sieve->addrs[mid] < start)
			low = mid + 1;
		else
			high = mid;
	}
	return low < sieve->nr_addrs && sieve->addrs[low] - start < size;
}

static int take_steps(struct sieve *sieve, u64 before)
{
	int err = 0;

	while (!err && sieve->next_step < sieve->nr_steps) {
		const struct step *step = &sieve->steps[sieve->next_step];

		if (step->time >= before)
			break;

		sieve->next_step++;
		if (step->kind == STEP_SAMPLE)
			heap_live__sample(&sieve->live, step->pid, step->value);
		else if (step->kind == STEP_EXEC)
			err = heap_live__exec(&sieve->live, step->pid, step->time);
		else
			err = heap_live__fork(&sieve->live, step->value, step->pid, step->time,
					      u64_table__get(&sieve->wanted, step->pid));
	}
	return err;
}

static int take_call(const struct heap_call *call, void *arg)
{
	struct sieve *sieve = arg;

	if (call->time >= sieve->until)
		return 0;

	/* This spares the time and memory of following most blocks. */
	sieve->seen += call->kind >= HEAP_MALLOC;
	if ((call->kind == HEAP_MALLOC || call->kind == HEAP_NEW) &&
	    !ever_sampled(sieve, call->addr, call->size))
		return 0;

	return take_steps(sieve, call->time) ?: heap_live__call(&sieve->live, call);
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

static int store(struct sieve *sieve, const char *path)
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
	err = err ?: mem_heap_stored__append(&stored, path);
	mem_heap_stored__exit(&stored);
	return err;
}

int heap_sieve(const char *path, struct heap_spool *spool, pid_t workload,
	       struct heap_tally *tally)
{
	struct sieve sieve = { .until = spool->until };
	int err = read_steps(&sieve, path) ?: survey(&sieve) ?:
		  heap_live__follow(&sieve.live, workload) ?:
		  heap_replay(spool, &sieve.stacks, take_call, &sieve) ?:
		  take_steps(&sieve, sieve.until) ?: heap_live__end(&sieve.live, sieve.until);

	heap_spool__close(spool);
	err = err ?: store(&sieve, path);
	*tally = (struct heap_tally) { sieve.seen, sieve.live.nr_kept };

	heap_live__exit(&sieve.live);
	u64_table__free_values(&sieve.stacks);
	u64_table__exit(&sieve.wanted);
	free(sieve.addrs);
	free(sieve.steps);
	return err;
}
