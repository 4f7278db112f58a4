/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every sample of a recording, resolved, in the order of delivery, in about 20 bytes each.
 * Those of a long one go to disk. The recording is read once, so it can be a pipe, and a report
 * is a few passes over the log, each of which touches only the columns that it needs:
 *
 *	mem_log__for_each(log, sample)
 *		... mem_sample__get(&sample, MEM_ADDR), mem_sample__site(&sample) ...
 *
 * A timer sample is followed by its touches. They have its time, CPU and task, and count as loads
 * and stores, but they are no samples and have no cost. The timer samples that have no address
 * are apart, ahead of all the rest, where only a pass that starts at &mem_log.all comes to them.
 */
#ifndef __PERF_MEM_LOG_H
#define __PERF_MEM_LOG_H

#include <stdbool.h>
#include <linux/bitmap.h>
#include <linux/sizes.h>
#include <linux/types.h>

#include "mem/callers.h"
#include "mem/chains.h"
#include "mem/increments.h"
#include "mem/recording.h"
#include "mem/stats.h"
#include "packed-column.h"
#include "spill.h"

enum mem_column {
	MEM_TIME,
	MEM_ADDR,
	MEM_PHYS_ADDR,
	MEM_PAGE_SIZE,
	MEM_WEIGHT,
	MEM_PERIOD,
	MEM_CPU,
	MEM_EVSEL,
	MEM_TASK,
	MEM_SITE,
	MEM_REGION,
	MEM_SOURCE,
	MEM_CHAIN,
	MEM_NR_COLUMNS,
};

#define MEM_BLOCK_SAMPLES 1024

/**
 * struct mem_block - Up to MEM_BLOCK_SAMPLES samples
 * @next: NULL for the last
 * @nr: how many it has
 * @columns: their values
 * @shared: a bit for each that is marked as shared
 * @passed: a segment on disk that only the blocks before this one point into, or NULL
 */
struct mem_block {
	struct mem_block	*next;
	unsigned int		 nr;
	struct packed_column	 columns[MEM_NR_COLUMNS];
	DECLARE_BITMAP(shared, MEM_BLOCK_SAMPLES);
	void			*passed;
};

/**
 * struct mem_source - What each sample with one data source adds to the counters
 * @stats: 1 for each counter, and for a sum of time if the sample's cost goes into it
 * @data_src: the value
 * @nr_samples: how many have it
 * @cost: the sum of theirs
 * @id: its number. The next is its twin, for the samples that are marked as shared.
 * @increments: the counters of @stats that are 1
 * @is_locked: it is an atomic access, whether a load or a store
 */
struct mem_source {
	struct c2c_stats stats;
	u64		 data_src;
	u64		 nr_samples;
	u64		 cost;
	u32		 id;
	struct c2c_increments increments;
	bool		 is_locked;
};

/* How else than by its data source a sample's counters can differ. */
enum {
	MEM_SOURCE_NO_ADDR	= 1,
	MEM_SOURCE_NO_MAP	= 2,
	MEM_SOURCE_NOT_MEMORY	= 4,
	MEM_SOURCE_UPDATES	= 8,
	MEM_SOURCE_TOUCH	= 16,
	MEM_SOURCE_VARIANTS	= 32,
};

/**
 * struct mem_list - Blocks while they are filled
 * @bytes: of their columns
 * @last: where the next one is linked
 * @nr_pending: the samples that are in none yet
 * @pending: those. The odd length keeps the columns out of each other's cache sets.
 */
struct mem_list {
	struct spill		 bytes;
	struct mem_block	**last;
	unsigned int		 nr_pending;
	u64			 pending[MEM_NR_COLUMNS][MEM_BLOCK_SAMPLES + 8];
};

/**
 * struct mem_log - The samples
 * @keep_chains: for the caller to set before the first sample, like the next two
 * @keep_callers: instead of that, MEM_CHAIN is an ID in @callers
 * @by_time: a sample's cost is its period, and not its weight
 * @resolver: what the IDs of tasks, sites and regions refer to
 * @all: the samples
 * @blocks: those of them that are not a timer's without an address
 * @sources: of struct mem_source, by ID
 * @chains: the call chains, with @keep_chains
 * @callers: their innermost calls, with @keep_callers
 * @totals: over all samples
 * @total_period: likewise
 * @lost_time: of the timer samples without an address
 * @first_time: of any sample that has one
 * @last_time: likewise
 * @is_blind: that could not have shown sharing
 */
struct mem_log {
	bool			 keep_chains;
	bool			 keep_callers;
	bool			 by_time;

	struct mem_resolver	*resolver;
	struct mem_block	*all;
	struct mem_block	*blocks;
	struct id_pool		 sources;
	struct mem_chains	 chains;
	struct mem_callers	 callers;
	struct c2c_stats	 totals;
	u64			 total_period;
	u64			 lost_time;
	u64			 first_time;
	u64			 last_time;
	bool			 is_blind;

	/* private: */
	struct u64_table	 sources_by_value[MEM_SOURCE_VARIANTS];
	const struct mem_function *last_function;
	s64			 last_callers;
	struct mem_list		 accesses;
	struct mem_list		 lost;
};

/* Makes @log the consumer of @rec, which is then to be opened, and must outlive it. */
void mem_log__init(struct mem_log *log, struct mem_recording *rec);
int mem_log__read(struct mem_log *log, struct mem_recording *rec);
void mem_log__exit(struct mem_log *log);

/* In nanoseconds, or 0 if the samples have no times. */
static inline u64 mem_log__duration(const struct mem_log *log)
{
	return log->last_time > log->first_time ? log->last_time - log->first_time : 0;
}

/**
 * struct mem_sample - One sample of a log
 * @log: the log
 * @block: NULL after the last sample
 * @i: its position in @block
 */
struct mem_sample {
	const struct mem_log	*log;
	const struct mem_block	*block;
	unsigned int		 i;
};

static inline void mem_sample__next(struct mem_sample *s)
{
	if (++s->i == s->block->nr) {
		s->block = s->block->next;
		s->i = 0;
		if (s->block && s->block->passed)
			spill__release(s->block->passed);
	}
}

#define mem_log__for_each_from(_log, first, s) \
	for (struct mem_sample s = { _log, first, 0 }; s.block; mem_sample__next(&s))
#define mem_log__for_each(_log, s) mem_log__for_each_from(_log, (_log)->blocks, s)

static inline u64 mem_sample__get(const struct mem_sample *s, enum mem_column column)
{
	return packed_column__get(&s->block->columns[column], s->i);
}

/* The recorded size of its data's page, or else the least that any machine has. */
static inline u64 mem_sample__page_size(const struct mem_sample *sample)
{
	u64 size = mem_sample__get(sample, MEM_PAGE_SIZE);

	return size >= SZ_4K && !(size & (size - 1)) ? size : SZ_4K;
}

static inline struct evsel *mem_sample__evsel(const struct mem_sample *s)
{
	return u64_to_ptr(mem_sample__get(s, MEM_EVSEL));
}

static inline struct mem_task *mem_sample__task(const struct mem_sample *s)
{
	return s->log->resolver->tasks.items[mem_sample__get(s, MEM_TASK)];
}

static inline struct mem_site *mem_sample__site(const struct mem_sample *s)
{
	return s->log->resolver->sites.items[mem_sample__get(s, MEM_SITE)];
}

static inline struct mem_region *mem_sample__region(const struct mem_sample *s)
{
	return s->log->resolver->regions.items[mem_sample__get(s, MEM_REGION)];
}

static inline u32 mem_sample__source_id(const struct mem_sample *s)
{
	return mem_sample__get(s, MEM_SOURCE) + !!test_bit(s->i, s->block->shared);
}

static inline struct mem_source *mem_sample__source(const struct mem_sample *s)
{
	return s->log->sources.items[mem_sample__source_id(s)];
}

static inline bool mem_sample__is_touch(const struct mem_sample *s)
{
	return mem_sample__source(s)->stats.touches;
}

/* Whether it is a timer sample without an address. */
static inline bool mem_sample__is_lost(const struct mem_sample *s)
{
	return s->log->by_time && !mem_sample__get(s, MEM_ADDR) &&
	       !mem_sample__region(s)->is_recorder;
}

/* Whether its site is the instruction of its access, and not just where the timer came. */
static inline bool mem_sample__has_instruction(const struct mem_sample *s)
{
	return !s->log->by_time || mem_sample__source(s)->stats.load ||
	       mem_sample__source(s)->stats.store;
}

/* A timer sample's nanoseconds, or else the latency. */
static inline u64 mem_sample__cost(const struct mem_sample *s)
{
	return mem_sample__get(s, s->log->by_time ? MEM_PERIOD : MEM_WEIGHT);
}

/* What the sample adds to @count. */
static inline u64 mem_sample__count(const struct mem_sample *s, c2c_count_fn count)
{
	u64 counts = count(&mem_sample__source(s)->stats);

	return counts && c2c_count__is_time(count) ? mem_sample__cost(s) : counts;
}

void mem_log__mark_shared(struct mem_log *log, const struct mem_sample *s);

/* Adds @times samples, which cost @cost in all. */
static inline void mem_source__add(const struct mem_source *source, u64 times, u64 cost,
				   struct c2c_stats *stats)
{
	c2c_increments__add(&source->increments, times, stats);
	stats->time += source->stats.time * cost;
	stats->shared_time += source->stats.shared_time * cost;
}

static inline void mem_sample__add(const struct mem_sample *s, struct c2c_stats *stats)
{
	mem_source__add(mem_sample__source(s), 1, mem_sample__cost(s), stats);
}

#endif /* __PERF_MEM_LOG_H */
