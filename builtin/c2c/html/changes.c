// SPDX-License-Identifier: GPL-2.0
/* The rows of a diff's page, and the details that add up to each. */
#include <errno.h>
#include <stdlib.h>

#include "builtin/c2c/diff/command.h"
#include "builtin/c2c/display.h"
#include "builtin/c2c/html/page.h"
#include "builtin/c2c/view.h"
#include "util/c2c/overview/breakdown.h"

#define MAX_PIECES	12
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

	json__open(&page->out.json, NULL, '{');
	json__bool(&page->out.json, "is_noise", group->change == C2C_SAME && samples < MIN_SAMPLES);
	if (before > 0 && (after > 0 || group->change != C2C_SAME))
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

static void add_piece_counts(struct json *json, const struct c2c_piece *piece)
{
	json__u64(json, "counted", piece->counted);
	json__u64(json, "loads", piece->stats.load);
	json__u64(json, "stores", piece->stats.store);
}

static int add_pieces(struct c2c_page *page, const struct id_pool *pieces, size_t room)
{
	struct c2c_piece rest = { .counted = 0 };
	struct json *json = &page->out.json;

	json__open(json, "pieces", '[');
	for (size_t i = 0; i < pieces->nr; i++) {
		struct c2c_piece *piece = pieces->items[i];
		const struct data_source *source;

		if (i >= room) {
			rest.counted += piece->counted;
			c2c_add_stats(&rest.stats, &piece->stats);
			continue;
		}

		source = c2c_model__source(&page->report->model, piece->site);
		if (!source)
			return -ENOMEM;

		json__open(json, NULL, '{');
		json__text(json, "field", data_object__name(piece->object));
		json__text(json, "code", source->code);
		json__text(json, "function", source->shown->function);
		json__text(json, "srcline", source->shown->srcline);
		json__text(json, "dso", mem_site__dso(piece->site));
		c2c_page__refer_to_snippet(page, "snippet", piece->site);
		add_piece_counts(json, piece);
		json__close(json, '}');
	}

	if (pieces->nr > room) {
		json__open(json, NULL, '{');
		paragraph__addf(&page->text, "The other ");
		c2c_page__some(page, pieces->nr - room, pieces->nr, "row");
		c2c_page__say(page, "code");
		add_piece_counts(json, &rest);
		json__close(json, '}');
	}
	json__close(json, ']');
	return 0;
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
	size_t room = min_t(size_t, C2C_PAGE_ACCESSES / C2C_NR_SIDES / (nr ?: 1), MAX_PIECES);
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
