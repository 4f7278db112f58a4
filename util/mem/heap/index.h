/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the allocation at an address and a time, in logarithmic time however often the address
 * was used again. It is an interval tree for each process's blocks, and one for its mappings.
 *
 * The tree is the binary search over the distinct start addresses. An allocation belongs to the
 * first address in that search that it contains, which a search for any of its bytes passes
 * too. Those that share an address cannot be live at once, so a search by time tells them apart.
 */
#ifndef __PERF_MEM_HEAP_INDEX_H
#define __PERF_MEM_HEAP_INDEX_H

#include <sys/types.h>

#include "u64-table.h"

struct mem_allocation;
struct mem_heap_node;

/**
 * struct mem_heap_index - The trees. All zeroes is an empty index.
 * @trees: by process and kind, a range of @nodes
 * @nodes: by tree and address
 * @lists: the allocations, by node and then by time
 */
struct mem_heap_index {
	struct u64_table		  trees;
	struct mem_heap_node		 *nodes;
	const struct mem_allocation	**lists;
};

/* @all is sorted by the time of birth, and must stay. Returns 0 or -ENOMEM. */
int mem_heap_index__init(struct mem_heap_index *index, const struct mem_allocation *all, u32 nr);
const struct mem_allocation *mem_heap_index__find(const struct mem_heap_index *index, pid_t pid,
						  u64 addr, u64 time);
void mem_heap_index__exit(struct mem_heap_index *index);

#endif /* __PERF_MEM_HEAP_INDEX_H */
