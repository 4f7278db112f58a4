/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel can report the first block of a heap as "//anon", and "[heap]" only once it has
 * grown. So the same data may have the name in one recording and lack it in the other. This
 * tells which samples go with "[heap]", for the groupings that match mappings by name.
 */
#ifndef __PERF_C2C_DIFF_HEAP_H
#define __PERF_C2C_DIFF_HEAP_H

#include "mem/stats.h"
#include "u64-table.h"

#define C2C_HEAP_NAME "[heap]"

struct c2c_groups;
struct data_ref;
struct mem_log;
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

/* Returns 1 if a sample on a named heap counts, or else 0 or -ENOMEM. */
int c2c_heap__is_counted(struct c2c_groups *grouping, c2c_count_fn count);
/* Returns 0 or -ENOMEM. */
int c2c_heap__init(struct c2c_heap *heap, const struct mem_log *log);
void c2c_heap__exit(struct c2c_heap *heap);

/* In these, @ref is what the sample touched. This is the table for its code, or NULL. */
struct u64_table *c2c_heap__users(struct c2c_heap *heap, const struct mem_sample *sample,
				  const struct data_ref *ref);
bool c2c_heap__surely_has(const struct c2c_heap *heap, const struct mem_sample *sample,
			  const struct data_ref *ref);
/* Whether anonymous memory that @code touches is the heap, by what the @other recording shows. */
bool c2c_heap__likely_has(const struct c2c_heap *heap, const struct c2c_heap *other, u32 code);

#endif /* __PERF_C2C_DIFF_HEAP_H */
