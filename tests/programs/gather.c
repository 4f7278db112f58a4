// SPDX-License-Identifier: GPL-2.0
/* Both threads read a large table at random. Mended, they read it in order. */
#include "race.h"

#define BITS 23

long table[1 << BITS];
long weights[64];

struct {
	LINE unsigned long state;
	long sum;
} own[2];

static void steps(int who, long nr)
{
	unsigned long state = own[who].state;
	long sum = 0;

	while (nr--) {
#ifdef MENDED
		state += 1UL << (64 - BITS);
#else
		state = state * 6364136223846793005 + 2 * who + 1;
#endif
		sum += table[state >> (64 - BITS)] * weights[nr % 64];
	}
	own[who].state = state;
	own[who].sum += sum;
}

int main(int argc, char **argv)
{
	for (long i = 0; i < 1 << BITS; i++)
		table[i] = weights[i % 64] = i;
	return race(argc, argv, steps);
}
