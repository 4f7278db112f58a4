// SPDX-License-Identifier: GPL-2.0
/* One thread follows a pointer. When worse, the other's counter is beside that. */
#include "team.h"

static _Alignas(64) struct link {
	struct link *volatile next;
	char gap[IS_WORSE ? 8 : 120];
	atomic_long visits;
} link = { &link };

static void *work(void *who)
{
	struct link *at = &link;

	for (long i = 0; who && i < 25000000; i++)
		link.visits++;
	for (long i = 0; !who && i < 100000000; i++)
		at = at->next;
	return at;
}

int main(void)
{
	return team(2, work);
}
