/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BUILTIN_C2C_COMPARE_H
#define __PERF_BUILTIN_C2C_COMPARE_H

#include "util/c2c-diff.h"

struct c2c_json;
struct c2c_report;

#define C2C_MAX_WARNINGS 10

struct c2c_comparison {
	struct c2c_report	*reports[C2C_NR_SIDES];
	struct c2c_diff		 diff;
	size_t			 nr_shown;
	char			*conclusion;
	char			*warnings[C2C_MAX_WARNINGS];
	int			 nr_warnings;
	bool			 is_blind;	/* a side could not have shown a change */
};

extern const char * const c2c_side_names[C2C_NR_SIDES];

int perf_c2c__diff(int argc, const char **argv);

/* Notes the ways in which the recordings are not alike, and what either cannot show. */
int c2c_comparison__check(struct c2c_comparison *cmp);
int c2c_comparison__conclude(struct c2c_comparison *cmp);

/* The members of the document, without its braces. */
void c2c_json__comparison(struct c2c_json *out, const struct c2c_comparison *cmp);

int c2c_comparison__print_text(struct c2c_comparison *cmp);
int c2c_comparison__print_json(struct c2c_comparison *cmp);
int c2c_comparison__print_csv(struct c2c_comparison *cmp);
int c2c_comparison__print_html(struct c2c_comparison *cmp);

#endif /* __PERF_BUILTIN_C2C_COMPARE_H */
