/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tables and the TUI are perf's hists. c2c_collect() builds the model, and as that goes
 * over the samples of the listed lines, makes a hist entry for each line and each row.
 *
 * A row takes about 1.5 KiB. If there are too many, all are put off, and c2c_collect_rows()
 * makes those of a few lines at a time, each time with another pass over the log. Or, if there
 * is room for an index of the samples, c2c_collect_line() makes those of one, which fit the cache.
 */
#ifndef __PERF_BUILTIN_C2C_TABLE_COLLECT_H
#define __PERF_BUILTIN_C2C_TABLE_COLLECT_H

#include <stdbool.h>
#include <stddef.h>

struct c2c_line_index;
struct c2c_hist_entry;
struct c2c_hists;
struct c2c_model;
struct c2c_model_options;
struct hist_entry;
struct hist_entry_ops;
struct mem_sample;
struct perf_sample;

/**
 * struct c2c_collector - Where the entries go
 * @lines: the hists of the lines
 * @ops: for new entries
 * @by_code: the code address, besides the offset, can tell two rows of a line apart
 * @by_task: so can the thread
 * @for_tui: it annotates code, and has call chains for lines as well as for rows
 * @max_rows: more than so many are put off
 * @rows_of: the hists of a line's rows
 * @drop_rows: frees those
 * @account: called for each sample of the listed lines, in order. @line or @row may be NULL.
 * @index: from c2c_line_index__new(), or NULL
 */
struct c2c_collector {
	struct c2c_hists	*lines;
	struct hist_entry_ops	*ops;
	bool			 by_code;
	bool			 by_task;
	bool			 for_tui;
	size_t			 max_rows;

	struct c2c_hists	*(*rows_of)(struct hist_entry *line);
	void			(*drop_rows)(struct c2c_hist_entry *line);
	void			(*account)(struct c2c_hist_entry *line, struct c2c_hist_entry *row,
					   struct perf_sample *sample,
					   const struct mem_sample *from);
	struct c2c_line_index	*index;
};

/* Each line's entry gets its group, and that group's counters. */
int c2c_collect(const struct c2c_collector *collector, struct c2c_model *model,
		struct c2c_model_options *options);

/* Makes the rows that were put off, for the lines that @wants picks, in the order of output. */
int c2c_collect_rows(const struct c2c_collector *collector, const struct c2c_model *model,
		     bool (*wants)(const struct c2c_hist_entry *line, void *data), void *data);
/* Makes those of one line, by the collector's index. */
int c2c_collect_line(const struct c2c_collector *collector, const struct c2c_model *model,
		     struct c2c_hist_entry *line);

#endif /* __PERF_BUILTIN_C2C_TABLE_COLLECT_H */
