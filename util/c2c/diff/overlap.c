// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <sys/mman.h>

#include "c2c/diff/overlap.h"
#include "map.h"

/* Any program shares a line now and then. This part of a recording is worth a change. */
#define MIN_SHARE	0.01
/* Smaller ones are worth it if together they have this part. */
#define MIN_JOINT_SHARE	0.05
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

static int side_with_more(const struct c2c_diff_group *group)
{
	return group->change == C2C_NEW || group->change == C2C_WORSE ? C2C_AFTER : C2C_BEFORE;
}

static bool is_shared_on_both(const struct c2c_diff_group *group)
{
	return is_shared(group, C2C_BEFORE) && is_shared(group, C2C_AFTER);
}

/* @small is, for each side, the share of the small groups that only it has as shared. */
static enum c2c_change judge(const struct c2c_diff *diff, const struct c2c_diff_group *group,
			     const double *small)
{
	enum c2c_change counted = group->change;
	int more = side_with_more(group);

	if (!is_shared_on_both(group))
		return share_of(diff, group, more) >= MIN_SHARE || small[more] >= MIN_JOINT_SHARE ?
		       counted : C2C_SAME;

	for (int side = C2C_AFTER; side >= C2C_BEFORE; side--) {
		if (share_of(diff, group, side) < MIN_SHARE)
			continue;
		if (only_is_false(group, side) ||
		    (counted != C2C_SAME && side == more && costs_more(diff, group, side)))
			return side == C2C_AFTER ? C2C_WORSE : C2C_BETTER;
	}
	return C2C_SAME;
}

void c2c_overlap__judge(struct c2c_diff *diff)
{
	double small[C2C_NR_SIDES] = { 0, 0 };
	struct c2c_diff_group *group;

	id_pool__for_each(&diff->groups, group) {
		double share = share_of(diff, group, side_with_more(group));

		if (group->change != C2C_SAME && !is_shared_on_both(group) && share < MIN_SHARE)
			small[side_with_more(group)] += share;
	}
	id_pool__for_each(&diff->groups, group)
		group->change = judge(diff, group, small);
}

static bool hardly_overlaps(const struct mem_log *log)
{
	u64 samples = 0, close = 0, last_time = 0, last_cpu = 0;
	pid_t last_tid = 0;

	mem_log__for_each(log, sample) {
		u64 time = mem_sample__get(&sample, MEM_TIME);
		u64 cpu = mem_sample__get(&sample, MEM_CPU);
		pid_t tid = mem_sample__task(&sample)->tid;

		if (mem_sample__is_touch(&sample))
			continue;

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
	struct mem_sample	 write;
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
	if ((stats->store || stats->locks || stats->updates) && !use->writes++)
		use->write = *sample;
	use->shared += stats->shared;
}

static int judge_line(struct c2c_diff *diff, int side, const struct line_use *use)
{
	const struct c2c_diff_group *group;

	if (min(use->by_first, use->by_others) < C2C_MIN_CHANGE_SAMPLES || !use->writes ||
	    use->shared >= C2C_MIN_CHANGE_SAMPLES)
		return C2C_OVERLAP_SEEN;

	group = c2c_diff__group_of(diff, side, &use->write);
	return (group && is_shared(group, !side)) || hardly_overlaps(use->write.log) ?
	       C2C_OVERLAP_MISSED : C2C_OVERLAP_DOUBTFUL;
}

int c2c_overlap__check(struct c2c_diff *diff, int side, struct c2c_keys *lines)
{
	struct c2c_limits limits = { .top = HOT_LINES, .min_share = 1. / HOT_LINES };
	struct line_use uses[HOT_LINES] = { { .first = NULL } };
	struct c2c_ranking ranking;
	int ret;

	if (!lines->log->by_time)
		return C2C_OVERLAP_SEEN;

	ret = c2c_ranking__init(&ranking, lines, c2c_stats__time, &limits);
	mem_log__for_each(lines->log, sample) {
		ssize_t position = ret ? 0 : c2c_ranking__find(&ranking, &sample);

		if (position > 0 && !mem_sample__region(&sample)->is_recorder)
			line_use__add(&uses[position - 1], &sample);
	}

	for (size_t i = 0; ret >= 0 && ret < C2C_OVERLAP_MISSED && i < ranking.nr; i++)
		ret = max(ret, judge_line(diff, side, &uses[i]));
	c2c_ranking__exit(&ranking);
	return ret;
}
