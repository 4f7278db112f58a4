// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "c2c/naming.h"
#include "c2c/sharing/subject.h"

/* Any further fields or instructions count as the last of these. */
#define MAX_ITEMS 64

/* A line goes by what is written there, which is the cause. */
static const struct c2c_access *leading_access(const struct c2c_group *group)
{
	const struct c2c_access *access, *best = group->main;

	id_pool__for_each(&group->accesses, access) {
		if ((access->data.object->kind <= DATA_ALLOCATION ||
		     best->data.object->kind > DATA_ALLOCATION) &&
		    c2c_stats__writes(&access->tally->stats) >
		    c2c_stats__writes(&best->tally->stats))
			best = access;
	}
	return best;
}

/* The name of the access's field, if its type is known and not just its offset. */
static const char *field_of(const struct c2c_access *access)
{
	return access->typing.type && access->field && access->field[0] != '[' ?
	       access->field : NULL;
}

/* A library's lock or count is known by the user's struct beside it, if there is one. */
static const char *type_of(const struct c2c_group *group, const struct c2c_access *leading)
{
	const struct c2c_access *access, *best = NULL;

	if (data_typing__is_users(&leading->typing))
		return data_typing__type_name(&leading->typing);

	id_pool__for_each(&group->accesses, access) {
		if (access->data.object == leading->data.object && !leading->typing.variable &&
		    !leading->typing.owner && data_typing__is_users(&access->typing) &&
		    (!best || access->rank < best->rank))
			best = access;
	}
	return best ? data_typing__type_name(&best->typing) : group->type;
}

static u32 subject_id(struct c2c_subjects *subjects, const struct c2c_line *line,
		      const struct c2c_access *access, struct c2c_model *model)
{
	struct data_object *object = access->data.object;
	const char *field = field_of(access), *index = field ? strchr(field, '[') : NULL;
	u64 size = line->group->extent.size, within = 0;
	u32 variable = object->kind == DATA_VARIABLE ? object->id + 1 : 0;
	u32 function = mem_site__symbol(access->site) ?
		       c2c_groups__function(&model->grouping, access->site) : 0;
	const char *site = data_object__allocated_at(object) ?: "";

	/* Without a type, the code stands for one. A mapping has one space in all processes. */
	if (!field)
		return string_ids__getf(&subjects->ids, "%u %s space %u code %u %d", variable, site,
					model->ranking.ranks[line->group - model->groups].key.space,
					function ?: c2c_model__code(model, access->site),
					!function);
	if (index)
		return string_ids__getf(&subjects->ids, "%u %s array %.*s", variable, site,
					(int)(index - field), field);

	/* The lines of a large struct have nothing in common, but its instances have. */
	if (variable)
		within = line->group->extent.address;
	else if (access->typing.type->size > 2 * size)
		within = access->typing.offset / size;
	return string_ids__getf(&subjects->ids, "%u %s type %s %" PRIx64, variable, site,
				access->typing.variable ?: access->typing.type->name, within);
}

static int pool_item(struct c2c_subject *subject, const struct c2c_item *item,
		     struct c2c_model *model)
{
	const struct c2c_access *access = c2c_item__access(item);
	struct c2c_contest *contest = &subject->contest;
	char *name = field_of(access) ? strdup(access->field) : NULL;
	struct c2c_item *pooled;
	u32 id;

	if (name) {
		data_path__drop_indexes(name);
		id = string_ids__getf(&subject->item_ids, "%s", name);
	} else {
		id = string_ids__getf(&subject->item_ids, "#%u",
				      c2c_model__code(model, access->site));
	}

	id = min_t(u32, id, MAX_ITEMS);
	if (id > contest->nr_items) {
		pooled = reallocarray(contest->items, id, sizeof(*pooled));
		id = pooled ? id : 0;
	}
	if (id > contest->nr_items) {
		contest->items = pooled;
		contest->items[contest->nr_items++] = *item;
		contest->items[id - 1].name = name;
		name = NULL;
	}
	free(name);
	if (!id)
		return -ENOMEM;

	pooled = &contest->items[id - 1];
	pooled->role = max(pooled->role, item->role);
	return id - 1;
}

int c2c_subjects__add(struct c2c_subjects *subjects, struct c2c_line *line,
		      struct c2c_model *model)
{
	const struct c2c_stats *stats = &line->group->tally.stats;
	const struct c2c_access *access = leading_access(line->group);
	u32 id = subject_id(subjects, line, access, model);
	struct c2c_subject *subject;

	if (!id || (id > subjects->all.nr && !id_pool__new(&subjects->all, sizeof(*subject))))
		return -ENOMEM;

	subject = subjects->all.items[id - 1];
	if (!subject->name) {
		subject->type = type_of(line->group, access);
		subject->name = c2c_data_name(access->data.object, &access->typing, subject->type,
					      mem_site__symbol(access->site));
	}
	subject->contest.is_spread = true;
	subject->nr_lines++;
	subject->nr_writes += c2c_stats__writes(stats);

	line->subject = subject;
	line->pooled = calloc(line->contest.nr_items, sizeof(*line->pooled));
	if (!subject->name || !line->pooled)
		return -ENOMEM;

	c2c_contest__for_each_item(&line->contest, item) {
		int pooled = pool_item(subject, item, model);

		if (pooled < 0)
			return pooled;
		line->pooled[item - line->contest.items] = pooled;
	}
	return 0;
}

static void subject__release(void *item)
{
	struct c2c_subject *subject = item;

	c2c_contest__for_each_item(&subject->contest, pooled)
		free((char *)pooled->name);
	c2c_contest__exit(&subject->contest);
	string_ids__exit(&subject->item_ids);
	free(subject->name);
}

void c2c_subjects__exit(struct c2c_subjects *subjects)
{
	id_pool__exit(&subjects->all, subject__release);
	string_ids__exit(&subjects->ids);
}
