// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "c2c/model.h"
#include "data/system.h"
#include "dso.h"
#include "map.h"
#include "string2.h"

#define MIN_WRITES	2
#define MIN_HITMS	3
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
	return c2c_stats__seen(&a->tally->stats) < MIN_HITMS;
}

/* The accesses are in the order of their offsets. */
static int find_items(struct c2c_group *group, struct c2c_model *model)
{
	struct c2c_contest *contest = &group->line.contest;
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
		if (!item->what || c2c_stats__seen(&access->tally->stats) >
				   c2c_stats__seen(&c2c_item__access(item)->tally->stats))
			item->what = access;
	}
	return 0;
}

/*
 * A line of a privately mapped file is one line for all processes, but each writes to its
 * own copy. Unless a HITM shows otherwise, only the threads of one can share it: that of the
 * busiest thread that has another of its process here.
 */
static int choose_process(struct c2c_group *group)
{
	const struct mem_region *region = mem_sample__region(&group->first);
	const struct c2c_thread *thread, *best = NULL;
	struct u64_table threads = { .nr = 0 };
	bool has_company = false;
	int err = 0;

	group->line.pid = -1;
	if (region->cpumode != PERF_RECORD_MISC_USER || group->tally.stats.tot_hitm ||
	    group->tally.stats.tot_peer || (region->map && (map__flags(region->map) & MAP_SHARED)))
		return 0;

	id_pool__for_each(&group->threads, thread)
		err = err ?: u64_table__add(&threads, thread->task->pid, 1);

	id_pool__for_each(&group->threads, thread) {
		bool company = u64_table__get(&threads, thread->task->pid) > 1;

		if (!best || company > has_company ||
		    (company == has_company && thread->samples > best->samples)) {
			best = thread;
			has_company = company;
		}
	}
	group->line.pid = best->task->pid;
	u64_table__exit(&threads);
	return err;
}

int c2c_line__init(struct c2c_group *group, struct c2c_model *model)
{
	struct c2c_contest *contest = &group->line.contest;
	const struct c2c_stats *stats = &group->tally.stats;

	contest->items = calloc(min_t(u64, group->accesses.nr, group->extent.size),
				sizeof(*contest->items));
	if (!contest->items || find_items(group, model))
		return -ENOMEM;

	contest->hitms_write = stats->store + max(stats->locks, stats->updates) < MIN_WRITES;
	return choose_process(group);
}

int c2c_line__add(struct c2c_group *group, struct c2c_model *model, const struct mem_sample *sample)
{
	const struct c2c_access *access = c2c_group__access_of(group, model, sample);
	const struct mem_task *task = mem_sample__task(sample);
	struct c2c_touch touch = {
		.sample		= sample,
		.thread		= c2c_group__thread(group, task)->index,
		.offset		= access->offset,
		.does		= access->does,
		.is_apart	= group->line.pid >= 0 && task->pid != group->line.pid,
	};

	if (model->rec->heap.recorded)
		touch.object = mem_heap__find(&model->rec->heap, task->pid,
					      mem_sample__get(sample, MEM_ADDR),
					      mem_sample__get(sample, MEM_TIME));
	return c2c_contest__add(&group->line.contest, &touch);
}

bool c2c_line__is_lonely(const struct c2c_group *group)
{
	return group->threads.nr == 1 && group->tally.stats.tot_hitm >= MIN_HITMS;
}

void c2c_line__add_neighbour(struct c2c_group *group, const struct mem_sample *sample)
{
	if (c2c_line__is_lonely(group) && !c2c_group__thread(group, mem_sample__task(sample)))
		group->line.neighbour_writes++;
}

static bool is_only_a_pair(const struct c2c_contest *contest, u32 half)
{
	int parts[2] = { -1, -1 };

	c2c_contest__for_each_item(contest, item) {
		int *part = &parts[item->start >= half];

		if (item->part >= 0 && *part >= 0 && *part != item->part)
			return false;
		*part = max(*part, item->part);
	}
	return true;
}

int c2c_line__judge(struct c2c_group *group, const struct c2c_model *model)
{
	u32 size = model->rec->topology.line_size;
	struct c2c_line *line = &group->line;

	if (c2c_contest__judge(&line->contest, &line->verdict))
		return -ENOMEM;

	if (mem_sample__region(&group->first)->is_recorder)
		line->verdict = (struct c2c_verdict) { C2C_SHARING_NONE, C2C_RECORDER, 0 };
	else if (model->log->has_shared && !line->contest.hitms)
		c2c_verdict__confirm(&line->verdict, &line->contest, model->log->is_blind);

	if (line->verdict.sharing == C2C_SHARING_NONE &&
	    mem_user_time__is_missed(&model->rec->user_time)) {
		line->verdict.sharing = C2C_SHARING_UNKNOWN;
		line->verdict.ground = C2C_TIME_MISSED;
	}

	line->is_pair = c2c_sharing__has_false(line->verdict.sharing) &&
			group->extent.size > size && is_only_a_pair(&line->contest, size);
	return 0;
}
