// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/bitmap.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "mem/decode/cases.h"
#include "mem/decode/graph.h"
#include "util.h"

static int add_jump(struct mem_graph *graph, size_t *alloc, u64 from, u64 to)
{
	if (to != MEM_SOMEWHERE && !mem_text__has(&graph->text, to))
		return 0;
	if (realloc_array_as_needed(graph->jumps, *alloc, graph->nr_jumps, NULL))
		return -ENOMEM;

	graph->jumps[graph->nr_jumps++] = (struct mem_jump) { from, to };
	if (to != MEM_SOMEWHERE)
		__set_bit(to - graph->text.start, graph->joins);
	return 0;
}

/*
 * An instruction that the decoder does not know may have any length, and its later bytes often
 * look like another instruction. So the sweep goes on from every byte at which it could end. Such
 * readings soon fall into step, and only where all of them have met is a start known again.
 */
static int sweep(struct mem_graph *graph)
{
	const struct mem_text *text = &graph->text;
	/* Bit n is set if some reading has its next instruction n bytes on. */
	u32 readings = 1;
	bool was_known = false;
	size_t alloc = 0;
	int err = 0;

	for (u64 addr = text->start; !err && addr < text->end; addr++, readings >>= 1) {
		bool is_known = readings == 1;
		struct mem_insn insn;
		u64 from;

		if (!(readings & 1))
			continue;

		__set_bit(addr - text->start, graph->maybe_starts);
		if (!mem_text__decode_flow(text, addr, &insn)) {
			readings |= GENMASK(MEM_MAX_INSN_LENGTH, 1);
			was_known = false;
			continue;
		}

		if (is_known)
			__set_bit(addr - text->start, graph->starts);
		/* Nothing can be said of how execution gets to the start, or to such a meeting. */
		if (is_known && !was_known)
			err = add_jump(graph, &alloc, MEM_SOMEWHERE, addr);

		/* A jump that may not be one still makes a join, but is no way to follow. */
		from = is_known && !insn.is_call ? addr : MEM_SOMEWHERE;
		if (insn.flow == MEM_FLOW_BRANCH || insn.flow == MEM_FLOW_JUMP)
			err = err ?: add_jump(graph, &alloc, from, addr + insn.target);
		else if (insn.is_indirect_jump)
			err = err ?: add_jump(graph, &alloc, from, MEM_SOMEWHERE);

		readings |= BIT(insn.length);
		was_known = is_known;
	}
	return err;
}

static int jump_cmp(const void *left, const void *right)
{
	const struct mem_jump *a = left, *b = right;

	return (a->to > b->to) - (a->to < b->to) ?: (a->from > b->from) - (a->from < b->from);
}

struct mem_graph *mem_graph__new(const struct mem_text *text)
{
	struct mem_graph *graph = zalloc(sizeof(*graph));
	struct u64_slot *slot;

	if (!graph)
		return NULL;

	graph->text = *text;
	graph->starts = bitmap_zalloc(text->end - text->start);
	graph->maybe_starts = bitmap_zalloc(text->end - text->start);
	graph->joins = bitmap_zalloc(text->end - text->start);
	if (!graph->starts || !graph->maybe_starts || !graph->joins || sweep(graph))
		goto fail;
	if (!graph->nr_jumps)
		return graph;

	qsort(graph->jumps, graph->nr_jumps, sizeof(*graph->jumps), jump_cmp);
	if (graph->jumps[graph->nr_jumps - 1].to == MEM_SOMEWHERE && mem_graph__find_cases(graph))
		goto fail;

	u64_table__for_each(&graph->cases, slot)
		__set_bit(slot->key - text->start, graph->joins);
	return graph;
fail:
	mem_graph__delete(graph);
	return NULL;
}

void mem_graph__delete(struct mem_graph *graph)
{
	free(graph->starts);
	free(graph->maybe_starts);
	free(graph->joins);
	free(graph->jumps);
	u64_table__exit(&graph->cases);
	free(graph);
}

static bool has_bit(const struct mem_graph *graph, const unsigned long *bits, u64 addr)
{
	return mem_text__has(&graph->text, addr) && test_bit(addr - graph->text.start, bits);
}

bool mem_graph__is_start(const struct mem_graph *graph, u64 addr)
{
	return has_bit(graph, graph->starts, addr);
}

bool mem_graph__may_be_start(const struct mem_graph *graph, u64 addr)
{
	return has_bit(graph, graph->maybe_starts, addr);
}

bool mem_graph__is_join(const struct mem_graph *graph, u64 addr)
{
	return has_bit(graph, graph->joins, addr);
}

static bool step_back(const struct mem_graph *graph, u64 *addr, struct mem_insn *insn)
{
	for (u64 length = 1; length <= MEM_MAX_INSN_LENGTH; length++) {
		if (!mem_graph__is_start(graph, *addr - length))
			continue;

		*addr -= length;
		return mem_text__decode(&graph->text, *addr, insn) && insn->length == length &&
		       (insn->flow <= MEM_FLOW_BRANCH || insn->is_call);
	}
	return false;
}

bool mem_graph__falls_into(const struct mem_graph *graph, u64 *addr, struct mem_insn *insn)
{
	struct mem_insn before;
	u64 at;

	if (!step_back(graph, addr, insn))
		return false;

	/* No function or loop is aligned to more than a cache line. */
	before = *insn;
	for (at = *addr; before.is_padding && *addr - at < 64 && !mem_graph__is_join(graph, at);) {
		if (!step_back(graph, &at, &before))
			return false;
	}
	return true;
}

const struct mem_jump *mem_graph__first_jump(const struct mem_graph *graph, u64 to)
{
	size_t low = 0, high = graph->nr_jumps;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (graph->jumps[middle].to < to)
			low = middle + 1;
		else
			high = middle;
	}
	return graph->jumps + low;
}
