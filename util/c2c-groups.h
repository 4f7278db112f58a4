/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_C2C_GROUPS_H
#define __PERF_C2C_GROUPS_H

#include "c2c-table.h"
#include "data-name.h"

enum c2c_group_by {
	C2C_BY_LINE,
	C2C_BY_PAGE,
	C2C_BY_OBJECT,
	C2C_BY_MAP,
	C2C_BY_FUNCTION,
	C2C_NR_GROUP_BY,
};

extern const char * const c2c_group_by_names[C2C_NR_GROUP_BY];

/* The keys for one value of --group-by, and the names that they are made from. */
struct c2c_groups {
	struct c2c_keys		keys;
	enum c2c_group_by	by;
	struct data_names	names;
	struct u64_table	functions;
};

/* @lines must outlive @groups. */
void c2c_groups__init(struct c2c_groups *groups, const struct c2c_keys *lines,
		      enum c2c_group_by by);
void c2c_groups__exit(struct c2c_groups *groups);

/* Numbers functions from 1, and gives 0 when out of memory. Code without symbols goes by file. */
u32 c2c_groups__function(struct c2c_groups *groups, const struct mem_site *site);

u64 mem_sample__page_size(const struct mem_sample *sample);

static inline int c2c_groups__data(struct c2c_groups *groups, const struct mem_sample *sample,
				   struct data_ref *ref)
{
	return data_names__find(&groups->names, mem_sample__region(sample),
				mem_sample__get(sample, MEM_ADDR), ref);
}

static inline int c2c_groups__mapping(struct c2c_groups *groups, const struct mem_sample *sample,
				      struct data_ref *ref)
{
	return data_names__find_mapping(&groups->names, mem_sample__region(sample),
					mem_sample__get(sample, MEM_ADDR), ref);
}

#endif /* __PERF_C2C_GROUPS_H */
