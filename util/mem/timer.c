// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/bitops.h>
#include <linux/sizes.h>
#include <linux/time64.h>

#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "mem/decode/state.h"
#include "mem/decode/text.h"
#include "mem/recording.h"
#include "mem/timer.h"
#include "session.h"

/*
 * Past so many samples, only those in the first period of each ROUND of time are run forward. So
 * each thread is still seen in every round, and at the same moment as the others. The count is
 * from before any filter, so that perf record, which keeps the allocations that are touched,
 * picks the same ones as a report.
 */
#define ALL_AHEAD	SZ_64K
#define ROUND		SZ_16M

static unsigned int timer__tells(const struct mem_recording *rec __maybe_unused)
{
	return MEM_TELLS_CPU_TIME;
}

static const struct mem_arch *recorded_arch(const struct mem_recording *rec)
{
	return mem_arch__find(perf_env__e_machine(perf_session__env(rec->session), NULL));
}

static void read_regs(struct mem_regs *regs, const struct perf_sample *sample,
		      const struct mem_arch *arch)
{
	const struct regs_dump *dump = sample->user_regs;
	const u64 *value = dump && arch ? dump->regs : NULL;

	regs->values[MEM_REG_IP] = sample->ip;
	regs->values[MEM_REG_NONE] = 0;
	regs->known = BIT_ULL(MEM_REG_IP) | BIT_ULL(MEM_REG_NONE);
	regs->flags = MEM_ANY_FLAGS;
	if (!value)
		return;

	for (u32 left = dump->mask; left; left &= left - 1)
		regs->values[__builtin_ctz(left)] = *value++;
	regs->known |= dump->mask & arch->general_regs;
	if (dump->mask & BIT_ULL(arch->flags_reg))
		regs->flags = arch->flags(regs->values[arch->flags_reg]);
}

static void add_thread_pointer(struct mem_regs *regs, u64 pointer)
{
	regs->values[MEM_REG_THREAD] = pointer;
	regs->known |= pointer ? BIT_ULL(MEM_REG_THREAD) : 0;
}

/* Learns what the sample tells of its thread: where its stack and its thread-local data are. */
static int note_thread(struct mem_recording *rec, const struct mem_access *access,
		       const struct mem_arch *arch, const struct mem_way *way,
		       const struct mem_regs *regs)
{
	u64 time = access->sample->time, sp;
	struct mem_task *task = access->task;

	if (way->thread_reg != MEM_REG_NONE && (regs->known & BIT_ULL(way->thread_reg)) &&
	    mem_tls__set(&rec->tls, task, regs->values[way->thread_reg] + way->thread_offset))
		return -ENOMEM;
	if (!arch || !(regs->known & BIT_ULL(arch->stack_reg)))
		return 0;

	sp = regs->values[arch->stack_reg];
	if (unlikely(!task->has_stack) && mem_stacks__note_pointer(&rec->stacks, task, sp, time))
		return -ENOMEM;
	if (!mem_way__is_thread_local(way))
		return 0;
	return mem_tls__find(&rec->tls, &rec->code, task,
			     mem_stacks__of(&rec->stacks, task, sp, time));
}

/* Sets the address of @stalled, or says why there is none. */
static enum mem_cause find_address(const struct mem_way *way, const struct mem_regs *regs,
				   struct mem_touch *stalled)
{
	u64 addr;

	if (way->cause != MEM_ATTRIBUTED)
		return way->cause;
	if (mem_way__is_thread_local(way) && !(regs->known & BIT_ULL(MEM_REG_THREAD)))
		return MEM_CAUSE_THREAD_LOCAL;
	if (!mem_regs__address(regs, &way->operand, &addr) ||
	    !(regs->known & BIT_ULL(way->count_reg)))
		return MEM_CAUSE_NO_REGS;
	if (way->count_reg != MEM_REG_NONE && !regs->values[way->count_reg])
		return MEM_CAUSE_NO_ACCESS;

	/* The instruction would have faulted, so it is not the one that ran. */
	if (!mem_addr__is_plausible(addr))
		return MEM_CAUSE_BRANCH;

	stalled->addr = addr;
	return MEM_ATTRIBUTED;
}

void mem_timer__set_access(struct mem_access *access, const struct mem_touch *touch)
{
	union perf_mem_data_src src = { .val = PERF_MEM_DATA_SRC_NONE };

	src.mem_op = touch->writes ? PERF_MEM_OP_STORE : PERF_MEM_OP_LOAD;
	src.mem_lock = touch->locked ? PERF_MEM_LOCK_LOCKED : 0;
	access->sample->data_src = src.val;
	access->sample->addr = touch->addr;
	access->sample->ip = touch->ip;
	access->updates = touch->updates;
}

static bool looks_ahead(const struct mem_recording *rec, const struct perf_sample *sample)
{
	return rec->wants_touches &&
	       (rec->nr_samples < ALL_AHEAD || sample->time % ROUND < sample->period);
}

/* Whether the stalled instruction, which is the first, has an address then or the next time. */
static bool is_seen(const struct mem_touch *touches, int nr)
{
	for (int i = 0; i < nr; i++) {
		if (touches[i].ip == touches->ip && touches[i].addr)
			return true;
	}
	return false;
}

static int timer__adapt(struct mem_recording *rec, struct mem_access *access)
{
	struct perf_sample *sample = access->sample;
	const struct perf_event_attr *attr = &sample->evsel->core.attr;
	struct mem_touch *stalled = rec->touches;
	struct mem_recipe *recipe;
	const struct mem_arch *arch;
	const struct mem_way *way;
	struct mem_region *region;
	struct mem_regs regs;
	bool is_ahead, has_access;

	if (attr->freq && attr->sample_freq && !(attr->sample_type & PERF_SAMPLE_PERIOD))
		sample->period = NSEC_PER_SEC / attr->sample_freq;
	sample->period = max_t(u64, sample->period, MEM_TIMER_MIN_PERIOD);

	sample->addr = 0;
	sample->data_src = PERF_MEM_DATA_SRC_NONE;
	if (sample->cpumode != PERF_RECORD_MISC_USER) {
		access->cause = MEM_CAUSE_KERNEL;
		return 0;
	}

	region = mem_resolver__code(&rec->resolver, access->task, sample);
	recipe = region ? mem_code__recipe(&rec->code, region, sample->ip) : NULL;
	if (!recipe)
		return -ENOMEM;

	arch = recipe->text ? recipe->text->arch : recorded_arch(rec);
	read_regs(&regs, sample, arch);
	way = mem_recipe__choose(recipe, &regs);
	if (note_thread(rec, access, arch, way, &regs) ||
	    mem_code__note(&rec->code, region, recipe, &regs))
		return -ENOMEM;

	is_ahead = looks_ahead(rec, sample);
	if (is_ahead || mem_way__is_thread_local(way))
		add_thread_pointer(&regs, mem_tls__get(&rec->tls, access->task));

	*stalled = (struct mem_touch) {
		sample->ip + way->distance, 0, way->writes, way->locked, way->updates,
	};
	access->cause = find_address(way, &regs, stalled);
	has_access = way->has_access && access->cause != MEM_CAUSE_NO_ACCESS &&
		     access->cause != MEM_CAUSE_BRANCH;
	if (has_access)
		mem_timer__set_access(access, stalled);

	if (is_ahead) {
		access->touches = stalled + 1;
		access->nr_touches =
			mem_code__touches(&rec->code, region, recipe, &regs, stalled, 1) - 1;
		rec->nr_run_ahead++;
		rec->nr_unseen += has_access && access->cause != MEM_CAUSE_THREAD_LOCAL &&
				  access->cause != MEM_CAUSE_NO_REGS &&
				  !is_seen(stalled, 1 + access->nr_touches);
	}
	if (stalled->addr || access->nr_touches)
		rec->has_addr = rec->has_data_src = true;
	return access->nr_touches < 0 ? -ENOMEM : 0;
}

const struct mem_sampler mem_timer = {
	.name	= "timer",
	.tells	= timer__tells,
	.adapt	= timer__adapt,
};

u64 mem_timer__unattributed(const struct mem_recording *rec)
{
	u64 sum = 0;

	for (int cause = MEM_ATTRIBUTED + 1; cause < MEM_NR_CAUSES; cause++)
		sum += rec->causes[cause];
	return sum;
}

u64 mem_timer__samples(const struct mem_recording *rec)
{
	return rec->causes[MEM_ATTRIBUTED] + mem_timer__unattributed(rec);
}

double mem_timer__unseen(const struct mem_recording *rec)
{
	return rec->nr_run_ahead ? 100. * rec->nr_unseen / rec->nr_run_ahead : 0;
}

bool mem_timer__has_flags(const struct mem_recording *rec)
{
	const struct mem_arch *arch = recorded_arch(rec);
	struct evsel *evsel;

	evlist__for_each_entry(rec->session->evlist, evsel) {
		if (arch && (evsel->core.attr.sample_regs_user & BIT_ULL(arch->flags_reg)))
			return true;
	}
	return false;
}

void mem_timer__warn_report(struct evlist *evlist)
{
	if (mem_sampler__find(evlist) != &mem_timer)
		return;

	ui__warning("This is a timer recording, for which this report can show no addresses.\n"
		    "Only hardware can tell cache levels and latencies. For the slow data, use\n"
		    "  perf c2c report -d time --group-by object\n");
}
