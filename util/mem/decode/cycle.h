/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One turn of the innermost loop around an instruction. Compilers turn loops inside out and share
 * their blocks, so this takes the shortest way from the instruction back to itself.
 */
#ifndef __PERF_MEM_DECODE_CYCLE_H
#define __PERF_MEM_DECODE_CYCLE_H

#include <stdbool.h>
#include <linux/types.h>

#include "mem/decode/insn.h"

struct mem_graph;

/**
 * struct mem_step - An instruction of a cycle
 * @addr: where it is
 * @insn: what it does
 * @is_taken: the cycle does not go on with the instruction after it
 * @returns: it leaves the function, and the cycle goes on with the next call of that
 */
struct mem_step {
	u64		addr;
	struct mem_insn	insn;
	bool		is_taken;
	bool		returns;
};

/**
 * struct mem_cycle - A way from an instruction back to itself
 * @is_loop: it stays in the function. If not, the function has no loop around the instruction.
 * @prefetches: that loop, one around it, or else the function has a prefetch instruction
 * @nr_steps: at least 1. With no way back at all, there is only the instruction itself.
 * @steps: from the instruction on. A call is one step.
 */
struct mem_cycle {
	bool		is_loop;
	bool		prefetches;
	size_t		nr_steps;
	struct mem_step	steps[];
};

/* An instruction must start at @addr. NULL when out of memory. For free(). */
struct mem_cycle *mem_cycle__new(const struct mem_graph *graph, u64 addr);

#endif /* __PERF_MEM_DECODE_CYCLE_H */
