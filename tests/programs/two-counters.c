// SPDX-License-Identifier: GPL-2.0
/* Both threads count into two independent totals. */
#include "race.h"

LINE struct totals {
	atomic_long received;
	APART atomic_long sent;
} totals;

static void steps(int who, long nr)
{
	while (nr--) {
		if ((nr >> 3) % 2 == who)
			totals.received++;
		else
			totals.sent++;
	}
}

int main(int argc, char **argv)
{
	return race(argc, argv, steps);
}
