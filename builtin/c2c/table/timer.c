// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/time64.h>

#include "builtin/c2c/table/timer.h"
#include "util/mem/recording.h"
#include "util/mem/stats.h"
#include "util/mem/timer.h"

static void print_count(FILE *out, int indent, const char *label, u64 count)
{
	fprintf(out, "%*s%-*s: %10" PRIu64 "\n", indent, "", 36 - indent, label, count);
}

static void print_share(FILE *out, const char *label, u64 part, u64 whole)
{
	fprintf(out, "  %-34s: %10.1f%%\n", label, c2c_percent(part, whole));
}

void c2c_timer__print_stats(FILE *out, const struct mem_recording *rec,
			    const struct c2c_stats *totals, u64 shared_lines)
{
	fprintf(out, "=================================================\n");
	fprintf(out, "%-49s\n", "            Timer Sample Information");
	fprintf(out, "=================================================\n");
	print_count(out, 2, "Total records", totals->nr_entries);
	fprintf(out, "  %-34s: %10.1f\n", "CPU time (ms)", (double)totals->time / NSEC_PER_MSEC);
	print_count(out, 2, "Touches", totals->touches);
	print_count(out, 2, "Load Operations", totals->load);
	print_count(out, 2, "Store Operations", totals->store);
	print_count(out, 2, "Locked Load/Store Operations", totals->locks);
	print_count(out, 2, "Unattributed", mem_timer__unattributed(rec));
	for (int cause = MEM_ATTRIBUTED + 1; cause < MEM_NR_CAUSES; cause++) {
		if (rec->causes[cause])
			print_count(out, 4, mem_cause_names[cause].text, rec->causes[cause]);
	}
	print_share(out, "Unattributed share", mem_timer__unattributed(rec), totals->nr_entries);
	print_count(out, 2, "Total Shared Cache Lines", shared_lines);
	print_share(out, "CPU time on shared lines", totals->shared_time, totals->time);
}
