// SPDX-License-Identifier: GPL-2.0
/* Sums one field of each article. When worse, the struct has grown out of the cache. */
#include <string.h>

#include "team.h"

#define NR 400000

struct article {
	long count;
	char text[IS_WORSE ? 312 : 8];
};

static __attribute__((noinline)) long total(const struct article *articles)
{
	long sum = 0;

	asm volatile("" : : : "memory");
	for (int i = 0; i < NR; i++)
		sum += articles[i].count;
	return sum;
}

int main(void)
{
	struct article *articles =
		memset(malloc(NR * sizeof(*articles)), 1, NR * sizeof(*articles));
	long sum = 0;

	for (int round = 0; round < 300; round++)
		sum += total(articles);
	return !sum;
}
