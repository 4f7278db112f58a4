// SPDX-License-Identifier: GPL-2.0
/* Each thread has its own element of an array in each struct. */
#include <stdatomic.h>

#include "both.h"

struct gate {
	atomic_long lanes[2];
};

static _Alignas(64) struct gate gates[4];

static void work(long who)
{
	static __thread unsigned int turn;

	atomic_fetch_add(&gates[turn++ / 64 % 4].lanes[who], 1);
}

int main(void)
{
	long sum = 0;

	both();
	for (int i = 0; i < 4; i++)
		sum += gates[i].lanes[0] + 2 * gates[i].lanes[1];
	return sum != 3 * STEPS;
}
