/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The names that C or C++ source has for a struct, for the structs that contain it, and for their
 * instances and pointers. Scopes are mostly not told apart, so a name may match too much.
 */
#ifndef __PERF_C2C_EDIT_ALIASES_H
#define __PERF_C2C_EDIT_ALIASES_H

#include "c2c/edit/fix.h"

#define C2C_MAX_ALIASES 256

enum c2c_meaning {
	C2C_MEANS_NOTHING,
	C2C_MEANS_STRUCT,
	C2C_MEANS_INSTANCE,
	C2C_MEANS_POINTER_TYPE,
	C2C_MEANS_POINTER,
};

/**
 * struct c2c_aliases - Those of one struct
 * @search: for the files that have any of them
 * @fix: that is about the struct
 * @source: the file that is being read
 * @redefines_malloc: a macro is named malloc, calloc or free
 * @nr: how many there are
 * @all: each with what it means
 */
struct c2c_aliases {
	struct c2c_search	 search;
	struct c2c_fix		*fix;
	const struct c2c_source	*source;
	bool			 redefines_malloc;
	size_t			 nr;
	struct {
		struct c2c_token	token;
		enum c2c_meaning	meaning;
	} all[C2C_MAX_ALIASES];
};

/* For the struct of @fix, whose members begin at @body. Leaves the fix out if it is in a union. */
void c2c_aliases__init(struct c2c_aliases *aliases, struct c2c_fix *fix,
		       const struct data_origin *origin, const struct c2c_token *body);

bool c2c_aliases__mean(const struct c2c_aliases *aliases, const struct c2c_token *token,
		       enum c2c_meaning meaning);
bool c2c_aliases__is_pointer(const struct c2c_aliases *aliases, const struct c2c_token *name);
/* By what kind of name a sizeof or offsetof between the brackets @arguments means the struct. */
enum c2c_meaning c2c_aliases__find_size(const struct c2c_aliases *aliases,
					const struct c2c_token *arguments);

#endif /* __PERF_C2C_EDIT_ALIASES_H */
