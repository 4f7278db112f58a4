// SPDX-License-Identifier: GPL-2.0
/* Both threads take tickets from one counter, and when worse three times as many. */
#include "team.h"

static _Alignas(64) atomic_long next_ticket;

static void *work(void *who)
{
	unsigned long x = (long)who + 1;

	for (long i = 0; i < 36000000; i++) {
		x = scramble(x);
		if (!(i % (IS_WORSE ? 2 : 6)))
			next_ticket++;
	}
	return (void *)x;
}

int main(void)
{
	return team(2, work);
}
