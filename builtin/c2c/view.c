// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/zalloc.h>
#include <subcmd/pager.h>

#include "builtin/c2c/conflicts.h"
#include "builtin/c2c/display.h"
#include "builtin/c2c/numa.h"
#include "builtin/c2c/view.h"
#include "builtin/mem/options.h"
#include "util/c2c/numa/pieces.h"
#include "util/debug.h"

/* Findings are for reading, so fewer than a table has rows. */
#define DEFAULT_FINDINGS 10

static const struct {
	const char *name;
	int (*print)(struct c2c_report *report);
} formats[C2C_NR_FORMATS] = {
	[C2C_FORMAT_TEXT]	= { "text", c2c_report__print_groups },
	[C2C_FORMAT_JSON]	= { "json", c2c_report__print_json },
	[C2C_FORMAT_CSV]	= { "csv",  c2c_report__print_csv },
	[C2C_FORMAT_HTML]	= { "html", c2c_report__print_html },
	[C2C_FORMAT_PATCH]	= { "patch", c2c_report__print_patch },
};

int c2c_parse_format(const struct option *opt, const char *arg, int unset)
{
	int row = unset ? 0 : choices__find(CHOICES("format", formats), arg);

	*(enum c2c_format *)opt->value = max(row, 0);
	return min(row, 0);
}

int c2c_parse_group_by(const struct option *opt, const char *arg, int unset)
{
	const char *names[C2C_MAX_GROUP_BYS];
	struct choices choices = { "grouping", names, .row_size = sizeof(*names) };
	int row;

	for (; c2c_group_bys[choices.nr]; choices.nr++)
		names[choices.nr] = c2c_group_bys[choices.nr]->name;

	row = unset ? 0 : choices__find(&choices, arg);
	*(const struct c2c_group_by **)opt->value = c2c_group_bys[max(row, 0)];
	return min(row, 0);
}

/* Unasked, the formats for programs have placements too, if there is anything to place. */
static void ask_for_placements(struct c2c_model_options *options, const struct c2c_view *view,
			       const struct c2c_session *session)
{
	bool misses = c2c_stats__load_miss(&session->log.totals);

	options->placements = view->by->has_placement &&
			      (view->explain || (misses && view->format != C2C_FORMAT_TEXT));
	if (view->by == &c2c_by_object && misses && !session->rec.heap.recorded &&
	    (view->explain || session->display->count == c2c_stats__rmt_dram))
		options->by = &c2c_by_piece;
}

static bool shows_findings(const struct c2c_view *view)
{
	if (view->format == C2C_FORMAT_JSON || view->format == C2C_FORMAT_HTML)
		return !view->no_advice;
	return !view->no_advice && (view->by->is_line || view->explain);
}

struct c2c_report *c2c_report__new(const char *path, const struct c2c_request *request,
				   const struct c2c_view *view, bool with_groups)
{
	struct c2c_report *report = zalloc(sizeof(*report));
	struct c2c_model_options options;
	struct c2c_session *session;

	if (!report) {
		pr_err("Not enough memory for the report\n");
		return NULL;
	}

	session = &report->session;
	if (c2c_session__open(session, path, request))
		goto fail;

	session->log.keep_callers = with_groups || view->with_callers;
	session->names.sources.no_lines = view->no_source;
	session->findings.fixes.sources.are_hidden = view->no_source || view->no_snippets;
	session->findings.no_placements = view->no_advice;
	if (c2c_session__read(session))
		goto fail;

	report->path = session->rec.data.path ?: "-";
	report->with_groups = with_groups;
	report->no_snippets = view->no_snippets;
	options = c2c_session__model(session, view->by);
	options.uses = view->format == C2C_FORMAT_HTML || view->explain;
	options.only_addresses = view->only_addresses;
	ask_for_placements(&options, view, session);
	if (!with_groups)
		options.limits.top = 0;
	if (!c2c_model__init(&report->model, &options) &&
	    !(with_groups && shows_findings(view) && c2c_session__find(session)))
		return report;

	pr_err("Not enough memory for the report\n");
fail:
	c2c_report__delete(report);
	return NULL;
}

void c2c_report__delete(struct c2c_report *report)
{
	if (!report)
		return;

	c2c_model__exit(&report->model);
	c2c_session__exit(&report->session);
	free(report);
}

double c2c_report__share(const struct c2c_report *report, u64 count)
{
	return c2c_percent(count, c2c_display__whole(report->session.display,
						     &report->session.log.totals));
}

int c2c_view__flush(void)
{
	/* Of an earlier failure, errno no longer has the reason. */
	if (fflush(stdout))
		pr_err("Cannot write the report: %m\n");
	else if (ferror(stdout))
		pr_err("Cannot write the report\n");
	else
		return 0;
	return -EIO;
}

int c2c_view__report(const struct c2c_view *view, const char *path,
		     const struct c2c_request *request, bool totals_only)
{
	bool findings = view->explain && view->format == C2C_FORMAT_TEXT;
	struct c2c_request own = *request;
	struct c2c_report *report;
	int err;

	if (findings && !own.top)
		own.top = DEFAULT_FINDINGS;
	own.for_placement = view->explain && view->by->has_placement;

	report = c2c_report__new(path, &own, view, !totals_only || view->format == C2C_FORMAT_TEXT);
	if (!report)
		return -1;

	/* Only now is the default mode known. */
	own = *request;
	own.display = report->session.display->name;
	if (!request->display && c2c_conflicts__check(view, &own, 0)) {
		c2c_report__delete(report);
		return -EINVAL;
	}

	if (view->format == C2C_FORMAT_TEXT)
		setup_pager();

	if (totals_only && view->format == C2C_FORMAT_TEXT)
		err = c2c_report__print_heading(report);
	else if (!findings)
		err = formats[view->format].print(report);
	else if (view->by->is_line)
		err = c2c_report__print_findings(report);
	else
		err = c2c_report__print_other_findings(report) ?:
		      c2c_report__print_placements(report);
	if (err)
		pr_err("Not enough memory for the report\n");
	err = err ?: c2c_view__flush() ?: mem_recording__conclude(&report->session.rec);

	if (!totals_only)
		c2c_session__conclude(&report->session, &report->model,
				      findings && view->by->is_line);
	c2c_report__delete(report);
	return err;
}
