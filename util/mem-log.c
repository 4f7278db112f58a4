// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>

#include "debug.h"
#include "evsel.h"
#include "map.h"
#include "mem-info.h"
#include "mem-log.h"

static struct mem_log *rec__log(struct mem_recording *rec)
{
	return container_of(rec, struct mem_log, rec);
}

static int pack_pending(struct mem_log *log)
{
	struct mem_block plan = { .nr = log->nr_pending }, *block;
	size_t offsets[MEM_NR_COLUMNS], size = 0;

	for (int i = 0; i < MEM_NR_COLUMNS; i++) {
		offsets[i] = size;
		size += packed_column__plan(&plan.columns[i], log->pending[i], plan.nr);
	}

	block = malloc(sizeof(*block) + size + PACKED_COLUMN_SLACK);
	if (!block)
		return -ENOMEM;

	*block = plan;
	memset(block->bytes + size, 0, PACKED_COLUMN_SLACK);
	for (int i = 0; i < MEM_NR_COLUMNS; i++)
		packed_column__fill(&block->columns[i], log->pending[i], plan.nr,
				    block->bytes + offsets[i]);

	*log->last_block = block;
	log->last_block = &block->next;
	log->nr_pending = 0;
	return 0;
}

/* IBS samples every kind of instruction, and gives the others no operation. */
static bool is_not_memory(struct perf_sample *sample)
{
	union perf_mem_data_src src = { .val = sample->data_src };

	return src.mem_op == PERF_MEM_OP_NA &&
	       (sample->evsel->core.attr.sample_type & PERF_SAMPLE_DATA_SRC) &&
	       (!sample->addr || strstarts(evsel__name(sample->evsel), "ibs_op"));
}

static int source__decode(struct mem_source *source, u64 addr, struct map *data, struct map *code)
{
	struct mem_info *mi = mem_info__new();

	if (!mi)
		return -ENOMEM;

	mem_info__data_src(mi)->val = source->data_src;
	mem_info__daddr(mi)->addr = addr;
	mem_info__daddr(mi)->ms.map = map__get(data);
	mem_info__iaddr(mi)->ms.map = map__get(code);
	c2c_decode_stats(&source->stats, mi);
	mem_info__put(mi);
	return 0;
}

static struct mem_source *source__new(struct mem_log *log, const struct mem_source *decoded,
				      bool shared)
{
	struct mem_source *source = id_pool__new(&log->sources, sizeof(*source));

	if (!source)
		return NULL;

	*source = *decoded;
	source->id = log->sources.nr - 1;
	source->stats.shared = shared;
	for (unsigned int i = 0; i < C2C_NR_COUNTERS; i++) {
		if (((u64 *)&source->stats)[i])
			source->counters[source->nr_counters++] = i;
	}

	source->stats.time = log->cost_column == MEM_PERIOD ||
			     (source->stats.load && !source->stats.ld_noadrs);
	source->stats.shared_time = shared && source->stats.time;
	return source;
}

static struct mem_source *findnew_source(struct mem_log *log, const struct mem_access *access,
					 struct map *data)
{
	struct perf_sample *sample = access->sample;
	struct map *code = access->site->region->map;
	unsigned int variant = (sample->addr ? 0 : MEM_SOURCE_NO_ADDR) |
			       (data && code ? 0 : MEM_SOURCE_NO_MAP) |
			       (is_not_memory(sample) ? MEM_SOURCE_NOT_MEMORY : 0) |
			       (access->updates ? MEM_SOURCE_UPDATES : 0);
	struct u64_table *table = &log->sources_by_value[variant];
	struct mem_source *source = u64_table__get_ptr(table, sample->data_src);
	struct mem_source decoded;

	if (source)
		return source;

	decoded = (struct mem_source) { .data_src = sample->data_src };
	if (source__decode(&decoded, sample->addr, data, code))
		return NULL;
	if (variant & MEM_SOURCE_NOT_MEMORY)
		decoded.stats.noparse = 0;
	decoded.stats.updates = access->updates;

	source = source__new(log, &decoded, false);
	if (!source || !source__new(log, &decoded, true))
		return NULL;
	return u64_table__set_ptr(table, sample->data_src, source) ? NULL : source;
}

static int add_sample(struct mem_recording *rec, const struct mem_access *access)
{
	struct perf_sample *sample = access->sample;
	struct mem_task *task = access->task;
	struct mem_site *site = access->site;
	struct mem_log *log = rec__log(rec);
	unsigned int i = log->nr_pending;
	struct mem_region *region;
	struct mem_source *source;
	s64 chain = MEM_NO_CHAIN;

	log->total_period += sample->period;
	if (sample->time != (u64)-1) {
		log->first_time = min(log->first_time, sample->time);
		log->last_time = max(log->last_time, sample->time);
	}

	/* Such time is a part of the whole, but of no group. */
	if (access->cause != MEM_ATTRIBUTED) {
		log->totals.nr_entries++;
		log->totals.time += sample->period;
		return 0;
	}

	region = mem_resolver__data(&rec->resolver, task, site, sample->addr);
	source = region ? findnew_source(log, access, region->map) : NULL;
	if (!source)
		return -ENOMEM;

	if (log->keep_chains)
		chain = mem_chains__add(&log->chains, &rec->resolver, task, sample);
	if (chain < 0)
		return chain;

	log->pending[MEM_TIME][i]	= sample->time;
	log->pending[MEM_ADDR][i]	= sample->addr;
	log->pending[MEM_PHYS_ADDR][i]	= sample->phys_addr;
	log->pending[MEM_PAGE_SIZE][i]	= sample->data_page_size;
	log->pending[MEM_WEIGHT][i]	= sample->weight;
	log->pending[MEM_PERIOD][i]	= sample->period;
	log->pending[MEM_CPU][i]	= sample->cpu;
	log->pending[MEM_EVSEL][i]	= (uintptr_t)sample->evsel;
	log->pending[MEM_TASK][i]	= task->id;
	log->pending[MEM_SITE][i]	= site->id;
	log->pending[MEM_REGION][i]	= region->id;
	log->pending[MEM_SOURCE][i]	= source->id;
	log->pending[MEM_CHAIN][i]	= chain;

	source->nr_samples++;
	source->cost += log->pending[log->cost_column][i];

	return ++log->nr_pending == MEM_BLOCK_SAMPLES ? pack_pending(log) : 0;
}

static int begin(struct mem_recording *rec)
{
	struct mem_log *log = rec__log(rec);

	log->cost_column = mem_recording__is_timer(rec) ? MEM_PERIOD : MEM_WEIGHT;
	return log->begin ? log->begin(log) : 0;
}

void mem_log__init(struct mem_log *log)
{
	memset(log, 0, sizeof(*log));
	log->last_block = &log->blocks;
	log->first_time = -1;

	mem_recording__init(&log->rec);
	log->rec.begin = begin;
	log->rec.sample = add_sample;
	log->rec.tool.exit = mem_recording__sideband;
	log->rec.tool.ordering_requires_timestamps = true;
}

int mem_log__read(struct mem_log *log)
{
	int err = mem_recording__read(&log->rec);

	if (!err && log->nr_pending)
		err = pack_pending(log);

	for (size_t i = 0; i < log->sources.nr; i++) {
		struct mem_source *source = log->sources.items[i];

		mem_source__add(source, source->nr_samples, source->cost, &log->totals);
	}
	return err;
}

void mem_log__mark_shared(struct mem_log *log, const struct mem_sample *s)
{
	struct mem_block *block = (struct mem_block *)s->block;

	if (__test_and_set_bit(s->i, block->shared))
		return;

	log->totals.shared++;
	log->totals.shared_time += mem_sample__count(s, c2c_stats__shared_time);
}

void mem_log__exit(struct mem_log *log)
{
	while (log->blocks) {
		struct mem_block *next = log->blocks->next;

		free(log->blocks);
		log->blocks = next;
	}

	for (int i = 0; i < MEM_SOURCE_VARIANTS; i++)
		u64_table__exit(&log->sources_by_value[i]);
	id_pool__exit(&log->sources, NULL);
	mem_chains__exit(&log->chains);
	mem_recording__exit(&log->rec);
}
