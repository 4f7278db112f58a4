// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <linux/zalloc.h>

#include "data/dwarf/locals.h"
#include "dwarf-aux.h"
#include "elf-image.h"
#include "util.h"

#define FRAME_BASE (-1)

/* From @start up to @end, @reg + @offset is the variable's value, or else its address. */
struct data_local {
	Dwarf_Addr	start;
	Dwarf_Addr	end;
	Dwarf_Die	die;
	int		reg;
	s64		offset;
	bool		is_value;
	u32		next_value;	/* 1 + the index of the next with a value in @reg, or 0 */
	bool		is_asked;	/* @is_users is set */
	bool		is_users;
};

struct search {
	u64		 addr;
	Dwarf_Die	*function;
};

static int take_if_at(Dwarf_Die *function, void *arg)
{
	struct search *search = arg;

	if (dwarf_haspc(function, search->addr) <= 0)
		return DWARF_CB_OK;

	*search->function = *function;
	return DWARF_CB_ABORT;
}

bool data_dwarf__function_at(struct data_dwarf *dwarf, u64 addr, Dwarf_Die *function)
{
	Dwarf_Die unit, *scopes = NULL;
	bool has_unit = data_dwarf__unit_at(dwarf, addr, &unit);
	int nr = has_unit ? die_get_scopes(&unit, addr, &scopes) : 0;
	struct search search = { addr, function };
	bool found = nr > 0 && dwarf_tag(scopes) == DW_TAG_subprogram;

	if (found)
		*function = scopes[0];
	free(scopes);

	/* gcc describes a lambda inside the function that made it, whose code is elsewhere. */
	return found || (has_unit && die_get_language(&unit) == DATA_CXX &&
			 dwarf_getfuncs(&unit, take_if_at, &search, 0) > 0);
}

static bool read_place(const Dwarf_Op *ops, size_t nr, struct data_local *local)
{
	if (nr == 1 && ops->atom >= DW_OP_reg0 && ops->atom <= DW_OP_reg31) {
		local->reg = ops->atom - DW_OP_reg0;
		local->offset = 0;
		local->is_value = true;
		return true;
	}

	local->is_value = nr == 2 && ops[1].atom == DW_OP_stack_value;
	if (nr != 1 && !local->is_value)
		return false;

	local->offset = ops->number;
	if (ops->atom == DW_OP_fbreg || ops->atom == DW_OP_call_frame_cfa)
		local->reg = FRAME_BASE;
	else if (ops->atom == DW_OP_bregx)
		*local = (struct data_local) { .reg = ops->number, .offset = ops->number2 };
	else if (ops->atom >= DW_OP_breg0 && ops->atom <= DW_OP_breg31)
		local->reg = ops->atom - DW_OP_breg0;
	else
		return false;
	return true;
}

static void add_local(struct data_locals *locals, const struct data_local *local)
{
	u32 *last;

	if (realloc_array_as_needed(locals->all, locals->alloc, locals->nr, NULL))
		return;

	locals->all[locals->nr++] = *local;
	if (!local->is_value || local->reg < 0 || local->reg >= DATA_NR_REGS)
		return;

	last = &locals->last_values[local->reg];
	*(*last ? &locals->all[*last - 1].next_value : &locals->first_values[local->reg]) =
		locals->nr;
	*last = locals->nr;
}

static void add_variable(struct data_locals *locals, Dwarf_Die *scope, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end, scope_base;
	struct data_local local = { .next_value = 0 };
	Dwarf_Attribute attr;
	ptrdiff_t at = 0;
	Dwarf_Op *ops;
	size_t nr;

	if (!die_get_location(die, DW_AT_location, &attr))
		return;

	while ((at = dwarf_getlocations(&attr, at, &base, &start, &end, &ops, &nr)) > 0) {
		ptrdiff_t in_scope = 0;

		if (!read_place(ops, nr, &local))
			continue;

		local.die = *die;
		local.start = start;
		local.end = end;
		if (end != (Dwarf_Addr)-1)
			add_local(locals, &local);

		/* A single location holds throughout the scope. */
		while (end == (Dwarf_Addr)-1 &&
		       (in_scope = dwarf_ranges(scope, in_scope, &scope_base, &local.start,
						&local.end)) > 0)
			add_local(locals, &local);
	}
}

static void add_scope(struct data_locals *locals, Dwarf_Die *scope, int depth)
{
	Dwarf_Die die;

	if (depth > DATA_MAX_DEPTH || dwarf_child(scope, &die))
		return;

	do {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
			add_variable(locals, scope, &die);
		else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine)
			add_scope(locals, &die, depth + 1);
	} while (!dwarf_siblingof(&die, &die));
}

void data_locals__init(struct data_locals *locals, struct data_dwarf *dwarf, Dwarf_Die *function,
		       int stack_reg)
{
	*locals = (struct data_locals) { dwarf, .function = *function, .stack_reg = stack_reg };
	add_scope(locals, function, 0);
}

void data_locals__exit(struct data_locals *locals)
{
	zfree(&locals->all);
}

static bool is_users(struct data_local *local)
{
	if (!local->is_asked)
		local->is_users = die_is_users(&local->die);
	local->is_asked = true;
	return local->is_users;
}

bool data_locals__next_pointer(struct data_locals *locals, size_t *i, u64 addr, int reg,
			       struct data_pointer *pointer)
{
	if (reg < 0 || reg >= DATA_NR_REGS)
		return false;

	while ((*i = *i ? locals->all[*i - 1].next_value : locals->first_values[reg])) {
		struct data_local *local = &locals->all[*i - 1];

		if (addr < local->start || addr >= local->end)
			continue;

		*pointer = (struct data_pointer) {
			.type = data_type__pointee(data_dwarf__type_of(locals->dwarf, &local->die)),
			.offset = -local->offset,
		};
		if (pointer->type) {
			pointer->via = is_users(local) ? dwarf_diename(&local->die) : NULL;
			return true;
		}
	}
	return false;
}

static enum data_scope scope_of(struct data_local *local)
{
	return dwarf_tag(&local->die) == DW_TAG_variable && is_users(local) ? DATA_LOCAL :
									      DATA_BORROWED;
}

const char *data_locals__pointer_name(struct data_locals *locals, size_t i)
{
	struct data_local *local = &locals->all[i - 1];

	return !local->offset && scope_of(local) == DATA_LOCAL ? dwarf_diename(&local->die) : NULL;
}

static bool get_cfa(Dwarf_CFI *cfi, u64 addr, struct data_local *base)
{
	Dwarf_Frame *frame = NULL;
	Dwarf_Op *ops;
	size_t nr;
	bool found = cfi && !dwarf_cfi_addrframe(cfi, addr, &frame) &&
		     !dwarf_frame_cfa(frame, &ops, &nr) && read_place(ops, nr, base);

	free(frame);
	return found;
}

static bool get_frame_base(struct data_locals *locals, u64 addr, struct data_local *base)
{
	struct data_dwarf *dwarf = locals->dwarf;
	Dwarf_Attribute attr;
	Dwarf_Op *ops;
	size_t nr;

	if (!die_get_location(&locals->function, DW_AT_frame_base, &attr) ||
	    dwarf_getlocation_addr(&attr, addr, &ops, &nr, 1) != 1 || !read_place(ops, nr, base))
		return false;
	if (base->reg != FRAME_BASE)
		return true;

	dwarf->eh_frame = dwarf->eh_frame ?: dwarf_getcfi_elf(elf_image__file(dwarf->image, 0));
	return get_cfa(dwarf->eh_frame, addr, base) ||
	       get_cfa(dwarf_getcfi(dwarf->dwarf), addr, base);
}

bool data_locals__is_frame(struct data_locals *locals, u64 addr, int reg)
{
	struct data_local base;

	return get_frame_base(locals, addr, &base) && base.reg == reg;
}

bool data_locals__on_stack(struct data_locals *locals, u64 addr, int reg, s64 offset,
			   struct data_pointer *pointer)
{
	struct data_local base = { .offset = 0 };
	bool is_frame = get_frame_base(locals, addr, &base) && base.reg == reg;

	/* A function that aligns its stack finds its locals by that, and not by its frame. */
	if (!is_frame && reg != locals->stack_reg)
		return false;

	for (struct data_local *local = locals->all; local < locals->all + locals->nr; local++) {
		bool by_base = is_frame && local->reg == FRAME_BASE;

		if ((!by_base && local->reg != reg) || local->is_value || addr < local->start ||
		    addr >= local->end)
			continue;

		*pointer = (struct data_pointer) {
			.type		= data_dwarf__type_of(locals->dwarf, &local->die),
			.variable	= dwarf_diename(&local->die),
			.offset		= (u64)offset - local->offset - (by_base ? base.offset : 0),
		};
		if (pointer->type && (u64)pointer->offset < pointer->type->size) {
			pointer->scope = scope_of(local);
			return true;
		}
	}
	return false;
}
