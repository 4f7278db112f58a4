// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps a thread's maps true to its jitdumps, at the addresses that have samples. The maps cannot
 * be set once for each record: the kernel reports a whole code cache anew whenever a part of it
 * grows or changes its protection, and that report replaces every map in the range.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <sys/mman.h>

#include "callchain.h"
#include "event.h"
#include "machine.h"
#include "map.h"
#include "maps.h"
#include "mem/jit/dump.h"
#include "mem/jit/image.h"
#include "mem/jit/injected.h"
#include "mem/jit/process.h"
#include "mem/jit/runtime.h"
#include "mem/recording.h"
#include "string2.h"
#include "thread.h"
#include "util.h"

static struct jit_process *find_process(const struct mem_jit *jit, pid_t pid)
{
	struct jit_process *process = u64_table__get_ptr(&jit->by_pid, pid);

	return process && !process->is_over ? process : NULL;
}

static struct jit_process *findnew_process(struct mem_jit *jit, pid_t pid)
{
	struct jit_process *process = find_process(jit, pid);

	if (process)
		return process;

	process = id_pool__new(&jit->processes, sizeof(*process));
	return process && !u64_table__set_ptr(&jit->by_pid, pid, process) ? process : NULL;
}

/* A build may start thousands of runtimes, and their dumps cannot all stay open. */
static void close_dumps(struct mem_jit *jit, pid_t pid, bool is_over)
{
	struct jit_process *process = find_process(jit, pid);

	if (!process)
		return;

	for (struct jit_dump *dump = process->dumps; dump; dump = dump->next)
		jit_dump__close(dump);
	process->is_over = is_over;
}

static int add_dump(struct mem_recording *rec, pid_t pid, const char *name, u64 time)
{
	struct jit_process *process = findnew_process(&rec->jit, pid);
	struct jit_dump *dump;

	if (!process)
		return -ENOMEM;

	for (dump = process->dumps; dump; dump = dump->next) {
		if (!strcmp(dump->name, name))
			return 0;
	}

	dump = malloc(sizeof(*dump));
	if (!dump)
		return -ENOMEM;

	*dump = (struct jit_dump) {
		.next		= process->dumps,
		.session	= rec->session,
		.name		= strdup(name),
		.pid		= pid,
		.mapped		= time == (u64)-1 ? 0 : time,
	};
	process->dumps = dump;
	return dump->name ? 0 : -ENOMEM;
}

static bool is_in_no_file(const char *name)
{
	return is_anon_memory(name) || is_no_dso_memory(name) || strstarts(name, "[anon:") ||
	       strstarts(name, "/memfd:");
}

/* In a container the number in the name is not the recorded one, so it is not compared. */
static int note_code(struct mem_recording *rec, pid_t pid, const char *name, u64 time)
{
	bool is_dump = strglobmatch(perf_basename(name), "jit-[0-9]*.dump");

	rec->jit.in_use |= is_dump || is_in_no_file(name);
	return is_dump ? add_dump(rec, pid, name, time) : 0;
}

int mem_jit__note_event(struct mem_recording *rec, const union perf_event *event, u64 time)
{
	u16 misc = event->header.misc;

	switch (event->header.type) {
	case PERF_RECORD_MMAP:
		return misc & PERF_RECORD_MISC_MMAP_DATA ? 0 :
		       note_code(rec, event->mmap.pid, event->mmap.filename, time);
	case PERF_RECORD_MMAP2:
		if (!(event->mmap2.prot & PROT_EXEC))
			return 0;
		jit_injected__note_mmap(rec->resolver.machine, &event->mmap2);
		return note_code(rec, event->mmap2.pid, event->mmap2.filename, time);
	case PERF_RECORD_COMM:
		if (misc & PERF_RECORD_MISC_COMM_EXEC)
			close_dumps(&rec->jit, event->comm.pid, /*is_over=*/true);
		return 0;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		/* The other threads may outlive the first, so an exit does not end the process. */
		if (event->fork.pid == event->fork.tid)
			close_dumps(&rec->jit, event->fork.pid,
				    event->header.type == PERF_RECORD_FORK);
		return 0;
	default:
		return 0;
	}
}

/* V8 also lists code that is in its own file, of which that file tells more. */
bool mem_region__is_generated(const struct mem_region *region)
{
	struct dso *dso = region->map ? map__dso(region->map) : NULL;

	return region->cpumode == PERF_RECORD_MISC_USER && dso &&
	       (map__mapping_type(region->map) != MAPPING_TYPE__DSO || dso__generated(dso) ||
		is_in_no_file(dso__long_name(dso)));
}

/* Sets @map to that of the function at the sample's address and time, if there is one. */
static int find_map(struct mem_jit *jit, pid_t pid, const struct perf_sample *sample,
		    struct map **map)
{
	struct jit_process *process = find_process(jit, pid);

	for (struct jit_dump *dump = process ? process->dumps : NULL; dump; dump = dump->next) {
		struct jit_code *code;

		if (jit_dump__advance(dump, sample->time))
			return -ENOMEM;

		code = jit_dump__find(dump, sample->ip);
		if (!code)
			continue;

		if (!code->map && jit_code__make_map(code, dump, &jit->images))
			return -ENOMEM;
		*map = code->map;
		break;
	}
	return 0;
}

static int map_address(struct mem_recording *rec, struct perf_sample *sample)
{
	struct mem_task *task = mem_resolver__task(&rec->resolver, sample);
	struct mem_region *region = task ? mem_resolver__code(&rec->resolver, task, sample) : NULL;
	struct map *map = NULL;
	int err;

	if (!region || !mem_region__is_generated(region))
		return region ? 0 : -ENOMEM;

	err = find_map(&rec->jit, task->pid, sample, &map);
	if (err || (map ? RC_CHK_EQUAL(map, region->map) : !dso__generated(map__dso(region->map))))
		return err;

	/* Where a function is gone and no other has come, the memory is anonymous again. */
	map = map ? map__get(map) :
		    map__new(rec->resolver.machine, region->start, region->end - region->start, 0,
			     &dso_id_empty, PROT_READ | PROT_EXEC, MAP_PRIVATE, (char *)"//anon",
			     task->thread);
	err = !map || maps__fixup_overlap_and_insert(thread__maps(task->thread), map) ? -ENOMEM : 0;
	map__put(map);
	mem_resolver__invalidate(&rec->resolver);
	return err;
}

int mem_jit__map(struct mem_recording *rec, struct perf_sample *sample)
{
	const struct ip_callchain *chain = sample->callchain;
	u64 ip = sample->ip, context = 0;
	u8 cpumode = sample->cpumode;
	int err = cpumode == PERF_RECORD_MISC_USER ? map_address(rec, sample) : 0;

	if (!chain || !find_process(&rec->jit, sample->pid))
		return err;

	sample->cpumode = PERF_RECORD_MISC_USER;
	for (u64 i = 0; !err && i < chain->nr; i++) {
		sample->ip = chain->ips[i];
		if (sample->ip >= PERF_CONTEXT_MAX)
			context = sample->ip;
		else if (context == PERF_CONTEXT_USER)
			err = map_address(rec, sample);
	}
	sample->cpumode = cpumode;
	sample->ip = ip;
	return err;
}

int mem_jit__count(struct mem_jit *jit, const struct mem_task *task,
		   const struct mem_function *function)
{
	struct jit_process *process;
	bool is_known;

	if (!mem_region__is_generated(function->region))
		return 0;

	process = findnew_process(jit, task->pid);
	if (!process)
		return -ENOMEM;

	/* What is lost of a damaged dump may have replaced the function. */
	is_known = dso__generated(map__dso(function->region->map));
	for (struct jit_dump *dump = process->dumps; dump; dump = dump->next)
		is_known &= jit_dump__gap(dump) != JIT_GAP_DAMAGED;

	if (!is_known && !process->nr_unknown++)
		process->runtime = jit_runtime__of_maps(thread__maps(task->thread));
	return 0;
}

static void process__release(void *item)
{
	struct jit_process *process = item;

	for (struct jit_dump *dump = process->dumps, *next; dump; dump = next) {
		next = dump->next;
		jit_dump__delete(dump);
	}
}

void mem_jit__exit(struct mem_jit *jit)
{
	id_pool__exit(&jit->processes, process__release);
	id_pool__exit(&jit->images, jit_image__release);
	u64_table__exit(&jit->by_pid);
}
