// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <linux/bitops.h>
#include <linux/sizes.h>
#include <linux/time64.h>

#include "debug.h"
#include "dso.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "mem/recording.h"
#include "mem/timer.h"
#include "paragraph.h"
#include "session.h"

/* Of the samples, in percent: less than this could hide nothing that matters. */
#define MIN_UNDECODED	2
/* With less, most are probably those of the jump. */
#define MIN_AT_ATOMICS	10
/* No architecture puts user memory above this. */
#define USER_END	(1ULL << 56)

static unsigned int timer__tells(const struct mem_recording *rec __maybe_unused)
{
	return MEM_TELLS_CPU_TIME;
}

static bool get_reg(const struct perf_sample *sample, u8 reg, u64 *value)
{
	const struct regs_dump *regs = sample->user_regs;

	*value = reg == MEM_REG_IP ? sample->ip : 0;
	if (reg >= MEM_REG_IP)
		return true;
	if (!regs || !regs->regs || !(regs->mask & BIT_ULL(reg)))
		return false;

	*value = regs->regs[hweight64(regs->mask & (BIT_ULL(reg) - 1))];
	return true;
}

static enum mem_cause follow_recipe(const struct mem_recipe *recipe, struct mem_access *access)
{
	const struct mem_operand *operand = &recipe->operand;
	struct perf_sample *sample = access->sample;
	union perf_mem_data_src src = { .val = PERF_MEM_DATA_SRC_NONE };
	u64 base, index, count, target, addr;

	if (recipe->cause != MEM_ATTRIBUTED)
		return recipe->cause;

	if (!get_reg(sample, operand->base, &base) || !get_reg(sample, operand->index, &index) ||
	    !get_reg(sample, recipe->count_reg, &count))
		return MEM_CAUSE_NO_REGS;

	for (u64 regs = recipe->jump_regs; regs; regs &= regs - 1) {
		if (!get_reg(sample, __builtin_ctzll(regs), &target))
			return MEM_CAUSE_NO_REGS;
		if (target == sample->ip)
			return MEM_CAUSE_BRANCH;
	}

	if (recipe->count_reg != MEM_REG_NONE && !count)
		return MEM_CAUSE_NO_ACCESS;

	/* The instruction would have faulted, so a jump that is not known led past it. */
	addr = base + index * operand->scale + operand->offset;
	if (addr < SZ_4K || addr >= USER_END)
		return MEM_CAUSE_BRANCH;

	src.mem_op = recipe->writes ? PERF_MEM_OP_STORE : PERF_MEM_OP_LOAD;
	src.mem_lock = recipe->locked ? PERF_MEM_LOCK_LOCKED : 0;
	sample->data_src = src.val;
	sample->addr = addr;
	sample->ip += recipe->distance;
	access->updates = recipe->updates;
	return MEM_ATTRIBUTED;
}

static int note_stack(struct mem_recording *rec, struct mem_access *access)
{
	struct perf_env *env = perf_session__env(rec->session);
	const struct mem_arch *arch = mem_arch__find(perf_env__e_machine(env, NULL));
	u64 sp;

	if (!arch || !get_reg(access->sample, arch->stack_reg, &sp))
		return 0;
	return mem_stacks__note_pointer(&rec->stacks, access->task, sp, access->sample->time);
}

static int timer__adapt(struct mem_recording *rec, struct mem_access *access)
{
	struct perf_sample *sample = access->sample;
	const struct perf_event_attr *attr = &sample->evsel->core.attr;
	const struct mem_recipe *recipe;
	struct mem_region *region;

	if (attr->freq && attr->sample_freq && !(attr->sample_type & PERF_SAMPLE_PERIOD))
		sample->period = NSEC_PER_SEC / attr->sample_freq;
	sample->period = max_t(u64, sample->period, MEM_TIMER_MIN_PERIOD);

	sample->addr = 0;
	sample->data_src = PERF_MEM_DATA_SRC_NONE;
	if (sample->cpumode != PERF_RECORD_MISC_USER) {
		access->cause = MEM_CAUSE_KERNEL;
		return 0;
	}

	if (unlikely(!access->task->has_stack) && note_stack(rec, access))
		return -ENOMEM;

	region = mem_resolver__code(&rec->resolver, access->task, sample);
	recipe = region ? mem_code__recipe(&rec->code, region, sample->ip) : NULL;
	if (!recipe)
		return -ENOMEM;

	access->cause = follow_recipe(recipe, access);
	if (access->cause == MEM_ATTRIBUTED)
		rec->has_addr = rec->has_data_src = true;
	return 0;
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

static double share(const struct mem_recording *rec, u64 samples)
{
	return samples ? 100. * samples / mem_timer__samples(rec) : 0;
}

void mem_timer__describe_causes(const struct mem_recording *rec, struct paragraph *p)
{
	const char *sep = ":";

	if (!mem_timer__unattributed(rec))
		return;

	paragraph__addf(p, "%.1f%% of the %" PRIu64 " timer samples are unattributed",
			share(rec, mem_timer__unattributed(rec)), mem_timer__samples(rec));
	for (int cause = MEM_ATTRIBUTED + 1; cause < MEM_NR_CAUSES; cause++) {
		if (share(rec, rec->causes[cause]) < 0.05)
			continue;
		paragraph__addf(p, "%s %.1f%% %s", sep, share(rec, rec->causes[cause]),
				mem_cause_names[cause].text);
		sep = ",";
	}
	paragraph__addf(p, ".");
}

void mem_timer__describe_throttling(const struct mem_recording *rec, struct paragraph *p)
{
	if (!evlist__stats(rec->session->evlist)->nr_events[PERF_RECORD_THROTTLE])
		return;

	paragraph__addf(p, "The kernel throttled the timer, so the CPU times are too low.");
	paragraph__addf(p, " Record at a lower rate.");
}

bool mem_timer__hides_atomics(const struct mem_recording *rec)
{
	return share(rec, rec->causes[MEM_CAUSE_ATOMIC_OR_JUMP]) >= MIN_AT_ATOMICS;
}

void mem_timer__describe_remedy(const struct mem_recording *rec, struct paragraph *p)
{
	size_t nr;
	struct dso *missing = mem_code__missing(&rec->code, &nr);

	if (mem_arch__lacks() && mem_timer__samples(rec)) {
		paragraph__addf(p, "This perf was built without %s, so it decodes no sample.",
				mem_arch__lacks());
	} else if (share(rec, rec->causes[MEM_CAUSE_NO_FILE]) >= MIN_UNDECODED && missing) {
		paragraph__addf(p, "Cannot decode the samples in %s", dso__long_name(missing));
		if (nr > 1)
			paragraph__addf(p, " and %zu more", nr - 1);
		paragraph__addf(p, ": it is missing, or is not the recorded build. Supply that");
		paragraph__addf(p, " with --symfs DIR, or with perf buildid-cache --add FILE.");
	} else if (share(rec, rec->causes[MEM_CAUSE_ARCH]) >= MIN_UNDECODED) {
		paragraph__addf(p, "Timer samples can be decoded only in x86-64 code.");
	} else if (share(rec, rec->causes[MEM_CAUSE_NO_REGS]) >= MIN_UNDECODED) {
		paragraph__addf(p, "Some registers were not recorded.");
		paragraph__addf(p, " Record with 'perf c2c record --timer'.");
	} else if (mem_timer__hides_atomics(rec)) {
		paragraph__addf(p, "%.0f%% of the samples follow an atomic that a jump can skip,",
				share(rec, rec->causes[MEM_CAUSE_ATOMIC_OR_JUMP]));
		paragraph__addf(p, " so its data and any sharing of it are hidden. -v lists the");
		paragraph__addf(p, " code. Put asm volatile(\"nop\") right after that atomic,");
		paragraph__addf(p, " and record again.");
	}
}

void mem_timer__warn_report(struct evlist *evlist)
{
	if (mem_sampler__find(evlist) != &mem_timer)
		return;

	ui__warning("This is a timer recording, for which this report can show no addresses.\n"
		    "Only hardware can tell cache levels and latencies. For the slow data, use\n"
		    "  perf c2c report -d time --group-by object\n");
}
