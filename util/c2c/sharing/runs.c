// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/zalloc.h>

#include "c2c/sharing/runs.h"
#include "mem/log.h"
#include "util.h"

/* Of samples that come at random, one in twenty is this many mean gaps after the one before. */
#define LONG_GAP	3
/* A thread that starts another, or waits for it, changes places fewer times than this. */
#define MIN_CHANGES	4
/* Threads hardly overlap if fewer than one sample in so many closely follows another CPU's. */
#define MIN_OVERLAP	20

struct c2c_thread_runs {
	struct c2c_spans	spans;
	u64			first_time;
	u64			last_time;
	u64			nr_gaps;
	u64			nr_single_periods;	/* gaps that miss no timer sample */
	bool			has_sample;
};

int c2c_spans__add(struct c2c_spans *spans, struct c2c_span span, u64 reach)
{
	while (spans->nr && span.start - min(span.start, reach) <= spans->all[spans->nr - 1].end) {
		reach = 0;
		spans->nr--;
		span.start = min(span.start, spans->all[spans->nr].start);
		span.end = max(span.end, spans->all[spans->nr].end);
	}
	if (realloc_array_as_needed(spans->all, spans->alloc, spans->nr, NULL))
		return -ENOMEM;

	spans->all[spans->nr++] = span;
	return 0;
}

const struct c2c_span *c2c_spans__find(const struct c2c_spans *spans, u64 time)
{
	size_t low = 0, high = spans->nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (spans->all[middle].end < time)
			low = middle + 1;
		else
			high = middle;
	}
	return low < spans->nr && spans->all[low].start <= time ? &spans->all[low] : NULL;
}

/* The samples without an address show that a thread ran too, so both lists are read. */
struct merge {
	struct mem_sample lost;
	struct mem_sample access;
};

static struct merge merge__start(const struct mem_log *log)
{
	return (struct merge) { { log, log->all, 0 }, { log, log->blocks, 0 } };
}

static bool merge__next(struct merge *merge, struct mem_sample *sample)
{
	struct mem_sample *from = &merge->access;

	while (from->block && mem_sample__is_touch(from))
		mem_sample__next(from);

	if (merge->lost.block != merge->lost.log->blocks &&
	    (!from->block ||
	     mem_sample__get(&merge->lost, MEM_TIME) < mem_sample__get(from, MEM_TIME)))
		from = &merge->lost;
	if (!from->block)
		return false;

	*sample = *from;
	mem_sample__next(from);
	return true;
}

static void measure_gaps(struct c2c_runs *runs, const struct mem_log *log)
{
	struct merge merge = merge__start(log);
	u64 changes[2] = { 0, 0 }, last_time = 0;
	const struct mem_task *last = NULL;
	struct mem_sample sample;
	u32 last_cpu = 0;

	while (merge__next(&merge, &sample)) {
		const struct mem_task *task = mem_sample__task(&sample);
		struct c2c_thread_runs *thread = &runs->threads[task->id];
		u64 time = mem_sample__get(&sample, MEM_TIME);
		u32 cpu = mem_sample__get(&sample, MEM_CPU);

		thread->nr_gaps += thread->has_sample;
		thread->nr_single_periods += log->by_time && thread->has_sample &&
			2 * (time - thread->last_time) < 3 * mem_sample__cost(&sample);
		thread->first_time = thread->has_sample ? thread->first_time : time;
		thread->last_time = time;
		thread->has_sample = true;
		if (cpu == (u32)-1 || time == (u64)-1)
			continue;

		if (last && task->tid != last->tid && time - last_time < C2C_LONGEST_TURN)
			changes[cpu != last_cpu]++;
		last = task;
		last_time = time;
		last_cpu = cpu;
	}

	runs->hardly_overlap = changes[true] < MIN_CHANGES + log->totals.nr_entries / MIN_OVERLAP;
	if (!last && (log->totals.load || log->totals.store))
		runs->sight = C2C_SIGHT_NO_CPU;
	else if (changes[false] >= MIN_CHANGES + 2 * changes[true])
		runs->sight = C2C_SIGHT_ONE_CPU;
	else if (log->by_time && 4 * log->total_period > C2C_LONGEST_TURN * log->totals.nr_entries)
		runs->sight = C2C_SIGHT_TOO_SLOW;
}

/* A gap that is longer than this is not what the thread's samples have while it runs. */
static u64 longest_gap(const struct c2c_thread_runs *thread, const struct mem_sample *sample)
{
	const struct c2c_stats *totals = &sample->log->totals;
	u64 gap = LONG_GAP * ((thread->last_time - thread->first_time) / (thread->nr_gaps ?: 1));

	/* Samples by count come in bursts, and no scheduler gives so short a turn. */
	gap = max_t(u64, gap, NSEC_PER_MSEC);

	/* A busy thread gets every tick of the timer, unless one finds it in the kernel. */
	if (2 * thread->nr_single_periods > thread->nr_gaps)
		gap = 5 * mem_sample__cost(sample) / 2;

	/* HITMs show collisions by themselves, however seldom they are sampled. */
	return totals->tot_hitm || totals->tot_peer ? gap : min_t(u64, gap, C2C_LONGEST_TURN);
}

int c2c_runs__init(struct c2c_runs *runs, const struct mem_log *log)
{
	struct merge merge = merge__start(log);
	struct mem_sample sample;
	int err = 0;

	*runs = (struct c2c_runs) { .sight = C2C_SIGHT_CLEAR };
	runs->threads = calloc(log->resolver->tasks.nr + 1, sizeof(*runs->threads));
	if (!runs->threads)
		return -ENOMEM;

	runs->nr_threads = log->resolver->tasks.nr;
	measure_gaps(runs, log);
	while (!err && merge__next(&merge, &sample)) {
		struct c2c_thread_runs *thread = &runs->threads[mem_sample__get(&sample, MEM_TASK)];
		u64 time = mem_sample__get(&sample, MEM_TIME);

		err = c2c_spans__add(&thread->spans, (struct c2c_span) { time, time },
				     longest_gap(thread, &sample));
	}
	return err;
}

void c2c_runs__exit(struct c2c_runs *runs)
{
	while (runs->nr_threads)
		free(runs->threads[--runs->nr_threads].spans.all);
	zfree(&runs->threads);
}

struct c2c_span c2c_runs__life(const struct mem_sample *sample)
{
	const struct mem_task *task = mem_sample__task(sample);

	return (struct c2c_span) { task->born, task->died ?: ~0ULL };
}

struct c2c_span c2c_runs__find(const struct c2c_runs *runs, const struct mem_sample *sample)
{
	const struct mem_task *task = mem_sample__task(sample);
	const struct c2c_thread_runs *thread = &runs->threads[task->id];
	u64 time = mem_sample__get(sample, MEM_TIME);
	const struct c2c_span *span = c2c_spans__find(&thread->spans, time);

	/* A brief thread has too few samples for a run, and no time to wait for its turn. */
	if (thread->nr_gaps < LONG_GAP && task->born && task->died >= time &&
	    task->died - task->born < C2C_LONGEST_TURN)
		return c2c_runs__life(sample);
	return span ? *span : (struct c2c_span) { time, time };
}
