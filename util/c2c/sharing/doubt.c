// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/sizes.h>

#include "c2c/sharing/contention.h"
#include "c2c/sharing/doubt.h"

/* So many lines tell well enough what the others are like. */
#define MAX_SEEN	SZ_64K
/* In shared data, a line's next sample is from its last thread at most so many times as often. */
#define OWN_PER_OTHER	4

/**
 * struct writer - What one instruction writes outside of all collisions, by timer
 * @time: on the lines that the judge has not looked at
 * @own: how often such a line's next sample is from the same thread
 * @others: how often it is from another, or the line was looked at and has no verdict
 * @tid: its first thread
 * @space: of that thread's first line
 * @low: its lowest line there
 * @high: and its highest
 * @between: the samples of other threads between those two
 */
struct writer {
	u64	time;
	u64	own;
	u64	others;
	pid_t	tid;
	u32	space;
	u64	low;
	u64	high;
	u64	between;
};

static int writer__add(struct writer *writer, struct u64_table *seen, const struct c2c_keys *keys,
		       const struct mem_sample *sample)
{
	struct c2c_key line = c2c_keys__block(keys, sample, keys->line_size);
	u64 key = line.id + line.space * GOLDEN_RATIO_64, last = u64_table__get(seen, key);
	pid_t tid = mem_sample__task(sample)->tid;

	if (!writer->time) {
		writer->tid = tid;
		writer->space = line.space;
		writer->low = line.id;
	}
	writer->time += mem_sample__cost(sample);
	writer->own += last == (u32)tid + 1ULL;
	writer->others += last && last != (u32)tid + 1ULL;

	if (line.space == writer->space && tid == writer->tid) {
		writer->low = min(writer->low, line.id);
		writer->high = max(writer->high, line.id);
	} else if (line.space == writer->space) {
		writer->between += writer->low <= line.id && line.id <= writer->high;
	}
	return last || seen->nr < MAX_SEEN ? u64_table__add(seen, key, (u32)tid + 1ULL - last) : 0;
}

/* Data is cleared if each thread has its own range, or if its lines are seen to stay with one. */
static bool writer__is_in_doubt(const struct writer *writer)
{
	return writer->between && writer->own < C2C_ENOUGH_SAMPLES + OWN_PER_OTHER * writer->others;
}

double c2c_contention__doubt(struct c2c_contention *contention)
{
	const struct mem_log *log = contention->lines->log;
	struct c2c_model *model = &contention->model;
	struct writer *writers = calloc(log->by_time ? log->resolver->sites.nr + 1 : 1,
					sizeof(*writers));
	struct u64_table seen = { .nr = 0 };
	int err = writers ? 0 : -ENOMEM;
	u64 doubt = 0;

	mem_log__for_each(log, sample) {
		const struct c2c_stats *stats = &mem_sample__source(&sample)->stats;
		u64 cost = log->totals.time ? stats->time * mem_sample__cost(&sample) : 1;
		struct writer *writer = NULL;
		ssize_t position;
		bool is_undecided;

		if (err || mem_sample__is_touch(&sample) || !mem_sample__get(&sample, MEM_ADDR) ||
		    c2c_costs__find(&contention->costs, &sample))
			continue;

		position = c2c_ranking__find(&model->ranking, &sample);
		is_undecided = position > 0 && model->groups[position - 1].line->is_undecided;
		if (is_undecided || stats->tot_hitm)
			doubt += cost;

		if (log->by_time && c2c_stats__writes(stats))
			writer = &writers[mem_sample__get(&sample, MEM_SITE)];
		if (writer && position > 0)
			writer->others += is_undecided;
		else if (writer)
			err = writer__add(writer, &seen, contention->lines, &sample);
	}

	for (size_t i = 0; !err && log->by_time && i < log->resolver->sites.nr; i++)
		doubt += writer__is_in_doubt(&writers[i]) ? writers[i].time : 0;
	u64_table__exit(&seen);
	free(writers);
	return err ?: c2c_percent(doubt, log->totals.time ?: log->totals.nr_entries);
}
