// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/zalloc.h>
#include <subcmd/pager.h>

#include "c2c-display.h"
#include "c2c-view.h"
#include "mem-options.h"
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
};

int c2c_parse_format(const struct option *opt, const char *arg, int unset)
{
	int row = unset ? 0 : choices__find(CHOICES("format", formats), arg);

	*(enum c2c_format *)opt->value = max(row, 0);
	return min(row, 0);
}

int c2c_parse_group_by(const struct option *opt, const char *arg, int unset)
{
	int row = unset ? 0 : choices__find(CHOICES("grouping", c2c_group_by_names), arg);

	*(enum c2c_group_by *)opt->value = max(row, 0);
	return min(row, 0);
}

struct c2c_report *c2c_report__new(const char *path, const struct c2c_request *request,
				   enum c2c_group_by by, bool with_groups)
{
	struct c2c_report *report = zalloc(sizeof(*report));
	struct c2c_session *session;

	if (!report) {
		pr_err("Not enough memory for the report\n");
		return NULL;
	}

	session = &report->session;
	if (c2c_session__open(session, path, request) || c2c_session__read(session))
		goto fail;

	report->path = session->log.rec.data.path ?: "-";
	if (!with_groups)
		session->limits.top = 0;
	if (!c2c_model__init(&report->model, &session->log, &session->lines, by,
			     session->display->count, &session->limits))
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
	bool findings = view->explain && view->format == C2C_FORMAT_TEXT && view->by == C2C_BY_LINE;
	struct c2c_request own = *request;
	struct c2c_report *report;
	int err;

	if (findings && !own.top)
		own.top = DEFAULT_FINDINGS;

	report = c2c_report__new(path, &own, view->by, !totals_only);
	if (!report)
		return -1;

	report->model.no_source = view->no_source;
	if (view->format == C2C_FORMAT_TEXT)
		setup_pager();

	err = findings ? c2c_report__print_findings(report) : formats[view->format].print(report);
	if (err)
		pr_err("Not enough memory for the report\n");
	err = err ?: c2c_view__flush() ?: mem_recording__conclude(&report->session.log.rec);

	if (!totals_only)
		c2c_session__advise(&report->session, !report->model.ranking.nr);
	c2c_report__delete(report);
	return err;
}
