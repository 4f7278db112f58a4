// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <sys/mman.h>

#include "c2c/diff/overlap.h"
#include "map.h"

/* Any program shares a line now and then. This part of a recording is worth a change. */
#define MIN_SHARE	0.01
/* An access to a contended line is up to so many times as slow as one to a private line. */
#define MAX_PENALTY	20.
/* The same contention costs up to so many times as much on another pair of CPUs. */
#define MAX_PLACEMENT	3.
/* Threads hardly overlap if fewer than one sample in so many follows another thread's closely. */
#define MIN_OVERLAP	20
/* So many lines can be hot, each with at least its share of the time. */
#define HOT_LINES	20

static double share_of(const struct c2c_diff *diff, const struct c2c_diff_group *group, int side)
{
	u64 whole = diff->options.models[side]->log->total_period;

	return whole ? group->spent[side] / whole : 0;
}

static bool is_shared(const struct c2c_diff_group *group, int side)
{
	return group->estimate[side].samples >= C2C_MIN_CHANGE_SAMPLES &&
	       group->sharing[side] != C2C_SHARING_NONE;
}

/* With the highest penalty, the part of what was spent that the work itself takes. */
static double work_part(const struct c2c_diff_group *group, int side)
{
	double shared = group->estimate[side].events / group->spent[side];

	return 1 - shared + shared / MAX_PENALTY;
}

/* Whether @side spent more on the data than a longer overlap and other CPUs can explain. */
static bool costs_more(const struct c2c_diff *diff, const struct c2c_diff_group *group, int side)
{
	double overlap = fmax(work_part(group, !side) / work_part(group, side), 1);

	return group->spent[side] >
	       group->spent[!side] * overlap * fmax(MAX_PLACEMENT, 1 + diff->test.tolerance);
}

static bool only_is_false(const struct c2c_diff_group *group, int side)
{
	return c2c_sharing__has_false(group->sharing[side]) &&
	       group->sharing[!side] == C2C_SHARING_TRUE;
}

enum c2c_change c2c_overlap__judge(const struct c2c_diff *diff, const struct c2c_diff_group *group,
				   enum c2c_change counted)
{
	int more = counted == C2C_NEW || counted == C2C_WORSE ? C2C_AFTER : C2C_BEFORE;

	if (!is_shared(group, C2C_BEFORE) || !is_shared(group, C2C_AFTER))
		return share_of(diff, group, more) >= MIN_SHARE ? counted : C2C_SAME;

	for (int side = C2C_AFTER; side >= C2C_BEFORE; side--) {
		if (share_of(diff, group, side) < MIN_SHARE)
			continue;
		if (only_is_false(group, side) ||
		    (counted != C2C_SAME && side == more && costs_more(diff, group, side)))
			return side == C2C_AFTER ? C2C_WORSE : C2C_BETTER;
	}
	return C2C_SAME;
}

static bool hardly_overlaps(const struct mem_log *log)
{
	u64 samples = 0, close = 0, last_time = 0, last_cpu = 0;
	pid_t last_tid = 0;

	mem_log__for_each(log, sample) {
		u64 time = mem_sample__get(&sample, MEM_TIME);
		u64 cpu = mem_sample__get(&sample, MEM_CPU);
		pid_t tid = mem_sample__task(&sample)->tid;

		close += samples++ && tid != last_tid && cpu != last_cpu &&
			 time - last_time <= 2 * mem_sample__cost(&sample);
		last_time = time;
		last_cpu = cpu;
		last_tid = tid;
	}
	return close < max_t(u64, samples / MIN_OVERLAP, C2C_MIN_CHANGE_SAMPLES);
}

struct line_use {
	const struct mem_task	*first;
	u64			 by_first, by_others, writes, shared;
};

static void line_use__add(struct line_use *use, const struct mem_sample *sample)
{
	const struct c2c_stats *stats = &mem_sample__source(sample)->stats;
	const struct mem_task *task = mem_sample__task(sample);
	struct map *map = mem_sample__region(sample)->map;

	use->first = use->first ?: task;
	if (task->pid != use->first->pid && !(map && (map__flags(map) & MAP_SHARED)))
		return;

	use->by_first += task->tid == use->first->tid;
	use->by_others += task->tid != use->first->tid;
	use->writes += stats->store || stats->locks || stats->updates;
	use->shared += stats->shared;
}

int c2c_overlap__is_missed(struct c2c_keys *lines)
{
	struct c2c_limits limits = { .top = HOT_LINES, .min_share = 1. / HOT_LINES };
	struct line_use uses[HOT_LINES] = { { NULL } };
	struct c2c_ranking ranking;
	int ret;

	if (!lines->log->by_time || !hardly_overlaps(lines->log))
		return 0;

	ret = c2c_ranking__init(&ranking, lines, c2c_stats__time, &limits);
	mem_log__for_each(lines->log, sample) {
		ssize_t position = ret ? 0 : c2c_ranking__find(&ranking, &sample);

		if (position > 0)
			line_use__add(&uses[position - 1], &sample);
	}

	for (const struct line_use *use = uses; !ret && use < uses + ranking.nr; use++)
		ret = min(use->by_first, use->by_others) >= C2C_MIN_CHANGE_SAMPLES && use->writes &&
		      use->shared < C2C_MIN_CHANGE_SAMPLES;
	c2c_ranking__exit(&ranking);
	return ret;
}
