/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_CHAINS_H
#define __PERF_MEM_CHAINS_H

#include <stdbool.h>
#include <linux/types.h>

#include "id-pool.h"
#include "u64-table.h"

struct callchain_cursor;
struct mem_resolver;
struct mem_task;
struct perf_sample;
struct recent_chain;

/*
 * Call chains, resolved against the maps as they were at the time of the sample and
 * kept for later. Chains that start alike share their frames. All zeroes is empty.
 */
struct mem_chains {
	bool			 stitch_lbr;
	struct id_pool		 frames;
	struct u64_table	 frames_by_hash;
	struct recent_chain	*recent;
};

#define MEM_NO_CHAIN 0

/* Returns the ID of the sample's chain, or a negative errno. */
s64 mem_chains__add(struct mem_chains *chains, struct mem_resolver *resolver,
		    struct mem_task *task, struct perf_sample *sample);
int mem_chains__load(const struct mem_chains *chains, u64 id, struct callchain_cursor *cursor);
void mem_chains__exit(struct mem_chains *chains);

#endif /* __PERF_MEM_CHAINS_H */
