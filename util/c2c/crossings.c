// SPDX-License-Identifier: GPL-2.0
/*
 * A line's samples, in time order, fall into turns: a new one starts when both the CPU
 * and the thread change. Threads that run side by side give turns of a sample or two,
 * and threads that hand the data on give long ones. So a *crossing* is a short turn
 * between two others, with a write in it or on both sides of it. Every sample of the
 * line within WINDOW of a crossing is shared.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <linux/time64.h>

#include "c2c/crossings.h"
#include "c2c/table.h"
#include "map.h"
#include "util.h"

#define WINDOW		(20 * NSEC_PER_MSEC)
/* A turn is short by either of these. */
#define SHORT_SAMPLES	3
#define SHORT_TIME	NSEC_PER_MSEC
/* A thread that starts another, or waits for it, changes places fewer times than this. */
#define MIN_CHANGES	4

/* A line's current turn. */
struct turn {
	u64	last_time;
	u64	shared_until;
	u64	before_time;	/* of the last sample of the turn before */
	u32	cpu;
	pid_t	tid;
	u32	samples;
	bool	has_write;
	bool	last_wrote;
	bool	has_before;
	bool	before_wrote;
};

/* The lines of one WINDOW of time. Older ones are forgotten, however many there are. */
struct generation {
	struct u64_table	 index;		/* 1 + a position in @turns */
	struct turn		*turns;
	size_t			 alloc;
};

/* A crossing with no other of its line shortly before it. */
struct onset {
	u64 line;
	u64 time;
};

struct marker {
	struct mem_log		*log;
	const struct c2c_keys	*keys;
	u64			*salts;		/* by region ID */
	struct generation	 now, before;
	u64			 now_since;
	struct onset		*onsets;
	size_t			 nr_onsets;
	size_t			 alloc_onsets;
	/* Over all lines: how often the thread changes, on the same CPU or to another. */
	struct turn		 last;
	u64			 changes[2];
};

/* A file that is mapped privately has one key in all processes, but each has its copy. */
static u64 region_salt(const struct c2c_keys *keys, const struct mem_region *region)
{
	bool own = region->cpumode == PERF_RECORD_MISC_USER &&
		   !(region->map && (map__flags(region->map) & MAP_SHARED));

	return ((u64)keys->spaces[region->id] << 32 | (own ? (u32)region->pid : 0)) *
	       GOLDEN_RATIO_64;
}

static u64 line_of(const struct marker *m, const struct mem_sample *sample)
{
	u64 salt = m->salts[mem_sample__get(sample, MEM_REGION)];

	return c2c_keys__block(m->keys, sample, m->keys->line_size).id + (salt ^ salt >> 32);
}

static void generation__exit(struct generation *generation)
{
	u64_table__exit(&generation->index);
	free(generation->turns);
}

static struct turn *findnew_turn(struct marker *m, u64 line, u64 time)
{
	struct generation *now = &m->now, oldest = m->before;
	size_t at, old;

	if (time > m->now_since + WINDOW) {
		u64_table__exit(&oldest.index);
		m->before = *now;
		*now = oldest;
		m->now_since = time;
	}

	at = u64_table__get(&now->index, line);
	if (at)
		return &now->turns[at - 1];

	at = now->index.nr;
	if (realloc_array_as_needed(now->turns, now->alloc, at, NULL) ||
	    u64_table__add(&now->index, line, at + 1))
		return NULL;

	old = u64_table__get(&m->before.index, line);
	now->turns[at] = old ? m->before.turns[old - 1] : (struct turn) { .samples = 0 };
	return &now->turns[at];
}

/* Returns whether the sample ends a crossing. */
static bool turn__add(struct turn *turn, const struct mem_sample *sample, u64 time)
{
	const struct c2c_stats *stats = &mem_sample__source(sample)->stats;
	/* A HITM shows that somebody wrote, also where no stores are sampled. */
	bool wrote = stats->store || stats->locks || stats->updates || stats->tot_hitm;
	u32 cpu = mem_sample__get(sample, MEM_CPU);
	pid_t tid = mem_sample__task(sample)->tid;
	u64 span = time - turn->before_time;
	bool crossing = false;

	if (turn->samples && cpu != turn->cpu && tid != turn->tid) {
		crossing = turn->has_before && span < WINDOW &&
			   (turn->samples <= SHORT_SAMPLES || span < SHORT_TIME) &&
			   (turn->has_write || (turn->before_wrote && wrote));

		turn->has_before = true;
		turn->before_time = turn->last_time;
		turn->before_wrote = turn->last_wrote;
		turn->samples = 0;
		turn->has_write = false;
	}

	/* The touches of one sample are no longer turn than the sample. */
	turn->samples += !turn->samples || time != turn->last_time || !stats->touches;
	turn->has_write |= wrote;
	turn->last_wrote = wrote;
	turn->last_time = time;
	turn->cpu = cpu;
	turn->tid = tid;
	return crossing;
}

static bool can_tell(const struct mem_sample *sample)
{
	const struct c2c_stats *stats = &mem_sample__source(sample)->stats;

	return (stats->load || stats->store) && mem_sample__get(sample, MEM_ADDR) &&
	       (u32)mem_sample__get(sample, MEM_CPU) != (u32)-1 &&
	       mem_sample__get(sample, MEM_TIME) != (u64)-1;
}

static void count_change(struct marker *m, const struct mem_sample *sample, u64 time)
{
	u32 cpu = mem_sample__get(sample, MEM_CPU);
	pid_t tid = mem_sample__task(sample)->tid;

	if (m->last.samples && tid != m->last.tid && time - m->last.last_time < WINDOW)
		m->changes[cpu != m->last.cpu]++;
	m->last = (struct turn) { .last_time = time, .cpu = cpu, .tid = tid, .samples = 1 };
}

static int mark_after_crossings(struct marker *m)
{
	mem_log__for_each(m->log, sample) {
		u64 time = mem_sample__get(&sample, MEM_TIME), line = line_of(m, &sample);
		struct turn *turn;

		if (!can_tell(&sample))
			continue;

		count_change(m, &sample, time);
		turn = findnew_turn(m, line, time);
		if (!turn)
			return -ENOMEM;

		if (turn__add(turn, &sample, time)) {
			if (time >= turn->shared_until) {
				if (realloc_array_as_needed(m->onsets, m->alloc_onsets,
							    m->nr_onsets, NULL))
					return -ENOMEM;
				m->onsets[m->nr_onsets++] = (struct onset) { line, time };
			}
			turn->shared_until = time + WINDOW;
		}
		if (time < turn->shared_until)
			mem_log__mark_shared(m->log, &sample);
	}
	return 0;
}

static int mark_before_onsets(struct marker *m)
{
	struct onset *next = m->onsets, *end = m->onsets + m->nr_onsets;
	struct u64_table coming = { .nr = 0 };
	int err = 0;

	mem_log__for_each(m->log, sample) {
		u64 time = mem_sample__get(&sample, MEM_TIME);
		const struct onset *onset;

		if (!can_tell(&sample))
			continue;

		for (; !err && next < end && next->time < time + WINDOW; next++)
			err = u64_table__set_ptr(&coming, next->line, next);
		if (err || time > end[-1].time)
			break;

		/* With no onset of its line just ahead, a sample is left as it is. */
		if (next == m->onsets || time > next[-1].time)
			continue;

		onset = u64_table__get_ptr(&coming, line_of(m, &sample));
		if (onset && time <= onset->time)
			mem_log__mark_shared(m->log, &sample);
	}

	u64_table__exit(&coming);
	return err;
}

int c2c_crossings__mark(struct mem_log *log, const struct c2c_keys *keys, enum c2c_sight *sight)
{
	const struct id_pool *regions = &log->resolver->regions;
	struct marker m = { log, keys, .salts = calloc(regions->nr + 1, sizeof(u64)) };
	struct mem_region *region;
	int err;

	if (!m.salts)
		return -ENOMEM;

	id_pool__for_each(regions, region)
		m.salts[region->id] = region_salt(keys, region);

	err = mark_after_crossings(&m);
	generation__exit(&m.now);
	generation__exit(&m.before);
	if (!err && m.nr_onsets)
		err = mark_before_onsets(&m);

	if (!m.last.samples)
		*sight = log->totals.load || log->totals.store ? C2C_SIGHT_NO_CPU : C2C_SIGHT_CLEAR;
	else
		*sight = m.changes[false] >= MIN_CHANGES + 2 * m.changes[true] ?
			 C2C_SIGHT_ONE_CPU : C2C_SIGHT_CLEAR;

	if (*sight == C2C_SIGHT_CLEAR && log->by_time && log->totals.nr_entries &&
	    log->total_period / log->totals.nr_entries > WINDOW / 4)
		*sight = C2C_SIGHT_TOO_SLOW;

	log->has_shared = true;
	log->is_blind = *sight != C2C_SIGHT_CLEAR;
	free(m.onsets);
	free(m.salts);
	return err;
}
