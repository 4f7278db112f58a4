/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a stream goes through: the name of the data, the type of one element, and the bytes of
 * that which a turn uses. Without DWARF there are still the bytes, and a stride for their size.
 */
#ifndef __PERF_C2C_MISSES_ELEMENT_H
#define __PERF_C2C_MISSES_ELEMENT_H

#include "c2c/misses/stream.h"
#include "data/names.h"

struct c2c_model;

/**
 * struct c2c_bytes - Some that are next to each other
 * @offset: of the first
 * @size: how many there are
 */
struct c2c_bytes {
	u64 offset;
	u64 size;
};

/**
 * struct c2c_element - One of a stream's
 * @name: of the data, for people
 * @what: the same without where it lies, or NULL if only code and a mapping are known
 * @is_container: it is a library's container, whose insides are not the user's to change
 * @object: where most of the stream's addresses are, or NULL
 * @typing: of the leading access, as far as is known
 * @via: the pointer variable that it goes through, or NULL
 * @type: the user's struct that an element is, or NULL
 * @is_row: the stride is the size of a row of the data's type
 * @stride: the bytes from one element to the next, whatever the unrolling, or 0
 * @size: of @type, or else @stride
 * @used: in order and apart. With no @type, the first is at offset 0.
 * @nr_used: at least 1
 * @used_bytes: their sum
 * @nr_lines: the fewest that can hold them as they lie
 */
struct c2c_element {
	char			*name;
	const char		*what;
	bool			 is_container;
	struct data_object	*object;
	struct data_typing	 typing;
	const char		*via;
	const struct data_type	*type;
	bool			 is_row;
	u64			 stride;
	u64			 size;
	struct c2c_bytes	 used[MEM_MAX_NEIGHBOURS];
	size_t			 nr_used;
	u64			 used_bytes;
	u64			 nr_lines;
};

/* For a stream that has addresses. Returns 0 or -ENOMEM. The caller frees @name. */
int c2c_element__init(struct c2c_element *element, const struct c2c_stream *stream,
		      struct c2c_model *model);

/* Whether the loop uses any of these bytes. */
bool c2c_element__uses(const struct c2c_element *element, u64 offset, u64 size);

#endif /* __PERF_C2C_MISSES_ELEMENT_H */
