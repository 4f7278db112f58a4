// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <math.h>

#include "c2c/diff/gate.h"
#include "c2c/findings.h"

/* Any program shares a line now and then. This part of a recording is worth a change. */
#define MIN_SHARE	0.01
/* Smaller ones are worth it if together they have this part. */
#define MIN_JOINT_SHARE	0.05
/* Any edit moves code and data, which changes a loop's speed by up to so many times. */
#define MIN_RATIO	1.25
/* Without repeated runs, these stand for how much a cost varies: any, and that of sharing. */
#define USUAL_SPREAD	1.5
#define SHARING_SPREAD	3.
/* An access to a contended line is up to so many times as slow as one to a private line. */
#define MAX_PENALTY	20.

/* One group in all the pairs that have it. */
struct history {
	struct c2c_series	cost;
	struct c2c_series	share;
	size_t			nr_found[C2C_NR_SIDES];
	size_t			last_pair;
};

/* How many samples are shared depends on the scheduler, so there all that is spent is the cost. */
static bool costs_all(const struct c2c_diff *diff, const struct c2c_diff_group *group)
{
	return diff->options.by_overlap || group->miss[C2C_BEFORE] || group->miss[C2C_AFTER];
}

static double cost_of(const struct c2c_diff *diff, const struct c2c_diff_group *group, int side)
{
	return costs_all(diff, group) ? group->spent[side] : group->estimate[side].events;
}

/* On the scale of a finding: of the CPU time, of the loads' latency, or else of the samples. */
static double share_of(const struct c2c_diff *diff, const struct c2c_diff_group *group, int side)
{
	const struct mem_log *log = diff->options.models[side]->log;

	if (log->by_time)
		return c2c_percent(group->estimate[side].events, log->totals.time) / 100;
	if (log->totals.time)
		return c2c_percent(group->tally[side].stats.time, log->totals.time) / 100;
	return c2c_percent(group->tally[side].stats.nr_entries, log->totals.nr_entries) / 100;
}

static bool is_shared(const struct c2c_diff *diff, const struct c2c_diff_group *group, int side)
{
	return diff->options.is_contention && c2c_diff_group__is_found(group, side) &&
	       !group->miss[side];
}

/* A group's name can differ between two pairs, as it is that of the member with most samples. */
static struct history *findnew_history(struct c2c_gate *gate, const struct c2c_diff_group *group)
{
	const struct c2c_identity *member = group->members;
	struct history *history = NULL;

	for (int is_adding = 0; is_adding < 2; is_adding++, member = group->members) {
		if (is_adding && !history)
			history = id_pool__new(&gate->histories, sizeof(*history));

		for (const char *name = group->name; name;) {
			u32 key = string_ids__getf(&gate->keys, "%s", name);
			struct history *known = u64_table__get_ptr(&gate->by_key, key);

			history = history ?: known;
			if (!key || (is_adding && !known &&
				     (!history || u64_table__set_ptr(&gate->by_key, key, history))))
				return NULL;

			for (name = NULL; member && !name; member = member->next)
				name = member->variable ? member->field ?: member->name : NULL;
		}
	}
	return history;
}

static void series__add(struct c2c_series *series, int side, double cost, bool is_same_run)
{
	if (is_same_run)
		series->costs[side][series->nr[side] - 1] += cost;
	else
		series->costs[side][series->nr[side]++] = cost;
}

static int add_group(struct c2c_gate *gate, const struct c2c_diff *diff,
		     const struct c2c_diff_group *group, const bool is_new[C2C_NR_SIDES])
{
	size_t pair = gate->nr_runs[C2C_BEFORE] + gate->nr_runs[C2C_AFTER];
	struct history *history = findnew_history(gate, group);

	if (!history)
		return -ENOMEM;

	/* What is one group in another pair may be two in this one. */
	for (int side = 0; side < C2C_NR_SIDES; side++) {
		bool is_same_run = history->last_pair == pair;

		if (!is_new[side])
			continue;

		series__add(&history->cost, side, cost_of(diff, group, side), is_same_run);
		series__add(&history->share, side, share_of(diff, group, side), is_same_run);
		history->nr_found[side] += !is_same_run && c2c_diff_group__is_found(group, side);
	}
	history->last_pair = pair;
	return 0;
}

static bool is_followed(const struct c2c_diff *diff, const struct c2c_diff_group *group)
{
	return diff->options.has_several_runs && group->position < C2C_JUDGED_LINES;
}

int c2c_gate__add(struct c2c_gate *gate, const struct c2c_diff *diff,
		  const bool is_new[C2C_NR_SIDES], bool is_blind)
{
	const struct c2c_diff_group *group;

	for (int side = 0; side < C2C_NR_SIDES; side++) {
		const struct mem_log *log = diff->options.models[side]->log;

		gate->nr_runs[side] += is_new[side] && !is_blind;
		if (!is_new[side] || !log->by_time)
			continue;

		series__add(&gate->time, side, log->totals.time, false);
		series__add(&gate->found_time, side,
			    c2c_findings__percent(diff->options.findings[side]) / 100 *
			    log->totals.time, false);
	}

	id_pool__for_each(&diff->groups, group) {
		if (!is_blind && is_followed(diff, group) && add_group(gate, diff, group, is_new))
			return -ENOMEM;
	}
	return 0;
}

static bool is_beyond_spread(struct c2c_ratio ratio, double tolerance)
{
	return ratio.low > 1 + tolerance && ratio.value >= MIN_RATIO;
}

/* With the highest penalty, the part of what was spent that the work itself takes. */
static double work_part(const struct c2c_diff_group *group, int side)
{
	double shared = fmin(group->estimate[side].events / (group->spent[side] ?: 1), 1);

	return 1 - shared + shared / MAX_PENALTY;
}

/* For one run a side: whether @side has more than two runs of one program could differ by. */
static bool has_more_at_once(const struct c2c_diff *diff, const struct c2c_diff_group *group,
			     int side)
{
	double ratio = c2c_ratio__of(group->ratio, side).value, spread = USUAL_SPREAD;
	bool counts_more = group->estimate[side].events > group->estimate[!side].events;

	if (!costs_all(diff, group))
		return group->change != C2C_SAME && counts_more;

	/* What sharing costs in one run is largely chance, so new sharing need only be no gain. */
	if (is_shared(diff, group, side) && !is_shared(diff, group, !side))
		return group->change != C2C_SAME && counts_more && ratio > 1 / MIN_RATIO;

	/* Threads that ran side by side for longer pay more for the same sharing. */
	if (is_shared(diff, group, side))
		spread = SHARING_SPREAD * fmax(work_part(group, !side) / work_part(group, side), 1);
	return c2c_diff_group__is_found(group, side) && group->change != C2C_SAME &&
	       ratio > fmax(spread, 1 + diff->test.tolerance);
}

/* Returns the side that is worse, or -1. */
static int judge_group(struct c2c_gate *gate, const struct c2c_diff *diff,
		       struct c2c_diff_group *group, const struct history *history)
{
	struct c2c_series own = {
		{ { cost_of(diff, group, C2C_BEFORE) }, { cost_of(diff, group, C2C_AFTER) } },
		{ 1, 1 },
	};
	const struct c2c_estimate *whole = diff->test.whole;
	double period = (whole[C2C_BEFORE].events + whole[C2C_AFTER].events + 1) /
			(whole[C2C_BEFORE].samples + whole[C2C_AFTER].samples + 1);

	group->ratio = c2c_series__ratio(history ? &history->cost : &own, period);
	for (int side = 0; side < C2C_NR_SIDES; side++) {
		group->nr_found[side] = history ? history->nr_found[side] :
						  c2c_diff_group__is_found(group, side);
		group->share[side] = history ? c2c_series__median(&history->share, side) :
					       share_of(diff, group, side);
		group->comes_and_goes |= history && group->nr_found[side] &&
					 group->nr_found[side] < gate->nr_runs[side];
	}
	group->comes_and_goes |= diff->options.is_repeat &&
				 !group->nr_found[C2C_BEFORE] != !group->nr_found[C2C_AFTER];

	for (int side = 0; !diff->options.is_repeat && side < C2C_NR_SIDES; side++) {
		if (history && 2 * group->nr_found[side] <= gate->nr_runs[side])
			continue;
		if (group->ratio.low ?
		    is_beyond_spread(c2c_ratio__of(group->ratio, side), diff->test.tolerance) :
		    has_more_at_once(diff, group, side))
			return side;
	}
	return -1;
}

static int side_with_more(const struct c2c_diff_group *group)
{
	return group->change == C2C_NEW || group->change == C2C_WORSE ? C2C_AFTER : C2C_BEFORE;
}

static void drop_negligible(struct c2c_diff *diff)
{
	double small[C2C_NR_SIDES] = { 0, 0 };
	struct c2c_diff_group *group;

	id_pool__for_each(&diff->groups, group) {
		group->is_negligible = diff->options.is_contention && group->change != C2C_SAME &&
				       group->share[side_with_more(group)] < MIN_SHARE;
		if (group->is_negligible)
			small[side_with_more(group)] += group->share[side_with_more(group)];
	}
	id_pool__for_each(&diff->groups, group) {
		group->is_negligible &= small[side_with_more(group)] < MIN_JOINT_SHARE;
		group->change = group->is_negligible ? C2C_SAME : group->change;
	}
}

static void judge_time(const struct c2c_gate *gate, struct c2c_diff *diff)
{
	double tolerance = diff->test.tolerance, growth, found;
	struct c2c_time_change *time = &diff->time;
	const struct c2c_diff_group *group;
	bool is_erratic = diff->options.is_repeat;
	struct c2c_ratio ratio;

	time->ratio = c2c_series__ratio(&gate->time, 1);
	time->side = time->ratio.value > 1 ? C2C_AFTER : C2C_BEFORE;
	for (int side = 0; side < C2C_NR_SIDES; side++)
		time->medians[side] = c2c_series__median(&gate->time, side);

	/* Sharing that comes and goes makes the middle run a fast or a slow one by chance. */
	id_pool__for_each(&diff->groups, group)
		is_erratic |= group->comes_and_goes && group->change == C2C_SAME &&
			      fmax(group->share[C2C_BEFORE], group->share[C2C_AFTER]) >
			      MIN_JOINT_SHARE;

	ratio = c2c_ratio__of(time->ratio, time->side);
	time->is_proven = !diff->options.is_repeat &&
			  (ratio.low ? is_beyond_spread(ratio, tolerance) :
				       ratio.value > fmax(SHARING_SPREAD, 1 + tolerance) &&
				       !is_erratic);
	time->is_large = time->is_proven ||
			 (ratio.value >= fmax(USUAL_SPREAD, 1 + tolerance) && !is_erratic);

	growth = time->medians[time->side] - time->medians[!time->side];
	found = c2c_series__median(&gate->found_time, time->side) -
		c2c_series__median(&gate->found_time, !time->side);
	time->is_in_findings = 2 * found >= growth;
}

int c2c_gate__judge(struct c2c_gate *gate, struct c2c_diff *diff)
{
	static const enum c2c_change changes[C2C_NR_SIDES][2] = {
		[C2C_BEFORE] = { C2C_GONE, C2C_BETTER }, [C2C_AFTER] = { C2C_NEW, C2C_WORSE },
	};
	struct c2c_diff_group *group;

	id_pool__for_each(&diff->groups, group) {
		const struct history *history = NULL;
		int side;

		if (is_followed(diff, group)) {
			history = findnew_history(gate, group);
			if (!history)
				return -ENOMEM;
		}

		side = judge_group(gate, diff, group, history);
		if (side < 0 || (diff->options.has_several_runs && !history))
			group->change = C2C_SAME;
		else
			group->change = changes[side][history ? !!group->nr_found[!side] :
								!!group->estimate[!side].samples];
	}

	drop_negligible(diff);
	id_pool__for_each(&diff->groups, group)
		diff->changes[group->change]++;
	judge_time(gate, diff);
	return 0;
}

void c2c_gate__exit(struct c2c_gate *gate)
{
	id_pool__exit(&gate->histories, NULL);
	string_ids__exit(&gate->keys);
	u64_table__exit(&gate->by_key);
}
