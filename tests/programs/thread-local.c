// SPDX-License-Identifier: GPL-2.0
/* Each thread prints its ID and the address of its own counter, and counts. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static __thread _Alignas(ALIGNMENT) atomic_long counter;

static void *count(void *arg)
{
	printf("%d %p\n", gettid(), &counter);
	for (long i = 0; i < 20000000; i++)
		counter++;
	return NULL;
}

int main(void)
{
	pthread_t threads[3];

	for (int i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, count, NULL);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
