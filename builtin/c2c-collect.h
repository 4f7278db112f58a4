/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BUILTIN_C2C_COLLECT_H
#define __PERF_BUILTIN_C2C_COLLECT_H

#include <stdbool.h>

struct c2c_hist_entry;
struct c2c_hists;
struct c2c_ranking;
struct hist_entry;
struct hist_entry_ops;
struct mem_sample;
struct perf_sample;

/* Makes hist entries for the lines of a ranking, and for their rows. */
struct c2c_collector {
	struct c2c_hists	*lines;
	struct hist_entry_ops	*ops;
	/* What, besides the offset, can tell two rows of a line apart. */
	bool			 by_code;
	bool			 by_task;
	/* The TUI annotates code, and has call chains for lines as well as for rows. */
	bool			 for_tui;

	struct c2c_hists	*(*rows_of)(struct hist_entry *line);
	/* Called for each sample of those lines, in order. */
	void			(*account)(struct c2c_hist_entry *line, struct c2c_hist_entry *row,
					   struct perf_sample *sample, const struct mem_sample *from);
};

int c2c_collect(const struct c2c_collector *collector, const struct c2c_ranking *ranking);

#endif /* __PERF_BUILTIN_C2C_COLLECT_H */
