// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <sys/resource.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <perf/threadmap.h>

#include "builtin/mem/tap/cpu-timer.h"
#include "builtin/mem/tap/family.h"
#include "builtin/mem/tap/growth.h"
#include "builtin/mem/tap/tap.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/intlist.h"
#include "util/mem/quality/gaps.h"
#include "util/mem/quality/user-time.h"
#include "util/mem/sampler.h"
#include "util/mmap.h"
#include "util/record.h"
#include "util/strbuf.h"
#include "util/time-utils.h"

/* With --threads the buffers are read side by side, so each has its own counts. */
struct buffer {
	struct strbuf		 records;
	struct cpu_tenant	 tenant;
	u64			 nr_samples;
	u64			 nr_threads;
	u64			 nr_processes;
};

/* One call of perf_mmap__push(). */
struct transfer {
	void			*to;
	record_push_t		*push;
	bool			 pushed;
};

static struct {
	struct mem_tap_options	 options;
	/* Its evsel is NULL unless there is a timer that is meant to see all of the workload. */
	struct cpu_timer	 timer;
	struct intlist		*family;
	struct buffer		*buffers;
	int			 nr_buffers;
	struct cpu_times	 at_start;
	struct mem_user_time	 time;
	struct mem_growth	 growth;
} tap;

/* Whoever records some CPUs, some threads or some of the time knows that the rest is missing. */
static bool wants_everything(struct evlist *evlist, const struct record_opts *opts, bool renames)
{
	const struct target *target = &opts->target;

	return !target__has_cpu(target) && !target->per_thread && !opts->no_inherit &&
	       (target->pid || !target->tid) && !target->initial_delay &&
	       !evlist__event_enable_timer(evlist) && opts->ctl_fd < 0 && !opts->overwrite &&
	       !opts->no_samples && !renames;
}

static int configure(struct evlist *evlist, struct record_opts *opts, bool renames)
{
	struct evsel *first = evlist__first(evlist);

	tap.growth.is_compressed = opts->comp_level;
	tap.timer.evlist = evlist;
	tap.timer.attached = intlist__new(NULL);
	if (!tap.timer.attached)
		return -ENOMEM;

	for (const char *pid = opts->target.pid; pid; pid = strchr(pid, ',')) {
		pid += *pid == ',';
		if (atoi(pid) > 0 && !intlist__findnew(tap.timer.attached, atoi(pid)))
			return -ENOMEM;
	}

	if (!evsel__is_clock(first) || !wants_everything(evlist, opts, renames))
		return 0;

	tap.timer.evsel = first;
	tap.time.period = max_t(u64, MEM_TIMER_MIN_PERIOD,
				opts->freq ? NSEC_PER_SEC / opts->freq : opts->default_interval);
	if (tap.options.per_thread || !cpu_timer__is_possible(opts, tap.time.period))
		return 0;
	return cpu_timer__configure(&tap.timer, opts);
}

/* This is said even with --quiet, as the recording is hardly what was meant. */
static void warn_of_children(void)
{
	u64 nr = tap.time.nr_left_out;
	struct int_node *node;
	char separator = ' ';

	fprintf(stderr, "--pid leaves out %llu child process%s already running.",
		(unsigned long long)nr, nr == 1 ? " that is" : "es that are");
	fprintf(stderr, " To record all, use\n  perf %s record%s --pid", tap.options.tool,
		tap.options.is_timer_forced ? " --timer" : "");
	intlist__for_each_entry(node, tap.family) {
		fprintf(stderr, "%c%lu", separator, node->i);
		separator = ',';
	}
	fputc('\n', stderr);
}

static u64 timeval__ns(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * NSEC_PER_USEC;
}

static struct cpu_times workload_times(void)
{
	struct rusage usage;

	if (tap.family)
		return family__times(tap.family);

	getrusage(RUSAGE_CHILDREN, &usage);
	return (struct cpu_times) { timeval__ns(usage.ru_utime), timeval__ns(usage.ru_stime) };
}

static u64 workload_tick(void)
{
	struct timespec jiffy;

	if (tap.family || clock_getres(CLOCK_MONOTONIC_COARSE, &jiffy))
		return family__tick();
	return jiffy.tv_nsec;
}

static int start(void)
{
	struct int_node *node;

	tap.growth.start = rdclock();
	if (!intlist__empty(tap.timer.attached)) {
		tap.family = family__find(tap.timer.attached);
		if (!tap.family)
			return -ENOMEM;

		intlist__for_each_entry(node, tap.family)
			tap.time.nr_left_out += !intlist__has_entry(tap.timer.attached, node->i);
		if (tap.time.nr_left_out)
			warn_of_children();
	}

	/* perf record takes an event that would not open off the list, and goes on without it. */
	if (tap.timer.evsel && tap.timer.evsel->skippable)
		tap.timer.evsel = NULL;
	if (!tap.timer.evsel)
		return 0;

	tap.buffers = calloc(evlist__core(tap.timer.evlist)->nr_mmaps, sizeof(*tap.buffers));
	if (!tap.buffers)
		return -ENOMEM;

	tap.nr_buffers = evlist__core(tap.timer.evlist)->nr_mmaps;
	tap.at_start = workload_times();
	return tap.timer.evsel->core.system_wide ? cpu_timer__start(&tap.timer) : 0;
}

static void count(struct buffer *buffer, union perf_event *event)
{
	if (event->header.type == PERF_RECORD_SAMPLE) {
		buffer->nr_samples += evlist__event2evsel(tap.timer.evlist, event) ==
				      tap.timer.evsel;
	} else if (event->header.type == PERF_RECORD_FORK) {
		buffer->nr_threads++;
		buffer->nr_processes += event->fork.pid == event->fork.tid;
	}
}

/* Moves the records that are kept to the front, and returns their size. */
static size_t sift(struct buffer *buffer)
{
	char *records = buffer->records.buf;
	size_t kept = 0, size;

	for (size_t at = 0; at < buffer->records.len; at += size) {
		union perf_event *event = (void *)(records + at);

		size = event->header.size;
		if (tap.timer.evsel->core.system_wide &&
		    !cpu_timer__keeps(&tap.timer, &buffer->tenant, event))
			continue;

		count(buffer, event);
		memmove(records + kept, event, size);
		kept += size;
	}
	buffer->records.len = 0;
	return kept;
}

static int pass_on(struct mmap *map, void *to, void *records, size_t size)
{
	struct transfer *transfer = to;

	mem_growth__add(&tap.growth, size);
	return transfer->push(map, transfer->to, records, size);
}

static int take_piece(struct mmap *map, void *to, void *piece, size_t size)
{
	struct buffer *buffer = &tap.buffers[map - evlist__mmap(tap.timer.evlist)];
	struct transfer *transfer = to;

	if (strbuf_add(&buffer->records, piece, size))
		return -ENOMEM;

	/* Where the ring wraps there are two pieces, and a record may be split between them. */
	if (map->core.start != map->core.end)
		return 0;

	size = sift(buffer);
	transfer->pushed = size;
	return size ? pass_on(map, transfer, buffer->records.buf, size) : 0;
}

static int push_sifted(struct mmap *map, void *to, record_push_t *push)
{
	struct transfer transfer = { to, push, false };

	if (!tap.timer.evsel || map->core.overwrite)
		return perf_mmap__push(map, &transfer, pass_on);

	return perf_mmap__push(map, &transfer, take_piece) ?: !transfer.pushed;
}

static struct perf_event_header *finish(void)
{
	static struct mem_user_time_record record;
	struct mem_user_time *time = &tap.time;
	struct cpu_times now;
	u64 nr_threads;

	if (!tap.buffers)
		return NULL;

	/* A process that has ended and been reaped has taken its times with it. */
	now = workload_times();
	if (now.user <= tap.at_start.user || now.system < tap.at_start.system)
		return NULL;

	time->user = now.user - tap.at_start.user;
	time->system = now.system - tap.at_start.system;
	time->tick = workload_tick();

	nr_threads = perf_thread_map__nr(evlist__core(tap.timer.evlist)->threads);
	for (int i = 0; i < tap.nr_buffers; i++) {
		time->sampled += tap.buffers[i].nr_samples * time->period;
		time->nr_processes += tap.buffers[i].nr_processes;
		nr_threads += tap.buffers[i].nr_threads;
	}
	time->nr_timers = tap.timer.evsel->core.system_wide ? 0 : nr_threads;

	mem_user_time__write(time, &record);
	return &record.header;
}

void mem_tap__install(const struct mem_tap_options *options)
{
	static const struct record_tap hooks = { configure, start, push_sifted, finish };

	tap.options = *options;
	record__tap = &hooks;
}

void mem_tap__remove(void)
{
	struct mem_gaps gaps = {};

	mem_user_time__add_gap(&tap.time, &gaps);
	mem_gaps__tell(&gaps, MEM_TOLD_AT_END);
	mem_gaps__exit(&gaps);

	for (int i = 0; i < tap.nr_buffers; i++)
		strbuf_release(&tap.buffers[i].records);
	free(tap.buffers);
	intlist__delete(tap.family);
	intlist__delete(tap.timer.attached);
	memset(&tap, 0, sizeof(tap));
	record__tap = NULL;
}
