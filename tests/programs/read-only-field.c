// SPDX-License-Identifier: GPL-2.0
/* One thread counts, and the other only reads the field beside the counter. */
#include "race.h"

LINE struct {
	atomic_long amount;
	APART atomic_long limit;
} account = { .limit = 1000 };

LINE long sink;

static void steps(int who, long nr)
{
	long sum = 0;

	if (!who) {
		while (nr--)
			account.amount++;
		return;
	}

	for (nr *= 8; nr--;)
		sum = 3 * sum + account.limit;
	sink = sum;
}

int main(int argc, char **argv)
{
	return race(argc, argv, steps);
}
