/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a mode's count is spread over whole objects, and over all groups, listed or not. A table
 * that takes every miss has next to none on any one line, and only this shows it.
 */
#ifndef __PERF_C2C_OVERVIEW_SPREAD_H
#define __PERF_C2C_OVERVIEW_SPREAD_H

#include "c2c/sharing/line.h"

/**
 * struct c2c_holder - An object that has some of the count
 * @object: which
 * @count: how much
 * @samples: how many samples that is from
 * @listed: the part of that in listed groups
 * @by_sharing: and that by their verdicts
 * @group: the top listed one of which it is the main object, or NULL
 */
struct c2c_holder {
	struct data_object	*object;
	u64			 count;
	u64			 samples;
	u64			 listed;
	u64			 by_sharing[C2C_NR_SHARING];
	const struct c2c_group	*group;
};

/**
 * struct c2c_spread - The result
 * @holders: by count. Only lines and pages have them.
 * @nr_groups: that have some of the count, or are listed
 * @samples: how many have some of the count
 * @top_samples: those of them in the top group
 * @is_thin: the listed groups have less than half of what the holders have
 * @lead: the object that the report is mainly about, or NULL if its top group is
 * @sharing: the verdict on most of @lead's count, if that is a collision, or else unknown
 */
struct c2c_spread {
	struct id_pool		 holders;
	size_t			 nr_groups;
	u64			 samples;
	u64			 top_samples;
	bool			 is_thin;
	const struct c2c_holder	*lead;
	enum c2c_sharing	 sharing;
};

/* Returns 0 or -ENOMEM. */
int c2c_spread__init(struct c2c_spread *spread, struct c2c_model *model);
void c2c_spread__exit(struct c2c_spread *spread);

#endif /* __PERF_C2C_OVERVIEW_SPREAD_H */
