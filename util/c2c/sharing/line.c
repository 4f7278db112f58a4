// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/zalloc.h>

#include "c2c/sharing/line.h"
#include "data/system.h"
#include "dso.h"
#include "map.h"
#include "string2.h"

/* Of a line's accesses, so many of the top ones are searched for inlined functions. */
#define MAX_INLINED	32

/* Without DWARF, the function tells what it touches, and how far its fields lie apart. */
static const struct toucher {
	const char	*function;
	enum data_role	 role;
	u32		 reach;
} touchers[] = {
	{ "*pthread_mutex_*lock*",	DATA_LOCK,	32 },
	{ "*lll_*lock_*",		DATA_LOCK,	32 },
	{ "*pthread_rwlock_*lock*",	DATA_LOCK,	56 },
	{ "*pthread_spin_*lock*",	DATA_LOCK,	4 },
	{ "*pthread_cond_*",		DATA_OPAQUE,	48 },
	{ "*sem_wait*",			DATA_OPAQUE,	16 },
	{ "*sem_post*",			DATA_OPAQUE,	16 },
	{ "_raw_spin_*lock*",		DATA_LOCK,	4 },
	{ "_raw_read_*lock*",		DATA_LOCK,	8 },
	{ "_raw_write_*lock*",		DATA_LOCK,	8 },
	{ "*queued_spin_lock*",		DATA_LOCK,	4 },
	{ "mutex_*lock*",		DATA_LOCK,	32 },
	{ "__mutex_*lock*",		DATA_LOCK,	32 },
	{ "down_read*",			DATA_LOCK,	40 },
	{ "down_write*",		DATA_LOCK,	40 },
	{ "up_read",			DATA_LOCK,	40 },
	{ "up_write",			DATA_LOCK,	40 },
	{ "*_Sp_counted_base*",		DATA_REFCOUNT,	8 },
	{ "refcount_*",			DATA_REFCOUNT,	4 },
};

static const char *const refcount_names[] = {
	"*.ref", "*.refs", "*.rc", "*.strong", "*refcnt*", "*ref_cnt*", "*refcount*", "*ref_count*",
	"*[rR]efCount*", "*use_count*",
};

static const struct toucher *find_toucher(const char *function)
{
	for (size_t i = 0; function && i < ARRAY_SIZE(touchers); i++) {
		if (strglobmatch(function, touchers[i].function))
			return &touchers[i];
	}
	return NULL;
}

/* What its name and file tell. Globs are slow, and a function can have thousands of accesses. */
struct function_kind {
	const struct toucher	*toucher;
	bool			 is_in_library;
};

static const struct function_kind *findnew_kind(struct c2c_model *model,
						const struct mem_site *site)
{
	struct function_kind *kind = u64_table__get_ptr(&model->function_kinds, site->function->id);
	struct map *map = site->function->map;

	if (kind)
		return kind;

	kind = malloc(sizeof(*kind));
	if (!kind || u64_table__set_ptr(&model->function_kinds, site->function->id, kind)) {
		free(kind);
		return NULL;
	}
	kind->toucher = find_toucher(mem_site__symbol(site));
	kind->is_in_library = map && data_system__has_library(dso__short_name(map__dso(map)));
	return kind;
}

static const struct toucher *toucher_of(const struct c2c_access *access,
					const struct function_kind *kind, struct c2c_model *model)
{
	/* Its inner functions have no symbols, and its atomics are in some kind of lock. */
	static const struct toucher library = { "*", DATA_OPAQUE, 32 };
	const struct toucher *toucher = kind->toucher;
	const struct c2c_stats *stats = &access->tally->stats;
	const struct data_source *source = NULL;

	if (!toucher && stats->store + stats->locks && access->rank < MAX_INLINED)
		source = c2c_model__source(model, access->site);
	for (size_t i = 0; !toucher && source && i < source->nr_frames; i++)
		toucher = source->frames[i].is_system ? find_toucher(source->frames[i].function) :
							NULL;

	return toucher ?: stats->locks && kind->is_in_library ? &library : NULL;
}

static enum data_role role_of(const struct c2c_access *access, const struct toucher *toucher)
{
	struct data_field field = { .role = DATA_PLAIN };

	if (access->typing.type)
		data_type__field(access->typing.type, access->typing.offset, &field);
	if (toucher && !field.role)
		return toucher->role;

	for (size_t i = 0; access->field && i < ARRAY_SIZE(refcount_names); i++) {
		if (field.role <= DATA_ATOMIC &&
		    access->tally->stats.locks + access->tally->stats.store &&
		    strglobmatch(access->field, refcount_names[i]))
			return DATA_REFCOUNT;
	}
	return field.role;
}

/* The tail of one thread's lock can lie just before the next thread's. */
static bool have_common_thread(const struct c2c_access *a, const struct c2c_access *b)
{
	c2c_access__for_each_thread(a, i) {
		if (c2c_access__next_thread(b, i) == i)
			return true;
	}
	return c2c_stats__seen(&a->tally->stats) < C2C_MIN_EVIDENCE;
}

/* The busiest access names an item. Without a name its code does, and a write says more. */
static bool speaks_for_item(const struct c2c_access *access, const struct c2c_access *best)
{
	const struct c2c_stats *own = &access->tally->stats, *other = &best->tally->stats;

	if (!access->field && !best->field && !c2c_stats__writes(own) != !c2c_stats__writes(other))
		return c2c_stats__writes(own);
	return c2c_stats__seen(own) > c2c_stats__seen(other);
}

/* The accesses are in the order of their offsets. */
static int find_items(struct c2c_contest *contest, struct c2c_group *group, struct c2c_model *model)
{
	struct c2c_item *item = NULL;
	const struct toucher *opened_by = NULL;
	struct c2c_access *access;

	id_pool__for_each(&group->accesses, access) {
		const struct function_kind *kind = findnew_kind(model, access->site);
		u32 end = access->size ? access->item + access->size :
					 (u32)access->offset + (c2c_access__width(access) ?: 1);
		const struct toucher *toucher;
		bool is_alike, is_inside;

		if (!kind)
			return -ENOMEM;

		toucher = access->size ? NULL : toucher_of(access, kind, model);
		is_alike = opened_by && have_common_thread(access, c2c_item__access(item)) &&
			   ((toucher && toucher->role == opened_by->role) ||
			    (!access->size && kind->is_in_library));
		is_inside = item && (access->item <= (int)item->start ||
				     (is_alike && access->offset - item->start < opened_by->reach));

		/* A wider access covers both, and counts for both. */
		if (item && !is_inside)
			item->size = min(item->size, access->item - item->start);

		if (!is_inside) {
			item = &contest->items[contest->nr_items++];
			item->start = access->item;
			opened_by = NULL;
		}

		opened_by = opened_by ?: toucher;
		access->item = item->start;
		item->size = max_t(u32, item->size,
				   min_t(u32, end, group->extent.size) - item->start);
		item->role = max(item->role, role_of(access, toucher));
		if (!item->what || speaks_for_item(access, item->what))
			item->what = access;
		item->name = c2c_item__access(item)->field;
		item->part = -1;
	}
	return 0;
}

struct c2c_line *c2c_line__new(struct c2c_group *group, struct c2c_model *model)
{
	struct c2c_line *line = zalloc(sizeof(*line));

	if (!line)
		return NULL;

	line->group = group;
	line->contest.items = calloc(min_t(u64, group->accesses.nr, group->extent.size),
				     sizeof(*line->contest.items));
	if (line->contest.items && !find_items(&line->contest, group, model))
		return line;

	c2c_line__delete(line);
	return NULL;
}

void c2c_line__delete(struct c2c_line *line)
{
	if (!line)
		return;

	c2c_contest__exit(&line->contest);
	free(line->pooled);
	free(line);
}

int c2c_line__move(const struct c2c_line *line, struct c2c_model *model,
		   const struct mem_sample *sample, struct c2c_move *move)
{
	const struct c2c_access *access = c2c_group__access_of(line->group, model, sample);
	const struct c2c_stats *stats = &mem_sample__source(sample)->stats;
	const struct c2c_contest *contest = &line->contest;
	const struct c2c_item *item = c2c_contest__item_at(contest, access->offset);
	u32 end = access->offset + (c2c_access__width(access) ?: 1);
	int nr = 0;

	if (!item || !(stats->load || stats->store))
		return 0;

	c2c_move__init(move, sample, access->does);
	move->visit.item = item - contest->items;
	if (model->rec->heap.recorded) {
		const struct mem_task *task = move->visit.task;
		const struct mem_allocation *block =
			mem_heap__find(&model->rec->heap, task->pid,
				       mem_sample__get(sample, MEM_ADDR), move->visit.time);

		move->visit.own_block = block && block->tid == task->tid ? block : NULL;
	}

	while (item + nr < contest->items + contest->nr_items && item[nr].start < end)
		nr++;
	return nr;
}
