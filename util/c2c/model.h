/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Some groups of a log, and what is known of them. listing.h makes the one that a report lists.
 * The tables, the text, JSON, CSV and the page all print that, and sum nothing again.
 */
#ifndef __PERF_C2C_MODEL_H
#define __PERF_C2C_MODEL_H

#include "c2c/group-by/grouping.h"
#include "c2c/rank.h"

struct c2c_group;

/**
 * struct c2c_model - The groups
 * @rec: the recording
 * @log: its samples
 * @count: what ranks a group
 * @grouping: the keys, and the names of data
 * @ranking: which groups it has
 * @groups: those, in its order
 */
struct c2c_model {
	struct mem_recording	*rec;
	const struct mem_log	*log;
	c2c_count_fn		 count;
	struct c2c_groups	 grouping;
	struct c2c_ranking	 ranking;
	struct c2c_group	*groups;

	/* private: */
	u32			*codes;
	struct u64_table	 sites_by_ip;
	struct u64_table	 functions_by_symbol;
	struct u64_table	 function_kinds;
	struct u64_table	 single_tallies;
};

/* It has no groups yet. c2c_model__release() undoes this. */
void c2c_model__start(struct c2c_model *model, struct data_names *names,
		      const struct c2c_keys *lines, const struct c2c_group_by *by,
		      c2c_count_fn count);

u32 __c2c_model__code(struct c2c_model *model, const struct mem_site *site);

/* A number for a site's instruction, in whichever process. 0 when out of memory. */
static inline u32 c2c_model__code(struct c2c_model *model, const struct mem_site *site)
{
	return (model->codes ? model->codes[site->id] : 0) ?: __c2c_model__code(model, site);
}

/* NULL when out of memory. */
static inline const struct data_source *c2c_model__source(struct c2c_model *model,
							  const struct mem_site *site)
{
	return data_sources__find(&model->grouping.names->sources, site);
}

#endif /* __PERF_C2C_MODEL_H */
