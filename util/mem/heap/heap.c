// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "data.h"
#include "debug.h"
#include "event.h"
#include "machine.h"
#include "mem/heap.h"
#include "mem/quality/gaps.h"
#include "mem/resolver.h"
#include "sample.h"
#include "thread.h"

static int by_birth(const void *a, const void *b)
{
	const struct mem_heap_entry *x = a, *y = b;

	if (x->born != y->born)
		return x->born < y->born ? -1 : 1;
	if (x->died != y->died)
		return x->died < y->died ? -1 : 1;
	return (x->start > y->start) - (x->start < y->start);
}

static int make_allocations(struct mem_heap *heap)
{
	struct mem_heap_stored *stored = &heap->stored;

	heap->allocations = calloc(stored->nr_entries + 1, sizeof(*heap->allocations));
	if (!heap->allocations)
		return -ENOMEM;

	qsort(stored->entries, stored->nr_entries, sizeof(*stored->entries), by_birth);
	for (u32 i = 0; i < stored->nr_entries; i++) {
		const struct mem_heap_entry *entry = &stored->entries[i];

		heap->allocations[i] = (struct mem_allocation) {
			.start		= entry->start,
			.size		= entry->size,
			.born		= entry->born,
			.died		= entry->died,
			.pid		= entry->pid,
			.tid		= entry->tid,
			.id		= i,
			.alignment	= entry->alignment,
			.by		= entry->by,
			.is_file	= entry->is_file,
		};
	}
	if (mem_heap_index__init(&heap->index, heap->allocations, stored->nr_entries))
		return -ENOMEM;

	heap->nr = stored->nr_entries;
	heap->recorded = true;
	return 0;
}

int mem_heap__read(struct mem_heap *heap, struct perf_data *data, const char *name,
		   struct mem_gaps *gaps)
{
	u64 until;
	int err;

	if (perf_data__is_pipe(data))
		return 0;

	err = mem_heap_stored__read(&heap->stored, perf_data__fd(data));
	if (err == -EINVAL || err == -EPROTO)
		mem_gaps__add(gaps, MEM_GAP_ALLOCATIONS, MEM_SHARE_UNKNOWN,
			      "Ignoring the allocations in %s: %s.", name,
			      err == -EINVAL ? "they are damaged" : "their format is unknown");
	if (err)
		return err == -ENOMEM ? err : 0;

	until = heap->stored.until;
	if (until != ~0ULL)
		mem_gaps__add(gaps, MEM_GAP_ALLOCATIONS, MEM_SHARE_UNKNOWN,
			      "%s has no allocations after time %" PRIu64 ".%06" PRIu64 ".",
			      name, (u64)(until / NSEC_PER_SEC),
			      (u64)(until % NSEC_PER_SEC / NSEC_PER_USEC));
	return make_allocations(heap);
}

/* Any thread of the process will do for its maps, and the first may have exited. */
static struct thread *find_thread(struct machine *machine, const struct mem_allocation *allocation)
{
	struct thread *thread = machine__find_thread(machine, -1, allocation->tid);

	if (thread && thread__pid(thread) == allocation->pid)
		return thread;

	thread__put(thread);
	return machine__findnew_thread(machine, allocation->pid, allocation->pid);
}

static int resolve_frames(struct mem_allocation *allocation, struct mem_resolver *resolver,
			  const u64 *returns, u32 nr)
{
	/* Not one of the resolver's, which are the threads that have samples. */
	struct mem_task task = { .pid = allocation->pid };
	struct perf_sample sample;

	if (!nr)
		return 0;

	allocation->frames = calloc(nr, sizeof(*allocation->frames));
	task.thread = allocation->frames ? find_thread(resolver->machine, allocation) : NULL;
	if (!task.thread)
		return -ENOMEM;

	perf_sample__init(&sample, /*all=*/true);
	sample.cpumode = PERF_RECORD_MISC_USER;
	sample.cpu = -1;
	sample.pid = allocation->pid;
	sample.tid = thread__tid(task.thread);
	while (allocation->nr_frames < nr) {
		struct mem_function *function;
		struct mem_site *site;

		sample.ip = returns[allocation->nr_frames] - 1;
		function = mem_resolver__function(resolver, &task, &sample);
		site = function ? mem_resolver__site(resolver, function, sample.ip) : NULL;
		if (!site)
			break;
		allocation->frames[allocation->nr_frames++] = site;
	}
	perf_sample__exit(&sample);
	thread__put(task.thread);
	return allocation->nr_frames < nr ? -ENOMEM : 0;
}

/* One that is linked statically, or came with a plugin, was recorded as a caller of malloc(). */
static bool is_from_new(const struct mem_allocation *allocation)
{
	const char *name = allocation->nr_frames ? mem_site__symbol(allocation->frames[0]) : NULL;

	return name && (strstarts(name, "operator new") || strstarts(name, "_Znw"));
}

int __mem_heap__resolve(struct mem_heap *heap, struct mem_resolver *resolver, u64 time)
{
	while (heap->nr_resolved < heap->nr && heap->allocations[heap->nr_resolved].born <= time) {
		const struct mem_heap_entry *entry = &heap->stored.entries[heap->nr_resolved];
		struct mem_allocation *allocation = &heap->allocations[heap->nr_resolved++];

		if (resolve_frames(allocation, resolver, heap->stored.frames + entry->first_frame,
				   entry->nr_frames))
			return -ENOMEM;

		if (allocation->by == MEM_BY_MALLOC && is_from_new(allocation))
			allocation->by = MEM_BY_NEW;

		pr_debug2("Allocation %u: %" PRIu64 " bytes at %#" PRIx64 " in process %d\n",
			  allocation->id, allocation->size, allocation->start, allocation->pid);
		for (u32 i = 0; i < allocation->nr_frames; i++)
			pr_debug2("  called from %s\n",
				  mem_site__symbol(allocation->frames[i]) ?: "[unknown]");
	}
	return 0;
}

void mem_heap__exit(struct mem_heap *heap)
{
	while (heap->nr)
		free(heap->allocations[--heap->nr].frames);
	zfree(&heap->allocations);
	mem_heap_index__exit(&heap->index);
	mem_heap_stored__exit(&heap->stored);
}
