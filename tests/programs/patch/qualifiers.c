// SPDX-License-Identifier: GPL-2.0
/* DWARF 4 has no word for _Atomic, and without that the third counter would lose counts. */
#include "both.h"

static _Alignas(64) struct traffic {
	_Atomic long sent;
	_Atomic(long) received;
	_Atomic long rounds;
} traffic;

static void work(long who)
{
	if (!((who ? ++traffic.sent : ++traffic.received) % 100000))
		traffic.rounds++;
}

int main(void)
{
	both();
	return traffic.sent + traffic.received != 2 * STEPS || traffic.rounds != 2 * STEPS / 100000;
}
