/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From the code address of a timer sample to the access that the CPU was waiting for.
 *
 * An interrupt is taken once the instruction that held up retirement has retired, so
 * that is the one before the sampled address. A recipe says which it is, and how its
 * data address follows from the registers that it left. It holds for every sample at
 * that code address.
 */
#ifndef __PERF_MEM_DECODE_RECIPE_H
#define __PERF_MEM_DECODE_RECIPE_H

#include <stdbool.h>
#include <linux/types.h>

#include "mem/decode/insn.h"

struct mem_text;

/**
 * struct mem_recipe - How to get a sample's access
 * @cause: MEM_ATTRIBUTED, or why the rest is not set
 * @operand: by the sample's registers, with MEM_REG_IP for its code address
 * @jump_regs: if one of these has the sample's code address, a jump may have led there
 * @distance: from the sample's code address to the instruction that made the access
 * @count_reg: a register that is 0 if no access is under way
 * @writes: it is a store
 * @locked: it is atomic
 * @updates: its bytes are read and written, at once or by a store that is sure to follow
 */
struct mem_recipe {
	enum mem_cause		cause;
	struct mem_operand	operand;
	u64			jump_regs;
	s32			distance;
	u8			count_reg;
	bool			writes;
	bool			locked;
	bool			updates;
};

/* For a sample at @addr in @text, which has been swept. */
void mem_recipe__init(struct mem_recipe *recipe, const struct mem_text *text, u64 addr);

/* Whether the instruction at @addr, or one in a straight line after it, writes its operand. */
bool mem_recipe__updates(const struct mem_text *text, u64 addr, const struct mem_insn *insn);

#endif /* __PERF_MEM_DECODE_RECIPE_H */
