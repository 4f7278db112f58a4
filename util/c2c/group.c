// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "c2c/group.h"

/* Keys below this are offsets, and those from it on are objects. */
#define MAX_OFFSET 4096
#define MAX_ALLOCATIONS 64

double c2c_tally__latency(const struct c2c_tally *tally)
{
	return tally->latency > 0 ? tally->latency / tally->nr_weighed : -1;
}

static void tally__merge(struct c2c_tally *sum, struct c2c_tally *tally)
{
	c2c_add_stats(&sum->stats, &tally->stats);
	sum->count += tally->count;
	sum->latency += tally->latency;
	sum->nr_weighed += tally->nr_weighed;
}

static int tally__cmp(const struct c2c_tally *a, const struct c2c_tally *b)
{
	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return (c2c_stats__seen(&a->stats) < c2c_stats__seen(&b->stats)) -
	       (c2c_stats__seen(&a->stats) > c2c_stats__seen(&b->stats));
}

/* A zeroed item of @pool, which @table then has for @key. */
static void *new_item(struct id_pool *pool, struct u64_table *table, u64 key, size_t size)
{
	void *item = id_pool__new(pool, size);

	return item && !u64_table__set_ptr(table, key, item) ? item : NULL;
}

static struct c2c_access *access__new(struct c2c_model *model, struct c2c_group *group, u64 key,
				      const struct mem_sample *sample, int offset)
{
	struct c2c_access *access = new_item(&group->accesses, &group->accesses_by_key, key,
					     sizeof(*access));

	if (!access || c2c_groups__data(&model->grouping, sample, &access->data))
		return NULL;

	access->site = mem_sample__site(sample);
	access->does = mem_recording__does(model->rec, mem_sample__evsel(sample),
					   access->site->function->region, access->site->ip,
					   mem_sample__source(sample)->data_src);
	if (access->does < 0)
		return NULL;

	access->offset = offset;
	access->item = offset;
	access->first = *sample;
	return access;
}

/* Memory that is freed and used again is another object, up to a point. Returns 0 after it. */
static u64 allocation_slot(struct c2c_group *group, const struct data_object *object)
{
	u64 slot = object->allocation ? u64_table__get(&group->allocations, object->id) : 0;

	if (slot || !object->allocation || group->allocations.nr == MAX_ALLOCATIONS)
		return slot;

	slot = group->allocations.nr + 1;
	return u64_table__add(&group->allocations, object->id, slot) ? 0 : slot;
}

struct c2c_access *c2c_group__access_of(struct c2c_group *group, struct c2c_model *model,
					const struct mem_sample *sample)
{
	u64 code = c2c_model__code(model, mem_sample__site(sample)), key;
	const struct c2c_group_by *by = model->grouping.by;
	u64 size = group->extent.size;
	struct data_ref ref;
	int offset = -1;

	if (by->is_line) {
		offset = mem_sample__get(sample, MEM_ADDR) & (size - 1);
		key = offset;
		if (model->rec->heap.recorded && c2c_groups__data(&model->grouping, sample, &ref))
			return NULL;
		if (model->rec->heap.recorded)
			key += MAX_OFFSET * allocation_slot(group, ref.object);
	} else {
		if (c2c_groups__data(&model->grouping, sample, &ref))
			return NULL;
		if (ref.offset < size && size <= by->small_size)
			offset = ref.offset;
		if (!mem_sample__has_instruction(sample))
			key = MAX_OFFSET - 2;
		else if (ref.object->allocation && !allocation_slot(group, ref.object))
			key = MAX_OFFSET - 1;
		else
			key = offset < 0 ? MAX_OFFSET + ref.object->id : (u64)offset;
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
	if (access->owns_tally)
		free(access->tally);
	if (access->callers)
		u64_table__exit(access->callers);
	free(access->callers);
}

static struct c2c_thread *findnew_thread(struct c2c_group *group, const struct mem_sample *sample)
{
	const struct mem_task *task = mem_sample__task(sample);
	u64 time = mem_sample__get(sample, MEM_TIME);
	struct c2c_thread *thread = c2c_group__thread(group, task);

	if (!thread) {
		thread = new_item(&group->threads, &group->threads_by_tid, (u32)task->tid,
				  sizeof(*thread));
		if (!thread)
			return NULL;
		thread->index = group->threads.nr - 1;
	}
	thread->task = task;
	thread->samples += time != thread->last_time || !mem_sample__is_touch(sample);
	thread->last_time = time;
	return thread;
}

struct c2c_thread_bits {
	size_t	nr_words;
	u64	words[];
};

static size_t access__nr_words(const struct c2c_access *access)
{
	return access->threads ? access->threads->nr_words : 0;
}

static int access__set_thread(struct c2c_access *access, u32 index)
{
	size_t word = index / 64, nr_words = access__nr_words(access);
	struct c2c_thread_bits *bits = access->threads;

	if (word >= nr_words) {
		bits = realloc(bits, sizeof(*bits) + (word + 1) * sizeof(*bits->words));
		if (!bits)
			return -ENOMEM;
		while (nr_words <= word)
			bits->words[nr_words++] = 0;
		bits->nr_words = nr_words;
		access->threads = bits;
	}
	bits->words[word] |= 1ULL << index % 64;
	return 0;
}

static int access__add_thread(struct c2c_access *access, u32 index)
{
	if (!access->tally)
		access->first_thread = index;
	if (index == access->first_thread)
		return 0;
	return access__set_thread(access, index) ?:
	       access__set_thread(access, access->first_thread);
}

u32 c2c_access__next_thread(const struct c2c_access *access, u32 from)
{
	if (!access->threads)
		return from <= access->first_thread ? access->first_thread : C2C_NO_THREAD;

	for (; from / 64 < access->threads->nr_words; from = round_down(from, 64) + 64) {
		u64 bits = access->threads->words[from / 64] >> from % 64;

		if (bits)
			return from + __builtin_ctzll(bits);
	}
	return C2C_NO_THREAD;
}

static int access__add_tally(struct c2c_access *access, struct c2c_model *model,
			     const struct mem_sample *sample)
{
	u64 cost = mem_sample__cost(sample);
	u64 key = cost << ID_POOL_BITS | mem_sample__source_id(sample);
	bool shares = !access->tally && key >> ID_POOL_BITS == cost &&
		      !(model->log->by_time && mem_sample__get(sample, MEM_WEIGHT));
	struct c2c_tally *tally = access->tally;

	if (shares) {
		access->tally = u64_table__get_ptr(&model->single_tallies, key);
		if (access->tally)
			return 0;
	}

	if (!access->owns_tally) {
		tally = tally ? memdup(tally, sizeof(*tally)) : zalloc(sizeof(*tally));
		if (!tally || (shares && u64_table__set_ptr(&model->single_tallies, key, tally))) {
			free(tally);
			return -ENOMEM;
		}
		access->tally = tally;
		access->owns_tally = !shares;
	}
	c2c_tally__add(tally, sample);
	return 0;
}

static int access__add_calls(struct c2c_access *access, u64 calls)
{
	access->callers = access->callers ?: zalloc(sizeof(*access->callers));
	return access->callers ? u64_table__add(access->callers, calls, 1) : -ENOMEM;
}

static int add_node(struct u64_table *nodes, int node)
{
	return node == MEM_NO_NODE ? 0 : u64_table__add(nodes, node, 1);
}

int c2c_group__count(struct c2c_group *group, struct c2c_model *model,
		     const struct mem_sample *sample)
{
	c2c_tally__add(&group->tally, sample);

	/* The samples without an address come first, but cannot say where the group is. */
	if (group->first.block &&
	    !(mem_sample__is_lost(&group->first) && !mem_sample__is_lost(sample)))
		return 0;

	group->first = *sample;
	group->first_counted = *sample;
	group->extent.pid = -1;
	return model->grouping.by->describe(&model->grouping, sample, &group->extent);
}

int c2c_group__add(struct c2c_group *group, struct c2c_model *model,
		   const struct mem_sample *sample)
{
	struct mem_topology *topology = &model->rec->topology;
	struct mem_source *source = mem_sample__source(sample);
	struct c2c_access *access;
	struct c2c_thread *thread;
	u64 calls;

	access = c2c_group__access_of(group, model, sample);
	thread = findnew_thread(group, sample);
	if (!access || !thread || access__add_thread(access, thread->index) ||
	    access__add_tally(access, model, sample))
		return -ENOMEM;

	if (!group->has_counted && model->count(&source->stats)) {
		group->first_counted = *sample;
		group->has_counted = true;
	}

	calls = model->log->keep_callers ? mem_sample__get(sample, MEM_CHAIN) : 0;
	if (calls && access__add_calls(access, calls))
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

	return tally__cmp(a->tally, b->tally) ?: a->offset - b->offset ?:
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
	tally__merge(&part->tally, access->tally);
	return 0;
}

/* Of several with one name, each but the first gets its rank. */
static int tell_parts_apart(struct id_pool *parts)
{
	for (size_t i = min_t(size_t, parts->nr, C2C_TOP_PARTS); i--;) {
		struct c2c_part *part = parts->items[i], *other;
		size_t nr = 1;

		for (size_t j = 0; part->name && j < i; j++) {
			other = parts->items[j];
			nr += other->name && !strcmp(other->name, part->name);
		}
		if (nr > 1 && asprintf(&part->own_name, "%s #%zu", part->name, nr) < 0)
			return -ENOMEM;
		part->name = part->own_name ?: part->name;
	}
	return 0;
}

static void part__release(void *item)
{
	struct c2c_part *part = item;

	free(part->own_name);
}

int c2c_group__sum(struct c2c_group *group, struct c2c_model *model)
{
	struct u64_table functions = { .nr = 0 }, objects = { .nr = 0 };
	struct c2c_access *access;
	struct c2c_part *part;
	u32 rank = 0;
	int err = 0;

	id_pool__for_each(&group->accesses, access)
		access->tally->count = model->count(&access->tally->stats);
	id_pool__sort(&group->accesses, access_by_count);

	id_pool__for_each(&group->accesses, access) {
		u32 function = c2c_groups__function(&model->grouping, access->site);

		access->rank = rank++;
		if (!function || add_part(&group->functions, &functions, function, access) ||
		    add_part(&group->objects, &objects, access->data.object->id, access))
			err = -ENOMEM;
	}
	u64_table__exit(&functions);
	u64_table__exit(&objects);

	id_pool__sort(&group->accesses, access_by_offset);
	id_pool__sort(&group->functions, part_by_count);
	id_pool__sort(&group->objects, part_by_count);

	while (group->functions.nr > C2C_TOP_PARTS)
		free(group->functions.items[--group->functions.nr]);

	id_pool__for_each(&group->functions, part)
		part->name = c2c_function_name(part->first->site);
	for (size_t i = 0; i < min_t(size_t, group->objects.nr, C2C_TOP_PARTS); i++) {
		part = group->objects.items[i];
		part->name = data_object__name(part->first->data.object);
	}
	return err ?: tell_parts_apart(&group->functions) ?: tell_parts_apart(&group->objects);
}

static void group__exit(struct c2c_group *group)
{
	u64_table__exit(&group->accesses_by_key);
	u64_table__exit(&group->threads_by_tid);
	u64_table__exit(&group->allocations);
	id_pool__exit(&group->accesses, access__release);
	id_pool__exit(&group->threads, NULL);
	id_pool__exit(&group->functions, part__release);
	id_pool__exit(&group->objects, part__release);
	free(group->own_name);
	free(group->label);
	u64_table__exit(&group->cpu_nodes);
	u64_table__exit(&group->memory_nodes);
}

void c2c_model__release(struct c2c_model *model)
{
	for (size_t i = 0; model->groups && i < model->ranking.nr; i++)
		group__exit(&model->groups[i]);

	zfree(&model->groups);
	zfree(&model->codes);
	u64_table__exit(&model->sites_by_ip);
	u64_table__exit(&model->functions_by_symbol);
	u64_table__free_values(&model->function_kinds);
	u64_table__free_values(&model->single_tallies);
	c2c_ranking__exit(&model->ranking);
	c2c_groups__exit(&model->grouping);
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

	*tids = calloc(64 * access__nr_words(access) + 1, sizeof(**tids));
	if (!*tids)
		return 0;

	c2c_access__for_each_thread(access, i) {
		struct c2c_thread *thread = group->threads.items[i];

		(*tids)[nr++] = thread->task->tid;
	}
	qsort(*tids, nr, sizeof(**tids), tid_cmp);
	return nr;
}
