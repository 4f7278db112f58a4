/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A type of the profiled program, in plain structs, and the member or element at an offset in
 * one. Types come from dwarf.h, which owns them. data_type__field() walks into one.
 */
#ifndef __PERF_DATA_TYPE_H
#define __PERF_DATA_TYPE_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

enum data_shape {
	DATA_SCALAR,
	DATA_POINTER,		/* or reference */
	DATA_STRUCT,		/* or class */
	DATA_UNION,
	DATA_ARRAY,
};

/* Any but the first is one item, whose insides the source never spells out. */
enum data_role {
	DATA_PLAIN,
	DATA_OPAQUE,
	DATA_ATOMIC,
	DATA_LOCK,
	DATA_REFCOUNT,
};

enum data_language { DATA_C, DATA_CXX, DATA_RUST, DATA_GO, DATA_FORTRAN };

/* The size of a flexible array. */
#define DATA_ENDLESS (~0ULL)

/**
 * struct data_member - A member or base class
 * @name: NULL if the source needs none to reach what is in it
 * @type: never NULL
 * @offset: of its first byte
 * @size: the bytes that it has a part in. 0 for an empty one.
 * @bits: of a bit field, or 0
 * @alignment: what it or its type asks for
 * @is_base: it is a base class
 * @entry: where DWARF describes it
 */
struct data_member {
	const char		*name;
	const struct data_type	*type;
	u64			 offset;
	u64			 size;
	unsigned int		 bits;
	u64			 alignment;
	bool			 is_base;
	void			*entry;
};

/**
 * struct data_type - A type, without its qualifiers
 * @name: may be NULL
 * @shape: which of the rest it has
 * @role: what the language or a library means it for
 * @language: of its unit
 * @is_user: a struct or union that no system header declares
 * @is_closure: its members are the variables that a lambda has captured
 * @is_irregular: it is packed, or has a part that is not among its members
 * @size: in bytes, or 0 if not known
 * @alignment: what it asks for, or else what its members do
 * @file: where it is declared, or NULL
 * @line: in that
 * @members: by declaration
 * @nr_members: how many
 * @element: of an array. That of a matrix is a row, or in Fortran a column.
 * @first_index: of an array
 * @has_more_dimensions: @element is an array only because this one has several
 */
struct data_type {
	const char		*name;
	enum data_shape		 shape;
	enum data_role		 role;
	enum data_language	 language;
	bool			 is_user;
	bool			 is_closure;
	bool			 is_irregular;
	u64			 size;
	u64			 alignment;
	const char		*file;
	int			 line;

	struct data_member	*members;
	size_t			 nr_members;

	const struct data_type	*element;
	s64			 first_index;
	bool			 has_more_dimensions;
};

#define DATA_MAX_STEPS 32

/**
 * struct data_step - A type on the way to a field
 * @type: which
 * @offset: how far into it the byte is
 * @member: of @type, that the next step is in, or NULL
 * @path_len: how much of the field's path leads here
 */
struct data_step {
	const struct data_type		*type;
	u64				 offset;
	const struct data_member	*member;
	size_t				 path_len;
};

/**
 * struct data_field - The innermost member or element at some offset in a type
 * @path: as in the source: ".inner.count", "[3].drops"
 * @start: where it starts in the type
 * @size: 0 in padding
 * @padding: how far into what @path names, if that is in no member
 * @role: that of its type
 * @steps: from the type itself to that of the field
 * @nr_steps: at least 1
 */
struct data_field {
	char			path[512];
	u64			start;
	u64			size;
	u64			padding;
	enum data_role		role;
	struct data_step	steps[DATA_MAX_STEPS];
	int			nr_steps;
};

void data_type__field(const struct data_type *type, u64 offset, struct data_field *field);
/* The scalar or pointer that starts at @offset, also inside an atomic, or NULL. */
const struct data_type *data_type__scalar_at(const struct data_type *type, u64 offset);

/* Each unit has its own copy of a type. */
bool data_type__same(const struct data_type *a, const struct data_type *b);
/* Whether the byte at @offset in @outer is the one at @inner_offset in an @inner. */
bool data_type__contains(const struct data_type *outer, u64 offset,
			 const struct data_type *inner, u64 inner_offset);
/* Whether it ends in a flexible array. */
bool data_type__is_endless(const struct data_type *type);

/* The outermost step that is in a type of the user's, or NULL. */
const struct data_step *data_field__user_step(const struct data_field *field);
/* Turns "[3].drops" into "[].drops". */
void data_path__drop_indexes(char *path);

/* How far into an @inner the byte at @offset in @outer is, or -1 if it is in none. */
s64 data_type__find(const struct data_type *outer, u64 offset, const struct data_type *inner);

/* These two are for those who make types. */
enum data_role data_role__by_name(const char *name, bool is_user);
bool data_member__is_hidden(const char *name);

#endif /* __PERF_DATA_TYPE_H */
