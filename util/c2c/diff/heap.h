/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel can report the first block of a heap as "//anon", and "[heap]" only once it has
 * grown. So the same data may have the name in one recording and lack it in the other.
 */
#ifndef __PERF_C2C_DIFF_HEAP_H
#define __PERF_C2C_DIFF_HEAP_H

#include "mem/stats.h"

struct c2c_groups;
struct mem_region;

bool mem_region__is_heap(const struct mem_region *region);

/* Whether a sample that counts may be on a heap that had no name then. Returns -ENOMEM too. */
int c2c_groups__has_unnamed_heap(struct c2c_groups *grouping, c2c_count_fn count);

#endif /* __PERF_C2C_DIFF_HEAP_H */
