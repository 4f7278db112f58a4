// SPDX-License-Identifier: GPL-2.0
/*
 * Replays the samples of the listed lines into hists. The hists decide what makes a
 * row, but they are asked only once for each offset, code address and thread.
 */
#include <errno.h>
#include <stdlib.h>

#include "c2c-collect.h"
#include "util/addr_location.h"
#include "util/annotate.h"
#include "util/c2c.h"
#include "util/c2c-rank.h"
#include "util/dso.h"
#include "util/evsel.h"
#include "util/map.h"
#include "util/mem-info.h"
#include "util/thread.h"

struct line {
	struct hist_entry	*he;
	struct u64_table	 rows;
};

static struct c2c_hist_entry *he__c2c(struct hist_entry *he)
{
	return container_of(he, struct c2c_hist_entry, he);
}

static struct hist_entry *findnew_entry(const struct c2c_collector *collector,
					struct c2c_hists *hists, const struct mem_sample *s)
{
	struct mem_region *region = mem_sample__region(s);
	struct mem_site *site = mem_sample__site(s);
	struct mem_info *mi = mem_info__new();
	struct perf_sample sample = { .period = 0 };
	struct addr_location al = {
		.thread		= mem_sample__task(s)->thread,
		.map		= site->map,
		.sym		= site->sym,
		.addr		= site->al_addr,
		.level		= site->level,
		.cpumode	= region->cpumode,
		.filtered	= site->filtered,
	};
	struct hist_entry *he = NULL;

	if (mi && hists) {
		mem_info__iaddr(mi)->addr = site->ip;
		mem_info__iaddr(mi)->al_addr = site->al_addr;
		mem_info__iaddr(mi)->ms.map = map__get(site->map);
		mem_info__iaddr(mi)->ms.sym = site->sym;
		mem_info__daddr(mi)->addr = mem_sample__get(s, MEM_ADDR);
		mem_info__daddr(mi)->al_addr = mem_info__daddr(mi)->addr + region->to_offset;
		mem_info__daddr(mi)->ms.map = map__get(region->map);
		mem_info__data_src(mi)->val = mem_sample__source(s)->data_src;

		he = hists__add_entry_ops(&hists->hists, collector->ops, &al, NULL, NULL, mi, NULL,
					  &sample, true);
	}
	mem_info__put(mi);
	return he;
}

static struct dso *dso_of(struct map *map)
{
	return map ? map__dso(map) : NULL;
}

static struct hist_entry *findnew_row(const struct c2c_collector *collector, struct line *line,
				      const struct mem_sample *s, u64 line_size)
{
	u64 key = (mem_sample__get(s, MEM_ADDR) & (line_size - 1)) << 2 * ID_POOL_BITS;
	struct hist_entry *row;

	if (collector->by_code)
		key |= mem_sample__get(s, MEM_SITE) << ID_POOL_BITS;
	if (collector->by_task)
		key |= mem_sample__get(s, MEM_TASK);

	/* Where two files have had code at one address, the hists show the latest. */
	row = u64_table__get_ptr(&line->rows, key);
	if (row && (!collector->by_code || row->ms.map == mem_sample__site(s)->map ||
		    RC_CHK_EQUAL(dso_of(row->ms.map), dso_of(mem_sample__site(s)->map))))
		return row;

	row = findnew_entry(collector, collector->rows_of(line->he), s);
	return row && !u64_table__set_ptr(&line->rows, key, row) ? row : NULL;
}

static int add_chain(struct hist_entry *he, u64 period, struct callchain_cursor *cursor)
{
	he->stat.period += period;
	if (he->stat_acc)
		he->stat_acc->period += period;
	return cursor ? callchain_append(he->callchain, cursor, period) : 0;
}

static int add_chains(const struct c2c_collector *collector, struct hist_entry *line,
		      struct hist_entry *row, const struct mem_sample *s)
{
	u64 chain = mem_sample__get(s, MEM_CHAIN), period = mem_sample__get(s, MEM_PERIOD);
	struct callchain_cursor *cursor = NULL;

	if (chain != MEM_NO_CHAIN) {
		cursor = get_tls_callchain_cursor();
		if (!cursor || mem_chains__load(&s->log->chains, chain, cursor))
			return -ENOMEM;
	}
	return add_chain(row, period, cursor) ?:
	       add_chain(line, period, collector->for_tui ? cursor : NULL);
}

/* Annotation shows a function's samples whether or not their lines are listed. */
static void annotate(const struct mem_sample *s, struct perf_sample *sample)
{
	struct hists *hists = evsel__hists(sample->evsel);
	struct mem_site *site = mem_sample__site(s);
	struct addr_map_symbol code = {
		.ms		= { mem_sample__task(s)->thread, site->map, site->sym },
		.addr		= site->ip,
		.al_addr	= site->al_addr,
	};

	sample->period = mem_sample__get(s, MEM_PERIOD);
	hists__inc_nr_samples(hists, site->filtered);
	hists->stats.total_period += sample->period;
	hists->stats.total_non_filtered_period += site->filtered ? 0 : sample->period;
	addr_map_symbol__inc_samples(&code, sample);
}

static int replay(const struct c2c_collector *collector, const struct c2c_ranking *ranking,
		  struct line *lines)
{
	const struct mem_log *log = ranking->keys->log;
	struct perf_sample sample = { .period = 0 };

	mem_log__for_each(log, s) {
		ssize_t position = c2c_ranking__find(ranking, &s);
		struct hist_entry *row;
		struct line *line;

		sample.evsel = mem_sample__evsel(&s);
		if (collector->for_tui)
			annotate(&s, &sample);
		if (position <= 0)
			continue;

		line = &lines[position - 1];
		if (!line->he)
			line->he = findnew_entry(collector, collector->lines, &s);
		row = line->he ? findnew_row(collector, line, &s, ranking->keys->line_size) : NULL;
		if (!row)
			return -ENOMEM;

		sample.cpu = mem_sample__get(&s, MEM_CPU);
		sample.phys_addr = mem_sample__get(&s, MEM_PHYS_ADDR);
		sample.weight = mem_sample__cost(&s);
		collector->account(he__c2c(line->he), he__c2c(row), &sample, &s);

		if (log->keep_chains && add_chains(collector, line->he, row, &s))
			return -ENOMEM;
	}
	return 0;
}

int c2c_collect(const struct c2c_collector *collector, const struct c2c_ranking *ranking)
{
	struct line *lines;
	int err;

	if (!ranking->nr)
		return 0;

	lines = calloc(ranking->nr, sizeof(*lines));
	if (!lines)
		return -ENOMEM;

	err = replay(collector, ranking, lines);
	for (size_t i = 0; i < ranking->nr; i++)
		u64_table__exit(&lines[i].rows);
	free(lines);
	return err;
}
