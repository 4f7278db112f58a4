/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The reports that are printed straight from the model: findings, groups, JSON, CSV and the
 * page. c2c_view__report() does all of it, unless c2c_view__is_table().
 */
#ifndef __PERF_BUILTIN_C2C_VIEW_H
#define __PERF_BUILTIN_C2C_VIEW_H

#include <stdbool.h>

#include "builtin/c2c/session.h"

struct option;

enum c2c_format {
	C2C_FORMAT_TEXT,
	C2C_FORMAT_JSON,
	C2C_FORMAT_CSV,
	C2C_FORMAT_HTML,
	C2C_FORMAT_PATCH,
	C2C_NR_FORMATS,
};

/**
 * struct c2c_view - The options that choose a view
 * @format: --format
 * @by: --group-by
 * @explain: --explain
 * @no_source: --no-source
 * @no_snippets: --no-snippets
 * @no_advice: of a line only the verdict is wanted, and no finding
 * @only_addresses: see struct c2c_model_options
 * @with_callers: call chains are kept even if no groups are made
 */
struct c2c_view {
	enum c2c_format		format;
	const struct c2c_group_by *by;
	bool			explain;
	bool			no_source;
	bool			no_snippets;
	bool			no_advice;
	bool			only_addresses;
	bool			with_callers;
};

int c2c_parse_format(const struct option *opt, const char *arg, int unset);
int c2c_parse_group_by(const struct option *opt, const char *arg, int unset);

#define C2C_VIEW_OPTIONS(view)								\
	OPT_CALLBACK(0, "group-by", &(view)->by,					\
		     "line|page|object|map|function|site|type",				\
		     "what to rank", c2c_parse_group_by),				\
	OPT_CALLBACK(0, "format", &(view)->format, "text|json|csv|html|patch",	\
		     "output format", c2c_parse_format)

/**
 * struct c2c_report - A recording and its model
 * @session: the recording
 * @model: its listed groups
 * @path: its file, or "-"
 * @no_snippets: no source text is wanted
 * @with_groups: as asked for
 */
struct c2c_report {
	struct c2c_session	session;
	struct c2c_model	model;
	const char		*path;
	bool			no_snippets;
	bool			with_groups;
};

/* Reads @path. Without @with_groups the model lists none. Returns NULL after a message. */
struct c2c_report *c2c_report__new(const char *path, const struct c2c_request *request,
				   const struct c2c_view *view, bool with_groups);
void c2c_report__delete(struct c2c_report *report);

/* In percent, of the mode's whole. */
double c2c_report__share(const struct c2c_report *report, u64 count);

static inline bool c2c_report__is_timer(const struct c2c_report *report)
{
	return mem_recording__is_timer(&report->session.rec);
}

static inline bool c2c_view__is_table(const struct c2c_view *view)
{
	return view->format == C2C_FORMAT_TEXT && view->by->is_line && !view->explain;
}

int c2c_view__report(const struct c2c_view *view, const char *path,
		     const struct c2c_request *request, bool totals_only);
/* Fails if anything that was printed to stdout was lost. */
int c2c_view__flush(void);

int c2c_report__print_heading(struct c2c_report *report);
int c2c_report__print_groups(struct c2c_report *report);
int c2c_report__print_findings(struct c2c_report *report);
int c2c_report__print_other_findings(struct c2c_report *report);
int c2c_report__print_json(struct c2c_report *report);
int c2c_report__print_csv(struct c2c_report *report);
int c2c_report__print_html(struct c2c_report *report);
int c2c_report__print_patch(struct c2c_report *report);

#endif /* __PERF_BUILTIN_C2C_VIEW_H */
