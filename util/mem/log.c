// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "debug.h"
#include "evsel.h"
#include "map.h"
#include "mem-info.h"
#include "mem/log.h"
#include "mem/period.h"

/* Enough for over ten million samples. */
#define MAX_IN_MEMORY (256 << 20)

static int pack_pending(struct mem_list *list)
{
	struct mem_block plan = { .nr = list->nr_pending }, *block;
	size_t offsets[MEM_NR_COLUMNS], size = 0;
	u8 *bytes;

	for (int i = 0; i < MEM_NR_COLUMNS; i++) {
		offsets[i] = size;
		size += packed_column__plan(&plan.columns[i], list->pending[i], plan.nr);
	}

	bytes = spill__alloc(&list->bytes, size + PACKED_COLUMN_SLACK, &plan.passed);
	block = bytes ? malloc(sizeof(*block)) : NULL;
	if (!block)
		return -ENOMEM;

	*block = plan;
	for (int i = 0; i < MEM_NR_COLUMNS; i++)
		packed_column__fill(&block->columns[i], list->pending[i], plan.nr,
				    bytes + offsets[i]);

	*list->last = block;
	list->last = &block->next;
	list->nr_pending = 0;
	return 0;
}

static bool is_not_memory(const struct mem_access *access)
{
	const struct perf_sample *sample = access->sample;
	union perf_mem_data_src src = { .val = sample->data_src };

	return src.mem_op == PERF_MEM_OP_NA && (!sample->addr || access->not_memory) &&
	       (sample->evsel->core.attr.sample_type & PERF_SAMPLE_DATA_SRC);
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
	c2c_increments__init(&source->increments, &source->stats);

	source->stats.time = log->by_time ? !source->stats.touches :
					    source->stats.load && !source->stats.ld_noadrs;
	source->stats.shared_time = shared && source->stats.time;
	return source;
}

static struct mem_source *findnew_source(struct mem_log *log, const struct mem_access *access,
					 struct map *data)
{
	struct perf_sample *sample = access->sample;
	union perf_mem_data_src src = { .val = sample->data_src };
	struct map *code = access->function->region->map;
	unsigned int variant = (sample->addr ? 0 : MEM_SOURCE_NO_ADDR) |
			       (data && code ? 0 : MEM_SOURCE_NO_MAP) |
			       (is_not_memory(access) ? MEM_SOURCE_NOT_MEMORY : 0) |
			       (access->updates ? MEM_SOURCE_UPDATES : 0) |
			       (access->is_touch ? MEM_SOURCE_TOUCH : 0);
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
	decoded.stats.touches = access->is_touch;
	decoded.stats.nr_entries = !access->is_touch;
	decoded.is_locked = src.mem_lock & PERF_MEM_LOCK_LOCKED;

	source = source__new(log, &decoded, false);
	if (!source || !source__new(log, &decoded, true))
		return NULL;
	return u64_table__set_ptr(table, sample->data_src, source) ? NULL : source;
}

static s64 chain_of(struct mem_log *log, const struct mem_access *access)
{
	struct perf_sample *sample = access->sample;

	/* A touch has the callers of its sample, unless it is in a function that this calls. */
	if (access->is_touch)
		return access->function == log->last_function ? log->last_callers : MEM_NO_CHAIN;
	if (log->keep_chains)
		return access->cause != MEM_ATTRIBUTED ? MEM_NO_CHAIN :
		       mem_chains__add(&log->chains, log->resolver, access->task, sample);
	if (!sample->callchain || !log->keep_callers) {
		log->last_function = NULL;
		return MEM_NO_CHAIN;
	}

	log->last_function = access->function;
	log->last_callers = mem_callers__add(&log->callers, log->resolver, access->task, sample);
	return log->last_callers;
}

static int add_sample(struct mem_recording *rec, const struct mem_access *access)
{
	struct perf_sample *sample = access->sample;
	struct mem_task *task = access->task;
	struct mem_log *log = rec->consumer;
	struct mem_list *list = access->cause == MEM_ATTRIBUTED ? &log->accesses : &log->lost;
	unsigned int i = list->nr_pending;
	struct mem_region *region;
	struct mem_source *source;
	struct mem_site *site;
	s64 chain;

	if (unlikely(mem_period__is_only_read(sample->evsel)))
		return 0;

	log->total_period += sample->period;
	if (sample->time != (u64)-1) {
		log->first_time = min(log->first_time, sample->time);
		log->last_time = max(log->last_time, sample->time);
	}

	site = mem_resolver__site(&rec->resolver, access->function, sample->ip);
	region = mem_resolver__data(&rec->resolver, task, access->function, sample->addr);
	source = site && region ? findnew_source(log, access, region->map) : NULL;
	if (!source)
		return -ENOMEM;

	if (unlikely(region->may_be_gone))
		mem_region__note_access(region, access->function, sample->data_src);

	chain = chain_of(log, access);
	if (chain < 0)
		return chain;

	list->pending[MEM_TIME][i]	= sample->time;
	/* Without addresses, the cost of recording is one line and one page. */
	list->pending[MEM_ADDR][i]	= region->is_recorder ? 0 : sample->addr;
	list->pending[MEM_PHYS_ADDR][i]	= sample->phys_addr;
	list->pending[MEM_PAGE_SIZE][i]	= sample->data_page_size;
	list->pending[MEM_WEIGHT][i]	= sample->weight;
	list->pending[MEM_PERIOD][i]	= sample->period;
	list->pending[MEM_CPU][i]	= sample->cpu;
	list->pending[MEM_EVSEL][i]	= (uintptr_t)sample->evsel;
	list->pending[MEM_TASK][i]	= task->id;
	list->pending[MEM_SITE][i]	= site->id;
	list->pending[MEM_REGION][i]	= region->id;
	list->pending[MEM_SOURCE][i]	= source->id;
	list->pending[MEM_CHAIN][i]	= chain;

	if (list == &log->lost)
		log->lost_time += sample->period;
	source->nr_samples++;
	source->cost += log->by_time ? sample->period : sample->weight;

	return ++list->nr_pending == MEM_BLOCK_SAMPLES ? pack_pending(list) : 0;
}

void mem_log__init(struct mem_log *log, struct mem_recording *rec)
{
	memset(log, 0, sizeof(*log));
	log->resolver = &rec->resolver;
	log->accesses.last = &log->blocks;
	log->lost.last = &log->all;
	log->first_time = -1;
	log->accesses.bytes.limit = MAX_IN_MEMORY;
	log->lost.bytes.limit = MAX_IN_MEMORY / 4;

	rec->consumer = log;
	rec->wants_touches = true;
	rec->sample = add_sample;
	rec->tool.exit = mem_recording__sideband;
	rec->tool.ordering_requires_timestamps = true;
}

int mem_log__read(struct mem_log *log, struct mem_recording *rec)
{
	int err = mem_recording__read(rec);

	if (!err && log->accesses.nr_pending)
		err = pack_pending(&log->accesses);
	if (!err && log->lost.nr_pending)
		err = pack_pending(&log->lost);
	*log->lost.last = log->blocks;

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
	while (log->all) {
		struct mem_block *next = log->all->next;

		free(log->all);
		log->all = next;
	}

	spill__exit(&log->accesses.bytes);
	spill__exit(&log->lost.bytes);
	for (int i = 0; i < MEM_SOURCE_VARIANTS; i++)
		u64_table__exit(&log->sources_by_value[i]);
	id_pool__exit(&log->sources, NULL);
	mem_chains__exit(&log->chains);
	mem_callers__exit(&log->callers);
}
