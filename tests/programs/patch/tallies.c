// SPDX-License-Identifier: GPL-2.0
/* Each thread has its own element of a plain array. */
#include "both.h"

static _Alignas(16) _Atomic long tallies[2];

static void work(long who)
{
	tallies[who] += who + 1;
}

int main(void)
{
	both();
	return tallies[0] != STEPS || tallies[1] != 2 * STEPS;
}
