// SPDX-License-Identifier: GPL-2.0
/* Looks keys up in a table, and does some work with each value. */
#include "large.h"

#define BATCH 16

static uint64_t *table;
static size_t nr_slots;

static inline size_t slot_of(uint64_t key)
{
	return (key * 0x9e3779b97f4a7c15 >> 32) * nr_slots >> 32;
}

static APART uint64_t look_up(uint64_t first)
{
	uint64_t digest = 1;

	for (uint64_t key = first; key < first + 20000; key++) {
#ifdef MENDED
		__builtin_prefetch(&table[slot_of(key + BATCH)]);
#endif
		digest += table[slot_of(key)]; /* misses */
		for (int round = 0; round < 12; round++)
			next_random(&digest);
	}
	return digest;
}

int main(void)
{
	uint64_t seed = 1, sum = 0;

	nr_slots = data_size() / sizeof(*table);
	table = malloc(data_size());
	for (size_t i = 0; i < nr_slots; i++)
		table[i] = i;
	while (again())
		sum += look_up(next_random(&seed) >> 1);
	return !sum;
}
