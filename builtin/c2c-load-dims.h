/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BUILTIN_C2C_LOAD_DIMS_H
#define __PERF_BUILTIN_C2C_LOAD_DIMS_H

struct c2c_dimension;

/* The dimension of that name, or NULL. */
struct c2c_dimension *c2c_load_dimension(const char *name);

#endif /* __PERF_BUILTIN_C2C_LOAD_DIMS_H */
