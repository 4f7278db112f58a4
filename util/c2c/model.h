/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a report knows of the groups that it lists. c2c_model__init() ranks the groups of a
 * log, and goes once over the samples of the top ones. The tables, the text, JSON, CSV and
 * the page all print this, and sum nothing again.
 */
#ifndef __PERF_C2C_MODEL_H
#define __PERF_C2C_MODEL_H

#include <stdbool.h>

#include "c2c/group.h"
#include "c2c/rank.h"

struct c2c_faults;

/**
 * struct c2c_model_options - What to model
 * @rec: the recording, which has been read
 * @lines: the keys of its log
 * @by: what a group is
 * @count: what ranks one
 * @limits: which to list
 * @ranks_only: stop at the ranking
 * @brief: only sum the groups, without accesses, names or verdicts
 * @only_addresses: leave out the timer samples that have none, whatever the grouping
 * @no_source: no source line is wanted
 * @no_advice: of a line only the verdict is wanted, not its layout or the lines that are like it
 * @placements: find those. The grouping must have them.
 * @faults: for their first touch, or NULL
 * @visit: if set, is called with each sample of a listed group, in order
 * @visitor: for @visit
 */
struct c2c_model_options {
	struct mem_recording		*rec;
	const struct c2c_keys		*lines;
	const struct c2c_group_by	*by;
	c2c_count_fn			 count;
	struct c2c_limits		 limits;
	bool				 ranks_only;
	bool				 brief;
	bool				 only_addresses;
	bool				 no_source;
	bool				 no_advice;
	bool				 placements;
	const struct c2c_faults		*faults;
	int				(*visit)(void *visitor, const struct c2c_model *model,
						 const struct c2c_group *group,
						 const struct mem_sample *sample);
	void				*visitor;
};

/**
 * struct c2c_model - The listed groups
 * @rec: from the options, like the next two
 * @log: that of their lines
 * @count: what ranks a group
 * @grouping: the keys, and the names of data
 * @ranking: which groups are listed
 * @groups: those, in its order
 * @layouts: of struct c2c_layout, for the structs of falsely shared lines
 */
struct c2c_model {
	struct mem_recording	*rec;
	const struct mem_log	*log;
	c2c_count_fn		 count;
	struct c2c_groups	 grouping;
	struct c2c_ranking	 ranking;
	struct c2c_group	*groups;
	struct id_pool		 layouts;

	/* private: */
	u32			*codes;
	struct u64_table	 sites_by_ip;
	struct u64_table	 functions_by_symbol;
	struct u64_table	 function_kinds;
	struct u64_table	 single_tallies;
};

/* Returns 0, -ENOMEM, or the error of the visitor. */
int c2c_model__init(struct c2c_model *model, const struct c2c_model_options *options);
void c2c_model__exit(struct c2c_model *model);

/* A number for a site's instruction, in whichever process. 0 when out of memory. */
u32 c2c_model__code(struct c2c_model *model, const struct mem_site *site);

/* NULL when out of memory. */
static inline const struct data_source *c2c_model__source(struct c2c_model *model,
							  const struct mem_site *site)
{
	return data_sources__find(&model->grouping.names.sources, site);
}

#endif /* __PERF_C2C_MODEL_H */
