// SPDX-License-Identifier: GPL-2.0
/*
 * --format html: the page in html/, with its style, its script and the data put in.
 * The data is the JSON document, cut to size, with what only the pictures need.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "c2c-compare.h"
#include "c2c-display.h"
#include "c2c-export.h"
#include "c2c-html.h"
#include "c2c-view.h"
#include "util/c2c-overview.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mem-timer.h"
#include "util/session.h"

#define EMBED(name, file)						\
	asm(".pushsection .rodata\n"					\
	    #name ": .incbin \"builtin/html/" file "\"\n"		\
	    ".byte 0\n"							\
	    ".popsection")

EMBED(c2c_html_page, "report.html");
EMBED(c2c_html_style, "report.css");
EMBED(c2c_html_script, "report.js");

/* For the whole page. With these it stays below 5 MB, however large the recording. */
#define MAX_GROUPS	500
#define MAX_ACCESSES	4000
#define MAX_USES	80000
#define MAX_FIELDS	16000
#define MAX_THREADS	32000
#define MAX_TIDS	8

struct page {
	struct c2c_json		 out;
	struct c2c_comparison	*cmp;	/* NULL for a single report */
	int			 side;
	size_t			 shares;	/* how many groups divide those limits */
};

static void add_fields(struct json *json, const struct c2c_group *group, size_t room)
{
	struct c2c_access *access;
	int item = -1;

	json__open(json, "fields", '[');
	id_pool__for_each(&group->accesses, access) {
		if (access->item <= item || !access->field || !room)
			continue;

		item = access->item;
		room--;
		json__open(json, NULL, '[');
		json__u64(json, NULL, item);
		json__u64(json, NULL, access->size);
		json__text(json, NULL, access->field);
		json__close(json, ']');
	}
	json__close(json, ']');
}

static void add_line_picture(struct page *page, const struct c2c_group *group)
{
	size_t nr_threads = min(group->threads.nr, MAX_THREADS / page->shares);
	size_t room = MAX_USES / page->shares;
	struct json *json = &page->out.json;
	struct c2c_use *use;

	add_fields(json, group, MAX_FIELDS / page->shares);

	json__open(json, "threads", '[');
	for (size_t i = 0; i < nr_threads; i++) {
		const struct c2c_thread *thread = group->threads.items[i];

		json__open(json, NULL, '[');
		json__index(json, NULL, thread->task->tid);
		json__text(json, NULL, thread->task->comm);
		json__close(json, ']');
	}
	json__close(json, ']');

	json__open(json, "uses", '[');
	id_pool__for_each(&group->uses, use) {
		const u64 row[] = {
			use->thread, use->item, use->loads, use->hitms, use->stores, use->updates,
		};

		if (use->thread >= nr_threads || !room)
			continue;

		room--;
		json__open(json, NULL, '[');
		for (size_t i = 0; i < ARRAY_SIZE(row); i++)
			json__u64(json, NULL, row[i]);
		json__close(json, ']');
	}
	json__close(json, ']');
	json__u64(json, "nr_uses", group->uses.nr);
}

static void extend_group(struct c2c_json *out, const struct c2c_group *group)
{
	struct page *page = container_of(out, struct page, out);
	struct c2c_diff_group *compared;

	json__u64(&out->json, "nr_accesses", group->accesses.nr);
	if (group->uses.nr)
		add_line_picture(page, group);

	if (page->cmp) {
		compared = c2c_diff__group_of(&page->cmp->diff, page->side, &group->first_counted);
		json__index(&out->json, "compared", compared ? (s64)compared->position : -1);
	}
}

static void add_array(struct json *json, const char *key, const u64 *values, size_t nr)
{
	json__open(json, key, '[');
	for (size_t i = 0; i < nr; i++)
		json__u64(json, NULL, values[i]);
	json__close(json, ']');
}

static void add_places(struct json *json, const struct c2c_overview *overview)
{
	json__open(json, "places", '{');
	for (int place = 0; place < MEM_PLACE_NR; place++) {
		json__open(json, mem_place_names[place], '{');
		json__real(json, "latency_sum", overview->latency[place]);
		add_array(json, "histogram", overview->histogram[place], C2C_LATENCY_BUCKETS);
		json__close(json, '}');
	}
	json__close(json, '}');
}

static void add_bands(struct json *json, struct c2c_overview *overview)
{
	json__u64(json, "duration", overview->duration);
	json__open(json, "bands", '[');
	for (int i = 0; i < overview->nr_bands; i++) {
		struct c2c_heat_band *band = &overview->bands[i];

		json__open(json, NULL, '{');
		json__text(json, "name", data_object__name(band->mapping));
		json__u64(json, "samples", band->samples);
		json__address(json, "low", band->low);
		json__address(json, "high", band->high);
		json__u64(json, "columns", C2C_HEAT_COLUMNS);
		add_array(json, "all", band->all, ARRAY_SIZE(band->all));
		add_array(json, "counted", band->counted, ARRAY_SIZE(band->counted));
		json__close(json, '}');
	}
	json__close(json, ']');
}

static int add_overview(struct json *json, struct c2c_model *model)
{
	struct c2c_overview *overview = c2c_overview__new(model);
	struct u64_slot *slot;

	if (!overview)
		return -ENOMEM;

	add_places(json, overview);
	add_bands(json, overview);

	json__open(json, "node_pairs", '[');
	u64_table__for_each(&overview->node_pairs, slot)
		add_array(json, NULL, (u64[]) { slot->key >> 32, (u32)slot->key, slot->value }, 3);
	json__close(json, ']');

	c2c_overview__delete(overview);
	return 0;
}

static int add_report(struct page *page, struct c2c_report *report)
{
	struct perf_session *session = report->session.log.rec.session;
	struct json *json = &page->out.json;
	size_t sides = page->cmp ? C2C_NR_SIDES : 1;
	struct evsel *evsel;
	int err;

	page->out.max_groups = MAX_GROUPS / sides;
	page->shares = sides * (min(report->model.ranking.nr, page->out.max_groups) ?: 1);
	page->out.max_accesses = min_t(size_t, MAX_ACCESSES / page->shares, 100);

	json__open(json, NULL, '{');
	json__text(json, "file", report->path);
	json__text(json, "title", report->session.display->title);
	json__text(json, "whole_title", c2c_display__whole_title(report->session.display));
	json__text(json, "cpu", perf_session__env(session)->cpu_desc);
	json__u64(json, "nr_groups", report->model.ranking.nr);
	json__open(json, "events", '[');
	evlist__for_each_entry(session->evlist, evsel)
		json__text(json, NULL, evsel__name(evsel));
	json__close(json, ']');

	json__open(json, "cause_names", '{');
	for (int cause = 0; cause < MEM_NR_CAUSES; cause++)
		json__text(json, mem_cause_names[cause].key, mem_cause_names[cause].text);
	json__close(json, '}');
	err = c2c_json__report(&page->out, report) ?: add_overview(json, &report->model);
	json__close(json, '}');
	return err;
}

/* Prints the template up to @marker, and returns the rest of it. */
static const char *print_until(const char *template, const char *marker)
{
	const char *at = strstr(template, marker);

	fwrite(template, 1, at - template, stdout);
	return at + strlen(marker);
}

static int print_page(struct c2c_report **reports, struct c2c_comparison *cmp)
{
	struct page page = { .cmp = cmp };
	struct json *json = &page.out.json;
	const char *rest = c2c_html_page;
	int err = 0;

	c2c_json__init(&page.out);
	page.out.max_groups = MAX_GROUPS;
	page.out.max_tids = MAX_TIDS;
	page.out.skip_zeroes = true;
	page.out.extend = extend_group;

	rest = print_until(rest, "@STYLE@");
	fputs(c2c_html_style, stdout);
	rest = print_until(rest, "@DATA@");

	json__open(json, NULL, '{');
	if (cmp) {
		json__open(json, "diff", '{');
		c2c_json__comparison(&page.out, cmp);
		json__close(json, '}');
	}
	json__open(json, "reports", '[');
	for (; !err && page.side < (cmp ? C2C_NR_SIDES : 1); page.side++)
		err = add_report(&page, reports[page.side]);
	json__close(json, ']');
	json__close(json, '}');

	rest = print_until(rest, "@SCRIPT@");
	fputs(c2c_html_script, stdout);
	fputs(rest, stdout);
	return err;
}

int c2c_report__print_html(struct c2c_report *report)
{
	return print_page(&report, NULL);
}

int c2c_comparison__print_html(struct c2c_comparison *cmp)
{
	return print_page(cmp->reports, cmp);
}
