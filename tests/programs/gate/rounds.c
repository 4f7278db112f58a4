// SPDX-License-Identifier: GPL-2.0
/* Only computes. When worse it does so for twice as long, which no finding accounts for. */
#include "team.h"

static __attribute__((noinline)) void *digest(void *who)
{
	unsigned long x = (long)who + 1;

	for (long i = 0; i < (IS_WORSE ? 160000000 : 80000000); i++)
		x = scramble(x);
	return (void *)x;
}

int main(void)
{
	return team(2, digest);
}
