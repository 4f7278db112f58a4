// SPDX-License-Identifier: GPL-2.0
/* The accesses of a finding, by item and source line. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "builtin/c2c/explain.h"
#include "builtin/c2c/text.h"
#include "util/c2c/advice/phrase.h"
#include "util/c2c/sharing/cost.h"
#include "util/paragraph.h"

#define MAX_ITEMS	12
/* Of each item: so many pieces of code that write, and as many that only read. */
#define MAX_ROWS	3
/* After the first of each, only those with one part in this many of its samples. */
#define MIN_PART	50
#define MAX_THREADS	4
/* Of an item's accesses, so many of the busiest get their source line looked up. */
#define MAX_LOOKED_UP	32

/* The accesses from one source line. */
struct row {
	const struct c2c_access		*top;
	const struct data_source	*source;
	struct c2c_stats		 stats;
	struct u64_table		 threads;	/* their tasks, by thread ID */
};

struct rows {
	struct row	all[MAX_LOOKED_UP];
	size_t		nr;
	u64		hidden;
};

/* Stores rank nothing, but they are the cause. */
static int access_cmp(const void *left, const void *right)
{
	const struct c2c_access *a = *(void * const *)left, *b = *(void * const *)right;
	u64 writes_a = c2c_stats__writes(&a->tally->stats);
	u64 writes_b = c2c_stats__writes(&b->tally->stats);

	return (writes_a < writes_b) - (writes_a > writes_b) ?: (int)(a->rank - b->rank);
}

/* The row for the source line of @access, or NULL when out of memory. */
static struct row *findnew_row(struct rows *rows, struct c2c_model *model,
			       const struct c2c_access *access)
{
	const struct data_source *source = c2c_model__source(model, access->site);
	struct row *row = rows->all;

	while (source && row < rows->all + rows->nr && strcmp(row->source->title, source->title))
		row++;
	if (source && row == rows->all + rows->nr)
		rows->all[rows->nr++] = (struct row) { access, .source = source };
	return source ? row : NULL;
}

static int add_access(struct rows *rows, struct c2c_model *model, const struct c2c_group *line,
		      const struct c2c_access *access)
{
	struct row *row = findnew_row(rows, model, access);
	struct c2c_stats stats = access->tally->stats;

	if (!row)
		return -ENOMEM;

	c2c_add_stats(&row->stats, &stats);
	c2c_access__for_each_thread(access, i) {
		const struct c2c_thread *thread = line->threads.items[i];

		if (u64_table__set_ptr(&row->threads, (u32)thread->task->tid, thread->task))
			return -ENOMEM;
	}
	return 0;
}

static const struct mem_task *next_task(const struct row *row, const struct mem_task *after)
{
	const struct mem_task *next = NULL;
	struct u64_slot *slot;

	u64_table__for_each(&row->threads, slot) {
		const struct mem_task *task = u64_to_ptr(slot->value);

		if ((!after || task->tid > after->tid) && (!next || task->tid < next->tid))
			next = task;
	}
	return next;
}

/* A name follows the last of the threads in a row that have it. */
static void add_threads(struct paragraph *p, const struct row *row)
{
	const struct mem_task *task = next_task(row, NULL), *next;
	size_t done = 0;

	paragraph__addf(p, " by thread%s", plural(row->threads.nr));
	for (; task; task = next) {
		paragraph__addf(p, "%s %d", done++ ? "," : "", task->tid);
		next = done < MAX_THREADS ? next_task(row, task) : NULL;
		if (mem_task__name(task) && (!next || strcmp(next->comm, task->comm)))
			paragraph__addf(p, " (%s)", mem_task__name(task));
	}
	if (row->threads.nr > done)
		paragraph__addf(p, " and %zu more", row->threads.nr - done);
}

static void add_count(struct paragraph *p, const char **sep, u64 n, const char *what)
{
	if (!n)
		return;

	paragraph__addf(p, "%s%" PRIu64 " %s%s", *sep, n, what, plural(n));
	*sep = ", ";
}

static void print_callers(struct paragraph *p, struct c2c_model *model, const struct row *row,
			  bool is_first)
{
	struct c2c_caller callers[C2C_TOP_CALLERS];
	size_t nr = c2c_access__callers(row->top, model, callers);

	if (!nr && row->source->shown->is_system && is_first)
		paragraph__addf(p,
				"to see your code that calls this, record with --call-graph dwarf");
	for (size_t i = 0; i < nr; i++)
		paragraph__addf(p, "%s %s, %.0f%%", i ? ";" : "called under",
				callers[i].source->title,
				c2c_percent(callers[i].samples,
					    c2c_stats__seen(&row->top->tally->stats)));
	paragraph__print(p, 3 * C2C_INDENT, 2);
}

static void print_row(struct paragraph *p, struct c2c_model *model, const struct row *row)
{
	static const char * const verbs[2][2] = {
		{ "touched", "written" }, { "read", "read and written" },
	};
	const struct c2c_stats *stats = &row->stats;
	const char *sep = ": ";

	paragraph__addf(p, "%s", verbs[stats->load || stats->updates][!!c2c_stats__writes(stats)]);
	add_threads(p, row);
	paragraph__addf(p, " in %s", row->source->title);

	if (!stats->nr_entries) {
		paragraph__addf(p, ": seen %" PRIu64 " time%s, by following the code",
				stats->touches,
				plural(stats->touches));
	} else if (mem_recording__is_timer(model->rec)) {
		paragraph__addf(p, ": %.1f%% of CPU time",
				c2c_percent(stats->time, model->log->totals.time));
	} else {
		add_count(p, &sep, stats->store, "store");
		add_count(p, &sep, stats->load, "load");
		add_count(p, &sep, stats->tot_hitm, "HITM");
		add_count(p, &sep, stats->tot_peer, "peer snoop");
		add_count(p, &sep, c2c_stats__load_miss(stats), "DRAM load");
	}
	paragraph__print(p, 2 * C2C_INDENT, 2);
}

static void print_rows(struct paragraph *p, struct c2c_model *model, struct rows *rows)
{
	size_t shown[2] = { 0, 0 };
	u64 samples = rows->hidden;

	for (size_t i = 0; i < rows->nr; i++)
		samples += c2c_stats__seen(&rows->all[i].stats);

	for (struct row *row = rows->all; row < rows->all + rows->nr; row++) {
		size_t before = shown[!!c2c_stats__writes(&row->stats)]++;

		if (!before ||
		    (before < MAX_ROWS && c2c_stats__seen(&row->stats) * MIN_PART >= samples)) {
			print_row(p, model, row);
			print_callers(p, model, row, row == rows->all);
		} else {
			rows->hidden += c2c_stats__seen(&row->stats);
		}
		u64_table__exit(&row->threads);
	}

	if (rows->hidden)
		paragraph__addf(p, "and %" PRIu64 " %s from other code", rows->hidden,
				model->log->by_time ? "more accesses" :
				rows->hidden > 1 ? "samples" : "sample");
	paragraph__print(p, 2 * C2C_INDENT, 2);
}

static void print_accesses(struct paragraph *p, struct c2c_model *model,
			   const struct c2c_group *line, const struct c2c_access **accesses,
			   size_t nr)
{
	struct rows rows = { .nr = 0 };
	size_t looked_up[2] = { 0, 0 };

	qsort(accesses, nr, sizeof(*accesses), access_cmp);
	for (size_t i = 0; i < nr; i++) {
		const struct c2c_stats *stats = &accesses[i]->tally->stats;
		bool is_known = false;

		for (size_t j = 0; j < rows.nr; j++)
			is_known |= rows.all[j].top->site == accesses[i]->site;
		if (is_known || looked_up[!!c2c_stats__writes(stats)]++ < MAX_LOOKED_UP / 2)
			p->err = p->err ?: add_access(&rows, model, line, accesses[i]);
		else
			rows.hidden += c2c_stats__seen(stats);
	}
	print_rows(p, model, &rows);
}

static void print_name(struct paragraph *p, const struct c2c_line *line,
		       const struct c2c_item *item, const struct c2c_item *last)
{
	const struct c2c_choice choice = {
		&line->contest, line->collision, 1U << item->kind, .part = -1,
	};
	const struct c2c_access *access = c2c_item__access(item);
	const char *site = data_object__allocated_at(access->data.object);

	if (item == last && access->field)
		paragraph__addf(p, "%s, at offset 0x%x", access->field, item->start);
	else if (item == last)
		paragraph__addf(p, "%soffset 0x%x", item->role == DATA_LOCK ? "a lock at " : "",
				item->start);
	else if (access->field)
		c2c_item__describe_range(item, &choice, p);
	else
		paragraph__addf(p, "offsets 0x%x to 0x%x", item->start, last->start);

	if (item != last && item->kind == C2C_ITEM_PRIVATE && item->part != last->part)
		paragraph__addf(p, item[1].part == item->part ? ", divided among threads" :
								", each by its own thread");
	if (site)
		paragraph__addf(p, ", in %" PRIu64 " bytes allocated at %s",
				access->data.object->size, site);
	paragraph__print(p, C2C_INDENT, 2);
}

/* Those that are written first, since they are the cause. */
static size_t rank_of(const struct c2c_contest *contest, const struct c2c_item *item)
{
	size_t rank = 0;

	c2c_contest__for_each_item(contest, other) {
		rank += other->writes != item->writes	? other->writes > item->writes :
			other->samples != item->samples ? other->samples > item->samples :
							  other < item;
	}
	return rank;
}

void c2c_explain__items(struct paragraph *p, struct c2c_model *model, const struct c2c_line *line)
{
	const struct c2c_contest *contest = &line->contest;
	const struct c2c_group *group = line->group;
	const struct c2c_access **accesses = calloc(group->accesses.nr, sizeof(*accesses)), *access;
	size_t hidden = 0;

	c2c_contest__for_each_item(contest, item) {
		const struct c2c_item *first = NULL, *last = item;
		size_t nr_alike = 0, nr = 0;
		bool folds;

		c2c_contest__for_each_item(contest, other) {
			if (c2c_items__can_fold(item, other)) {
				first = first ?: other;
				last = other;
				nr_alike++;
			}
		}

		folds = nr_alike > (line->next ? 1 : C2C_MAX_UNFOLDED);
		if (!accesses || (folds && item != first))
			continue;
		if (!folds && rank_of(contest, item) >= MAX_ITEMS) {
			hidden++;
			continue;
		}

		id_pool__for_each(&group->accesses, access) {
			const struct c2c_item *own = c2c_contest__item_at(contest, access->item);

			if (own == item || (folds && c2c_items__can_fold(item, own)))
				accesses[nr++] = access;
		}
		print_name(p, line, item, folds ? last : item);
		print_accesses(p, model, group, accesses, nr);
	}

	if (hidden)
		paragraph__addf(p, "... and %zu more, which --format json lists", hidden);
	paragraph__print(p, C2C_INDENT, 2);
	p->err = accesses ? p->err : -ENOMEM;
	free(accesses);
}

static int add_party(struct rows *rows, struct c2c_model *model, struct c2c_party *party)
{
	struct u64_slot *slot;
	struct row *row;

	if (rows->nr == MAX_LOOKED_UP) {
		rows->hidden += c2c_stats__seen(&party->stats);
		return 0;
	}

	row = findnew_row(rows, model, party->access);
	if (!row)
		return -ENOMEM;

	c2c_add_stats(&row->stats, &party->stats);
	u64_table__for_each(&party->threads, slot) {
		if (u64_table__set_ptr(&row->threads, slot->key, u64_to_ptr(slot->value)))
			return -ENOMEM;
	}
	return 0;
}

void c2c_explain__parties(struct paragraph *p, struct c2c_model *model,
			  const struct c2c_collision *collision)
{
	const struct c2c_contest *contest = collision->contest;
	struct c2c_party *party;
	size_t hidden = 0;

	c2c_contest__for_each_item(contest, item) {
		struct rows rows = { .nr = 0 };

		hidden += item->part >= 0 && rank_of(contest, item) >= MAX_ITEMS;

		if (item->part < 0 || rank_of(contest, item) >= MAX_ITEMS)
			continue;

		id_pool__for_each(&collision->parties, party) {
			if (party->item == item && party->threads.nr)
				p->err = p->err ?: add_party(&rows, model, party);
		}
		if (rows.nr)
			paragraph__addf(p, "%s", item->name ?: item->role == DATA_LOCK ? "a lock" :
					"data without a name");
		paragraph__print(p, C2C_INDENT, 2);
		print_rows(p, model, &rows);
	}
	if (hidden)
		paragraph__addf(p, "... and %zu more, with fewer samples", hidden);
	paragraph__print(p, C2C_INDENT, 2);
}
