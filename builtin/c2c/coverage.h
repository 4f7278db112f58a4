/* SPDX-License-Identifier: GPL-2.0 */
/* How many lines a report lists, and what to say when that is none. */
#ifndef __PERF_BUILTIN_C2C_COVERAGE_H
#define __PERF_BUILTIN_C2C_COVERAGE_H

#include <stdio.h>
#include <linux/types.h>

struct c2c_display;
struct c2c_stats;
struct option;

/* The callback of --top, for an unsigned int. */
int c2c_parse_top(const struct option *opt, const char *arg, int unset);

/* One line: why there is nothing to list, and what to try. */
void c2c_explain_empty(const struct c2c_display *display, const struct c2c_stats *totals, FILE *fp);

#endif /* __PERF_BUILTIN_C2C_COVERAGE_H */
