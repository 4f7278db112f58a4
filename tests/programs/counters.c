// SPDX-License-Identifier: GPL-2.0
/* Four threads count in slots of one cache line, unless built with -DPADDED. */
#include <pthread.h>
#include <stdatomic.h>

#define THREADS 4

#ifdef PADDED
#define ALIGNMENT 64
#else
#define ALIGNMENT 8
#endif

struct slot {
	_Alignas(ALIGNMENT) atomic_long hits;
	atomic_long drops;
};

_Alignas(64) struct slot slots[THREADS];
_Alignas(64) atomic_long finished;
_Alignas(64) long table[1 << 20];

void tally(struct slot *slot)
{
	slot->hits++;
}

void drop(struct slot *slot)
{
	slot->drops++;
}

long scan(void)
{
	long sum = 0;

	for (int i = 0; i < 1 << 20; i += 8)
		sum += table[i];
	return sum;
}

void *work(void *slot)
{
	for (int i = 0; i < 100; i++) {
		tally(slot);
		if (scan() + i % 4 == 0)
			drop(slot);
		finished++;
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, work, &slots[i]);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
