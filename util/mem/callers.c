// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>
#include <sys/mman.h>

#include "branch.h"
#include "callchain.h"
#include "event.h"
#include "evsel.h"
#include "map.h"
#include "mem/callers.h"
#include "mem/resolver.h"
#include "sample.h"
#include "unwind.h"

struct walk {
	struct mem_resolver	*resolver;
	struct mem_task		*task;
	struct perf_sample	 call;
	const struct mem_site	**sites;
	int			 nr;	/* -1 before the sampled address itself */
	int			 max;
};

static int add_call(struct walk *walk, u64 ip)
{
	struct mem_function *function;

	if (walk->nr < 0 || walk->nr == walk->max) {
		walk->nr += walk->nr < 0;
		return 0;
	}

	walk->call.ip = ip;
	function = mem_resolver__function(walk->resolver, walk->task, &walk->call);
	if (!function)
		return -ENOMEM;

	/* Without frame pointers, a chain runs off into what is no code. */
	if (!function->map || !(map__prot(function->map) & PROT_EXEC || function->level == 'k')) {
		if (walk->call.cpumode == PERF_RECORD_MISC_USER)
			walk->max = walk->nr;
		return 0;
	}

	walk->sites[walk->nr] = mem_resolver__site(walk->resolver, function, ip);
	return walk->sites[walk->nr++] ? 0 : -ENOMEM;
}

/* The unwinder has moved each return address back into its call. */
static int add_unwound(struct unwind_entry *entry, void *walk)
{
	return add_call(walk, entry->ip);
}

static int add_user_calls(struct walk *walk, struct perf_sample *sample)
{
	struct branch_entry *branches;
	int err = 0;

	walk->call.cpumode = PERF_RECORD_MISC_USER;
	if (sample->user_stack.size && sample->user_regs && sample->user_regs->regs) {
		unsigned int order = callchain_param.order;

		callchain_param.order = ORDER_CALLEE;
		err = unwind__get_entries(add_unwound, walk, walk->task->thread, sample,
					  walk->max + 1, /*best_effort=*/true);
		callchain_param.order = order;
		return err == -ENOMEM ? err : 0;
	}

	if (!sample->branch_stack || !evsel__has_branch_callstack(sample->evsel))
		return 0;

	branches = perf_sample__branch_entries(sample);
	walk->nr = max(walk->nr, 0);
	for (u64 i = 0; !err && i < sample->branch_stack->nr; i++)
		err = add_call(walk, branches[i].from);
	return err;
}

int mem_callers__walk(struct mem_resolver *resolver, struct mem_task *task,
		      struct perf_sample *sample, const struct mem_site **sites, int max)
{
	struct walk walk = { resolver, task, .sites = sites, .nr = -1, .max = max };
	bool has_other = sample->user_stack.size || evsel__has_branch_callstack(sample->evsel);
	const struct ip_callchain *chain = sample->callchain;
	int err = 0;

	walk.call.pid = sample->pid;
	walk.call.tid = sample->tid;
	walk.call.cpumode = sample->cpumode;
	for (u64 i = 0; !err && chain && i < chain->nr && walk.nr < walk.max; i++) {
		u64 ip = chain->ips[i];

		if (ip < PERF_CONTEXT_MAX)
			err = add_call(&walk, ip - 1);
		else if (ip == PERF_CONTEXT_KERNEL)
			walk.call.cpumode = PERF_RECORD_MISC_KERNEL;
		else if (ip == PERF_CONTEXT_USER && !has_other)
			walk.call.cpumode = PERF_RECORD_MISC_USER;
		else
			break;
	}
	return err ?: add_user_calls(&walk, sample) ?: max(walk.nr, 0);
}

s64 mem_callers__add(struct mem_callers *callers, struct mem_resolver *resolver,
		     struct mem_task *task, struct perf_sample *sample)
{
	struct mem_calls calls = { .id = 0 }, *known;
	u64 hash = 0;

	calls.nr = mem_callers__walk(resolver, task, sample, calls.sites, MEM_KEPT_CALLERS);
	if (calls.nr <= 0)
		return calls.nr;

	for (int i = 0; i < calls.nr; i++)
		hash = (hash ^ hash >> 32 ^ (calls.sites[i]->id + 1)) * GOLDEN_RATIO_64;
	for (; (known = u64_table__get_ptr(&callers->by_hash, hash)); hash++) {
		if (!memcmp(known->sites, calls.sites, sizeof(calls.sites)))
			return known->id;
	}

	known = id_pool__new(&callers->all, sizeof(*known));
	if (!known || u64_table__set_ptr(&callers->by_hash, hash, known))
		return -ENOMEM;

	*known = calls;
	known->id = callers->all.nr;
	return known->id;
}

void mem_callers__exit(struct mem_callers *callers)
{
	u64_table__exit(&callers->by_hash);
	id_pool__exit(&callers->all, NULL);
}
