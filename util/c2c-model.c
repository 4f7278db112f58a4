// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <linux/zalloc.h>

#include "c2c-model.h"
#include "dso.h"
#include "map.h"
#include "srcline.h"
#include "symbol.h"

/* Up to this size, an object's accesses are kept apart by offset. */
#define SMALL_OBJECT 512

const char *mem_site__symbol(const struct mem_site *site)
{
	return site->sym ? site->sym->name : NULL;
}

const char *mem_site__dso(const struct mem_site *site)
{
	return site->map ? dso__long_name(map__dso(site->map)) : NULL;
}

double c2c_tally__latency(const struct c2c_tally *tally)
{
	return tally->latency > 0 ? tally->latency / tally->stats.load : -1;
}

static void tally__merge(struct c2c_tally *sum, struct c2c_tally *tally)
{
	c2c_add_stats(&sum->stats, &tally->stats);
	sum->count += tally->count;
	sum->latency += tally->latency;
}

static int tally__cmp(const struct c2c_tally *a, const struct c2c_tally *b)
{
	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return (a->stats.nr_entries < b->stats.nr_entries) -
	       (a->stats.nr_entries > b->stats.nr_entries);
}

/* A zeroed item of @pool, which @table then has for @key. */
static void *new_item(struct id_pool *pool, struct u64_table *table, u64 key, size_t size)
{
	void *item = id_pool__new(pool, size);

	return item && !u64_table__set_ptr(table, key, item) ? item : NULL;
}

/* Forked processes have a site each for one instruction. Returns 1 + the ID of the first. */
static u32 code_id(struct c2c_model *model, const struct mem_site *site)
{
	const struct mem_site *twin;

	if (model->codes[site->id])
		return model->codes[site->id];

	twin = u64_table__get_ptr(&model->sites_by_ip, site->ip);
	if (!twin && u64_table__set_ptr(&model->sites_by_ip, site->ip, site))
		return 0;
	if (!twin || twin->sym != site->sym || mem_site__dso(twin) != mem_site__dso(site))
		twin = site;
	model->codes[site->id] = twin->id + 1;
	return twin->id + 1;
}

static int group__start(struct c2c_group *group, struct c2c_model *model,
			const struct mem_sample *sample)
{
	enum c2c_group_by by = model->grouping.by;
	struct mem_region *region = mem_sample__region(sample);
	struct mem_site *site = mem_sample__site(sample);
	u64 addr = mem_sample__get(sample, MEM_ADDR);
	struct data_ref ref;
	int err;

	group->first = *sample;
	group->first_counted = *sample;
	group->pid = -1;

	if (by == C2C_BY_LINE || by == C2C_BY_PAGE) {
		group->size = by == C2C_BY_LINE ? model->grouping.keys.line_size :
						  mem_sample__page_size(sample);
		group->address = addr & ~(group->size - 1);
		return 0;
	}

	if (by == C2C_BY_FUNCTION) {
		group->name = mem_site__symbol(site);
		group->size = site->sym ? symbol__size(site->sym) : 0;
		group->address = site->sym ? site->ip - (site->al_addr - site->sym->start) :
					     site->region->start;
		return 0;
	}

	err = by == C2C_BY_MAP ? c2c_groups__mapping(&model->grouping, sample, &ref) :
				 c2c_groups__data(&model->grouping, sample, &ref);
	if (err)
		return err;

	group->name = data_object__name(ref.object);
	group->pid = ref.object->pid;
	group->address = addr - ref.offset;
	group->size = ref.object->kind == DATA_ANONYMOUS ? region->end - region->start :
							   ref.object->size;
	return 0;
}

static struct c2c_access *access__new(struct c2c_model *model, struct c2c_group *group, u64 key,
				      const struct mem_sample *sample, int offset)
{
	struct c2c_access *access = new_item(&group->accesses, &group->accesses_by_key, key,
					     sizeof(*access));
	struct data_field field;

	if (!access || c2c_groups__data(&model->grouping, sample, &access->data))
		return NULL;

	access->first = *sample;
	access->site = mem_sample__site(sample);
	access->offset = offset;
	access->item = offset;
	if (access->data.object->kind != DATA_VARIABLE)
		return access;

	if (offset < 0) {
		access->field = strdup(data_object__name(access->data.object));
	} else {
		access->field = data_ref__name(&access->data);
		if (data_ref__field(&access->data, &field)) {
			access->item -= min_t(u64, access->data.offset - field.start, offset);
			access->size = min(field.size, group->size - access->item);
		}
	}
	return access->field ? access : NULL;
}

static struct c2c_access *findnew_access(struct c2c_model *model, struct c2c_group *group,
					 const struct mem_sample *sample)
{
	u64 code = code_id(model, mem_sample__site(sample)), key;
	enum c2c_group_by by = model->grouping.by;
	struct data_ref ref;
	int offset = -1;

	if (by == C2C_BY_LINE) {
		offset = mem_sample__get(sample, MEM_ADDR) & (group->size - 1);
		key = offset;
	} else {
		if (c2c_groups__data(&model->grouping, sample, &ref))
			return NULL;
		if (by == C2C_BY_OBJECT && ref.offset < group->size && group->size <= SMALL_OBJECT)
			offset = ref.offset;
		key = offset < 0 ? SMALL_OBJECT + ref.object->id : (u64)offset;
	}

	key |= code << 32;
	if (!code)
		return NULL;
	return u64_table__get_ptr(&group->accesses_by_key, key) ?:
	       access__new(model, group, key, sample, offset);
}

static void access__release(void *item)
{
	struct c2c_access *access = item;

	free(access->field);
	free(access->threads);
}

static struct c2c_thread *findnew_thread(struct c2c_group *group, const struct mem_task *task)
{
	struct c2c_thread *thread = u64_table__get_ptr(&group->threads_by_tid, (u32)task->tid);

	if (!thread) {
		thread = new_item(&group->threads, &group->threads_by_tid, (u32)task->tid,
				  sizeof(*thread));
		if (!thread)
			return NULL;
		thread->index = group->threads.nr - 1;
	}
	thread->task = task;
	return thread;
}

static int access__add_thread(struct c2c_access *access, u32 index)
{
	size_t word = index / 64;

	if (word >= access->nr_words) {
		u64 *words = realloc(access->threads, (word + 1) * sizeof(*words));

		if (!words)
			return -ENOMEM;
		while (access->nr_words <= word)
			words[access->nr_words++] = 0;
		access->threads = words;
	}
	access->threads[word] |= 1ULL << index % 64;
	return 0;
}

static int add_use(struct c2c_group *group, u32 item, u32 thread, const struct c2c_stats *stats)
{
	u64 key = (u64)thread << 32 | item;
	struct c2c_use *use = u64_table__get_ptr(&group->uses_by_key, key) ?:
			      new_item(&group->uses, &group->uses_by_key, key, sizeof(*use));

	if (!use)
		return -ENOMEM;

	use->item = item;
	use->thread = thread;
	use->samples++;
	use->loads += stats->load;
	use->stores += stats->store;
	use->atomics += stats->load & stats->locks;
	use->updates += stats->load & stats->updates;
	use->hitms += stats->tot_hitm;
	return 0;
}

static int add_node(struct u64_table *nodes, int node)
{
	return node == MEM_NO_NODE ? 0 : u64_table__add(nodes, node, 1);
}

static int group__add(struct c2c_group *group, struct c2c_model *model,
		      const struct mem_sample *sample)
{
	struct mem_topology *topology = &model->log->rec.topology;
	struct mem_source *source = mem_sample__source(sample);
	struct c2c_access *access;
	struct c2c_thread *thread;

	if (!group->first.block && group__start(group, model, sample))
		return -ENOMEM;

	access = findnew_access(model, group, sample);
	thread = findnew_thread(group, mem_sample__task(sample));
	if (!access || !thread || access__add_thread(access, thread->index))
		return -ENOMEM;

	if (!group->has_counted && model->count(&source->stats)) {
		group->first_counted = *sample;
		group->has_counted = true;
	}

	mem_sample__add(sample, &access->tally.stats);
	access->tally.latency += source->stats.load * mem_sample__get(sample, MEM_WEIGHT);

	if (model->grouping.by == C2C_BY_LINE &&
	    add_use(group, access->item, thread->index, &source->stats))
		return -ENOMEM;

	return add_node(&group->cpu_nodes,
			mem_topology__cpu_node(topology, mem_sample__get(sample, MEM_CPU))) ?:
	       add_node(&group->memory_nodes,
			mem_topology__memory_node(topology,
						  mem_sample__get(sample, MEM_PHYS_ADDR)));
}

static int access_by_count(const void *left, const void *right)
{
	const struct c2c_access *a = *(void * const *)left, *b = *(void * const *)right;

	return tally__cmp(&a->tally, &b->tally) ?: a->offset - b->offset ?:
	       (int)(a->site->id - b->site->id) ?: (int)(a->data.object->id - b->data.object->id);
}

static int access_by_offset(const void *left, const void *right)
{
	const struct c2c_access *a = *(void * const *)left, *b = *(void * const *)right;

	return a->offset - b->offset ?: (int)(a->rank - b->rank);
}

static int part_by_count(const void *left, const void *right)
{
	const struct c2c_part *a = *(void * const *)left, *b = *(void * const *)right;

	return tally__cmp(&a->tally, &b->tally) ?: (int)(a->first->rank - b->first->rank);
}

static int add_part(struct id_pool *parts, struct u64_table *table, u64 key,
		    struct c2c_access *access)
{
	struct c2c_part *part = u64_table__get_ptr(table, key) ?:
				new_item(parts, table, key, sizeof(*part));

	if (!part)
		return -ENOMEM;

	part->first = part->first ?: access;
	tally__merge(&part->tally, &access->tally);
	return 0;
}

static int group__sum_accesses(struct c2c_group *group, struct c2c_model *model)
{
	struct u64_table functions = { .nr = 0 }, objects = { .nr = 0 };
	struct c2c_access *access;
	struct c2c_part *part;
	size_t rank = 0;
	int err = 0;

	id_pool__for_each(&group->accesses, access)
		access->tally.count = model->count(&access->tally.stats);
	id_pool__sort(&group->accesses, access_by_count);

	id_pool__for_each(&group->accesses, access) {
		u32 function = c2c_groups__function(&model->grouping, access->site);

		access->rank = rank++;
		tally__merge(&group->tally, &access->tally);
		if (!function || add_part(&group->functions, &functions, function, access) ||
		    add_part(&group->objects, &objects, access->data.object->id, access))
			err = -ENOMEM;
	}
	u64_table__exit(&functions);
	u64_table__exit(&objects);

	id_pool__sort(&group->accesses, access_by_offset);
	id_pool__sort(&group->functions, part_by_count);
	id_pool__sort(&group->objects, part_by_count);

	for (size_t i = 0; i < min_t(size_t, group->functions.nr, C2C_TOP_PARTS); i++) {
		part = group->functions.items[i];
		part->name = mem_site__symbol(part->first->site);
	}
	for (size_t i = 0; i < min_t(size_t, group->objects.nr, C2C_TOP_PARTS); i++) {
		part = group->objects.items[i];
		part->name = data_object__name(part->first->data.object);
	}
	return err;
}

/* The most sampled variable, or without any the mapping. */
static const char *group__main_object(const struct c2c_group *group)
{
	struct c2c_part *part, *best = NULL;

	id_pool__for_each(&group->objects, part) {
		int better = best ? !!part->first->field - !!best->first->field : 1;

		if (better > 0 ||
		    (!better && part->tally.stats.nr_entries > best->tally.stats.nr_entries))
			best = part;
	}
	return best ? data_object__name(best->first->data.object) : NULL;
}

/*
 * A line of a privately mapped file is one line for all processes, but each writes
 * to its own copy. Unless a HITM shows otherwise, only the threads of one can share it.
 */
static int group__judge(struct c2c_group *group, const struct mem_log *log)
{
	const struct mem_region *region = mem_sample__region(&group->first);
	bool copies = region->cpumode == PERF_RECORD_MISC_USER && !group->tally.stats.tot_hitm &&
		      !group->tally.stats.tot_peer &&
		      !(region->map && (map__flags(region->map) & MAP_SHARED));
	pid_t pid = mem_sample__task(&group->first)->pid;
	struct c2c_use **uses = calloc(group->uses.nr + 1, sizeof(*uses)), *use;
	size_t nr = 0;
	int verdict;

	if (!uses)
		return -ENOMEM;

	id_pool__for_each(&group->uses, use) {
		const struct c2c_thread *thread = group->threads.items[use->thread];

		if (!copies || thread->task->pid == pid)
			uses[nr++] = use;
	}
	verdict = c2c_sharing__judge(uses, nr, group->threads.nr);
	free(uses);
	if (verdict < 0)
		return verdict;

	group->sharing = verdict;
	if (log->has_shared && !group->tally.stats.tot_hitm && !group->tally.stats.tot_peer)
		group->sharing = c2c_sharing__confirm(verdict, group->tally.stats.nr_entries,
						      group->tally.stats.shared);
	group->in_turns = group->sharing != (enum c2c_sharing)verdict;
	return 0;
}

static int use_by_samples(const void *left, const void *right)
{
	const struct c2c_use *a = *(void * const *)left, *b = *(void * const *)right;

	return (a->samples < b->samples) - (a->samples > b->samples) ?:
	       (int)(a->item - b->item) ?: (int)(a->thread - b->thread);
}

static void group__drop_tables(struct c2c_group *group)
{
	u64_table__exit(&group->accesses_by_key);
	u64_table__exit(&group->threads_by_tid);
	u64_table__exit(&group->uses_by_key);
}

static int group__finish(struct c2c_group *group, struct c2c_model *model)
{
	enum c2c_group_by by = model->grouping.by;
	int err;

	group__drop_tables(group);
	err = group__sum_accesses(group, model);
	if (by == C2C_BY_LINE || by == C2C_BY_PAGE)
		group->name = group__main_object(group);

	id_pool__sort(&group->uses, use_by_samples);
	return err ?: by == C2C_BY_LINE ? group__judge(group, model->log) : 0;
}

int c2c_model__init(struct c2c_model *model, struct mem_log *log, const struct c2c_keys *lines,
		    enum c2c_group_by by, c2c_count_fn count, const struct c2c_limits *limits)
{
	int err;

	*model = (struct c2c_model) { .log = log, .count = count };
	c2c_groups__init(&model->grouping, lines, by);

	err = c2c_ranking__init(&model->ranking, &model->grouping.keys, count, limits);
	if (err || !model->ranking.nr)
		return err;

	model->groups = calloc(model->ranking.nr, sizeof(*model->groups));
	model->codes = calloc(log->rec.resolver.sites.nr, sizeof(*model->codes));
	if (!model->groups || !model->codes)
		return -ENOMEM;

	mem_log__for_each(log, sample) {
		ssize_t position = c2c_ranking__find(&model->ranking, &sample);

		err = position > 0 ? group__add(&model->groups[position - 1], model, &sample) :
				     position;
		if (err)
			return err;
	}

	for (size_t i = 0; !err && i < model->ranking.nr; i++)
		err = group__finish(&model->groups[i], model);
	return err;
}

void c2c_model__exit(struct c2c_model *model)
{
	for (size_t i = 0; model->groups && i < model->ranking.nr; i++) {
		struct c2c_group *group = &model->groups[i];

		group__drop_tables(group);
		id_pool__exit(&group->accesses, access__release);
		id_pool__exit(&group->threads, NULL);
		id_pool__exit(&group->uses, NULL);
		id_pool__exit(&group->functions, NULL);
		id_pool__exit(&group->objects, NULL);
		u64_table__exit(&group->cpu_nodes);
		u64_table__exit(&group->memory_nodes);
	}
	zfree(&model->groups);
	zfree(&model->codes);
	u64_table__exit(&model->sites_by_ip);
	u64_table__free_values(&model->srclines);
	c2c_ranking__exit(&model->ranking);
	c2c_groups__exit(&model->grouping);
}

const char *c2c_model__srcline(struct c2c_model *model, const struct mem_site *site)
{
	char *srcline = u64_table__get_ptr(&model->srclines, site->id);

	if (!srcline && site->map && !model->no_source) {
		srcline = get_srcline(map__dso(site->map),
				      map__rip_2objdump(site->map, site->al_addr),
				      site->sym, false, false, site->al_addr);
		if (srcline == SRCLINE_UNKNOWN)
			srcline = strdup("");
		if (srcline && u64_table__set_ptr(&model->srclines, site->id, srcline))
			zfree(&srcline);
	}
	return srcline && *srcline ? srcline : NULL;
}

int c2c_model__access_size(struct c2c_model *model, const struct c2c_access *access)
{
	return mem_recording__size(&model->log->rec, mem_sample__evsel(&access->first),
				   access->site->region, access->site->ip,
				   mem_sample__source(&access->first)->data_src);
}

const struct c2c_access *c2c_group__access_at(const struct c2c_group *group, int offset)
{
	size_t low = 0, high = group->accesses.nr;
	struct c2c_access **accesses = (struct c2c_access **)group->accesses.items;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (accesses[middle]->offset < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low < group->accesses.nr ? accesses[low] : NULL;
}

static int tid_cmp(const void *left, const void *right)
{
	pid_t a = *(const pid_t *)left, b = *(const pid_t *)right;

	return (a > b) - (a < b);
}

size_t c2c_access__tids(const struct c2c_access *access, const struct c2c_group *group,
			pid_t **tids)
{
	size_t nr = 0;

	*tids = calloc(64 * access->nr_words, sizeof(**tids));
	if (!*tids)
		return 0;

	for (size_t word = 0; word < access->nr_words; word++) {
		for (u64 bits = access->threads[word]; bits; bits &= bits - 1) {
			struct c2c_thread *thread =
				group->threads.items[64 * word + __builtin_ctzll(bits)];

			(*tids)[nr++] = thread->task->tid;
		}
	}
	qsort(*tids, nr, sizeof(**tids), tid_cmp);
	return nr;
}

static int slot_by_key(const void *left, const void *right)
{
	const struct u64_slot *a = left, *b = right;

	return (a->key > b->key) - (a->key < b->key);
}

size_t c2c_nodes__sorted(const struct u64_table *nodes, struct u64_slot **slots)
{
	struct u64_slot *slot;
	size_t nr = 0;

	*slots = calloc(nodes->nr + 1, sizeof(**slots));
	if (!*slots)
		return 0;

	u64_table__for_each(nodes, slot)
		(*slots)[nr++] = *slot;
	qsort(*slots, nr, sizeof(**slots), slot_by_key);
	return nr;
}
