// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/zalloc.h>

#include "mem/decode/cycle.h"
#include "mem/decode/graph.h"

/* The search gives up after so many instructions, which bounds its time. */
#define MAX_NODES 2048

struct node {
	struct mem_step	 step;
	struct node	*parent;
	bool		 leads_back;
};

/* A search by breadth. The first node is the instruction that it starts at. */
struct search {
	const struct mem_graph	*graph;
	bool			 by_caller;
	struct u64_table	 by_addr;
	struct node		*last;		/* of the shortest way back */
	size_t			 nr;
	struct node		 nodes[MAX_NODES];
};

static bool is_return(const struct mem_text *text, const struct mem_step *step)
{
	const struct mem_insn *insn = &step->insn;

	if (insn->is_call || insn->is_indirect_jump)
		return false;
	return insn->flow == MEM_FLOW_AWAY ||
	       (insn->flow == MEM_FLOW_JUMP && !mem_text__has(text, step->addr + insn->target));
}

/* Calls @visit for each instruction that can run after that of @node, until one call fails. */
static int visit_each_next(struct search *search, struct node *node,
			   int (*visit)(struct search *search, struct node *from, u64 to))
{
	const struct mem_graph *graph = search->graph;
	const struct mem_step *step = &node->step;
	const struct mem_insn *insn = &step->insn;
	struct u64_slot *slot;
	int err = 0;

	if (step->returns)
		return search->by_caller ? visit(search, node, graph->text.start) : 0;

	if (insn->flow <= MEM_FLOW_BRANCH || insn->is_call)
		err = visit(search, node, step->addr + insn->length);
	if (insn->flow != MEM_FLOW_NEXT && insn->flow != MEM_FLOW_AWAY && !insn->is_call)
		err = err ?: visit(search, node, step->addr + insn->target);
	if (insn->is_indirect_jump) {
		u64_table__for_each(&graph->cases, slot)
			err = err ?: visit(search, node, slot->key);
	}
	return err;
}

static int reach(struct search *search, struct node *from, u64 to)
{
	const struct mem_text *text = &search->graph->text;
	struct node *node = &search->nodes[search->nr];

	if (from && to == search->nodes->step.addr)
		search->last = search->last ?: from;
	if (search->nr == MAX_NODES || u64_table__get(&search->by_addr, to) ||
	    !mem_graph__is_start(search->graph, to))
		return 0;

	*node = (struct node) { .step.addr = to, .parent = from };
	if (!mem_text__decode(text, to, &node->step.insn))
		return 0;

	node->step.returns = is_return(text, &node->step);
	search->nr++;
	return u64_table__set_ptr(&search->by_addr, to, node);
}

static int search__run(struct search *search, u64 addr)
{
	int err;

	u64_table__exit(&search->by_addr);
	search->nr = 0;
	err = reach(search, NULL, addr);
	for (size_t i = 0; !err && i < search->nr; i++)
		err = visit_each_next(search, &search->nodes[i], reach);
	return err;
}

static int goes_back(struct search *search, struct node *from __maybe_unused, u64 to)
{
	const struct node *next = u64_table__get_ptr(&search->by_addr, to);

	return next && next->leads_back;
}

/* The instructions that lead back to the first are those of all the loops around it. */
static bool has_prefetch(struct search *search)
{
	bool found = false, has_grown = true;

	search->nodes->leads_back = true;
	while (has_grown && !found) {
		has_grown = false;
		for (struct node *node = search->nodes + search->nr; --node > search->nodes;) {
			if (node->leads_back || !visit_each_next(search, node, goes_back))
				continue;

			node->leads_back = has_grown = true;
			found |= node->step.insn.is_prefetch;
		}
	}
	return found;
}

static struct mem_cycle *cycle__of(struct search *search)
{
	const struct node *last = search->last ?: search->nodes;
	u64 next = search->nodes->step.addr;
	struct mem_cycle *cycle;
	size_t nr = 0;

	for (const struct node *node = last; node; node = node->parent)
		nr++;

	cycle = zalloc(sizeof(*cycle) + nr * sizeof(*cycle->steps));
	if (!cycle)
		return NULL;

	cycle->is_loop = search->last && !search->by_caller;
	cycle->prefetches = has_prefetch(search);
	cycle->nr_steps = nr;
	for (const struct node *node = last; node; node = node->parent) {
		struct mem_step *step = &cycle->steps[--nr];

		*step = node->step;
		step->is_taken = next != step->addr + step->insn.length;
		step->returns |= !search->last;
		next = step->addr;
	}
	return cycle;
}

struct mem_cycle *mem_cycle__new(const struct mem_graph *graph, u64 addr)
{
	struct search *search = zalloc(sizeof(*search));
	struct mem_cycle *cycle;
	int err;

	if (!search)
		return NULL;

	search->graph = graph;
	err = search__run(search, addr);
	if (!err && !search->last && graph->text.is_function) {
		search->by_caller = true;
		err = search__run(search, addr);
	}

	cycle = err ? NULL : cycle__of(search);
	u64_table__exit(&search->by_addr);
	free(search);
	return cycle;
}
