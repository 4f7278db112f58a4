// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>
#include <sys/mman.h>

#include "addr_location.h"
#include "debug.h"
#include "dso.h"
#include "event.h"
#include "hist.h"
#include "machine.h"
#include "map.h"
#include "maps.h"
#include "mem/kernel.h"
#include "mem/resolver.h"
#include "sample.h"
#include "symbol.h"
#include "thread.h"

/* How many adjoining anonymous maps a .bss may have been split into. */
#define MAX_BSS_MAPS 8
/* Compilers mostly align functions to this, so few such blocks hold two. */
#define FUNCTION_ALIGN 16

static struct mem_task *task__new(struct mem_resolver *resolver, struct thread *thread, u32 tid)
{
	struct mem_task *task = id_pool__new(&resolver->tasks, sizeof(*task));

	if (!task)
		return NULL;

	task->id = resolver->tasks.nr - 1;
	task->thread = thread__get(thread);
	task->pid = thread__pid(thread);
	task->tid = thread__tid(thread);
	task->born = u64_table__get(&resolver->births_by_tid, tid);
	task->filtered = thread__is_filtered(thread);
	task->comm = strdup(thread__comm_str(thread) ?: "");
	return task->comm && !u64_table__set_ptr(&resolver->tasks_by_tid, tid, task) ? task : NULL;
}

static void task__release(void *item)
{
	struct mem_task *task = item;

	thread__put(task->thread);
	free(task->comm);
}

struct mem_task *mem_resolver__task(struct mem_resolver *resolver, struct perf_sample *sample)
{
	struct mem_task *task = u64_table__get_ptr(&resolver->tasks_by_tid, sample->tid);
	struct thread *thread;

	if (task && task->generation == resolver->generation && task->sample_pid == sample->pid)
		return task;

	thread = machine__findnew_thread(resolver->machine, sample->pid, sample->tid);
	if (!thread)
		return NULL;

	if (!task || !RC_CHK_EQUAL(task->thread, thread) || task->pid != thread__pid(thread) ||
	    strcmp(task->comm, thread__comm_str(thread) ?: ""))
		task = task__new(resolver, thread, sample->tid);
	thread__put(thread);
	if (!task)
		return NULL;

	task->generation = resolver->generation;
	task->sample_pid = sample->pid;
	memset(&task->code, 0, sizeof(task->code));
	memset(&task->data, 0, sizeof(task->data));
	return task;
}

int mem_resolver__note_task(struct mem_resolver *resolver, const union perf_event *event, u64 time)
{
	struct u64_table *births = &resolver->births_by_tid;
	struct mem_task *task;

	if (!time || time == (u64)-1)
		return 0;
	if (event->header.type == PERF_RECORD_FORK)
		return time == u64_table__get(births, event->fork.tid) ? 0 :
		       u64_table__add(births, event->fork.tid,
				      time - u64_table__get(births, event->fork.tid));

	task = event->header.type == PERF_RECORD_EXIT ?
	       u64_table__get_ptr(&resolver->tasks_by_tid, event->fork.tid) : NULL;
	if (task && !task->died)
		task->died = time;
	return 0;
}

static u64 dso_key(struct map *map)
{
	return ptr_key(RC_CHK_ACCESS(map__dso(map)));
}

int mem_resolver__note_mmap(struct mem_resolver *resolver, const union perf_event *event)
{
	const struct perf_record_mmap *old = &event->mmap;
	struct thread *thread;
	struct map *map;
	int err = 0;

	/* The two kinds of record start alike. */
	if (event->header.type != PERF_RECORD_MMAP &&
	    (event->header.type != PERF_RECORD_MMAP2 || !(event->mmap2.prot & PROT_EXEC)))
		return 0;

	thread = machine__find_thread(resolver->machine, old->pid, old->tid);
	map = thread ? maps__find(thread__maps(thread), old->start) : NULL;
	if (map && (map__prot(map) & PROT_EXEC))
		err = u64_table__add(&resolver->dsos_with_code, dso_key(map), 1);
	map__put(map);
	thread__put(thread);
	return err;
}

static u64 distance(struct map *a, struct map *b)
{
	return llabs((s64)(map__start(a) - map__start(b)));
}

struct anchor_search {
	struct map *file;
	struct map *code;
};

static int nearest_code_map(struct map *map, void *data)
{
	struct anchor_search *search = data;

	if ((map__prot(map) & PROT_EXEC) && RC_CHK_EQUAL(map__dso(map), map__dso(search->file)) &&
	    (!search->code || distance(map, search->file) < distance(search->code, search->file)))
		search->code = map;
	return 0;
}

/*
 * Most of .bss is anonymous memory that follows the file's last map. Of the file's
 * maps the executable one is preferred: data segments can share a page of the file,
 * so their offset does not always tell which segment they are.
 */
static struct map *find_anchor(struct mem_resolver *resolver, struct maps *maps, struct map *map)
{
	struct anchor_search search = { .file = map__get(map) };
	struct map *anchor = NULL;

	for (int i = 0; search.file && i <= MAX_BSS_MAPS; i++) {
		u64 before = map__start(search.file) - 1;

		if (map__flags(search.file) & MAP_SHARED)
			break;

		if (map__mapping_type(search.file) == MAPPING_TYPE__DSO) {
			/* A database may map 100,000 files, none of which has code. */
			if (u64_table__get(&resolver->dsos_with_code, dso_key(search.file)))
				maps__for_each_map(maps, nearest_code_map, &search);
			anchor = map__get(search.code ?: search.file);
			break;
		}
		map__put(search.file);
		search.file = maps__find(maps, before);
	}
	map__put(search.file);
	return anchor;
}

static struct mem_region *region__new(struct mem_resolver *resolver, struct mem_task *task,
				      struct map *map, u8 cpumode)
{
	struct mem_region *region = id_pool__new(&resolver->regions, sizeof(*region));

	if (!region)
		return NULL;

	region->id = resolver->regions.nr - 1;
	region->pid = task->pid;
	region->cpumode = cpumode;
	if (map) {
		region->map = map__get(map);
		region->start = map__start(map);
		region->end = map__end(map);
		region->to_offset = map__map_ip(map, 0);
	}
	if (map && cpumode == PERF_RECORD_MISC_USER) {
		region->anchor = find_anchor(resolver, thread__maps(task->thread), map);
		region->may_be_gone = map__prot(map) == PROT_READ &&
				      map__mapping_type(map) == MAPPING_TYPE__DSO;
	}
	return region;
}

static void region__forget_code(struct mem_region *region)
{
	u64_table__exit(&region->sites);
	u64_table__exit(&region->functions);
	u64_table__exit(&region->blocks);
	u64_table__exit(&region->strays);
}

static void region__release(void *item)
{
	struct mem_region *region = item;

	map__put(region->map);
	map__put(region->anchor);
	region__forget_code(region);
}

static struct mem_region *recent__find(struct mem_recent *recent, u8 cpumode, u64 addr)
{
	for (int i = 0; i < MEM_RECENT_REGIONS; i++) {
		struct mem_region *region = recent->regions[i];

		if (region && addr - region->start < region->end - region->start &&
		    region->cpumode == cpumode)
			return region;
	}
	return NULL;
}

static struct mem_region *findnew_region(struct mem_resolver *resolver, struct mem_task *task,
					 struct mem_recent *recent, struct map *map, u8 cpumode)
{
	/* The three bits of a CPU mode are free in a pointer from malloc(). */
	u64 key = (map ? (uintptr_t)RC_CHK_ACCESS(map) : 0) | cpumode;
	struct mem_region *region = u64_table__get_ptr(&resolver->regions_by_map, key);

	if (!region) {
		region = region__new(resolver, task, map, cpumode);
		if (!region || u64_table__set_ptr(&resolver->regions_by_map, key, region))
			return NULL;
	}
	if (map)
		recent->regions[recent->next++ % MEM_RECENT_REGIONS] = region;
	return region;
}

void mem_resolver__forget_symbols(struct mem_resolver *resolver, struct map *map)
{
	for (u8 cpumode = 0; cpumode <= PERF_RECORD_MISC_CPUMODE_MASK; cpumode++) {
		u64 key = (uintptr_t)RC_CHK_ACCESS(map) | cpumode;
		struct mem_region *region = u64_table__get_ptr(&resolver->regions_by_map, key);

		if (region)
			region__forget_code(region);
	}
}

struct mem_region *mem_resolver__code(struct mem_resolver *resolver, struct mem_task *task,
				      struct perf_sample *sample)
{
	struct mem_region *region = recent__find(&task->code, sample->cpumode, sample->ip);

	if (!region) {
		struct addr_location al;

		addr_location__init(&al);
		/* As for sample__resolve_mem(), code counts as mapped in any mode. */
		if (!thread__find_map(task->thread, sample->cpumode, sample->ip, &al))
			thread__find_cpumode_addr_location(task->thread, sample->ip, false, &al);
		region = findnew_region(resolver, task, &task->code, al.map, sample->cpumode);
		addr_location__exit(&al);
	}
	return region;
}

static bool function__has(const struct mem_function *function, u64 ip)
{
	return function && ip >= function->first && ip <= function->last;
}

static void function__release(void *item)
{
	struct mem_function *function = item;

	map__put(function->map);
}

static struct mem_function *findnew_function(struct mem_resolver *resolver,
					     struct mem_region *region, struct perf_sample *sample)
{
	struct mem_function *function = NULL;
	u64 first = 0, last = ~0ULL, ip = sample->ip;
	struct addr_location al;

	addr_location__init(&al);
	if (machine__resolve(resolver->machine, &al, sample))
		goto out;

	/* -S takes addresses too. */
	if (al.map && symbol_conf.addr_list) {
		first = ip;
		last = ip;
	} else if (al.map) {
		u64 low = 0, high = ~0ULL;

		dso__find_symbol_range(map__dso(al.map), al.addr, &low, &high);
		first = ip - min(ip - map__start(al.map), al.addr - low);
		last = ip + min(map__end(al.map) - 1 - ip, high - al.addr);
	}

	function = u64_table__get_ptr(&region->functions, first);
	if (function__has(function, ip))
		goto out;

	function = id_pool__new(&resolver->functions, sizeof(*function));
	if (!function)
		goto out;

	*function = (struct mem_function) {
		.first		= first,
		.last		= last,
		.region		= region,
		.map		= map__get(al.map),
		.sym		= al.sym,
		.to_al_addr	= al.addr - ip,
		.id		= resolver->functions.nr - 1,
		.filtered	= al.filtered & ~(1 << HIST_FILTER__THREAD),
		.level		= al.level,
		.is_recorder	= al.map && strstarts(dso__short_name(map__dso(al.map)),
						      MEM_RECORDER_FILE),
	};
	if (u64_table__set_ptr(&region->functions, first, function))
		function = NULL;
out:
	addr_location__exit(&al);
	return function;
}

struct mem_function *mem_resolver__function(struct mem_resolver *resolver, struct mem_task *task,
					    struct perf_sample *sample)
{
	struct mem_region *region = mem_resolver__code(resolver, task, sample);
	struct mem_function *function;
	struct u64_table *table;
	u64 key;

	if (!region)
		return NULL;

	table = &region->blocks;
	key = region->map ? sample->ip / FUNCTION_ALIGN : 0;
	function = u64_table__get_ptr(table, key);
	if (likely(function__has(function, sample->ip)))
		return function;

	if (function) {
		table = &region->strays;
		key = sample->ip;
		function = u64_table__get_ptr(table, key);
		if (function)
			return function;
	}

	function = findnew_function(resolver, region, sample);
	return function && !u64_table__set_ptr(table, key, function) ? function : NULL;
}

struct mem_site *mem_resolver__site(struct mem_resolver *resolver, struct mem_function *function,
				    u64 ip)
{
	struct mem_site *site = function->last_site;

	if (site && site->ip == ip)
		return site;

	site = u64_table__get_ptr(&function->region->sites, ip);
	if (!site) {
		site = id_pool__new(&resolver->sites, sizeof(*site));
		if (!site || u64_table__set_ptr(&function->region->sites, ip, site))
			return NULL;

		*site = (struct mem_site) {
			function, ip, ip + function->to_al_addr, resolver->sites.nr - 1,
		};
	}
	function->last_site = site;
	return site;
}

const char *mem_task__name(const struct mem_task *task)
{
	/* Without one, perf makes up ":4102". */
	return task->comm[0] && task->comm[0] != ':' ? task->comm : NULL;
}

const char *mem_site__symbol(const struct mem_site *site)
{
	return site->function->sym ? site->function->sym->name : NULL;
}

const char *mem_site__dso(const struct mem_site *site)
{
	return site->function->map ? dso__long_name(map__dso(site->function->map)) : NULL;
}

/* Without a map for the data, it can still be a variable of the code that touches it. */
static struct mem_region *findnew_unmapped(struct mem_resolver *resolver, struct mem_task *task,
					   const struct mem_region *code)
{
	struct mem_region *region = u64_table__get_ptr(&resolver->unmapped_by_code, code->id);

	if (region)
		return region;

	region = region__new(resolver, task, NULL, code->cpumode);
	if (!region || u64_table__set_ptr(&resolver->unmapped_by_code, code->id, region))
		return NULL;

	pr_debug("Process %d touches data that is in no recorded mapping\n", task->pid);
	region->anchor = map__get(code->anchor);
	return region;
}

struct mem_function *mem_resolver__recorder(struct mem_resolver *resolver, struct mem_task *task)
{
	struct mem_function *function = NULL;
	struct mem_region *region = NULL;
	struct dso *dso;
	struct map *map;

	if (resolver->recorder)
		return resolver->recorder;

	dso = dso__new(MEM_RECORDER_NAME);
	map = dso ? map__new2(0, dso) : NULL;
	if (map) {
		dso__set_loaded(dso);
		map__set_end(map, 1);
		map__set_mapping_type(map, MAPPING_TYPE__IDENTITY);
		region = region__new(resolver, task, map, PERF_RECORD_MISC_USER);
	}
	if (region) {
		region->pid = -1;
		region->is_recorder = true;
		function = id_pool__new(&resolver->functions, sizeof(*function));
	}
	if (function) {
		*function = (struct mem_function) {
			.region		= region,
			.map		= map__get(map),
			.id		= resolver->functions.nr - 1,
			.level		= '.',
			.is_recorder	= true,
		};
	}
	map__put(map);
	dso__put(dso);
	resolver->recorder = function;
	return function;
}

struct mem_region *mem_resolver__data(struct mem_resolver *resolver, struct mem_task *task,
				      const struct mem_function *function, u64 addr)
{
	u8 cpumode = function->region->cpumode;
	struct mem_region *region;
	struct addr_location al;

	/* The library reads stacks and tables as well as its buffer, so this goes by the code. */
	if (unlikely(function->is_recorder) && addr) {
		function = mem_resolver__recorder(resolver, task);
		return function ? function->region : NULL;
	}

	if (cpumode == PERF_RECORD_MISC_KERNEL && addr && !mem_addr__is_kernel(addr) &&
	    !resolver->stock_buffers && mem_addr__is_kernel(function->last))
		cpumode = PERF_RECORD_MISC_USER;

	region = recent__find(&task->data, cpumode, addr);
	if (region)
		return region;

	addr_location__init(&al);
	if (thread__find_map(task->thread, cpumode, addr, &al))
		region = findnew_region(resolver, task, &task->data, al.map, cpumode);
	else
		region = findnew_unmapped(resolver, task, function->region);
	addr_location__exit(&al);
	return region;
}

void mem_region__note_access(struct mem_region *region, const struct mem_function *function,
			     u64 data_src)
{
	union perf_mem_data_src src = { .val = data_src };

	/* The loader unmaps its cache before the program starts. */
	region->is_gone |= (src.mem_op & PERF_MEM_OP_STORE) ||
			   (!strcmp(dso__long_name(map__dso(region->map)), "/etc/ld.so.cache") &&
			    function->map &&
			    !strstarts(dso__short_name(map__dso(function->map)), "ld-"));
}

void mem_resolver__exit(struct mem_resolver *resolver)
{
	id_pool__exit(&resolver->sites, NULL);
	id_pool__exit(&resolver->functions, function__release);
	id_pool__exit(&resolver->regions, region__release);
	id_pool__exit(&resolver->tasks, task__release);
	u64_table__exit(&resolver->tasks_by_tid);
	u64_table__exit(&resolver->births_by_tid);
	u64_table__exit(&resolver->regions_by_map);
	u64_table__exit(&resolver->unmapped_by_code);
	u64_table__exit(&resolver->dsos_with_code);
}
