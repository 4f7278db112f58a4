// SPDX-License-Identifier: GPL-2.0
/* perf c2c diff: its options and exit status. */
#include <stdlib.h>
#include <string.h>
#include <subcmd/pager.h>

#include "builtin/c2c/conflicts.h"
#include "builtin/c2c/coverage.h"
#include "builtin/c2c/diff/command.h"
#include "builtin/c2c/display.h"
#include "builtin/c2c/view.h"
#include "builtin/mem/options.h"
#include "util/debug.h"
#include "util/paragraph.h"
#include "util/sort.h"

#define DEFAULT_TOP	50

#define EXIT_REGRESSED	1
#define EXIT_TROUBLE	2

const char * const c2c_side_names[C2C_NR_SIDES] = { "before", "after" };

/* Markdown is the diff's own, and takes the options that text does. */
static const struct format {
	const char	*name;
	enum c2c_format	 like;
	int		(*print)(struct c2c_diff_report *dr);
} formats[] = {
	{ "text",	C2C_FORMAT_TEXT,	c2c_diff_report__print_text },
	{ "json",	C2C_FORMAT_JSON,	c2c_diff_report__print_json },
	{ "csv",	C2C_FORMAT_CSV,		c2c_diff_report__print_csv },
	{ "html",	C2C_FORMAT_HTML,	c2c_diff_report__print_html },
	{ "markdown",	C2C_FORMAT_TEXT,	c2c_diff_report__print_markdown },
};

static int parse_format(const struct option *opt, const char *arg, int unset)
{
	int row = unset ? 0 : choices__find(CHOICES("format", formats), arg);

	*(const struct format **)opt->value = &formats[max(row, 0)];
	return min(row, 0);
}

static int read_both(struct c2c_diff_report *dr, const char **paths, struct c2c_request *request,
		     struct c2c_view *view)
{
	/* Only the page shows each recording's own groups. */
	bool is_page = view->format == C2C_FORMAT_HTML;

	view->only_addresses = true;
	if (!is_page) {
		request->top = C2C_JUDGED_LINES;
		request->show_all = false;
		view->no_advice = true;
	} else if (request->top) {
		request->top = max_t(unsigned int, request->top, C2C_JUDGED_LINES);
	}

	for (int side = 0; side < C2C_NR_SIDES; side++) {
		struct c2c_report *report;

		report = c2c_report__new(paths[side], request, view, is_page || view->by->is_line);
		if (!report)
			return -1;

		dr->reports[side] = report;
		request->display = report->session.display->name;
		request->like = &report->session.rec;
	}
	return 0;
}

static int make_diff(struct c2c_diff_report *dr, const struct c2c_request *request,
		     double tolerance)
{
	const struct c2c_display *display = dr->reports[0]->session.display;
	struct c2c_diff_options options = {
		.models		= { &dr->reports[0]->model, &dr->reports[1]->model },
		.tolerance	= tolerance,
		.is_contention	= display->needs_snoop || display->needs_shared,
		.by_overlap	= display->needs_shared,
	};
	int err = c2c_diff__init(&dr->diff, &options);

	dr->show_all = request->show_all;
	dr->show_regressions = !request->top;
	dr->nr_shown = dr->diff.groups.nr;
	if (!request->show_all)
		dr->nr_shown = min_t(size_t, dr->nr_shown, request->top ?: DEFAULT_TOP);

	return err ?: c2c_diff_report__check(dr) ?: c2c_diff_report__conclude(dr);
}

/* A check must not pass because a recording could show nothing. */
static int conclude_both(struct c2c_diff_report *dr, bool check)
{
	struct paragraph p = { .fp = stderr };
	int err = c2c_view__flush();

	for (int i = 0; i < dr->nr_warnings; i++) {
		paragraph__addf(&p, "Warning: %s", dr->warnings[i]);
		paragraph__print(&p, 0, 2);
	}
	paragraph__exit(&p);

	for (int side = 0; side < C2C_NR_SIDES; side++) {
		if (mem_recording__conclude(&dr->reports[side]->session.rec))
			err = -1;
	}
	return check && dr->blindness ? -1 : err;
}

static void diff_report__exit(struct c2c_diff_report *dr)
{
	c2c_diff__exit(&dr->diff);
	for (int side = 0; side < C2C_NR_SIDES; side++)
		c2c_report__delete(dr->reports[side]);
	for (int i = 0; i < dr->nr_warnings; i++)
		free(dr->warnings[i]);
	free(dr->conclusion);
}

int perf_c2c__diff(int argc, const char **argv)
{
	struct c2c_diff_report dr = { .nr_shown = 0 };
	struct c2c_request request = { .top = 0 }, reading;
	struct c2c_view view = { .by = &c2c_by_line };
	const struct format *format = formats;
	unsigned int tolerance = 0;
	bool check = false, use_stdio;
	const struct option options[] = {
	OPT_BOOLEAN('f', "force", &symbol_conf.force, "don't complain, do it"),
	OPT_INCR('v', "verbose", &verbose, "be more verbose"),
	OPT_STRING('d', "display", &request.display, C2C_DISPLAY_NAMES,
		   "what to compare"),
	OPT_CALLBACK(0, "top", &request.top, "n", "list the n largest changes", c2c_parse_top),
	OPT_BOOLEAN(0, "show-all", &request.show_all, "list every group"),
	OPT_BOOLEAN(0, "check", &check, "exit with 1 if any group is new or worse"),
	OPT_UINTEGER(0, "tolerance", &tolerance, "take a change of up to n percent as none"),
	OPT_BOOLEAN(0, "double-cl", &chk_double_cl, "take adjacent cachelines as one"),
	OPT_BOOLEAN(0, "no-source", &view.no_source, "leave out source lines"),
	OPT_BOOLEAN(0, "no-snippets", &view.no_snippets, "leave source text out of html"),
	OPT_BOOLEAN(0, "stdio", &use_stdio, "print text, as is the default"),
	OPT_STRING('k', "vmlinux", &symbol_conf.vmlinux_name, "file", "vmlinux pathname"),
	OPT_CALLBACK(0, "group-by", &view.by, "line|page|object|map|function|site|type",
		     "what to rank", c2c_parse_group_by),
	OPT_CALLBACK(0, "format", &format, "text|json|csv|html|markdown", "output format",
		     parse_format),
	MEM_FILTER_OPTIONS(&request.filter),
	OPT_END()
	};
	const char * const usage[] = { "perf c2c diff [<options>] <before> <after>", NULL };
	int status = EXIT_TROUBLE;

	if (parse_options(argc, argv, options, usage, 0) != C2C_NR_SIDES)
		usage_with_options(usage, options);

	view.format = format->like;
	reading = request;
	if (c2c_conflicts__check(&view, &request, C2C_GIVEN(DIFF, true)))
		goto out;

	if (read_both(&dr, argv, &reading, &view)) {
		/* A comment is posted whatever the status is. */
		if (format->print == c2c_diff_report__print_markdown)
			puts("Cannot tell: the recordings cannot be compared. The log says why.");
		goto out;
	}

	/* A check is for scripts, which cannot leave a pager. */
	if (format == formats && !check)
		setup_pager();

	if (make_diff(&dr, &request, tolerance / 100.) || format->print(&dr))
		pr_err("Not enough memory for the diff\n");
	else if (!conclude_both(&dr, check))
		status = check && c2c_diff_report__regressed(&dr) ? EXIT_REGRESSED : 0;
out:
	diff_report__exit(&dr);
	return status;
}
