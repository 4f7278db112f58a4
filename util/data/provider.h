/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A way to name data. To add one, define a struct data_provider in a file of its own, and
 * put it in the table in names.c. Users of names need only names.h.
 */
#ifndef __PERF_DATA_PROVIDER_H
#define __PERF_DATA_PROVIDER_H

#include "data/names.h"

/**
 * struct data_provider - One way to name data
 * @is_mapping: what it names counts as a mapping
 * @state_size: of the zeroed memory that @find and @exit get
 * @find: sets the object and offset of @ref and returns 1, or returns 0 or -ENOMEM
 * @name: makes an object's name, if @find has set none, when it is first shown
 * @type: if set, gives the type of a whole object, or NULL
 * @exit: if set, frees what the state points to
 */
struct data_provider {
	bool	is_mapping;
	size_t	state_size;
	int	(*find)(struct data_names *names, void *state, const struct data_query *query,
			struct data_ref *ref);
	char	*(*name)(struct data_object *object);
	const struct data_type *(*type)(struct data_object *object);
	void	(*exit)(void *state);
};

extern const struct data_provider data_mappings, data_variables, data_kernel_symbols;
extern const struct data_provider data_allocations, data_stacks, data_kernel_parts;

/* Sets @allocated_as and @given_to, by what the code that allocated it did with it. */
void data_object__find_type(struct data_object *object);
/* Whether it starts with a smart pointer's counts. */
bool data_object__is_counted(struct data_object *object);

/* @size zeroed bytes that start with a struct data_object, or NULL. */
void *data_names__new_object(struct data_names *names, const struct data_provider *provider,
			     enum data_kind kind, size_t size);

#endif /* __PERF_DATA_PROVIDER_H */
