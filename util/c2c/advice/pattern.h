/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The patterns of sharing that have a remedy of their own. c2c_patterns__describe() tries each
 * on a line whose accesses collide, and adds the cause and the fix of those that it finds.
 */
#ifndef __PERF_C2C_ADVICE_PATTERN_H
#define __PERF_C2C_ADVICE_PATTERN_H

#include <stdbool.h>

struct c2c_group;
struct c2c_item;
struct c2c_model;
struct paragraph;

void c2c_patterns__describe(const struct c2c_group *line, struct c2c_model *model,
			    struct paragraph *cause, struct paragraph *fix);

/* If all that collides is elements of one array, each with its own writer, the first. */
const struct c2c_item *c2c_line__own_elements(const struct c2c_group *line);

#endif /* __PERF_C2C_ADVICE_PATTERN_H */
