/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A double has no name but that of the member or variable that points to it. This tells which
 * pointers are such owners, also inside a library's container, and how the source spells them.
 */
#ifndef __PERF_DATA_DWARF_OWNERS_H
#define __PERF_DATA_DWARF_OWNERS_H

#include "data/dwarf/value.h"
#include "string-ids.h"
#include "u64-table.h"

/**
 * struct data_owners - The owners in one file. All zeroes is an empty one.
 * @names: a number for each
 * @by_name: the struct data_owner of each number, so that equal owners have one address
 */
struct data_owners {
	struct string_ids	names;
	struct u64_table	by_name;
};

/* These give what an owner points to. They fail if there is none, or if that has its own name. */

/* For the pointer that is stored at @slot. A container also gives a struct, with no owner. */
bool data_owners__load(struct data_owners *owners, const struct data_value *slot,
		       struct data_value *value);
/* For @value, the result of @callee, if that is an accessor of a container at @object. */
bool data_owners__call(struct data_owners *owners, const struct data_value *object,
		       Dwarf_Die *callee, struct data_value *value);
/* For a local pointer @variable to @type, which the caller knows to be no copy of another. */
bool data_owners__local(struct data_owners *owners, const char *variable,
			const struct data_type *type, struct data_value *value);

bool data_owners__is_accessor(Dwarf_Die *function);
void data_owners__exit(struct data_owners *owners);

#endif /* __PERF_DATA_DWARF_OWNERS_H */
