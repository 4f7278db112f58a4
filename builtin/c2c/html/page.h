/* SPDX-License-Identifier: GPL-2.0 */
/*
 * --format html. page.c puts the style, the script and the data into the template. The data is
 * the JSON document, cut to size, to which the other files here add what only the page shows.
 * The script, in views/, draws that and decides nothing.
 */
#ifndef __PERF_BUILTIN_C2C_HTML_PAGE_H
#define __PERF_BUILTIN_C2C_HTML_PAGE_H

#include "builtin/c2c/export.h"
#include "util/id-pool.h"
#include "util/paragraph.h"
#include "util/string-ids.h"

struct c2c_code_row;
struct c2c_diff_report;
struct c2c_heat;
struct mem_site;

/* Hidden, since the assembler defines them in this program. */
#pragma GCC visibility push(hidden)
extern const char c2c_html_page[], c2c_html_style[], c2c_html_script[];
#pragma GCC visibility pop

/* For the whole page. With these it stays below 5 MB, however large the recording. */
#define C2C_PAGE_GROUPS		500
#define C2C_PAGE_ACCESSES	4000
#define C2C_PAGE_USES		80000
#define C2C_PAGE_FIELDS		16000
#define C2C_PAGE_THREADS	32000
#define C2C_PAGE_MEMBERS	2000
#define C2C_PAGE_SNIPPETS	300

/**
 * struct c2c_page - A page being written
 * @out: its data
 * @text: a sentence for that. Its error is the page's.
 * @dr: NULL for a single report
 * @side: the recording that is being written
 * @report: likewise
 * @shares: how many groups divide the limits
 * @heat: of all recordings
 * @snippets: those of this recording that the data refers to
 * @snippet_ids: their numbers, by file and line
 */
struct c2c_page {
	struct c2c_json		 out;
	struct paragraph	 text;
	struct c2c_diff_report	*dr;
	int			 side;
	struct c2c_report	*report;
	size_t			 shares;
	struct c2c_heat		*heat;
	struct id_pool		 snippets;
	struct string_ids	 snippet_ids;
};

/* Writes the sentence so far, or null if there is none, and starts anew. */
void c2c_page__say(struct c2c_page *page, const char *key);
/* Each adds to the sentence: "12,000"; "12,000 lines"; "50 of 12,000 lines", or that if all. */
void c2c_page__number(struct c2c_page *page, u64 n);
void c2c_page__things(struct c2c_page *page, u64 n, const char *thing);
void c2c_page__some(struct c2c_page *page, u64 n, u64 of, const char *thing);

void c2c_page__array(struct c2c_page *page, const char *key, const u64 *values, size_t nr);

/* Each of these writes members of the open object. Those with a result return 0 or -ENOMEM. */
void c2c_page__add_percent(struct c2c_page *page, u64 count);
void c2c_page__add_share(struct c2c_page *page, u64 count);
void c2c_page__add_unsearched(struct c2c_page *page, size_t nr, size_t of, const char *thing);
int c2c_page__add_headline(struct c2c_page *page);
int c2c_page__add_messages(struct c2c_page *page);
void c2c_page__add_layouts(struct c2c_page *page);
int c2c_page__extend_group(struct c2c_json *out, const struct c2c_group *group);
int c2c_page__add_code(struct c2c_page *page, const struct c2c_group *group);
void c2c_page__add_row_counts(struct c2c_page *page, const char *count_key,
			      const struct c2c_code_row *row);
void c2c_page__name_rest(struct c2c_page *page, const struct c2c_code_row *row);
void c2c_page__add_heat(struct c2c_page *page);
void c2c_page__add_heat_mark(struct c2c_page *page, const struct c2c_group *group);

/* The number of a site's snippet, or null. c2c_page__add_snippets() writes them, last. */
void c2c_page__refer_to_snippet(struct c2c_page *page, const char *key,
				const struct mem_site *site);
void c2c_page__add_snippets(struct c2c_page *page);

/* The rows of a diff, and then what each is made of in the recording that is being written. */
int c2c_page__add_changes(struct c2c_page *page);
int c2c_page__add_breakdowns(struct c2c_page *page);

#endif /* __PERF_BUILTIN_C2C_HTML_PAGE_H */
