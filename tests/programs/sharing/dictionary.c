// SPDX-License-Identifier: GPL-2.0
/* No contention: one thread fills a table, and then two only read it. */
#include "busy.h"

#define WORDS 2048

static LINE uint64_t words[WORDS];

static void *translate(void *arg)
{
	uint64_t x = (long)arg;

	while (running())
		x = churn(x + words[(x >> 32) % WORDS], 1);
	return (void *)x;
}

int main(void)
{
	for (long i = 0; i < 20000 * WORDS; i++)
		words[i % WORDS] += churn(i, 1);
	return run_two(translate);
}
