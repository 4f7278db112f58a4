/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Judges a group by its shared samples. How many of those there are depends on how long the
 * scheduler ran the threads side by side, so it is no measure of the program. Whether there
 * are any is, and so are the verdict and, within limits, all that was spent on the data.
 */
#ifndef __PERF_C2C_DIFF_OVERLAP_H
#define __PERF_C2C_DIFF_OVERLAP_H

#include "c2c/diff/diff.h"
#include "c2c/sharing/contention.h"

/* Revises each group's change, which is what c2c_test__judge() says of its shared samples. */
void c2c_overlap__judge(struct c2c_diff *diff);

enum c2c_overlap {
	C2C_OVERLAP_SEEN,
	/* Several threads use a hot, written line that was never seen shared. */
	C2C_OVERLAP_DOUBTFUL,
	/* And the other side has it as shared, or these threads hardly ever ran side by side. */
	C2C_OVERLAP_MISSED,
};

/* For a timer recording, by what the judge of sharing made of its hot lines. */
enum c2c_overlap c2c_overlap__check(struct c2c_diff *diff, int side,
				    const struct c2c_contention *contention);

#endif /* __PERF_C2C_DIFF_OVERLAP_H */
