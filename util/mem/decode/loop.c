// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/zalloc.h>

#include "mem/decode/cycle.h"
#include "mem/decode/graph.h"
#include "mem/decode/loop.h"

/* The first turn only fills the stack slots. The others are compared. */
#define NR_TURNS	6
/* Made-up numbers are small enough for a 32-bit index, and too large to meet by chance. */
#define MADE_UP_MASK	(SZ_4M - 1)
/* After fewer turns, the lines of the first are still in the cache when the loop starts again. */
#define MANY_TURNS	128
#define MAX_SNAPSHOTS	16
/* An instruction's earlier snapshots are all from the first eighth of its samples. */
#define LATE_SNAPSHOTS	6
/* Accesses that are further apart than this are not taken for parts of one element. */
#define MAX_ELEMENT	SZ_4K

/* How many loads in a row it took to get a value, and the last of those. */
struct chain {
	u32			 depth;
	const struct mem_step	*load;
};

struct cell {
	u64		value;
	struct chain	chain;
};

/* One run of a cycle. */
struct trial {
	const struct mem_cycle	*cycle;
	const struct mem_arch	*arch;
	u64			 seed;
	struct mem_state	 state;
	struct chain		 chains[MEM_NR_REGS + 1];
	struct u64_table	 stores;	/* by address, into @stored */
	struct cell		*stored;
	size_t			 nr_stored;
	struct cell		*addresses;	/* by turn and then by step */
	u64			 index;		/* of the first step, in the last turn */
	bool			 keeps_index;
	bool			 is_sampled;
};

static u64 made_up(const struct trial *trial, u64 key)
{
	key = (key ^ trial->seed) * GOLDEN_RATIO_64;
	return (key ^ key >> 32) * GOLDEN_RATIO_64 >> 32 & MADE_UP_MASK;
}

static void make_up(struct trial *trial, u64 regs)
{
	for (; regs; regs &= regs - 1) {
		int reg = __builtin_ctzll(regs);

		trial->state.regs[reg] = (struct mem_value) {
			.plus = made_up(trial, ~(trial->state.steps << 8 | reg)),
		};
		trial->chains[reg] = (struct chain) { 0, NULL };
	}
}

static struct chain longer_chain(const struct trial *trial, u8 a, u8 b)
{
	return trial->chains[trial->chains[a].depth < trial->chains[b].depth ? b : a];
}

/* Only these leave a pointer or an index what it was. A hash of it starts a new chain of loads. */
static struct chain chain_of_result(const struct trial *trial, const struct mem_effect *effect)
{
	static const u32 keeps = BIT(MEM_OP_ADD) | BIT(MEM_OP_SUB) | BIT(MEM_OP_AND) |
				 BIT(MEM_OP_SIGN_EXTEND) | BIT(MEM_OP_SELECT);

	return keeps & BIT(effect->op) ? longer_chain(trial, effect->a, effect->b) :
					 (struct chain) { 0, NULL };
}

static struct cell load(const struct trial *trial, struct cell address, const struct mem_step *step)
{
	unsigned int size = step->insn.size;
	const struct cell *stored = u64_table__get_ptr(&trial->stores, address.value);
	struct cell cell = { made_up(trial, address.value), { address.chain.depth + 1, step } };

	cell = stored ? *stored : cell;
	cell.value &= size && size < sizeof(u64) ? BIT_ULL(8 * size) - 1 : ~0ULL;
	return cell;
}

/* Without a scale, the index register may hold the pointer. Only a sampled value tells that. */
static void note_index(struct trial *trial, const struct mem_operand *operand)
{
	u64 index = trial->state.regs[operand->index].plus;

	trial->keeps_index = index == trial->index &&
			     (operand->scale > 1 || (trial->is_sampled && index < SZ_1M));
	trial->index = index;
}

static int trial__step(struct trial *trial, const struct mem_step *step, struct cell *address)
{
	const struct mem_insn *insn = &step->insn;
	struct mem_state *state = &trial->state;
	struct mem_value sp = state->regs[trial->arch->stack_reg], result;
	u64 lost = insn->regs_written;
	struct cell loaded;
	struct chain chain;

	state->regs[MEM_REG_IP] = (struct mem_value) { .plus = step->addr + SZ_4G };
	address->value = mem_state__address(state, &insn->operand).plus;
	address->chain = longer_chain(trial, insn->operand.base, insn->operand.index);
	if (step == trial->cycle->steps && insn->operand.index != MEM_REG_NONE)
		note_index(trial, &insn->operand);
	loaded = load(trial, *address, step);
	trial->chains[MEM_REG_LOADED] = loaded.chain;
	chain = chain_of_result(trial, &insn->effect);

	/* Both ways of a selection are tried, whatever the made-up numbers compare as. */
	state->flags = BIT(made_up(trial, state->steps) % 16);
	result = mem_state__step_with(state, insn, (struct mem_value) { .plus = loaded.value });
	if (!result.term && insn->effect.to != MEM_REG_NONE) {
		lost &= ~BIT_ULL(insn->effect.to);
		trial->chains[insn->effect.to] = chain;
	}

	if (insn->is_call || step->returns) {
		lost = trial->arch->general_regs &
		       (step->returns ? ~0ULL : ~trial->arch->kept_regs);
		make_up(trial, lost);
		state->regs[trial->arch->stack_reg] = sp;
		return 0;
	}

	make_up(trial, lost);
	if (!insn->writes || insn->cause != MEM_ATTRIBUTED)
		return 0;

	trial->stored[trial->nr_stored] = result.term || insn->effect.to != MEM_REG_NONE ?
					  (struct cell) { .value = made_up(trial, ~state->steps) } :
					  (struct cell) { result.plus, chain };
	return u64_table__set_ptr(&trial->stores, address->value,
				  &trial->stored[trial->nr_stored++]);
}

/* Starts at step @at of the first turn. @regs may be NULL. */
static int trial__run(struct trial *trial, const struct mem_regs *regs, size_t at)
{
	size_t nr = trial->cycle->nr_steps;
	int err = 0;

	if (regs)
		mem_state__init_sampled(&trial->state, regs);
	else
		mem_state__init(&trial->state, 0);

	memset(trial->chains, 0, sizeof(trial->chains));
	make_up(trial, GENMASK_ULL(MEM_REG_THREAD, 0) & ~(regs ? regs->known : 0));
	trial->nr_stored = 0;
	trial->is_sampled = regs;
	for (; !err && at < NR_TURNS * nr; at++)
		err = trial__step(trial, &trial->cycle->steps[at % nr], &trial->addresses[at]);
	u64_table__exit(&trial->stores);
	return err;
}

/* Whether the access at @step is the same @distance from the first in each turn that counts. */
static bool keeps_distance(const struct trial *trial, ssize_t step, s64 *distance)
{
	size_t nr = trial->cycle->nr_steps;

	for (int turn = 2; turn < NR_TURNS; turn++) {
		const struct cell *first = &trial->addresses[turn * nr];

		if (turn > 2 && *distance != (s64)(first[step].value - first->value))
			return false;
		*distance = first[step].value - first->value;
	}
	return true;
}

static bool both_keep_distance(const struct trial *trials, ssize_t step, s64 *distance)
{
	s64 other = 0;

	return keeps_distance(&trials[0], step, distance) &&
	       keeps_distance(&trials[1], step, &other) && *distance == other;
}

static bool goes_deeper(const struct trial *trial)
{
	size_t nr = trial->cycle->nr_steps;

	for (int turn = 2; turn < NR_TURNS; turn++) {
		if (trial->addresses[turn * nr].chain.depth <=
		    trial->addresses[(turn - 1) * nr].chain.depth)
			return false;
	}
	return true;
}

static void find_origin(struct mem_loop *loop, const struct trial *trials)
{
	ssize_t nr = trials->cycle->nr_steps;
	const struct mem_step *feeder = trials->addresses[(NR_TURNS - 1) * nr].chain.load;
	s64 back = 0, other = 0;

	loop->feeder = feeder ? feeder->addr - trials->cycle->steps->addr : 0;
	loop->is_column = feeder && trials[0].keeps_index && trials[1].keeps_index;
	loop->stride = 0;
	if (goes_deeper(&trials[0]) || goes_deeper(&trials[1])) {
		loop->origin = MEM_FROM_LAST_LOAD;
	} else if (!keeps_distance(&trials[0], -nr, &back) ||
		   !keeps_distance(&trials[1], -nr, &other)) {
		loop->origin = trials->cycle->is_loop ? MEM_FROM_DATA : MEM_FROM_OUTSIDE;
	} else {
		loop->origin = back || other ? MEM_FROM_COUNTER : MEM_FROM_OUTSIDE;
		loop->stride = back == other ? -(u64)back : 0;
	}
}

/* An access before the first in the same turn is near the end of the cycle, a turn earlier. */
static void find_neighbours(struct mem_loop *loop, const struct trial *trials)
{
	const struct mem_cycle *cycle = trials->cycle;
	u64 reach = mem_distance__bytes(loop->stride) ?: MAX_ELEMENT;
	ssize_t nr = cycle->nr_steps;

	loop->nr_neighbours = 0;
	for (ssize_t i = 0; i < nr && loop->nr_neighbours < MEM_MAX_NEIGHBOURS; i++) {
		const struct mem_step *step = &cycle->steps[i];
		s64 distance = 0;

		if (i && (step->insn.cause != MEM_ATTRIBUTED || step->insn.is_push_or_pop))
			continue;
		if (!(both_keep_distance(trials, i, &distance) ||
		      both_keep_distance(trials, i - nr, &distance)) ||
		    mem_distance__bytes(distance) > reach)
			continue;

		loop->neighbours[loop->nr_neighbours++] = (struct mem_neighbour) {
			step->addr - cycle->steps->addr, distance, step->insn.size ?: 1,
		};
	}
}

static int try(struct mem_loop *loop, struct trial *trials, const struct mem_regs *regs, size_t at)
{
	if (trial__run(&trials[0], regs, at) || trial__run(&trials[1], regs, at))
		return -ENOMEM;

	find_origin(loop, trials);
	find_neighbours(loop, trials);
	return 0;
}

/* Nothing is made up here, so the loop ends only where the sample's own registers say so. */
static enum mem_turns turns_left(const struct mem_cycle *cycle, const struct mem_regs *regs,
				 size_t at)
{
	bool is_counted = false;
	struct mem_state state;

	mem_state__init_sampled(&state, regs);
	for (; at < MANY_TURNS * cycle->nr_steps; at++) {
		const struct mem_step *step = &cycle->steps[at % cycle->nr_steps];
		const struct mem_insn *insn = &step->insn;

		if (insn->is_call)
			return MEM_TURNS_UNKNOWN;

		if (insn->flow == MEM_FLOW_BRANCH && step->is_taken && insn->target < 0) {
			if (!(state.flags & mem_insn__flags_if(insn, true)))
				return MEM_TURNS_FEW;
			is_counted = !(state.flags & mem_insn__flags_if(insn, false));
		}
		mem_state__step(&state, insn, step->is_taken);
	}
	return is_counted ? MEM_TURNS_MANY : MEM_TURNS_UNKNOWN;
}

/* A loop may be entered with several strides, so one counts only if most of the samples have it. */
static int add_registers(struct mem_loop *loop, struct trial *trials,
			 const struct u64_table *snapshots)
{
	const struct mem_cycle *cycle = trials->cycle;
	int most = 0, nr = 0, turns[MEM_TURNS_MANY + 1] = { 0 };
	bool is_open = !loop->stride && loop->origin != MEM_FROM_LAST_LOAD;
	struct mem_loop other = *loop, best = *loop;
	s64 strides[MAX_SNAPSHOTS];

	for (size_t at = 0; at < cycle->nr_steps; at++) {
		const struct mem_snapshot *snapshot = u64_table__get_ptr(snapshots,
									 cycle->steps[at].addr);

		for (int i = 0; snapshot && i < LATE_SNAPSHOTS && nr < MAX_SNAPSHOTS;
		     snapshot = snapshot->next, i++, nr++) {
			int votes = 0;

			turns[turns_left(cycle, &snapshot->regs, at)]++;
			if (is_open && try(&other, trials, &snapshot->regs, at))
				return -ENOMEM;

			strides[nr] = other.stride;
			for (int j = 0; j <= nr; j++)
				votes += strides[j] == other.stride;
			best = votes > most ? other : best;
			most = max(most, votes);
		}
	}
	if (2 * most > nr)
		*loop = best;

	/* A long loop too is sometimes sampled near its end. */
	if (turns[MEM_TURNS_MANY] && 4 * turns[MEM_TURNS_MANY] >= turns[MEM_TURNS_FEW])
		loop->turns = MEM_TURNS_MANY;
	else if (2 * turns[MEM_TURNS_FEW] > nr + 1)
		loop->turns = MEM_TURNS_FEW;
	return 0;
}

static int loop__run(struct mem_loop *loop, const struct mem_cycle *cycle,
		     const struct mem_arch *arch, const struct u64_table *snapshots)
{
	size_t nr = NR_TURNS * cycle->nr_steps;
	struct cell *cells = calloc(3 * nr, sizeof(*cells));
	struct trial trials[2];
	int err, nr_branches = 0;

	if (!cells)
		return -ENOMEM;

	for (int i = 0; i < 2; i++)
		trials[i] = (struct trial) {
			cycle, arch, (u64)(i + 1) << 56,
			.stored = cells, .addresses = cells + (i + 1) * nr,
		};

	for (size_t i = 0; i < cycle->nr_steps; i++) {
		s64 distance = cycle->steps[i].addr - cycle->steps->addr;

		loop->first = min(loop->first, distance);
		loop->last = max(loop->last, distance);
		loop->has_side_paths |= cycle->steps[i].insn.is_call;
		nr_branches += cycle->steps[i].insn.flow == MEM_FLOW_BRANCH;
	}
	loop->has_side_paths |= nr_branches > 1;
	loop->prefetches = cycle->prefetches;
	loop->is_slow = cycle->steps->insn.is_slow;

	err = try(loop, trials, NULL, 0);
	if (!err && cycle->is_loop)
		err = add_registers(loop, trials, snapshots);
	free(cells);
	return err;
}

int mem_loop__init(struct mem_loop *loop, const struct mem_graph *graph, u64 addr,
		   const struct u64_table *snapshots)
{
	struct mem_cycle *cycle;
	struct mem_insn insn;
	int err;

	*loop = (struct mem_loop) { .origin = MEM_FROM_NOWHERE };
	if (!mem_graph__is_start(graph, addr) || !mem_text__decode(&graph->text, addr, &insn) ||
	    insn.cause != MEM_ATTRIBUTED)
		return 0;

	cycle = mem_cycle__new(graph, addr);
	err = cycle ? loop__run(loop, cycle, graph->text.arch, snapshots) : -ENOMEM;
	free(cycle);
	return err;
}
