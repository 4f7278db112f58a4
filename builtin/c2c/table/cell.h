/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Right-aligned cells of the tables. Each gives what scnprintf() would with the format in its
 * comment, for which a table of a million rows would spend most of its time there.
 */
#ifndef __PERF_BUILTIN_C2C_TABLE_CELL_H
#define __PERF_BUILTIN_C2C_TABLE_CELL_H

#include <linux/types.h>

struct perf_hpp;

/* "%*s" */
int c2c_cell__text(struct perf_hpp *hpp, int width, const char *text);
/* "%*" PRIu64 */
int c2c_cell__count(struct perf_hpp *hpp, int width, u64 n);
/* "%#*" PRIx64, but 0 too has the prefix */
int c2c_cell__address(struct perf_hpp *hpp, int width, u64 addr);
/* "%*.0f" */
int c2c_cell__mean(struct perf_hpp *hpp, int width, double mean);
/* "%*.2f%%", with the sign in @width, and coloured by its size */
int c2c_cell__percent(struct perf_hpp *hpp, int width, double percent);

#endif /* __PERF_BUILTIN_C2C_TABLE_CELL_H */
