// SPDX-License-Identifier: GPL-2.0
/* No contention: two threads write adjacent counts, but take turns of some milliseconds. */
#include <semaphore.h>
#include "busy.h"

static LINE sem_t turn[2];
LINE uint64_t executed[8];

static void *interpret(void *arg)
{
	long me = (long)arg;

	while (running()) {
		while (sem_wait(&turn[me]))
			continue;
		for (int i = 0; i < 2000000; i++) {
			executed[me] += churn(i, 2);
			elsewhere();
		}
		sem_post(&turn[!me]);
	}
	return NULL;
}

int main(void)
{
	sem_init(&turn[0], 0, 1);
	sem_init(&turn[1], 0, 0);
	return run_two(interpret);
}
