// SPDX-License-Identifier: GPL-2.0
/* The rows of a diff's page, and the details that add up to each. */
#include <errno.h>
#include <stdlib.h>

#include "builtin/c2c/diff/command.h"
#include "builtin/c2c/display.h"
#include "builtin/c2c/html/page.h"
#include "builtin/c2c/view.h"
#include "util/c2c/overview/breakdown.h"
#include "util/c2c/overview/code.h"

#define MAX_ROWS	12
/* Source lines are slow to find, so only so many pieces for each row get theirs. */
#define LOOKED_UP_PER_ROW 4
/* An unchanged group with fewer samples, on both sides together, is shown on request. */
#define MIN_SAMPLES	10

static int urgency(const struct c2c_diff_group *group)
{
	if (group->change == C2C_NEW || group->change == C2C_WORSE)
		return 2;
	return group->change == C2C_GONE || group->change == C2C_BETTER;
}

/* A small regression must not be lost below larger gains. The caller frees the result. */
static struct c2c_diff_group **choose_rows(const struct c2c_page *page, size_t *nr)
{
	size_t room = min(page->dr->nr_shown, page->out.max_groups);
	struct c2c_diff_group **rows = calloc(room + 1, sizeof(*rows)), *group;

	*nr = 0;
	for (int level = 2; rows && level >= 0; level--) {
		id_pool__for_each(&page->dr->diff.groups, group) {
			if (*nr < room && urgency(group) == level)
				rows[(*nr)++] = group;
		}
	}
	return rows;
}

static void add_size_of_change(struct c2c_page *page, const struct c2c_diff_group *group)
{
	double before = group->estimate[C2C_BEFORE].events;
	double after = group->estimate[C2C_AFTER].events;
	u64 samples = group->estimate[C2C_BEFORE].samples + group->estimate[C2C_AFTER].samples;
	bool has_size = before > 0 && (after > 0 || group->change != C2C_SAME);

	json__open(&page->out.json, NULL, '{');
	json__bool(&page->out.json, "is_noise", group->change == C2C_SAME && samples < MIN_SAMPLES);
	json__real(&page->out.json, "times", has_size ? after / before : -1);
	if (has_size)
		paragraph__addf(&page->text, "%+.1f%%", 100 * (after - before) / before);
	c2c_page__say(page, "size");
	json__close(&page->out.json, '}');
}

static void add_diff_words(struct c2c_page *page, struct c2c_diff_group **rows, size_t nr)
{
	const struct c2c_diff *diff = &page->dr->diff;
	double events[C2C_NR_SIDES] = { 0, 0 };
	struct paragraph *p = &page->text;

	c2c_page__some(page, nr, diff->groups.nr, "group");
	for (int side = 0; nr < diff->groups.nr && side < C2C_NR_SIDES; side++) {
		for (size_t i = 0; i < nr; i++)
			events[side] += rows[i]->estimate[side].events;
		if (diff->totals[side].events > 0)
			paragraph__addf(p, ", %.1f%% of the total %s",
					100 * events[side] / diff->totals[side].events,
					c2c_side_names[side]);
	}
	paragraph__addf(p, ". What is new or worse comes first.");
	c2c_page__say(page, "coverage");
	c2c_page__add_unsearched(page, nr, diff->groups.nr, "group");

	paragraph__addf(p, "\"Same\" means that the difference cannot be told from noise");
	if (diff->test.tolerance > 0)
		paragraph__addf(p, ", or that it is within the tolerance of %.0f%%",
				100 * diff->test.tolerance);
	paragraph__addf(p, ". Even a large one may be that.");
	c2c_page__say(page, "same_note");
}

int c2c_page__add_changes(struct c2c_page *page)
{
	struct c2c_diff_report reordered = *page->dr;
	struct json *json = &page->out.json;
	size_t nr;
	struct c2c_diff_group **rows = choose_rows(page, &nr);

	if (!rows)
		return -ENOMEM;

	reordered.diff.groups.items = (void **)rows;
	reordered.diff.groups.nr = nr;
	reordered.nr_shown = nr;

	json__open(json, "diff", '{');
	c2c_json__diff(&page->out, &reordered);
	json__bool(json, "is_blind", page->dr->blindness);
	json__open(json, "rows", '[');
	for (size_t i = 0; i < nr; i++)
		add_size_of_change(page, rows[i]);
	json__close(json, ']');
	add_diff_words(page, rows, nr);
	json__close(json, '}');

	free(rows);
	return 0;
}

static void add_row(struct c2c_page *page, const struct c2c_code_row *row)
{
	const struct c2c_piece *top = row->top;
	struct json *json = &page->out.json;

	json__open(json, NULL, '{');
	json__text(json, "field", row->data == C2C_OTHER_DATA ? NULL : top->name);
	if (row->source) {
		json__text(json, "code", row->source->code);
		json__text(json, "function", row->source->shown->function);
		json__text(json, "srcline", row->source->shown->srcline);
		json__text(json, "dso", mem_site__dso(top->site));
		c2c_page__refer_to_snippet(page, "snippet", top->site);
	} else {
		c2c_page__name_rest(page, row);
	}
	c2c_page__add_row_counts(page, "counted", row);
	json__close(json, '}');
}

static int add_pieces(struct c2c_page *page, const struct id_pool *pieces, size_t room)
{
	struct c2c_code_rows rows = { .room = room };
	struct u64_table order = { .nr = 0 };
	const struct c2c_code_row *row;
	int err = 0;

	for (size_t i = 0; !err && i < pieces->nr; i++) {
		const struct c2c_piece *piece = pieces->items[i];
		const struct data_source *source = NULL;

		if (i < room * LOOKED_UP_PER_ROW) {
			source = c2c_model__source(&page->report->model, piece->site);
			err = source ? 0 : -ENOMEM;
		}

		/* The data of the busiest piece comes first. */
		if (!u64_table__get(&order, piece->name_id))
			err = err ?: u64_table__add(&order, piece->name_id, i + 1);
		if (!c2c_code_rows__add(&rows, u64_table__get(&order, piece->name_id), source,
					&piece->tally, piece))
			err = -ENOMEM;
	}

	c2c_code_rows__sort(&rows);
	json__open(&page->out.json, "pieces", '[');
	id_pool__for_each(&rows.all, row)
		add_row(page, row);
	json__close(&page->out.json, ']');
	c2c_code_rows__exit(&rows);
	u64_table__exit(&order);
	return err;
}

static void add_lines(struct c2c_page *page, const struct c2c_breakdown *breakdown)
{
	const struct c2c_model *model = &page->report->model;
	size_t nr = 0;
	u64 sum = 0;

	json__open(&page->out.json, "lines", '[');
	for (size_t i = 0; i < min(model->ranking.nr, page->out.max_groups); i++) {
		const u64 row[] = { i, u64_table__get(&breakdown->listed, i) };

		if (row[1]) {
			c2c_page__array(page, NULL, row, ARRAY_SIZE(row));
			sum += row[1];
			nr++;
		}
	}
	json__close(&page->out.json, ']');

	if (breakdown->counted) {
		c2c_page__some(page, nr, breakdown->blocks.nr, model->grouping.by->name);
		paragraph__addf(&page->text, ", with %.1f%% of its counted samples.",
				c2c_percent(sum, breakdown->counted));
	} else {
		paragraph__addf(&page->text, "None has a sample that counts as %s.",
				page->report->session.display->title);
	}
	if (nr < breakdown->blocks.nr && model->ranking.nr < page->out.max_groups)
		paragraph__addf(&page->text, " --show-all has more.");
	c2c_page__say(page, "lines_coverage");
}

static void add_summary(struct c2c_page *page, const struct c2c_diff_group *group)
{
	const struct c2c_stats *stats = &group->tally[page->side].stats;
	struct paragraph *p = &page->text;

	c2c_page__things(page, stats->nr_entries, "sample");
	paragraph__addf(p, ": ");
	c2c_page__things(page, stats->load, "load");
	if (!c2c_report__is_timer(page->report))
		paragraph__addf(p, " (%.1f%% of all)",
				c2c_percent(stats->load, page->report->model.log->totals.load));
	paragraph__addf(p, " and ");
	c2c_page__things(page, stats->store, "store");
	paragraph__addf(p, ". Counted for %s: ", page->report->session.display->title);
	c2c_page__number(page, group->estimate[page->side].samples);
	paragraph__addf(p, ".");
	c2c_page__say(page, "summary");
}

int c2c_page__add_breakdowns(struct c2c_page *page)
{
	struct json *json = &page->out.json;
	size_t nr;
	struct c2c_diff_group **rows = choose_rows(page, &nr);
	struct c2c_breakdown *breakdowns = calloc(nr + 1, sizeof(*breakdowns));
	size_t room = min_t(size_t, C2C_PAGE_ACCESSES / C2C_NR_SIDES / (nr ?: 1), MAX_ROWS);
	int err = -ENOMEM;

	if (rows && breakdowns)
		err = c2c_breakdowns__fill(breakdowns, rows, nr, &page->dr->diff, page->side,
					   &page->report->model);

	json__open(json, "breakdowns", '[');
	for (size_t i = 0; !err && i < nr; i++) {
		json__open(json, NULL, '{');
		add_summary(page, rows[i]);
		add_lines(page, &breakdowns[i]);
		err = add_pieces(page, &breakdowns[i].pieces, room);
		json__close(json, '}');
	}
	json__close(json, ']');

	for (size_t i = 0; breakdowns && i < nr; i++)
		c2c_breakdown__exit(&breakdowns[i]);
	free(breakdowns);
	free(rows);
	return err;
}
