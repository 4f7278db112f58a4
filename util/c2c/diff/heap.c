// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "c2c/diff/heap.h"
#include "c2c/group-by/grouping.h"
#include "dso.h"
#include "map.h"

static bool is_named_heap(const struct data_ref *ref)
{
	return ref->object->kind == DATA_NAMED_MAP &&
	       !strcmp(data_object__name(ref->object), C2C_HEAP_NAME);
}

/* A heap keeps its start as it grows. */
bool c2c_heap__surely_has(const struct c2c_heap *heap, const struct mem_sample *sample,
			  const struct data_ref *ref)
{
	return is_named_heap(ref) ||
	       (ref->object->kind == DATA_ANONYMOUS &&
		u64_table__get(&heap->starts, mem_sample__region(sample)->start));
}

int c2c_heap__is_counted(struct c2c_groups *grouping, c2c_count_fn count)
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

int c2c_heap__init(struct c2c_heap *heap, const struct mem_log *log)
{
	struct mem_region *region;

	id_pool__for_each(&log->resolver->regions, region) {
		if (region->map && !strcmp(dso__long_name(map__dso(region->map)), C2C_HEAP_NAME) &&
		    u64_table__add(&heap->starts, region->start, 1))
			return -ENOMEM;
	}
	return 0;
}

struct u64_table *c2c_heap__users(struct c2c_heap *heap, const struct mem_sample *sample,
				  const struct data_ref *ref)
{
	if (c2c_heap__surely_has(heap, sample, ref))
		return &heap->users;
	return ref->object->kind == DATA_ANONYMOUS ? &heap->anonymous_users : NULL;
}

void c2c_heap__exit(struct c2c_heap *heap)
{
	u64_table__exit(&heap->starts);
	u64_table__exit(&heap->users);
	u64_table__exit(&heap->anonymous_users);
}

bool c2c_heap__likely_has(const struct c2c_heap *heap, const struct c2c_heap *other, u32 code)
{
	/* Code that touches both kinds of memory does not tell which of them this is. */
	return u64_table__get(&other->users, code) &&
	       !u64_table__get(&other->anonymous_users, code) &&
	       !u64_table__get(&heap->users, code);
}
