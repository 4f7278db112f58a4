// SPDX-License-Identifier: GPL-2.0
/*
 * Registers are followed through the basic block as "some unknown term plus a number".
 * That finds another register for one that the instruction has overwritten, and tells
 * whether a later store goes to the same address.
 */
#include <linux/bits.h>
#include <linux/hash.h>
#include <linux/kernel.h>

#include "mem/decode/recipe.h"
#include "mem/decode/text.h"

/* How many instructions are followed, in either direction. */
#define MAX_STEPS 32

struct value {
	u64 term;	/* 0 for none */
	u64 plus;
};

struct address {
	u64 base;	/* terms */
	u64 index;
	u64 plus;
	u8  scale;
};

struct walk {
	const struct mem_text	*text;
	struct value		 regs[MEM_NR_REGS];
	u64			 last_store;
};

static u64 mix(u64 hash, u64 value)
{
	hash = (hash ^ value) * GOLDEN_RATIO_64;
	return hash ^ hash >> 32;
}

static u64 walk__addr(const struct walk *walk)
{
	return walk->regs[MEM_REG_IP].plus;
}

static void walk__init(struct walk *walk, const struct mem_text *text, u64 addr)
{
	*walk = (struct walk) { .text = text };
	for (int reg = 0; reg < MEM_REG_NONE; reg++)
		walk->regs[reg].term = reg + 1;
	walk->regs[MEM_REG_IP].plus = addr;
}

static struct address walk__address(const struct walk *walk, const struct mem_operand *operand)
{
	const struct value *base = &walk->regs[operand->base], *index = &walk->regs[operand->index];

	return (struct address) {
		base->term, index->term,
		base->plus + index->plus * operand->scale + operand->offset, operand->scale,
	};
}

/* Unoptimised code works an address out anew for each use, and must get the same term. */
static u64 walk__result(const struct walk *walk, const struct mem_insn *insn)
{
	const u8 *bytes = walk->text->bytes + (walk__addr(walk) - walk->text->start);
	u64 term = mix(GOLDEN_RATIO_64, insn->reads ? walk->last_store : 0);

	if (!insn->pure)
		return mix(1, walk__addr(walk));

	for (int i = 0; i < insn->length; i++)
		term = mix(term, bytes[i]);
	for (int reg = 0; reg < MEM_NR_REGS; reg++) {
		if (insn->regs_read & BIT_ULL(reg))
			term = mix(mix(term, walk->regs[reg].term), walk->regs[reg].plus);
	}
	return term;
}

static void walk__step(struct walk *walk, const struct mem_insn *insn)
{
	struct address copy = walk__address(walk, &insn->copy);
	u64 result = walk__result(walk, insn);

	for (int reg = 0; reg < MEM_REG_IP; reg++) {
		if (insn->regs_written & BIT_ULL(reg))
			walk->regs[reg] = (struct value) { mix(result, reg), 0 };
	}
	if (insn->copy_to != MEM_REG_NONE)
		walk->regs[insn->copy_to] = (struct value) { copy.base, copy.plus };

	walk->regs[MEM_REG_IP].plus += insn->length;
	if (insn->writes)
		walk->last_store = walk__addr(walk);
}

/* Finds a register that has @term, trying *@reg first. */
static bool walk__find(const struct walk *walk, u64 term, u8 *reg)
{
	for (int other = MEM_REG_NONE; walk->regs[*reg].term != term; other--) {
		if (other < 0)
			return false;
		*reg = other;
	}
	return true;
}

/* Changes @operand so that the registers, as they are now, give @address. */
static bool walk__express(const struct walk *walk, const struct address *address,
			  struct mem_operand *operand)
{
	if (!walk__find(walk, address->base, &operand->base) ||
	    !walk__find(walk, address->index, &operand->index))
		return false;

	operand->offset = 0;
	operand->offset = address->plus - walk__address(walk, operand).plus;
	return true;
}

/* Stores seldom stall: of a load, an addition and a store, the load gets the samples. */
static bool walk__will_store(struct walk *walk, const struct address *to)
{
	struct mem_insn insn;

	for (int i = 0; i < MAX_STEPS; i++) {
		struct address address;

		if (!mem_text__decode(walk->text, walk__addr(walk), &insn) ||
		    insn.flow != MEM_FLOW_NEXT)
			break;

		address = walk__address(walk, &insn.operand);
		if (insn.writes && insn.cause == MEM_ATTRIBUTED && address.base == to->base &&
		    address.index == to->index && address.plus == to->plus &&
		    (!address.index || address.scale == to->scale))
			return true;
		walk__step(walk, &insn);
	}
	return false;
}

/* Up to the instruction at @addr, from as far back as there is only one way to it. */
static void walk__up_to(struct walk *walk, const struct mem_text *text, u64 addr)
{
	u64 start = addr, before = addr;
	struct mem_insn insn;

	for (int i = 0; i < MAX_STEPS && !mem_text__jump_to(text, start); i++) {
		if (!mem_text__previous(text, &before, &insn) || insn.flow != MEM_FLOW_NEXT)
			break;
		start = before;
	}

	walk__init(walk, text, start);
	while (walk__addr(walk) < addr && mem_text__decode(text, walk__addr(walk), &insn))
		walk__step(walk, &insn);
}

/* Whether the loop from @head up to @end leaves the registers of @operand alone. */
static bool is_invariant(const struct mem_text *text, u64 head, u64 end,
			 const struct mem_operand *operand)
{
	struct mem_insn insn;

	for (int i = 0; head < end; head += insn.length) {
		if (i++ == MAX_STEPS || !mem_text__decode(text, head, &insn) ||
		    insn.flow > MEM_FLOW_BRANCH ||
		    (insn.regs_written & (BIT_ULL(operand->base) | BIT_ULL(operand->index))))
			return false;
	}
	return head == end;
}

/* A comparison and its branch retire as one, so the sample is after the branch. */
static bool find_comparison(const struct mem_text *text, u64 *branch, struct mem_insn *insn)
{
	return insn->flow == MEM_FLOW_BRANCH && !mem_text__jump_to(text, *branch) &&
	       mem_text__previous(text, branch, insn) && insn->fuses;
}

/*
 * Whether the one jump to @test only enters the loop that the instruction at @last is in.
 * That instruction has then run before any sample at @test, or is about to.
 */
static bool is_loop_entry(const struct mem_text *text, u64 test, u64 last,
			  const struct mem_insn *access)
{
	u64 from = mem_text__jump_to(text, test) - 1, addr = test;
	struct mem_insn insn;

	if (!mem_text__decode(text, from, &insn) || insn.flow != MEM_FLOW_JUMP || insn.is_call)
		return false;

	for (int i = 0; i < MAX_STEPS && mem_text__decode(text, addr, &insn); i++) {
		u64 head = addr + insn.target;

		if (insn.flow == MEM_FLOW_BRANCH && head <= last)
			return from < head && is_invariant(text, head, addr, &access->operand);
		if (insn.flow > MEM_FLOW_BRANCH)
			break;
		addr += insn.length;
	}
	return false;
}

/* A jump leaves its target in its register, so each sample tells whether it came that way. */
static u64 telling_regs(const struct mem_text *text, u64 addr)
{
	if (!u64_table__get(&text->cases, addr) || u64_table__get(&text->jumps, addr) ||
	    (text->jump_regs & MEM_JUMP_BY_MEMORY))
		return 0;
	return text->jump_regs;
}

/* Moves @addr to the instruction that ran before it. Fails if that could be several. */
static bool find_last_run(const struct mem_text *text, u64 *addr, struct mem_insn *insn)
{
	u64 head = *addr, jump = mem_text__jump_to(text, head);

	if (!jump || telling_regs(text, head))
		return mem_text__previous(text, addr, insn) &&
		       (insn->flow == MEM_FLOW_NEXT || find_comparison(text, addr, insn));

	if (jump != MEM_MANY_JUMPS && mem_text__previous(text, addr, insn) &&
	    insn->flow == MEM_FLOW_NEXT && is_loop_entry(text, head, *addr, insn))
		return true;

	/* Even on the way into such a loop, its comparison is about to touch that address. */
	*addr = jump - 1;
	return jump != MEM_MANY_JUMPS && mem_text__decode(text, *addr, insn) &&
	       find_comparison(text, addr, insn) && is_invariant(text, head, *addr, &insn->operand);
}

/* An atomic that a jump can skip takes most of the samples behind it, but none for sure. */
static enum mem_cause cause_at_join(const struct mem_text *text, u64 addr)
{
	struct mem_insn insn;

	return mem_text__previous(text, &addr, &insn) && insn.locked ? MEM_CAUSE_ATOMIC_OR_JUMP :
								       MEM_CAUSE_BRANCH;
}

static enum mem_cause recipe__work_out(struct mem_recipe *recipe, const struct mem_text *text,
				       u64 sampled)
{
	struct address address;
	struct mem_insn insn;
	u64 addr = sampled;
	struct walk walk;
	bool under_way;

	if (!mem_text__is_start(text, addr) || !mem_text__decode(text, addr, &insn))
		return MEM_CAUSE_UNDECODABLE;

	under_way = insn.count_reg != MEM_REG_NONE;
	if (!under_way && !find_last_run(text, &addr, &insn))
		return cause_at_join(text, sampled);
	if (insn.cause != MEM_ATTRIBUTED)
		return insn.cause;

	*recipe = (struct mem_recipe) {
		.operand	= insn.operand,
		.jump_regs	= under_way ? 0 : telling_regs(text, sampled),
		.distance	= addr - sampled,
		.count_reg	= under_way ? insn.count_reg : MEM_REG_NONE,
		.writes		= insn.writes,
		.locked		= insn.locked,
		.updates	= insn.reads && insn.writes,
	};
	if (under_way)
		return MEM_ATTRIBUTED;

	/* It has run to its end, for a count that is gone. */
	if (insn.count_reg != MEM_REG_NONE)
		return MEM_CAUSE_OVERWRITTEN;

	walk__up_to(&walk, text, addr);
	address = walk__address(&walk, &insn.operand);
	walk__step(&walk, &insn);

	walk.regs[MEM_REG_IP].plus = sampled;
	if (!walk__express(&walk, &address, &recipe->operand))
		return MEM_CAUSE_OVERWRITTEN;

	walk.regs[MEM_REG_IP].plus = addr + insn.length;
	recipe->updates |= !insn.writes && walk__will_store(&walk, &address);
	return MEM_ATTRIBUTED;
}

void mem_recipe__init(struct mem_recipe *recipe, const struct mem_text *text, u64 addr)
{
	recipe->cause = recipe__work_out(recipe, text, addr);
}

bool mem_recipe__updates(const struct mem_text *text, u64 addr, const struct mem_insn *insn)
{
	struct address address;
	struct walk walk;

	walk__init(&walk, text, addr);
	address = walk__address(&walk, &insn->operand);
	walk__step(&walk, insn);
	return insn->writes || walk__will_store(&walk, &address);
}
