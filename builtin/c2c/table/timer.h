/* SPDX-License-Identifier: GPL-2.0 */
/* The statistics that open the tables of a timer recording, in place of those by cache level. */
#ifndef __PERF_BUILTIN_C2C_TABLE_TIMER_H
#define __PERF_BUILTIN_C2C_TABLE_TIMER_H

#include <stdio.h>
#include <linux/types.h>

struct c2c_stats;
struct mem_recording;

void c2c_timer__print_stats(FILE *out, const struct mem_recording *rec,
			    const struct c2c_stats *totals, u64 shared_lines);

#endif /* __PERF_BUILTIN_C2C_TABLE_TIMER_H */
