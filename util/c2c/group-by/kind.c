// SPDX-License-Identifier: GPL-2.0
/* --group-by site and type, each of which takes many objects as one. The rest stay objects. */
#include <errno.h>
#include <stdlib.h>

#include "c2c/group-by/grouping.h"

/* Keys below this are the IDs of objects. */
#define FIRST_KIND (1ULL << 32)

static int kind_key(struct c2c_keys *keys, const struct mem_sample *sample, struct c2c_key *key)
{
	struct c2c_groups *groups = c2c_keys__groups(keys);
	struct data_ref ref;
	const char *kind;
	u64 id;

	if (c2c_groups__data(groups, sample, &ref))
		return -ENOMEM;

	kind = groups->by->kind(groups, sample, &ref);
	id = kind ? u64_table__get(&groups->kinds_by_pointer, ptr_key(kind)) : 0;
	if (kind && !id) {
		id = string_ids__getf(&groups->kinds, "%s", kind);
		if (!id || u64_table__add(&groups->kinds_by_pointer, ptr_key(kind), id))
			return -ENOMEM;
	}

	*key = (struct c2c_key) { .id = kind ? FIRST_KIND + id : ref.object->id };
	if (!kind && mem_sample__is_lost(sample))
		key->id = C2C_NO_GROUP;
	return 0;
}

static int describe_kind(struct c2c_groups *groups, const struct mem_sample *first,
			 struct c2c_extent *extent)
{
	struct data_ref ref;
	const char *kind;

	if (c2c_by_object.describe(groups, first, extent) || c2c_groups__data(groups, first, &ref))
		return -ENOMEM;

	kind = groups->by->kind(groups, first, &ref);
	if (kind)
		*extent = (struct c2c_extent) {
			mem_sample__get(first, MEM_ADDR), .pid = -1, .name = kind,
		};
	return 0;
}

static const char *site_of(struct c2c_groups *groups __maybe_unused,
			   const struct mem_sample *sample __maybe_unused,
			   const struct data_ref *ref)
{
	return data_object__allocated_at(ref->object);
}

const struct c2c_group_by c2c_by_site = {
	.name		= "site",
	.key		= kind_key,
	.describe	= describe_kind,
	.object		= c2c_groups__data,
	.kind		= site_of,
	.has_placement	= true,
};

/* The largest struct that an instruction has found in a line. */
struct guess {
	const struct data_type	*type;
	u64			 start;
};

static u64 line_of(const struct c2c_groups *groups, const struct mem_sample *sample)
{
	struct c2c_key key = c2c_keys__block(&groups->keys, sample, groups->keys.line_size);

	return key.id + key.space * GOLDEN_RATIO_64;
}

static bool guess_typing(const struct mem_sample *sample, const struct data_ref *ref,
			 struct data_typing *typing)
{
	typing->type = NULL;
	return mem_sample__has_instruction(sample) &&
	       data_ref__guess_typing(ref, mem_sample__get(sample, MEM_ADDR),
				      mem_sample__site(sample), mem_sample__task(sample), typing);
}

/* A lock in a struct is touched by code that knows only the lock. */
static int guess_lines(struct c2c_groups *groups)
{
	mem_log__for_each(groups->keys.log, sample) {
		struct data_typing typing;
		struct data_ref ref;
		struct guess *guess;

		if (c2c_groups__data(groups, &sample, &ref))
			return -ENOMEM;
		if (ref.object->kind == DATA_VARIABLE || !guess_typing(&sample, &ref, &typing) ||
		    !typing.type->is_user || typing.is_rough)
			continue;

		guess = u64_table__get_ptr(&groups->guesses, line_of(groups, &sample));
		if (guess && guess->type->size >= typing.type->size)
			continue;

		guess = guess ?: malloc(sizeof(*guess));
		if (!guess || u64_table__set_ptr(&groups->guesses, line_of(groups, &sample), guess))
			return -ENOMEM;
		*guess = (struct guess) {
			typing.type, mem_sample__get(&sample, MEM_ADDR) - typing.offset,
		};
	}
	return 0;
}

static const char *type_of(struct c2c_groups *groups, const struct mem_sample *sample,
			   const struct data_ref *ref)
{
	const struct guess *guess = u64_table__get_ptr(&groups->guesses, line_of(groups, sample));
	u64 offset = guess ? mem_sample__get(sample, MEM_ADDR) - guess->start : 0;
	struct data_typing typing;

	if (data_ref__typing(ref, &typing) || ref->object->kind == DATA_VARIABLE)
		return data_typing__type_name(&typing);

	guess_typing(sample, ref, &typing);
	if (guess && offset < guess->type->size &&
	    (!typing.type || data_type__contains(guess->type, offset, typing.type, typing.offset)))
		return guess->type->name;
	return data_typing__type_name(&typing);
}

const struct c2c_group_by c2c_by_type = {
	.name		= "type",
	.key		= kind_key,
	.describe	= describe_kind,
	.prepare	= guess_lines,
	.object		= c2c_groups__data,
	.kind		= type_of,
	.needs_no_address = true,
};
