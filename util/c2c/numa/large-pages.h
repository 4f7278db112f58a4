/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A page is on one node, however large it is. The other counts of a placement go by 4 KiB, the
 * least that a page can be. These go by whole pages, and so tell what no placement can separate.
 */
#ifndef __PERF_C2C_NUMA_LARGE_PAGES_H
#define __PERF_C2C_NUMA_LARGE_PAGES_H

#include <linux/types.h>

#include "u64-table.h"

struct mem_sample;

/**
 * struct c2c_large_pages - The pages that an object was loaded from. All zeroes is none yet.
 * @smallest: the size of the smallest
 * @largest: and of the largest
 * @readers: the loads from those of over 4 KiB, by c2c_pages__key() of the page and the node
 */
struct c2c_large_pages {
	u64			smallest;
	u64			largest;
	struct u64_table	readers;
};

/* The largest that the sample's page can be, which is its size if that was recorded. */
u64 c2c_possible_page_size(const struct mem_sample *sample);

/* Counts a load by @node from @at, in a page of @size. Both of these return 0 or -ENOMEM. */
int c2c_large_pages__add(struct c2c_large_pages *pages, u64 at, u64 size, int node);
/* How many loads would be remote even if each page were on the node that reads it most. */
int c2c_large_pages__strays(const struct c2c_large_pages *pages, u64 *strays);
void c2c_large_pages__exit(struct c2c_large_pages *pages);

#endif /* __PERF_C2C_NUMA_LARGE_PAGES_H */
