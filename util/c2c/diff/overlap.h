/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Judges a group by its shared samples. How many of those there are depends on how long the
 * scheduler ran the threads side by side, so it is no measure of the program. Whether there
 * are any is, and so are the verdict and, within limits, all that was spent on the data.
 */
#ifndef __PERF_C2C_DIFF_OVERLAP_H
#define __PERF_C2C_DIFF_OVERLAP_H

#include "c2c/diff/diff.h"

/* @counted is what c2c_test__judge() says of the shared samples. */
enum c2c_change c2c_overlap__judge(const struct c2c_diff *diff, const struct c2c_diff_group *group,
				   enum c2c_change counted);

/*
 * Whether a timer's threads, though on CPUs of their own, hardly ran side by side, and a hot
 * line that several of them use and write was never seen shared. Returns -ENOMEM too.
 */
int c2c_overlap__is_missed(struct c2c_keys *lines);

#endif /* __PERF_C2C_DIFF_OVERLAP_H */
