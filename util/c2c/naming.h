/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives a model's groups and their accesses names. Outside of variables those come from the
 * instructions, which may disagree: c2c_model__name() weighs them.
 */
#ifndef __PERF_C2C_NAMING_H
#define __PERF_C2C_NAMING_H

#include <stddef.h>
#include <linux/types.h>

struct c2c_access;
struct c2c_group;
struct c2c_model;
struct data_object;
struct data_source;
struct data_typing;
struct mem_sample;

#define C2C_UNNAMED "[unknown]"

/* Sums up each group whose samples have been added, and names it. Returns 0 or -ENOMEM. */
int c2c_model__name(struct c2c_model *model);

/*
 * What a finding calls some data, to be freed. All but @typing may be NULL. With no @object, the
 * data is in several. The @code that touches it stands in where there is no other name.
 */
char *c2c_data_name(struct data_object *object, const struct data_typing *typing, const char *type,
		    const char *code);

/* The innermost call in the user's code that led to a sample, or NULL. */
const struct data_source *c2c_sample__user_call(const struct mem_sample *sample,
						struct c2c_model *model);

#define C2C_TOP_CALLERS 3

/**
 * struct c2c_caller - The user's code that an access was called from, perhaps by way of others
 * @source: the call
 * @samples: how many of the access's
 */
struct c2c_caller {
	const struct data_source	*source;
	u64				 samples;
};

/* Fills in the main ones, and returns how many those are. */
size_t c2c_access__callers(const struct c2c_access *access, struct c2c_model *model,
			   struct c2c_caller callers[C2C_TOP_CALLERS]);

#endif /* __PERF_C2C_NAMING_H */
