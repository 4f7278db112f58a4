/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Call chains, resolved against the maps as they were at the time of the sample, and kept
 * for later. mem_chains__add() gives an ID, and mem_chains__load() the chain again.
 */
#ifndef __PERF_MEM_CHAINS_H
#define __PERF_MEM_CHAINS_H

#include <stdbool.h>
#include <linux/types.h>

#include "id-pool.h"
#include "u64-table.h"

struct callchain_cursor;
struct callchain_cursor_node;
struct mem_resolver;
struct mem_task;
struct perf_sample;
struct recent_address;

/**
 * struct mem_chains - Each distinct frame once, and each distinct chain in four bytes a frame.
 * @stitch_lbr: for the caller to set. All zeroes is empty.
 * @frames: the frames
 * @all: the chains
 */
struct mem_chains {
	bool				 stitch_lbr;
	struct id_pool			 frames;
	struct id_pool			 all;
	/* private: */
	struct u64_table		 frames_by_hash;
	struct u64_table		 all_by_hash;
	struct recent_address		*recent;
	/* The chain that is being added, the one that was loaded, and the room in both. */
	u32				*ids;
	struct callchain_cursor_node	*nodes;
	size_t				 room;
};

#define MEM_NO_CHAIN 0

/* Returns the ID of the sample's chain, or a negative errno. */
s64 mem_chains__add(struct mem_chains *chains, struct mem_resolver *resolver,
		    struct mem_task *task, struct perf_sample *sample);
/* @cursor owns nothing. It can only be read, and only until the next call. */
void mem_chains__load(const struct mem_chains *chains, u64 id, struct callchain_cursor *cursor);
void mem_chains__exit(struct mem_chains *chains);

#endif /* __PERF_MEM_CHAINS_H */
