// SPDX-License-Identifier: GPL-2.0
/* 64 threads each have a counter, and when worse those lie side by side. */
#include "team.h"

static struct {
	_Alignas(IS_WORSE ? 8 : 64) atomic_long calls;
} seats[64];

static void *work(void *who)
{
	for (long i = 0; i < 900000; i++)
		seats[(long)who].calls++;
	return NULL;
}

int main(void)
{
	return team(64, work);
}
