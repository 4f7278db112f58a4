/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a function keeps its variables, those of inlined functions included, at each of its
 * instructions. Registers have DWARF's numbers here.
 */
#ifndef __PERF_DATA_DWARF_LOCALS_H
#define __PERF_DATA_DWARF_LOCALS_H

#include "data/dwarf/internal.h"

struct data_local;
struct data_owner;

/* A pointer is in one of the first so many. */
#define DATA_NR_REGS 32

/**
 * struct data_locals - The variables of one function
 * @dwarf: where they are from
 * @function: its DIE
 * @stack_reg: the stack pointer
 * @all: each place of each variable
 * @nr: how many
 * @alloc: the room in @all
 * @last_values: for each register, 1 + the index of the last place that has a value in it, or 0
 * @first_values: likewise, of the first
 */
struct data_locals {
	struct data_dwarf	*dwarf;
	Dwarf_Die		 function;
	int			 stack_reg;
	struct data_local	*all;
	size_t			 nr;
	size_t			 alloc;
	u32			 last_values[DATA_NR_REGS];
	u32			 first_values[DATA_NR_REGS];
};

enum data_scope {
	DATA_GLOBAL,
	DATA_LOCAL,
	DATA_BORROWED,		/* a parameter, or a local of a library's function */
};

/**
 * struct data_pointer - An address, as far as its type goes
 * @type: what it points into, or NULL
 * @variable: the name of that, if it has one
 * @offset: from the start of that
 * @scope: of @variable
 * @owner: where the address less @offset was loaded from, or NULL
 * @via: the first of the user's variables that it is known to have been in, or NULL
 */
struct data_pointer {
	const struct data_type	*type;
	const char		*variable;
	s64			 offset;
	enum data_scope		 scope;
	const struct data_owner	*owner;
	const char		*via;
};

/* The function with the code at @addr, which is none that was inlined. */
bool data_dwarf__function_at(struct data_dwarf *dwarf, u64 addr, Dwarf_Die *function);

void data_locals__init(struct data_locals *locals, struct data_dwarf *dwarf, Dwarf_Die *function,
		       int stack_reg);
void data_locals__exit(struct data_locals *locals);

/* Goes through the pointer variables that @reg gives at @addr. @i starts as 0. */
bool data_locals__next_pointer(struct data_locals *locals, size_t *i, u64 addr, int reg,
			       struct data_pointer *pointer);
/* The name of the one that came last, unless it is borrowed or @reg is not its very value. */
const char *data_locals__pointer_name(struct data_locals *locals, size_t i);
bool data_locals__is_frame(struct data_locals *locals, u64 addr, int reg);
/* The variable on the stack that is at @reg + @offset. */
bool data_locals__on_stack(struct data_locals *locals, u64 addr, int reg, s64 offset,
			   struct data_pointer *pointer);

#endif /* __PERF_DATA_DWARF_LOCALS_H */
