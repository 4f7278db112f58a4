/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How does the address of an access change from one turn of its loop to the next? The evaluator
 * runs a few turns, with a made-up number for each value that it does not know, and then does so
 * again with other numbers. What both runs agree on follows from the code alone, so it needs no
 * registers. Those of a timer sample add what is known only at run time, such as a row's length.
 */
#ifndef __PERF_MEM_DECODE_LOOP_H
#define __PERF_MEM_DECODE_LOOP_H

#include <stdbool.h>
#include <linux/types.h>

#include "mem/decode/state.h"

struct mem_graph;
struct u64_table;

#define MEM_MAX_NEIGHBOURS 64

/* Where an address comes from. */
enum mem_origin {
	MEM_FROM_NOWHERE,	/* There is no code to tell. */
	MEM_FROM_OUTSIDE,	/* A caller, or another part of the loop, chooses it. */
	MEM_FROM_COUNTER,	/* Each turn adds the same amount. */
	MEM_FROM_LAST_LOAD,	/* It was loaded through the address of the turn before. */
	MEM_FROM_DATA,		/* It is computed anew, or loaded from elsewhere. */
};

enum mem_turns { MEM_TURNS_UNKNOWN, MEM_TURNS_FEW, MEM_TURNS_MANY };

static inline u64 mem_distance__bytes(s64 distance)
{
	return distance < 0 ? -(u64)distance : (u64)distance;
}

/**
 * struct mem_neighbour - An access that each turn makes at the same distance from another
 * @ip_distance: of its instruction
 * @distance: of its data
 * @size: in bytes
 */
struct mem_neighbour {
	s64	ip_distance;
	s64	distance;
	u16	size;
};

/**
 * struct mem_loop - What the code says of one access
 * @origin: of its address
 * @stride: what a turn adds to that, or 0 if it is not known
 * @feeder: the distance to the instruction that loads the address, or 0 if none does
 * @turns: how many the loop makes each time that it is entered
 * @first: the distance from the access's instruction to the lowest one of the loop
 * @last: and to the highest
 * @prefetches: the loop, or one around it, has a prefetch instruction
 * @has_side_paths: a call or a branch leads to code whose accesses are not among the neighbours
 * @is_column: each turn loads another pointer, and takes the same index from it
 * @is_slow: the instruction takes long even if its data is in the cache
 * @nr_neighbours: how many there are
 * @neighbours: the access itself is the first
 */
struct mem_loop {
	enum mem_origin		origin;
	s64			stride;
	s64			feeder;
	enum mem_turns		turns;
	s64			first;
	s64			last;
	bool			prefetches;
	bool			has_side_paths;
	bool			is_column;
	bool			is_slow;
	size_t			nr_neighbours;
	struct mem_neighbour	neighbours[MEM_MAX_NEIGHBOURS];
};

/**
 * struct mem_snapshot - The registers of one timer sample
 * @next: an earlier one at the same instruction, or NULL
 * @regs: as they were
 */
struct mem_snapshot {
	struct mem_snapshot	*next;
	struct mem_regs		 regs;
};

/*
 * For the instruction at @addr. @snapshots has the last struct mem_snapshot of each address that
 * has any. Returns 0 or -ENOMEM.
 */
int mem_loop__init(struct mem_loop *loop, const struct mem_graph *graph, u64 addr,
		   const struct u64_table *snapshots);

#endif /* __PERF_MEM_DECODE_LOOP_H */
