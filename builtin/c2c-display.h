/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BUILTIN_C2C_DISPLAY_H
#define __PERF_BUILTIN_C2C_DISPLAY_H

#include <stdbool.h>
#include <stdio.h>

#include "util/c2c.h"
#include "util/c2c-stats.h"

/* The columns of the single-line view that depend on the mode, as lists of dimensions. */
struct c2c_row_columns {
	const char	*totals;	/* the line's counts, above its rows */
	const char	*shares;	/* each row's share of those */
	const char	*latencies;
};

/* One value of --display. */
struct c2c_display {
	const char			*name;
	const char			*title;
	c2c_count_fn			 count;		/* what ranks a line */
	c2c_count_fn			 row_count;	/* what shows a row that has no stores */
	/* How many lines to list. With 0, each that has 0.1% of the count. */
	unsigned int			 top;

	const char			*line_columns;
	const char			*line_sort;
	const struct c2c_row_columns	*row_columns;
	const char			*row_sort;
	struct c2c_header		 percent_header;
	struct c2c_header		 node_header;
};

/* The mode that --display names, or NULL after a message. */
const struct c2c_display *c2c_display__find(const char *name);

#endif /* __PERF_BUILTIN_C2C_DISPLAY_H */
