// SPDX-License-Identifier: GPL-2.0
/* The table for --group-by, and the phrases that it shares with --explain. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>
#include <linux/time64.h>

#include "builtin/c2c/display.h"
#include "builtin/c2c/text.h"
#include "builtin/c2c/view.h"
#include "util/paragraph.h"

#define MAX_NODES	8
#define DETAIL_INDENT	6

void c2c_text__amount(struct paragraph *p, const struct c2c_display *display, double count)
{
	if (display->unit == C2C_NANOSECONDS)
		paragraph__addf(p, "%.1f ms", count / NSEC_PER_MSEC);
	else
		paragraph__addf(p, "%.0f%s", count, display->unit == C2C_CYCLES ? " cycles" : "");
}

const char *c2c_text__whole(const struct mem_log *log)
{
	return log->by_time ? "CPU time" : log->totals.time ? "load latency" : "the samples";
}

void c2c_text__heading(struct paragraph *p, const struct c2c_report *report)
{
	const struct c2c_display *display = report->session.display;
	const struct c2c_stats *totals = &report->session.log.totals;
	const struct c2c_ranking *ranking = &report->model.ranking;

	paragraph__addf(p, "%zu %s%s%s with %.1f%% of the ", ranking->nr,
			display->whole ? "shared " : "",
			report->model.grouping.by->name, plural(ranking->nr),
			c2c_report__share(report, ranking->covered));
	c2c_text__amount(p, display, c2c_display__whole(display, totals));
	paragraph__addf(p, " %s%s in %" PRIu64 " samples.",
			display->unit == C2C_SAMPLES ? "" : "of ",
			c2c_display__whole_title(display), totals->nr_entries);
	paragraph__print(p, 0, 0);
}

static void add_nodes(struct paragraph *p, const char *what, const struct u64_table *nodes)
{
	struct u64_slot *slots;
	size_t nr = u64_table__sorted(nodes, &slots);
	u64 total = 0;

	for (size_t i = 0; i < nr; i++)
		total += slots[i].value;

	if (nr)
		paragraph__addf(p, "%s%s node%s", p->text.len ? "; " : "", what, plural(nr));
	for (size_t i = 0; i < nr; i++) {
		paragraph__addf(p, "%s %" PRIu64, i ? "," : "", slots[i].key);
		if (nr > 1 && nr <= MAX_NODES)
			paragraph__addf(p, " (%.0f%%)", c2c_percent(slots[i].value, total));
	}
	free(slots);
}

void c2c_text__nodes(struct paragraph *p, const struct c2c_group *group)
{
	add_nodes(p, "touched from", &group->cpu_nodes);
	add_nodes(p, "held by", &group->memory_nodes);
}

static void add_parts(struct paragraph *p, const char *what, const struct id_pool *parts,
		      const struct c2c_tally *whole)
{
	paragraph__addf(p, "%s:", what);
	for (size_t i = 0; i < parts->nr; i++) {
		const struct c2c_part *part = parts->items[i];

		if (i && !part->tally.count)
			break;
		if (i == C2C_TOP_PARTS)
			return paragraph__addf(p, ", and more");
		paragraph__addf(p, "%s %s (%.0f%%)", i ? "," : "", part->name ?: C2C_UNNAMED,
				c2c_percent(part->tally.count, whole->count));
	}
}

void c2c_text__functions(struct paragraph *p, const struct c2c_group *group)
{
	add_parts(p, "Code", &group->functions, &group->tally);
}

static void add_hardware_columns(struct paragraph *p, const struct c2c_tally *tally)
{
	const struct c2c_stats *stats = &tally->stats;

	paragraph__addf(p, " %8" PRIu64 " %8" PRIu64 " %8" PRIu64 " %8" PRIu64 " %8" PRIu64,
			tally->count, stats->load, stats->store, stats->lcl_dram, stats->rmt_dram);
	if (c2c_tally__latency(tally) < 0)
		paragraph__addf(p, " %7s", "-");
	else
		paragraph__addf(p, " %7.0f", c2c_tally__latency(tally));
}

static void print_group(struct paragraph *p, const struct c2c_report *report, size_t index)
{
	const struct c2c_model *model = &report->model;
	const struct c2c_group *group = &model->groups[index];
	const struct c2c_tally *tally = &group->tally;

	paragraph__addf(p, "%-4zu %6.2f%%", index, c2c_report__share(report, tally->count));
	if (c2c_report__is_timer(report))
		paragraph__addf(p, " %10.1f %8" PRIu64 " %8" PRIu64,
				(double)tally->count / NSEC_PER_MSEC, tally->stats.load,
				tally->stats.store);
	else
		add_hardware_columns(p, tally);
	paragraph__addf(p, "  %s", group->label);
	paragraph__print(p, 0, DETAIL_INDENT);

	if (group->extent.address)
		paragraph__addf(p, "at 0x%" PRIx64, group->extent.address);
	else
		paragraph__addf(p, "at no known address");
	if (group->extent.size)
		paragraph__addf(p, ", %" PRIu64 " bytes", group->extent.size);
	if (group->extent.pid >= 0)
		paragraph__addf(p, ", in process %d", group->extent.pid);
	c2c_text__nodes(p, group);
	paragraph__print(p, DETAIL_INDENT, 2);

	if (!model->grouping.by->object)
		add_parts(p, "objects", &group->objects, &group->tally);
	else
		add_parts(p, "functions", &group->functions, &group->tally);
	paragraph__print(p, DETAIL_INDENT, 2);
}

int c2c_report__print_heading(struct c2c_report *report)
{
	struct paragraph p = { .err = 0 };

	c2c_text__heading(&p, report);
	return paragraph__exit(&p);
}

int c2c_report__print_groups(struct c2c_report *report)
{
	struct paragraph p = { .err = 0 };

	c2c_text__heading(&p, report);
	if (report->model.ranking.nr && c2c_report__is_timer(report))
		printf("\n%-4s %7s %10s %8s %8s  %s\n", "#", "Share", "CPU ms", "Loads", "Stores",
		       "Name");
	else if (report->model.ranking.nr)
		printf("\n%-4s %7s %8s %8s %8s %8s %8s %7s  %s\n", "#", "Share",
		       report->session.display->unit == C2C_CYCLES ? "Cycles" : "Count", "Loads",
		       "Stores", "LclDram", "RmtDram", "Latency", "Name");

	for (size_t i = 0; i < report->model.ranking.nr; i++)
		print_group(&p, report, i);
	return paragraph__exit(&p);
}

void c2c_text__brief_name(char *buf, size_t size, const char *name)
{
	size_t len = 0;
	int depth = 0;

	for (const char *at = name; *at && len + 1 < size; at++) {
		if (strstarts(at, ":0x") && at - name >= 5 && strstarts(at - 5, "[anon"))
			at += strcspn(at, "]") - 1;
		else if (*at == '<' && at > name && strchr(at, '>') && !depth++)
			len += scnprintf(buf + len, size - len, "<>");
		else if (*at == '>' && depth)
			depth--;
		else if (!depth)
			buf[len++] = *at;
	}
	buf[len] = '\0';
}
