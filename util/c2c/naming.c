// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "c2c/group.h"
#include "c2c/naming.h"
#include "dso.h"

/* Of a group's accesses, so many of the top ones are asked for their type. */
#define MAX_ASKED	64
/* With less than one part in this many of another's samples, a type gives way to that. */
#define STRAY_RATIO	10

/* A value of some type that an instruction has found. */
struct claim {
	const struct c2c_access	*by;
	struct data_typing	 typing;
	s64			 start;		/* in the group */
	bool			 is_refuted;
};

static u64 seen(const struct c2c_tally *tally)
{
	return c2c_stats__seen(&tally->stats);
}

static u64 claim__offset(const struct claim *claim, s64 in_group)
{
	return in_group - claim->start;
}

static bool claim__holds(const struct claim *claim, const struct c2c_access *access)
{
	const struct data_type *type = claim->typing.type;

	return claim->by->data.object == access->data.object && access->offset >= claim->start &&
	       (claim__offset(claim, access->offset) < type->size || claim->by == access);
}

static bool claim__contains(const struct claim *outer, const struct claim *inner)
{
	return claim__holds(outer, inner->by) &&
	       data_type__contains(outer->typing.type, claim__offset(outer, inner->by->offset),
				   inner->typing.type, inner->typing.offset);
}

static bool claims__clash(const struct claim *a, const struct claim *b)
{
	return a->by->data.object == b->by->data.object &&
	       a->start < b->start + (s64)b->typing.type->size &&
	       b->start < a->start + (s64)a->typing.type->size &&
	       !claim__contains(a, b) && !claim__contains(b, a);
}

/* A scalar or a library's type may be a cast of anything, so it refutes none of the user's. */
static bool claim__refutes(const struct claim *a, const struct claim *b)
{
	if (!claims__clash(a, b))
		return false;
	if (a->typing.type->is_user != b->typing.type->is_user)
		return a->typing.type->is_user;
	return seen(a->by->tally) * STRAY_RATIO >= seen(b->by->tally);
}

static bool claim__is_better(const struct claim *a, const struct claim *b)
{
	const struct data_type *type = a->typing.type, *other = b->typing.type;

	if (type->size != other->size)
		return type->size > other->size;
	if (!a->typing.variable != !b->typing.variable)
		return a->typing.variable;
	if (!a->typing.owner != !b->typing.owner)
		return a->typing.owner;
	return claim__contains(a, b) && !claim__contains(b, a);
}

/* Takes the outermost type that stands, also from another instruction. */
static void settle(struct c2c_access *access, const struct claim *claims, size_t nr)
{
	const struct claim *best = NULL;

	for (const struct claim *claim = claims; claim < claims + nr; claim++) {
		if (claim->by == access && claim->is_refuted)
			access->typing.type = NULL;
		if (!claim->is_refuted && claim__holds(claim, access) &&
		    (!best || claim__is_better(claim, best)))
			best = claim;
	}

	if (best &&
	    (best->by == access || best->typing.type->nr_members || best->typing.variable ||
	     best->typing.owner)) {
		struct data_typing typing = best->typing;

		typing.offset = claim__offset(best, access->offset);
		if (data_typing__fits(&typing, mem_sample__get(&access->first, MEM_ADDR),
				      c2c_access__width(access)))
			access->typing = typing;
	}
}

static void find_typings(struct c2c_group *group)
{
	struct claim claims[MAX_ASKED];
	struct c2c_access *access;
	size_t nr = 0;

	id_pool__for_each(&group->accesses, access) {
		if (data_ref__typing(&access->data, &access->typing) ||
		    access->data.object->kind == DATA_VARIABLE || access->rank >= MAX_ASKED ||
		    !mem_sample__has_instruction(&access->first))
			continue;

		if (data_ref__guess_typing(&access->data, mem_sample__get(&access->first, MEM_ADDR),
					   access->site, mem_sample__task(&access->first),
					   &access->typing) &&
		    access->offset >= 0 && !access->typing.is_rough)
			claims[nr++] = (struct claim) {
				access,
				access->typing,
				.start = access->offset - access->typing.offset,
			};
	}

	for (size_t i = 0; i < nr; i++) {
		for (size_t j = 0; j < nr; j++)
			claims[j].is_refuted |= i != j && claim__refutes(&claims[i], &claims[j]);
	}

	id_pool__for_each(&group->accesses, access) {
		if (access->offset >= 0 && access->data.object->kind != DATA_VARIABLE)
			settle(access, claims, nr);
	}
}

static int name_access(struct c2c_access *access, u64 group_size)
{
	struct data_typing *typing = &access->typing;
	enum data_kind kind = access->data.object->kind;
	struct data_field field;

	if (access->offset < 0 && kind == DATA_VARIABLE) {
		access->field = strdup(data_object__name(access->data.object));
		return access->field ? 0 : -ENOMEM;
	}

	/* It stands for samples all over the object. */
	if (access->offset < 0 && typing->type) {
		typing->has_index = false;
		typing->is_rough = true;
	}

	if (typing->type && access->offset >= 0) {
		data_type__field(typing->type, typing->offset, &field);
		access->item -= min_t(u64, typing->offset - field.start, access->offset);
		access->size = min(field.size, group_size - access->item);
	}

	if (access->offset >= 0 && kind <= DATA_ALLOCATION)
		access->field = data_ref__name(&access->data, typing);
	else if (typing->type)
		access->field = data_typing__name(typing);
	return 0;
}

static const struct c2c_access *main_access(const struct c2c_group *group)
{
	const struct c2c_access *access, *main = NULL;
	const struct c2c_part *part, *best = NULL;

	id_pool__for_each(&group->objects, part) {
		int better = best ? (part->first->data.object->kind <= DATA_ALLOCATION) -
				    (best->first->data.object->kind <= DATA_ALLOCATION) : 1;

		if (better > 0 ||
		    (!better && seen(&part->tally) > seen(&best->tally)))
			best = part;
	}

	id_pool__for_each(&group->accesses, access) {
		if (access->data.object == best->first->data.object &&
		    (!main || seen(access->tally) > seen(main->tally)))
			main = access;
	}
	return main;
}

/* How many of a struct's parts are searched for a lock. */
#define MAX_PARTS 1024

static bool has_lock(const struct data_type *type, int *nr_parts)
{
	if (type->role == DATA_LOCK)
		return true;

	for (size_t i = 0; i < type->nr_members && ++*nr_parts < MAX_PARTS; i++) {
		if (has_lock(type->members[i].type, nr_parts))
			return true;
	}
	return type->element && ++*nr_parts < MAX_PARTS && has_lock(type->element, nr_parts);
}

/* With so few of an object's @samples, a struct is only one thing in it, or its lock has them. */
static bool is_minor(const struct c2c_group *group, const struct data_type *type, u64 samples)
{
	int nr_parts = 0;

	return 10 * samples < seen(&group->tally) && !has_lock(type, &nr_parts);
}

/* The type of more than half of the samples, if the object that heads the line has it. */
static const char *line_type(const struct c2c_group *group)
{
	const struct data_type *type = NULL;
	const struct c2c_access *access;
	u64 lead = 0, agreed = 0;
	bool is_in_main = false;

	/* Samples of different types cancel out, so only a majority is sure to be left. */
	id_pool__for_each(&group->accesses, access) {
		const struct data_type *own = data_typing__main_type(&access->typing);
		u64 samples = seen(access->tally);

		if (!own)
			continue;

		if (type && data_type__same(own, type)) {
			lead += samples;
		} else if (samples > lead) {
			type = own;
			lead = samples - lead;
		} else {
			lead -= samples;
		}
	}

	id_pool__for_each(&group->accesses, access) {
		const struct data_type *own = type ? data_typing__main_type(&access->typing) : NULL;

		if (own && data_type__same(own, type)) {
			agreed += seen(access->tally);
			is_in_main |= access->data.object == group->main->data.object;
		}
	}
	return is_in_main && 2 * agreed > seen(&group->tally) ? type->name : NULL;
}

/* A struct of the user's before any other. None, if most of the samples are in others. */
static const char *object_type(const struct c2c_group *group)
{
	const struct c2c_access *access, *best = NULL;
	const struct data_type *type = NULL;
	u64 agreed = 0, typed = 0, plain = 0;

	id_pool__for_each(&group->accesses, access) {
		const struct data_type *own = data_typing__main_type(&access->typing);

		if (own &&
		    (!best || own->is_user > type->is_user ||
		     (own->is_user == type->is_user &&
		      seen(access->tally) > seen(best->tally)))) {
			best = access;
			type = own;
		}
	}

	id_pool__for_each(&group->accesses, access) {
		const struct data_type *own = type ? data_typing__main_type(&access->typing) : NULL;

		if (own && own->is_user == type->is_user) {
			typed += seen(access->tally);
			agreed += data_type__same(own, type) ? seen(access->tally) : 0;
		} else if (own && own->role != DATA_LOCK) {
			/* A lock is seen from inside libc, which knows no struct around it. */
			plain += seen(access->tally);
		}
	}

	if (!type || 10 * agreed < 9 * typed || agreed < plain || is_minor(group, type, agreed))
		return NULL;
	return type->name;
}

static const char *main_type(const struct c2c_group *group, bool is_line)
{
	return is_line ? line_type(group) : object_type(group);
}

static int name_group(struct c2c_group *group, struct c2c_model *model)
{
	const struct c2c_group_by *by = model->grouping.by;
	struct c2c_access *access;
	struct data_ref start;

	find_typings(group);
	id_pool__for_each(&group->accesses, access) {
		if (name_access(access, group->extent.size))
			return -ENOMEM;
	}

	group->main = main_access(group);
	group->type = by->object ? main_type(group, by->is_line) : NULL;
	if (!by->block_size)
		return 0;

	start = group->main->data;
	group->extent.name = data_object__name(start.object);
	if (start.object->kind <= DATA_ALLOCATION ||
	    !(start.program || start.object->kind == DATA_FILE))
		return 0;

	start.program_addr -= start.program_addr % group->extent.size;
	group->own_name = data_ref__name(&start, NULL);
	group->extent.name = group->own_name;
	return group->own_name ? 0 : -ENOMEM;
}

/* What can tell two groups of one name apart, in the order in which it is tried. */
enum { BY_NOTHING, BY_OFFSET, BY_ADDRESS, BY_PROCESS, BY_RANK };

static char *qualified_name(const struct c2c_model *model, const struct c2c_group *group, int by)
{
	const char *base = group->extent.name ?: C2C_UNNAMED;
	const struct data_ref *data = &group->main->data;
	u64 into = mem_sample__get(&group->main->first, MEM_ADDR) - group->extent.address;
	char suffix[64] = "", *name;

	if (by == BY_OFFSET && group->extent.pid >= 0 && data->object->kind == DATA_NAMED_MAP)
		scnprintf(suffix, sizeof(suffix), " of process %d", group->extent.pid);
	else if (by == BY_OFFSET && model->grouping.by->block_size && !group->own_name &&
	    (data->object->size || data->object->dso))
		scnprintf(suffix, sizeof(suffix), "+0x%" PRIx64,
			  data->offset - min(data->offset, into));
	else if (by == BY_OFFSET || by == BY_ADDRESS)
		scnprintf(suffix, sizeof(suffix), " at 0x%" PRIx64, group->extent.address);
	else if (by == BY_PROCESS)
		scnprintf(suffix, sizeof(suffix), " at 0x%" PRIx64 " in %d", group->extent.address,
			  mem_sample__task(&group->first)->pid);
	else if (by == BY_RANK)
		scnprintf(suffix, sizeof(suffix), " #%zu", group - model->groups);

	return asprintf(&name, "%s%s", base, suffix) < 0 ? NULL : name;
}

/* Gives each group that shares its label with another a new one. */
static int tell_apart(struct c2c_model *model, u32 *ids, int by)
{
	struct string_ids labels = { .map = NULL };
	struct u64_table uses = { .nr = 0 };
	int err = 0;

	for (size_t i = 0; !err && i < model->ranking.nr; i++) {
		ids[i] = string_ids__getf(&labels, "%s", model->groups[i].label ?: "");
		err = ids[i] ? u64_table__add(&uses, ids[i], 1) : -ENOMEM;
	}

	for (size_t i = 0; !err && i < model->ranking.nr; i++) {
		struct c2c_group *group = &model->groups[i];

		if (group->label && u64_table__get(&uses, ids[i]) == 1)
			continue;

		free(group->label);
		group->label = qualified_name(model, group, by);
		err = group->label ? 0 : -ENOMEM;
	}
	string_ids__exit(&labels);
	u64_table__exit(&uses);
	return err;
}

static int label_groups(struct c2c_model *model)
{
	u32 *ids = calloc(model->ranking.nr, sizeof(*ids));
	int err = ids ? 0 : -ENOMEM;

	for (int by = BY_NOTHING; !err && by <= BY_RANK; by++)
		err = tell_apart(model, ids, by);
	free(ids);

	for (size_t i = 0; !err && i < model->ranking.nr; i++) {
		struct c2c_group *group = &model->groups[i];
		bool has_type = group->type && strcmp(group->type, group->extent.name ?: "");
		enum data_kind kind = group->main->data.object->kind;
		char *unique = group->label;

		if (model->grouping.by->object && kind == DATA_VARIABLE)
			continue;

		if (asprintf(&group->label, "%s%s%s", has_type ? group->type : "",
			     has_type ? " in " : "", unique) < 0) {
			group->label = NULL;
			err = -ENOMEM;
		}

		/* Scripts know a variable by its name, and a heap by its name and process. */
		free(group->own_name);
		group->own_name = unique;
		if (kind != DATA_NAMED_MAP || group->extent.pid < 0)
			group->extent.name = unique;
	}
	return err;
}

int c2c_model__name(struct c2c_model *model)
{
	int err = 0;

	for (size_t i = 0; !err && i < model->ranking.nr; i++)
		err = c2c_group__sum(&model->groups[i], model) ?:
		      name_group(&model->groups[i], model);
	return err ?: label_groups(model);
}

char *c2c_data_name(struct data_object *object, const struct data_typing *typing, const char *type,
		    const char *code)
{
	const char *where = !object ? "data" : data_object__name(object) ?: C2C_UNNAMED;
	const char *what = typing->owner ? typing->owner->name : typing->variable ?: type;
	enum data_kind kind = object ? object->kind : DATA_UNMAPPED;
	char *name;

	if (kind == DATA_VARIABLE || (!what && (!code || kind <= DATA_FILE)))
		return strdup(where);
	if (!what)
		return asprintf(&name, "%s touched by %s", where, code) < 0 ? NULL : name;
	if (!object)
		return strdup(what);
	return asprintf(&name, "%s in %s", what, where) < 0 ? NULL : name;
}

/* The innermost call in the user's code. */
static const struct data_source *user_call(struct c2c_model *model, const struct mem_calls *calls)
{
	for (int i = 0; i < calls->nr; i++) {
		const struct data_source *source = c2c_model__source(model, calls->sites[i]);

		if (!source || !source->shown->is_system)
			return source;
	}
	return NULL;
}

const struct data_source *c2c_sample__user_call(const struct mem_sample *sample,
						struct c2c_model *model)
{
	u64 calls = model->log->keep_callers ? mem_sample__get(sample, MEM_CHAIN) : 0;

	return calls ? user_call(model, model->log->callers.all.items[calls - 1]) : NULL;
}

size_t c2c_access__callers(const struct c2c_access *access, struct c2c_model *model,
			   struct c2c_caller callers[C2C_TOP_CALLERS])
{
	struct u64_table sums = { .nr = 0 }, firsts = { .nr = 0 };
	struct string_ids titles = { .map = NULL };
	struct u64_slot *slot;
	size_t nr = 0, i;

	if (!access->callers)
		return 0;

	u64_table__for_each(access->callers, slot) {
		const struct data_source *source =
			user_call(model, model->log->callers.all.items[slot->key - 1]);
		u32 id = source ? string_ids__getf(&titles, "%s", source->title) : 0;

		/* One line of source can have several calls. */
		if (id && !u64_table__get(&firsts, id))
			u64_table__set_ptr(&firsts, id, source);
		if (id)
			u64_table__add(&sums, u64_table__get(&firsts, id), slot->value);
	}

	u64_table__for_each(&sums, slot) {
		struct c2c_caller caller = { u64_to_ptr(slot->key), slot->value };

		for (i = nr; i && (callers[i - 1].samples < caller.samples ||
				   (callers[i - 1].samples == caller.samples &&
				    strcmp(callers[i - 1].source->code, caller.source->code) > 0));
		     i--) {
			if (i < C2C_TOP_CALLERS)
				callers[i] = callers[i - 1];
		}
		if (i < C2C_TOP_CALLERS)
			callers[i] = caller;
		nr += nr < C2C_TOP_CALLERS;
	}
	u64_table__exit(&sums);
	u64_table__exit(&firsts);
	string_ids__exit(&titles);
	return nr;
}
