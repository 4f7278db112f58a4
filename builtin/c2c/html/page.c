// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "builtin/c2c/diff/command.h"
#include "builtin/c2c/display.h"
#include "builtin/c2c/html/page.h"
#include "builtin/c2c/view.h"
#include "util/c2c/overview/heat.h"
#include "util/c2c/overview/places.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mem/timer.h"
#include "util/session.h"

#define TEXT_OF(file)	".incbin \"builtin/c2c/html/" file "\"\n"
#define VIEW(name)	TEXT_OF("views/" name ".js")
#define EMBED(name, texts) \
	asm(".pushsection .rodata\n" #name ":\n" texts ".byte 0\n.popsection")

EMBED(c2c_html_page, TEXT_OF("report.html"));
EMBED(c2c_html_style, TEXT_OF("report.css"));
EMBED(c2c_html_script, VIEW("parts") VIEW("list") VIEW("line") VIEW("code") VIEW("layout")
		       VIEW("nodes") VIEW("places") VIEW("heat") VIEW("report") VIEW("diff")
		       VIEW("start"));

#define MAX_TIDS	8

void c2c_page__array(struct c2c_page *page, const char *key, const u64 *values, size_t nr)
{
	struct json *json = &page->out.json;

	json__open(json, key, '[');
	for (size_t i = 0; i < nr; i++)
		json__u64(json, NULL, values[i]);
	json__close(json, ']');
}

static void add_node_pairs(struct c2c_page *page, const struct u64_table *pairs)
{
	u64 all = 0, remote = 0;
	struct u64_slot *slot;

	json__open(&page->out.json, "node_pairs", '[');
	u64_table__for_each(pairs, slot) {
		const u64 row[] = { slot->key >> 32, (u32)slot->key, slot->value };

		all += slot->value;
		remote += row[0] == row[1] ? 0 : slot->value;
		c2c_page__array(page, NULL, row, ARRAY_SIZE(row));
	}
	json__close(&page->out.json, ']');
	json__u64(&page->out.json, "node_samples", all);

	if (all) {
		paragraph__addf(&page->text, "%.1f%% of the ", c2c_percent(remote, all));
		c2c_page__things(page, all, "sample");
		paragraph__addf(&page->text, " whose nodes are known touch another node's memory.");
	} else {
		paragraph__addf(&page->text, "The recording lacks CPUs, physical addresses or a");
		paragraph__addf(&page->text, " map of its memory. perf c2c record takes them.");
	}
	c2c_page__say(page, "nodes_note");
}

static int add_places(struct c2c_page *page)
{
	struct json *json = &page->out.json;
	struct c2c_places places;
	int err = c2c_places__init(&places, &page->report->model);

	json__open(json, "places", '{');
	for (int place = 0; place < MEM_PLACE_NR; place++) {
		const u64 *histogram = places.histogram[place];
		u64 timed = 0;

		for (int bucket = 1; bucket < C2C_LATENCY_BUCKETS; bucket++)
			timed += histogram[bucket];

		json__open(json, mem_place_names[place], '{');
		json__real(json, "mean_latency", timed ? places.latency[place] / timed : -1);
		c2c_page__array(page, "histogram", histogram, C2C_LATENCY_BUCKETS);
		json__close(json, '}');
	}
	json__close(json, '}');

	add_node_pairs(page, &places.node_pairs);
	c2c_places__exit(&places);
	return err;
}

static int add_report(struct c2c_page *page, struct c2c_report *report, size_t sides)
{
	struct perf_session *session = report->session.rec.session;
	struct json *json = &page->out.json;
	struct evsel *evsel;
	int err;

	page->report = report;
	page->shares = sides * (min(report->model.ranking.nr, page->out.max_groups) ?: 1);
	page->out.max_threads = C2C_PAGE_THREADS / page->shares;
	page->out.max_accesses = min_t(size_t, C2C_PAGE_ACCESSES / page->shares, 100);

	json__open(json, NULL, '{');
	json__text(json, "file", report->path);
	json__text(json, "title", report->session.display->title);
	json__text(json, "whole_title", c2c_display__whole_title(report->session.display));
	json__text(json, "cpu", perf_session__env(session)->cpu_desc);
	json__u64(json, "duration", mem_log__duration(report->model.log));
	json__open(json, "events", '[');
	evlist__for_each_entry(session->evlist, evsel) {
		if (!evsel__is_dummy_event(evsel))
			json__text(json, NULL, evsel__name(evsel));
	}
	json__close(json, ']');

	json__open(json, "cause_names", '{');
	for (int cause = 0; cause < MEM_NR_CAUSES; cause++)
		json__text(json, mem_cause_names[cause].key, mem_cause_names[cause].text);
	json__close(json, '}');

	c2c_page__add_layouts(page);
	err = c2c_json__report(&page->out, report) ?: add_places(page);
	err = err ?: c2c_page__add_headline(page) ?: c2c_page__add_messages(page);
	err = err ?: page->dr ? c2c_page__add_breakdowns(page) : 0;
	c2c_page__add_snippets(page);
	json__close(json, '}');
	return err;
}

static int add_data(struct c2c_page *page, struct c2c_report **reports, int sides)
{
	struct c2c_model *models[] = { &reports[0]->model, &reports[sides - 1]->model };
	struct json *json = &page->out.json;
	int err = 0;

	page->heat = c2c_heat__new(models, sides);
	if (!page->heat)
		return -ENOMEM;

	json__open(json, NULL, '{');
	err = page->dr ? c2c_page__add_changes(page) : 0;
	json__open(json, "reports", '[');
	for (; !err && page->side < sides; page->side++)
		err = add_report(page, reports[page->side], sides);
	json__close(json, ']');
	c2c_page__add_heat(page);
	json__close(json, '}');

	c2c_heat__delete(page->heat);
	return err;
}

/* Prints the template up to @marker, and returns the rest of it. */
static const char *print_until(const char *template, const char *marker)
{
	const char *at = strstr(template, marker);

	fwrite(template, 1, at - template, stdout);
	return at + strlen(marker);
}

static int print_page(struct c2c_report **reports, struct c2c_diff_report *dr)
{
	struct c2c_page page = { .dr = dr };
	const char *rest = c2c_html_page;
	int sides = dr ? C2C_NR_SIDES : 1;
	int err;

	c2c_json__init(&page.out);
	page.out.max_groups = C2C_PAGE_GROUPS / sides;
	page.out.max_tids = MAX_TIDS;
	page.out.skip_zeroes = true;
	page.out.skip_layouts = true;
	page.out.extend = c2c_page__extend_group;

	rest = print_until(rest, "@STYLE@");
	fputs(c2c_html_style, stdout);
	rest = print_until(rest, "@DATA@");
	err = add_data(&page, reports, sides);
	rest = print_until(rest, "@SCRIPT@");
	fputs(c2c_html_script, stdout);
	fputs(rest, stdout);
	return paragraph__exit(&page.text) ?: err;
}

int c2c_report__print_html(struct c2c_report *report)
{
	return print_page(&report, NULL);
}

int c2c_diff_report__print_html(struct c2c_diff_report *dr)
{
	return print_page(dr->reports, dr);
}
