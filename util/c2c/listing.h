/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes the model of the groups that a report lists. c2c_model__init() ranks the groups of a log,
 * and goes once over the samples of the top ones.
 */
#ifndef __PERF_C2C_LISTING_H
#define __PERF_C2C_LISTING_H

#include <stdbool.h>

#include "c2c/sharing/contention.h"

struct c2c_faults;

/**
 * struct c2c_model_options - What to model
 * @contention: has the recording, its lines and its names, and gives a line its verdict
 * @by: what a group is
 * @count: what ranks one
 * @limits: which to list
 * @ranks_only: stop at the ranking
 * @brief: only sum the groups, without accesses, names or verdicts
 * @only_addresses: leave out the timer samples that have none, whatever the grouping
 * @uses: count what each thread does with each item of a line
 * @placements: find those. The grouping must have them.
 * @faults: for their first touch, or NULL
 * @visit: if set, is called with each sample of a listed group, in order
 * @visitor: for @visit
 */
struct c2c_model_options {
	struct c2c_contention		*contention;
	const struct c2c_group_by	*by;
	c2c_count_fn			 count;
	struct c2c_limits		 limits;
	bool				 ranks_only;
	bool				 brief;
	bool				 only_addresses;
	bool				 uses;
	bool				 placements;
	const struct c2c_faults		*faults;
	int				(*visit)(void *visitor, const struct c2c_model *model,
						 const struct c2c_group *group,
						 const struct mem_sample *sample);
	void				*visitor;
};

/* Returns 0, -ENOMEM, or the error of the visitor. */
int c2c_model__init(struct c2c_model *model, const struct c2c_model_options *options);
void c2c_model__exit(struct c2c_model *model);

#endif /* __PERF_C2C_LISTING_H */
