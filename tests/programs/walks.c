// SPDX-License-Identifier: GPL-2.0
/*
 * Many kinds of access, at addresses that are the same in every run and in every round:
 * all data is static, and so is the stack. The argument is the number of rounds.
 */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define NR 256
#define APART __attribute__((noinline))

struct node {
	struct node *next;
	int key;
	short kind;
	char text[18];
	double weight;
};

struct node nodes[NR];
int keys[NR], sorted[NR], histogram[16];
float left[NR], right[NR];
char from[4096], to[4096];
atomic_long hits[4];
long limit = NR, result, rounds;
static char stack[1 << 16];

APART void build(void)
{
	unsigned int seed = 1;

	for (int i = 0; i < NR; i++) {
		seed = seed * 1103515245 + 12345;
		keys[i] = seed >> 20;
		nodes[i] = (struct node) { &nodes[(i * 5 + 1) % NR], keys[i], keys[i] % 7 };
		left[i] = right[i] = i;
	}
	memset(histogram, 0, sizeof(histogram));
}

APART long chase(struct node *node)
{
	long sum = 0;

	for (long i = 0; i < limit; i++, node = node->next) {
		switch (node->kind) {
		case 0:
			sum += node->key;
			/* fall through */
		case 1:
			node->weight += 1;
			break;
		case 2:
			sum -= node->next->key;
			/* fall through */
		case 3:
			node->text[i % 18]++;
			break;
		case 4:
			hits[i % 4]++;
			break;
		case 5:
			histogram[node->key % 16] += 2;
			break;
		}
	}
	return sum;
}

APART void sort(int *values, int nr)
{
	for (int i = 1; i < nr; i++) {
		int value = values[i], j = i;

		for (; j && values[j - 1] > value; j--)
			values[j] = values[j - 1];
		values[j] = value;
	}
}

APART long search(int low, int high, int key)
{
	int middle = (low + high) / 2;

	if (high - low < 2)
		return low;
	return 1 + (sorted[middle] > key ? search(low, middle, key) : search(middle, high, key));
}

APART void scale(void)
{
	for (int i = 0; i < NR; i++)
		left[i] = left[i] * 0.5f + right[i];
}

static void work(void)
{
	while (rounds--) {
		build();
		for (int i = 0; i < 8; i++) {
			result += chase(&nodes[i]);
			scale();
			memset(from, 'a' + i, limit * (8 + i));
			memcpy(to, from + i, limit * (8 + i));
			result += strlen(to + limit * i);
		}
		memcpy(sorted, keys, sizeof(keys));
		sort(sorted, NR / 2);
		for (int i = 0; i < NR; i++)
			result += search(0, NR / 2, keys[i]);
	}
}

int main(int argc, char **argv)
{
	static ucontext_t outside, inside;

	rounds = atol(argv[1]);
	getcontext(&inside);
	inside.uc_stack = (stack_t) { .ss_sp = stack, .ss_size = sizeof(stack) };
	inside.uc_link = &outside;
	makecontext(&inside, work, 0);
	return swapcontext(&outside, &inside);
}
