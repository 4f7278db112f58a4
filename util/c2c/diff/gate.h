/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides what has changed, from one pair of recordings or from several. Cost decides between
 * better and worse, by one rule for both directions. And time does not vanish: if all CPU time has
 * changed a lot, that is said whether or not a finding accounts for it.
 */
#ifndef __PERF_C2C_DIFF_GATE_H
#define __PERF_C2C_DIFF_GATE_H

#include "c2c/diff/diff.h"

/**
 * struct c2c_pair - A run of each side, as they were compared
 * @number: from 0, in the order of adding
 * @nr_groups: how many large ones it has, or -1 if it could not see them
 * @ratio: of its whole cost
 */
struct c2c_pair {
	size_t	number;
	int	nr_groups;
	double	ratio;
};

/**
 * struct c2c_gate - The runs so far. All zeroes is an empty one.
 * @pairs: those that have been added
 * @nr_pairs: how many
 * @nr_blind: how many of them could not see, once the typical one has been chosen
 * @histories: one for each group that some pair has
 * @keys: the names and fields that those are known by
 * @by_key: the histories again
 * @time: all CPU time, by timer
 * @found_time: the part of that which is in findings
 * @unjudged_time: the part in which sharing could not be judged
 * @timed_runs: a bit for each run that is in those three
 * @seeing_runs: a bit for each that could have shown a group's change
 */
struct c2c_gate {
	struct c2c_pair		pairs[C2C_MAX_RUNS];
	size_t			nr_pairs;
	size_t			nr_blind;
	struct id_pool		histories;
	struct string_ids	keys;
	struct u64_table	by_key;
	struct c2c_series	time;
	struct c2c_series	found_time;
	struct c2c_series	unjudged_time;
	u64			timed_runs[C2C_NR_SIDES];
	u64			seeing_runs[C2C_NR_SIDES];
};

/* @runs has the number of each side's run, which may be in several pairs. Returns 0 or -ENOMEM. */
int c2c_gate__add(struct c2c_gate *gate, const struct c2c_diff *diff,
		  const size_t runs[C2C_NR_SIDES]);
/* The pair to show: the middle one of those with the most groups, or a blind one if too few see. */
size_t c2c_gate__typical_pair(struct c2c_gate *gate);
/*
 * Sets the changes and the outcome of @diff, which is one of those that were added, by all of them.
 */
int c2c_gate__judge(struct c2c_gate *gate, struct c2c_diff *diff);
/* Whether @diff, once judged, does not pass for a reason that more runs could show to be chance. */
bool c2c_gate__is_unsettled(const struct c2c_gate *gate, const struct c2c_diff *diff);
void c2c_gate__exit(struct c2c_gate *gate);

#endif /* __PERF_C2C_DIFF_GATE_H */
