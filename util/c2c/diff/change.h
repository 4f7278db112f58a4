/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Is a difference between two recordings more than sampling noise? Sum each side's samples
 * into a c2c_estimate, and give both to c2c_test__judge().
 */
#ifndef __PERF_C2C_DIFF_CHANGE_H
#define __PERF_C2C_DIFF_CHANGE_H

#include <stddef.h>
#include <linux/types.h>

enum { C2C_BEFORE, C2C_AFTER, C2C_NR_SIDES };

enum c2c_change {
	C2C_SAME,
	C2C_GONE,
	C2C_BETTER,
	C2C_WORSE,
	C2C_NEW,
	C2C_NR_CHANGES,
};

extern const char * const c2c_change_names[C2C_NR_CHANGES];

/**
 * struct c2c_estimate - How many events there were, from samples that stand for a period each
 * @samples: how many
 * @events: the sum of the periods
 * @variance: the sum of their squares
 */
struct c2c_estimate {
	u64	samples;
	double	events;
	double	variance;
};

static inline void c2c_estimate__add(struct c2c_estimate *estimate, u64 period)
{
	estimate->samples++;
	estimate->events += period;
	estimate->variance += (double)period * period;
}

/* Fewer samples than this, on both sides together, are never taken as a change. */
#define C2C_MIN_CHANGE_SAMPLES 5

/**
 * struct c2c_test - What holds for all groups of one diff
 * @whole: over each recording, to give the period for a side without samples
 * @nr_tests: how many groups are judged
 * @tolerance: a change of at most this part is none
 */
struct c2c_test {
	struct c2c_estimate	whole[C2C_NR_SIDES];
	size_t			nr_tests;
	double			tolerance;
};

enum c2c_change c2c_test__judge(const struct c2c_test *test,
				const struct c2c_estimate sides[C2C_NR_SIDES]);

#endif /* __PERF_C2C_DIFF_CHANGE_H */
