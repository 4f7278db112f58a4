// SPDX-License-Identifier: GPL-2.0
/* What a page says of a whole recording: its headline, what its lists cover, and its faults. */
#include <inttypes.h>
#include <math.h>

#include "builtin/c2c/display.h"
#include "builtin/c2c/html/page.h"
#include "builtin/c2c/text.h"
#include "builtin/c2c/view.h"
#include "util/c2c/advice/sharing.h"
#include "util/c2c/overview/spread.h"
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

/*
 * The timer's shared mode counts only the shared accesses, but takes their share of all CPU time.
 * To say that something "has" that share would understate its time.
 */
static bool counts_a_part(const struct c2c_page *page)
{
	return page->report->session.display->whole;
}

/* "12.5% of Total HITMs" */
static void add_share(struct c2c_page *page, u64 count)
{
	paragraph__addf(&page->text, "%.1f%% of %s", c2c_report__share(page->report, count),
			c2c_display__whole_title(page->report->session.display));
}

void c2c_page__add_share(struct c2c_page *page, u64 count)
{
	if (counts_a_part(page))
		paragraph__addf(&page->text, "its shared accesses take ");
	add_share(page, count);
	c2c_page__say(page, "share_in_words");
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

/* Follows the name of what the headline is about. */
static void add_claim(struct c2c_page *page, u64 count)
{
	paragraph__addf(&page->text, counts_a_part(page) ? " take " : " has ");
	add_share(page, count);
}

/* The lower end of Wilson's 95% interval for a share of @part in @whole samples. */
static double lowest_share(double part, double whole)
{
	const double z = 1.96;

	return (part + z * z / 2 - z * sqrt(part * (whole - part) / whole + z * z / 4)) /
	       (whole + z * z);
}

/* A share is in doubt if chance alone could have made it half as large again as it really is. */
static void describe_doubt(struct paragraph *p, u64 part, u64 whole)
{
	if (!part || part > whole || 1.5 * lowest_share(part, whole) >= (double)part / whole)
		return;

	paragraph__addf(p, "That share rests on only %" PRIu64 " of %" PRIu64 " sample%s,", part,
			whole, plural(whole));
	paragraph__addf(p, " so it may be far off. Record a longer run.");
}

static void add_headline(struct c2c_page *page, const struct c2c_spread *spread)
{
	const struct c2c_model *model = &page->report->model;
	const struct c2c_display *display = page->report->session.display;
	const struct c2c_group_by *by = model->grouping.by;
	const struct c2c_holder *lead = spread->lead;
	const struct c2c_group *top = model->groups;
	const struct id_pool *findings = &page->report->session.findings.all;
	const struct c2c_finding *first = findings->nr ? findings->items[0] : NULL;
	const char *opening = counts_a_part(page) ? "Shared accesses to " : "";
	u64 samples = counts_a_part(page) ? model->log->totals.nr_entries : spread->samples;
	struct paragraph *p = &page->text, unjudged = { .err = 0 };

	/* One line of an array says little, so a finding that has many speaks for them. */
	if (by->is_line && first && first->miss) {
		paragraph__addf(p, "%s has %.1f%% of %s: %s", first->name, first->percent,
				c2c_text__whole(model->log), first->title);
	} else if (by->is_line && model->ranking.nr && top->line->collision &&
	    top->line->collision->is_everywhere) {
		const struct c2c_collision *collision = top->line->collision;

		paragraph__addf(p, "%s%s", opening, collision->lines->subject->name);
		add_claim(page, model->count(&collision->stats));
		paragraph__addf(p, ": %s", c2c_sharing__title(collision->sharing));
	} else if (lead) {
		paragraph__addf(p, "%s", opening);
		add_holder_name(page, lead);
		add_claim(page, lead->count);
		describe_doubt(&unjudged, lead->samples, samples);
		if (spread->sharing)
			paragraph__addf(p, ": %s", c2c_sharing__title(spread->sharing));
	} else if (model->ranking.nr && top->tally.count) {
		if (by->block_size)
			paragraph__addf(p, "%s%s %s, %s,", opening, *opening ? "one" : "One",
					by->name, top->label);
		else if (*opening && !by->object)
			paragraph__addf(p, "Shared accesses in %s", top->label);
		else
			paragraph__addf(p, "%s%s", opening, top->label);
		add_claim(page, top->tally.count);
		describe_doubt(&unjudged, spread->top_samples, samples);
		if (by->is_line)
			paragraph__addf(p, ": %s", c2c_sharing__title(top->line->sharing));
	} else {
		paragraph__addf(p, "Nothing to list by %s", display->title);
	}

	if (display->needs_shared || display->needs_snoop)
		c2c_session__describe_unjudged(&page->report->session, false, &unjudged);
	if (!first)
		c2c_session__describe_unjudged_misses(&page->report->session, false, &unjudged);
	if (unjudged.text.len)
		paragraph__addf(p, ".");
	paragraph__append(p, &unjudged);
	paragraph__exit(&unjudged);
	c2c_page__say(page, "headline");
}

static void add_coverage(struct c2c_page *page, const char *key, size_t nr, size_t of,
			 const char *thing, u64 count)
{
	c2c_page__some(page, nr, of, thing);
	paragraph__addf(&page->text,
			counts_a_part(page) ? ", whose shared accesses take " : ", with ");
	add_share(page, count);
	c2c_page__say(page, key);
}

void c2c_page__add_unsearched(struct c2c_page *page, size_t nr, size_t of, const char *thing)
{
	if (nr < of) {
		paragraph__addf(&page->text, "The search leaves out the ");
		c2c_page__things(page, of - nr, thing);
		paragraph__addf(&page->text, " that the page does not list. %s",
				nr < page->out.max_groups ? "--show-all lists more." :
				"--show-all --format json lists all.");
	}
	c2c_page__say(page, "unsearched");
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
		c2c_page__add_unsearched(page, nr, spread.nr_groups, model->grouping.by->name);
		add_holders(page, &spread);
	}
	c2c_spread__exit(&spread);
	return err;
}

static void add_message(struct c2c_page *page, bool is_aside)
{
	json__open(&page->out.json, NULL, '{');
	json__bool(&page->out.json, "is_aside", is_aside);
	c2c_page__say(page, "text");
	json__close(&page->out.json, '}');
}

static void add_gaps(struct c2c_page *page, enum mem_told told)
{
	const struct mem_gaps *gaps = &page->report->session.rec.gaps;
	struct mem_gap *gap;

	id_pool__for_each(&gaps->all, gap) {
		if (gap->kind->told == told && !gap->is_told) {
			mem_gap__tell(gap, gaps, &page->text);
			add_message(page, gap->kind->flags & MEM_GAP_ASIDE);
		}
	}
}

/* The reader of a page does not see stderr, so it has the same gaps, in the same order. */
int c2c_page__add_messages(struct c2c_page *page)
{
	struct c2c_report *report = page->report;
	int err = c2c_session__find_name_gaps(&report->session, &report->model);

	json__open(&page->out.json, "messages", '[');
	add_gaps(page, MEM_TOLD_BY_PERF);
	add_gaps(page, MEM_TOLD_AT_END);
	if (!page->dr && report->with_groups) {
		add_gaps(page, MEM_TOLD_WITH_LIST);
		c2c_session__describe_empty(&report->session, &report->model, &page->text);
		if (page->text.text.len)
			add_message(page, /*is_aside=*/false);
	}
	if (report->with_groups)
		add_gaps(page, MEM_TOLD_WITH_NAMES);
	json__close(&page->out.json, ']');
	mem_gaps__forget(&report->session.rec.gaps);
	return err ?: page->text.err;
}
