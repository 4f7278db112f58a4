/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers strings from 1, equal ones alike, so that a string can be a key of a u64_table. */
#ifndef __PERF_STRING_IDS_H
#define __PERF_STRING_IDS_H

#include <linux/compiler.h>
#include <linux/types.h>

struct hashmap;

/**
 * struct string_ids - The strings so far. All zeroes is an empty one.
 * @map: from each to its number
 */
struct string_ids {
	struct hashmap *map;
};

/* The number of the formatted string, or 0 when out of memory. */
u32 string_ids__getf(struct string_ids *ids, const char *fmt, ...) __printf(2, 3);
void string_ids__exit(struct string_ids *ids);

#endif /* __PERF_STRING_IDS_H */
