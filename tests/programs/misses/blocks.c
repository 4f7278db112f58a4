// SPDX-License-Identifier: GPL-2.0
/* Goes through large data, but works for long on each block of it, which fits in the cache. */
#include <string.h>

#include "large.h"

#define BLOCK 2048

struct body {
	long mass, history[31];
};

static APART long total(const struct body *bodies)
{
	long sum = 0;

	asm volatile("" : : : "memory");
	for (int i = 0; i < BLOCK; i++)
		sum += bodies[i].mass;
	return sum;
}

int main(void)
{
	size_t nr = data_size() / sizeof(struct body);
	struct body *bodies = memset(malloc(data_size()), 1, data_size());
	long sum = 0;

	while (again()) {
		for (size_t at = 0; at + BLOCK <= nr; at += BLOCK)
			for (int round = 0; round < 1500; round++)
				sum += total(bodies + at);
	}
	return !sum;
}
