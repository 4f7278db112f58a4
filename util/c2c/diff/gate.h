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
 * struct c2c_gate - The runs so far. All zeroes is an empty one.
 * @histories: one for each group that some pair has
 * @keys: the names and fields that those are known by
 * @by_key: the histories again
 * @time: all CPU time, by timer
 * @found_time: the part of that which is in findings
 * @nr_runs: of each side, that could have shown a group's change
 */
struct c2c_gate {
	struct id_pool		histories;
	struct string_ids	keys;
	struct u64_table	by_key;
	struct c2c_series	time;
	struct c2c_series	found_time;
	size_t			nr_runs[C2C_NR_SIDES];
};

/*
 * Adds the runs of the sides that @is_new is set for. Of a pair that @is_blind only the CPU time
 * counts. Returns 0 or -ENOMEM.
 */
int c2c_gate__add(struct c2c_gate *gate, const struct c2c_diff *diff,
		  const bool is_new[C2C_NR_SIDES], bool is_blind);
/* Sets the changes of @diff, which is one of those that were added, by all of them. */
int c2c_gate__judge(struct c2c_gate *gate, struct c2c_diff *diff);
void c2c_gate__exit(struct c2c_gate *gate);

#endif /* __PERF_C2C_DIFF_GATE_H */
