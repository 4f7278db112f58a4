// SPDX-License-Identifier: GPL-2.0
/* Each lookup depends on the one before. When worse, the table no longer fits in the cache. */
#include <string.h>

#include "team.h"

#define NR (IS_WORSE ? 1L << 24 : 1L << 15)

int main(void)
{
	unsigned long *table = memset(malloc(8 * NR), 1, 8 * NR), x = 1;

	for (long i = 0; i < 30000000; i++)
		x = scramble(x) + (i % 8 ? 0 : table[x % NR]);
	return !x;
}
