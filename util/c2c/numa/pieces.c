// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "c2c/numa/pages.h"
#include "c2c/numa/pieces.h"

/* Two functions that share an array in varying proportions do not make it two. */
#define MIN_CODE_CHANGE	0.8
/* A key has the object's ID below this bit, and the piece from it on. */
#define PIECE_SHIFT	32

struct mapping {
	const struct mem_region	*region;
	u32			 object;
	struct u64_table	 holders;
	struct u64_table	 users;
};

struct pieces {
	struct c2c_ranges	ranges;
	char			names[][48];
};

static void mapping__release(void *item)
{
	struct mapping *mapping = item;

	u64_table__exit(&mapping->holders);
	u64_table__exit(&mapping->users);
}

static int mapping__add(struct mapping *mapping, struct c2c_groups *groups,
			const struct mem_sample *sample)
{
	int node = mem_topology__memory_node(&groups->names->rec->topology,
					     mem_sample__get(sample, MEM_PHYS_ADDR));
	u64 addr = mem_sample__get(sample, MEM_ADDR);
	u32 function;

	if (node != MEM_NO_NODE && u64_table__add(&mapping->holders, c2c_pages__key(addr, node), 1))
		return -ENOMEM;
	if (!c2c_stats__load_miss(&mem_sample__source(sample)->stats))
		return 0;

	function = c2c_groups__function(groups, mem_sample__site(sample));
	return function ? u64_table__add(&mapping->users, c2c_pages__key(addr, function), 1) :
			  -ENOMEM;
}

static int find_mappings(struct c2c_groups *groups, struct id_pool *mappings,
			 struct u64_table *by_object)
{
	mem_log__for_each(groups->keys.log, sample) {
		struct mapping *mapping;
		struct data_ref ref;

		if (c2c_groups__data(groups, &sample, &ref))
			return -ENOMEM;
		if (ref.object->kind != DATA_ANONYMOUS)
			continue;

		mapping = u64_table__get_ptr(by_object, ref.object->id);
		if (!mapping) {
			mapping = id_pool__new(mappings, sizeof(*mapping));
			if (!mapping || u64_table__set_ptr(by_object, ref.object->id, mapping))
				return -ENOMEM;
			mapping->region = mem_sample__region(&sample);
			mapping->object = ref.object->id;
		}
		if (mapping__add(mapping, groups, &sample))
			return -ENOMEM;
	}
	return 0;
}

static int mapping__cut(const struct mapping *mapping, struct c2c_groups *groups)
{
	struct c2c_pages holders = { NULL, 0 }, users = { NULL, 0 };
	struct c2c_ranges ranges = { .nr = 0 };
	struct pieces *pieces;
	int err = c2c_pages__init(&holders, &mapping->holders) ?:
		  c2c_pages__init(&users, &mapping->users) ?:
		  c2c_ranges__cut(&ranges, mapping->region->start, mapping->region->end, &holders,
				  &users, MIN_CODE_CHANGE);

	free(holders.slots);
	free(users.slots);
	if (err || ranges.nr == 1)
		return err;

	pieces = malloc(sizeof(*pieces) + ranges.nr * sizeof(*pieces->names));
	if (!pieces || u64_table__set_ptr(&groups->pieces, mapping->object, pieces)) {
		free(pieces);
		return -ENOMEM;
	}

	pieces->ranges = ranges;
	for (size_t i = 0; i < ranges.nr; i++)
		scnprintf(pieces->names[i], sizeof(*pieces->names),
			  "[anon:%#" PRIx64 "-%#" PRIx64 "]", ranges.bounds[i],
			  ranges.bounds[i + 1]);
	return 0;
}

static int cut_mappings(struct c2c_groups *groups)
{
	struct u64_table by_object = { .nr = 0 };
	struct id_pool mappings = { .nr = 0 };
	struct mapping *mapping;
	int err = find_mappings(groups, &mappings, &by_object);

	id_pool__for_each(&mappings, mapping) {
		if (!err && mapping->users.nr)
			err = mapping__cut(mapping, groups);
	}
	id_pool__exit(&mappings, mapping__release);
	u64_table__exit(&by_object);
	return err;
}

static int piece_key(struct c2c_keys *keys, const struct mem_sample *sample, struct c2c_key *key)
{
	int err = c2c_by_object.key(keys, sample, key);
	const struct pieces *pieces = u64_table__get_ptr(&c2c_keys__groups(keys)->pieces, key->id);
	u64 addr = mem_sample__get(sample, MEM_ADDR), i = 0;

	while (pieces && i + 1 < pieces->ranges.nr && addr >= pieces->ranges.bounds[i + 1])
		i++;
	key->id |= i << PIECE_SHIFT;
	return err;
}

static int describe_piece(struct c2c_groups *groups, const struct mem_sample *first,
			  struct c2c_extent *extent)
{
	const struct pieces *pieces;
	struct c2c_key key;
	size_t i;

	if (c2c_by_object.describe(groups, first, extent) || piece_key(&groups->keys, first, &key))
		return -ENOMEM;

	pieces = u64_table__get_ptr(&groups->pieces, (u32)key.id);
	i = key.id >> PIECE_SHIFT;
	if (pieces) {
		extent->name = pieces->names[i];
		extent->address = pieces->ranges.bounds[i];
		extent->size = pieces->ranges.bounds[i + 1] - extent->address;
	}
	return 0;
}

const struct c2c_group_by c2c_by_piece = {
	.name		= "object",
	.key		= piece_key,
	.describe	= describe_piece,
	.prepare	= cut_mappings,
	.object		= c2c_groups__data,
	.small_size	= 512,
	.has_placement	= true,
};
