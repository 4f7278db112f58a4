/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BUILTIN_C2C_NAMES_H
#define __PERF_BUILTIN_C2C_NAMES_H

struct c2c_dimension;
struct c2c_model;
struct hists;

extern struct c2c_dimension c2c_dim_data_name, c2c_dim_verdict;

/* Gives the sorted @lines and their rows the names and verdicts of @model, which keeps them. */
void c2c_names__attach(struct hists *lines, const struct c2c_model *model);

#endif /* __PERF_BUILTIN_C2C_NAMES_H */
