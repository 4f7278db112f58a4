// SPDX-License-Identifier: GPL-2.0
/* Each thread adds to its own counter, without atomics. */
#include "race.h"

LINE struct {
	APART long count;
} counters[2];

static void steps(int who, long nr)
{
	while (nr--) {
		counters[who].count += nr & 3;
		/* Keeps the counter in memory, as a call would. */
		atomic_signal_fence(memory_order_seq_cst);
	}
}

int main(int argc, char **argv)
{
	return race(argc, argv, steps);
}
