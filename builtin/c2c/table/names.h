/* SPDX-License-Identifier: GPL-2.0 */
/* The columns of the tables that have the names of data, and the verdict. */
#ifndef __PERF_BUILTIN_C2C_TABLE_NAMES_H
#define __PERF_BUILTIN_C2C_TABLE_NAMES_H

struct c2c_dimension;
struct hists;

extern struct c2c_dimension c2c_dim_data_name, c2c_dim_verdict;

/* Gives the sorted @lines and their rows the names that their groups have, and keep. */
void c2c_names__attach(struct hists *lines);

#endif /* __PERF_BUILTIN_C2C_TABLE_NAMES_H */
