// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <linux/bitops.h>

#include "c2c/diff/gate.h"
#include "c2c/findings.h"

/* Any program shares a line now and then. A group with less of a recording does not count. */
#define MIN_SHARE	0.01
/* Such small groups do count if together they have this much. */
#define MIN_JOINT_SHARE	0.05
/* Any edit moves code and data, which changes a loop's speed by up to so many times. */
#define MIN_RATIO	1.25
/* Without repeated runs, two runs of one program are taken to differ by up to so many times. */
#define USUAL_SPREAD	1.5
/* The same for what sharing costs, which depends on the CPUs that the threads happen to get. */
#define SHARING_SPREAD	3.
/* A program that runs for a fixed time spends about as much with new sharing as without it. */
#define ABOUT_AS_MUCH	0.9
/* An access to a contended line is up to so many times as slow as one to a private line. */
#define MAX_PENALTY	20.

/**
 * struct history - One group in all the pairs that have it
 * @cost: in each run
 * @share: likewise
 * @nr_found: in how many it is shared or misses
 * @runs: a bit for each run that has been added
 * @last_pair: the number of the pair that added a run of each side last
 */
struct history {
	struct c2c_series	cost;
	struct c2c_series	share;
	size_t			nr_found[C2C_NR_SIDES];
	u64			runs[C2C_NR_SIDES];
	size_t			last_pair[C2C_NR_SIDES];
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

/* Finds the history that has @name, or else gives the name to *@history if that is set. */
static int match_name(struct c2c_gate *gate, const char *name, struct history **history)
{
	u32 key = string_ids__getf(&gate->keys, "%s", name);
	struct history *known = u64_table__get_ptr(&gate->by_key, key);

	if (!key)
		return -ENOMEM;

	*history = *history ?: known;
	return known || !*history ? 0 : u64_table__set_ptr(&gate->by_key, key, *history);
}

/* A group is named for its member with the most samples, which can differ between two pairs. */
static int match_group(struct c2c_gate *gate, const struct c2c_diff_group *group,
		       struct history **history)
{
	int err = match_name(gate, group->name, history);

	for (const struct c2c_identity *m = group->members; !err && m; m = m->next) {
		if (m->variable && (m->field || m->name))
			err = match_name(gate, m->field ?: m->name, history);
	}
	return err;
}

static struct history *findnew_history(struct c2c_gate *gate, const struct c2c_diff_group *group)
{
	struct history *history = NULL;

	if (match_group(gate, group, &history))
		return NULL;

	history = history ?: id_pool__new(&gate->histories, sizeof(*history));
	return history && !match_group(gate, group, &history) ? history : NULL;
}

static void series__add(struct c2c_series *series, int side, double cost, bool is_same_run)
{
	if (is_same_run)
		series->costs[side][series->nr[side] - 1] += cost;
	else
		series->costs[side][series->nr[side]++] = cost;
}

static int add_group(struct c2c_gate *gate, const struct c2c_diff *diff,
		     const struct c2c_diff_group *group, const size_t runs[C2C_NR_SIDES])
{
	struct history *history = findnew_history(gate, group);

	if (!history)
		return -ENOMEM;

	for (int side = 0; side < C2C_NR_SIDES; side++) {
		/* What is one group in another pair may be two in this one. */
		bool is_same_run = history->last_pair[side] == gate->nr_pairs;

		if (!is_same_run && (history->runs[side] & BIT_ULL(runs[side])))
			continue;

		series__add(&history->cost, side, cost_of(diff, group, side), is_same_run);
		series__add(&history->share, side, share_of(diff, group, side), is_same_run);
		history->nr_found[side] += !is_same_run && c2c_diff_group__is_found(group, side);
		history->runs[side] |= BIT_ULL(runs[side]);
		history->last_pair[side] = gate->nr_pairs;
	}
	return 0;
}

static bool is_followed(const struct c2c_diff *diff, const struct c2c_diff_group *group)
{
	return diff->options.has_several_runs && group->position < C2C_JUDGED_LINES;
}

static void add_pair(struct c2c_gate *gate, const struct c2c_diff *diff)
{
	const struct c2c_estimate *whole = diff->test.whole;
	struct c2c_pair *pair = &gate->pairs[gate->nr_pairs];
	const struct c2c_diff_group *group;
	double amounts[C2C_NR_SIDES];

	for (int side = 0; side < C2C_NR_SIDES; side++) {
		const struct mem_log *log = diff->options.models[side]->log;

		amounts[side] = 1 + (log->by_time ? c2c_diff__time(diff, side) :
						    diff->totals[side].events);
	}

	*pair = (struct c2c_pair) { gate->nr_pairs++, 0, amounts[C2C_AFTER] / amounts[C2C_BEFORE] };
	id_pool__for_each(&diff->groups, group)
		pair->nr_groups += group->estimate[C2C_BEFORE].events +
				   group->estimate[C2C_AFTER].events >
				   MIN_JOINT_SHARE * (whole[C2C_BEFORE].events +
						      whole[C2C_AFTER].events);
	if (diff->sight != C2C_SEES_ALL)
		pair->nr_groups = -1;
}

int c2c_gate__add(struct c2c_gate *gate, const struct c2c_diff *diff,
		  const size_t runs[C2C_NR_SIDES])
{
	const struct c2c_diff_group *group;

	add_pair(gate, diff);
	for (int side = 0; diff->sight != C2C_SEES_NOTHING && side < C2C_NR_SIDES; side++) {
		const struct mem_log *log = diff->options.models[side]->log;

		if (diff->sight == C2C_SEES_ALL)
			gate->seeing_runs[side] |= BIT_ULL(runs[side]);
		if (!log->by_time || (gate->timed_runs[side] & BIT_ULL(runs[side])))
			continue;

		gate->timed_runs[side] |= BIT_ULL(runs[side]);
		series__add(&gate->time, side, c2c_diff__time(diff, side), false);
		series__add(&gate->unjudged_time, side,
			    diff->options.unjudged[side] * log->totals.time, false);
		series__add(&gate->found_time, side,
			    c2c_findings__percent(diff->options.findings[side]) / 100 *
			    log->totals.time, false);
	}

	id_pool__for_each(&diff->groups, group) {
		if (diff->sight == C2C_SEES_ALL && is_followed(diff, group) &&
		    add_group(gate, diff, group, runs))
			return -ENOMEM;
	}
	return 0;
}

static bool is_beyond_spread(struct c2c_ratio ratio, double tolerance)
{
	return ratio.low > 1 + tolerance && ratio.value >= MIN_RATIO;
}

/* The least part of what was spent on a group that it would cost without any sharing. */
static double work_part(const struct c2c_diff_group *group, int side)
{
	double shared = fmin(group->estimate[side].events / (group->spent[side] ?: 1), 1);

	return 1 - shared + shared / MAX_PENALTY;
}

/* For one run a side: whether @side has more than two runs of one program could differ by. */
static bool is_beyond_assumed_spread(const struct c2c_diff *diff,
				     const struct c2c_diff_group *group, int side)
{
	double ratio = c2c_ratio__of(group->ratio, side).value, spread = USUAL_SPREAD;
	bool counts_more = group->estimate[side].events > group->estimate[!side].events;

	if (!costs_all(diff, group))
		return group->change != C2C_SAME && counts_more;

	/* What sharing costs in one run is largely chance, so new sharing need only be no gain. */
	if (is_shared(diff, group, side) && !is_shared(diff, group, !side))
		return group->change != C2C_SAME && counts_more && ratio > ABOUT_AS_MUCH;

	/* Threads that ran side by side for longer pay more for the same sharing. */
	if (is_shared(diff, group, side))
		spread = SHARING_SPREAD * fmax(work_part(group, !side) / work_part(group, side), 1);
	return c2c_diff_group__is_found(group, side) && group->change != C2C_SAME &&
	       ratio > fmax(spread, 1 + diff->test.tolerance);
}

/* Returns the side that is worse, or -1. */
static int judge_group(const struct c2c_diff *diff, struct c2c_diff_group *group,
		       const struct history *history)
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
					 group->nr_found[side] < diff->nr_runs[side];
	}
	group->comes_and_goes |= diff->options.is_repeat &&
				 !group->nr_found[C2C_BEFORE] != !group->nr_found[C2C_AFTER];

	for (int side = 0; !diff->options.is_repeat && side < C2C_NR_SIDES; side++) {
		/* Misses near the cache's size are named in some runs only, but cost in all. */
		bool is_borne_out = group->miss[side] && diff->time.side == side &&
				    diff->time.ratio.low &&
				    is_beyond_spread(c2c_ratio__of(diff->time.ratio, side),
						     diff->test.tolerance);

		/* A pair in which neither side has the group is missing from its costs. */
		if (history && !is_borne_out && 5 * group->nr_found[side] < 4 * diff->nr_runs[side])
			continue;
		if (group->ratio.low ?
		    is_beyond_spread(c2c_ratio__of(group->ratio, side), diff->test.tolerance) :
		    is_beyond_assumed_spread(diff, group, side))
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

/* Sharing that comes and goes makes the middle run a fast or a slow one by chance. */
static double erratic_cost(const struct c2c_diff_group *group, const struct history *history)
{
	double most = 0;

	for (int side = 0; history && side < C2C_NR_SIDES; side++) {
		for (size_t i = 0; i < history->cost.nr[side]; i++)
			most = fmax(most, history->cost.costs[side][i]);
	}
	return group->comes_and_goes && group->change == C2C_SAME ? most : 0;
}

static double growth_of(const struct c2c_series *series, int side)
{
	return c2c_series__median(series, side) - c2c_series__median(series, !side);
}

static bool is_in_changes(const struct c2c_diff *diff, int side)
{
	const struct c2c_diff_group *group;
	double sum = 0;

	id_pool__for_each(&diff->groups, group) {
		if (group->change != C2C_SAME && side_with_more(group) == side)
			sum += cost_of(diff, group, side) - cost_of(diff, group, !side);
	}
	return sum > 0 && 2 * sum >= c2c_diff__time(diff, side) - c2c_diff__time(diff, !side);
}

static void judge_time(const struct c2c_gate *gate, struct c2c_diff *diff, double erratic)
{
	struct c2c_time_change *time = &diff->time;
	struct c2c_ratio ratio = c2c_ratio__of(time->ratio, time->side);
	double tolerance = diff->test.tolerance, growth = growth_of(&gate->time, time->side);
	/* Growth where sharing could not be judged may be new sharing, so it gets less room. */
	double room = 2 * growth_of(&gate->unjudged_time, time->side) >= growth ? MIN_RATIO :
										  USUAL_SPREAD;

	for (int side = 0; side < C2C_NR_SIDES; side++)
		time->medians[side] = c2c_series__median(&gate->time, side);

	time->is_large = ratio.value >= fmax(room, 1 + tolerance) && (!erratic || growth > erratic);
	time->is_proven = ratio.low ? is_beyond_spread(ratio, tolerance) :
				      time->is_large && ratio.value > SHARING_SPREAD &&
				      diff->sight == C2C_SEES_ALL && !diff->options.is_repeat;
	time->is_large |= time->is_proven;
	time->is_in_findings = 2 * growth_of(&gate->found_time, time->side) >= growth;
	time->is_in_changes = is_in_changes(diff, time->side);
}

static enum c2c_outcome outcome_of(const struct c2c_diff *diff)
{
	bool has_grown = diff->time.is_large && diff->time.side == C2C_AFTER;

	if (has_grown && diff->time.is_proven)
		return C2C_REGRESSED;
	if (diff->sight != C2C_SEES_ALL)
		return C2C_CANNOT_TELL;
	if (diff->changes[C2C_NEW] || diff->changes[C2C_WORSE])
		return C2C_REGRESSED;
	return has_grown ? C2C_CANNOT_TELL : C2C_PASSES;
}

int c2c_gate__judge(struct c2c_gate *gate, struct c2c_diff *diff)
{
	static const enum c2c_change changes[C2C_NR_SIDES][2] = {
		[C2C_BEFORE] = { C2C_GONE, C2C_BETTER }, [C2C_AFTER] = { C2C_NEW, C2C_WORSE },
	};
	struct c2c_diff_group *group;
	double erratic = 0;

	for (int side = 0; side < C2C_NR_SIDES; side++)
		diff->nr_runs[side] = hweight64(gate->seeing_runs[side]);
	diff->time.ratio = c2c_series__ratio(&gate->time, 1);
	diff->time.side = diff->time.ratio.value > 1 ? C2C_AFTER : C2C_BEFORE;

	id_pool__for_each(&diff->groups, group) {
		const struct history *history = NULL;
		int side;

		if (is_followed(diff, group)) {
			history = findnew_history(gate, group);
			if (!history)
				return -ENOMEM;
		}

		side = judge_group(diff, group, history);
		if (side < 0 || (diff->options.has_several_runs && !history))
			group->change = C2C_SAME;
		else
			group->change = changes[side][history ? !!group->nr_found[!side] :
								!!group->estimate[!side].samples];
		erratic += erratic_cost(group, history);
	}

	drop_negligible(diff);
	id_pool__for_each(&diff->groups, group)
		diff->changes[group->change]++;
	judge_time(gate, diff, erratic);
	diff->outcome = outcome_of(diff);
	return 0;
}

/* The scheduler blinds some runs and not others, and alignment makes sharing come and go. */
bool c2c_gate__is_unsettled(const struct c2c_gate *gate, const struct c2c_diff *diff)
{
	const struct c2c_diff_group *group;

	if (diff->outcome == C2C_PASSES)
		return false;
	if (diff->sight != C2C_SEES_ALL)
		return diff->outcome == C2C_CANNOT_TELL && gate->nr_blind < gate->nr_pairs;

	id_pool__for_each(&diff->groups, group) {
		if (group->comes_and_goes &&
		    fmax(group->share[C2C_BEFORE], group->share[C2C_AFTER]) >= MIN_JOINT_SHARE)
			return true;
	}
	return false;
}

static int pair_cmp(const void *left, const void *right)
{
	const struct c2c_pair *a = left, *b = right;

	return b->nr_groups - a->nr_groups ?: (a->ratio > b->ratio) - (a->ratio < b->ratio) ?:
	       (int)(a->number - b->number);
}

/* Of two that are equally near the middle it takes the larger change, whichever way that goes. */
size_t c2c_gate__typical_pair(struct c2c_gate *gate)
{
	const struct c2c_pair *pairs = gate->pairs, *low, *high;
	size_t nr_seeing = 0, nr_best = 0;

	qsort(gate->pairs, gate->nr_pairs, sizeof(*pairs), pair_cmp);
	while (nr_seeing < gate->nr_pairs && pairs[nr_seeing].nr_groups >= 0)
		nr_seeing++;
	while (nr_best < nr_seeing && pairs[nr_best].nr_groups == pairs->nr_groups)
		nr_best++;

	gate->nr_blind = gate->nr_pairs - nr_seeing;
	if (nr_seeing < C2C_MIN_RUNS && gate->nr_blind >= nr_seeing)
		return pairs[gate->nr_pairs - 1].number;

	low = &pairs[(nr_best - 1) / 2];
	high = &pairs[nr_best / 2];
	return (low->ratio * high->ratio < 1 ? low : high)->number;
}

void c2c_gate__exit(struct c2c_gate *gate)
{
	id_pool__exit(&gate->histories, NULL);
	string_ids__exit(&gate->keys);
	u64_table__exit(&gate->by_key);
}
