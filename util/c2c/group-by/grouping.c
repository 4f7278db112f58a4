// SPDX-License-Identifier: GPL-2.0
#include "c2c/group-by/grouping.h"
#include "dso.h"
#include "map.h"

u32 c2c_groups__function(struct c2c_groups *groups, const struct mem_site *site)
{
	const struct mem_function *function = site->function;
	struct dso *dso = function->map ? map__dso(function->map) : NULL;
	u64 key = function->sym ? ptr_key(function->sym) : dso ? ptr_key(RC_CHK_ACCESS(dso)) : 0;
	u32 id = u64_table__get(&groups->functions, key);

	if (id)
		return id;

	id = groups->functions.nr + 1;
	return u64_table__add(&groups->functions, key, id) ? 0 : id;
}

const char *c2c_function_name(const struct mem_site *site)
{
	struct map *map = site->function->map;

	return mem_site__symbol(site) ?: map ? dso__short_name(map__dso(map)) : NULL;
}

int c2c_groups__data(struct c2c_groups *groups, const struct mem_sample *sample,
		     struct data_ref *ref)
{
	const struct data_query query = {
		.region		= mem_sample__region(sample),
		.addr		= mem_sample__get(sample, MEM_ADDR),
		.task		= mem_sample__task(sample),
		.time		= mem_sample__get(sample, MEM_TIME),
	};

	return data_names__find(groups->names, &query, ref);
}

void c2c_groups__init(struct c2c_groups *groups, struct data_names *names,
		      const struct c2c_keys *lines, const struct c2c_group_by *by)
{
	*groups = (struct c2c_groups) { .keys = *lines, .by = by, .names = names };
	groups->keys.key = by->key;
}

void c2c_groups__exit(struct c2c_groups *groups)
{
	u64_table__exit(&groups->functions);
	string_ids__exit(&groups->kinds);
	u64_table__exit(&groups->kinds_by_pointer);
	u64_table__free_values(&groups->guesses);
	u64_table__free_values(&groups->pieces);
}
