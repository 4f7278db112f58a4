/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the programs that miss have in common. Each repeats one pass over its data for a while, and
 * prints how many passes it made in a second. -DMENDED builds the twin that follows the advice,
 * and -DSMALL one whose data fits in any cache.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

/* The bytes of a program's data. */
static inline size_t data_size(void)
{
#ifdef SMALL
	return 256 << 10;
#else
	static size_t size;
	size_t kib;
	FILE *fp;

	if (size)
		return size;

	/* On AMD, sysconf() gives the sum of several caches, of which a core can use only one. */
	size = 128 << 20;
	fp = fopen("/sys/devices/system/cpu/cpu0/cache/index3/size", "r");
	if (fp && fscanf(fp, "%zu", &kib) == 1 && kib << 12 > size)
		size = kib << 12;
	return size;
#endif
}

static inline uint64_t next_random(uint64_t *state)
{
	*state ^= *state << 13;
	*state ^= *state >> 7;
	return *state ^= *state << 17;
}

static inline int again(void)
{
	static clock_t start;
	static long passes;
	double seconds;

	asm volatile("" : : : "memory");
	start = passes ? start : clock();
	if (passes++ % (data_size() < 1 << 20 ? 256 : 1))
		return 1;

	seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
	if (seconds > 0.6)
		printf("%g\n", (passes - 1) / seconds);
	return seconds <= 0.6;
}
