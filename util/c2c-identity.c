// SPDX-License-Identifier: GPL-2.0
/*
 * A sample is known by its variable and field, else by its file and offset, else by
 * its code. Names leave out the program's file, since the two builds may have two.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>

#include "c2c-identity.h"
#include "dso.h"
#include "map.h"
#include "symbol.h"

/* Offsets beyond this many in one variable are looked up each time. */
#define MAX_KNOWN_OFFSETS (1 << 16)

struct object_fields {
	u32		 string;
	bool		 has_fields;
	u64		 stride;
	struct u64_table by_offset;
};

static struct c2c_identity *findnew(struct c2c_identities *ids, u32 string)
{
	struct c2c_identity *identity = u64_table__get_ptr(&ids->by_string, string);

	if (identity || !string)
		return identity;

	identity = id_pool__new(&ids->all, sizeof(*identity));
	if (!identity || u64_table__set_ptr(&ids->by_string, string, identity))
		return NULL;

	identity->id = ids->all.nr;
	return identity;
}

static void identity__release(void *item)
{
	struct c2c_identity *identity = item;

	free(identity->field);
}

static u64 build_key(const struct mem_site *site)
{
	u64 key = 0;

	if (site->map && dso__has_build_id(map__dso(site->map)))
		memcpy(&key, dso__bid(map__dso(site->map))->data, sizeof(key));
	return key;
}

/* Code without a symbol is known by its offset, unless a rebuild may have moved it. */
static u32 code_string(struct c2c_identities *ids, int side, const struct mem_site *site)
{
	struct c2c_identity_side *other = &ids->sides[!side];

	if (site->sym)
		return string_ids__getf(&ids->strings, "function %s", site->sym->name);

	if (u64_table__get(&other->code_offsets, site->al_addr) ||
	    (build_key(site) && u64_table__get(&other->builds, build_key(site))))
		return string_ids__getf(&ids->strings, "code %" PRIx64, site->al_addr);

	return string_ids__getf(&ids->strings, "moved code");
}

struct c2c_identity *c2c_identities__code(struct c2c_identities *ids, int side,
					  const struct mem_site *site)
{
	struct c2c_identity *identity = u64_table__get_ptr(&ids->sides[side].codes, site->id);

	if (identity)
		return identity;

	identity = findnew(ids, code_string(ids, side, site));
	if (!identity || u64_table__set_ptr(&ids->sides[side].codes, site->id, identity))
		return NULL;

	identity->site = identity->site ?: site;
	return identity;
}

static bool by_address(const struct c2c_groups *grouping)
{
	return grouping->by == C2C_BY_LINE || grouping->by == C2C_BY_PAGE;
}

static struct object_fields *findnew_object(struct c2c_identities *ids, int side,
					    const struct data_ref *ref)
{
	struct u64_table *objects = &ids->sides[side].objects;
	struct object_fields *object = u64_table__get_ptr(objects, ref->object->id);
	const char *name;
	struct data_field field;

	if (object)
		return object;

	object = zalloc(sizeof(*object));
	if (!object || u64_table__set_ptr(objects, ref->object->id, object)) {
		free(object);
		return NULL;
	}

	name = ref->object->kind == DATA_FILE ? dso__short_name(ref->object->dso) :
						data_object__name(ref->object);
	object->string = string_ids__getf(&ids->strings, "data %d %s",
					  ref->object->kind, name ?: "");
	object->has_fields = by_address(ids->sides[side].grouping) && data_ref__field(ref, &field);
	object->stride = object->has_fields ? field.stride : 0;
	return object->string ? object : NULL;
}

/* Padding changes which elements share a line, so "[3].drops" is known as "[].drops". */
static void drop_indexes(char *path)
{
	char *out = path;

	while (*path) {
		*out++ = *path;
		path += *path == '[' ? strcspn(path, "]") : 1;
	}
	*out = '\0';
}

static struct c2c_identity *find_field(struct c2c_identities *ids, struct object_fields *object,
				       const struct data_ref *ref)
{
	u64 offset = object->stride ? ref->offset % object->stride : ref->offset;
	struct c2c_identity *identity = u64_table__get_ptr(&object->by_offset, offset);
	struct data_field field;

	if (identity || !data_ref__field(ref, &field))
		return identity;

	drop_indexes(field.path);
	identity = findnew(ids, string_ids__getf(&ids->strings, "field %u %s", object->string,
						 field.path));
	if (!identity || (!identity->field && asprintf(&identity->field, "%s%s",
						       data_object__name(ref->object),
						       field.path) < 0))
		return NULL;

	if (object->by_offset.nr < MAX_KNOWN_OFFSETS &&
	    u64_table__set_ptr(&object->by_offset, offset, identity))
		return NULL;
	return identity;
}

static bool is_data_file(const struct data_ref *ref)
{
	return ref->object->kind == DATA_FILE && !ref->program;
}

/* The file in the upper bits, and the line or page of it in the lower. */
static u64 file_block(const struct c2c_groups *grouping, const struct object_fields *file,
		      const struct mem_sample *sample)
{
	u64 size = grouping->by == C2C_BY_PAGE ? mem_sample__page_size(sample) :
						 grouping->keys.line_size;

	return (u64)file->string << 42 ^ c2c_keys__block(&grouping->keys, sample, size).id >> 4;
}

/* A block that counts on one side only may have moved, so that one goes by its code. */
static bool counts_on_both_sides(const struct c2c_identities *ids, u64 block)
{
	return u64_table__get(&ids->sides[C2C_BEFORE].file_blocks, block) >=
		C2C_MIN_CHANGE_SAMPLES &&
	       u64_table__get(&ids->sides[C2C_AFTER].file_blocks, block) >= C2C_MIN_CHANGE_SAMPLES;
}

static struct c2c_identity *find_data(struct c2c_identities *ids, int side,
				      const struct mem_sample *sample, const struct data_ref *ref)
{
	struct c2c_groups *grouping = ids->sides[side].grouping;
	enum data_kind kind = ref->object->kind;
	struct object_fields *object = findnew_object(ids, side, ref);
	struct c2c_identity *identity;
	u64 block;

	if (!object)
		return NULL;

	if (kind == DATA_VARIABLE) {
		identity = object->has_fields ? find_field(ids, object, ref) :
						findnew(ids, object->string);
		if (identity)
			identity->variable = object->string;
		return identity;
	}

	if (!by_address(grouping) && (kind == DATA_FILE || kind == DATA_NAMED_MAP))
		return findnew(ids, object->string);

	if (by_address(grouping) && is_data_file(ref)) {
		block = file_block(grouping, object, sample);
		if (counts_on_both_sides(ids, block))
			return findnew(ids,
				       string_ids__getf(&ids->strings, "block %" PRIx64, block));
	}
	return c2c_identities__code(ids, side, mem_sample__site(sample));
}

struct c2c_identity *c2c_identities__find(struct c2c_identities *ids, int side,
					  const struct mem_sample *sample)
{
	struct c2c_groups *grouping = ids->sides[side].grouping;
	struct c2c_identity *identity;
	struct data_ref ref;

	if (grouping->by == C2C_BY_FUNCTION) {
		identity = c2c_identities__code(ids, side, mem_sample__site(sample));
		if (identity)
			identity->name = mem_site__symbol(identity->site);
		return identity;
	}

	if (grouping->by == C2C_BY_MAP ? c2c_groups__mapping(grouping, sample, &ref) :
					 c2c_groups__data(grouping, sample, &ref))
		return NULL;

	identity = find_data(ids, side, sample, &ref);

	/* Code touches many mappings. It is named for the first in which it counted. */
	if (identity && !identity->estimate[C2C_BEFORE].samples &&
	    !identity->estimate[C2C_AFTER].samples)
		identity->name = data_object__name(ref.object);
	return identity;
}

static int survey(struct c2c_identities *ids, int side, c2c_count_fn count)
{
	struct c2c_identity_side *own = &ids->sides[side];
	const struct mem_log *log = own->grouping->keys.log;
	struct object_fields *file;
	struct mem_site *site;
	struct data_ref ref;

	id_pool__for_each(&log->rec.resolver.sites, site) {
		if (!site->sym && (u64_table__add(&own->code_offsets, site->al_addr, 1) ||
				   u64_table__add(&own->builds, build_key(site), 1)))
			return -ENOMEM;
	}

	if (!by_address(own->grouping))
		return 0;

	mem_log__for_each(log, sample) {
		if (!mem_sample__region(&sample)->to_offset ||
		    !count(&mem_sample__source(&sample)->stats))
			continue;
		if (c2c_groups__data(own->grouping, &sample, &ref))
			return -ENOMEM;
		if (!is_data_file(&ref))
			continue;

		file = findnew_object(ids, side, &ref);
		if (!file ||
		    u64_table__add(&own->file_blocks, file_block(own->grouping, file, &sample), 1))
			return -ENOMEM;
	}
	return 0;
}

int c2c_identities__init(struct c2c_identities *ids, struct c2c_groups *groupings[C2C_NR_SIDES],
			 c2c_count_fn count)
{
	memset(ids, 0, sizeof(*ids));
	ids->sides[C2C_BEFORE].grouping = groupings[C2C_BEFORE];
	ids->sides[C2C_AFTER].grouping = groupings[C2C_AFTER];
	return survey(ids, C2C_BEFORE, count) ?: survey(ids, C2C_AFTER, count);
}

void c2c_identities__exit(struct c2c_identities *ids)
{
	for (int i = 0; i < C2C_NR_SIDES; i++) {
		struct c2c_identity_side *side = &ids->sides[i];
		struct u64_slot *slot;

		u64_table__for_each(&side->objects, slot) {
			struct object_fields *fields = (void *)(uintptr_t)slot->value;

			u64_table__exit(&fields->by_offset);
		}
		u64_table__free_values(&side->objects);
		u64_table__exit(&side->codes);
		u64_table__exit(&side->file_blocks);
		u64_table__exit(&side->code_offsets);
		u64_table__exit(&side->builds);
	}
	string_ids__exit(&ids->strings);
	u64_table__exit(&ids->by_string);
	id_pool__exit(&ids->all, identity__release);
}
