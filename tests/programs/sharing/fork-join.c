// SPDX-License-Identifier: GPL-2.0
/* Each batch starts two threads, which sum into adjacent results. Mended, those are padded. */
#include "busy.h"

struct partial {
	APART uint64_t sum;
};

LINE struct partial partials[2];

static void *reduce(void *arg)
{
	struct partial *partial = arg;

	for (long i = 0; i < 2000000; i++) {
		partial->sum += churn(i, 2);
		elsewhere();
	}
	return NULL;
}

int main(void)
{
	start_run();
	while (running())
		in_two_threads(reduce, &partials[0], &partials[1]);
	return 0;
}
