// SPDX-License-Identifier: GPL-2.0
/* Both threads take any lock of a table, by a key's hash. Mended, each has its own keys. */
#include "busy.h"

#define LOCKS 256

static LINE pthread_spinlock_t key_locks[LOCKS];

static void *serve(void *arg)
{
	uint64_t me = (long)arg, x = me;

	while (running()) {
		unsigned int nr = (x >> 32) % LOCKS;

		if (IS_MENDED)
			nr = nr / 2 + me * LOCKS / 2;
		pthread_spin_lock(&key_locks[nr]);
		x = churn(x, 3);
		pthread_spin_unlock(&key_locks[nr]);
	}
	return NULL;
}

int main(void)
{
	for (int i = 0; i < LOCKS; i++)
		pthread_spin_init(&key_locks[i], PTHREAD_PROCESS_PRIVATE);
	return run_two(serve);
}
