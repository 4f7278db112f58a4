// SPDX-License-Identifier: GPL-2.0
/* The ways to group samples, as keys for a c2c_table. */
#include <errno.h>
#include <linux/sizes.h>

#include "c2c-groups.h"
#include "dso.h"
#include "map.h"

const char * const c2c_group_by_names[C2C_NR_GROUP_BY] = {
	[C2C_BY_LINE]		= "line",
	[C2C_BY_PAGE]		= "page",
	[C2C_BY_OBJECT]		= "object",
	[C2C_BY_MAP]		= "map",
	[C2C_BY_FUNCTION]	= "function",
};

static struct c2c_groups *keys__groups(struct c2c_keys *keys)
{
	return container_of(keys, struct c2c_groups, keys);
}

u64 mem_sample__page_size(const struct mem_sample *sample)
{
	u64 size = mem_sample__get(sample, MEM_PAGE_SIZE);

	return size >= SZ_4K && !(size & (size - 1)) ? size : SZ_4K;
}

u32 c2c_groups__function(struct c2c_groups *groups, const struct mem_site *site)
{
	struct dso *dso = site->map ? map__dso(site->map) : NULL;
	u64 key = site->sym ? ptr_key(site->sym) : dso ? ptr_key(RC_CHK_ACCESS(dso)) : 0;
	u32 id = u64_table__get(&groups->functions, key);

	if (id)
		return id;

	id = groups->functions.nr + 1;
	return u64_table__add(&groups->functions, key, id) ? 0 : id;
}

static int page_key(struct c2c_keys *keys, const struct mem_sample *sample, struct c2c_key *key)
{
	*key = c2c_keys__block(keys, sample, mem_sample__page_size(sample));
	return 0;
}

static int object_key(struct c2c_keys *keys, const struct mem_sample *sample, struct c2c_key *key)
{
	struct c2c_groups *groups = keys__groups(keys);
	struct data_ref ref;
	int err = groups->by == C2C_BY_MAP ? c2c_groups__mapping(groups, sample, &ref) :
					     c2c_groups__data(groups, sample, &ref);

	*key = (struct c2c_key) { .id = err ? 0 : ref.object->id };
	return err;
}

static int function_key(struct c2c_keys *keys, const struct mem_sample *sample, struct c2c_key *key)
{
	*key = (struct c2c_key) {
		.id = c2c_groups__function(keys__groups(keys), mem_sample__site(sample)),
	};
	return key->id ? 0 : -ENOMEM;
}

void c2c_groups__init(struct c2c_groups *groups, const struct c2c_keys *lines,
		      enum c2c_group_by by)
{
	static typeof(lines->key) const key_functions[C2C_NR_GROUP_BY] = {
		[C2C_BY_LINE]		= c2c_keys__line,
		[C2C_BY_PAGE]		= page_key,
		[C2C_BY_OBJECT]		= object_key,
		[C2C_BY_MAP]		= object_key,
		[C2C_BY_FUNCTION]	= function_key,
	};

	*groups = (struct c2c_groups) { .keys = *lines, .by = by };
	groups->keys.key = key_functions[by];
	groups->names.machine = lines->log->rec.resolver.machine;
}

void c2c_groups__exit(struct c2c_groups *groups)
{
	data_names__exit(&groups->names);
	u64_table__exit(&groups->functions);
}
