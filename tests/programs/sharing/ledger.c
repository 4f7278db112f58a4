// SPDX-License-Identifier: GPL-2.0
/* Both threads add to a balance under its lock. Mended, each sums by itself, and adds once. */
#include "busy.h"

struct ledger {
	LINE pthread_spinlock_t lock;
	long balance;
} ledger;

static void post(long amount)
{
	pthread_spin_lock(&ledger.lock);
	ledger.balance += amount;
	pthread_spin_unlock(&ledger.lock);
}

static void *trade(void *arg)
{
	uint64_t x = (long)arg;
	long own = 0;

	while (running()) {
		x = churn(x, 20);
		if (IS_MENDED)
			own += x >> 56;
		else
			post(x >> 56);
	}
	post(own);
	return NULL;
}

int main(void)
{
	pthread_spin_init(&ledger.lock, PTHREAD_PROCESS_PRIVATE);
	return run_two(trade);
}
