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

enum data_hold {
	DATA_HOLDS_ONE,		/* a reference, which takes no index */
	DATA_HOLDS_ELEMENTS,	/* which may start anywhere in an allocation */
	DATA_HOLDS_BLOCK,	/* elements that start where their allocation does */
};

/**
 * struct data_owner - A member or variable through which the source reaches other memory
 * @hold: what it points to
 * @name: "Filler::low", "table.buckets" or "counts"
 */
struct data_owner {
	enum data_hold	hold;
	char		name[];
};

/**
 * struct data_typing - An address in a value of some type
 * @type: NULL if nothing is known
 * @variable: the value's name, if it has one
 * @owner: what points to the value, if that is a scalar or a library's type. May be NULL.
 * @offset: from the value's start
 * @is_rough: the address is in the same array as @offset, but in any of its elements
 * @has_index: the value is one of several in an allocation, or of those of @owner
 * @index: which
 */
struct data_typing {
	const struct data_type	*type;
	const char		*variable;
	const struct data_owner	*owner;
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
/* Whether it is in a struct of the user's, which needs no owner for a name. */
bool data_typing__is_users(const struct data_typing *typing);
/* The name without the path to the field: "WorkerStats[2]" or "Filler::low[]". To be freed. */
char *data_typing__element_name(const struct data_typing *typing);
/* To be freed. NULL for a scalar with no owner, whose type says too little. */
char *data_typing__name(const struct data_typing *typing);

#endif /* __PERF_DATA_TYPING_H */
