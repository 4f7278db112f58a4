// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <perf/event.h>

#include "mem/quality/gaps.h"
#include "mem/quality/user-time.h"

/* This spells "USERTIME", to stay clear of the small numbers that perf gives its own types. */
#define UPDATE_TYPE	0x454d495452455355ULL
/* This share of the user time may go unsampled without a word. */
#define TOLERANCE	0.2
/* Above this rate the kernel is apt to throttle the timer. */
#define MAX_HZ		50000

void mem_user_time__write(const struct mem_user_time *time, struct mem_user_time_record *record)
{
	*record = (struct mem_user_time_record) {
		.header	= { .type = PERF_RECORD_EVENT_UPDATE, .size = sizeof(*record) },
		.type	= UPDATE_TYPE,
	};
	memcpy(record->values, time, sizeof(*time));
	for (size_t i = 0; i < ARRAY_SIZE(record->values); i++)
		record->values[i] = htole64(record->values[i]);
}

void mem_user_time__read(struct mem_user_time *time, const union perf_event *event)
{
	struct mem_user_time_record record;

	if (event->header.size < sizeof(record) || event->event_update.type != UPDATE_TYPE)
		return;

	memcpy(&record, event, sizeof(record));
	for (size_t i = 0; i < ARRAY_SIZE(record.values); i++)
		record.values[i] = le64toh(record.values[i]);
	memcpy(time, record.values, sizeof(*time));
}

/*
 * The kernel knows the sum of user and system time, but divides it by where its ticks happened
 * to fall. This leaves room for four standard deviations of that, at their largest.
 */
static double surely_missing(const struct mem_user_time *time)
{
	double noise = 2 * sqrt(((double)time->user + time->system) * time->tick);

	return (double)time->user - time->sampled - noise;
}

/* A thread's timer starts with a whole period to go, and what is left of one dies with it. */
static bool has_short_threads(const struct mem_user_time *time)
{
	return 2. * time->nr_timers * time->period >= surely_missing(time);
}

static void advise_on_threads(const struct mem_user_time *time, struct mem_gap *gap)
{
	/* A thread loses half a period on average, so this rate misses half of the tolerance. */
	double hz = max(time->nr_timers / (TOLERANCE * time->user), 2. / time->period) *
		    NSEC_PER_SEC;

	paragraph__addf(&gap->words, " Its %" PRIu64 " threads are too short for a timer each.",
			time->nr_timers);
	paragraph__addf(&gap->step, "Record");
	if (hz <= MAX_HZ)
		paragraph__addf(&gap->step, " with -F %.0f, or", 1000 * ceil(hz / 1000));
	paragraph__addf(&gap->step,
			" as root with the default options, which give each CPU a timer.");
}

static bool has_left_out(const struct mem_user_time *time)
{
	return time->nr_left_out;
}

static void advise_on_children(const struct mem_user_time *time, struct mem_gap *gap)
{
	paragraph__addf(&gap->words,
			" That counts %" PRIu64 " child process%s that --pid left out.",
			time->nr_left_out, time->nr_left_out == 1 ? "" : "es");
	paragraph__addf(&gap->step, "Give --pid the children's IDs too.");
}

/* All the time of a process that no tick falls in is called user time, even that of its exec. */
static double overcount(const struct mem_user_time *time)
{
	return (double)time->nr_processes * time->tick;
}

static bool is_beyond_overcount(const struct mem_user_time *time)
{
	return surely_missing(time) - overcount(time) > TOLERANCE * time->user;
}

static void advise_on_rest(const struct mem_user_time *time __maybe_unused, struct mem_gap *gap)
{
	paragraph__addf(&gap->step, "If samples were lost, record with a larger -m or a lower -F.");
	paragraph__addf(&gap->step, " A setuid program needs -a, as root.");
}

static const struct reason {
	bool (*applies)(const struct mem_user_time *time);
	void (*advise)(const struct mem_user_time *time, struct mem_gap *gap);
} reasons[] = {
	{ has_short_threads,	advise_on_threads },
	{ has_left_out,		advise_on_children },
	{ is_beyond_overcount,	advise_on_rest },
};

static const struct reason *find_reason(const struct mem_user_time *time)
{
	if (surely_missing(time) <= TOLERANCE * time->user)
		return NULL;

	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++) {
		if (reasons[i].applies(time))
			return &reasons[i];
	}
	return NULL;
}

void mem_user_time__add_gap(const struct mem_user_time *time, struct mem_gaps *gaps)
{
	const struct reason *reason = find_reason(time);
	struct mem_gap *gap;
	double percent;

	if (!reason)
		return;

	percent = floor(100. * (time->user - time->sampled) / time->user);
	gap = mem_gaps__add(gaps, MEM_GAP_MISSED_TIME, percent,
			    "The timer missed %s%.0f%% of the workload, which can hide sharing:",
			    overcount(time) > TOLERANCE * time->user ? "up to " : "", percent);
	paragraph__addf(&gap->words, " it sampled %.0f ms of the %.0f ms",
			(double)time->sampled / NSEC_PER_MSEC, (double)time->user / NSEC_PER_MSEC);
	paragraph__addf(&gap->words, " that the kernel counts as user time.");
	reason->advise(time, gap);
}
