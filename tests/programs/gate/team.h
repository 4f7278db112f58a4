/* SPDX-License-Identifier: GPL-2.0 */
/* Programs that do a fixed amount of work on threads that are not pinned. -DWORSE slows each. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#ifdef WORSE
#define IS_WORSE 1
#else
#define IS_WORSE 0
#endif

static inline unsigned long scramble(unsigned long x)
{
	x ^= x << 13;
	x ^= x >> 7;
	return x ^ x << 17;
}

static inline int team(long nr, void *(*work)(void *who))
{
	pthread_t threads[64];

	for (long who = 0; who < nr; who++)
		pthread_create(&threads[who], NULL, work, (void *)who);
	for (long who = 0; who < nr; who++)
		pthread_join(threads[who], NULL);
	return 0;
}
