/* SPDX-License-Identifier: GPL-2.0 */
/* Two threads each call work() STEPS times. A program exits with 0 if its results are right. */
#include <pthread.h>
#include <stdlib.h>

#define STEPS 15000000L

static void work(long who);

static void *repeat(void *who)
{
	for (long i = 0; i < STEPS; i++)
		work((long)who);
	return NULL;
}

static void both(void)
{
	pthread_t threads[2];

	for (long who = 0; who < 2; who++)
		pthread_create(&threads[who], NULL, repeat, (void *)who);
	for (int who = 0; who < 2; who++)
		pthread_join(threads[who], NULL);
}
