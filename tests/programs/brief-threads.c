// SPDX-License-Identifier: GPL-2.0
/*
 * Each round has two new threads, which count side by side for 300 microseconds. At the end
 * it prints its user time in nanoseconds.
 */
#include "race.h"
#include <sys/resource.h>
#include <time.h>

#define LIFE_NS 300000

struct { APART atomic_long done; } LINE tallies[2];
pthread_barrier_t both_placed;

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void *work(void *who)
{
	take_cpu((long)who);
	pthread_barrier_wait(&both_placed);
	for (long end = now() + LIFE_NS; now() < end;) {
		for (int i = 0; i < 200; i++)
			tallies[(long)who].done++;
	}
	return NULL;
}

int main(int argc, char **argv)
{
	struct rusage usage;
	pthread_t threads[2];

	prepare(argc, argv, NULL);
	pthread_barrier_init(&both_placed, NULL, 2);
	while (rounds--) {
		for (long who = 0; who < 2; who++)
			pthread_create(&threads[who], NULL, work, (void *)who);
		for (int who = 0; who < 2; who++)
			pthread_join(threads[who], NULL);
	}

	getrusage(RUSAGE_SELF, &usage);
	printf("%ld\n", usage.ru_utime.tv_sec * 1000000000 + usage.ru_utime.tv_usec * 1000);
	return 0;
}
