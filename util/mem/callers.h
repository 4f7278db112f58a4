/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The calls that led to a sample, as sites, from whichever kind of call chain it has.
 * mem_callers__walk() gives them at once, and mem_callers__add() keeps the innermost few.
 */
#ifndef __PERF_MEM_CALLERS_H
#define __PERF_MEM_CALLERS_H

#include <linux/types.h>

#include "id-pool.h"
#include "u64-table.h"

struct mem_resolver;
struct mem_site;
struct mem_task;
struct perf_sample;

/* Enough to get out of a lock's slow path and an unoptimised std::lock_guard. */
#define MEM_KEPT_CALLERS 8

/**
 * struct mem_calls - The innermost calls of a chain
 * @id: from 1
 * @nr: how many
 * @sites: each within its call instruction, the innermost first
 */
struct mem_calls {
	u32			 id;
	int			 nr;
	const struct mem_site	*sites[MEM_KEPT_CALLERS];
};

/**
 * struct mem_callers - The distinct ones so far. All zeroes is an empty one.
 * @all: by ID - 1
 * @by_hash: the same
 */
struct mem_callers {
	struct id_pool		all;
	struct u64_table	by_hash;
};

/* Returns how many of @sites it has filled in, or -ENOMEM. */
int mem_callers__walk(struct mem_resolver *resolver, struct mem_task *task,
		      struct perf_sample *sample, const struct mem_site **sites, int max);
/* Returns an ID, 0 if the sample has no callers, or -ENOMEM. */
s64 mem_callers__add(struct mem_callers *callers, struct mem_resolver *resolver,
		     struct mem_task *task, struct perf_sample *sample);
void mem_callers__exit(struct mem_callers *callers);

#endif /* __PERF_MEM_CALLERS_H */
