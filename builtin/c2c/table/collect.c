// SPDX-License-Identifier: GPL-2.0
/*
 * Replays the samples of the listed lines into hists. The hists decide what makes a
 * row, but they are asked only once for each offset, code address and thread.
 */
#include <errno.h>
#include <stdlib.h>

#include "builtin/c2c/table/collect.h"
#include "builtin/c2c/table/graphs.h"
#include "util/addr_location.h"
#include "util/annotate.h"
#include "util/c2c.h"
#include "util/c2c/line-index.h"
#include "util/c2c/listing.h"
#include "util/dso.h"
#include "util/evsel.h"
#include "util/map.h"
#include "util/mem-info.h"
#include "util/thread.h"

struct line {
	struct hist_entry	*he;
	struct u64_table	 rows;
	bool			 has_shared_row;	/* two keys have led to one */
};

struct collection {
	const struct c2c_collector	*collector;
	struct line			*lines;	/* as the model's groups */
	struct perf_sample		 sample;
	size_t				 nr_rows;
	bool				 is_put_off;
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
		.map		= site->function->map,
		.sym		= site->function->sym,
		.addr		= site->al_addr,
		.level		= site->function->level,
		.cpumode	= region->cpumode,
		.filtered	= site->function->filtered,
	};
	struct hist_entry *he = NULL;

	if (mi && hists) {
		mem_info__iaddr(mi)->addr = site->ip;
		mem_info__iaddr(mi)->al_addr = site->al_addr;
		mem_info__iaddr(mi)->ms.map = map__get(site->function->map);
		mem_info__iaddr(mi)->ms.sym = site->function->sym;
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

static u64 row_key(const struct c2c_collector *collector, const struct mem_sample *s, u64 line_size)
{
	u64 key = (mem_sample__get(s, MEM_ADDR) & (line_size - 1)) << 2 * ID_POOL_BITS;

	if (collector->by_code)
		key |= mem_sample__get(s, MEM_SITE) << ID_POOL_BITS;
	if (collector->by_task)
		key |= mem_sample__get(s, MEM_TASK);
	return key;
}

static bool shows_file_of(const struct hist_entry *row, const struct mem_sample *s)
{
	return RC_CHK_EQUAL(dso_of(row->ms.map), dso_of(mem_sample__site(s)->function->map));
}

static struct hist_entry *findnew_row(const struct c2c_collector *collector, struct line *line,
				      const struct mem_sample *s, u64 key)
{
	struct hist_entry *row = u64_table__get_ptr(&line->rows, key);

	/* Where two files have had code at one address, the hists show the latest. */
	if (row && (!line->has_shared_row || !collector->by_code || shows_file_of(row, s)))
		return row;

	row = findnew_entry(collector, collector->rows_of(line->he), s);
	if (!row || u64_table__set_ptr(&line->rows, key, row))
		return NULL;

	line->has_shared_row |= !!c2c_stats__seen(&he__c2c(row)->stats);
	return row;
}

static int add_chain(const struct c2c_collector *collector, struct hist_entry *he, bool is_row,
		     const struct mem_sample *s)
{
	u64 chain = mem_sample__get(s, MEM_CHAIN), period = mem_sample__get(s, MEM_PERIOD);

	he->stat.period += period;
	if (he->stat_acc)
		he->stat_acc->period += period;

	if (chain == MEM_NO_CHAIN)
		return 0;
	if (collector->for_tui)
		return c2c_graphs__add(he, &s->log->chains, chain, period);
	return is_row ? c2c_graphs__note(he__c2c(he), chain, period) : 0;
}

/* To a line, a row, or both. */
static int add_sample(struct collection *collection, struct hist_entry *line,
		      struct hist_entry *row, const struct mem_sample *s)
{
	const struct c2c_collector *collector = collection->collector;

	collection->sample.evsel = mem_sample__evsel(s);
	collection->sample.cpu = mem_sample__get(s, MEM_CPU);
	collection->sample.phys_addr = mem_sample__get(s, MEM_PHYS_ADDR);
	collection->sample.weight = mem_sample__cost(s);
	collector->account(line ? he__c2c(line) : NULL, row ? he__c2c(row) : NULL,
			   &collection->sample, s);

	if (!s->log->keep_chains)
		return 0;
	return (row ? add_chain(collector, row, true, s) : 0) ?:
	       line ? add_chain(collector, line, false, s) : 0;
}

static void put_off_rows(struct collection *collection, size_t nr_lines)
{
	collection->is_put_off = true;
	for (size_t i = 0; i < nr_lines; i++) {
		if (collection->lines[i].he)
			collection->collector->drop_rows(he__c2c(collection->lines[i].he));
	}
}

/* Annotation shows a function's samples whether or not their lines are listed. */
static void annotate(const struct mem_sample *s, struct perf_sample *sample)
{
	struct hists *hists = evsel__hists(mem_sample__evsel(s));
	struct mem_site *site = mem_sample__site(s);
	struct addr_map_symbol code = {
		.ms		= { mem_sample__task(s)->thread, site->function->map,
				    site->function->sym },
		.addr		= site->ip,
		.al_addr	= site->al_addr,
	};

	sample->evsel = mem_sample__evsel(s);
	sample->period = mem_sample__get(s, MEM_PERIOD);
	hists__inc_nr_samples(hists, site->function->filtered);
	hists->stats.total_period += sample->period;
	hists->stats.total_non_filtered_period += site->function->filtered ? 0 : sample->period;
	addr_map_symbol__inc_samples(&code, sample);
}

static int visit(void *visitor, const struct c2c_model *model, const struct c2c_group *group,
		 const struct mem_sample *s)
{
	struct collection *collection = visitor;
	const struct c2c_collector *collector = collection->collector;
	struct hist_entry *row;
	struct line *line;
	size_t nr_before;
	u64 key;

	if (!collection->lines)
		collection->lines = calloc(model->ranking.nr, sizeof(*line));
	if (!collection->lines)
		return -ENOMEM;

	line = &collection->lines[group - model->groups];
	if (!line->he)
		line->he = findnew_entry(collector, collector->lines, s);
	if (!line->he)
		return -ENOMEM;

	if (collection->nr_rows > collector->max_rows && !collection->is_put_off)
		put_off_rows(collection, model->ranking.nr);

	/* From then on the table only counts the rows. */
	key = row_key(collector, s, group->extent.size);
	if (collection->is_put_off)
		return u64_table__add(&line->rows, key, 1) ?:
		       add_sample(collection, line->he, NULL, s);

	nr_before = line->rows.nr;
	row = findnew_row(collector, line, s, key);
	collection->nr_rows += line->rows.nr - nr_before;
	return row ? add_sample(collection, line->he, row, s) : -ENOMEM;
}

int c2c_collect(const struct c2c_collector *collector, struct c2c_model *model,
		struct c2c_model_options *options)
{
	struct collection collection = { .collector = collector };
	int err;

	options->visit = visit;
	options->visitor = &collection;
	err = c2c_model__init(model, options);

	for (size_t i = 0; collection.lines && i < model->ranking.nr; i++) {
		struct line *line = &collection.lines[i];

		if (line->he) {
			he__c2c(line->he)->rows_to_come = collection.is_put_off ? line->rows.nr : 0;
			he__c2c(line->he)->group = &model->groups[i];
			he__c2c(line->he)->stats = model->groups[i].tally.stats;
		}
		u64_table__exit(&line->rows);
	}
	free(collection.lines);

	if (!err && collector->for_tui && model->ranking.nr) {
		mem_log__for_each(model->log, s)
			annotate(&s, &collection.sample);
	}
	return err;
}

static int add_to_row(struct collection *collection, struct line *line,
		      const struct c2c_group *group, const struct mem_sample *s)
{
	const struct c2c_collector *collector = collection->collector;
	struct hist_entry *row = findnew_row(collector, line, s,
					     row_key(collector, s, group->extent.size));

	return row ? add_sample(collection, NULL, row, s) : -ENOMEM;
}

int c2c_collect_line(const struct c2c_collector *collector, const struct c2c_model *model,
		     struct c2c_hist_entry *entry)
{
	size_t position = entry->group - model->groups;
	struct collection collection = { .collector = collector };
	struct line line = { .he = &entry->he };
	struct mem_sample s;
	int err = 0;

	for (size_t i = 0; !err && c2c_line_index__get(collector->index, position, i, &s); i++)
		err = add_to_row(&collection, &line, entry->group, &s);

	u64_table__exit(&line.rows);
	return err;
}

int c2c_collect_rows(const struct c2c_collector *collector, const struct c2c_model *model,
		     bool (*wants)(const struct c2c_hist_entry *line, void *data), void *data)
{
	struct rb_node *node = rb_first_cached(&collector->lines->hists.entries);
	struct line *lines = calloc(model->ranking.nr + 1, sizeof(*lines));
	struct collection collection = { .collector = collector };
	bool wants_any = false;
	int err = 0;

	if (!lines)
		return -ENOMEM;

	for (; node; node = rb_next(node)) {
		struct c2c_hist_entry *line = rb_entry(node, struct c2c_hist_entry, he.rb_node);

		if (!line->hists && wants(line, data)) {
			lines[line->group - model->groups].he = &line->he;
			wants_any = true;
		}
	}

	mem_log__for_each(model->log, s) {
		ssize_t i;

		if (err || !wants_any)
			break;

		i = c2c_ranking__find(&model->ranking, &s) - 1;
		if (i >= 0 && lines[i].he)
			err = add_to_row(&collection, &lines[i], &model->groups[i], &s);
	}

	for (size_t i = 0; i < model->ranking.nr; i++)
		u64_table__exit(&lines[i].rows);
	free(lines);
	return err;
}
