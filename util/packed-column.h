/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An array of u64, kept as differences from the smallest in as few bytes as the largest
 * difference needs. Equal values take no room at all. Plan it, give it its bytes, and read.
 */
#ifndef __PERF_PACKED_COLUMN_H
#define __PERF_PACKED_COLUMN_H

#include <stddef.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/types.h>

/**
 * struct packed_column - One such array
 * @base: the smallest value
 * @mask: of @width bytes
 * @bytes: the differences
 * @width: of each
 */
struct packed_column {
	u64		 base;
	u64		 mask;
	const u8	*bytes;
	unsigned int	 width;
};

/* Values are moved eight bytes at a time, so the last needs this much room after it. */
#define PACKED_COLUMN_SLACK sizeof(u64)

/* Chooses base and width, and returns the bytes that the values will take. */
size_t packed_column__plan(struct packed_column *column, const u64 *values, size_t nr);
void packed_column__fill(struct packed_column *column, const u64 *values, size_t nr, u8 *bytes);

static inline u64 packed_column__get(const struct packed_column *column, size_t i)
{
	u64 word;

	memcpy(&word, column->bytes + i * column->width, sizeof(word));
	return column->base + (le64_to_cpu(word) & column->mask);
}

static inline void packed_column__prefetch(const struct packed_column *column, size_t i)
{
	__builtin_prefetch(column->bytes + i * column->width);
}

#endif /* __PERF_PACKED_COLUMN_H */
