/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the programs that are recorded by timer share: two threads, each on a CPU of its
 * own. -DMENDED builds a program's mended twin. The argument is the number of rounds.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define LINE _Alignas(64)

#ifdef MENDED
#define APART LINE
#else
#define APART
#endif

#define STEPS 100000

static void (*step_of_race)(int who, long nr);
static long rounds;

/* Left alone, a busy scheduler can keep both threads on one CPU. */
static inline void take_cpu(int who)
{
	cpu_set_t allowed, own;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	who %= CPU_COUNT(&allowed);
	for (int cpu = 0; who >= 0; cpu++) {
		CPU_ZERO(&own);
		CPU_SET(cpu, &own);
		who -= !!CPU_ISSET(cpu, &allowed);
	}
	sched_setaffinity(0, sizeof(own), &own);
}

static inline void *run(void *who)
{
	take_cpu((long)who);
	for (long round = 0; round < rounds; round++)
		step_of_race((long)who, STEPS);
	return NULL;
}

static inline void prepare(int argc, char **argv, void (*steps)(int who, long nr))
{
	rounds = argc > 1 ? atol(argv[1]) : 300;
	step_of_race = steps;
}

static inline int race(int argc, char **argv, void (*steps)(int who, long nr))
{
	pthread_t threads[2];

	prepare(argc, argv, steps);
	for (long who = 0; who < 2; who++)
		pthread_create(&threads[who], NULL, run, (void *)who);
	for (int who = 0; who < 2; who++)
		pthread_join(threads[who], NULL);
	return 0;
}
