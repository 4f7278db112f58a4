// SPDX-License-Identifier: GPL-2.0
/* From an offset in a variable to the member and element there. */
#include <dwarf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <elfutils/libdw.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "data-dwarf.h"
#include "dwarf-aux.h"
#include "u64-table.h"

/* Of scopes and of types. It also ends the walk through a type that contains itself. */
#define MAX_DEPTH	64
#define MAX_DIMENSIONS	16

struct data_dwarf {
	Dwarf		 *dwarf;
	/* Units are read only until the variable in question has been seen. */
	Dwarf_CU	 *unit;
	bool		  read_all;
	struct u64_table  variables;	/* DIEs by address */
};

/* The insides of std::atomic and std::array, which the source never spells out. */
static const char * const hidden_members[] = {
	"_M_i", "_M_p", "_M_b", "_M_fp", "_M_base", "_M_elems", "__a_", "__a_value", "__elems_",
};

struct data_dwarf *data_dwarf__new(struct Elf *elf)
{
	struct data_dwarf *dwarf = zalloc(sizeof(*dwarf));
	Dwarf_CU *first;

	if (!dwarf)
		return NULL;

	dwarf->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	if (dwarf->dwarf && !dwarf_get_units(dwarf->dwarf, NULL, &first, NULL, NULL, NULL, NULL))
		return dwarf;

	data_dwarf__delete(dwarf);
	return NULL;
}

void data_dwarf__delete(struct data_dwarf *dwarf)
{
	if (!dwarf)
		return;

	u64_table__free_values(&dwarf->variables);
	dwarf_end(dwarf->dwarf);
	free(dwarf);
}

static bool static_address(Dwarf_Die *die, Dwarf_Addr *addr)
{
	Dwarf_Attribute location, indexed;
	Dwarf_Op *ops;
	size_t nr_ops;

	if (!dwarf_attr(die, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &ops, &nr_ops) || nr_ops != 1)
		return false;

	*addr = ops->number;
	if (ops->atom == DW_OP_addrx || ops->atom == DW_OP_GNU_addr_index)
		return !dwarf_getlocation_attr(&location, ops, &indexed) &&
		       !dwarf_formaddr(&indexed, addr);
	return ops->atom == DW_OP_addr;
}

static void add_variables(struct data_dwarf *dwarf, Dwarf_Die *scope, int depth)
{
	Dwarf_Die die, *copy;
	Dwarf_Addr addr;

	if (depth > MAX_DEPTH || dwarf_child(scope, &die))
		return;

	do {
		if (dwarf_tag(&die) != DW_TAG_variable) {
			add_variables(dwarf, &die, depth + 1);
		} else if (static_address(&die, &addr) &&
			   !u64_table__get(&dwarf->variables, addr)) {
			copy = memdup(&die, sizeof(die));
			if (copy && u64_table__set_ptr(&dwarf->variables, addr, copy))
				free(copy);
		}
	} while (!dwarf_siblingof(&die, &die));
}

static Dwarf_Die *find_variable(struct data_dwarf *dwarf, u64 addr)
{
	while (!dwarf->read_all && !u64_table__get(&dwarf->variables, addr)) {
		Dwarf_Die unit, split;
		u8 type;

		dwarf->read_all = dwarf_get_units(dwarf->dwarf, dwarf->unit, &dwarf->unit, NULL,
						  &type, &unit, &split);
		if (!dwarf->read_all)
			add_variables(dwarf,
				      type == DW_UT_skeleton && split.addr ? &split : &unit, 0);
	}
	return u64_table__get_ptr(&dwarf->variables, addr);
}

const char *data_dwarf__name(struct data_dwarf *dwarf, u64 addr)
{
	Dwarf_Die *variable = dwarf ? find_variable(dwarf, addr) : NULL;

	return variable ? dwarf_diename(variable) : NULL;
}

static bool get_type(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attr;

	if (!die_get_type(die, type) || dwarf_peel_type(type, type))
		return false;

	/* With -fdebug-types-section, this may only point to the real one. */
	return !dwarf_attr(type, DW_AT_signature, &attr) || dwarf_formref_die(&attr, type);
}

static bool get_number(Dwarf_Die *die, unsigned int name, Dwarf_Word *value)
{
	Dwarf_Attribute attr;

	return dwarf_attr_integrate(die, name, &attr) && !dwarf_formudata(&attr, value);
}

/* A walk inwards: @offset is within @type, which is what @field names so far. */
struct walk {
	Dwarf_Die		 type;
	u64			 offset;
	struct data_field	*field;
	size_t			 len;
	bool			 is_variable;	/* no step has been taken */
};

#define walk__append(walk, ...) \
	((walk)->len += scnprintf((walk)->field->path + (walk)->len, \
				  sizeof((walk)->field->path) - (walk)->len, __VA_ARGS__))

static bool enter_element(struct walk *walk)
{
	Dwarf_Word counts[MAX_DIMENSIONS], strides[MAX_DIMENSIONS], size;
	Dwarf_Die range, element;
	int nr = 0;

	if (!get_type(&walk->type, &element) || dwarf_aggregate_size(&element, &size) ||
	    dwarf_child(&walk->type, &range))
		return false;

	do {
		if (nr == MAX_DIMENSIONS)
			return false;
		if (!get_number(&range, DW_AT_count, &counts[nr]))
			counts[nr] = get_number(&range, DW_AT_upper_bound, &counts[nr]) ?
				     counts[nr] + 1 : 0;
		nr++;
	} while (!dwarf_siblingof(&range, &range));

	for (int i = nr - 1; i >= 0; size *= counts[i--]) {
		if (!size)
			return false;
		strides[i] = size;
	}

	if (walk->is_variable)
		walk->field->stride = strides[nr - 1];
	for (int i = 0; i < nr; i++) {
		walk__append(walk, "[%" PRIu64 "]", walk->offset / strides[i]);
		walk->offset %= strides[i];
	}
	walk->type = element;
	return true;
}

/* The bytes of a member or base class. One of unknown size, as a flexible array, has no end. */
static bool member_extent(Dwarf_Die *member, Dwarf_Word *start, Dwarf_Word *size)
{
	int tag = dwarf_tag(member);
	Dwarf_Word bit, bits;
	Dwarf_Die type;

	if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
	    dwarf_hasattr(member, DW_AT_declaration) || !get_type(member, &type))
		return false;

	if (get_number(member, DW_AT_data_bit_offset, &bit) &&
	    get_number(member, DW_AT_bit_size, &bits)) {
		*start = bit / 8;
		*size = DIV_ROUND_UP(bit % 8 + bits, 8);
		return true;
	}

	*start = 0;
	if (dwarf_hasattr(member, DW_AT_data_member_location) &&
	    die_get_data_member_location(member, start))
		return false;

	if (dwarf_aggregate_size(&type, size))
		*size = UINT64_MAX;
	return true;
}

static bool is_hidden(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(hidden_members); i++) {
		if (!strcmp(name, hidden_members[i]))
			return true;
	}
	return false;
}

/*
 * Of the members that hold the offset, takes the one that starts last. A tie, as in
 * a union or among bit fields, goes to the first declared, but not to an empty base.
 */
static bool enter_member(struct walk *walk)
{
	Dwarf_Word start, size, best_start = 0, best_size = 0;
	Dwarf_Die member, best;
	const char *name;

	if (dwarf_child(&walk->type, &member))
		return false;

	do {
		if (!member_extent(&member, &start, &size) ||
		    walk->offset < start || walk->offset - start >= size)
			continue;

		if (!best_size || start > best_start ||
		    (best_size == 1 && dwarf_tag(&best) == DW_TAG_inheritance)) {
			best = member;
			best_start = start;
			best_size = size;
		}
	} while (!dwarf_siblingof(&member, &member));

	if (!best_size)
		return false;

	name = dwarf_diename(&best);
	if (name && !is_hidden(name))
		walk__append(walk, ".%s", name);
	walk->offset -= best_start;
	return get_type(&best, &walk->type);
}

bool data_dwarf__field(struct data_dwarf *dwarf, u64 addr, u64 offset, struct data_field *field)
{
	Dwarf_Die *variable = dwarf ? find_variable(dwarf, addr) : NULL;
	struct walk walk = { .offset = offset, .field = field };
	bool entered = true;
	Dwarf_Word size;

	if (!variable || !get_type(variable, &walk.type))
		return false;

	field->path[0] = '\0';
	field->size = 0;
	field->stride = 0;
	for (int depth = 0; entered && depth < MAX_DEPTH; depth++) {
		walk.is_variable = !depth;
		switch (dwarf_tag(&walk.type)) {
		case DW_TAG_array_type:
			entered = enter_element(&walk);
			break;
		case DW_TAG_structure_type:
		case DW_TAG_class_type:
		case DW_TAG_union_type:
			entered = enter_member(&walk);
			break;
		default:
			field->start = offset - walk.offset;
			field->size = dwarf_aggregate_size(&walk.type, &size) ? 0 : size;
			field->padding = 0;
			return true;
		}
	}

	field->start = offset;
	field->padding = walk.offset;
	return true;
}
