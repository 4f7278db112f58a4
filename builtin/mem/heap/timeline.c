// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "builtin/mem/heap/timeline.h"
#include "util/event.h"
#include "util/mem/recording.h"
#include "util/symbol.h"
#include "util/util.h"

static int add_step(struct heap_timeline *timeline, const struct heap_step *step)
{
	if (realloc_array_as_needed(timeline->steps, timeline->room, timeline->nr, NULL))
		return -ENOMEM;

	timeline->steps[timeline->nr++] = *step;
	return 0;
}

static int begin(struct mem_recording *rec __maybe_unused)
{
	return 0;
}

static int note_sample(struct mem_recording *rec, const struct mem_access *access)
{
	const struct perf_sample *sample = access->sample;
	struct heap_step step = { sample->time, sample->pid, .kind = HEAP_STEP_SAMPLE };

	step.addr = sample->addr;
	return step.addr && !access->function->is_recorder ? add_step(rec->consumer, &step) : 0;
}

static int note_task(const struct perf_tool *tool, union perf_event *event,
		     struct perf_sample *sample, struct machine *machine)
{
	struct heap_timeline *timeline = container_of(tool, struct mem_recording, tool)->consumer;
	struct heap_step step = { .time = sample->time };
	u16 misc = event->header.misc;
	int err = 0;

	if (event->header.type == PERF_RECORD_COMM && misc & PERF_RECORD_MISC_COMM_EXEC) {
		step.kind = HEAP_STEP_EXEC;
		step.pid = event->comm.pid;
		scnprintf(step.name.text, sizeof(step.name.text), "%s", event->comm.comm);
		err = add_step(timeline, &step);
	} else if (event->header.type == PERF_RECORD_FORK && event->fork.pid != event->fork.ppid &&
		   !(misc & PERF_RECORD_MISC_FORK_EXEC)) {
		step.kind = HEAP_STEP_FORK;
		step.pid = event->fork.ppid;
		step.child = event->fork.pid;
		err = add_step(timeline, &step);
	}
	return err ?: mem_recording__sideband(tool, event, sample, machine);
}

static int read_steps(struct heap_timeline *timeline, const char *path)
{
	struct mem_recording rec;
	int err;

	mem_recording__init(&rec);
	rec.begin = begin;
	rec.sample = note_sample;
	rec.consumer = timeline;
	rec.wants_touches = true;
	rec.tool.comm = note_task;
	rec.tool.fork = note_task;
	rec.tool.no_warn = true;

	err = mem_recording__open(&rec, path, /*force=*/true) ?: mem_recording__read(&rec);
	mem_recording__exit(&rec);
	symbol__exit();
	return err;
}

static struct heap_future *findnew_future(struct u64_table *futures, u32 pid)
{
	struct heap_future *future = u64_table__get_ptr(futures, pid);

	if (!future) {
		future = zalloc(sizeof(*future));
		if (future && u64_table__set_ptr(futures, pid, future))
			zfree(&future);
	}
	return future;
}

/* A child's future becomes a stretch of its parent's, so no sample is in two lists. */
static void future__prepend(struct heap_future *future, struct heap_future more)
{
	if (!more.first)
		return;

	more.last->next = future->first;
	future->first = more.first;
	future->last = future->last ?: more.last;
}

/* Goes back from the end, with the future of each process at that time. */
static int look_ahead(struct heap_timeline *timeline)
{
	struct u64_table futures = { .nr = 0 };
	size_t left;

	for (left = timeline->nr; left; left--) {
		struct heap_step *step = &timeline->steps[left - 1];
		struct heap_future *future = findnew_future(&futures, step->pid), *child;

		if (!future)
			break;

		step->is_last = !future->first;
		if (step->kind == HEAP_STEP_SAMPLE) {
			future__prepend(future, (struct heap_future) { step, step });
		} else if (step->kind == HEAP_STEP_EXEC) {
			*future = (struct heap_future) { NULL, NULL };
		} else {
			child = findnew_future(&futures, step->child);
			if (!child)
				break;

			step->future = *child;
			future__prepend(future, *child);
			*child = (struct heap_future) { NULL, NULL };
		}
	}
	u64_table__free_values(&futures);
	return left ? -ENOMEM : 0;
}

static int u64__cmp(const void *a, const void *b)
{
	return (*(const u64 *)a > *(const u64 *)b) - (*(const u64 *)a < *(const u64 *)b);
}

static int list_addresses(struct heap_timeline *timeline)
{
	u64 *addrs = calloc(timeline->nr + 1, sizeof(*addrs));
	size_t nr = 0;

	if (!addrs)
		return -ENOMEM;

	for (size_t i = 0; i < timeline->nr; i++) {
		if (timeline->steps[i].kind == HEAP_STEP_SAMPLE)
			addrs[nr++] = timeline->steps[i].addr;
	}

	qsort(addrs, nr, sizeof(*addrs), u64__cmp);
	for (size_t i = 0; i < nr; i++) {
		if (!i || addrs[i] != addrs[i - 1])
			addrs[timeline->nr_addrs++] = addrs[i];
	}
	timeline->addrs = addrs;
	return 0;
}

int heap_timeline__read(struct heap_timeline *timeline, const char *path)
{
	return read_steps(timeline, path) ?: look_ahead(timeline) ?: list_addresses(timeline);
}

bool heap_timeline__has_sample(const struct heap_timeline *timeline, u64 start, u64 size)
{
	size_t low = 0, high = timeline->nr_addrs;

	while (low < high) {
		size_t mid = low + (high - low) / 2;

		if (timeline->addrs[mid] < start)
			low = mid + 1;
		else
			high = mid;
	}
	return low < timeline->nr_addrs && timeline->addrs[low] - start < size;
}

void heap_timeline__exit(struct heap_timeline *timeline)
{
	zfree(&timeline->steps);
	zfree(&timeline->addrs);
}
