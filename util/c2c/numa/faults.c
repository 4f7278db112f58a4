// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/zalloc.h>

#include "c2c/group.h"
#include "c2c/numa/faults.h"
#include "c2c/numa/placement.h"
#include "comm.h"
#include "evsel.h"
#include "machine.h"
#include "thread.h"
#include "util.h"

static bool saw_exec(struct mem_recording *rec, pid_t pid)
{
	struct thread *leader = machine__find_thread(rec->resolver.machine, pid, pid);
	struct comm *comm = leader ? thread__exec_comm(leader) : NULL;
	bool saw = comm && comm->exec;

	thread__put(leader);
	return saw;
}

/*
 * NUMA balancing and copy on write make faults too. The sample is taken before the fault is
 * handled, so a page size gives those away. Without one, every fault since exec() must be there.
 */
static bool may_be_first(struct mem_recording *rec, const struct perf_sample *sample)
{
	const struct perf_event_attr *attr = &sample->evsel->core.attr;

	if (!sample->addr || sample->data_page_size || sample->phys_addr)
		return false;
	return (attr->sample_type & PERF_SAMPLE_DATA_PAGE_SIZE) ||
	       (!attr->freq && attr->sample_period == 1 && saw_exec(rec, sample->pid));
}

int c2c_faults__add(struct c2c_faults *faults, struct mem_recording *rec,
		    struct perf_sample *sample)
{
	struct mem_resolver *resolver = &rec->resolver;
	struct mem_function *function;
	struct mem_region *region;
	struct mem_site *site;
	struct mem_task *task;

	if (!may_be_first(rec, sample))
		return 0;

	task = mem_resolver__task(resolver, sample);
	function = task ? mem_resolver__function(resolver, task, sample) : NULL;
	site = function ? mem_resolver__site(resolver, function, sample->ip) : NULL;
	region = site ? mem_resolver__data(resolver, task, function, sample->addr) : NULL;
	if (!region || realloc_array_as_needed(faults->all, faults->alloc, faults->nr, NULL))
		return -ENOMEM;

	faults->all[faults->nr++] = (struct c2c_fault) {
		.data		= {
			.region = region, .addr = sample->addr, .task = task, .time = sample->time,
		},
		.site		= site,
		.node		= mem_topology__cpu_node(&rec->topology, sample->cpu),
		.was_absent	= sample->evsel->core.attr.sample_type & PERF_SAMPLE_DATA_PAGE_SIZE,
	};
	return 0;
}

/* A mapping becomes another object when it grows or merges, so there the address decides. */
static bool is_in(const struct c2c_placement *placement, const struct c2c_fault *fault,
		  const struct data_object *object)
{
	if (fault->data.task->pid != placement->pid || fault->data.time > placement->last_time ||
	    fault->data.addr < placement->start || fault->data.addr >= placement->end)
		return false;
	if (placement->kind <= DATA_ALLOCATION)
		return u64_table__get(&placement->objects, object->id);
	return object->kind > DATA_FILE;
}

/* @by_page has one fault for each page. The code with most of them stands for all. */
static int choose_touch(struct c2c_placement *placement, const struct u64_table *by_page)
{
	struct c2c_first_touch touch = { .is_fault = true, .is_certain = true };
	struct u64_table sites = { .nr = 0 }, nodes = { .nr = 0 };
	struct u64_slot *slot, top;
	u64 nr_with_node;
	int err = 0;

	u64_table__for_each(by_page, slot) {
		const struct c2c_fault *fault = u64_to_ptr(slot->value);

		err = err ?: u64_table__add(&sites, fault->site->id, 1);
	}
	top = c2c_sums__top(&sites, &touch.all_faults);
	touch.faults = top.value;

	u64_table__for_each(by_page, slot) {
		const struct c2c_fault *fault = u64_to_ptr(slot->value);

		if (fault->site->id != top.key)
			continue;

		touch.site = fault->site;
		touch.is_certain &= fault->was_absent;
		if (!err && fault->node != MEM_NO_NODE)
			err = u64_table__add(&nodes, fault->node, 1);
	}
	top = c2c_sums__top(&nodes, &nr_with_node);
	touch.node = c2c_is_nearly_all(top.value, touch.faults) ? (int)top.key : MEM_NO_NODE;
	touch.nr_nodes = nodes.nr;

	if (touch.site)
		placement->touch = touch;
	u64_table__exit(&sites);
	u64_table__exit(&nodes);
	return err;
}

static int find_touch(struct c2c_placement *placement, const struct c2c_faults *faults,
		      struct data_object **objects)
{
	struct u64_table by_page = { .nr = 0 };
	int err = 0;

	for (size_t i = 0; !err && i < faults->nr; i++) {
		const struct c2c_fault *fault = &faults->all[i];
		u64 page = c2c_page(fault->data.addr);

		/* A page that is absent again has been given back, and is placed anew. */
		if (is_in(placement, fault, objects[i]) &&
		    (fault->was_absent || !u64_table__get(&by_page, page)))
			err = u64_table__set_ptr(&by_page, page, fault);
	}
	err = err ?: choose_touch(placement, &by_page);
	u64_table__exit(&by_page);
	return err;
}

int c2c_faults__attribute(const struct c2c_faults *faults, struct c2c_model *model)
{
	struct data_object **objects = calloc(faults->nr + 1, sizeof(*objects));
	bool by_mapping = model->grouping.by->object != c2c_groups__data;
	struct data_names *names = model->grouping.names;
	int err = objects ? 0 : -ENOMEM;

	for (size_t i = 0; !err && i < faults->nr; i++) {
		struct data_ref ref;

		err = by_mapping ? data_names__find_mapping(names, &faults->all[i].data, &ref) :
				   data_names__find(names, &faults->all[i].data, &ref);
		objects[i] = ref.object;
	}

	for (size_t i = 0; !err && i < model->ranking.nr; i++) {
		struct c2c_placement *placement = model->groups[i].placement;

		/* A file's page may have been in the page cache long before it faults. */
		if (placement->kind != DATA_FILE && placement->kind != DATA_UNMAPPED &&
		    !placement->has_copies)
			err = find_touch(placement, faults, objects);
	}
	free(objects);
	return err;
}

void c2c_faults__exit(struct c2c_faults *faults)
{
	zfree(&faults->all);
}
