/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counts by page and label, where a label is a node or a function, and the places along the
 * pages at which the labels change. Count into a u64_table with c2c_pages__key(), make a
 * struct c2c_pages of it, and then cut that.
 */
#ifndef __PERF_C2C_NUMA_PAGES_H
#define __PERF_C2C_NUMA_PAGES_H

#include <stddef.h>
#include <linux/sizes.h>
#include <linux/types.h>

#include "u64-table.h"

/* A label takes the place of the offset in a page. */
#define C2C_PAGE	((u64)SZ_4K)
#define C2C_MAX_RANGES	64

static inline u64 c2c_page(u64 address)
{
	return address & ~(C2C_PAGE - 1);
}

static inline u64 c2c_pages__key(u64 address, u32 label)
{
	return c2c_page(address) | label % C2C_PAGE;
}

/**
 * struct c2c_pages - Counts, by ascending page
 * @slots: their keys are from c2c_pages__key()
 * @nr: how many
 */
struct c2c_pages {
	struct u64_slot	*slots;
	size_t		 nr;
};

/**
 * struct c2c_ranges - Adjoining ranges of addresses
 * @nr: how many
 * @bounds: range i is from bounds[i] up to bounds[i + 1]
 */
struct c2c_ranges {
	size_t	nr;
	u64	bounds[C2C_MAX_RANGES + 1];
};

/* The caller frees @pages->slots. All that return an int give 0 or -ENOMEM. */
int c2c_pages__init(struct c2c_pages *pages, const struct u64_table *counts);
/* Those of the pages that overlap the range. It shares their slots. */
struct c2c_pages c2c_pages__slice(const struct c2c_pages *pages, u64 start, u64 end);
/* Adds to @sums the count of each label. */
int c2c_pages__sum(const struct c2c_pages *pages, struct u64_table *sums);

/*
 * Cuts from @start to @end where the node in @holders changes, and then where the labels in
 * @users do. @min_change is the part of the counts, from 0 to 1, that must have other labels.
 */
int c2c_ranges__cut(struct c2c_ranges *ranges, u64 start, u64 end, const struct c2c_pages *holders,
		    const struct c2c_pages *users, double min_change);

/* The slot with the highest value, which is 0 if there is none. @total gets their sum. */
struct u64_slot c2c_sums__top(const struct u64_table *sums, u64 *total);

#endif /* __PERF_C2C_NUMA_PAGES_H */
