// SPDX-License-Identifier: GPL-2.0
/*
 * churn DEPTH WORK ROUNDS: each round computes, and replaces a block from DEPTH calls down.
 * Prints the nanoseconds of a round in the best of 20 stretches, which others disturbed least.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void *blocks[64];
static unsigned long state = 1;

static void *descend(int depth, size_t size);
static void *(*next)(int depth, size_t size) = descend;

static void *descend(int depth, size_t size)
{
	void *block = depth > 1 ? next(depth - 1, size) : malloc(size);

	asm("" : "+r" (block), "+m" (next));
	return block;
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1e9 + time.tv_nsec;
}

int main(int argc, char **argv)
{
	int depth = atoi(argv[1]), work = atoi(argv[2]), rounds = atoi(argv[3]) / 20;
	double best = 1e18;

	for (int stretch = 0; stretch < 20; stretch++) {
		double start = now(), took;

		for (int round = 0; round < rounds; round++) {
			for (int i = 0; i < work; i++)
				state = state * 6364136223846793005UL + 1;
			free(blocks[round % 64]);
			blocks[round % 64] = next(depth, 16 + (state >> 56));
		}
		took = now() - start;
		best = took < best ? took : best;
	}
	printf("%.1f\n", best / rounds);
	return 0;
}
