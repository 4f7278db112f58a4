// SPDX-License-Identifier: GPL-2.0
/* Each thread locks its own shard, and when worse both have the same. */
#include "team.h"

static struct {
	_Alignas(64) pthread_mutex_t lock;
	long entries;
} shards[2];

static void *work(void *who)
{
	long own = IS_WORSE ? 0 : (long)who;

	for (long i = 0; i < 8000000; i++) {
		pthread_mutex_lock(&shards[own].lock);
		shards[own].entries++;
		pthread_mutex_unlock(&shards[own].lock);
	}
	return NULL;
}

int main(void)
{
	return team(2, work);
}
