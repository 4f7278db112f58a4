/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells the user's own code and types from those of the language and the system's libraries,
 * which is where an access is made but seldom where it can be mended.
 */
#ifndef __PERF_DATA_SYSTEM_H
#define __PERF_DATA_SYSTEM_H

#include <stdbool.h>

struct data_type;

bool data_system__has_source(const char *path);
bool data_system__has_library(const char *short_name);
bool data_system__has_type(const struct data_type *type);

#endif /* __PERF_DATA_SYSTEM_H */
