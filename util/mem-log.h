/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_MEM_LOG_H
#define __PERF_MEM_LOG_H

#include <stdbool.h>
#include <linux/bitmap.h>
#include <linux/types.h>

#include "c2c-stats.h"
#include "mem-chains.h"
#include "mem-recording.h"
#include "packed-column.h"

/*
 * Every sample of a recording, resolved, in the order of delivery, in about 20 bytes
 * each. The recording is read once, so it can be a pipe, and a report is a few
 * passes over the log, each of which touches only the columns that it needs.
 */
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
#define C2C_NR_COUNTERS (sizeof(struct c2c_stats) / sizeof(u64))

struct mem_block {
	struct mem_block	*next;
	unsigned int		 nr;
	struct packed_column	 columns[MEM_NR_COLUMNS];
	DECLARE_BITMAP(shared, MEM_BLOCK_SAMPLES);
	u8			 bytes[];
};

/*
 * What samples with one data source add to the counters. Those of time are 1 if they
 * add theirs. The next ID is its twin, for the samples that are marked as shared.
 */
struct mem_source {
	struct c2c_stats stats;
	u64		 data_src;
	u64		 nr_samples;
	u64		 cost;		/* the sum of theirs */
	u32		 id;
	u8		 nr_counters;
	u8		 counters[C2C_NR_COUNTERS];	/* those of @stats that are 1 */
};

/* How else than by its data source a sample's counters can differ. */
enum {
	MEM_SOURCE_NO_ADDR	= 1,
	MEM_SOURCE_NO_MAP	= 2,
	MEM_SOURCE_NOT_MEMORY	= 4,
	MEM_SOURCE_UPDATES	= 8,
	MEM_SOURCE_VARIANTS	= 16,
};

struct mem_log {
	struct mem_recording	 rec;
	/* For the caller to set: called with the header known, and may set @keep_chains. */
	int			(*begin)(struct mem_log *log);
	bool			 keep_chains;

	struct mem_block	*blocks;
	struct id_pool		 sources;
	struct mem_chains	 chains;
	struct c2c_stats	 totals;
	u64			 total_period;
	u64			 first_time;
	u64			 last_time;
	enum mem_column		 cost_column;
	bool			 has_shared;	/* c2c_shared__mark() has run */

	struct u64_table	 sources_by_value[MEM_SOURCE_VARIANTS];
	struct mem_block	**last_block;
	unsigned int		 nr_pending;
	/* The odd length keeps the columns out of each other's cache sets. */
	u64			 pending[MEM_NR_COLUMNS][MEM_BLOCK_SAMPLES + 8];
};

/* Then use mem_recording__open() on log->rec. */
void mem_log__init(struct mem_log *log);
int mem_log__read(struct mem_log *log);
void mem_log__exit(struct mem_log *log);

/* In nanoseconds, or 0 if the samples have no times. */
static inline u64 mem_log__duration(const struct mem_log *log)
{
	return log->last_time > log->first_time ? log->last_time - log->first_time : 0;
}

/* One sample of a log. */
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
	}
}

#define mem_log__for_each(_log, s) \
	for (struct mem_sample s = { _log, (_log)->blocks, 0 }; s.block; mem_sample__next(&s))

static inline u64 mem_sample__get(const struct mem_sample *s, enum mem_column column)
{
	return packed_column__get(&s->block->columns[column], s->i);
}

static inline struct evsel *mem_sample__evsel(const struct mem_sample *s)
{
	return u64_to_ptr(mem_sample__get(s, MEM_EVSEL));
}

static inline struct mem_task *mem_sample__task(const struct mem_sample *s)
{
	return s->log->rec.resolver.tasks.items[mem_sample__get(s, MEM_TASK)];
}

static inline struct mem_site *mem_sample__site(const struct mem_sample *s)
{
	return s->log->rec.resolver.sites.items[mem_sample__get(s, MEM_SITE)];
}

static inline struct mem_region *mem_sample__region(const struct mem_sample *s)
{
	return s->log->rec.resolver.regions.items[mem_sample__get(s, MEM_REGION)];
}

static inline u32 mem_sample__source_id(const struct mem_sample *s)
{
	return mem_sample__get(s, MEM_SOURCE) + !!test_bit(s->i, s->block->shared);
}

static inline struct mem_source *mem_sample__source(const struct mem_sample *s)
{
	return s->log->sources.items[mem_sample__source_id(s)];
}

/* A timer sample's nanoseconds, or else the latency. */
static inline u64 mem_sample__cost(const struct mem_sample *s)
{
	return mem_sample__get(s, s->log->cost_column);
}

/* What the sample adds to @count. */
static inline u64 mem_sample__count(const struct mem_sample *s, c2c_count_fn count)
{
	u64 counts = count(&mem_sample__source(s)->stats);

	return counts && c2c_count__is_time(count) ? mem_sample__cost(s) : counts;
}

void mem_log__mark_shared(struct mem_log *log, const struct mem_sample *s);

/* Like c2c_add_stats() for @times samples that cost @cost in all, but without the zeroes. */
static inline void mem_source__add(const struct mem_source *source, u64 times, u64 cost,
				   struct c2c_stats *stats)
{
	u64 *counters = (u64 *)stats;

	for (unsigned int i = 0, nr = source->nr_counters; i < nr; i++)
		counters[source->counters[i]] += times;
	stats->time += source->stats.time * cost;
	stats->shared_time += source->stats.shared_time * cost;
}

static inline void mem_sample__add(const struct mem_sample *s, struct c2c_stats *stats)
{
	mem_source__add(mem_sample__source(s), 1, mem_sample__cost(s), stats);
}

#endif /* __PERF_MEM_LOG_H */
