// SPDX-License-Identifier: GPL-2.0
/*
 * Both threads read a quota's settings for each request, and charge some requests to it.
 * Mended, the settings have a line of their own, and the charge stays contended.
 */
#include "busy.h"

struct quota {
	uint64_t salt;

	APART long charged;
};

static void *admit(void *arg)
{
	struct quota *quota = arg;
	uint64_t x = pthread_self();

	while (running()) {
		x = churn(x ^ quota->salt, 6);
		if (x >> 62 == 0)
			__atomic_fetch_add(&quota->charged, 1, __ATOMIC_RELAXED);
	}
	return NULL;
}

int main(void)
{
	struct quota *quota = aligned_alloc(64, 128);

	*quota = (struct quota){ .salt = getpid() };
	start_run();
	in_two_threads(admit, quota, quota);
	return 0;
}
