// SPDX-License-Identifier: GPL-2.0
/* Finds variables and classes, and reads units only until the one in question has been seen. */
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>

#include "data/dwarf/internal.h"
#include "dwarf-aux.h"
#include "ui/progress.h"

static u64 hash_name(u64 hash, const char *name)
{
	do {
		hash = (hash ^ hash >> 29 ^ (u8)*name) * GOLDEN_RATIO_64;
	} while (*name++);
	return hash | 1;
}

bool die_get_location(Dwarf_Die *die, unsigned int name, Dwarf_Attribute *attr)
{
	if (!dwarf_attr(die, name, attr))
		return false;

	/* libdw refuses Go's DW_FORM_block1. A short one has the bytes of a DW_FORM_exprloc. */
	if (attr->form == DW_FORM_block1 && *attr->valp < 0x80)
		attr->form = DW_FORM_exprloc;
	return true;
}

/* The operations of a location that is the same everywhere, and not on the stack. */
static size_t get_location(Dwarf_Die *die, Dwarf_Attribute *location, Dwarf_Op **ops)
{
	Dwarf_Block block;
	size_t nr;

	if (!die_get_location(die, DW_AT_location, location) || dwarf_formblock(location, &block) ||
	    !block.length || *block.data == DW_OP_fbreg)
		return 0;
	return dwarf_getlocation(location, ops, &nr) ? 0 : nr;
}

static bool get_operand(Dwarf_Attribute *location, Dwarf_Op *op, Dwarf_Addr *value)
{
	Dwarf_Attribute indexed;

	*value = op->number;
	if (op->atom == DW_OP_addrx || op->atom == DW_OP_GNU_addr_index)
		return !dwarf_getlocation_attr(location, op, &indexed) &&
		       !dwarf_formaddr(&indexed, value);
	return op->atom == DW_OP_addr;
}

bool die_get_static_address(Dwarf_Die *die, Dwarf_Addr *addr)
{
	Dwarf_Attribute location;
	Dwarf_Op *ops;
	Dwarf_Die first;
	size_t nr;

	/* gfortran gives a common block no location but that of its variables. */
	if (dwarf_tag(die) == DW_TAG_common_block && !dwarf_child(die, &first))
		die = &first;

	nr = get_location(die, &location, &ops);
	if (!nr || !get_operand(&location, ops, addr))
		return false;
	if (nr == 2 && ops[1].atom == DW_OP_plus_uconst)
		*addr += ops[--nr].number;
	return nr == 1;
}

static bool get_thread_offset(Dwarf_Die *die, Dwarf_Addr *offset)
{
	Dwarf_Attribute location;
	Dwarf_Op *ops;

	if (get_location(die, &location, &ops) != 2 ||
	    (ops[0].atom != DW_OP_const8u && ops[0].atom != DW_OP_const4u))
		return false;

	*offset = ops[0].number;
	return ops[1].atom == DW_OP_form_tls_address || ops[1].atom == DW_OP_GNU_push_tls_address;
}

static void add_first(struct u64_table *table, u64 key, Dwarf_Die *die)
{
	if (!u64_table__get(table, key))
		u64_table__set_ptr(table, key, die->addr);
}

static void add_variable(struct data_dwarf *dwarf, Dwarf_Die *die)
{
	Dwarf_Addr addr;

	if (die_get_static_address(die, &addr))
		add_first(&dwarf->variables, addr, die);
	else if (get_thread_offset(die, &addr))
		add_first(&dwarf->thread_locals, addr, die);
	else if (dwarf_hasattr(die, DW_AT_declaration) && dwarf_hasattr(die, DW_AT_external))
		add_first(&dwarf->declarations,
			  hash_name(0, die_get_linkage_name(die) ?: die_name(die)), die);
}

static void add_scope(struct data_dwarf *dwarf, Dwarf_Die *scope, u64 prefix, int depth);

static void add_class(struct data_dwarf *dwarf, Dwarf_Die *die, u64 prefix, int depth)
{
	const char *name = dwarf_diename(die);
	u64 hash = prefix && name ? hash_name(prefix, name) : 0;

	if (hash && dwarf_hasattr(die, DW_AT_declaration))
		u64_table__add(&dwarf->declared_classes, ptr_key(die->addr), hash);
	else if (hash)
		add_first(&dwarf->definitions, hash, die);
	add_scope(dwarf, die, hash, depth + 1);
}

/* @prefix stands for the scope's name. It is 0 where classes are unknown to other units. */
static void add_scope(struct data_dwarf *dwarf, Dwarf_Die *scope, u64 prefix, int depth)
{
	const char *name;
	Dwarf_Die die;

	if (depth > DATA_MAX_DEPTH || dwarf_child(scope, &die))
		return;

	do {
		switch (dwarf_tag(&die)) {
		case DW_TAG_variable:
		case DW_TAG_common_block:
			add_variable(dwarf, &die);
			break;
		case DW_TAG_structure_type:
		case DW_TAG_class_type:
		case DW_TAG_union_type:
			add_class(dwarf, &die, prefix, depth);
			break;
		case DW_TAG_namespace:
			name = prefix ? dwarf_diename(&die) : NULL;
			add_scope(dwarf, &die, name ? hash_name(prefix, name) : 0, depth + 1);
			break;
		case DW_TAG_subprogram:
			if (dwarf_hasattr(&die, DW_AT_declaration))
				break;
			fallthrough;
		case DW_TAG_module:
		case DW_TAG_lexical_block:
		case DW_TAG_inlined_subroutine:
			add_scope(dwarf, &die, 0, depth + 1);
			break;
		default:
			break;
		}
	} while (!dwarf_siblingof(&die, &die));
}

static u64 look_up(struct data_dwarf *dwarf, const struct u64_table *table, u64 key)
{
	struct ui_progress progress;

	if (dwarf->indexed_all || u64_table__get(table, key))
		return u64_table__get(table, key);

	ui_progress__init_size(&progress, dwarf->size, "Reading debug information...");
	while (!dwarf->indexed_all && !u64_table__get(table, key)) {
		Dwarf_Die unit;

		dwarf->indexed_all = !data_dwarf__next_unit(dwarf, &dwarf->unit, &unit);
		if (dwarf->indexed_all)
			break;

		if (dwarf_dieoffset(&unit) > progress.curr)
			ui_progress__update(&progress, dwarf_dieoffset(&unit) - progress.curr);
		add_scope(dwarf, &unit, die_get_language(&unit) == DATA_CXX, 0);
	}
	ui_progress__finish();
	return u64_table__get(table, key);
}

static bool find_die(struct data_dwarf *dwarf, const struct u64_table *table, u64 key,
		     Dwarf_Die *die)
{
	void *addr = u64_to_ptr(look_up(dwarf, table, key));

	return addr && dwarf_die_addr_die(dwarf->dwarf, addr, die);
}

bool data_dwarf__define(struct data_dwarf *dwarf, Dwarf_Die *die)
{
	Dwarf_Die definition;
	u64 hash;

	/* In C, another unit's struct of the same name may be anything. */
	if (die_get_language(die) != DATA_CXX)
		return false;

	hash = look_up(dwarf, &dwarf->declared_classes, ptr_key(die->addr));
	if (!hash || !find_die(dwarf, &dwarf->definitions, hash, &definition))
		return false;

	*die = definition;
	return true;
}

static bool find_variable(struct data_dwarf *dwarf, const struct u64_table *table, u64 key,
			  struct data_variable *variable)
{
	Dwarf_Die die;

	if (!find_die(dwarf, table, key, &die))
		return false;

	variable->name = dwarf_diename(&die);
	variable->dwarf = dwarf;
	variable->entry = die.addr;
	variable->type = dwarf_tag(&die) == DW_TAG_common_block ?
			 data_dwarf__common_block(dwarf, &die) : data_dwarf__type_of(dwarf, &die);
	return true;
}

bool data_dwarf__variable(struct data_dwarf *dwarf, u64 addr, struct data_variable *variable)
{
	if (dwarf && find_variable(dwarf, &dwarf->variables, addr, variable))
		return true;

	if (dwarf)
		pr_debug("DWARF defines no variable at %#" PRIx64 "\n", addr);
	return false;
}

bool data_dwarf__thread_local(struct data_dwarf *dwarf, u64 offset, u64 *start,
			      struct data_variable *variable)
{
	struct u64_slot *slot;

	*start = offset;
	if (!look_up(dwarf, &dwarf->thread_locals, offset)) {
		*start = 0;
		u64_table__for_each(&dwarf->thread_locals, slot)
			*start = slot->key <= offset ? max(*start, slot->key) : *start;
	}
	return find_variable(dwarf, &dwarf->thread_locals, *start, variable) && variable->type &&
	       offset - *start < variable->type->size;
}

bool data_dwarf__declared(struct data_dwarf *dwarf, const char *symbol,
			  struct data_variable *variable)
{
	return dwarf && find_variable(dwarf, &dwarf->declarations, hash_name(0, symbol), variable);
}
