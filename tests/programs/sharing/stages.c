// SPDX-License-Identifier: GPL-2.0
/*
 * A second stage follows a first by its index, and the first may not get too far ahead.
 * Mended, the indices are apart, and each stage keeps a copy of the other's.
 */
#include "busy.h"

#define WINDOW 65536

static LINE struct pipeline {
	long produced;

	APART long consumed;
} pipeline;

static uint64_t follow(long *own, long *other, long lead)
{
	uint64_t x = lead;
	long limit = 0;

	for (long at = 0; running();) {
		if (!IS_MENDED || at == limit)
			limit = __atomic_load_n(other, __ATOMIC_ACQUIRE) + lead;
		if (at == limit)
			continue;
		x = churn(x, 4);
		__atomic_store_n(own, ++at, __ATOMIC_RELEASE);
	}
	return x;
}

static void *stage(void *arg)
{
	if (arg)
		return (void *)follow(&pipeline.consumed, &pipeline.produced, 0);
	return (void *)follow(&pipeline.produced, &pipeline.consumed, WINDOW);
}

int main(void)
{
	return run_two(stage);
}
