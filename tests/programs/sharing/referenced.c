// SPDX-License-Identifier: GPL-2.0
/* Every hit in a cache marks its entry as referenced. Mended, it tests before it writes. */
#include "busy.h"

#define ENTRIES 32

struct entry {
	LINE long referenced;
};

struct entry cache[ENTRIES];

static void *look_up(void *arg)
{
	uint64_t x = (long)arg;

	while (running()) {
		struct entry *entry = &cache[(x >> 32) % ENTRIES];

		if (!IS_MENDED || !entry->referenced)
			entry->referenced = 1;
		x = churn(x, 1);
	}
	return NULL;
}

int main(void)
{
	return run_two(look_up);
}
