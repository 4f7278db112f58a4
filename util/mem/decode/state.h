/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one evaluator of instructions. A register holds "some unknown term plus a number", and a
 * number that is known has no term. Started from a sample's registers, it tells what the thread
 * touches next. Started from nothing, it tells how the registers relate, for any sample.
 */
#ifndef __PERF_MEM_DECODE_STATE_H
#define __PERF_MEM_DECODE_STATE_H

#include <stdbool.h>
#include <linux/bits.h>
#include <linux/types.h>

#include "mem/decode/insn.h"

/**
 * struct mem_regs - What a sample has
 * @values: by register. That of MEM_REG_NONE is 0.
 * @known: a bit for each of those that is set
 * @flags: MEM_ANY_FLAGS if they were not recorded
 */
struct mem_regs {
	u64 values[MEM_NR_REGS];
	u64 known;
	u16 flags;
};

/* Fails if the sample lacks one of its registers. */
static inline bool mem_regs__address(const struct mem_regs *regs, const struct mem_operand *operand,
				     u64 *addr)
{
	if (~regs->known &
	    (BIT_ULL(operand->segment) | BIT_ULL(operand->base) | BIT_ULL(operand->index)))
		return false;

	*addr = regs->values[operand->segment] + regs->values[operand->base] +
		regs->values[operand->index] * operand->scale + operand->offset;
	return true;
}

/* An access to any other would have faulted. No architecture has user memory above 2^56. */
static inline bool mem_addr__is_plausible(u64 addr)
{
	return addr >= 4096 && addr < 1ULL << 56;
}

/**
 * struct mem_value - @term + @plus
 * @term: names an unknown number, or is 0
 * @plus: a known one
 */
struct mem_value {
	u64 term;
	u64 plus;
};

/**
 * struct mem_comparison - An operation that has set the flags
 * @a: its first operand
 * @b: its second
 * @op: an enum mem_op
 * @bits: its width
 * @flags: MEM_FLAGS_SET or MEM_FLAGS_SET_BUT_CARRY, or MEM_FLAGS_LOST if there is none
 */
struct mem_comparison {
	struct mem_value	a;
	struct mem_value	b;
	u8			op;
	u8			bits;
	u8			flags;
};

/* The flags that it can give. */
u16 mem_comparison__flags(const struct mem_comparison *comparison);

/**
 * struct mem_state - A thread, between two instructions
 * @regs: MEM_REG_IP has the next one's address
 * @flags: the values that they can have
 * @comparison: what set them
 * @steps: how many instructions it has run
 * @last_store: the step that last wrote to memory
 */
struct mem_state {
	struct mem_value	regs[MEM_NR_REGS];
	u16			flags;
	struct mem_comparison	comparison;
	u64			steps;
	u64			last_store;
};

/* The term of a register whose value is still the unknown one that it started with. */
static inline u64 mem_reg__term(u8 reg)
{
	return reg + 1;
}

/* At @addr, with nothing known. */
void mem_state__init(struct mem_state *state, u64 addr);
void mem_state__init_sampled(struct mem_state *state, const struct mem_regs *regs);

struct mem_value mem_state__address(const struct mem_state *state,
				    const struct mem_operand *operand);
/* Runs @insn, which is the next one. A branch goes as @taken says, and a jump or call is taken. */
void mem_state__step(struct mem_state *state, const struct mem_insn *insn, bool taken);
/*
 * Runs one that reads @loaded from memory, if anything, and leaves the choice of the next to the
 * caller. Returns what it computes, which may be for a store.
 */
struct mem_value mem_state__step_with(struct mem_state *state, const struct mem_insn *insn,
				      struct mem_value loaded);

#endif /* __PERF_MEM_DECODE_STATE_H */
