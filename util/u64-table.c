// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>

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
