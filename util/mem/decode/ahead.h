/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a sampled thread touches next. A timer sample has all registers, so its code can be run on
 * for as long as no branch depends on memory. That shows the accesses which never stall, such as
 * plain stores, and those whose address is gone by the time that they have.
 */
#ifndef __PERF_MEM_DECODE_AHEAD_H
#define __PERF_MEM_DECODE_AHEAD_H

#include <stdbool.h>
#include <linux/types.h>

struct mem_regs;
struct mem_text;

#define MEM_MAX_TOUCHES 16

/**
 * struct mem_touch - An access with a known address
 * @ip: of its instruction
 * @addr: of its data
 * @writes: it is a store
 * @locked: it is atomic
 * @updates: its bytes are read and written, at once or by a store that is sure to follow
 */
struct mem_touch {
	u64	ip;
	u64	addr;
	bool	writes;
	bool	locked;
	bool	updates;
};

/* Keeps the instructions that were decoded last, of any file. */
struct mem_ahead;

/* NULL when out of memory. For free(). */
struct mem_ahead *mem_ahead__new(void);

/*
 * For a sample in @text, which was loaded @bias higher. Adds to the @nr touches that are there,
 * one for each instruction at most, and returns how many there are then.
 */
int mem_ahead__run(struct mem_ahead *ahead, const struct mem_text *text, u64 bias,
		   const struct mem_regs *regs, struct mem_touch touches[MEM_MAX_TOUCHES], int nr);

#endif /* __PERF_MEM_DECODE_AHEAD_H */
