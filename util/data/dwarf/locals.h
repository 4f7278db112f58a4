/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a function keeps its variables, those of inlined functions included, at each of its
 * instructions. Registers have DWARF's numbers here.
 */
#ifndef __PERF_DATA_DWARF_LOCALS_H
#define __PERF_DATA_DWARF_LOCALS_H

#include "data/dwarf/internal.h"

struct data_local;

/**
 * struct data_locals - The variables of one function
 * @dwarf: where they are from
 * @function: its DIE
 * @all: each place of each variable
 * @nr: how many
 * @alloc: the room in @all
 */
struct data_locals {
	struct data_dwarf	*dwarf;
	Dwarf_Die		 function;
	struct data_local	*all;
	size_t			 nr;
	size_t			 alloc;
};

/**
 * struct data_pointer - An address, as far as its type goes
 * @type: what it points into, or NULL
 * @variable: the name of that, if it has one
 * @offset: from the start of that
 */
struct data_pointer {
	const struct data_type	*type;
	const char		*variable;
	s64			 offset;
};

/* The function with the code at @addr, which is none that was inlined. */
bool data_dwarf__function_at(struct data_dwarf *dwarf, u64 addr, Dwarf_Die *function);

void data_locals__init(struct data_locals *locals, struct data_dwarf *dwarf, Dwarf_Die *function);
void data_locals__exit(struct data_locals *locals);

/* Goes through the pointer variables that @reg gives at @addr. @i starts as 0. */
bool data_locals__next_pointer(struct data_locals *locals, size_t *i, u64 addr, int reg,
			       struct data_pointer *pointer);
bool data_locals__is_frame(struct data_locals *locals, u64 addr, int reg);
/* The variable on the stack that is at @reg + @offset. */
bool data_locals__on_stack(struct data_locals *locals, u64 addr, int reg, s64 offset,
			   struct data_pointer *pointer);

#endif /* __PERF_DATA_DWARF_LOCALS_H */
