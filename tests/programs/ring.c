// SPDX-License-Identifier: GPL-2.0
/* A ring from one thread to the other. Mended, each also remembers the other's index. */
#include "race.h"

#define SIZE 4096

LINE struct {
	atomic_ulong head;
	APART atomic_ulong tail;
	LINE long items[SIZE];
} ring;

LINE long sink;

/* Waits until the other side's index, of which @known is a copy, has reached @wanted. */
static inline void await(atomic_ulong *index, unsigned long *known, long wanted)
{
#ifndef MENDED
	*known = atomic_load_explicit(index, memory_order_acquire);
#endif
	while ((long)*known < wanted)
		*known = atomic_load_explicit(index, memory_order_acquire);
}

static void produce(long nr)
{
	unsigned long tail = 0;

	while (nr--) {
		await(&ring.tail, &tail, ring.head + 1 - SIZE);
		ring.items[ring.head % SIZE] = nr;
		ring.head++;
	}
}

static void consume(long nr)
{
	unsigned long head = 0;
	long sum = 0;

	while (nr--) {
		await(&ring.head, &head, ring.tail + 1);
		sum += ring.items[ring.tail % SIZE];
		ring.tail++;
	}
	sink = sum;
}

static void steps(int who, long nr)
{
	(who ? consume : produce)(nr);
}

int main(int argc, char **argv)
{
	return race(argc, argv, steps);
}
