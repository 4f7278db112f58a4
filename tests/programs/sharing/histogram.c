// SPDX-License-Identifier: GPL-2.0
/* Each bin of a histogram has a count for each thread. Mended, each thread has a copy. */
#include "busy.h"

#define BINS 512

struct bin {
	unsigned int seen[2];
};

static struct bin *bins;

static void *count(void *arg)
{
	long me = (long)arg;
	struct bin *histogram = bins + (IS_MENDED ? me * 2 * BINS : 0);
	uint64_t x = me;

	while (running()) {
		x = churn(x, 2);
		histogram[(x >> 32) % BINS].seen[me]++;
	}
	return NULL;
}

int main(void)
{
	bins = calloc(3 * BINS, sizeof(*bins));
	return run_two(count);
}
