// SPDX-License-Identifier: GPL-2.0
/* The table of the code that touches a group, folded by data and by source line. */
#include <errno.h>
#include <stdlib.h>

#include "builtin/c2c/html/page.h"
#include "builtin/c2c/view.h"
#include "util/c2c/advice/phrase.h"
#include "util/c2c/overview/code.h"
#include "util/c2c/sharing/line.h"

/**
 * struct fold - The items of a line that are shown as one
 * @first: the index of the first of them
 * @last: and that of the last, in the fold of the first
 * @nr: how many they are, likewise
 */
struct fold {
	u32 first;
	u32 last;
	u32 nr;
};

/**
 * struct code_table - One group's table
 * @group: that group
 * @rows: the result
 * @folds: for each item of a line, or NULL if the group has no items
 * @names: a number for each piece of data of a group without items
 * @ranked: its accesses by rank
 * @positions: for each rank, where the page's data lists that access, if it does
 * @listed: for each instruction, its busiest access of those that the page's data lists
 */
struct code_table {
	const struct c2c_group	 *group;
	struct c2c_code_rows	  rows;
	struct fold		 *folds;
	struct string_ids	  names;
	const struct c2c_access	**ranked;
	u32			 *positions;
	struct u64_table	  listed;
};

static struct fold *fold_items(const struct c2c_contest *contest)
{
	struct fold *folds = calloc(contest->nr_items, sizeof(*folds));

	for (u32 i = 0; folds && i < contest->nr_items; i++) {
		u32 first = 0;

		while (first < i &&
		       !(folds[first].nr &&
			 c2c_items__can_fold(&contest->items[first], &contest->items[i])))
			first++;
		folds[i].first = first;
		folds[first].last = i;
		folds[first].nr++;
	}
	return folds;
}

/* Returns -ENOMEM too. */
static s64 data_number(struct code_table *table, const struct c2c_access *access)
{
	const struct c2c_contest *contest;
	const struct c2c_item *item;
	u32 index, id;

	if (!table->folds) {
		const char *name = access->field ?: "";

		id = string_ids__getf(&table->names, "%d %s", *name ? -1 : access->offset, name);
		return id ? (s64)id : -ENOMEM;
	}

	contest = &table->group->line->contest;
	item = c2c_contest__item_at(contest, access->item);
	if (!item)
		return C2C_OTHER_DATA;

	index = item - contest->items;
	id = table->folds[index].first;
	return table->folds[id].nr > C2C_MAX_UNFOLDED ? id : index;
}

static const struct c2c_access *listed_access(struct c2c_page *page, struct code_table *table,
					      const struct c2c_access *access)
{
	if (access->rank < page->out.max_accesses)
		return access;
	return u64_table__get_ptr(&table->listed,
				  c2c_model__code(&page->report->model, access->site));
}

/* Source lines are slow to find, so only the instructions that the data lists have theirs. */
static int add_access(struct c2c_page *page, struct code_table *table,
		      const struct c2c_access *access)
{
	const struct c2c_access *listed = listed_access(page, table, access);
	struct c2c_model *model = &page->report->model;
	const struct data_source *source = listed ? c2c_model__source(model, listed->site) : NULL;
	u32 code = c2c_model__code(model, access->site);
	s64 data = data_number(table, access);
	struct c2c_code_row *row;

	if (data < 0 || !code || (listed && !source))
		return -ENOMEM;
	if (listed && !u64_table__get(&table->listed, code) &&
	    u64_table__set_ptr(&table->listed, code, listed))
		return -ENOMEM;

	row = c2c_code_rows__add(&table->rows, data, source, access->tally, access);
	if (!row)
		return -ENOMEM;

	c2c_access__for_each_thread(access, i) {
		const struct c2c_thread *thread = table->group->threads.items[i];

		if (thread->task->tid >= 0 && u64_table__add(&row->tids, thread->task->tid, 1))
			return -ENOMEM;
	}
	return 0;
}

static void describe_data(struct paragraph *p, const struct code_table *table,
			  const struct c2c_code_row *row)
{
	const struct c2c_line *line = table->group->line;
	const struct c2c_access *access = row->top;
	const struct c2c_item *item;
	const struct fold *fold;

	if (row->data == C2C_OTHER_DATA)
		return;

	fold = table->folds ? &table->folds[row->data] : NULL;
	item = fold ? &line->contest.items[row->data] : NULL;
	if (fold && fold->nr > C2C_MAX_UNFOLDED && item->name) {
		const struct c2c_choice choice = {
			&line->contest, NULL, 1U << item->kind, .part = -1,
		};

		c2c_item__describe_range(item, &choice, p);
	} else if (fold && fold->nr > C2C_MAX_UNFOLDED) {
		paragraph__addf(p, "offsets 0x%x to 0x%x", item->start,
				line->contest.items[fold->last].start);
	} else if (access->field) {
		paragraph__addf(p, "%s", access->field);
	} else if (access->offset >= 0) {
		paragraph__addf(p, "offset 0x%x", item ? item->start : (u32)access->offset);
	}
}

static int add_row(struct c2c_page *page, struct code_table *table, const struct c2c_code_row *row)
{
	const struct c2c_access *listed = row->source ? listed_access(page, table, row->top) : NULL;
	struct json *json = &page->out.json;
	struct u64_slot *tids;
	size_t nr = u64_table__sorted(&row->tids, &tids);

	json__open(json, NULL, '{');
	describe_data(&page->text, table, row);
	c2c_page__say(page, "field");
	if (listed)
		json__u64(json, "access", table->positions[listed->rank]);
	else
		c2c_page__name_rest(page, row);
	/* The callers of an access to other data say nothing of this row. */
	if (listed && listed != row->top)
		json__null(json, "callers");

	json__u64(json, "threads", nr);
	json__open(json, "tids", '[');
	for (size_t i = 0; i < min(nr, page->out.max_tids); i++)
		json__u64(json, NULL, tids[i].key);
	json__close(json, ']');
	c2c_page__add_row_counts(page, "count", row);
	json__real(json, "mean_latency", c2c_tally__latency(&row->tally));
	json__close(json, '}');

	free(tids);
	return nr == row->tids.nr ? 0 : -ENOMEM;
}

void c2c_page__name_rest(struct c2c_page *page, const struct c2c_code_row *row)
{
	json__text(&page->out.json, "code",
		   row->data == C2C_OTHER_DATA ? "All other code and data" : "Other code");
}

void c2c_page__add_row_counts(struct c2c_page *page, const char *count_key,
			      const struct c2c_code_row *row)
{
	json__u64(&page->out.json, count_key, row->tally.count);
	json__u64(&page->out.json, "loads", row->tally.stats.load);
	json__u64(&page->out.json, "stores", row->tally.stats.store);
}

static int fill_table(struct c2c_page *page, struct code_table *table)
{
	const struct c2c_group *group = table->group;
	const struct c2c_access *access;
	u32 position = 0;
	int err = 0;

	table->ranked = calloc(group->accesses.nr + 1, sizeof(*table->ranked));
	table->positions = calloc(page->out.max_accesses + 1, sizeof(*table->positions));
	if (!table->ranked || !table->positions)
		return -ENOMEM;

	if (group->line && group->line->contest.nr_items) {
		table->folds = fold_items(&group->line->contest);
		if (!table->folds)
			return -ENOMEM;
	}

	id_pool__for_each(&group->accesses, access) {
		table->ranked[access->rank] = access;
		if (access->rank < page->out.max_accesses)
			table->positions[access->rank] = position++;
	}
	for (size_t i = 0; !err && i < group->accesses.nr; i++)
		err = add_access(page, table, table->ranked[i]);

	c2c_code_rows__sort(&table->rows);
	return err;
}

int c2c_page__add_code(struct c2c_page *page, const struct c2c_group *group)
{
	struct code_table table = { group, .rows.room = page->out.max_accesses };
	int err = fill_table(page, &table);
	const struct c2c_code_row *row;
	u64 rest = 0;

	json__open(&page->out.json, "code_rows", '[');
	id_pool__for_each(&table.rows.all, row) {
		rest += row->source ? 0 : c2c_stats__seen(&row->tally.stats);
		err = err ?: add_row(page, &table, row);
	}
	json__close(&page->out.json, ']');

	if (rest) {
		paragraph__addf(&page->text, "Other code has %.1f%% of its samples.",
				c2c_percent(rest, c2c_stats__seen(&group->tally.stats)));
		paragraph__addf(&page->text, " --format json lists every instruction.");
	}
	c2c_page__say(page, "accesses_coverage");

	c2c_code_rows__exit(&table.rows);
	string_ids__exit(&table.names);
	u64_table__exit(&table.listed);
	free(table.folds);
	free(table.ranked);
	free(table.positions);
	return err;
}
