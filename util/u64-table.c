// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "u64-table.h"

int u64_table__grow(struct u64_table *table)
{
	struct u64_table bigger = { .nr = table->nr, .bits = table->slots ? table->bits + 1 : 2 };
	struct u64_slot *slot;

	bigger.slots = calloc((size_t)1 << bigger.bits, sizeof(*slot));
	if (!bigger.slots)
		return -ENOMEM;

	/*
	 * A collision costs a mispredicted branch, which is most of a look-up while the
	 * table fits the cache. For the many tiny tables and the huge ones, size counts more.
	 */
	bigger.room = u64_table__size(&bigger) / 4 * (bigger.bits < 5 || bigger.bits > 12 ? 3 : 1);
	bigger.room = max(bigger.room, bigger.nr + 1);

	u64_table__for_each(table, slot)
		*u64_table__probe(&bigger, slot->key) = *slot;

	free(table->slots);
	*table = bigger;
	return 0;
}

void u64_table__clear(struct u64_table *table)
{
	if (table->slots)
		memset(table->slots, 0, u64_table__size(table) * sizeof(*table->slots));
	table->nr = 0;
}

static void sort_by_byte(const struct u64_slot *in, struct u64_slot *out, size_t nr, int shift)
{
	size_t starts[256] = { 0 }, sum = 0;

	for (size_t i = 0; i < nr; i++)
		starts[(u8)(in[i].key >> shift)]++;
	for (size_t byte = 0; byte < ARRAY_SIZE(starts); byte++) {
		sum += starts[byte];
		starts[byte] = sum - starts[byte];
	}
	for (size_t i = 0; i < nr; i++)
		out[starts[(u8)(in[i].key >> shift)]++] = in[i];
}

/* A radix sort, as a table of pages can have millions of keys, which differ in a few bytes. */
size_t u64_table__sorted(const struct u64_table *table, struct u64_slot **slots)
{
	struct u64_slot *sorted = calloc(table->nr + 1, sizeof(*sorted));
	struct u64_slot *spare = calloc(table->nr + 1, sizeof(*spare)), *slot;
	u64 differing = 0;
	size_t nr = 0;

	if (!spare)
		zfree(&sorted);

	u64_table__for_each(table, slot) {
		if (!sorted)
			break;
		sorted[nr++] = *slot;
		differing |= slot->key ^ sorted->key;
	}

	for (int shift = 0; shift < 64; shift += 8) {
		struct u64_slot *out = spare;

		if (!(u8)(differing >> shift))
			continue;

		sort_by_byte(sorted, out, nr, shift);
		spare = sorted;
		sorted = out;
	}
	free(spare);
	*slots = sorted;
	return nr;
}

void u64_table__exit(struct u64_table *table)
{
	free(table->slots);
	*table = (struct u64_table) { .nr = 0 };
}

void u64_table__free_values(struct u64_table *table)
{
	struct u64_slot *slot;

	u64_table__for_each(table, slot)
		free(u64_to_ptr(slot->value));
	u64_table__exit(table);
}
