// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/kernel.h>

#include "mem/decode/state.h"

/* Terms are hashes of how a value came about, so the same way gives the same term. */
static u64 mix(u64 hash, u64 value)
{
	hash = (hash ^ value) * GOLDEN_RATIO_64;
	return (hash ^ hash >> 32) | 1ULL << 63;
}

static struct mem_value known(u64 number)
{
	return (struct mem_value) { 0, number };
}

static struct mem_value unknown(u64 term)
{
	return (struct mem_value) { term, 0 };
}

/* @a + @b * @scale */
static struct mem_value add(struct mem_value a, struct mem_value b, u64 scale)
{
	a.plus += b.plus * scale;
	if (b.term && scale)
		a.term = !a.term && scale == 1 ? b.term : mix(mix(mix(1, a.term), b.term), scale);
	return a;
}

static s64 sign_extend(u64 number, unsigned int bits)
{
	return (s64)(number << (64 - bits)) >> (64 - bits);
}

/* By halves, since a 32-bit machine's compiler has no wider type. */
static u64 high_product(u64 a, u64 b)
{
	u64 middle = (a >> 32) * (u32)b + ((u64)(u32)a * (u32)b >> 32);
	u64 other = (u32)a * (b >> 32) + (u32)middle;

	return (a >> 32) * (b >> 32) + (middle >> 32) + (other >> 32);
}

static u64 compute(enum mem_op op, unsigned int bits, u64 a, u64 b)
{
	u64 mask = ~0ULL >> (64 - bits), shift = b & (bits - 1);

	switch (op) {
	case MEM_OP_ADD:
		return (a + b) & mask;
	case MEM_OP_SUB:
		return (a - b) & mask;
	case MEM_OP_AND:
		return a & b & mask;
	case MEM_OP_OR:
		return (a | b) & mask;
	case MEM_OP_XOR:
		return (a ^ b) & mask;
	case MEM_OP_MUL:
		return a * b & mask;
	case MEM_OP_MUL_HIGH:
		return bits == 64 ? high_product(a, b) : (a & mask) * (b & mask) >> bits;
	case MEM_OP_SHIFT_LEFT:
		return a << shift & mask;
	case MEM_OP_SHIFT_RIGHT:
		return (a & mask) >> shift;
	case MEM_OP_SHIFT_SIGNED:
		return sign_extend(a, bits) >> shift & mask;
	case MEM_OP_SIGN_EXTEND:
		return sign_extend(a, b) & mask;
	case MEM_OP_SELECT:
	case MEM_OP_OTHER:
	default:
		return 0;
	}
}

static struct mem_value apply(enum mem_op op, unsigned int bits, struct mem_value a,
			      struct mem_value b)
{
	if (!a.term && !b.term)
		return known(compute(op, bits, a.plus, b.plus));
	if (bits == 64 && (op == MEM_OP_ADD || op == MEM_OP_SUB))
		return add(a, b, op == MEM_OP_ADD ? 1 : -1);
	return unknown(mix(mix(mix(mix(mix(op, bits << 8), a.term), a.plus), b.term), b.plus));
}

u16 mem_comparison__flags(const struct mem_comparison *comparison)
{
	unsigned int unused = 64 - comparison->bits;
	bool is_sum = comparison->op == MEM_OP_ADD, is_difference = comparison->op == MEM_OP_SUB;
	bool carry = false, overflow = false;
	u64 a, b, result;
	u16 flags;

	if (comparison->flags == MEM_FLAGS_LOST)
		return MEM_ANY_FLAGS;
	if (comparison->a.term || comparison->b.term)
		return is_sum || is_difference ? MEM_ANY_FLAGS :
		       MEM_ANY_FLAGS & ~(MEM_IF_CARRY | MEM_IF_OVERFLOW);

	/* At the top of 64 bits, a narrower operation carries and overflows as it would itself. */
	a = comparison->a.plus << unused;
	b = comparison->b.plus << unused;
	result = compute(comparison->op, 64, a, b);
	if (is_sum || is_difference) {
		carry = is_sum ? result < a : a < b;
		overflow = (s64)((a ^ result) & (is_sum ? ~(a ^ b) : a ^ b)) < 0;
	}

	flags = mem_flags((s64)result < 0, !result, carry, overflow);
	if (comparison->flags == MEM_FLAGS_SET_BUT_CARRY)
		flags |= mem_flags((s64)result < 0, !result, !carry, overflow);
	return flags;
}

void mem_state__init(struct mem_state *state, u64 addr)
{
	for (int reg = 0; reg < MEM_NR_REGS; reg++)
		state->regs[reg] = unknown(mem_reg__term(reg));
	state->regs[MEM_REG_IP].plus = addr;
	state->regs[MEM_REG_NONE] = known(0);
	state->flags = MEM_ANY_FLAGS;
	state->comparison = (struct mem_comparison) { .flags = MEM_FLAGS_LOST };
	state->steps = 0;
	state->last_store = 0;
}

void mem_state__init_sampled(struct mem_state *state, const struct mem_regs *regs)
{
	mem_state__init(state, 0);
	for (u64 left = regs->known; left; left &= left - 1)
		state->regs[__builtin_ctzll(left)] = known(regs->values[__builtin_ctzll(left)]);
	state->flags = regs->flags;
}

struct mem_value mem_state__address(const struct mem_state *state,
				    const struct mem_operand *operand)
{
	struct mem_value sum = add(state->regs[operand->base], state->regs[operand->index],
				   operand->scale);

	sum.plus += operand->offset;
	return add(sum, state->regs[operand->segment], 1);
}

/* A value that equals no other. */
static struct mem_value fresh(const struct mem_state *state, u8 reg)
{
	return unknown(mix(2, state->steps << 8 | reg));
}

static struct mem_value value_loaded(const struct mem_state *state, const struct mem_insn *insn)
{
	struct mem_value slot;

	if (!insn->is_local || insn->cause != MEM_ATTRIBUTED)
		return fresh(state, MEM_REG_LOADED);

	/* Unoptimised code loads a local anew for each use, and must get the same term. */
	slot = mem_state__address(state, &insn->operand);
	return unknown(mix(mix(mix(mix(3, slot.term), slot.plus), state->last_store), insn->size));
}

static struct mem_value result_of(const struct mem_state *state, const struct mem_insn *insn,
				  struct mem_value a, struct mem_value b)
{
	const struct mem_effect *effect = &insn->effect;
	bool may_hold = state->flags & mem_insn__flags_if(insn, true);

	if (effect->op == MEM_OP_OTHER)
		return fresh(state, effect->to);
	if (effect->op != MEM_OP_SELECT)
		return apply(effect->op, effect->bits, a, b);
	if (may_hold && (state->flags & mem_insn__flags_if(insn, false)))
		return fresh(state, effect->to);
	return apply(MEM_OP_ADD, effect->bits, may_hold ? b : a, known(0));
}

struct mem_value mem_state__step_with(struct mem_state *state, const struct mem_insn *insn,
				      struct mem_value loaded)
{
	const struct mem_effect *effect = &insn->effect;
	struct mem_value a = effect->a == MEM_REG_LOADED ? loaded : state->regs[effect->a];
	struct mem_value b = effect->b == MEM_REG_LOADED ? loaded : state->regs[effect->b];
	struct mem_value result;

	state->steps++;
	b = add(known(effect->constant), b, effect->scale);
	result = result_of(state, insn, a, b);

	for (u32 left = insn->regs_written; left; left &= left - 1)
		state->regs[__builtin_ctz(left)] = fresh(state, __builtin_ctz(left));
	if (effect->to != MEM_REG_NONE)
		state->regs[effect->to] = result;

	if (effect->flags != MEM_FLAGS_KEPT) {
		state->comparison = (struct mem_comparison) {
			a, b, effect->op, effect->bits, effect->flags,
		};
		state->flags = mem_comparison__flags(&state->comparison);
	}
	if (insn->writes)
		state->last_store = state->steps;
	return result;
}

void mem_state__step(struct mem_state *state, const struct mem_insn *insn, bool taken)
{
	mem_state__step_with(state, insn, value_loaded(state, insn));
	if (insn->flow == MEM_FLOW_BRANCH)
		state->flags &= mem_insn__flags_if(insn, taken);
	else
		taken = insn->flow == MEM_FLOW_JUMP;

	state->regs[MEM_REG_IP].plus += taken ? insn->target : insn->length;
}
