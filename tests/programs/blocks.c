// SPDX-License-Identifier: GPL-2.0
/*
 * Allocates in several ways, and touches each block. It prints the address of each, and the
 * line that allocated it.
 */
#include "race.h"

#define LARGE (1 << 20)
#define NOTED(block) noted(block, __LINE__)

struct counter { atomic_long value; };

static struct counter *counters[2];

static void *noted(void *block, int line)
{
	printf("%p %d\n", block, line);
	return block;
}

static __attribute__((noinline)) void *grab(size_t size)
{
	void *block = malloc(size);

	if (!block)
		abort();
	return block;
}

static __attribute__((noinline)) void sweep(_Atomic long *words, size_t size)
{
	for (long i = 0; i < 4000000; i++)
		words[i * 8 % (size / sizeof(*words))]++;
}

static void count(int who, long nr)
{
	while (nr--)
		counters[who]->value++;
}

int main(int argc, char **argv)
{
	atomic_long *first = NOTED(calloc(1, LARGE));
	atomic_long *second = NOTED(calloc(1, LARGE));
	atomic_long *third = NOTED(grab(LARGE));

	sweep(first, LARGE);
	sweep(second, LARGE);
	sweep(third, LARGE);
	first = NOTED(realloc(first, 16 * LARGE));
	sweep(first, 16 * LARGE);

	for (int i = 0; i < 2; i++) {
		atomic_long *again = NOTED(calloc(1, 4000));

		sweep(again, 4000);
		free(again);
	}

	while (!counters[0] || (long)counters[0] / 64 != (long)counters[1] / 64) {
		counters[0] = counters[1];
		counters[1] = NOTED(grab(sizeof(struct counter)));
	}
	return race(argc, argv, count);
}
