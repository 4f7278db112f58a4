// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "mem/heap.h"
#include "mem/heap/index.h"

/* Its allocations all contain @centre, and lie between @low and @high. */
struct mem_heap_node {
	u64 centre;
	u64 low;
	u64 high;
	u32 first;
	u32 nr;
};

static u64 tree_key(pid_t pid, bool mappings)
{
	return (u64)(u32)pid << 1 | mappings;
}

static u64 allocation__tree(const struct mem_allocation *allocation)
{
	return tree_key(allocation->pid, allocation->by == MEM_BY_MMAP);
}

static int by_tree_and_start(const void *a, const void *b)
{
	const struct mem_allocation *x = *(const struct mem_allocation * const *)a;
	const struct mem_allocation *y = *(const struct mem_allocation * const *)b;

	if (allocation__tree(x) != allocation__tree(y))
		return allocation__tree(x) < allocation__tree(y) ? -1 : 1;
	return (x->start > y->start) - (x->start < y->start);
}

/* A tree's value has its first node in the upper half, and how many it has in the lower. */
static int make_nodes(struct mem_heap_index *index, u32 nr)
{
	const struct mem_allocation **sorted = index->lists;
	u64 nr_nodes = 0;

	qsort(sorted, nr, sizeof(*sorted), by_tree_and_start);
	for (u32 i = 0; i < nr; i++) {
		u64 tree = allocation__tree(sorted[i]), start = sorted[i]->start;
		bool is_first = !i || tree != allocation__tree(sorted[i - 1]);

		if (!is_first && start == sorted[i - 1]->start)
			continue;
		if (u64_table__add(&index->trees, tree, (is_first ? nr_nodes << 32 : 0) + 1))
			return -ENOMEM;
		index->nodes[nr_nodes++] = (struct mem_heap_node) { start, start, start, 0, 0 };
	}
	return 0;
}

static struct mem_heap_node *home(struct mem_heap_index *index, const struct mem_allocation *a)
{
	u64 tree = u64_table__get(&index->trees, allocation__tree(a));
	u32 low = tree >> 32, high = low + (u32)tree;

	for (;;) {
		u32 mid = low + (high - low) / 2;
		struct mem_heap_node *node = &index->nodes[mid];

		if (node->centre - a->start < a->size)
			return node;
		if (a->start < node->centre)
			high = mid;
		else
			low = mid + 1;
	}
}

int mem_heap_index__init(struct mem_heap_index *index, const struct mem_allocation *all, u32 nr)
{
	u32 first = 0;

	index->nodes = calloc(nr + 1, sizeof(*index->nodes));
	index->lists = calloc(nr + 1, sizeof(*index->lists));
	if (!index->nodes || !index->lists)
		return -ENOMEM;

	for (u32 i = 0; i < nr; i++)
		index->lists[i] = &all[i];
	if (make_nodes(index, nr))
		return -ENOMEM;

	for (u32 i = 0; i < nr; i++)
		home(index, &all[i])->nr++;
	for (u32 i = 0; i < nr; i++) {
		index->nodes[i].first = first;
		first += index->nodes[i].nr;
		index->nodes[i].nr = 0;
	}
	for (u32 i = 0; i < nr; i++) {
		struct mem_heap_node *node = home(index, &all[i]);

		index->lists[node->first + node->nr++] = &all[i];
		node->low = min(node->low, all[i].start);
		node->high = max(node->high, all[i].start + all[i].size);
	}
	return 0;
}

static const struct mem_allocation *list__find(const struct mem_allocation **list, u32 nr, u64 addr,
					       u64 time)
{
	const struct mem_allocation *last;
	u32 low = 0, high = nr;

	while (low < high) {
		u32 mid = low + (high - low) / 2;

		if (list[mid]->born <= time)
			low = mid + 1;
		else
			high = mid;
	}
	last = low ? list[low - 1] : NULL;
	return last && time < last->died && addr - last->start < last->size ? last : NULL;
}

static const struct mem_allocation *tree__find(const struct mem_heap_index *index, u64 key,
					       u64 addr, u64 time)
{
	u64 tree = u64_table__get(&index->trees, key);
	u32 low = tree >> 32, high = low + (u32)tree;
	const struct mem_allocation *found = NULL;

	while (!found && low < high) {
		u32 mid = low + (high - low) / 2;
		const struct mem_heap_node *node = &index->nodes[mid];

		if (addr - node->low < node->high - node->low)
			found = list__find(index->lists + node->first, node->nr, addr, time);
		if (addr < node->centre)
			high = mid;
		else
			low = mid + 1;
	}
	return found;
}

const struct mem_allocation *mem_heap_index__find(const struct mem_heap_index *index, pid_t pid,
						  u64 addr, u64 time)
{
	return tree__find(index, tree_key(pid, false), addr, time) ?:
	       tree__find(index, tree_key(pid, true), addr, time);
}

void mem_heap_index__exit(struct mem_heap_index *index)
{
	u64_table__exit(&index->trees);
	zfree(&index->nodes);
	zfree(&index->lists);
}
