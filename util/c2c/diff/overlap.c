// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "c2c/diff/join.h"
#include "c2c/diff/overlap.h"

/* Any program shares a line now and then. This part of a recording is worth a change. */
#define MIN_SHARE	0.01
/* Smaller ones are worth it if together they have this part. */
#define MIN_JOINT_SHARE	0.05
/* An access to a contended line is up to so many times as slow as one to a private line. */
#define MAX_PENALTY	20.
/* The same contention costs up to so many times as much on another pair of CPUs. */
#define MAX_PLACEMENT	3.
/* A line with this part of the time is hot. */
#define HOT_SHARE	0.05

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

static bool is_shared_on_other_side(struct c2c_diff *diff, int side, const struct c2c_group *line)
{
	const struct c2c_access *access;

	id_pool__for_each(&line->accesses, access) {
		const struct c2c_diff_group *group = c2c_stats__writes(&access->tally->stats) ?
			c2c_diff__group_of(diff, side, &access->first) : NULL;

		if (group && is_shared(group, !side))
			return true;
	}
	return false;
}

enum c2c_overlap c2c_overlap__check(struct c2c_diff *diff, int side,
				    const struct c2c_contention *contention)
{
	const struct c2c_model *model = &contention->model;
	enum c2c_overlap overlap = C2C_OVERLAP_SEEN;

	for (size_t i = 0; i < model->ranking.nr && model->log->by_time; i++) {
		const struct c2c_group *line = &model->groups[i];

		if (line->tally.stats.time < HOT_SHARE * model->log->totals.time ||
		    !c2c_contention__took_turns(contention, line->line))
			continue;
		if (contention->runs.hardly_overlap || is_shared_on_other_side(diff, side, line))
			return C2C_OVERLAP_MISSED;
		overlap = C2C_OVERLAP_DOUBTFUL;
	}
	return overlap;
}
