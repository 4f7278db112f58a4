/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keys for groups of samples, and a table of a number for each. Lines of different files or
 * processes can have the same address, so a key is an address within a *space*.
 */
#ifndef __PERF_C2C_TABLE_H
#define __PERF_C2C_TABLE_H

#include <stddef.h>
#include <linux/types.h>

#include "mem/log.h"
#include "u64-table.h"

/**
 * struct c2c_key - A cache line, or another group of samples
 * @space: see struct c2c_keys, or 0 if @id is enough
 * @id: the al_addr of a block, or the ID of an object or function
 */
struct c2c_key {
	u32 space;
	u64 id;
};

/* As an ID, for a sample that is in no group. */
#define C2C_NO_GROUP (~0ULL)

/**
 * struct c2c_table - A number for each key, in 16 bytes. As in a u64_table, 0 means absent.
 * @spaces: a table for each
 * @nr_spaces: how many
 */
struct c2c_table {
	struct u64_table	*spaces;
	u32			 nr_spaces;
};

/**
 * struct c2c_keys - Gives the samples of one log their keys
 * @log: the log
 * @first: of its blocks, the first that can have a sample of a group
 * @key: does that, and returns 0 or -ENOMEM
 * @line_size: in bytes
 * @spaces: by region ID, numbered in the order of the dcacheline sort key
 * @nr_spaces: how many there are
 */
struct c2c_keys {
	const struct mem_log	*log;
	const struct mem_block	*first;
	int			(*key)(struct c2c_keys *keys, const struct mem_sample *sample,
				       struct c2c_key *key);
	u64			 line_size;
	u32			*spaces;
	u32			 nr_spaces;
};

#define c2c_keys__for_each(keys, s) mem_log__for_each_from((keys)->log, (keys)->first, s)

/* Sets @keys up for cache lines of @line_size bytes. */
int c2c_keys__init(struct c2c_keys *keys, const struct mem_log *log, u64 line_size);
void c2c_keys__exit(struct c2c_keys *keys);

/* The aligned block of @size bytes that a sample is in. */
static inline struct c2c_key c2c_keys__block(const struct c2c_keys *keys,
					     const struct mem_sample *sample, u64 size)
{
	const struct mem_region *region = mem_sample__region(sample);

	return (struct c2c_key) {
		.space	= keys->spaces[region->id],
		.id	= (mem_sample__get(sample, MEM_ADDR) + region->to_offset) & ~(size - 1),
	};
}

int c2c_keys__line(struct c2c_keys *keys, const struct mem_sample *sample, struct c2c_key *key);

int c2c_table__init(struct c2c_table *table, const struct c2c_keys *keys);
void c2c_table__exit(struct c2c_table *table);

static inline u64 c2c_table__get(const struct c2c_table *table, struct c2c_key key)
{
	return u64_table__get(&table->spaces[key.space], key.id);
}

static inline int c2c_table__add(struct c2c_table *table, struct c2c_key key, u64 value)
{
	return u64_table__add(&table->spaces[key.space], key.id, value);
}

#endif /* __PERF_C2C_TABLE_H */
