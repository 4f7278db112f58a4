// SPDX-License-Identifier: GPL-2.0
/* Two threads take items by one counter. Mended, they take thousands at a time. */
#include "busy.h"

#define BATCH (IS_MENDED ? 4096 : 1)

static struct {
	LINE long next;
} tickets;

static void *work(void *arg)
{
	uint64_t sum = 0;

	while (running()) {
		long first = __atomic_fetch_add(&tickets.next, BATCH, __ATOMIC_RELAXED);

		for (long item = first; item < first + BATCH; item++)
			sum += churn(item, 8);
	}
	return (void *)sum;
}

int main(void)
{
	return run_two(work);
}
