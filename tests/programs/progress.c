// SPDX-License-Identifier: GPL-2.0
/* One thread computes, and now and then stores a result beside a field that the other reads. */
#include "race.h"

LINE struct {
	volatile long limit;
	APART volatile long progress;
} job;

LINE long sink;

static void steps(int who, long nr)
{
	unsigned long x = nr;

	if (who) {
		for (nr *= 40; nr--;)
			x += job.limit;
		sink = x;
		return;
	}

	while (nr--) {
		for (int i = 0; i < 30; i++)
			x = x * x + 1;
		job.progress = x;
	}
}

int main(int argc, char **argv)
{
	return race(argc, argv, steps);
}
