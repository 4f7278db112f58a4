// SPDX-License-Identifier: GPL-2.0
/* Each batch starts a thread for one half. The sums are adjacent. Mended, they are padded. */
#include "busy.h"

struct partial {
	APART uint64_t sum;
};

LINE struct partial partials[2];

static void *reduce(void *arg)
{
	struct partial *partial = arg;

	for (long i = 0; i < 4000000; i++) {
		partial->sum += churn(i, 2);
		elsewhere();
	}
	return NULL;
}

int main(void)
{
	start_run();
	while (running()) {
		pthread_t other;

		pthread_create(&other, NULL, reduce, &partials[1]);
		reduce(&partials[0]);
		pthread_join(other, NULL);
	}
	return 0;
}
