// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "c2c/diff/heap.h"
#include "c2c/diff/identity.h"
#include "dso.h"
#include "map.h"

static bool is_named_heap(const struct data_ref *ref)
{
	return ref->object->kind == DATA_NAMED_MAP &&
	       !strcmp(data_object__name(ref->object), C2C_HEAP_NAME);
}

/* A heap keeps its start as it grows. */
static bool is_surely_heap(const struct c2c_heap *heap, const struct mem_sample *sample,
			   const struct data_ref *ref)
{
	return is_named_heap(ref) ||
	       (ref->object->kind == DATA_ANONYMOUS &&
		u64_table__get(&heap->starts, mem_sample__region(sample)->start));
}

static int counts_on_named_heap(struct c2c_groups *grouping, c2c_count_fn count)
{
	struct data_ref ref;

	mem_log__for_each(grouping->keys.log, sample) {
		if (!count(&mem_sample__source(&sample)->stats))
			continue;
		if (grouping->by->object(grouping, &sample, &ref))
			return -ENOMEM;
		if (is_named_heap(&ref))
			return 1;
	}
	return 0;
}

static int survey(struct c2c_identities *ids, int side)
{
	struct c2c_groups *grouping = ids->sides[side].grouping;
	struct c2c_heap *heap = &ids->sides[side].heap;
	const struct mem_log *log = grouping->keys.log;
	struct mem_region *region;

	id_pool__for_each(&log->resolver->regions, region) {
		if (region->map && !strcmp(dso__long_name(map__dso(region->map)), C2C_HEAP_NAME) &&
		    u64_table__add(&heap->starts, region->start, 1))
			return -ENOMEM;
	}

	mem_log__for_each(log, sample) {
		struct c2c_identity *code;
		struct u64_table *users;
		struct data_ref ref;

		if (grouping->by->object(grouping, &sample, &ref))
			return -ENOMEM;

		if (is_surely_heap(heap, &sample, &ref))
			users = &heap->users;
		else if (ref.object->kind == DATA_ANONYMOUS)
			users = &heap->anonymous_users;
		else
			continue;

		code = c2c_identities__code(ids, side, mem_sample__site(&sample));
		if (!code || u64_table__add(users, code->id, 1))
			return -ENOMEM;
	}
	return 0;
}

int c2c_identities__survey_heaps(struct c2c_identities *ids, c2c_count_fn count)
{
	int counts = counts_on_named_heap(ids->sides[C2C_BEFORE].grouping, count) ?:
		     counts_on_named_heap(ids->sides[C2C_AFTER].grouping, count);

	if (counts <= 0)
		return counts;
	return survey(ids, C2C_BEFORE) ?: survey(ids, C2C_AFTER);
}

void c2c_heap__exit(struct c2c_heap *heap)
{
	u64_table__exit(&heap->starts);
	u64_table__exit(&heap->users);
	u64_table__exit(&heap->anonymous_users);
}

int c2c_identities__is_heap(struct c2c_identities *ids, int side, const struct mem_sample *sample,
			    const struct data_ref *ref)
{
	const struct c2c_heap *own = &ids->sides[side].heap, *other = &ids->sides[!side].heap;
	struct c2c_identity *code;

	if (is_surely_heap(own, sample, ref))
		return 1;
	if (ref->object->kind != DATA_ANONYMOUS || !other->users.nr)
		return 0;

	code = c2c_identities__code(ids, side, mem_sample__site(sample));
	if (!code)
		return -ENOMEM;

	/* Code that touches both kinds of memory does not tell which of them this is. */
	return u64_table__get(&other->users, code->id) &&
	       !u64_table__get(&other->anonymous_users, code->id) &&
	       !u64_table__get(&own->users, code->id);
}
