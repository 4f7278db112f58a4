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

/* The columns around those of a mode, which depend on what the samples can tell. */
struct c2c_frame {
	const char	*line_head;
	const char	*line_tail;
	const char	*totals_tail;
	const char	*row_middle;
	bool		 named;		/* it has data names, asked for or not */
};

enum c2c_unit { C2C_SAMPLES, C2C_CYCLES, C2C_NANOSECONDS, C2C_NR_UNITS };

extern const char * const c2c_unit_names[C2C_NR_UNITS];

/* One value of --display. */
struct c2c_display {
	const char			*name;
	const char			*title;
	c2c_count_fn			 count;		/* what ranks a line */
	enum c2c_unit			 unit;
	/* What a line's share is of, if that is not the count of all lines. */
	c2c_count_fn			 whole;
	const char			*whole_title;
	bool				 needs_snoop;
	bool				 needs_shared;
	const struct c2c_display	*by_timer;	/* NULL if only hardware can tell */
	const struct c2c_frame		*frame;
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

#define C2C_DISPLAY_NAMES "tot,lcl,rmt,peer,miss,all,mem,shared,time"

/* The mode that --display names, or NULL after a message. */
const struct c2c_display *c2c_display__find(const char *name);

static inline u64 c2c_display__whole(const struct c2c_display *display,
				     const struct c2c_stats *totals)
{
	return (display->whole ?: display->count)(totals);
}

static inline const char *c2c_display__whole_title(const struct c2c_display *display)
{
	return display->whole_title ?: display->title;
}

#endif /* __PERF_BUILTIN_C2C_DISPLAY_H */
