/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hash table from u64 to u64, for look-ups that are made once a sample. Unlike struct
 * hashmap it has no allocation for each entry and no indirect calls. A value of 0 means
 * that the key is absent, and nothing is ever removed.
 */
#ifndef __PERF_U64_TABLE_H
#define __PERF_U64_TABLE_H

#include <stddef.h>
#include <stdint.h>
#include <linux/compiler.h>
#include <linux/hash.h>
#include <linux/types.h>

/**
 * struct u64_slot - An entry
 * @key: any number
 * @value: 0 if the slot is free
 */
struct u64_slot {
	u64 key;
	u64 value;
};

/**
 * struct u64_table - The table. All zeroes is an empty one.
 * @slots: 1 << @bits of them, or NULL
 * @nr: how many are in use
 * @room: how many can be before it grows
 * @bits: see @slots
 */
struct u64_table {
	struct u64_slot	*slots;
	size_t		 nr;
	size_t		 room;
	unsigned int	 bits;
};

int u64_table__grow(struct u64_table *table);
/* Empties it, and keeps its room. */
void u64_table__clear(struct u64_table *table);
void u64_table__exit(struct u64_table *table);

static inline size_t u64_table__size(const struct u64_table *table)
{
	return table->slots ? (size_t)1 << table->bits : 0;
}

#define u64_table__for_each(table, slot) \
	for (size_t slot##_i = 0; u64_table__next(table, &slot##_i, &(slot));)

static inline bool u64_table__next(const struct u64_table *table, size_t *i, struct u64_slot **slot)
{
	while (*i < u64_table__size(table)) {
		*slot = &table->slots[(*i)++];
		if ((*slot)->value)
			return true;
	}
	return false;
}

static inline struct u64_slot *u64_table__probe(const struct u64_table *table, u64 key)
{
	/* Without the shifts, keys at a regular stride such as addresses end up in clumps. */
	size_t i = (key ^ key >> 7 ^ key >> 29) * GOLDEN_RATIO_64 >> (64 - table->bits);

	while (table->slots[i].value && table->slots[i].key != key)
		i = (i + 1) & (((size_t)1 << table->bits) - 1);
	return &table->slots[i];
}

static inline u64 u64_table__get(const struct u64_table *table, u64 key)
{
	return table->slots ? u64_table__probe(table, key)->value : 0;
}

/* Adds @value, which is not 0, to the key's value. Returns 0 or -ENOMEM. */
static inline int u64_table__add(struct u64_table *table, u64 key, u64 value)
{
	struct u64_slot *slot;

	if (unlikely(table->nr >= table->room)) {
		int err = u64_table__grow(table);

		if (err)
			return err;
	}

	slot = u64_table__probe(table, key);
	table->nr += !slot->value;
	slot->key = key;
	slot->value += value;
	return 0;
}

static inline u64 ptr_key(const void *ptr)
{
	return (uintptr_t)ptr;
}

static inline void *u64_to_ptr(u64 value)
{
	return (void *)(uintptr_t)value;
}

static inline void *u64_table__get_ptr(const struct u64_table *table, u64 key)
{
	return u64_to_ptr(u64_table__get(table, key));
}

static inline int u64_table__set_ptr(struct u64_table *table, u64 key, const void *ptr)
{
	return u64_table__add(table, key, (uintptr_t)ptr - u64_table__get(table, key));
}

/* Returns the number of entries, and gives them by key in @slots, to be freed, or else NULL. */
size_t u64_table__sorted(const struct u64_table *table, struct u64_slot **slots);

/* For a table whose values are pointers from malloc(). */
void u64_table__free_values(struct u64_table *table);

#endif /* __PERF_U64_TABLE_H */
