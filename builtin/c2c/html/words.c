// SPDX-License-Identifier: GPL-2.0
/* What a page says of a whole recording: its headline, what its lists cover, and its faults. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "builtin/c2c/display.h"
#include "builtin/c2c/html/page.h"
#include "builtin/c2c/text.h"
#include "builtin/c2c/view.h"
#include "util/c2c/advice/sharing.h"
#include "util/c2c/overview/spread.h"
#include "util/mem/timer.h"
#include "util/session.h"

#define MAX_HOLDERS 10

void c2c_page__say(struct c2c_page *page, const char *key)
{
	json__text(&page->out.json, key, page->text.text.len ? page->text.text.buf : NULL);
	page->text.text.len = 0;
}

void c2c_page__number(struct c2c_page *page, u64 n)
{
	if (n >= 1000)
		c2c_page__number(page, n / 1000);
	paragraph__addf(&page->text, n >= 1000 ? ",%03d" : "%d", (int)(n % 1000));
}

void c2c_page__things(struct c2c_page *page, u64 n, const char *thing)
{
	c2c_page__number(page, n);
	paragraph__addf(&page->text, " %s%s", thing, plural(n));
}

void c2c_page__some(struct c2c_page *page, u64 n, u64 of, const char *thing)
{
	if (n < of) {
		c2c_page__number(page, n);
		paragraph__addf(&page->text, " of ");
	}
	c2c_page__things(page, of, thing);
}

void c2c_page__share(struct c2c_page *page, u64 count)
{
	paragraph__addf(&page->text, "%.1f%% of %s", c2c_report__share(page->report, count),
			c2c_display__whole_title(page->report->session.display));
}

void c2c_page__add_percent(struct c2c_page *page, u64 count)
{
	paragraph__addf(&page->text, "%.1f%%", c2c_report__share(page->report, count));
	c2c_page__say(page, "share");
}

static void add_holder_name(struct c2c_page *page, const struct c2c_holder *holder)
{
	if (holder->object->kind == DATA_ALLOCATION && holder->group && holder->group->type)
		paragraph__addf(&page->text, "%s in ", holder->group->type);
	paragraph__addf(&page->text, "%s", data_object__name(holder->object) ?: C2C_UNNAMED);
}

static void add_headline(struct c2c_page *page, const struct c2c_spread *spread)
{
	const struct c2c_model *model = &page->report->model;
	const struct c2c_group_by *by = model->grouping.by;
	const struct c2c_holder *lead = spread->lead;
	const struct c2c_group *top = model->groups;
	struct paragraph *p = &page->text;

	/* One line of an array says little, so a finding that has many speaks for them. */
	if (by->is_line && model->ranking.nr && top->line->collision &&
	    top->line->collision->is_everywhere) {
		const struct c2c_collision *collision = top->line->collision;

		paragraph__addf(p, "%s has ", collision->lines->subject->name);
		c2c_page__share(page, model->count(&collision->stats));
		paragraph__addf(p, ": %s", c2c_sharing__title(collision->sharing));
	} else if (lead) {
		add_holder_name(page, lead);
		paragraph__addf(p, " has ");
		c2c_page__share(page, lead->count);
		if (spread->sharing)
			paragraph__addf(p, ": %s", c2c_sharing__title(spread->sharing));
	} else if (model->ranking.nr && top->tally.count) {
		if (by->block_size)
			paragraph__addf(p, "One %s, %s, has ", by->name, top->label);
		else
			paragraph__addf(p, "%s has ", top->label);
		c2c_page__share(page, top->tally.count);
		if (by->is_line)
			paragraph__addf(p, ": %s", c2c_sharing__title(top->line->sharing));
	} else {
		paragraph__addf(p, "Nothing to list by %s", page->report->session.display->title);
	}
	c2c_page__say(page, "headline");
}

static void add_coverage(struct c2c_page *page, const char *key, size_t nr, size_t of,
			 const char *thing, u64 count)
{
	c2c_page__some(page, nr, of, thing);
	paragraph__addf(&page->text, ", with ");
	c2c_page__share(page, count);
	c2c_page__say(page, key);
}

static void add_holders(struct c2c_page *page, const struct c2c_spread *spread)
{
	size_t nr = min_t(size_t, spread->holders.nr, MAX_HOLDERS);
	struct json *json = &page->out.json;
	u64 count = 0;

	/* They would only repeat the list. */
	if (nr == 1 && spread->nr_groups == 1 && page->report->model.ranking.nr)
		nr = 0;

	json__open(json, "holders", '[');
	for (size_t i = 0; i < nr; i++) {
		const struct c2c_holder *holder = spread->holders.items[i];

		count += holder->count;
		json__open(json, NULL, '{');
		add_holder_name(page, holder);
		c2c_page__say(page, "name");
		json__index(json, "size", holder->object->size ?: (u64)-1);
		json__u64(json, "count", holder->count);
		json__u64(json, "listed", holder->listed);
		c2c_page__add_percent(page, holder->count);
		json__close(json, '}');
	}
	json__close(json, ']');
	add_coverage(page, "holders_coverage", nr, spread->holders.nr, "object", count);
	json__bool(json, "is_thin", spread->is_thin);
}

int c2c_page__add_headline(struct c2c_page *page)
{
	struct c2c_model *model = &page->report->model;
	size_t nr = min(model->ranking.nr, page->out.max_groups);
	struct c2c_spread spread;
	u64 count = 0;
	int err;

	if (page->dr)
		return 0;

	for (size_t i = 0; i < nr; i++)
		count += model->groups[i].tally.count;

	err = c2c_spread__init(&spread, model);
	if (!err) {
		add_headline(page, &spread);
		add_coverage(page, "coverage", nr, spread.nr_groups, model->grouping.by->name,
			     count);
		add_holders(page, &spread);
	}
	c2c_spread__exit(&spread);
	return err;
}

/* Adds a line, and the indented ones that it was wrapped into. Returns what follows. */
static const char *unwrap(struct paragraph *p, const char *text)
{
	do {
		int len = strcspn(text, "\n");

		paragraph__addf(p, "%.*s", len, text);
		text += len + !!text[len];
		while (text[0] == ' ' && text[1] == ' ')
			text++;
	} while (*text == ' ');
	return text;
}

/* These two come with most recordings, and cast no doubt on the rest. */
static bool is_aside(struct c2c_report *report, const struct strbuf *text)
{
	struct paragraph causes = { .err = 0 }, names = { .err = 0 };
	bool found;

	if (c2c_report__is_timer(report))
		mem_timer__describe_causes(&report->session.rec, &causes);
	c2c_session__describe_names(&report->session, &report->model, &names);

	found = (causes.text.len && !strcmp(causes.text.buf, text->buf)) ||
		(names.text.len && !strcmp(names.text.buf, text->buf));
	paragraph__exit(&causes);
	paragraph__exit(&names);
	return found;
}

/* From the functions that print them on stderr, so that the page cannot lack one. */
int c2c_page__add_messages(struct c2c_page *page)
{
	struct c2c_report *report = page->report;
	struct json *json = &page->out.json;
	char *all = NULL;
	size_t size;
	FILE *fp = open_memstream(&all, &size);
	int err;

	if (!fp)
		return -ENOMEM;

	if (report->transcript)
		fprintf(fp, "%s\n", report->transcript);
	mem_recording__advise(&report->session.rec, fp);
	if (!page->dr && report->with_groups)
		c2c_session__advise(&report->session, &report->model, fp);
	err = fclose(fp) || !all ? -ENOMEM : 0;

	json__open(json, "messages", '[');
	for (const char *rest = all; !err && *rest; err = page->text.err) {
		rest = unwrap(&page->text, rest);
		if (!page->text.text.len)
			continue;

		json__open(json, NULL, '{');
		json__bool(json, "is_aside", is_aside(report, &page->text.text));
		c2c_page__say(page, "text");
		json__close(json, '}');
	}
	json__close(json, ']');
	free(all);
	return err;
}
