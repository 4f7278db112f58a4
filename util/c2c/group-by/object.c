// SPDX-License-Identifier: GPL-2.0
/* --group-by object and map, whose keys are the IDs of objects. */
#include <linux/sizes.h>

#include "c2c/group-by/grouping.h"

static int object_key(struct c2c_keys *keys, const struct mem_sample *sample, struct c2c_key *key)
{
	struct c2c_groups *groups = c2c_keys__groups(keys);
	struct data_ref ref;
	int err = groups->by->object(groups, sample, &ref);

	*key = (struct c2c_key) { .id = err ? 0 : ref.object->id };
	return err;
}

static int describe_object(struct c2c_groups *groups, const struct mem_sample *first,
			   struct c2c_extent *extent)
{
	const struct mem_region *region = mem_sample__region(first);
	struct data_ref ref;
	int err = groups->by->object(groups, first, &ref);

	if (err)
		return err;

	extent->name = data_object__name(ref.object);
	extent->pid = ref.object->pid;
	extent->address = mem_sample__get(first, MEM_ADDR);
	extent->address -= region->map || ref.object->size ? ref.offset : extent->address % SZ_4K;
	extent->size = ref.object->kind == DATA_ANONYMOUS ? region->end - region->start :
							    ref.object->size;
	return 0;
}

const struct c2c_group_by c2c_by_object = {
	.name		= "object",
	.key		= object_key,
	.describe	= describe_object,
	.object		= c2c_groups__data,
	.small_size	= 512,
	.has_placement	= true,
};

static int find_mapping(struct c2c_groups *groups, const struct mem_sample *sample,
			struct data_ref *ref)
{
	const struct data_query query = {
		.region	= mem_sample__region(sample),
		.addr	= mem_sample__get(sample, MEM_ADDR),
		.task	= mem_sample__task(sample),
		.time	= mem_sample__get(sample, MEM_TIME),
	};

	return data_names__find_mapping(groups->names, &query, ref);
}

const struct c2c_group_by c2c_by_map = {
	.name		= "map",
	.key		= object_key,
	.describe	= describe_object,
	.object		= find_mapping,
	.has_placement	= true,
};
