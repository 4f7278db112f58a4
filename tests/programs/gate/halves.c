// SPDX-License-Identifier: GPL-2.0
/* Each thread has a half of an array, or when worse every other element. */
#include "team.h"

#define NR 8192

static _Alignas(64) atomic_long heat[NR];

static void *work(void *who)
{
	for (int round = 0; round < 5000; round++)
		for (long i = 0; i < NR / 2; i++)
			heat[IS_WORSE ? 2 * i + (long)who : (long)who * NR / 2 + i]++;
	return NULL;
}

int main(void)
{
	return team(2, work);
}
