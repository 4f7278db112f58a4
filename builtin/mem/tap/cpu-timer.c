// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <unistd.h>
#include <internal/evlist.h>
#include <internal/lib.h>
#include <linux/log2.h>
#include <linux/sizes.h>
#include <linux/time64.h>
#include <perf/cpumap.h>

#include "builtin/mem/tap/cpu-timer.h"
#include "perf-sys.h"
#include "util/callchain.h"
#include "util/cap.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/intlist.h"
#include "util/record.h"
#include "util/sample.h"
#include "util/time-utils.h"

/* Other programs are interrupted no more often than by a plain perf record -a. */
#define MIN_PERIOD	(NSEC_PER_SEC / 4000)
/* This is several times as long as an interrupt takes, and shorter than most brief threads. */
#define STAGGER		(MIN_PERIOD / 5)
/* The buffers are locked into memory. */
#define MAX_BUFFER	SZ_8M
#define ALL_BUFFERS	SZ_128M

static bool is_permitted(void)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_SOFTWARE,
		.size		= sizeof(attr),
		.config		= PERF_COUNT_SW_CPU_CLOCK,
		.disabled	= 1,
		.exclude_kernel	= 1,
		.exclude_hv	= 1,
		.context_switch	= 1,
	};
	int fd = sys_perf_event_open(&attr, -1, sched_getcpu(), -1, PERF_FLAG_FD_CLOEXEC);

	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

bool cpu_timer__is_possible(const struct record_opts *opts, unsigned long long period)
{
	/* Copies of every program's stack would crowd the workload out of the buffers. */
	bool copies_stacks = callchain_param.enabled &&
			     callchain_param.record_mode == CALLCHAIN_DWARF;

	/* Counts by thread need an event in each, and a trace has its own use for switches. */
	return period >= MIN_PERIOD && !copies_stacks && !opts->inherit_stat &&
	       !opts->full_auxtrace && is_permitted();
}

/*
 * If a thread ends while an event is being opened for it, update_fds() takes that thread out
 * of all earlier events, and expects each of them to have it.
 */
static void open_last(struct evlist *evlist, struct evsel *last)
{
	struct evsel *evsel;
	int idx = 0;

	list_move_tail(&last->core.node, &evlist__core(evlist)->entries);
	evlist__for_each_entry(evlist, evsel)
		evsel->core.idx = idx++;
}

/*
 * Context switches can fill a buffer of the usual size while perf waits for a CPU. A larger one
 * is emptied just as often, so that the rest of it is in reserve.
 */
static void enlarge_buffers(struct evlist *evlist, struct record_opts *opts)
{
	size_t share = ALL_BUFFERS / perf_cpu_map__nr(evlist__core(evlist)->all_cpus);
	size_t pages = rounddown_pow_of_two(min_t(size_t, share, MAX_BUFFER) / page_size ?: 1);
	size_t usual = perf_event_mlock_kb_in_pages();
	struct evsel *evsel;

	if (opts->mmap_pages != UINT_MAX || pages <= usual || !perf_cap__capable(CAP_IPC_LOCK))
		return;

	opts->mmap_pages = pages;
	evlist__for_each_entry(evlist, evsel) {
		evsel->core.attr.watermark = 1;
		evsel->core.attr.wakeup_watermark = usual * page_size / 2;
	}
}

int cpu_timer__configure(struct cpu_timer *timer, struct record_opts *opts)
{
	struct evsel *follower = evlist__findnew_tracking_event(timer->evlist,
								/*system_wide=*/false);

	if (!follower)
		return -ENOMEM;

	follower->core.attr.context_switch = 1;
	timer->keeps_switches = opts->record_switch_events;
	perf_evlist__go_system_wide(evlist__core(timer->evlist), &timer->evsel->core);
	enlarge_buffers(timer->evlist, opts);
	if (target__has_task(&opts->target))
		open_last(timer->evlist, timer->evsel);
	return 0;
}

/*
 * The timers keep the distance at which they start. If they fired together, each thread would
 * be sampled just when its rival was held up by its own interrupt, and contention would fade.
 */
int cpu_timer__start(const struct cpu_timer *timer)
{
	for (int i = 0; i < (int)perf_cpu_map__nr(timer->evsel->core.cpus); i++) {
		u64 next;

		if (evsel__enable_cpu(timer->evsel, i))
			return -errno;

		/* A sleep could last a whole period. */
		next = rdclock() + STAGGER;
		while (rdclock() < next)
			;
	}
	return 0;
}

static bool keeps(const struct cpu_timer *timer, struct cpu_tenant *tenant,
		  const struct perf_event_header *header, const struct perf_sample *sample)
{
	/* The process is compared as well, since the record of its leaving may have been lost. */
	if (sample->evsel == timer->evsel)
		return (tenant->is_workload && tenant->pid == (pid_t)sample->pid) ||
		       intlist__has_entry(timer->attached, sample->pid);

	switch (header->type) {
	case PERF_RECORD_SWITCH:
		*tenant = (struct cpu_tenant) {
			!(header->misc & PERF_RECORD_MISC_SWITCH_OUT), sample->pid
		};
		return timer->keeps_switches;
	case PERF_RECORD_COMM:
		/* The command is on its CPU already when its exec enables the events. */
		*tenant = (struct cpu_tenant) { true, sample->pid };
		return true;
	case PERF_RECORD_EXIT:
		tenant->is_workload = false;
		return true;
	default:
		return true;
	}
}

bool cpu_timer__keeps(const struct cpu_timer *timer, struct cpu_tenant *tenant,
		      union perf_event *event)
{
	struct perf_sample sample;
	bool kept;

	/* Whoever is running when there is room again, the workload's records may be the lost. */
	if (event->header.type == PERF_RECORD_LOST)
		return true;

	kept = !evlist__parse_sample(timer->evlist, event, &sample) &&
	       keeps(timer, tenant, &event->header, &sample);
	perf_sample__exit(&sample);
	return kept;
}
