// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "data/provider.h"
#include "dso.h"
#include "mem/recording.h"

/* The mapping is the answer of last resort. Of the others, the first to know is taken. */
static const struct data_provider * const providers[] = {
	&data_mappings, &data_variables, &data_kernel_symbols, &data_stacks, &data_allocations,
	&data_kernel_parts,
};

void *data_names__new_object(struct data_names *names, const struct data_provider *provider,
			     enum data_kind kind, size_t size)
{
	struct data_object *object = id_pool__new(&names->objects, size);

	if (object)
		*object = (struct data_object) {
			names, provider, kind, names->objects.nr - 1, .pid = -1,
		};
	return object;
}

static void object__release(void *item)
{
	struct data_object *object = item;

	free(object->name);
}

static int ask(struct data_names *names, size_t i, const struct data_query *query,
	       struct data_ref *ref)
{
	BUILD_BUG_ON(ARRAY_SIZE(providers) > DATA_MAX_PROVIDERS);

	if (unlikely(!names->states[i]))
		names->states[i] = zalloc(providers[i]->state_size);
	return names->states[i] ? providers[i]->find(names, names->states[i], query, ref) : -ENOMEM;
}

static int find(struct data_names *names, const struct data_query *query, struct data_ref *ref,
		bool only_mappings)
{
	int ret;

	*ref = (struct data_ref) { .object = NULL };
	ret = ask(names, 0, query, ref) < 0 ? -ENOMEM : 0;
	for (size_t i = 1; !ret && i < ARRAY_SIZE(providers); i++) {
		if (!only_mappings || providers[i]->is_mapping)
			ret = ask(names, i, query, ref);
	}
	return min(ret, 0);
}

int data_names__find_mapping(struct data_names *names, const struct data_query *query,
			     struct data_ref *ref)
{
	return find(names, query, ref, true);
}

int data_names__find(struct data_names *names, const struct data_query *query, struct data_ref *ref)
{
	return find(names, query, ref, false);
}

const char *data_object__name(struct data_object *object)
{
	if (!object->name && object->provider->name)
		object->name = object->provider->name(object);
	return object->name;
}

const char *data_object__identity(struct data_object *object)
{
	return object->identity ?: data_object__name(object) ?: "";
}

bool data_ref__typing(const struct data_ref *ref, struct data_typing *typing)
{
	struct data_object *object = ref->object;

	*typing = (struct data_typing) {
		.type	= object->provider->type ? object->provider->type(object) : NULL,
		.offset	= ref->offset,
	};
	typing->variable = typing->type ? data_object__name(object) : NULL;
	return typing->type;
}

/* As the code that allocated the block took it, unless the instruction has another struct. */
static bool type_by_allocation(const struct data_ref *ref, u64 addr, const struct data_hint *hint,
			       struct data_typing *typing)
{
	const struct data_type *type = ref->object->allocated_as;
	bool is_array = type && !data_type__is_endless(type) && type->size < ref->object->size;

	if (!type)
		return false;

	*typing = (struct data_typing) {
		.type		= type,
		.offset		= is_array ? ref->offset % type->size : ref->offset,
		.has_index	= is_array,
		.index		= ref->offset / type->size,
	};
	if (!data_typing__fits(typing, addr, hint ? hint->width : 0))
		return false;
	if (!hint || !hint->typing.type->is_user)
		return true;

	return hint->typing.is_rough ?
		       data_type__find(type, typing->offset, hint->typing.type) >= 0 :
		       data_type__contains(type, typing->offset, hint->typing.type,
					   hint->typing.offset);
}

/* The block tells the index only if the owner is known to point to its start. */
static void index_by_allocation(const struct data_ref *ref, struct data_typing *typing)
{
	const struct data_object *object = ref->object;
	const struct data_type *type = typing->type;

	if (!object->allocation || typing->has_index || typing->is_rough ||
	    typing->owner->hold == DATA_HOLDS_ONE || ref->offset % type->size != typing->offset)
		return;

	/* new[] puts a count before elements that have a destructor. */
	if (typing->owner == object->given_to ||
	    (typing->owner->hold == DATA_HOLDS_BLOCK && object->allocation->by != MEM_BY_MMAP &&
	     !(object->size % type->size) && (type->role || !type->nr_members))) {
		typing->has_index = true;
		typing->index = ref->offset / type->size;
	}
}

bool data_ref__guess_typing(const struct data_ref *ref, u64 addr, const struct mem_site *site,
			    const struct mem_task *task, struct data_typing *typing)
{
	struct data_object *object = ref->object;
	const struct data_hint *hint = data_hints__find(&object->names->hints, site, task);
	bool hint_fits = hint && data_typing__fits(&hint->typing, addr, hint->width);

	if (object->allocation && !object->is_typed) {
		object->is_typed = true;
		data_object__find_type(object);
		object->is_counted = data_object__is_counted(object);
	}

	if (type_by_allocation(ref, addr, hint, typing) &&
	    (!hint_fits || !hint->typing.owner || data_typing__is_users(typing))) {
		if (!typing->has_index)
			data_typing__unwrap(typing);
		return true;
	}

	typing->type = NULL;
	if (!hint_fits)
		return false;

	*typing = hint->typing;
	if (typing->owner) {
		index_by_allocation(ref, typing);
		return true;
	}

	data_typing__unwrap(typing);
	if (object->allocation && !typing->variable &&
	    !data_typing__place(typing, ref->offset, object->size))
		typing->type = NULL;

	/* Anything else may as well be a member of what the block holds. */
	typing->has_index &= typing->type && typing->type->is_user && !object->is_counted &&
			     !object->allocated_as;
	return typing->type;
}

char *data_ref__name(const struct data_ref *ref, const struct data_typing *typing)
{
	char *name = typing && typing->type ? data_typing__name(typing) : NULL;
	const char *base = data_object__name(ref->object);
	u64 offset = ref->program_addr;

	if (name)
		return name;

	if (ref->object->kind <= DATA_ALLOCATION)
		offset = ref->offset;
	else if (ref->program)
		base = dso__short_name(ref->program);
	else if (ref->object->kind != DATA_FILE)
		return base ? strdup(base) : NULL;

	return base && asprintf(&name, "%s+0x%" PRIx64, base, offset) >= 0 ? name : NULL;
}

void data_names__init(struct data_names *names, struct mem_recording *rec)
{
	*names = (struct data_names) {
		.rec		= rec,
		.sources.files	= &names->files,
		.hints.files	= &names->files,
		.hints.code	= &rec->code,
	};
}

void data_names__exit(struct data_names *names)
{
	id_pool__exit(&names->objects, object__release);
	for (size_t i = 0; i < ARRAY_SIZE(providers); i++) {
		if (names->states[i] && providers[i]->exit)
			providers[i]->exit(names->states[i]);
		zfree(&names->states[i]);
	}
	data_hints__exit(&names->hints);
	data_sources__exit(&names->sources);
	data_files__exit(&names->files);
}
