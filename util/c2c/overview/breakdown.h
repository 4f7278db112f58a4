/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the groups of a diff are made of, in one of its recordings. It is summed from each
 * group's own samples: a line can hold several groups, and a group can span many lines.
 */
#ifndef __PERF_C2C_OVERVIEW_BREAKDOWN_H
#define __PERF_C2C_OVERVIEW_BREAKDOWN_H

#include "c2c/diff/diff.h"

/**
 * struct c2c_piece - The samples of one instruction on one field or object
 * @site: the instruction
 * @name: of the data, or NULL. Allocations with the same name count as one.
 * @name_id: the same for all pieces with that name
 * @tally: of all those samples. Its count is how many of them the diff counts.
 * @id: its number in order of appearance
 */
struct c2c_piece {
	const struct mem_site	*site;
	const char		*name;
	u32			 name_id;
	struct c2c_tally	 tally;
	size_t			 id;
};

/**
 * struct c2c_breakdown - One group of a diff, on one side. All zeroes is an empty one.
 * @pieces: the most counted first
 * @counted: the sum of theirs
 * @listed: its counted samples, by position in the ranking of that recording's model
 * @blocks: the lines, or the like, that have any of those, listed or not
 * @pieces_by_key: the pieces again
 */
struct c2c_breakdown {
	struct id_pool		pieces;
	u64			counted;
	struct u64_table	listed;
	struct u64_table	blocks;
	struct u64_table	pieces_by_key;
};

/* Fills in @breakdowns[i] for @groups[i]. Returns 0 or -ENOMEM. */
int c2c_breakdowns__fill(struct c2c_breakdown *breakdowns, struct c2c_diff_group **groups,
			 size_t nr, struct c2c_diff *diff, int side, struct c2c_model *model);
void c2c_breakdown__exit(struct c2c_breakdown *breakdown);

#endif /* __PERF_C2C_OVERVIEW_BREAKDOWN_H */
