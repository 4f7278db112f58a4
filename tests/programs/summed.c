// SPDX-License-Identifier: GPL-2.0
/* Each thread counts in its own element, and the first adds them up now and then. */
#include "race.h"

LINE struct slot {
	APART atomic_long hits;
} slots[2];

LINE long sum;

static void steps(int who, long nr)
{
	while (nr--) {
		slots[who].hits++;
		if (!who && nr % 64 == 0)
			sum = slots[0].hits + slots[1].hits;
	}
}

int main(int argc, char **argv)
{
	return race(argc, argv, steps);
}
