/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The type that an instruction touches. DWARF says which registers hold pointer variables, and
 * the instructions before this one say how its address was made from those. Keep one struct
 * data_pointers for a file, and ask data_pointers__operand().
 */
#ifndef __PERF_DATA_DWARF_POINTERS_H
#define __PERF_DATA_DWARF_POINTERS_H

#include "data/dwarf/owners.h"
#include "data/hints.h"
#include "u64-table.h"

struct data_image;
struct mem_graph;

/**
 * struct data_pointers - The functions of one file that have been looked at
 * @image: the file, which has DWARF. The rest starts as zeroes.
 * @functions: by their code and its graph
 * @owners: those that its typings have
 */
struct data_pointers {
	struct data_image	*image;
	struct u64_table	 functions;
	struct data_owners	 owners;
};

/* For the instruction at @addr, an address of the file's own, which is in @graph. */
void data_pointers__operand(struct data_pointers *pointers, const struct mem_graph *graph, u64 addr,
			    struct data_hint *hint);
/* What the result of the call whose last byte is at @addr is taken for, and who is given it. */
void data_pointers__result(struct data_pointers *pointers, const struct mem_graph *graph, u64 addr,
			   struct data_typing *typing);
void data_pointers__exit(struct data_pointers *pointers);

#endif /* __PERF_DATA_DWARF_POINTERS_H */
