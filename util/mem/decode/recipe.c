// SPDX-License-Identifier: GPL-2.0
/*
 * Each way is run on unknown registers, from as far back as nothing else joins it. What is then
 * known of its branches, its results and its last address is put in terms of the registers that
 * are left, since those are what a sample has.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "mem/decode/entries.h"
#include "mem/decode/graph.h"
#include "mem/decode/recipe.h"
#include "mem/decode/state.h"

/* How many instructions are followed, in either direction. */
#define MAX_STEPS	32
#define MAX_WAYS	8
#define MAX_FACTS	8

/*
 * A comparison that gave one of @flags. The terms of its operands are the registers that a sample
 * has them in. If it @is_last, it gave the flags of the sample.
 */
struct mem_fact {
	struct mem_comparison	comparison;
	u16			flags;
	bool			is_last;
};

/* The instructions of a way, the last one first. */
struct trail {
	int		nr;
	u64		addrs[MAX_STEPS];
	struct mem_insn	insns[MAX_STEPS];
};

/* A loop that is short, and calls nothing. */
struct loop {
	u64 head;
	u64 end;
	u64 regs_written;
};

#define LOST_WAY(why) {								\
	.cause = why, .flags = MEM_ANY_FLAGS, .count_reg = MEM_REG_NONE,	\
	.thread_reg = MEM_REG_NONE,						\
}

static const struct mem_way unsure = LOST_WAY(MEM_CAUSE_BRANCH);
static const struct mem_way unsure_atomic = LOST_WAY(MEM_CAUSE_ATOMIC_OR_JUMP);

/* Fills in the instructions that can run just before @addr. More than MAX_WAYS count as one. */
static int find_sources(const struct mem_graph *graph, const struct mem_entries *entries, u64 addr,
			u64 sources[MAX_WAYS + 1])
{
	struct mem_insn insn;
	int nr = 0;

	sources[0] = addr;
	nr += mem_graph__falls_into(graph, &sources[0], &insn);
	if (mem_entries__has(entries, graph, addr))
		sources[nr++] = MEM_SOMEWHERE;

	mem_graph__for_each_jump(graph, addr, jump) {
		sources[nr] = nr < MAX_WAYS ? jump->from : MEM_SOMEWHERE;
		if (nr++ == MAX_WAYS)
			break;
	}
	return nr;
}

static void trail__init(struct trail *trail, const struct mem_graph *graph,
			const struct mem_entries *entries, u64 last)
{
	u64 sources[MAX_WAYS + 1] = { last };

	for (trail->nr = 0; trail->nr < MAX_STEPS && sources[0] != MEM_SOMEWHERE;) {
		struct mem_insn *insn = &trail->insns[trail->nr];
		u64 addr = sources[0];

		if (!mem_text__decode(&graph->text, addr, insn) || insn->is_call)
			break;

		trail->addrs[trail->nr++] = addr;
		if (u64_table__get(&graph->cases, addr) ||
		    find_sources(graph, entries, addr, sources) != 1)
			break;
	}
}

/* Makes the term of *@value the register that has it now: @first if it can, and never @but. */
static bool express(const struct mem_state *state, struct mem_value *value, u8 first, u8 but)
{
	u8 reg = value->term ? first : MEM_REG_NONE;

	for (u8 next = 0; state->regs[reg].term != value->term || (value->term && reg == but);) {
		if (next == MEM_REG_NONE)
			return false;
		reg = next++;
	}
	*value = (struct mem_value) { reg, value->plus - state->regs[reg].plus };
	return true;
}

static bool express_anyhow(const struct mem_state *state, struct mem_value *value)
{
	return express(state, value, MEM_REG_NONE, MEM_REG_NONE);
}

/* The address that @before gave @operand, by the registers of @after: in parts, or else whole. */
static bool express_operand(const struct mem_state *before, const struct mem_state *after,
			    struct mem_operand *operand)
{
	struct mem_value whole = mem_state__address(before, operand);
	struct mem_value base = before->regs[operand->base], index = before->regs[operand->index];

	if (express(after, &base, operand->base, MEM_REG_NONE) &&
	    express(after, &index, operand->index, MEM_REG_NONE)) {
		operand->base = base.term;
		operand->index = index.term;
		operand->offset += base.plus + index.plus * operand->scale;
		return true;
	}

	if (!express_anyhow(after, &whole))
		return false;

	*operand = (struct mem_operand) { whole.plus, MEM_REG_NONE, whole.term, MEM_REG_NONE, 0 };
	return true;
}

/* Stores seldom stall: of a load, an addition and a store, the load gets the samples. */
static bool will_store(const struct mem_text *text, struct mem_state state, struct mem_value to)
{
	struct mem_insn insn;

	for (int i = 0; i < MAX_STEPS; i++) {
		struct mem_value addr;

		if (!mem_text__decode(text, state.regs[MEM_REG_IP].plus, &insn) ||
		    insn.flow != MEM_FLOW_NEXT)
			break;

		addr = mem_state__address(&state, &insn.operand);
		if (insn.writes && insn.cause == MEM_ATTRIBUTED && addr.term == to.term &&
		    addr.plus == to.plus)
			return true;
		mem_state__step(&state, &insn, false);
	}
	return false;
}

bool mem_recipe__updates(const struct mem_text *text, u64 addr, const struct mem_insn *insn)
{
	struct mem_state state;
	struct mem_value to;

	mem_state__init(&state, addr);
	to = mem_state__address(&state, &insn->operand);
	mem_state__step(&state, insn, false);
	return insn->writes || (insn->flow == MEM_FLOW_NEXT && will_store(text, state, to));
}

static void way__set_access(struct mem_way *way, const struct mem_insn *insn, s32 distance)
{
	way->cause = insn->cause;
	way->has_access = insn->cause != MEM_CAUSE_NO_ACCESS;
	way->operand = insn->operand;
	way->distance = way->has_access ? distance : 0;
	way->writes = insn->writes;
	way->locked = insn->locked;
	way->updates = insn->reads && insn->writes;
}

/* Adds to @facts, whose operands are still those of the evaluator, and keeps the usable ones. */
static int way__set_facts(struct mem_way *way, const struct mem_state *state,
			  struct mem_fact *facts, int nr, u32 regs_written)
{
	struct mem_fact kept[MAX_FACTS];

	facts[nr++] = (struct mem_fact) { state->comparison, MEM_ANY_FLAGS, true };
	while (nr-- && way->nr_facts < MAX_FACTS) {
		struct mem_comparison *comparison = &facts[nr].comparison;

		if (comparison->flags != MEM_FLAGS_LOST && express_anyhow(state, &comparison->a) &&
		    express_anyhow(state, &comparison->b))
			kept[way->nr_facts++] = facts[nr];
	}

	/* A register that was set to a constant, or from another, still equals that. */
	for (u8 reg = 0; reg < MEM_NR_GENERAL_REGS && way->nr_facts < MAX_FACTS; reg++) {
		struct mem_value value = state->regs[reg];

		if ((regs_written & BIT(reg)) && express(state, &value, MEM_REG_NONE, reg))
			kept[way->nr_facts++] = (struct mem_fact) {
				{ { reg, 0 }, value, MEM_OP_SUB, 64, MEM_FLAGS_SET }, MEM_IF_ZERO,
				false,
			};
	}

	way->flags = state->flags;
	way->facts = way->nr_facts ? memdup(kept, way->nr_facts * sizeof(*kept)) : NULL;
	return way->nr_facts && !way->facts ? -ENOMEM : 0;
}

/* Which of the instructions is the one that the CPU waited for. */
static int trail__stalled(const struct trail *trail, u8 stack_reg)
{
	const struct mem_insn *insns = trail->insns;

	/* A comparison and its branch retire as one, so the sample is after the branch. */
	if (trail->nr > 1 && insns[0].flow == MEM_FLOW_BRANCH && insns[1].fuses)
		return 1;

	/* A fence waits until the store before it has got its line, as for a volatile in Java. */
	for (int i = 1; i < trail->nr && insns[0].is_fence && !insns[i].locked; i++) {
		if (insns[i].writes && insns[i].operand.base != stack_reg)
			return i;
	}
	return 0;
}

static int way__init(struct mem_way *way, const struct mem_text *text, const struct trail *trail,
		     u64 sampled, bool has_rivals)
{
	int stalled = trail__stalled(trail, text->arch->stack_reg);
	const struct mem_insn *insn = &trail->insns[stalled];
	struct mem_fact facts[MAX_STEPS + 1];
	struct mem_state state, before;
	struct mem_value thread;
	u32 regs_written = 0;
	int nr_facts = 0;

	*way = unsure;
	if (!trail->nr)
		return 0;
	if (insn->flow == MEM_FLOW_NEXT)
		way__set_access(way, insn, trail->addrs[stalled] - sampled);

	mem_state__init(&state, trail->addrs[trail->nr - 1]);
	before = state;
	for (int i = trail->nr - 1; i >= 0; i--) {
		const struct mem_insn *step = &trail->insns[i];
		bool taken = (i ? trail->addrs[i - 1] : sampled) != trail->addrs[i] + step->length;

		if (i == stalled)
			before = state;
		if (step->flow == MEM_FLOW_BRANCH)
			facts[nr_facts++] = (struct mem_fact) {
				state.comparison, mem_insn__flags_if(step, taken), false,
			};
		mem_state__step(&state, step, taken);
		regs_written |= step->regs_written;
	}

	/* A rep instruction has finished, and no register still says how often it ran. */
	if (way->cause == MEM_ATTRIBUTED &&
	    (insn->count_reg != MEM_REG_NONE || !express_operand(&before, &state, &way->operand)))
		way->cause = MEM_CAUSE_OVERWRITTEN;
	if (way->cause == MEM_ATTRIBUTED && !way->writes && !stalled)
		way->updates = will_store(text, state, mem_state__address(&before, &insn->operand));

	thread = state.regs[MEM_REG_THREAD];
	/* A wrong thread pointer would last, so none is taken from a way that has rivals. */
	if (!has_rivals && express(&state, &thread, MEM_REG_NONE, MEM_REG_THREAD) &&
	    thread.plus == (u64)(s32)thread.plus) {
		way->thread_reg = thread.term;
		way->thread_offset = thread.plus;
	}
	return has_rivals ? way__set_facts(way, &state, facts, nr_facts, regs_written) : 0;
}

/* The innermost loop that @addr is in, if the code runs straight on from there to its end. */
static bool find_loop(const struct mem_text *text, u64 addr, struct loop *loop)
{
	struct mem_insn insn;
	int i = 0;

	for (loop->end = addr, loop->head = ~0ULL; loop->head > addr; loop->end += insn.length) {
		if (i++ == MAX_STEPS || !mem_text__decode_flow(text, loop->end, &insn) ||
		    insn.flow > MEM_FLOW_BRANCH)
			return false;
		if (insn.flow == MEM_FLOW_BRANCH)
			loop->head = loop->end + insn.target;
	}

	loop->regs_written = 0;
	for (addr = loop->head, i = 0; addr < loop->end; addr += insn.length) {
		if (i++ == MAX_STEPS || !mem_text__decode(text, addr, &insn) ||
		    insn.flow > MEM_FLOW_BRANCH)
			return false;
		loop->regs_written |= insn.regs_written;
	}
	return addr == loop->end;
}

static struct mem_recipe *recipe__alloc(const struct mem_text *text, size_t nr_ways)
{
	struct mem_recipe *recipe = zalloc(sizeof(*recipe) + nr_ways * sizeof(*recipe->ways));

	if (recipe) {
		recipe->text = text;
		recipe->nr_ways = nr_ways;
		recipe->ways[0] = unsure;
	}
	return recipe;
}

struct mem_recipe *mem_recipe__new_lost(enum mem_cause cause)
{
	struct mem_recipe *recipe = recipe__alloc(NULL, 1);

	if (recipe)
		recipe->ways[0].cause = cause;
	return recipe;
}

struct mem_recipe *mem_recipe__new(const struct mem_graph *graph, const struct mem_entries *entries,
				   u64 addr)
{
	const struct mem_text *text = &graph->text;
	struct mem_recipe *recipe;
	u64 sources[MAX_WAYS + 1];
	struct mem_insn insn;
	struct trail trail;
	struct loop loop = { 0, 0, 0 };
	bool has_loop;
	int nr;

	if (!mem_graph__is_start(graph, addr) || !mem_text__decode(text, addr, &insn))
		return mem_recipe__new_lost(MEM_CAUSE_UNDECODABLE);

	/* An instruction that repeats is interrupted halfway, and is then itself the one. */
	nr = insn.count_reg == MEM_REG_NONE ? find_sources(graph, entries, addr, sources) : 0;
	recipe = recipe__alloc(text, max(nr, 1));
	if (recipe && insn.count_reg != MEM_REG_NONE) {
		way__set_access(recipe->ways, &insn, 0);
		recipe->ways[0].count_reg = insn.count_reg;
	}

	has_loop = nr > 1 && find_loop(text, addr, &loop);
	for (int i = 0; recipe && i < nr; i++) {
		struct mem_way *way = &recipe->ways[i];

		trail__init(&trail, graph, entries, sources[i]);
		if (way__init(way, text, &trail, addr, nr > 1)) {
			mem_recipe__delete(recipe);
			return NULL;
		}

		way->enters_loop = has_loop && (sources[i] < loop.head || sources[i] >= loop.end);
		way->is_steady = has_loop && !way->enters_loop && way->cause == MEM_ATTRIBUTED &&
				 !(loop.regs_written &
				   (BIT_ULL(way->operand.base) | BIT_ULL(way->operand.index)));
	}
	return recipe;
}

void mem_recipe__delete(struct mem_recipe *recipe)
{
	for (size_t i = 0; recipe && i < recipe->nr_ways; i++)
		free(recipe->ways[i].facts);
	free(recipe);
}

static struct mem_value sampled_value(struct mem_value value, const struct mem_regs *regs)
{
	if (!(regs->known & BIT_ULL(value.term)))
		return (struct mem_value) { mem_reg__term(value.term), 0 };
	return (struct mem_value) { 0, regs->values[value.term] + value.plus };
}

static bool way__fits(const struct mem_way *way, const struct mem_regs *regs)
{
	for (int i = 0; i < way->nr_facts; i++) {
		const struct mem_fact *fact = &way->facts[i];
		struct mem_comparison comparison = fact->comparison;
		u16 flags = fact->is_last ? regs->flags : fact->flags;

		comparison.a = sampled_value(comparison.a, regs);
		comparison.b = sampled_value(comparison.b, regs);
		if (!(mem_comparison__flags(&comparison) & flags))
			return false;
	}
	return way->flags & regs->flags;
}

/* However its table is made, a jump through a register leaves its target there. */
static bool may_have_jumped(const struct mem_regs *regs)
{
	for (u32 left = regs->known; left; left &= left - 1) {
		if (regs->values[__builtin_ctz(left)] == regs->values[MEM_REG_IP])
			return true;
	}
	return false;
}

const struct mem_way *mem_recipe__choose(const struct mem_recipe *recipe,
					 const struct mem_regs *regs)
{
	const struct mem_way *last = &unsure, *inside = &unsure;
	int nr = 0, nr_inside = 0, nr_atomics = 0;

	for (size_t i = 0; i < recipe->nr_ways; i++) {
		const struct mem_way *way = &recipe->ways[i];

		if (!way__fits(way, regs))
			continue;

		last = way;
		inside = way->enters_loop ? inside : way;
		nr++;
		nr_inside += !way->enters_loop;
		nr_atomics += way->locked;
	}

	/* Even on the way into such a loop, the thread is about to touch that address. */
	if (nr_inside == 1 && inside->is_steady && nr_atomics == inside->locked) {
		last = inside;
		nr = 1;
	}

	if (nr > 1 || ((last->distance || last->thread_reg != MEM_REG_NONE) &&
		       may_have_jumped(regs)))
		return nr_atomics ? &unsure_atomic : &unsure;
	return last;
}
