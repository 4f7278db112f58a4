// SPDX-License-Identifier: GPL-2.0
/*
 * perf's find_data_type() follows one path to the instruction, keeps a register's type
 * through any addition, and knows no references or classes. That will do for a profile of
 * types, but not to tell somebody which field to move. This goes backwards along every
 * path, and gives a type only if all agree on it.
 */
#include <errno.h>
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
#include "mem/decode/entries.h"
#include "mem/decode/text.h"
#include "util.h"

/* For one operand. */
#define MAX_STEPS	4000
#define MAX_JOINS	256
/* How far the result of a call is followed. */
#define MAX_AHEAD	32
/* The bytes of a function that is searched for the stores to a slot. */
#define MAX_SCANNED	SZ_8K

struct jump {
	u64 from;
	u64 to;		/* 0 for any of the text's cases */
};

struct function {
	struct data_image	*image;
	struct data_locals	 locals;
	struct mem_text		 text;
	struct jump		*jumps;
	size_t			 nr_jumps;
	u64			 kept_regs;
};

/* A register at an instruction that more than one leads to. */
struct join {
	u64			key;
	bool			is_done;
	struct data_value	value;
};

struct trace {
	struct function	*function;
	int		 steps;
	int		 depth;
	int		 nr_joins;
	struct join	 joins[MAX_JOINS];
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

static struct data_value global_at(const struct function *function, u64 addr)
{
	const struct data_symbol *symbol = data_image__symbol(function->image, addr);
	struct data_variable variable;

	if (!symbol || !data_dwarf__variable(function->locals.dwarf, symbol->start, &variable) ||
	    !variable.type)
		return data_value__unknown(0);
	return (struct data_value) { .pointer = { variable.type, variable.name,
						 addr - symbol->start } };
}

/* @reg + @offset, which for the stack and for globals tells more than @reg does. */
static struct data_value value_plus(struct trace *trace, u64 addr, u8 reg, s64 offset)
{
	struct data_value value = { .pointer.offset = offset }, local = { .stride = 0 };
	struct function *function = trace->function;

	if (reg == MEM_REG_NONE)
		return value;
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
			return (struct data_value) { .pointer = { variable.type, variable.name,
								 at - start } };
	}
	return data_value__unknown(0);
}

static struct data_value address_of(struct trace *trace, u64 addr, const struct mem_insn *insn)
{
	const struct mem_operand *operand = &insn->operand;
	struct data_value value;

	if (insn->cause == MEM_CAUSE_THREAD_LOCAL && operand->base == MEM_REG_NONE)
		value = (struct data_value) {
			.pointer = { &thread_block, .offset = operand->offset },
		};
	else if (insn->cause != MEM_ATTRIBUTED)
		return data_value__unknown(0);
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

/* Moves @addr to the instruction before it, if execution goes on from there. */
static bool falls_into(const struct mem_text *text, u64 *addr)
{
	struct mem_insn insn;

	return mem_text__previous(text, addr, &insn) &&
	       (insn.flow <= MEM_FLOW_BRANCH || insn.is_call);
}

/* Unoptimised code passes a pointer on by way of the stack. */
static struct data_value value_stored(struct trace *trace, u64 addr, const struct mem_operand *slot)
{
	const struct mem_text *text = &trace->function->text;
	struct mem_insn insn;

	while (slot->index == MEM_REG_NONE && slot->base < MEM_REG_IP &&
	       trace->steps++ < MAX_STEPS && !mem_text__jump_to(text, addr) &&
	       falls_into(text, &addr) && mem_text__decode(text, addr, &insn) && !insn.is_call &&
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

/* A slot of the frame that is no variable is the compiler's own, and often set only once. */
static struct data_value value_spilled(struct trace *trace, u64 addr,
				       const struct mem_operand *slot)
{
	struct function *function = trace->function;
	const struct mem_text *text = &function->text;
	struct mem_insn insn, store = { .length = 0 };
	struct data_pointer variable;
	u64 at, store_at = 0;
	int reg;

	if (slot->index != MEM_REG_NONE || slot->base >= MEM_REG_IP ||
	    slot->base == text->arch->stack_reg || text->end - text->start > MAX_SCANNED)
		return data_value__unknown(0);

	reg = dwarf_reg(function, slot->base);
	if (!data_locals__is_frame(&function->locals, addr, reg) ||
	    data_locals__on_stack(&function->locals, addr, reg, slot->offset, &variable))
		return data_value__unknown(0);

	trace->steps += MAX_STEPS / 8;
	for (at = text->start; mem_text__decode(text, at, &insn); at += insn.length) {
		bool takes_address = insn.sum.terms[0] == slot->base &&
				     insn.sum.offset == slot->offset;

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

static struct data_value value_loaded(struct trace *trace, u64 addr, const struct mem_insn *insn)
{
	struct data_value address = address_of(trace, addr, insn), stored, declared;
	struct data_typing typing;

	declared = pointer_to(data_value__typing(&address, &typing) ?
			      data_type__scalar_at(typing.type, typing.offset) : NULL,
			      key_of(addr, MEM_REG_LOADED));
	stored = value_stored(trace, addr, &insn->operand);
	if (!stored.pointer.type && !declared.pointer.type && trace->steps < MAX_STEPS)
		stored = value_spilled(trace, addr, &insn->operand);
	return stored.pointer.type ? data_value__best(declared, stored) : declared;
}

static struct data_value term_of(struct trace *trace, u64 addr, const struct mem_insn *insn, int i,
				 s64 offset)
{
	struct data_value constant = { .pointer.offset = offset };

	if (insn->sum.terms[i] != MEM_REG_LOADED)
		return value_plus(trace, addr, insn->sum.terms[i], offset);

	if (insn->cause == MEM_CAUSE_THREAD_LOCAL && insn->operand.base == MEM_REG_NONE &&
	    insn->operand.index == MEM_REG_NONE && !insn->operand.offset)
		return (struct data_value) { .pointer = { &thread_block, .offset = offset } };

	return data_value__add(value_loaded(trace, addr, insn), constant, 1);
}

static struct data_value sum_of(struct trace *trace, u64 addr, const struct mem_insn *insn)
{
	const struct mem_sum *sum = &insn->sum;
	struct data_value value = { .pointer.offset = sum->offset };

	if (sum->factors[0] == 1)
		value = term_of(trace, addr, insn, 0, sum->offset);
	for (int i = sum->factors[0] == 1; i < 2; i++) {
		if (sum->terms[i] != MEM_REG_NONE)
			value = data_value__add(value, term_of(trace, addr, insn, i, 0),
						sum->factors[i]);
	}
	return value;
}

static struct data_value result_of(struct function *function, u64 addr, const struct mem_insn *call)
{
	struct data_dwarf *dwarf = function->locals.dwarf;
	Dwarf_Die callee;

	return pointer_to(call->flow == MEM_FLOW_JUMP &&
			  data_dwarf__function_at(dwarf, addr + call->target, &callee) ?
			  data_dwarf__type_of(dwarf, &callee) : NULL, key_of(addr, MEM_REG_NONE));
}

/* Fails if the instruction at @addr leaves @reg as it is. */
static bool value_made(struct trace *trace, u64 addr, u8 reg, struct data_value *value)
{
	struct function *function = trace->function;
	struct mem_insn insn;

	*value = data_value__unknown(key_of(addr, reg));
	if (!mem_text__decode(&function->text, addr, &insn))
		return true;

	if (insn.is_call && reg == function->text.arch->result_reg)
		*value = result_of(function, addr, &insn);
	else if (insn.sum.to == reg)
		*value = sum_of(trace, addr, &insn);
	return insn.is_call ? !(function->kept_regs & BIT_ULL(reg)) :
			      insn.regs_written & BIT_ULL(reg);
}

static struct data_value value_after(struct trace *trace, u64 addr, u8 reg)
{
	struct data_value value;

	return value_made(trace, addr, reg, &value) ? value : value_before(trace, addr, reg);
}

/* Not so for the padding between a jump and the label after it. */
static bool is_reached(const struct mem_text *text, u64 addr)
{
	struct mem_insn insn;

	while (addr > text->start && !mem_text__jump_to(text, addr) &&
	       mem_text__decode(text, addr, &insn) && insn.is_padding) {
		if (!falls_into(text, &addr))
			return false;
	}
	return true;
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

static struct data_value value_at_join(struct trace *trace, u64 addr, u8 reg)
{
	struct function *function = trace->function;
	bool is_case = u64_table__get(&function->text.cases, addr);
	u64 key = key_of(addr, reg), before = addr;
	struct data_value value = { .loop = key };
	struct join *join = trace->joins;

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
	else if (falls_into(&function->text, &before) && is_reached(&function->text, before))
		value = value_after(trace, before, reg);

	for (size_t i = 0; i < function->nr_jumps; i++) {
		if (function->jumps[i].to ? function->jumps[i].to == addr : is_case)
			value = data_value__either(
				value, value_after(trace, function->jumps[i].from, reg));
	}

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

	trace->depth++;
	while (trace->steps++ < MAX_STEPS && trace->depth < DATA_MAX_DEPTH) {
		struct data_value variable = { .stride = 0 };

		for (size_t i = 0; data_locals__next_pointer(&function->locals, &i, addr,
							     dwarf_reg(function, reg),
							     &variable.pointer);)
			declared = data_value__best(declared, variable);

		if (mem_text__jump_to(&function->text, addr)) {
			made = value_at_join(trace, addr, reg);
			break;
		}

		made = data_value__unknown(key_of(addr, reg));
		if (!falls_into(&function->text, &addr) || value_made(trace, addr, reg, &made))
			break;
	}
	trace->depth--;
	return data_value__best(declared, made);
}

static int read_jumps(struct function *function)
{
	const struct mem_text *text = &function->text;
	struct mem_insn insn;
	size_t alloc = 0;

	for (u64 addr = text->start; addr < text->end; addr++) {
		if (!mem_text__is_start(text, addr) || !mem_text__decode(text, addr, &insn) ||
		    insn.flow == MEM_FLOW_NEXT || insn.is_call ||
		    (insn.flow == MEM_FLOW_AWAY && !insn.is_indirect_jump))
			continue;

		if (realloc_array_as_needed(function->jumps, alloc, function->nr_jumps, NULL))
			return -ENOMEM;
		function->jumps[function->nr_jumps++] = (struct jump) {
			addr, insn.is_indirect_jump ? 0 : addr + insn.target,
		};
	}
	return 0;
}

/* DWARF knows where a function starts, also where the file has no table of them. */
static void narrow_to_range(struct mem_text *text, Dwarf_Die *die, u64 addr)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		if (addr < start || addr >= end)
			continue;

		text->bytes += max_t(u64, start, text->start) - text->start;
		text->start = max_t(u64, start, text->start);
		text->end = min_t(u64, end, text->end);
	}
}

static struct function *findnew_function(struct data_pointers *pointers, u64 addr,
					 struct mem_text *text)
{
	struct data_dwarf *dwarf = data_image__dwarf(pointers->image);
	struct function *function;
	Dwarf_Die die;

	if (!data_dwarf__function_at(dwarf, addr, &die))
		return NULL;

	narrow_to_range(text, &die, addr);
	function = u64_table__get_ptr(&pointers->functions, text->start ^ text->end << 32);
	if (function)
		return function;

	function = zalloc(sizeof(*function));
	if (!function ||
	    u64_table__set_ptr(&pointers->functions, text->start ^ text->end << 32, function)) {
		free(function);
		return NULL;
	}

	function->image = pointers->image;
	function->text = *text;
	function->kept_regs = die_get_language(&die) == DATA_GO ? 0 : text->arch->kept_regs;
	data_locals__init(&function->locals, dwarf, &die);
	if (mem_text__sweep(&function->text) || mem_text__find_cases(&function->text) ||
	    read_jumps(function))
		return NULL;
	return function;
}

int data_pointers__operand(struct data_pointers *pointers, u64 addr, struct data_typing *typing)
{
	struct data_value value;
	struct mem_text text;
	struct mem_insn insn;
	struct trace *trace;
	enum mem_cause cause = mem_text__locate(&text, data_image__elf(pointers->image), addr);
	struct function *function = cause ? NULL : findnew_function(pointers, addr, &text);

	typing->type = NULL;
	if (!function || !mem_text__is_start(&function->text, addr) ||
	    !mem_text__decode(&function->text, addr, &insn))
		return cause == MEM_CAUSE_ARCH ? -ENOEXEC : 0;

	trace = zalloc(sizeof(*trace));
	if (!trace)
		return 0;

	trace->function = function;
	value = address_of(trace, addr, &insn);
	if (!data_value__typing(&value, typing))
		typing->type = NULL;
	free(trace);
	return insn.size;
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

	for (u8 reg = 0; reg < MEM_REG_IP; reg++) {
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

const struct data_type *data_pointers__result(struct data_pointers *pointers, u64 addr)
{
	struct trace *trace = zalloc(sizeof(*trace));
	const struct data_type *type = NULL;
	struct function *function = NULL;
	struct mem_text text;
	struct mem_insn insn;
	u64 regs;

	if (trace && !mem_text__locate(&text, data_image__elf(pointers->image), addr))
		function = findnew_function(pointers, addr, &text);
	regs = function ? BIT_ULL(text.arch->result_reg) : 0;

	/* A check for NULL mostly branches away if it is, so this goes straight on. */
	addr++;
	for (int i = 0; regs && i < MAX_AHEAD; i++, addr += insn.length) {
		if (!mem_text__is_start(&function->text, addr) ||
		    !mem_text__decode(&function->text, addr, &insn))
			break;

		trace->function = function;
		type = larger(type, use_of(trace, addr, &insn, regs));
		if (insn.flow > MEM_FLOW_BRANCH && !insn.is_call)
			break;

		if (insn.copy_to != MEM_REG_NONE && !insn.copy.offset &&
		    (regs & BIT_ULL(insn.copy.base)))
			regs |= BIT_ULL(insn.copy_to);
		else
			regs &= insn.is_call ? function->kept_regs : ~insn.regs_written;
	}
	free(trace);
	return type;
}

void data_pointers__exit(struct data_pointers *pointers)
{
	struct u64_slot *slot;

	u64_table__for_each(&pointers->functions, slot) {
		struct function *function = u64_to_ptr(slot->value);

		data_locals__exit(&function->locals);
		mem_text__exit(&function->text);
		free(function->jumps);
	}
	u64_table__free_values(&pointers->functions);
}
