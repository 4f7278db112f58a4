/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ways to an instruction that its own function's graph does not show, and that leave no trace
 * in a sample: a jump from another function, such as a .cold part, and a jump through memory.
 * They are found by searching the whole file, which errs only towards finding one too many.
 */
#ifndef __PERF_MEM_DECODE_ENTRIES_H
#define __PERF_MEM_DECODE_ENTRIES_H

#include <stdbool.h>

#include "u64-table.h"

struct mem_graph;

/**
 * struct mem_entries - Those of one file. All zeroes is an empty one.
 * @targets: of jumps from one text into the middle of another
 * @pointers: the addresses of code that the file has in its data
 * @texts: by graph, whether @pointers bear on it
 * @has_targets: the far jumps have been searched for
 * @has_pointers: and the pointers
 */
struct mem_entries {
	struct u64_table	targets;
	struct u64_table	pointers;
	struct u64_table	texts;
	bool			has_targets;
	bool			has_pointers;
};

/* To be called before a graph is asked about. Returns 0 or -ENOMEM. */
int mem_entries__prepare(struct mem_entries *entries, const struct mem_graph *graph);
bool mem_entries__has(const struct mem_entries *entries, const struct mem_graph *graph, u64 addr);
void mem_entries__exit(struct mem_entries *entries);

#endif /* __PERF_MEM_DECODE_ENTRIES_H */
