/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel can report the first block of a heap as "//anon", and "[heap]" only once it has
 * grown. So the same data may have the name in one recording and lack it in the other. This
 * tells which samples go with "[heap]", for the groupings that match mappings by name.
 */
#ifndef __PERF_C2C_DIFF_HEAP_H
#define __PERF_C2C_DIFF_HEAP_H

#include "c2c/diff/change.h"
#include "mem/stats.h"
#include "u64-table.h"

#define C2C_HEAP_NAME "[heap]"

struct c2c_identities;
struct data_ref;
struct mem_sample;

/**
 * struct c2c_heap - What one recording shows of its heaps
 * @starts: the addresses at which the named ones begin
 * @users: the code that touches one, by the ID of its identity
 * @anonymous_users: the code that touches other anonymous memory
 */
struct c2c_heap {
	struct u64_table starts;
	struct u64_table users;
	struct u64_table anonymous_users;
};

/* Leaves both sides empty unless a sample on a named heap counts. Returns 0 or -ENOMEM. */
int c2c_identities__survey_heaps(struct c2c_identities *ids, c2c_count_fn count);
void c2c_heap__exit(struct c2c_heap *heap);

/* @ref is what the sample touched. Returns -ENOMEM too. */
int c2c_identities__is_heap(struct c2c_identities *ids, int side, const struct mem_sample *sample,
			    const struct data_ref *ref);

#endif /* __PERF_C2C_DIFF_HEAP_H */
