/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the ordinary programs share: threads that run wherever the scheduler puts them,
 * until a timer ends the run. -DMENDED builds a program's mended twin.
 */
#include <pthread.h>
#include <signal.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#define LINE alignas(64)

#ifdef MENDED
#define APART LINE
#define IS_MENDED 1
#else
#define APART
#define IS_MENDED 0
#endif

static struct {
	LINE int is_over;
} run;

static inline void end_run(int sig)
{
	__atomic_store_n(&run.is_over, 1, __ATOMIC_RELAXED);
}

static inline void start_run(void)
{
	signal(SIGALRM, end_run);
	ualarm(900000, 0);
}

/* As after a call into another file, the compiler must store and load memory anew. */
static inline void elsewhere(void)
{
	asm volatile("" : : : "memory");
}

static inline int running(void)
{
	elsewhere();
	return !__atomic_load_n(&run.is_over, __ATOMIC_RELAXED);
}

/* Stands for work that needs no memory. */
static inline uint64_t churn(uint64_t x, int rounds)
{
	while (rounds--)
		x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9 + 1;
	return x;
}

static inline void in_two_threads(void *(*work)(void *), void *first, void *second)
{
	pthread_t a, b;

	pthread_create(&a, NULL, work, first);
	pthread_create(&b, NULL, work, second);
	pthread_join(a, NULL);
	pthread_join(b, NULL);
}

/* The argument of each thread is its number. */
static inline int run_two(void *(*work)(void *))
{
	start_run();
	in_two_threads(work, (void *)0, (void *)1);
	return 0;
}
