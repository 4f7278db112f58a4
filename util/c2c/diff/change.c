// SPDX-License-Identifier: GPL-2.0
/*
 * Is a difference between two recordings more than sampling noise?
 *
 * If both runs had the same number of events, each of a group's samples is in one
 * recording or the other with odds that depend only on the two periods. That is a
 * binomial, and the G-test says how unlikely the actual split is. The level is divided
 * among the groups, so it bounds the chance of any false alarm in the whole diff.
 */
#include <math.h>

#include "c2c/diff/change.h"

#define FALSE_ALARM_LEVEL 0.02

const char * const c2c_change_names[C2C_NR_CHANGES] = {
	[C2C_SAME]	= "same",
	[C2C_GONE]	= "gone",
	[C2C_BETTER]	= "better",
	[C2C_WORSE]	= "worse",
	[C2C_NEW]	= "new",
};

/*
 * Samples with unequal periods are as noisy as fewer samples of this larger one. A group that
 * has by chance none of the rare long periods would seem too sure, so the whole has a say.
 */
static double effective_period(const struct c2c_estimate *group, const struct c2c_estimate *whole)
{
	double usual = whole->samples ? whole->variance / whole->events : 1;

	return group->samples ? fmax(group->variance / group->events, usual) : usual;
}

static double deviance(double seen, double expected)
{
	return seen > 0 ? 2 * seen * log(seen / expected) : 0;
}

static double p_value(const struct c2c_test *test, const struct c2c_estimate sides[C2C_NR_SIDES])
{
	double period[C2C_NR_SIDES], seen[C2C_NR_SIDES], all, expected, excess;

	for (int i = 0; i < C2C_NR_SIDES; i++) {
		period[i] = effective_period(&sides[i], &test->whole[i]);
		seen[i] = sides[i].events / period[i];
	}

	all = seen[C2C_BEFORE] + seen[C2C_AFTER];
	expected = all * period[C2C_BEFORE] / (period[C2C_BEFORE] + period[C2C_AFTER]);

	/* Half a sample less, since counts are whole numbers. */
	excess = seen[C2C_AFTER] - expected;
	excess = copysign(fdim(fabs(excess), 0.5), excess);

	return erfc(sqrt(fdim(deviance(expected + excess, expected) +
			      deviance(all - expected - excess, all - expected), 0) / 2));
}

enum c2c_change c2c_test__judge(const struct c2c_test *test,
				const struct c2c_estimate sides[C2C_NR_SIDES])
{
	const struct c2c_estimate *before = &sides[C2C_BEFORE], *after = &sides[C2C_AFTER];

	if (before->samples + after->samples < C2C_MIN_CHANGE_SAMPLES ||
	    fabs(after->events - before->events) <=
	    test->tolerance * fmin(before->events, after->events) ||
	    p_value(test, sides) * test->nr_tests >= FALSE_ALARM_LEVEL)
		return C2C_SAME;

	if (after->events < before->events)
		return after->samples ? C2C_BETTER : C2C_GONE;
	return before->samples ? C2C_WORSE : C2C_NEW;
}
