/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The samples of each line that a model lists, in their order, so that one line can be gone
 * over without a pass over the whole log. Make one if it fits, and then get the samples.
 */
#ifndef __PERF_C2C_LINE_INDEX_H
#define __PERF_C2C_LINE_INDEX_H

#include <stdbool.h>
#include <stddef.h>

struct c2c_line_index;
struct c2c_model;
struct mem_sample;

/* Not if the log is on disk: going back and forth in it would bring it all into memory. */
bool c2c_line_index__fits(const struct c2c_model *model);
/* NULL when out of memory. */
struct c2c_line_index *c2c_line_index__new(const struct c2c_model *model);
void c2c_line_index__delete(struct c2c_line_index *index);

/* Sample @i of the line at @position. Returns false after the last. */
bool c2c_line_index__get(const struct c2c_line_index *index, size_t position, size_t i,
			 struct mem_sample *sample);

#endif /* __PERF_C2C_LINE_INDEX_H */
