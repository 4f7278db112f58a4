// SPDX-License-Identifier: GPL-2.0
/* Each thread takes its own mutex. The second starts on the line of the first. */
#include "race.h"

LINE struct {
	APART pthread_mutex_t lock;
} shards[2];

static void steps(int who, long nr)
{
	while (nr--) {
		pthread_mutex_lock(&shards[who].lock);
		pthread_mutex_unlock(&shards[who].lock);
	}
}

int main(int argc, char **argv)
{
	return race(argc, argv, steps);
}
