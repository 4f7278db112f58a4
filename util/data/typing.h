/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is known of the type at one address: from its variable, or from the instruction that
 * touched it. data_typing__name() spells it out, as in "WorkerStats[2].requests".
 */
#ifndef __PERF_DATA_TYPING_H
#define __PERF_DATA_TYPING_H

#include <stdbool.h>
#include <linux/types.h>

#include "data/type.h"

/**
 * struct data_typing - An address in a value of some type
 * @type: NULL if nothing is known
 * @variable: the value's name, if it has one
 * @offset: from its start
 * @is_rough: the address is in the same array as @offset, but in any of its elements
 * @has_index: the value is one of several in an allocation
 * @index: which
 */
struct data_typing {
	const struct data_type	*type;
	const char		*variable;
	u64			 offset;
	bool			 is_rough : 1;
	bool			 has_index : 1;
	u64			 index : 62;
};

/* Whether an access of @width bytes, or 0 for any, can have been meant for the field there. */
bool data_typing__fits(const struct data_typing *typing, u64 addr, unsigned int width);
/* Leaves out what a library has wrapped around the user's type. */
void data_typing__unwrap(struct data_typing *typing);
/* Takes it as a part of the @size bytes that start @offset before the address. */
bool data_typing__place(struct data_typing *typing, u64 offset, u64 size);

/* The user's outermost struct there, or else the type, or that of its elements. May be NULL. */
const struct data_type *data_typing__main_type(const struct data_typing *typing);
const char *data_typing__type_name(const struct data_typing *typing);
/* To be freed. NULL for a lone scalar, whose type says too little. */
char *data_typing__name(const struct data_typing *typing);

#endif /* __PERF_DATA_TYPING_H */
