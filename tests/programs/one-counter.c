// SPDX-License-Identifier: GPL-2.0
/* Both threads add to one counter. Mended, each adds its sum once a round. */
#include "race.h"

LINE atomic_long total;

static void steps(int who, long nr)
{
	atomic_long own = 0;

	while (nr--) {
#ifdef MENDED
		own++;
#else
		total++;
#endif
	}
	total += own;
}

int main(int argc, char **argv)
{
	return race(argc, argv, steps);
}
