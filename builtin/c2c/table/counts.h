/* SPDX-License-Identifier: GPL-2.0 */
/* The columns of the tables that are a count of struct c2c_stats, or a share or mean of one. */
#ifndef __PERF_BUILTIN_C2C_TABLE_COUNTS_H
#define __PERF_BUILTIN_C2C_TABLE_COUNTS_H

struct c2c_dimension;

/* The dimension of that name, or NULL. */
struct c2c_dimension *c2c_load_dimension(const char *name);

#endif /* __PERF_BUILTIN_C2C_TABLE_COUNTS_H */
