/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is known of a number that a program computes: a constant, plus a multiple of something
 * unknown, and perhaps plus the address of a value of a known type. pointers.c works these out.
 */
#ifndef __PERF_DATA_DWARF_VALUE_H
#define __PERF_DATA_DWARF_VALUE_H

#include "data/dwarf/locals.h"
#include "data/typing.h"

/**
 * struct data_value - @pointer + @stride * @term
 * @pointer: without a type, only its offset counts, as a constant
 * @stride: 0 if there is no unknown part
 * @term: names the unknown, so that 2x + x is 3x, or is 0
 * @is_stepped: @stride is what a loop adds on each turn
 * @loop: if not 0, names a value from an earlier turn of a loop, which is to be added
 */
struct data_value {
	struct data_pointer	pointer;
	s64			stride;
	u64			term;
	bool			is_stepped;
	u64			loop;
};

static inline struct data_value data_value__unknown(u64 term)
{
	return (struct data_value) { .stride = 1, .term = term };
}

/* @a + @b * @factor */
struct data_value data_value__add(struct data_value a, struct data_value b, s64 factor);
/* What holds, whichever of the two it is. */
struct data_value data_value__either(struct data_value a, struct data_value b);
/* Of two accounts of one value, the one that tells more. @a is from nearer its use. */
struct data_value data_value__best(struct data_value a, struct data_value b);

/* Fails unless the value is sure to be the address of one field, in whichever element. */
bool data_value__typing(const struct data_value *value, struct data_typing *typing);

#endif /* __PERF_DATA_DWARF_VALUE_H */
