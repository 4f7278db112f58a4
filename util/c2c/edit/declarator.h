/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the declaration of a member or variable in C or C++, and has the edits that all share. */
#ifndef __PERF_C2C_EDIT_DECLARATOR_H
#define __PERF_C2C_EDIT_DECLARATOR_H

#include "c2c/edit/fix.h"

#define C2C_STORAGE_CLASSES "static extern mutable inline __thread _Thread_local thread_local"

/**
 * struct c2c_declarator - One name of a declaration
 * @origin: what DWARF says of it
 * @source: its file
 * @first: the first token of the declaration
 * @name: its own
 * @end: the token after the declarator, where its initialiser would start
 * @is_plain: it is the only one, and the declaration has no more than its type before it
 */
struct c2c_declarator {
	const struct data_origin	*origin;
	const struct c2c_source		*source;
	const struct c2c_token		*first;
	const struct c2c_token		*name;
	const struct c2c_token		*end;
	bool				 is_plain;
};

/* Fails if the name is not written out on its line, as when a macro declares it. */
bool c2c_declarator__find(struct c2c_declarator *declarator, const struct c2c_source *source,
			  const struct data_origin *origin);
/* Opens its file too. If that fails, the fix is left out. */
bool c2c_declarator__open(struct c2c_declarator *declarator, struct c2c_fix *fix,
			  const struct data_origin *origin);
void c2c_declarator__align(const struct c2c_declarator *declarator, struct c2c_fix *fix);

/* The first token of the declaration that @token is in. */
const struct c2c_token *c2c_declaration__start(const struct c2c_token *token);
/* The word struct, class or union that a brace belongs to, or NULL. */
const struct c2c_token *c2c_body__keyword(const struct c2c_token *open);

/* Whether the standard of its language has alignas() and aligned_alloc(). */
static inline bool c2c_origin__is_modern(const struct data_origin *origin)
{
	return !origin->standard || origin->standard >= 2011;
}

/* Adds @text after the last #include before @user, once in a file. */
void c2c_fix__add_to_head(struct c2c_fix *fix, const struct c2c_source *source,
			  const struct c2c_token *user, const char *text);
/* Includes @header, such as "stdlib.h", unless the file does so before @user. */
void c2c_fix__include(struct c2c_fix *fix, const struct c2c_source *source,
		      const struct c2c_token *user, const char *header);

/* In elements.c: gives each element of the array a line, and mends the uses of those. */
void c2c_declarator__pad_elements(const struct c2c_declarator *declarator, struct c2c_fix *fix,
				  const struct data_type *array, bool is_member);

/* In allocations.c: mends those of the fix's struct, whose members begin at @body. */
void c2c_fix__mend_allocations(struct c2c_fix *fix, const struct data_origin *origin,
			       const struct c2c_token *body);
/* The same for the one allocation at @origin, whatever its type is. */
void c2c_fix__mend_allocation(struct c2c_fix *fix, const struct data_origin *origin);

#endif /* __PERF_C2C_EDIT_DECLARATOR_H */
