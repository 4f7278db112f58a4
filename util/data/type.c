// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "data/type.h"
#include "string2.h"

/* The insides of std::atomic and std::array, which the source never spells out. */
static const char * const hidden_members[] = {
	"_M_i", "_M_p", "_M_b", "_M_fp", "_M_base", "_M_elems", "__a_", "__a_value", "__elems_",
};

/* The kernel's are in no system header, so those hold wherever they are declared. */
static const struct {
	const char	*glob;
	enum data_role	 role;
	bool		 anywhere;
} roles[] = {
	{ "pthread_mutex_t",		DATA_LOCK, false },
	{ "pthread_rwlock_t",		DATA_LOCK, false },
	{ "pthread_spinlock_t",		DATA_LOCK, false },
	{ "mtx_t",			DATA_LOCK, false },
	{ "*mutex",			DATA_LOCK, false },
	{ "__mutex_base",		DATA_LOCK, false },
	{ "*Mutex",			DATA_LOCK, false },
	{ "*RwLock",			DATA_LOCK, false },
	{ "spinlock_t",			DATA_LOCK, true },
	{ "raw_spinlock_t",		DATA_LOCK, true },
	{ "rwlock_t",			DATA_LOCK, true },
	{ "rw_semaphore",		DATA_LOCK, true },
	{ "mutex",			DATA_LOCK, true },
	{ "refcount_t",			DATA_REFCOUNT, true },
	{ "kref",			DATA_REFCOUNT, true },
	{ "_Sp_counted_base<*",		DATA_REFCOUNT, false },
	{ "__shared_weak_count",	DATA_REFCOUNT, false },
	{ "atomic_t",			DATA_ATOMIC, true },
	{ "atomic64_t",			DATA_ATOMIC, true },
	{ "atomic<*",			DATA_ATOMIC, false },
	{ "__atomic_base<*",		DATA_ATOMIC, false },
	{ "atomic_flag",		DATA_ATOMIC, false },
	{ "Atomic*",			DATA_ATOMIC, false },
	{ "sync/atomic.*",		DATA_ATOMIC, false },
	{ "pthread_cond_t",		DATA_OPAQUE, false },
	{ "pthread_barrier_t",		DATA_OPAQUE, false },
	{ "sem_t",			DATA_OPAQUE, false },
	{ "condition_variable",		DATA_OPAQUE, false },
	{ "sync.WaitGroup",		DATA_OPAQUE, false },
};

enum data_role data_role__by_name(const char *name, bool is_user)
{
	for (size_t i = 0; name && i < ARRAY_SIZE(roles); i++) {
		if ((!is_user || roles[i].anywhere) && strglobmatch(name, roles[i].glob))
			return roles[i].role;
	}
	return DATA_PLAIN;
}

bool data_member__is_hidden(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(hidden_members); i++) {
		if (!strcmp(name, hidden_members[i]))
			return true;
	}
	return false;
}

/*
 * Of the members that hold the offset, the one that starts last, since a class may use
 * its base's padding. A tie, as in a union or among bit fields, goes to the first declared.
 */
static const struct data_member *member_at(const struct data_type *type, u64 offset)
{
	const struct data_member *best = NULL;

	for (size_t i = 0; i < type->nr_members; i++) {
		const struct data_member *member = &type->members[i];

		if (offset >= member->offset && offset - member->offset < member->size &&
		    (!best || member->offset > best->offset))
			best = member;
	}
	return best;
}

/* Sets the member of @step, and fills in @next. Fails in a scalar and in padding. */
static bool step__enter(struct data_step *step, struct data_step *next)
{
	const struct data_type *type = step->type;

	if (type->shape == DATA_ARRAY && type->element->size) {
		*next = (struct data_step) { type->element,
					    .offset = step->offset % type->element->size };
		return true;
	}

	step->member = member_at(type, step->offset);
	if (step->member)
		*next = (struct data_step) {
			step->member->type, .offset = step->offset - step->member->offset,
		};
	return step->member;
}

static void walk(const struct data_type *type, u64 offset, bool into_all, struct data_field *field)
{
	struct data_step *step = field->steps;

	*step = (struct data_step) { type, .offset = offset };
	while (step < &field->steps[DATA_MAX_STEPS - 1] &&
	       (into_all || step->type->role == DATA_PLAIN) && step__enter(step, step + 1))
		step++;
	field->nr_steps = step - field->steps + 1;
}

static s64 step__index(const struct data_step *step)
{
	return step->type->first_index + step->offset / step->type->element->size;
}

static size_t print_step(const struct data_step *step, const struct data_step *first, char *buf,
			 size_t size)
{
	bool fortran = step->type->language == DATA_FORTRAN;
	size_t len = 0;

	if (step->member)
		return step->member->name ?
		       scnprintf(buf, size, "%c%s", fortran ? '%' : '.', step->member->name) : 0;
	if (!fortran)
		return scnprintf(buf, size, "[%" PRId64 "]", step__index(step));
	if (step->type->has_more_dimensions)
		return 0;

	/* There the first index is the one that varies fastest. */
	do {
		len += scnprintf(buf + len, size - len, "%c%" PRId64, len ? ',' : '(',
				 step__index(step));
	} while (step > first && (--step)->type->has_more_dimensions);
	return len + scnprintf(buf + len, size - len, ")");
}

void data_type__field(const struct data_type *type, u64 offset, struct data_field *field)
{
	struct data_step *step, *last, *named = field->steps;
	size_t len = 0;

	walk(type, offset, false, field);
	last = &field->steps[field->nr_steps - 1];
	field->path[0] = '\0';
	for (step = field->steps; step < last; step++) {
		len += print_step(step, field->steps, field->path + len, sizeof(field->path) - len);
		step[1].path_len = len;
		if (len > step->path_len)
			named = step + 1;
	}

	field->role = last->type->role;
	if (field->role == DATA_PLAIN && (last->type->nr_members || last->type->element)) {
		field->start = offset;
		field->size = 0;
		field->padding = named->offset;
		return;
	}

	field->start = offset - last->offset;
	field->size = last > field->steps && last[-1].member ? last[-1].member->size :
							       last->type->size;
	field->padding = 0;
}

const struct data_type *data_type__scalar_at(const struct data_type *type, u64 offset)
{
	struct data_field field;
	struct data_step *last;

	walk(type, offset, true, &field);
	for (last = field.steps; last < &field.steps[field.nr_steps - 1]; last++) {
		/* Nothing tells which of its members is in use. */
		if (last->type->shape == DATA_UNION && last->type->nr_members > 1)
			return NULL;
	}
	return !last->offset && last->type->shape <= DATA_POINTER ? last->type : NULL;
}

bool data_type__same(const struct data_type *a, const struct data_type *b)
{
	if (a == b || a->shape != b->shape || a->size != b->size || a->line != b->line)
		return a == b;
	if (a->element)
		return data_type__same(a->element, b->element);
	return !strcmp(a->name ?: "", b->name ?: "");
}

s64 data_type__find(const struct data_type *outer, u64 offset, const struct data_type *inner)
{
	struct data_field field;

	walk(outer, offset, true, &field);
	for (int i = 0; i < field.nr_steps; i++) {
		if (data_type__same(field.steps[i].type, inner))
			return field.steps[i].offset;
	}
	return -1;
}

bool data_type__contains(const struct data_type *outer, u64 offset,
			 const struct data_type *inner, u64 inner_offset)
{
	return data_type__find(outer, offset, inner) == (s64)inner_offset;
}

bool data_type__is_endless(const struct data_type *type)
{
	return type->nr_members && type->members[type->nr_members - 1].size == DATA_ENDLESS;
}

const struct data_step *data_field__user_step(const struct data_field *field)
{
	for (int i = 0; i < field->nr_steps; i++) {
		if (field->steps[i].type->is_user && field->steps[i].type->name)
			return &field->steps[i];
	}
	return NULL;
}

void data_path__drop_indexes(char *path)
{
	char *out = path;

	while (*path) {
		*out++ = *path;
		path += *path == '[' || *path == '(' ? strcspn(path, "])") : 1;
	}
	*out = '\0';
}
