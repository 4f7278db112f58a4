// SPDX-License-Identifier: GPL-2.0
/* perf c2c diff: its options and exit status. */
#include <stdlib.h>
#include <string.h>
#include <subcmd/pager.h>

#include "c2c-compare.h"
#include "c2c-conflicts.h"
#include "c2c-coverage.h"
#include "c2c-display.h"
#include "c2c-view.h"
#include "mem-options.h"
#include "util/debug.h"
#include "util/sort.h"

#define DEFAULT_TOP	50

#define EXIT_REGRESSED	1
#define EXIT_TROUBLE	2

const char * const c2c_side_names[C2C_NR_SIDES] = { "before", "after" };

static int (* const printers[C2C_NR_FORMATS])(struct c2c_comparison *cmp) = {
	[C2C_FORMAT_TEXT]	= c2c_comparison__print_text,
	[C2C_FORMAT_JSON]	= c2c_comparison__print_json,
	[C2C_FORMAT_CSV]	= c2c_comparison__print_csv,
	[C2C_FORMAT_HTML]	= c2c_comparison__print_html,
};

static int read_both(struct c2c_comparison *cmp, const char **paths, struct c2c_request *request,
		     const struct c2c_view *view)
{
	for (int side = 0; side < C2C_NR_SIDES; side++) {
		struct c2c_report *report;

		/* Only the page shows each recording's own groups. */
		report = c2c_report__new(paths[side], request, view->by,
					 view->format > C2C_FORMAT_CSV);
		if (!report)
			return -1;

		cmp->reports[side] = report;
		request->display = report->session.display->name;
	}

	if (c2c_report__is_timer(cmp->reports[0]) != c2c_report__is_timer(cmp->reports[1])) {
		pr_err("Only one of the two is a timer recording, so they have no measure in common.\n");
		return -1;
	}
	return 0;
}

static int compare(struct c2c_comparison *cmp, const struct c2c_request *request, double tolerance)
{
	struct c2c_groups *groupings[C2C_NR_SIDES] = {
		&cmp->reports[C2C_BEFORE]->model.grouping,
		&cmp->reports[C2C_AFTER]->model.grouping,
	};
	int err = c2c_diff__init(&cmp->diff, groupings, cmp->reports[0]->model.count, tolerance);

	cmp->nr_shown = cmp->diff.groups.nr;
	if (!request->show_all)
		cmp->nr_shown = min_t(size_t, cmp->nr_shown, request->top ?: DEFAULT_TOP);

	return err ?: c2c_comparison__check(cmp) ?: c2c_comparison__conclude(cmp);
}

/* A check must not pass because a recording could show nothing. */
static int conclude_both(struct c2c_comparison *cmp, bool check)
{
	int err = c2c_view__flush();

	for (int i = 0; i < cmp->nr_warnings; i++)
		fprintf(stderr, "Warning: %s\n", cmp->warnings[i]);

	for (int side = 0; side < C2C_NR_SIDES; side++) {
		struct mem_recording *rec = &cmp->reports[side]->session.log.rec;

		if (mem_recording__conclude(rec) ||
		    (check && (cmp->is_blind || !rec->has_addr || !rec->has_data_src)))
			err = -1;
	}
	return err;
}

static void comparison__exit(struct c2c_comparison *cmp)
{
	c2c_diff__exit(&cmp->diff);
	for (int side = 0; side < C2C_NR_SIDES; side++)
		c2c_report__delete(cmp->reports[side]);
	for (int i = 0; i < cmp->nr_warnings; i++)
		free(cmp->warnings[i]);
	free(cmp->conclusion);
}

int perf_c2c__diff(int argc, const char **argv)
{
	struct c2c_comparison cmp = { .nr_shown = 0 };
	struct c2c_request request = { .top = 0 };
	struct c2c_view view = { .explain = false };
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
	OPT_BOOLEAN(0, "stdio", &use_stdio, "print text, as is the default"),
	OPT_STRING('k', "vmlinux", &symbol_conf.vmlinux_name, "file", "vmlinux pathname"),
	C2C_VIEW_OPTIONS(&view),
	MEM_FILTER_OPTIONS(&request.filter),
	OPT_END()
	};
	const char * const usage[] = { "perf c2c diff [<options>] <before> <after>", NULL };
	int status = EXIT_TROUBLE;

	if (parse_options(argc, argv, options, usage, 0) != C2C_NR_SIDES)
		usage_with_options(usage, options);

	if (c2c_conflicts__check(&view, &request, C2C_GIVEN(DIFF, true)) ||
	    read_both(&cmp, argv, &request, &view))
		goto out;

	/* A check is for scripts, which cannot leave a pager. */
	if (view.format == C2C_FORMAT_TEXT && !check)
		setup_pager();

	if (compare(&cmp, &request, tolerance / 100.) || printers[view.format](&cmp))
		pr_err("Not enough memory for the comparison\n");
	else if (!conclude_both(&cmp, check))
		status = check && (cmp.diff.changes[C2C_NEW] || cmp.diff.changes[C2C_WORSE]) ?
			 EXIT_REGRESSED : 0;
out:
	comparison__exit(&cmp);
	return status;
}
