/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The modes of --display: what each ranks by, and its columns, which are lists of dimensions.
 * A new mode is a row in display.c.
 */
#ifndef __PERF_BUILTIN_C2C_DISPLAY_H
#define __PERF_BUILTIN_C2C_DISPLAY_H

#include <stdbool.h>
#include <stdio.h>

#include "util/c2c.h"
#include "util/mem/stats.h"

/**
 * struct c2c_row_columns - The columns of the single-line view that depend on the mode
 * @totals: the line's counts, above its rows
 * @shares: each row's share of those
 * @latencies: its means
 */
struct c2c_row_columns {
	const char	*totals;
	const char	*shares;
	const char	*latencies;
};

/**
 * struct c2c_frame - The columns around those of a mode, which depend on what the samples can tell
 * @line_head: in the line table, before the mode's
 * @line_tail: after them
 * @wide_tail: after those, in the TUI and with --coalesce
 * @totals_tail: after the totals of a single line
 * @row_middle: after a row's shares
 * @named: it has data names, asked for or not
 * @is_narrow: its tables fit in 100 columns of text, unless --coalesce asks for all
 */
struct c2c_frame {
	const char	*line_head;
	const char	*line_tail;
	const char	*wide_tail;
	const char	*totals_tail;
	const char	*row_middle;
	bool		 named;
	bool		 is_narrow;
};

enum c2c_unit { C2C_SAMPLES, C2C_CYCLES, C2C_NANOSECONDS, C2C_NR_UNITS };

extern const char * const c2c_unit_names[C2C_NR_UNITS];

/**
 * struct c2c_display - One value of --display
 * @name: that value
 * @title: what it counts
 * @count: what ranks a line
 * @unit: of @count
 * @whole: what a line's share is of, if that is not the count of all lines
 * @whole_title: its name
 * @needs_snoop: it counts HITMs or peer snoops
 * @needs_shared: it counts samples that are marked as shared
 * @is_about_misses: it ranks by those, or by the time at any access
 * @by_timer: the mode for a timer recording, or NULL if only hardware can tell
 * @frame: the other columns
 * @row_count: what shows a row that has no stores
 * @top: how many lines to list. With 0, each that has 0.1% of the count.
 * @line_columns: its own, in the line table
 * @line_sort: the order of that
 * @row_columns: its own, in the single-line view
 * @row_sort: the order of the rows of one offset
 * @percent_header: over a line's share
 * @node_header: over the column of -N
 */
struct c2c_display {
	const char			*name;
	const char			*title;
	c2c_count_fn			 count;
	enum c2c_unit			 unit;
	c2c_count_fn			 whole;
	const char			*whole_title;
	bool				 needs_snoop;
	bool				 needs_shared;
	bool				 is_about_misses;
	const struct c2c_display	*by_timer;
	const struct c2c_frame		*frame;
	c2c_count_fn			 row_count;
	unsigned int			 top;

	const char			*line_columns;
	const char			*line_sort;
	const struct c2c_row_columns	*row_columns;
	const char			*row_sort;
	struct c2c_header		 percent_header;
	struct c2c_header		 node_header;
};

#define C2C_DISPLAY_NAMES "tot,lcl,rmt,peer,miss,remote,all,mem,shared,time"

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
