// SPDX-License-Identifier: GPL-2.0
/* Slow, but not shared: an atomic of each thread's own, and a line that both only read. */
#include "race.h"

struct {
	LINE atomic_long count;
} own[2];

LINE atomic_long increment = 1;

static void steps(int who, long nr)
{
	while (nr--) {
#ifdef MENDED
		atomic_store_explicit(&own[who].count, own[who].count + increment,
				      memory_order_relaxed);
#else
		own[who].count += increment;
#endif
	}
}

int main(int argc, char **argv)
{
	return race(argc, argv, steps);
}
