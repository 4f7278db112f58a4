/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The call graphs of a line's rows. A graph takes over 100 bytes for each frame, so for
 * --stdio a row only notes its chains, and c2c_graphs__build() makes the graphs of one line
 * just before it is printed. They are freed with its rows.
 */
#ifndef __PERF_BUILTIN_C2C_TABLE_GRAPHS_H
#define __PERF_BUILTIN_C2C_TABLE_GRAPHS_H

#include <linux/types.h>

struct c2c_hist_entry;
struct hist_entry;
struct hists;
struct mem_chains;

/* These return 0 or -ENOMEM. The first adds to the graph at once. */
int c2c_graphs__add(struct hist_entry *he, const struct mem_chains *chains, u64 chain, u64 period);
int c2c_graphs__note(struct c2c_hist_entry *row, u64 chain, u64 period);
int c2c_graphs__build(struct hists *rows, const struct mem_chains *chains);

#endif /* __PERF_BUILTIN_C2C_TABLE_GRAPHS_H */
