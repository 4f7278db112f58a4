/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How the threads of a collision have divided their data. That decides the remedy: padding each
 * element mends an array with one for each thread, and would only bloat one with thousands.
 */
#ifndef __PERF_C2C_ADVICE_SHAPE_H
#define __PERF_C2C_ADVICE_SHAPE_H

#include "c2c/sharing/cost.h"

/* Padding each element makes no more lines than this of a small array, and so costs little. */
#define C2C_FEW_ELEMENTS 64

enum c2c_shape {
	C2C_UNDIVIDED,		/* no two threads each write data of their own */
	C2C_OWN_ALLOCATIONS,
	C2C_OWN_ELEMENTS,	/* one for each thread or task */
	C2C_OWN_SLICES,		/* runs of elements, which meet within a line */
	C2C_INTERLEAVED,	/* many elements each, which alternate over many lines */
	C2C_OWN_FIELDS,
};

enum c2c_shape c2c_collision__shape(const struct c2c_collision *collision);

/* How many threads write its private items. */
size_t c2c_collision__writers(const struct c2c_collision *collision);

#endif /* __PERF_C2C_ADVICE_SHAPE_H */
