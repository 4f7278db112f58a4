/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The control flow of a text: where its instructions start, and which can run before which.
 * x86 code cannot be decoded backwards, so the whole text is swept once from its start. The timer
 * asks the graph which instruction stalled, and the typing of addresses where a pointer came from.
 */
#ifndef __PERF_MEM_DECODE_GRAPH_H
#define __PERF_MEM_DECODE_GRAPH_H

#include <stdbool.h>
#include <linux/types.h>

#include "mem/decode/text.h"
#include "u64-table.h"

/* As the source of a jump, a call or code that cannot be decoded. As its target, any case. */
#define MEM_SOMEWHERE (~0ULL)

/**
 * struct mem_jump - A way within a text that is not to the next instruction
 * @from: the instruction that jumps or branches
 * @to: its target
 */
struct mem_jump {
	u64 from;
	u64 to;
};

/**
 * struct mem_graph - A text that has been swept
 * @text: the code
 * @starts: a bit for each byte at which an instruction is known to start
 * @maybe_starts: those, and the bytes at which one could, behind one that cannot be decoded
 * @joins: a bit for each that is the target of one of @jumps, or is one of @cases
 * @jumps: by target
 * @nr_jumps: how many
 * @cases: the addresses that its indirect jumps are known to go to
 * @jumps_by_memory: one of those reads its target from memory, and leaves it in no register
 * @takes_label: it works out the address of one of its own instructions
 */
struct mem_graph {
	struct mem_text		 text;
	unsigned long		*starts;
	unsigned long		*maybe_starts;
	unsigned long		*joins;
	struct mem_jump		*jumps;
	size_t			 nr_jumps;
	struct u64_table	 cases;
	bool			 jumps_by_memory;
	bool			 takes_label;
};

/* NULL when out of memory. */
struct mem_graph *mem_graph__new(const struct mem_text *text);
void mem_graph__delete(struct mem_graph *graph);

bool mem_graph__is_start(const struct mem_graph *graph, u64 addr);
bool mem_graph__may_be_start(const struct mem_graph *graph, u64 addr);
bool mem_graph__is_join(const struct mem_graph *graph, u64 addr);

/*
 * Moves @addr back to the instruction that ends there, if execution can go on from that one. It
 * cannot from the padding between a jump and the label after it.
 */
bool mem_graph__falls_into(const struct mem_graph *graph, u64 *addr, struct mem_insn *insn);

/* The first of the jumps to @to, which may be MEM_SOMEWHERE, or where it would be. */
const struct mem_jump *mem_graph__first_jump(const struct mem_graph *graph, u64 to);

#define mem_graph__for_each_jump(graph, target, jump)					\
	for (const struct mem_jump *jump = mem_graph__first_jump(graph, target);	\
	     jump < (graph)->jumps + (graph)->nr_jumps && jump->to == (target); jump++)

#endif /* __PERF_MEM_DECODE_GRAPH_H */
