// SPDX-License-Identifier: GPL-2.0
/* Two counters on the stack share a line in half of the runs, and when worse in all. */
#include "team.h"

static _Atomic long *counters[2];

static void *work(void *who)
{
	atomic_long *own = counters[(long)who];

	for (long i = 0; i < 20000000; i++)
		++*own;
	return NULL;
}

int main(void)
{
	_Alignas(16) atomic_long frame[6] = { 0 };

	counters[0] = &frame[0];
	counters[1] = &frame[IS_WORSE ? 1 : 4];
	return team(2, work);
}
