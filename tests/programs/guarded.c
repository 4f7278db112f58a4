// SPDX-License-Identifier: GPL-2.0
/* Both threads take a lock to change its data, and read a setting beside it without. */
#include "race.h"

LINE struct table {
	pthread_mutex_t lock;
	long entries;
	APART atomic_long capacity;
} table = { .lock = PTHREAD_MUTEX_INITIALIZER, .capacity = 1000 };

LINE long sinks[2][8];

static void steps(int who, long nr)
{
	long sum = 0;

	for (nr /= 10; nr--;) {
		for (int i = 0; i < 200; i++)
			sum = 3 * sum + table.capacity;
		pthread_mutex_lock(&table.lock);
		table.entries++;
		pthread_mutex_unlock(&table.lock);
	}
	sinks[who][0] = sum;
}

int main(int argc, char **argv)
{
	return race(argc, argv, steps);
}
