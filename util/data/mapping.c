// SPDX-License-Identifier: GPL-2.0
/* Names an address by the file or other mapping that it is in. It always has an answer. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <linux/perf_event.h>

#include "data/provider.h"
#include "dso.h"
#include "map.h"
#include "mem/resolver.h"
#include "string-ids.h"

struct mappings {
	struct u64_table	by_region;
	struct string_ids	ids;	/* by process and name */
	struct u64_table	by_id;
};

static enum data_kind mapping_kind(const struct mem_region *region)
{
	if (!region->map || region->is_gone)
		return DATA_UNMAPPED;
	if (region->cpumode != PERF_RECORD_MISC_USER ||
	    map__mapping_type(region->map) == MAPPING_TYPE__DSO)
		return DATA_FILE;
	return dso__long_name(map__dso(region->map))[0] == '[' ? DATA_NAMED_MAP : DATA_ANONYMOUS;
}

/* All the maps of a file are one object, and so are the sizes that a heap grows through. */
static struct data_object *findnew_mapping(struct data_names *names, struct mappings *mappings,
					   const struct mem_region *region)
{
	enum data_kind kind = mapping_kind(region);
	struct dso *dso = kind == DATA_UNMAPPED ? NULL : map__dso(region->map);
	pid_t pid = kind != DATA_FILE && region->cpumode == PERF_RECORD_MISC_USER ? region->pid :
										    -1;
	const char *name = dso ? dso__long_name(dso) : "";
	struct data_object *object;
	char range[64];
	u32 id;

	if (kind == DATA_ANONYMOUS) {
		snprintf(range, sizeof(range), "[anon:%#" PRIx64 "-%#" PRIx64 "]",
			 region->start, region->end);
		name = range;
	}

	id = string_ids__getf(&mappings->ids, "%d %d %s", kind, pid, name);
	object = u64_table__get_ptr(&mappings->by_id, id);
	if (object || !id)
		return object;

	object = data_names__new_object(names, &data_mappings, kind, sizeof(*object));
	if (!object || u64_table__set_ptr(&mappings->by_id, id, object))
		return NULL;

	object->pid = pid;
	object->dso = dso;
	object->name = dso ? strdup(kind == DATA_FILE ? dso__short_name(dso) : name) : NULL;
	return object;
}

static int find(struct data_names *names, void *state, const struct data_query *query,
		struct data_ref *ref)
{
	const struct mem_region *region = query->region;
	u64 key = 2 * region->id + region->is_gone;
	struct mappings *mappings = state;

	ref->offset = query->addr - region->start;
	ref->program_addr = region->cpumode == PERF_RECORD_MISC_USER ?
			    query->addr + region->to_offset : ref->offset;
	ref->object = u64_table__get_ptr(&mappings->by_region, key);
	if (ref->object)
		return 1;

	ref->object = findnew_mapping(names, mappings, region);
	if (!ref->object || u64_table__set_ptr(&mappings->by_region, key, ref->object))
		return -ENOMEM;
	return 1;
}

static void mappings__exit(void *state)
{
	struct mappings *mappings = state;

	u64_table__exit(&mappings->by_region);
	u64_table__exit(&mappings->by_id);
	string_ids__exit(&mappings->ids);
}

const struct data_provider data_mappings = {
	.is_mapping	= true,
	.state_size	= sizeof(struct mappings),
	.find		= find,
	.exit		= mappings__exit,
};
