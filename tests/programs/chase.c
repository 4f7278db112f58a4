// SPDX-License-Identifier: GPL-2.0
/* Walks a shuffled list, whose loads overwrite their own addresses. */
#include <stdlib.h>

#define NR 500000

struct node {
	struct node *next;
	char rest[56];
};

static __attribute__((noinline)) long length(struct node *node)
{
	long nr = 0;

	for (; node; node = node->next)
		nr++;
	return nr;
}

int main(void)
{
	struct node *nodes = calloc(NR, sizeof(*nodes));
	long sum = 0;

	for (long i = 1; i < NR; i++) {
		struct node *before = &nodes[rand() % i];

		nodes[i].next = before->next;
		before->next = &nodes[i];
	}
	for (int i = 0; i < 20; i++) {
		sum += length(nodes);
		asm volatile("" : : : "memory");
	}
	return sum != 20 * NR;
}
