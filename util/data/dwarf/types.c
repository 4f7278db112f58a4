// SPDX-License-Identifier: GPL-2.0
/* Makes a struct data_type from its DIE, with all that it contains but nothing it points to. */
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "data/dwarf/internal.h"
#include "data/system.h"
#include "dwarf-aux.h"
#include "util.h"

#define MAX_DIMENSIONS		16
#define MAX_NATURAL_ALIGNMENT	16

struct dwarf_type {
	struct data_type	 type;
	struct data_dwarf	*dwarf;
	Dwarf_Die		 die;
	bool			 is_complete;
	bool			 is_empty;
	bool			 is_rusts;
};

static const char * const rust_crates[] = { "core", "alloc", "std", "hashbrown" };

struct crate_ranges {
	Dwarf_Off	start[ARRAY_SIZE(rust_crates)];
	Dwarf_Off	end[ARRAY_SIZE(rust_crates)];
};

static struct dwarf_type *findnew_type(struct data_dwarf *dwarf, Dwarf_Die *die, int depth);

static struct dwarf_type *type_of(struct data_dwarf *dwarf, Dwarf_Die *die, int depth)
{
	Dwarf_Die type;

	return die_get_type(die, &type) ? findnew_type(dwarf, &type, depth + 1) : NULL;
}

static struct dwarf_type *type__new(struct data_dwarf *dwarf, Dwarf_Die *die, enum data_shape shape)
{
	struct dwarf_type *own = id_pool__new(&dwarf->types, sizeof(*own));

	if (own)
		*own = (struct dwarf_type) {
			{ .shape = shape, .language = die_get_language(die), .alignment = 1 },
			.dwarf = dwarf, .die = *die,
		};
	return own;
}

void data_type__release(void *item)
{
	struct dwarf_type *own = item;

	free(own->type.members);
}

static struct dwarf_type *type__copy(const struct dwarf_type *real)
{
	struct dwarf_type *own = id_pool__new(&real->dwarf->types, sizeof(*own));

	if (!own)
		return NULL;

	*own = *real;
	own->type.members = real->type.nr_members ?
			    memdup(real->type.members,
				   real->type.nr_members * sizeof(*real->type.members)) : NULL;
	own->type.nr_members = own->type.members ? real->type.nr_members : 0;
	return own;
}

bool die_is_users(Dwarf_Die *die)
{
	const char *file = die_get_file(die, DW_AT_decl_file);

	/* Go names no file for a variable. */
	return !dwarf_hasattr_integrate(die, DW_AT_artificial) &&
	       (file ? !data_system__has_source(file) : die_get_language(die) == DATA_GO);
}

static void find_crates(Dwarf_Die *unit, struct crate_ranges *ranges)
{
	Dwarf_Die die, next;

	for (int end = dwarf_child(unit, &die); !end; die = next) {
		const char *name = dwarf_tag(&die) == DW_TAG_namespace ? dwarf_diename(&die) : NULL;

		end = dwarf_siblingof(&die, &next);
		for (size_t i = 0; name && i < ARRAY_SIZE(rust_crates); i++) {
			if (strcmp(name, rust_crates[i]))
				continue;

			ranges->start[i] = dwarf_dieoffset(&die);
			ranges->end[i] = end ? (Dwarf_Off)-1 : dwarf_dieoffset(&next);
		}
	}
}

/* rustc does not say where a type is declared, but it puts each into its crate's namespace. */
static bool is_in_rust_crate(struct data_dwarf *dwarf, Dwarf_Die *die)
{
	struct crate_ranges *ranges = u64_table__get_ptr(&dwarf->crates, ptr_key(die->cu));
	Dwarf_Off offset = dwarf_dieoffset(die);
	Dwarf_Die unit;

	if (!ranges) {
		ranges = zalloc(sizeof(*ranges));
		if (!ranges || u64_table__set_ptr(&dwarf->crates, ptr_key(die->cu), ranges)) {
			free(ranges);
			return false;
		}
		if (dwarf_diecu(die, &unit, NULL, NULL))
			find_crates(&unit, ranges);
	}

	for (size_t i = 0; i < ARRAY_SIZE(rust_crates); i++) {
		if (offset >= ranges->start[i] && offset < ranges->end[i])
			return true;
	}
	return false;
}

/* The source spells out nothing inside Rust's own types, but the counts need to be told apart. */
static void hide_in_rust(struct dwarf_type *owner, struct data_member *member,
			 const struct dwarf_type *type)
{
	const char *name = owner->type.name ?: "";
	struct dwarf_type *count;

	if ((!strstarts(name, "ArcInner<") && !strstarts(name, "RcInner<") &&
	     !strstarts(name, "RcBox<")) ||
	    (strcmp(member->name, "strong") && strcmp(member->name, "weak"))) {
		member->name = NULL;
		return;
	}

	count = type__copy(type);
	if (count) {
		count->type.role = DATA_REFCOUNT;
		member->type = &count->type;
	}
}

static bool is_big_endian(struct data_dwarf *dwarf)
{
	const char *ident = elf_getident(dwarf->elf, NULL);

	return ident && ident[EI_DATA] == ELFDATA2MSB;
}

static void place_bits(struct data_dwarf *dwarf, Dwarf_Die *die, struct data_member *member)
{
	Dwarf_Word first = member->offset * 8, unit = member->size, from_top;

	/* Before DWARF 5, it counts from the most significant bit of a unit of storage. */
	if (die_get_number(die, DW_AT_bit_offset, &from_top)) {
		die_get_number(die, DW_AT_byte_size, &unit);
		first += is_big_endian(dwarf) ? from_top : unit * 8 - from_top - member->bits;
	}
	die_get_number(die, DW_AT_data_bit_offset, &first);

	member->offset = first / 8;
	member->size = DIV_ROUND_UP(first % 8 + member->bits, 8);
}

static bool read_member(struct dwarf_type *owner, Dwarf_Die *die, struct data_member *member,
			int depth)
{
	int tag = dwarf_tag(die);
	Dwarf_Word offset = 0, bits = 0, alignment = 0;
	struct dwarf_type *type;

	/* A virtual base has no fixed place. */
	if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
	    dwarf_hasattr(die, DW_AT_declaration) ||
	    (dwarf_hasattr(die, DW_AT_data_member_location) &&
	     die_get_data_member_location(die, &offset)))
		return false;

	type = type_of(owner->dwarf, die, depth);
	if (!type)
		return false;

	die_get_number(die, DW_AT_bit_size, &bits);
	die_get_number(die, DW_AT_alignment, &alignment);
	*member = (struct data_member) {
		.name		= dwarf_diename(die),
		.type		= &type->type,
		.offset		= offset,
		.size		= type->is_empty ? 0 : type->type.size ?: DATA_ENDLESS,
		.bits		= bits,
		.alignment	= max(type->type.alignment, alignment & -alignment),
		.is_base	= tag == DW_TAG_inheritance,
		.entry		= die->addr,
	};
	if (bits)
		place_bits(owner->dwarf, die, member);
	if (member->name && owner->is_rusts)
		hide_in_rust(owner, member, type);
	else if (member->name && data_member__is_hidden(member->name))
		member->name = NULL;
	return true;
}

static void read_members(struct dwarf_type *own, int depth)
{
	struct data_type *type = &own->type;
	struct data_member member;
	bool is_packed = false;
	size_t alloc = 0;
	Dwarf_Die die;

	own->is_empty = type->size == 1 && type->language == DATA_CXX;
	for (int end = dwarf_child(&own->die, &die); !end; end = dwarf_siblingof(&die, &die)) {
		if (!read_member(own, &die, &member, depth) ||
		    realloc_array_as_needed(type->members, alloc, type->nr_members, NULL)) {
			type->is_irregular |= dwarf_hasattr(&die, DW_AT_data_member_location);
			continue;
		}

		type->members[type->nr_members++] = member;
		type->alignment = max(type->alignment, member.alignment);
		is_packed |= !member.bits && member.offset % member.type->alignment;
		own->is_empty &= !member.size;
	}
	if (is_packed || type->size % type->alignment) {
		type->alignment = 1;
		type->is_irregular = true;
	}

	/* Only an array at the end is flexible. Another of no known size ends with the next. */
	for (size_t i = 0; i < type->nr_members; i++) {
		struct data_member *m = &type->members[i];
		bool is_last = i + 1 == type->nr_members;
		u64 end = is_last || type->shape == DATA_UNION ? type->size : m[1].offset;

		if (m->size == DATA_ENDLESS && !(is_last && m->type->element))
			m->size = end > m->offset && !m->type->element ? end - m->offset : 0;
	}
}

static bool is_closure(const struct data_type *type, Dwarf_Die *die)
{
	Dwarf_Die child;

	if (type->name)
		return strstarts(type->name, "{closure_env") || strstarts(type->name, "<lambda");
	if (type->language != DATA_CXX)
		return false;

	/* clang leaves out the call operator, but makes it a class where gcc makes it a struct. */
	for (int end = dwarf_child(die, &child); !end; end = dwarf_siblingof(&child, &child)) {
		if (strstarts(dwarf_diename(&child) ?: "", "operator()"))
			return true;
	}
	return dwarf_tag(die) == DW_TAG_class_type;
}

static struct dwarf_type *read_struct(struct data_dwarf *dwarf, Dwarf_Die *die, int depth)
{
	struct dwarf_type *own = type__new(dwarf, die, dwarf_tag(die) == DW_TAG_union_type ?
						       DATA_UNION : DATA_STRUCT);

	/* Entered at once, so that a damaged type that contains itself is found incomplete. */
	if (!own || u64_table__set_ptr(&dwarf->types_by_die, ptr_key(die->addr), own))
		return NULL;

	own->type.name = dwarf_diename(die);
	own->type.file = die_get_file(die, DW_AT_decl_file);
	dwarf_decl_line(die, &own->type.line);
	own->is_rusts = own->type.language == DATA_RUST &&
			(is_in_rust_crate(dwarf, die) || strstarts(own->type.name ?: "", "&") ||
			 strstarts(own->type.name ?: "", "alloc::"));
	own->type.is_user = !dwarf->is_system && !own->is_rusts &&
			    !data_system__has_type(&own->type);
	own->type.is_closure = is_closure(&own->type, die);
	die_get_number(die, DW_AT_byte_size, &own->type.size);
	read_members(own, depth);
	return own;
}

static bool get_bound(Dwarf_Die *range, unsigned int name, Dwarf_Sword *bound)
{
	Dwarf_Attribute attr;

	if (!dwarf_attr_integrate(range, name, &attr))
		return false;
	return attr.form == DW_FORM_sdata || attr.form == DW_FORM_implicit_const ?
	       !dwarf_formsdata(&attr, bound) : !dwarf_formudata(&attr, (Dwarf_Word *)bound);
}

static struct dwarf_type *read_array(struct data_dwarf *dwarf, Dwarf_Die *die, int depth)
{
	struct dwarf_type *element = type_of(dwarf, die, depth), *own = NULL;
	bool fortran = die_get_language(die) == DATA_FORTRAN;
	Dwarf_Word order = fortran ? DW_ORD_col_major : DW_ORD_row_major;
	Dwarf_Die ranges[MAX_DIMENSIONS + 1];
	int nr = 0;

	/* Of an allocatable array, only the descriptor is here. */
	if (!element || dwarf_hasattr(die, DW_AT_data_location) || dwarf_child(die, ranges))
		return NULL;

	while (++nr < MAX_DIMENSIONS && !dwarf_siblingof(&ranges[nr - 1], &ranges[nr]))
		;
	die_get_number(die, DW_AT_ordering, &order);

	for (int i = 0; i < nr && element; i++, element = own) {
		Dwarf_Die *range = &ranges[order == DW_ORD_col_major ? i : nr - 1 - i];
		Dwarf_Sword first = fortran, last, count = 0;

		get_bound(range, DW_AT_lower_bound, &first);
		if (get_bound(range, DW_AT_upper_bound, &last))
			count = (u64)last - first + 1;
		get_bound(range, DW_AT_count, &count);

		own = type__new(dwarf, die, DATA_ARRAY);
		if (!own)
			break;
		own->type.element = &element->type;
		own->type.size = count > 0 ? count * element->type.size : 0;
		own->type.alignment = element->type.alignment;
		own->type.first_index = first;
		own->type.has_more_dimensions = i;
	}
	return own;
}

static struct dwarf_type *read_scalar(struct data_dwarf *dwarf, Dwarf_Die *die,
				      enum data_shape shape)
{
	struct dwarf_type *own = type__new(dwarf, die, shape);
	Dwarf_Word part, encoding = 0;
	Dwarf_Die to;

	if (!own)
		return NULL;

	own->type.name = dwarf_diename(die);
	if (dwarf_aggregate_size(die, &part) || !part)
		return own;

	/* A complex number is two reals, and a pointer to a method is an address and an offset. */
	own->type.size = part;
	if (die_get_number(die, DW_AT_encoding, &encoding) && encoding == DW_ATE_complex_float)
		part = DIV_ROUND_UP(part, 2);
	if (dwarf_tag(die) == DW_TAG_ptr_to_member_type && !dwarf_hasattr(die, DW_AT_byte_size) &&
	    die_get_type(die, &to) && dwarf_tag(&to) == DW_TAG_subroutine_type)
		own->type.size *= 2;
	own->type.alignment = min_t(u64, part & -part, MAX_NATURAL_ALIGNMENT);
	return own;
}

/* A typedef matters only if it gives its type a name, a role or an alignment. */
static struct dwarf_type *read_typedef(struct data_dwarf *dwarf, Dwarf_Die *die, int depth)
{
	struct dwarf_type *real = type_of(dwarf, die, depth), *own;
	struct data_type alias = {
		.name		= dwarf_diename(die),
		.language	= die_get_language(die),
		.file		= die_get_file(die, DW_AT_decl_file),
	};

	alias.role = dwarf_tag(die) == DW_TAG_atomic_type ? DATA_ATOMIC :
		     data_role__by_name(alias.name,
					!dwarf->is_system && !data_system__has_type(&alias));
	if (!real || (!dwarf_hasattr(die, DW_AT_alignment) &&
		      (real->type.name || real->type.element) &&
		      (alias.role == DATA_PLAIN || alias.role == real->type.role)))
		return real;

	own = type__copy(real);
	if (!own)
		return NULL;

	own->type.role = alias.role ?: real->type.role;
	if (alias.name && (alias.role || !real->type.name))
		own->type.name = alias.name;
	return own;
}

static struct dwarf_type *read_type(struct data_dwarf *dwarf, Dwarf_Die *die, int depth)
{
	Dwarf_Attribute attr;
	Dwarf_Die real = *die;

	/* With -fdebug-types-section, this only points to the real one. */
	if (dwarf_attr(die, DW_AT_signature, &attr))
		return dwarf_formref_die(&attr, &real) ? findnew_type(dwarf, &real, depth + 1) :
							 NULL;

	switch (dwarf_tag(die)) {
	case DW_TAG_const_type:
	case DW_TAG_volatile_type:
	case DW_TAG_restrict_type:
		return type_of(dwarf, die, depth);
	case DW_TAG_typedef:
	case DW_TAG_atomic_type:
		return read_typedef(dwarf, die, depth);
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		if (dwarf_hasattr(die, DW_AT_declaration) && data_dwarf__define(dwarf, &real))
			return findnew_type(dwarf, &real, depth + 1);
		return read_struct(dwarf, die, depth);
	case DW_TAG_array_type:
		return read_array(dwarf, die, depth);
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		return read_scalar(dwarf, die, DATA_POINTER);
	default:
		return read_scalar(dwarf, die, DATA_SCALAR);
	}
}

static struct dwarf_type *findnew_type(struct data_dwarf *dwarf, Dwarf_Die *die, int depth)
{
	struct dwarf_type *own = u64_table__get_ptr(&dwarf->types_by_die, ptr_key(die->addr));
	size_t nr_known = dwarf->types.nr;
	Dwarf_Word alignment;

	if (own || depth > DATA_MAX_DEPTH)
		return own && own->is_complete ? own : NULL;

	own = read_type(dwarf, die, depth);
	if (!own || u64_table__set_ptr(&dwarf->types_by_die, ptr_key(die->addr), own))
		return NULL;

	if (dwarf->types.nr > nr_known && die_get_number(die, DW_AT_alignment, &alignment))
		own->type.alignment = max(own->type.alignment, alignment & -alignment);
	own->type.role = own->type.role ?: data_role__by_name(own->type.name, own->type.is_user ||
							       !own->type.nr_members);
	own->is_complete = true;
	return own;
}

const struct data_type *data_dwarf__type(struct data_dwarf *dwarf, Dwarf_Die *die)
{
	struct dwarf_type *own = findnew_type(dwarf, die, 0);

	return own ? &own->type : NULL;
}

const struct data_type *data_dwarf__type_of(struct data_dwarf *dwarf, Dwarf_Die *die)
{
	struct dwarf_type *own = type_of(dwarf, die, 0);

	return own ? &own->type : NULL;
}

bool data_type__die(const struct data_type *type, void *entry, Dwarf_Die *die)
{
	const struct dwarf_type *own = container_of(type, struct dwarf_type, type);

	*die = own->die;
	return !entry || dwarf_die_addr_die(own->dwarf->dwarf, entry, die);
}

struct data_dwarf *data_type__dwarf(const struct data_type *type)
{
	return container_of(type, struct dwarf_type, type)->dwarf;
}

const struct data_type *data_type__pointee(const struct data_type *pointer)
{
	struct dwarf_type *own;

	if (!pointer || pointer->shape != DATA_POINTER)
		return NULL;

	own = container_of(pointer, struct dwarf_type, type);
	return data_dwarf__type_of(own->dwarf, &own->die);
}

const struct data_type *data_type__argument(const struct data_type *type)
{
	struct dwarf_type *own = container_of(type, struct dwarf_type, type);
	Dwarf_Die die;

	for (int end = dwarf_child(&own->die, &die); !end; end = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) == DW_TAG_template_type_parameter)
			return data_dwarf__type_of(own->dwarf, &die);
	}
	return NULL;
}

const struct data_type *data_dwarf__common_block(struct data_dwarf *dwarf, Dwarf_Die *block)
{
	struct dwarf_type *own = type__new(dwarf, block, DATA_STRUCT);
	struct data_type *type = own ? &own->type : NULL;
	Dwarf_Addr start, addr;
	size_t alloc = 0;
	Dwarf_Die die;

	if (!own || !die_get_static_address(block, &start))
		return NULL;

	for (int end = dwarf_child(block, &die); !end; end = dwarf_siblingof(&die, &die)) {
		const struct data_type *member = data_dwarf__type_of(dwarf, &die);

		if (!member || !die_get_static_address(&die, &addr) ||
		    realloc_array_as_needed(type->members, alloc, type->nr_members, NULL))
			continue;

		type->members[type->nr_members++] = (struct data_member) {
			dwarf_diename(&die), member, addr - start, member->size, .entry = die.addr,
		};
		type->size = max(type->size, addr - start + member->size);
	}
	return type;
}
