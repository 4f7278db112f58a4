/* SPDX-License-Identifier: GPL-2.0 */
/* The columns of the tables that have the names of data, and the verdict. */
#ifndef __PERF_BUILTIN_C2C_TABLE_NAMES_H
#define __PERF_BUILTIN_C2C_TABLE_NAMES_H

#include <stdbool.h>
#include <stdio.h>

struct c2c_dimension;
struct c2c_hist_entry;
struct c2c_model;
struct hists;

extern struct c2c_dimension c2c_dim_data_name, c2c_dim_verdict;

/* Gives the sorted @lines the names that their groups keep, and the column room for any row's. */
void c2c_names__attach(struct hists *lines, bool is_narrow);
/* Likewise the sorted rows of one line. */
void c2c_names__attach_rows(struct c2c_hist_entry *line);
/* Before they are sorted, gives them the user's own source lines in place of inlined ones. */
void c2c_names__attach_sources(struct c2c_hist_entry *line, struct c2c_model *model);
/* The heading of a line's rows: its @totals, then its whole name and its verdict. */
void c2c_names__print_title(const struct c2c_hist_entry *line, const char *totals, bool wraps,
			    FILE *fp);

#endif /* __PERF_BUILTIN_C2C_TABLE_NAMES_H */
