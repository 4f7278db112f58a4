/* SPDX-License-Identifier: GPL-2.0 */
/*
 * By how many times has a cost changed, and how sure is that? Two runs of one program differ by far
 * more than sampling noise, and only repeated runs can tell by how much.
 */
#ifndef __PERF_C2C_DIFF_RATIO_H
#define __PERF_C2C_DIFF_RATIO_H

#include <stdbool.h>

#include "c2c/diff/change.h"

/* Of each side. */
#define C2C_MAX_RUNS 50
/* With so many a side, all of one side are the slower by chance once in 20 times. */
#define C2C_MIN_RUNS 3

/**
 * struct c2c_series - One cost in several runs. All zeroes is an empty one.
 * @costs: of each side
 * @nr: how many runs each has
 */
struct c2c_series {
	double	costs[C2C_NR_SIDES][C2C_MAX_RUNS];
	size_t	nr[C2C_NR_SIDES];
};

/**
 * struct c2c_ratio - One side's cost over the other's
 * @value: the best estimate, or 0 if there is none
 * @low: the true ratio is at least this, or 0 if there are too few runs to say
 * @high: and at most this
 */
struct c2c_ratio {
	double value;
	double low;
	double high;
};

/* After over before. No cost counts as less than @floor, which must be above 0. */
struct c2c_ratio c2c_series__ratio(const struct c2c_series *series, double floor);
double c2c_series__median(const struct c2c_series *series, int side);

/* @ratio is after over before, and the result that of @side over the other. */
static inline struct c2c_ratio c2c_ratio__of(struct c2c_ratio ratio, int side)
{
	if (side == C2C_AFTER || !ratio.value)
		return ratio;
	return (struct c2c_ratio) {
		1 / ratio.value, ratio.low ? 1 / ratio.high : 0, ratio.low ? 1 / ratio.low : 0,
	};
}

#endif /* __PERF_C2C_DIFF_RATIO_H */
