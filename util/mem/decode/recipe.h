/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From the code address of a timer sample to the access that the CPU was waiting for.
 *
 * An interrupt is taken once the instruction that held up retirement has retired, so that is the
 * one that ran before the sampled address. Several can. A recipe has each way to the address, with
 * what the flags and registers must be like after it, and how its data address follows from them.
 * It holds for every sample at that address, and each sample then rules out the ways that it can.
 */
#ifndef __PERF_MEM_DECODE_RECIPE_H
#define __PERF_MEM_DECODE_RECIPE_H

#include <stdbool.h>
#include <linux/types.h>

#include "mem/decode/insn.h"

struct mem_entries;
struct mem_fact;
struct mem_graph;
struct mem_regs;
struct mem_text;

/**
 * struct mem_way - One way to a code address, and the access that it ends with
 * @operand: by the sample's registers, with MEM_REG_IP for its code address
 * @facts: what a sample that came this way has in its registers
 * @thread_offset: see @thread_reg
 * @distance: from the sample's code address to the instruction that made the access
 * @flags: those that it can leave
 * @nr_facts: how many there are
 * @cause: MEM_ATTRIBUTED, or why @operand is not set
 * @count_reg: a register that is 0 if no access is under way
 * @thread_reg: one that is @thread_offset below the thread pointer, or MEM_REG_NONE
 * @has_access: it ends with one, even if the address is lost. The next three tell of that.
 * @writes: it is a store
 * @locked: it is atomic
 * @updates: its bytes are read and written, at once or by a store that is sure to follow
 * @enters_loop: it comes from outside of the loop that the code address is in
 * @is_steady: that loop makes the access on each turn, to the same address
 */
struct mem_way {
	struct mem_operand	 operand;
	struct mem_fact		*facts;
	s32			 thread_offset;
	s32			 distance;
	u16			 flags;
	u8			 nr_facts;
	u8			 cause;
	u8			 count_reg;
	u8			 thread_reg;
	bool			 has_access : 1;
	bool			 writes : 1;
	bool			 locked : 1;
	bool			 updates : 1;
	bool			 enters_loop : 1;
	bool			 is_steady : 1;
};

static inline bool mem_way__is_thread_local(const struct mem_way *way)
{
	const struct mem_operand *operand = &way->operand;

	return way->cause == MEM_ATTRIBUTED &&
	       (operand->segment == MEM_REG_THREAD || operand->base == MEM_REG_THREAD ||
		operand->index == MEM_REG_THREAD);
}

/**
 * struct mem_recipe - The ways to one code address
 * @text: the code there, or NULL if there is none to decode
 * @nr_samples: how many have come there, for whoever keeps the recipe
 * @nr_ways: at least 1
 * @ways: those
 */
struct mem_recipe {
	const struct mem_text	*text;
	u64			 nr_samples;
	size_t			 nr_ways;
	struct mem_way		 ways[];
};

/* These two return NULL when out of memory. @entries has been prepared for @graph. */
struct mem_recipe *mem_recipe__new(const struct mem_graph *graph, const struct mem_entries *entries,
				   u64 addr);
struct mem_recipe *mem_recipe__new_lost(enum mem_cause cause);
void mem_recipe__delete(struct mem_recipe *recipe);

/* The way that a sample came by. If that is not sure, it is one with only a cause. */
const struct mem_way *mem_recipe__choose(const struct mem_recipe *recipe,
					 const struct mem_regs *regs);

/* Whether the instruction at @addr, or one in a straight line after it, writes its operand. */
bool mem_recipe__updates(const struct mem_text *text, u64 addr, const struct mem_insn *insn);

#endif /* __PERF_MEM_DECODE_RECIPE_H */
