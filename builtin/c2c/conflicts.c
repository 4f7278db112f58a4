// SPDX-License-Identifier: GPL-2.0
/*
 * The options of perf c2c that do not go together. One that asks for what a view does
 * anyway, such as --stdio or --full-symbols with --format json, is no conflict.
 */
#include <errno.h>
#include <string.h>
#include <strings.h>
#include <linux/kernel.h>

#include "builtin/c2c/conflicts.h"
#include "builtin/c2c/view.h"
#include "util/debug.h"
#include "util/sort.h"

#define OPT(option)	C2C_GIVEN(option, true)
#define FORMATS		(OPT(JSON) | OPT(CSV) | OPT(HTML) | OPT(PATCH))
#define NO_TABLES	(FORMATS | OPT(GROUP_BY) | OPT(EXPLAIN))
#define FOR_PARETO	(OPT(NODE_INFO) | OPT(CALL_GRAPH) | OPT(STITCH_LBR))
#define FOR_TUI		(OPT(DISASSEMBLER) | OPT(OBJDUMP))

static const char * const names[C2C_NR_OPTIONS] = {
	[C2C_OPT_JSON]		= "--format json",
	[C2C_OPT_CSV]		= "--format csv",
	[C2C_OPT_HTML]		= "--format html",
	[C2C_OPT_PATCH]		= "--format patch",
	[C2C_OPT_NO_SOURCE]	= "--no-source",
	[C2C_OPT_NO_SNIPPETS]	= "--no-snippets",
	[C2C_OPT_GROUP_BY]	= "this --group-by",
	[C2C_OPT_PLACEMENT]	= "this --group-by",
	[C2C_OPT_EXPLAIN]	= "--explain",
	[C2C_OPT_STATS]		= "--stats",
	[C2C_OPT_STDIO]		= "--stdio",
	[C2C_OPT_SHOW_ALL]	= "--show-all",
	[C2C_OPT_TOP]		= "--top",
	[C2C_OPT_SHARED]	= "-d shared",
	[C2C_OPT_DOUBLE_CL]	= "--double-cl",
	[C2C_OPT_DATA_NAMES]	= "--data-names",
	[C2C_OPT_COALESCE]	= "--coalesce",
	[C2C_OPT_NODE_INFO]	= "--node-info",
	[C2C_OPT_CALL_GRAPH]	= "--call-graph",
	[C2C_OPT_STITCH_LBR]	= "--stitch-lbr",
	[C2C_OPT_DISASSEMBLER]	= "--disassembler-style",
	[C2C_OPT_OBJDUMP]	= "--objdump",
	[C2C_OPT_DIFF]		= "diff",
};

/* Each of @options is ignored with any of @with, given any of @only and none of @unless. */
static const struct conflict {
	unsigned int	options;
	unsigned int	with;
	unsigned int	only;
	unsigned int	unless;
	bool		tolerated;
} conflicts[] = {
	{ .options = FOR_PARETO | FOR_TUI | OPT(COALESCE), .with = NO_TABLES },
	{ .options = OPT(EXPLAIN), .with = OPT(GROUP_BY), .unless = OPT(PLACEMENT) },
	{ .options = OPT(GROUP_BY) | OPT(STATS) | OPT(NO_SOURCE) | OPT(NO_SNIPPETS),
	  .with = OPT(PATCH) },
	{ .options = OPT(TOP), .with = OPT(SHOW_ALL) },
	{ .options = OPT(TOP) | OPT(SHOW_ALL), .with = OPT(STATS), .only = NO_TABLES },
	{ .options = OPT(DATA_NAMES), .with = OPT(STATS) },
	/* The JSON of a report has the size of a line, and a page has that JSON. */
	{ .options = OPT(DOUBLE_CL), .with = OPT(GROUP_BY),
	  .unless = OPT(JSON) | OPT(HTML) | OPT(SHARED) },
	{ .options = OPT(DOUBLE_CL), .with = OPT(GROUP_BY), .only = OPT(DIFF),
	  .unless = OPT(HTML) | OPT(SHARED) },
	/* perf has always taken these, and scripts have them. */
	{ .options = FOR_PARETO, .with = OPT(STATS), .tolerated = true },
	{ .options = FOR_TUI, .with = OPT(STATS) | OPT(STDIO), .tolerated = true },
};

static bool conflict__holds(const struct conflict *conflict, unsigned int given)
{
	return (given & conflict->options) && (given & conflict->with) &&
	       (!conflict->only || (given & conflict->only)) && !(given & conflict->unless);
}

int c2c_conflicts__check(const struct c2c_view *view, const struct c2c_request *request,
			 unsigned int given)
{
	given |= C2C_GIVEN(JSON, view->format == C2C_FORMAT_JSON) |
		 C2C_GIVEN(CSV, view->format == C2C_FORMAT_CSV) |
		 C2C_GIVEN(HTML, view->format == C2C_FORMAT_HTML) |
		 C2C_GIVEN(PATCH, view->format == C2C_FORMAT_PATCH) |
		 C2C_GIVEN(NO_SOURCE, view->no_source) |
		 C2C_GIVEN(NO_SNIPPETS, view->no_snippets) |
		 C2C_GIVEN(GROUP_BY, !view->by->is_line) |
		 C2C_GIVEN(PLACEMENT, view->by->has_placement) |
		 C2C_GIVEN(EXPLAIN, view->explain) |
		 C2C_GIVEN(SHOW_ALL, request->show_all) |
		 C2C_GIVEN(SHARED, request->display ? !strcmp(request->display, "shared") :
						      !(given & OPT(DIFF))) |
		 C2C_GIVEN(TOP, request->top) |
		 C2C_GIVEN(DOUBLE_CL, chk_double_cl);

	for (size_t i = 0; i < ARRAY_SIZE(conflicts); i++) {
		const struct conflict *conflict = &conflicts[i];

		if (!conflict__holds(conflict, given))
			continue;

		for (unsigned int idle = given & conflict->options; idle; idle &= idle - 1)
			pr_err("%s%s has no effect with %s.\n",
			       conflict->tolerated ? "Warning: " : "",
			       names[ffs(idle) - 1], names[ffs(given & conflict->with) - 1]);
		if (!conflict->tolerated)
			return -EINVAL;
	}
	return 0;
}
