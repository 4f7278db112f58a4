// SPDX-License-Identifier: GPL-2.0
/* One thread fills a table, and only when it has finished does the other read it. */
#include "race.h"

LINE atomic_long table[8];
LINE long sink;

static void steps(int who, long nr)
{
	long sum = 0;

	while (nr--) {
		if (who)
			sum = 3 * sum + table[nr % 8];
		else
			table[nr % 8]++;
	}
	sink = sum;
}

int main(int argc, char **argv)
{
	prepare(argc, argv, steps);
	for (long who = 0; who < 2; who++) {
		pthread_t thread;

		pthread_create(&thread, NULL, run, (void *)who);
		pthread_join(thread, NULL);
	}
	return 0;
}
