// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "c2c/diff/heap.h"
#include "c2c/group-by/grouping.h"
#include "dso.h"
#include "map.h"

bool mem_region__is_heap(const struct mem_region *region)
{
	return region->map && !strcmp(dso__long_name(map__dso(region->map)), "[heap]");
}

/* Fills @starts with where the heap of each process begins, by its PID. */
static int find_heaps(const struct mem_resolver *resolver, struct u64_table *starts)
{
	struct mem_region *region;

	id_pool__for_each(&resolver->regions, region) {
		if (mem_region__is_heap(region) && !u64_table__get(starts, region->pid) &&
		    u64_table__add(starts, region->pid, region->start))
			return -ENOMEM;
	}
	return 0;
}

static int may_be_unnamed_heap(struct c2c_groups *grouping, const struct u64_table *starts,
			       const struct mem_sample *sample)
{
	const struct mem_region *region = mem_sample__region(sample);
	u64 start = u64_table__get(starts, region->pid);
	struct data_ref ref;

	if (start && start != region->start)
		return 0;
	return grouping->by->object(grouping, sample, &ref) ?: ref.object->kind == DATA_ANONYMOUS;
}

int c2c_groups__has_unnamed_heap(struct c2c_groups *grouping, c2c_count_fn count)
{
	const struct mem_log *log = grouping->keys.log;
	struct u64_table starts = { .nr = 0 };
	int ret = find_heaps(log->resolver, &starts);

	mem_log__for_each(log, sample) {
		if (ret)
			break;
		if (count(&mem_sample__source(&sample)->stats))
			ret = may_be_unnamed_heap(grouping, &starts, &sample);
	}
	u64_table__exit(&starts);
	return ret;
}
