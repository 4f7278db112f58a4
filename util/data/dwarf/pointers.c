// SPDX-License-Identifier: GPL-2.0
/*
 * perf's find_data_type() follows one path to the instruction, keeps a register's type
 * through any addition, and knows no references or classes. That will do for a profile of
 * types, but not to tell somebody which field to move. This goes backwards along every
 * path, and gives a type only if all agree on it.
 */
#include <gelf.h>
#include <stdlib.h>
#include <dwarf-regs.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/zalloc.h>

#include "data/dwarf/pointers.h"
#include "data/dwarf/value.h"
#include "data/symbols.h"
#include "elf-image.h"
#include "mem/decode/graph.h"

/* For one operand. */
#define MAX_STEPS	4000
#define MAX_JOINS	256
/* How far the result of a call is followed. */
#define MAX_AHEAD	32
/* The bytes of a function that is searched for the stores to a slot. */
#define MAX_SCANNED	SZ_8K
/* In a key, this stands for the result of a call. */
#define CALL_RESULT	MEM_REG_NONE

struct function {
	struct data_image	*image;
	struct data_locals	 locals;
	const struct mem_graph	*graph;
	struct mem_text		 text;		/* of the graph, as far as DWARF gives it to this */
	u64			 kept_regs;
};

/* A register at an instruction that more than one leads to. */
struct join {
	u64			key;
	bool			is_done;
	struct data_value	value;
};

/* With @owners, it looks beyond the variables that a pointer was copied to, for its owner. */
struct trace {
	struct function		*function;
	struct data_owners	*owners;
	int			 steps;
	int			 depth;
	int			 nr_joins;
	struct join		 joins[MAX_JOINS];
};

/* What %fs:0 points to. */
static const struct data_type thread_block;

static struct data_value value_before(struct trace *trace, u64 addr, u8 reg);

static int dwarf_reg(const struct function *function, u8 reg)
{
	return get_dwarf_regnum_for_perf_regnum(reg, function->text.arch->e_machine, 0, false);
}

static u64 key_of(u64 addr, u8 reg)
{
	return addr << 8 | reg;
}

static struct data_value into_global(const struct data_variable *variable, s64 offset)
{
	return (struct data_value) {
		.pointer = { .type = variable->type, .variable = variable->name, .offset = offset },
	};
}

static struct data_value global_at(const struct function *function, u64 addr)
{
	const struct data_symbol *symbol = data_image__symbol(function->image, addr);
	struct data_variable variable;

	if (!symbol || !data_dwarf__variable(function->locals.dwarf, symbol->start, &variable) ||
	    !variable.type)
		return data_value__unknown(0);
	return into_global(&variable, addr - symbol->start);
}

/* @reg + @offset, which for the stack and for globals tells more than @reg does. */
static struct data_value value_plus(struct trace *trace, u64 addr, u8 reg, s64 offset)
{
	struct data_value value = { .pointer.offset = offset }, local = { .stride = 0 };
	struct function *function = trace->function;

	if (reg == MEM_REG_NONE)
		return value;
	if (reg == MEM_REG_THREAD)
		return (struct data_value) { .pointer = { &thread_block, .offset = offset } };
	if (reg == MEM_REG_IP)
		return global_at(function, addr + offset);
	if (data_locals__on_stack(&function->locals, addr, dwarf_reg(function, reg), offset,
				  &local.pointer))
		return local;
	if (reg == function->text.arch->stack_reg)
		return data_value__unknown(0);
	return data_value__add(value_before(trace, addr, reg), value, 1);
}

/* In a program's own block of thread-local variables, which ends where %fs points. */
static struct data_value thread_local_at(const struct function *function, s64 offset)
{
	Elf *elf = elf_image__file(data_image__elf(function->image), 0);
	struct data_variable variable;
	GElf_Phdr segment;
	u64 at, start;

	for (int i = 0; offset < 0 && gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type != PT_TLS || !segment.p_align)
			continue;

		at = round_up(segment.p_memsz, segment.p_align) + offset;
		if (data_dwarf__thread_local(function->locals.dwarf, at, &start, &variable))
			return into_global(&variable, at - start);
	}
	return data_value__unknown(0);
}

static struct data_value address_of(struct trace *trace, u64 addr, const struct mem_insn *insn)
{
	const struct mem_operand *operand = &insn->operand;
	struct data_value value;

	if (insn->cause != MEM_ATTRIBUTED ||
	    (operand->segment != MEM_REG_NONE && operand->base != MEM_REG_NONE))
		return data_value__unknown(0);

	if (operand->segment != MEM_REG_NONE)
		value = value_plus(trace, addr, operand->segment, operand->offset);
	else if (operand->base == MEM_REG_NONE && data_image__symbol(trace->function->image,
								     operand->offset))
		value = global_at(trace->function, operand->offset);
	else
		value = value_plus(trace, addr, operand->base, operand->offset);

	if (operand->index != MEM_REG_NONE)
		value = data_value__add(value, value_before(trace, addr, operand->index),
					operand->scale);
	if (value.pointer.type != &thread_block)
		return value;

	return data_value__add(thread_local_at(trace->function, value.pointer.offset),
			       (struct data_value) { .stride = value.stride }, 1);
}

static struct data_value pointer_to(const struct data_type *pointer, u64 term)
{
	const struct data_type *type = data_type__pointee(pointer);

	return type ? (struct data_value) { .pointer = { .type = type } } :
		      data_value__unknown(term);
}

/* Whether its effect is a sum that can be a pointer, or else a constant. */
static bool is_sum(const struct mem_effect *effect)
{
	return (effect->op == MEM_OP_ADD || effect->op == MEM_OP_SUB) &&
	       (effect->bits == 64 || (effect->a == MEM_REG_NONE && effect->b == MEM_REG_NONE));
}

static bool is_copy(const struct mem_effect *effect)
{
	return is_sum(effect) && effect->to != MEM_REG_NONE && effect->a < MEM_NR_GENERAL_REGS &&
	       effect->b == MEM_REG_NONE && !effect->constant;
}

static bool is_join(const struct function *function, u64 addr)
{
	return addr == function->text.start || mem_graph__is_join(function->graph, addr);
}

/* Unoptimised code passes a pointer on by way of the stack. */
static struct data_value value_stored(struct trace *trace, u64 addr, const struct mem_operand *slot)
{
	struct mem_insn insn;

	while (slot->index == MEM_REG_NONE && slot->base < MEM_NR_GENERAL_REGS &&
	       trace->steps++ < MAX_STEPS && !is_join(trace->function, addr) &&
	       mem_graph__falls_into(trace->function->graph, &addr, &insn) && !insn.is_call &&
	       !(insn.regs_written & BIT_ULL(slot->base))) {
		if (!insn.writes)
			continue;
		if (insn.operand.base != slot->base || insn.operand.index != MEM_REG_NONE)
			break;
		if (insn.operand.offset == slot->offset && insn.stored_reg != MEM_REG_NONE)
			return value_before(trace, addr, insn.stored_reg);
		if (insn.operand.offset < slot->offset + (s64)sizeof(u64) &&
		    slot->offset < insn.operand.offset + (insn.size ?: SZ_4K))
			break;
	}
	return data_value__unknown(0);
}

/*
 * A slot of the frame that is no variable is the compiler's own, and often set only once. So is
 * a local pointer, whose own type is enough unless an owner is sought.
 */
static struct data_value value_spilled(struct trace *trace, u64 addr,
				       const struct mem_operand *slot)
{
	struct function *function = trace->function;
	const struct mem_text *text = &function->text;
	struct mem_insn insn, store = { .length = 0 };
	struct data_pointer variable;
	u64 at, store_at = 0;
	int reg;

	if (slot->index != MEM_REG_NONE || slot->base >= MEM_NR_GENERAL_REGS ||
	    slot->base == text->arch->stack_reg || text->end - text->start > MAX_SCANNED)
		return data_value__unknown(0);

	reg = dwarf_reg(function, slot->base);
	if (!data_locals__is_frame(&function->locals, addr, reg) ||
	    (data_locals__on_stack(&function->locals, addr, reg, slot->offset, &variable) &&
	     !(trace->owners && variable.type->shape == DATA_POINTER)))
		return data_value__unknown(0);

	trace->steps += MAX_STEPS / 8;
	for (at = text->start; at < text->end && mem_text__decode(text, at, &insn);
	     at += insn.length) {
		bool takes_address = insn.effect.op == MEM_OP_ADD && insn.effect.a == slot->base &&
				     insn.effect.constant == slot->offset;

		if (!takes_address && !(insn.writes && insn.operand.base == slot->base &&
					insn.operand.offset == slot->offset))
			continue;
		if (store.length || insn.stored_reg == MEM_REG_NONE)
			return data_value__unknown(0);

		store = insn;
		store_at = at;
	}
	return store.length && at == text->end ? value_before(trace, store_at, store.stored_reg) :
						 data_value__unknown(0);
}

/* Whether it is just what a call returned, with no type, as the result of malloc() is. */
static bool is_fresh(const struct data_value *value)
{
	return !value->pointer.type && !value->pointer.offset && !value->loop &&
	       value->stride == 1 && value->term && (u8)value->term == CALL_RESULT;
}

static struct data_value value_loaded(struct trace *trace, u64 addr, const struct mem_insn *insn)
{
	struct data_value address = address_of(trace, addr, insn), stored, declared;
	struct data_typing typing;

	declared = pointer_to(data_value__typing(&address, &typing) ?
			      data_type__scalar_at(typing.type, typing.offset) : NULL,
			      key_of(addr, MEM_REG_LOADED));
	if (address.pointer.type && address.pointer.type->shape == DATA_POINTER &&
	    declared.pointer.type && address.pointer.scope != DATA_BORROWED)
		declared.pointer.via = address.pointer.variable;
	if (trace->owners && data_owners__load(trace->owners, &address, &declared))
		return declared;

	stored = value_stored(trace, addr, &insn->operand);
	if (!stored.pointer.type && (!declared.pointer.type || trace->owners) &&
	    trace->steps < MAX_STEPS)
		stored = value_spilled(trace, addr, &insn->operand);
	if (trace->owners && is_fresh(&stored) && address.pointer.scope == DATA_LOCAL &&
	    address.pointer.type->shape == DATA_POINTER)
		data_owners__local(trace->owners, address.pointer.variable, declared.pointer.type,
				   &declared);
	return stored.pointer.type ? data_value__best(declared, stored) : declared;
}

static struct data_value input_plus(struct trace *trace, u64 addr, const struct mem_insn *insn,
				    u8 input, s64 offset)
{
	struct data_value constant = { .pointer.offset = offset };

	if (input != MEM_REG_LOADED)
		return value_plus(trace, addr, input, offset);
	return data_value__add(value_loaded(trace, addr, insn), constant, 1);
}

static struct data_value sum_of(struct trace *trace, u64 addr, const struct mem_insn *insn)
{
	const struct mem_effect *sum = &insn->effect;
	u64 sign = sum->op == MEM_OP_SUB ? -1 : 1;
	struct data_value value = input_plus(trace, addr, insn, sum->a, sign * sum->constant);

	if (sum->b == MEM_REG_NONE)
		return value;
	return data_value__add(value, input_plus(trace, addr, insn, sum->b, 0), sign * sum->scale);
}

static struct data_value result_of(struct trace *trace, u64 addr, const struct mem_insn *call)
{
	struct data_dwarf *dwarf = trace->function->locals.dwarf;
	struct data_value result, object;
	Dwarf_Die callee;

	if (call->flow != MEM_FLOW_JUMP ||
	    !data_dwarf__function_at(dwarf, addr + call->target, &callee))
		return data_value__unknown(key_of(addr, CALL_RESULT));

	result = pointer_to(data_dwarf__type_of(dwarf, &callee), key_of(addr, CALL_RESULT));
	if (trace->owners && result.pointer.type && data_owners__is_accessor(&callee)) {
		object = value_before(trace, addr, trace->function->text.arch->first_arg_reg);
		data_owners__call(trace->owners, &object, &callee, &result);
	}
	return result;
}

/* Fails if @insn, which is at @addr, leaves @reg as it is. */
static bool value_made(struct trace *trace, u64 addr, const struct mem_insn *insn, u8 reg,
		       struct data_value *value)
{
	struct function *function = trace->function;

	*value = data_value__unknown(key_of(addr, reg));
	if (insn->is_call && reg == function->text.arch->result_reg)
		*value = result_of(trace, addr, insn);
	else if (insn->effect.to == reg && is_sum(&insn->effect))
		*value = sum_of(trace, addr, insn);
	return insn->is_call ? !(function->kept_regs & BIT_ULL(reg)) :
			       insn->regs_written & BIT_ULL(reg);
}

static struct data_value value_after(struct trace *trace, u64 addr, u8 reg)
{
	struct data_value value = data_value__unknown(key_of(addr, reg));
	struct mem_insn insn;

	if (!mem_text__decode(&trace->function->text, addr, &insn) ||
	    value_made(trace, addr, &insn, reg, &value))
		return value;
	return value_before(trace, addr, reg);
}

static struct data_value join__value(struct trace *trace, const struct join *join)
{
	struct data_value value = join->value;

	if (!join->is_done)
		return (struct data_value) { .loop = join->key };

	/* It was worked out in terms of a loop that has been finished since. */
	for (const struct join *loop = trace->joins; value.loop && loop < join; loop++) {
		if (loop->key == value.loop && loop->is_done) {
			value.loop = 0;
			return data_value__add(join__value(trace, loop), value, 1);
		}
	}
	return value;
}

/* What holds, whether it is @value or comes by any of the jumps to @target. */
static struct data_value value_jumped(struct trace *trace, struct data_value value, u64 target,
				      u8 reg, u64 join)
{
	const struct function *function = trace->function;

	mem_graph__for_each_jump(function->graph, target, jump) {
		struct data_value other = data_value__unknown(0);

		if (mem_text__has(&function->text, jump->from))
			other = value_after(trace, jump->from, reg);
		else if (target == MEM_SOMEWHERE && jump->from != MEM_SOMEWHERE)
			continue;

		/*
		 * If both values come from earlier turns of loops, the second one is kept. That has
		 * to be the outer loop's, since this join's own is dropped when it is finished.
		 */
		value = other.loop == join ? data_value__either(other, value) :
					     data_value__either(value, other);
	}
	return value;
}

static struct data_value value_at_join(struct trace *trace, u64 addr, u8 reg)
{
	struct function *function = trace->function;
	u64 key = key_of(addr, reg), before = addr;
	struct data_value value = { .loop = key };
	struct join *join = trace->joins;
	struct mem_insn insn;

	for (; join < trace->joins + trace->nr_joins; join++) {
		if (join->key == key)
			return join__value(trace, join);
	}
	if (trace->nr_joins == MAX_JOINS)
		return data_value__unknown(0);

	trace->nr_joins++;
	*join = (struct join) { .key = key };
	if (addr == function->text.start)
		value = data_value__unknown(0);
	else if (mem_graph__falls_into(function->graph, &before, &insn))
		value = value_after(trace, before, reg);

	value = value_jumped(trace, value, addr, reg, key);
	if (u64_table__get(&function->graph->cases, addr))
		value = value_jumped(trace, value, MEM_SOMEWHERE, reg, key);

	if (value.loop == key)
		value = data_value__unknown(0);
	value.term = value.term ?: key;
	*join = (struct join) { key, true, value };
	return value;
}

static struct data_value value_before(struct trace *trace, u64 addr, u8 reg)
{
	struct data_value declared = data_value__unknown(0), made = declared;
	struct function *function = trace->function;
	const struct data_type *local_type = NULL;
	const char *local = NULL;
	struct mem_insn insn;

	trace->depth++;
	while (trace->steps++ < MAX_STEPS && trace->depth < DATA_MAX_DEPTH) {
		struct data_value variable = { .stride = 0 };

		for (size_t i = 0; data_locals__next_pointer(&function->locals, &i, addr,
							     dwarf_reg(function, reg),
							     &variable.pointer);) {
			const char *name = trace->owners ?
					   data_locals__pointer_name(&function->locals, i) : NULL;

			declared = data_value__best(declared, variable);
			if (name) {
				local = name;
				local_type = variable.pointer.type;
			}
		}

		if (is_join(function, addr)) {
			made = value_at_join(trace, addr, reg);
			break;
		}

		made = data_value__unknown(key_of(addr, reg));
		if (!mem_graph__falls_into(function->graph, &addr, &insn) ||
		    value_made(trace, addr, &insn, reg, &made))
			break;
	}
	trace->depth--;

	/* A pointer that a loop moves on keeps the owner that it had before the loop. */
	if (trace->owners && made.loop && declared.pointer.type && !declared.pointer.type->is_user)
		return made;
	if (local && is_fresh(&made))
		data_owners__local(trace->owners, local, local_type, &made);
	return data_value__best(declared, made);
}

/* DWARF knows where a function starts, also where the file has no table of them. */
static void narrow_to_range(struct mem_text *text, Dwarf_Die *die, u64 addr)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		if (addr < start || addr >= end)
			continue;

		text->start = max_t(u64, start, text->start);
		text->end = min_t(u64, end, text->end);
	}
}

static struct function *findnew_function(struct data_pointers *pointers,
					 const struct mem_graph *graph, u64 addr)
{
	struct data_dwarf *dwarf = data_image__dwarf(pointers->image);
	struct mem_text text = graph->text;
	struct function *function;
	Dwarf_Die die;
	u64 key;

	if (!data_dwarf__function_at(dwarf, addr, &die))
		return NULL;

	narrow_to_range(&text, &die, addr);
	key = ptr_key(graph) * GOLDEN_RATIO_64 + text.start;
	function = u64_table__get_ptr(&pointers->functions, key);
	if (function)
		return function;

	function = zalloc(sizeof(*function));
	if (!function || u64_table__set_ptr(&pointers->functions, key, function)) {
		free(function);
		return NULL;
	}

	function->image = pointers->image;
	function->graph = graph;
	function->text = text;
	function->kept_regs = die_get_language(&die) == DATA_GO ? 0 : text.arch->kept_regs;
	data_locals__init(&function->locals, dwarf, &die,
			  dwarf_reg(function, text.arch->stack_reg));
	return function;
}

/* An owner names what would have no name otherwise, and must not be at odds with its type. */
static void find_owner(struct trace *trace, u64 addr, const struct mem_insn *insn,
		       struct data_typing *typing)
{
	struct data_value value = address_of(trace, addr, insn);
	struct data_typing owned;

	if (data_value__typing(&value, &owned) && owned.owner && !data_typing__is_users(&owned) &&
	    (!typing->type || typing->is_rough ||
	     data_type__contains(owned.type, owned.offset, typing->type, typing->offset) ||
	     data_type__contains(typing->type, typing->offset, owned.type, owned.offset)))
		*typing = owned;
}

void data_pointers__operand(struct data_pointers *pointers, const struct mem_graph *graph, u64 addr,
			    struct data_hint *hint)
{
	struct data_typing *typing = &hint->typing;
	struct function *function = findnew_function(pointers, graph, addr);
	struct data_value value;
	struct mem_insn insn;
	struct trace *trace;

	typing->type = NULL;
	if (!function || !mem_graph__is_start(graph, addr) ||
	    !mem_text__decode(&function->text, addr, &insn))
		return;

	trace = zalloc(sizeof(*trace));
	if (!trace)
		return;

	trace->function = function;
	value = address_of(trace, addr, &insn);
	hint->width = insn.size;
	hint->via = value.pointer.via;
	if (!data_value__typing(&value, typing))
		typing->type = NULL;

	/* What a system library calls its own pointers is no name that the user knows. */
	if (!function->locals.dwarf->is_system &&
	    (!typing->type || (!typing->variable && !data_typing__is_users(typing)))) {
		*trace = (struct trace) { function, .owners = &pointers->owners };
		find_owner(trace, addr, &insn, typing);
	}
	free(trace);
}

static const struct data_type *larger(const struct data_type *a, const struct data_type *b)
{
	return b && b->size > (a ? a->size : 1) ? b : a;
}

/* A constructor is called on the whole of an object. */
static const struct data_type *constructed_by(struct data_dwarf *dwarf, u64 addr)
{
	const struct data_type *class;
	Dwarf_Attribute attr;
	Dwarf_Die callee, this;

	if (!data_dwarf__function_at(dwarf, addr, &callee) ||
	    !dwarf_formref_die(dwarf_attr_integrate(&callee, DW_AT_object_pointer, &attr), &this))
		return NULL;

	class = data_type__pointee(data_dwarf__type_of(dwarf, &this));
	return class && class->name && !strncmp(class->name, dwarf_diename(&callee) ?: "",
						strcspn(class->name, "<")) ? class : NULL;
}

/* What the instruction says of the pointer that is in each of @regs. */
static const struct data_type *use_of(struct trace *trace, u64 addr, const struct mem_insn *insn,
				      u64 regs)
{
	struct function *function = trace->function;
	const struct data_type *type = NULL;
	struct data_pointer pointer;
	struct data_typing typing;
	struct data_value slot;

	for (u8 reg = 0; reg < MEM_NR_GENERAL_REGS; reg++) {
		for (size_t i = 0; (regs & BIT_ULL(reg)) &&
				   data_locals__next_pointer(&function->locals, &i, addr,
							     dwarf_reg(function, reg), &pointer);)
			type = pointer.offset ? type : larger(type, pointer.type);
	}

	if (insn->is_call && insn->flow == MEM_FLOW_JUMP &&
	    (regs & BIT_ULL(function->text.arch->first_arg_reg)))
		return larger(type, constructed_by(function->locals.dwarf, addr + insn->target));
	if (insn->stored_reg == MEM_REG_NONE || !(regs & BIT_ULL(insn->stored_reg)))
		return type;

	slot = address_of(trace, addr, insn);
	if (!data_value__typing(&slot, &typing))
		return type;
	return larger(type, data_type__pointee(data_type__scalar_at(typing.type, typing.offset)));
}

/* The owner that the instruction stores one of @regs in, or NULL. */
static const struct data_owner *given_to(struct data_pointers *pointers, struct trace *trace,
					 u64 addr, const struct mem_insn *insn, u64 regs)
{
	struct data_value slot, value;

	if (insn->stored_reg == MEM_REG_NONE || !(regs & BIT_ULL(insn->stored_reg)))
		return NULL;

	slot = address_of(trace, addr, insn);
	return data_owners__load(&pointers->owners, &slot, &value) ? value.pointer.owner : NULL;
}

void data_pointers__result(struct data_pointers *pointers, const struct mem_graph *graph, u64 addr,
			   struct data_typing *typing)
{
	struct function *function = findnew_function(pointers, graph, addr);
	struct trace *trace = function ? zalloc(sizeof(*trace)) : NULL;
	u64 regs = trace ? BIT_ULL(graph->text.arch->result_reg) : 0;
	struct mem_insn insn;

	*typing = (struct data_typing) { .type = NULL };

	/* A check for NULL mostly branches away if it is, so this goes straight on. */
	addr++;
	for (int i = 0; regs && i < MAX_AHEAD; i++, addr += insn.length) {
		if (!mem_text__has(&function->text, addr) || !mem_graph__is_start(graph, addr) ||
		    !mem_text__decode(&function->text, addr, &insn))
			break;

		trace->function = function;
		typing->type = larger(typing->type, use_of(trace, addr, &insn, regs));
		typing->owner = typing->owner ?: given_to(pointers, trace, addr, &insn, regs);
		if (insn.flow > MEM_FLOW_BRANCH && !insn.is_call)
			break;

		if (is_copy(&insn.effect) && (regs & BIT_ULL(insn.effect.a)))
			regs |= BIT_ULL(insn.effect.to);
		else
			regs &= insn.is_call ? function->kept_regs : ~(u64)insn.regs_written;
	}
	free(trace);
}

void data_pointers__exit(struct data_pointers *pointers)
{
	struct u64_slot *slot;

	u64_table__for_each(&pointers->functions, slot) {
		struct function *function = u64_to_ptr(slot->value);

		data_locals__exit(&function->locals);
	}
	u64_table__free_values(&pointers->functions);
	data_owners__exit(&pointers->owners);
}
