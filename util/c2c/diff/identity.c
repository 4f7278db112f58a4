// SPDX-License-Identifier: GPL-2.0
/*
 * A sample is known by its variable and field, else by its file and offset, else by where
 * it was allocated and its type and field, else by the source or code that touches it. Names
 * leave out the program's file, since the two builds may have two.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>

#include "c2c/diff/identity.h"
#include "c2c/diff/source.h"
#include "c2c/findings.h"
#include "data/symbols.h"
#include "dso.h"
#include "map.h"
#include "symbol.h"

/* Offsets beyond this many in one variable are looked up each time. */
#define MAX_KNOWN_OFFSETS (1 << 16)
/* DWARF is slow, so a function is taken apart only if it has one in so many counted samples. */
#define MIN_DETAILED_PART 200

struct object_fields {
	u32		 string;
	u32		 place;		/* of its allocation */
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
	struct map *map = site->function->map;
	u64 key = 0;

	if (map && dso__has_build_id(map__dso(map)))
		memcpy(&key, dso__bid(map__dso(map))->data, sizeof(key));
	return key;
}

/* Code without a symbol is known by its offset, unless a rebuild may have moved it. */
static u32 code_string(struct c2c_identities *ids, int side, const struct mem_site *site)
{
	struct c2c_identity_side *other = &ids->sides[!side];

	if (site->function->sym)
		return string_ids__getf(&ids->strings, "function %.*s",
					c2c_symbol__plain_length(site->function->sym->name),
					site->function->sym->name);

	if (u64_table__get(&other->code_offsets, site->al_addr) ||
	    (build_key(site) && u64_table__get(&other->builds, build_key(site))))
		return string_ids__getf(&ids->strings, "code %" PRIx64, site->al_addr);

	return string_ids__getf(&ids->strings, "moved code");
}

bool c2c_identities__is_moved(struct c2c_identities *ids, const struct mem_site *site)
{
	u32 before = code_string(ids, C2C_BEFORE, site);

	return before != code_string(ids, C2C_AFTER, site);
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

static int survey_heap(struct c2c_identities *ids, int side)
{
	struct c2c_groups *grouping = ids->sides[side].grouping;
	struct c2c_heap *heap = &ids->sides[side].heap;

	if (c2c_heap__init(heap, grouping->keys.log))
		return -ENOMEM;

	mem_log__for_each(grouping->keys.log, sample) {
		struct c2c_identity *code;
		struct u64_table *users;
		struct data_ref ref;

		if (grouping->by->object(grouping, &sample, &ref))
			return -ENOMEM;

		users = c2c_heap__users(heap, &sample, &ref);
		code = users ? c2c_identities__code(ids, side, mem_sample__site(&sample)) : NULL;
		if (users && (!code || u64_table__add(users, code->id, 1)))
			return -ENOMEM;
	}
	return 0;
}

/* Returns -ENOMEM too. */
static int is_on_heap(struct c2c_identities *ids, int side, const struct mem_sample *sample,
		      const struct data_ref *ref)
{
	const struct c2c_heap *own = &ids->sides[side].heap, *other = &ids->sides[!side].heap;
	struct c2c_identity *code;

	if (c2c_heap__surely_has(own, sample, ref))
		return 1;
	if (ref->object->kind != DATA_ANONYMOUS || !other->users.nr)
		return 0;

	code = c2c_identities__code(ids, side, mem_sample__site(sample));
	return code ? c2c_heap__likely_has(own, other, code->id) : -ENOMEM;
}

static bool by_address(const struct c2c_groups *grouping)
{
	return grouping->by->block_size;
}

static struct object_fields *findnew_object(struct c2c_identities *ids, int side,
					    const struct data_ref *ref)
{
	struct u64_table *objects = &ids->sides[side].objects;
	struct object_fields *object = u64_table__get_ptr(objects, ref->object->id);
	struct data_typing typing;
	s64 place;

	if (object)
		return object;

	object = zalloc(sizeof(*object));
	if (!object || u64_table__set_ptr(objects, ref->object->id, object)) {
		free(object);
		return NULL;
	}

	if (ref->object->kind == DATA_ALLOCATION) {
		place = ids->by_allocation ? c2c_allocation__place(ref->object, &ids->strings) : 0;
		object->place = place;
		return place < 0 ? NULL : object;
	}

	object->string = string_ids__getf(&ids->strings, "data %d %s", ref->object->kind,
					  data_object__identity(ref->object));
	object->has_fields = by_address(ids->sides[side].grouping) &&
			     data_ref__typing(ref, &typing);
	for (; object->has_fields && typing.type->element; typing.type = typing.type->element)
		object->stride = typing.type->element->size;
	return object->string ? object : NULL;
}

static struct c2c_identity *find_field(struct c2c_identities *ids, struct object_fields *object,
				       const struct data_ref *ref)
{
	u64 offset = object->stride ? ref->offset % object->stride : ref->offset;
	struct c2c_identity *identity = u64_table__get_ptr(&object->by_offset, offset);
	struct data_typing typing;
	struct data_field field;

	if (identity || !data_ref__typing(ref, &typing))
		return identity;

	/* Padding changes which elements share a line, so "[3].drops" is known as "[].drops". */
	data_type__field(typing.type, typing.offset, &field);
	data_path__drop_indexes(field.path);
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
	u64 size = grouping->by->block_size(&grouping->keys, sample);

	return (u64)file->string << 42 ^ c2c_keys__block(&grouping->keys, sample, size).id >> 4;
}

/* A block that counts on one side only may have moved, so that one goes by its code. */
static bool counts_on_both_sides(const struct c2c_identities *ids, u64 block)
{
	return u64_table__get(&ids->sides[C2C_BEFORE].file_blocks, block) >=
		C2C_MIN_CHANGE_SAMPLES &&
	       u64_table__get(&ids->sides[C2C_AFTER].file_blocks, block) >= C2C_MIN_CHANGE_SAMPLES;
}

/* The string of a symbol's name, or -ENOMEM. What follows a dot is the compiler's. */
static s64 name_string(struct c2c_identities *ids, int side, const char *name)
{
	struct u64_table *symbols = &ids->sides[side].symbols;
	u32 string = u64_table__get(symbols, ptr_key(name));

	if (string)
		return string;

	string = string_ids__getf(&ids->strings, "symbol %.*s", (int)strcspn(name, "."), name);
	if (!string || u64_table__add(symbols, ptr_key(name), string))
		return -ENOMEM;
	return string;
}

static bool is_detailed(struct c2c_identities *ids, int side, const struct mem_sample *sample)
{
	const struct symbol *sym = mem_sample__site(sample)->function->sym;

	return !sym || u64_table__get(&ids->by_function, name_string(ids, side, sym->name)) *
		       MIN_DETAILED_PART >=
		       ids->sides[C2C_BEFORE].nr_counted + ids->sides[C2C_AFTER].nr_counted;
}

static const struct mem_site *user_site(struct c2c_identities *ids, int side,
					const struct mem_sample *sample)
{
	return is_detailed(ids, side, sample) ?
	       c2c_sample__user_site(sample, ids->sides[side].grouping->names) :
	       mem_sample__site(sample);
}

struct c2c_identity *c2c_identities__function(struct c2c_identities *ids, int side,
					      const struct mem_sample *sample)
{
	return c2c_identities__code(ids, side, user_site(ids, side, sample));
}

static bool has_user_type(const struct mem_sample *sample, const struct data_ref *ref,
			  struct data_typing *typing)
{
	return data_ref__guess_typing(ref, mem_sample__get(sample, MEM_ADDR),
				      mem_sample__site(sample), mem_sample__task(sample), typing) &&
	       typing->type->is_user && typing->type->nr_members && typing->type->name;
}

static struct c2c_identity *find_member(struct c2c_identities *ids, u32 allocation,
					const struct data_typing *typing)
{
	const char *type = typing->type->name;
	struct c2c_identity *identity;
	struct data_field field;

	data_type__field(typing->type, typing->offset, &field);
	data_path__drop_indexes(field.path);
	identity = findnew(ids, string_ids__getf(&ids->strings, "member %u %s%s", allocation, type,
						 field.path));
	if (!identity || identity->field)
		return identity;

	identity->type = string_ids__getf(&ids->strings, "type %u %s", allocation, type);
	identity->type_name = type;
	if (asprintf(&identity->field, "%s%s", type, field.path) < 0)
		identity->field = NULL;
	return identity->type && identity->field ? identity : NULL;
}

/* An instruction finds one field of one type, so its first sample speaks for the others. */
static struct c2c_identity *find_by_source(struct c2c_identities *ids, int side, u32 allocation,
					   const struct mem_sample *sample,
					   const struct data_ref *ref)
{
	struct c2c_identity_side *own = &ids->sides[side];
	struct data_names *names = own->grouping->names;
	const struct mem_site *site = user_site(ids, side, sample);
	u64 key = (u64)allocation << 32 | site->id;
	struct c2c_identity *identity = u64_table__get_ptr(&own->places, key);
	struct data_typing typing;
	bool is_hot;
	s64 place;

	if (identity)
		return identity;

	is_hot = is_detailed(ids, side, sample);
	place = is_hot ? c2c_site__place(site, names, &ids->strings) : 0;
	if (place < 0)
		return NULL;

	if (is_hot && by_address(own->grouping) && has_user_type(sample, ref, &typing))
		identity = find_member(ids, allocation, &typing);
	else if (allocation)
		identity = findnew(ids, string_ids__getf(&ids->strings, "new %u", allocation));
	else
		identity = place ? findnew(ids, place) : c2c_identities__code(ids, side, site);
	if (!identity || u64_table__set_ptr(&own->places, key, identity))
		return NULL;

	if (is_hot && !identity->source) {
		identity->site = site;
		identity->source = data_sources__find(&names->sources, site);
		identity->place = place;
	}
	return identity;
}

static struct c2c_identity *findnew_heap(struct c2c_identities *ids)
{
	if (!ids->heap)
		ids->heap = findnew(ids, string_ids__getf(&ids->strings, "heap"));
	return ids->heap;
}

static struct c2c_identity *find_data(struct c2c_identities *ids, int side,
				      const struct mem_sample *sample, const struct data_ref *ref)
{
	struct c2c_groups *grouping = ids->sides[side].grouping;
	enum data_kind kind = ref->object->kind;
	struct object_fields *object = findnew_object(ids, side, ref);
	struct c2c_identity *identity;
	int is_heap;
	u64 block;

	if (!object)
		return NULL;

	/* The name of a site has its line, which an edit moves. */
	if (grouping->by->kind && grouping->by != &c2c_by_site) {
		const char *name = grouping->by->kind(grouping, sample, ref);

		if (name) {
			identity = findnew(ids, string_ids__getf(&ids->strings, "kind %s", name));
			if (identity)
				identity->name = name;
			return identity;
		}
	}

	if (kind == DATA_VARIABLE) {
		identity = object->has_fields ? find_field(ids, object, ref) :
						findnew(ids, object->string);
		if (identity)
			identity->variable = object->string;
		return identity;
	}

	is_heap = by_address(grouping) ? 0 : is_on_heap(ids, side, sample, ref);
	if (is_heap)
		return is_heap < 0 ? NULL : findnew_heap(ids);

	if (!by_address(grouping) && (kind == DATA_FILE || kind == DATA_NAMED_MAP))
		return findnew(ids, object->string);

	if (by_address(grouping) && is_data_file(ref)) {
		block = file_block(grouping, object, sample);
		if (counts_on_both_sides(ids, block))
			return findnew(ids,
				       string_ids__getf(&ids->strings, "block %" PRIx64, block));
	}
	return find_by_source(ids, side, object->place, sample, ref);
}

static const struct data_symbol *find_symbol(struct c2c_groups *grouping,
					     const struct mem_sample *sample,
					     const struct data_ref *ref,
					     const struct data_image **image)
{
	struct map *map = mem_sample__region(sample)->anchor;

	*image = NULL;
	if (ref->object->kind == DATA_VARIABLE && ref->program && map)
		*image = data_files__image(&grouping->names->files, map);
	return *image ? data_image__symbol(*image, ref->program_addr) : NULL;
}

struct c2c_identity *c2c_identities__find(struct c2c_identities *ids, int side,
					  const struct mem_sample *sample)
{
	struct c2c_groups *grouping = ids->sides[side].grouping;
	struct c2c_identity *identity;
	struct data_ref ref;

	if (!grouping->by->object) {
		identity = c2c_identities__code(ids, side, mem_sample__site(sample));
		if (identity)
			identity->name = mem_site__symbol(identity->site);
		return identity;
	}

	if (grouping->by->object(grouping, sample, &ref))
		return NULL;

	identity = find_data(ids, side, sample, &ref);

	/* Code touches many mappings. It is named for the first in which it counted. */
	if (identity && !identity->estimate[C2C_BEFORE].samples &&
	    !identity->estimate[C2C_AFTER].samples && identity->data.object != ref.object) {
		const char *kind = grouping->by->kind ? grouping->by->kind(grouping, sample, &ref) :
							NULL;

		identity->name = identity == ids->heap ? C2C_HEAP_NAME :
							 kind ?: data_object__name(ref.object);
		identity->data = ref;
		identity->symbol = find_symbol(grouping, sample, &ref, &identity->image);
	}
	return identity;
}

/*
 * The string of the symbol that a sample goes by: its variable's, or else its function's.
 * Returns 0 if no symbol tells whether it matters, or -ENOMEM.
 */
static s64 symbol_string(struct c2c_identities *ids, int side, const struct mem_sample *sample)
{
	struct c2c_identity_side *own = &ids->sides[side];
	const struct mem_function *function = mem_sample__site(sample)->function;
	const struct data_symbol *symbol;
	const struct data_image *image;
	struct data_ref ref;
	const char *name;
	int is_heap;

	if (!by_address(own->grouping) && own->grouping->by != &c2c_by_object)
		return 0;
	if (c2c_groups__data(own->grouping, sample, &ref))
		return -ENOMEM;

	is_heap = by_address(own->grouping) ? 0 : is_on_heap(ids, side, sample, &ref);
	if (is_heap)
		return is_heap < 0 ? is_heap : 0;

	symbol = find_symbol(own->grouping, sample, &ref, &image);
	if (symbol)
		name = symbol->name;
	else if (ref.object->kind == DATA_ANONYMOUS ||
		 (ref.object->kind == DATA_NAMED_MAP && by_address(own->grouping)))
		name = function->sym ? function->sym->name : NULL;
	else
		name = NULL;

	return name ? name_string(ids, side, name) : 0;
}

int c2c_identities__may_count(struct c2c_identities *ids, int side, const struct mem_sample *sample)
{
	s64 string = symbol_string(ids, side, sample);

	return string < 0 ? (int)string : !string || u64_table__get(&ids->counted, string);
}

/* A stripped library of the system's is the same on both sides, and hinders no match. */
static bool is_bare(struct c2c_groups *grouping, const struct mem_site *site)
{
	struct map *map = site->function->map;

	if (site->function->sym || !map || map__mapping_type(map) != MAPPING_TYPE__DSO ||
	    site->function->level != '.')
		return false;
	return !strstr(mem_site__dso(site) ?: "", ".so") ||
	       !data_files__code(&grouping->names->files, site).image;
}

static int survey_counted(struct c2c_identities *ids, int side, const struct mem_sample *sample)
{
	struct c2c_identity_side *own = &ids->sides[side];
	const struct symbol *sym = mem_sample__site(sample)->function->sym;
	s64 function = sym ? name_string(ids, side, sym->name) : 0;
	s64 string = symbol_string(ids, side, sample);

	if (function < 0 || u64_table__add(&ids->by_function, function, 1))
		return -ENOMEM;

	own->nr_counted++;
	if (is_bare(own->grouping, mem_sample__site(sample))) {
		own->nr_bare++;
		own->bare_file = mem_site__dso(mem_sample__site(sample));
	}
	return string <= 0 ? string : u64_table__add(&ids->counted, string, 1);
}

static int note_misses(struct c2c_identity_side *own, const struct c2c_findings *findings)
{
	const struct c2c_finding *finding;
	const struct mem_site *site;

	id_pool__for_each(&findings->all, finding) {
		for (const struct c2c_miss *miss = finding->miss; miss; miss = miss->next) {
			id_pool__for_each(&own->grouping->keys.log->resolver->sites, site) {
				if (c2c_stream__has_in_loop(miss->stream, site) &&
				    c2c_stream__neighbour(miss->stream, site) &&
				    u64_table__set_ptr(&own->misses, site->id, finding))
					return -ENOMEM;
			}
		}
	}
	return 0;
}

const struct c2c_finding *c2c_identities__miss(const struct c2c_identities *ids, int side,
					       const struct mem_sample *sample)
{
	return ids->sides[side].misses.nr && c2c_sample__may_miss(sample) ?
	       u64_table__get_ptr(&ids->sides[side].misses, mem_sample__get(sample, MEM_SITE)) :
	       NULL;
}

static int survey(struct c2c_identities *ids, int side, c2c_count_fn count)
{
	struct c2c_identity_side *own = &ids->sides[side];
	const struct mem_log *log = own->grouping->keys.log;
	struct object_fields *file;
	struct mem_site *site;
	struct data_ref ref;

	id_pool__for_each(&log->resolver->sites, site) {
		if (!site->function->sym && (u64_table__add(&own->code_offsets, site->al_addr, 1) ||
				   u64_table__add(&own->builds, build_key(site), 1)))
			return -ENOMEM;
	}

	mem_log__for_each(log, sample) {
		if (!count(&mem_sample__source(&sample)->stats) &&
		    !c2c_identities__miss(ids, side, &sample))
			continue;
		if (survey_counted(ids, side, &sample))
			return -ENOMEM;

		if (!by_address(own->grouping) || !mem_sample__region(&sample)->to_offset)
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
			 c2c_count_fn count, const struct c2c_findings * const *findings)
{
	int counts, err = 0;

	memset(ids, 0, sizeof(*ids));
	ids->sides[C2C_BEFORE].grouping = groupings[C2C_BEFORE];
	ids->sides[C2C_AFTER].grouping = groupings[C2C_AFTER];
	ids->by_allocation = groupings[C2C_BEFORE]->names->rec->heap.recorded &&
			     groupings[C2C_AFTER]->names->rec->heap.recorded;

	for (int side = 0; findings && side < C2C_NR_SIDES; side++)
		err = err ?: note_misses(&ids->sides[side], findings[side]);
	err = err ?: survey(ids, C2C_BEFORE, count) ?: survey(ids, C2C_AFTER, count);
	if (err || by_address(groupings[C2C_BEFORE]) || !groupings[C2C_BEFORE]->by->object)
		return err;

	/* Both heaps stay empty unless a sample on a named one counts. */
	counts = c2c_heap__is_counted(groupings[C2C_BEFORE], count) ?:
		 c2c_heap__is_counted(groupings[C2C_AFTER], count);
	return counts <= 0 ? counts : survey_heap(ids, C2C_BEFORE) ?: survey_heap(ids, C2C_AFTER);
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
		u64_table__exit(&side->places);
		u64_table__exit(&side->misses);
		u64_table__exit(&side->symbols);
		u64_table__exit(&side->file_blocks);
		u64_table__exit(&side->code_offsets);
		u64_table__exit(&side->builds);
		c2c_heap__exit(&side->heap);
	}
	string_ids__exit(&ids->strings);
	u64_table__exit(&ids->by_string);
	u64_table__exit(&ids->counted);
	u64_table__exit(&ids->by_function);
	id_pool__exit(&ids->all, identity__release);
}
