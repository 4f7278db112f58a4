/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_C2C_DIFF_H
#define __PERF_C2C_DIFF_H

#include "c2c-identity.h"

/* Identities that belong together, in both recordings. */
struct c2c_diff_group {
	struct c2c_tally	 tally[C2C_NR_SIDES];
	struct c2c_estimate	 estimate[C2C_NR_SIDES];
	enum c2c_change		 change;
	/* Linked by ->next. The first has the highest count, and names the group. */
	struct c2c_identity	*members;
	size_t			 position;
};

struct c2c_diff {
	struct c2c_identities	 identities;
	struct c2c_test		 test;
	struct c2c_estimate	 totals[C2C_NR_SIDES];
	struct id_pool		 groups;	/* the largest change first */
	size_t			 changes[C2C_NR_CHANGES];
};

int c2c_diff__init(struct c2c_diff *diff, struct c2c_groups *groupings[C2C_NR_SIDES],
		   c2c_count_fn count, double tolerance);
void c2c_diff__exit(struct c2c_diff *diff);

/* NULL if the sample's identity counts on neither side. */
struct c2c_diff_group *c2c_diff__group_of(struct c2c_diff *diff, int side,
					  const struct mem_sample *sample);

#endif /* __PERF_C2C_DIFF_H */
