// SPDX-License-Identifier: GPL-2.0
/*
 * Two threads work on each request, which is allocated anew and lives for under a millisecond.
 * They write different fields of it. Mended, those are apart.
 */
#include "busy.h"

struct request {
	long parsed;
	char gap[IS_MENDED ? 120 : 0];
	long hashed;
};

static struct request *in_hand;
static LINE pthread_barrier_t step;

static void *handle(void *arg)
{
	for (;;) {
		struct request *request;

		if (!arg) {
			free(in_hand);
			in_hand = running() ? calloc(1, sizeof(*in_hand)) : NULL;
		}
		pthread_barrier_wait(&step);
		request = in_hand;
		if (!request)
			return NULL;
		for (int i = 0; i < 40000; i++) {
			if (arg)
				__atomic_fetch_add(&request->parsed, 1, __ATOMIC_RELAXED);
			else
				__atomic_fetch_add(&request->hashed, 64, __ATOMIC_RELAXED);
		}
		pthread_barrier_wait(&step);
	}
}

int main(void)
{
	pthread_barrier_init(&step, NULL, 2);
	return run_two(handle);
}
