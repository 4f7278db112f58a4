/* SPDX-License-Identifier: GPL-2.0 */
/* Refuses an option that the chosen view would ignore. For use right after parse_options(). */
#ifndef __PERF_BUILTIN_C2C_CONFLICTS_H
#define __PERF_BUILTIN_C2C_CONFLICTS_H

#include <stdbool.h>

struct c2c_request;
struct c2c_view;

/* The options that another one can leave with nothing to do, and those others. */
enum c2c_option {
	C2C_OPT_JSON,
	C2C_OPT_CSV,
	C2C_OPT_HTML,
	C2C_OPT_PATCH,
	C2C_OPT_NO_SOURCE,
	C2C_OPT_NO_SNIPPETS,
	C2C_OPT_GROUP_BY,	/* anything but line */
	C2C_OPT_PLACEMENT,
	C2C_OPT_EXPLAIN,
	C2C_OPT_STATS,
	C2C_OPT_STDIO,
	C2C_OPT_SHOW_ALL,
	C2C_OPT_TOP,
	C2C_OPT_SHARED,
	C2C_OPT_DOUBLE_CL,
	C2C_OPT_DATA_NAMES,
	C2C_OPT_COALESCE,
	C2C_OPT_NODE_INFO,
	C2C_OPT_CALL_GRAPH,
	C2C_OPT_STITCH_LBR,
	C2C_OPT_DISASSEMBLER,
	C2C_OPT_OBJDUMP,
	C2C_OPT_DIFF,		/* the subcommand */
	C2C_NR_OPTIONS,
};

/* The bit of an option, if it was @given. */
#define C2C_GIVEN(option, given) ((given) ? 1U << C2C_OPT_##option : 0)

/*
 * Fails, after a message, if an option would be ignored. @given has the C2C_GIVEN()
 * bits of the options that @view and @request do not hold.
 */
int c2c_conflicts__check(const struct c2c_view *view, const struct c2c_request *request,
			 unsigned int given);

#endif /* __PERF_BUILTIN_C2C_CONFLICTS_H */
