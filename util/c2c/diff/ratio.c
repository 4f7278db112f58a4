// SPDX-License-Identifier: GPL-2.0
/*
 * Each run of one side is compared with each of the other. The middle one of those ratios is the
 * estimate, and two near the ends are the interval, as Hodges and Lehmann derived from the
 * Mann-Whitney test. It assumes nothing of how runs vary, which with sharing is far from normal.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "c2c/diff/ratio.h"

/* A true ratio lies beyond one end of the interval about once in 50 times. */
#define DEVIATIONS	2.1

static int double_cmp(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

/* The geometric mean of two middle ones makes the ratio of swapped sides the exact inverse. */
static double sort_for_median(double *values, size_t nr)
{
	qsort(values, nr, sizeof(*values), double_cmp);
	return nr ? sqrt(values[nr / 2] * values[(nr - 1) / 2]) : 0;
}

double c2c_series__median(const struct c2c_series *series, int side)
{
	double costs[C2C_MAX_RUNS];

	memcpy(costs, series->costs[side], sizeof(costs));
	return sort_for_median(costs, series->nr[side]);
}

struct c2c_ratio c2c_series__ratio(const struct c2c_series *series, double floor)
{
	size_t before = series->nr[C2C_BEFORE], after = series->nr[C2C_AFTER], nr = before * after;
	double ratios[C2C_MAX_RUNS * C2C_MAX_RUNS];
	size_t cut = fdim(nr / 2., DEVIATIONS * sqrt(nr * (before + after + 1) / 12.));
	struct c2c_ratio ratio = { .low = 0 };

	for (size_t i = 0; i < nr; i++)
		ratios[i] = fmax(series->costs[C2C_AFTER][i / before], floor) /
			    fmax(series->costs[C2C_BEFORE][i % before], floor);

	ratio.value = sort_for_median(ratios, nr);
	if (before >= C2C_MIN_RUNS && after >= C2C_MIN_RUNS) {
		ratio.low = ratios[cut];
		ratio.high = ratios[nr - 1 - cut];
	}
	return ratio;
}
