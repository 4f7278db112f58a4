// SPDX-License-Identifier: GPL-2.0
/* A comparison as text, JSON and CSV. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <linux/time64.h>

#include "c2c-compare.h"
#include "c2c-display.h"
#include "c2c-export.h"
#include "c2c-text.h"
#include "c2c-view.h"
#include "util/paragraph.h"

#define MAX_MEMBERS	8
#define DETAIL_INDENT	8

static const struct c2c_stats *totals(const struct c2c_comparison *cmp, int side)
{
	return &cmp->reports[side]->session.log.totals;
}

static bool is_timer(const struct c2c_comparison *cmp)
{
	return c2c_report__is_timer(cmp->reports[0]);
}

/* Each of these two is negative where the recordings have only the other. */
static double share_of_loads(const struct c2c_comparison *cmp, const struct c2c_diff_group *group,
			     int side)
{
	return is_timer(cmp) ? -1 :
	       c2c_percent(group->estimate[side].samples, totals(cmp, side)->load);
}

static double share_of_time(const struct c2c_comparison *cmp, const struct c2c_diff_group *group,
			    int side)
{
	return is_timer(cmp) ? c2c_percent(group->estimate[side].events, totals(cmp, side)->time) :
			       -1;
}

static void add_totals(struct paragraph *p, const struct c2c_comparison *cmp)
{
	const struct c2c_display *display = cmp->reports[0]->session.display;
	const struct c2c_estimate *sums = cmp->diff.totals;

	if (!is_timer(cmp)) {
		paragraph__addf(p, "%s went from %.0f to %.0f estimated %s.", display->title,
				sums[C2C_BEFORE].events, sums[C2C_AFTER].events,
				display->unit == C2C_CYCLES ? "cycles" : "events");
		return;
	}

	paragraph__addf(p, "%s went from ", display->whole ? display->title : "CPU time on memory");
	c2c_text__amount(p, display, sums[C2C_BEFORE].events);
	paragraph__addf(p, " to ");
	c2c_text__amount(p, display, sums[C2C_AFTER].events);
	paragraph__addf(p, ", and all CPU time from ");
	c2c_text__amount(p, display, totals(cmp, C2C_BEFORE)->time);
	paragraph__addf(p, " to ");
	c2c_text__amount(p, display, totals(cmp, C2C_AFTER)->time);
	paragraph__addf(p, ".");
}

static const char *member_function(const struct c2c_identity *member)
{
	return member->site ? mem_site__symbol(member->site) : NULL;
}

int c2c_comparison__conclude(struct c2c_comparison *cmp)
{
	static const char * const verdicts[2][2] = {
		{ "No change beyond sampling noise", "Worse" }, { "Better", "Better and worse" },
	};
	static const enum c2c_change order[] = { C2C_NEW, C2C_WORSE, C2C_GONE, C2C_BETTER };
	const struct c2c_diff *diff = &cmp->diff;
	bool better = diff->changes[C2C_GONE] || diff->changes[C2C_BETTER];
	bool worse = diff->changes[C2C_NEW] || diff->changes[C2C_WORSE];
	struct paragraph p = { .err = 0 };
	struct c2c_diff_group *group;

	paragraph__addf(&p, "%s: ", verdicts[better][worse]);
	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		size_t nr = diff->changes[order[i]];

		id_pool__for_each(&diff->groups, group) {
			if (group->change != order[i])
				continue;

			paragraph__addf(&p, "%s", group->members->name ?: C2C_UNNAMED);
			if (nr > 1)
				paragraph__addf(&p, " and %zu more", nr - 1);
			paragraph__addf(&p, " %s %s; ", nr > 1 ? "are" : "is",
					c2c_change_names[order[i]]);
			break;
		}
	}
	add_totals(&p, cmp);

	cmp->conclusion = p.err ? NULL : strbuf_detach(&p.text, NULL);
	return paragraph__exit(&p);
}

static void add_latency(struct paragraph *p, const struct c2c_tally *tally)
{
	if (c2c_tally__latency(tally) < 0)
		paragraph__addf(p, "none");
	else
		paragraph__addf(p, "%.0f", c2c_tally__latency(tally));
}

static void add_members(struct paragraph *p, const struct c2c_diff_group *group)
{
	int nr = 0;

	for (const struct c2c_identity *m = group->members; m; m = m->next) {
		const char *sep = nr ? ", " : "";

		if (nr == MAX_MEMBERS) {
			paragraph__addf(p, ", ...");
			break;
		}

		if (m->field || (m->variable && group->members->next))
			paragraph__addf(p, "%s%s", sep, m->field ?: m->name);
		else if (m->site && m->name != member_function(m))
			paragraph__addf(p, "%stouched by %s", sep,
					member_function(m) ?: "code without symbols");
		else
			continue;
		nr++;
	}
}

static void print_group(struct paragraph *p, const struct c2c_comparison *cmp,
			const struct c2c_diff_group *group)
{
	const struct c2c_estimate *before = &group->estimate[C2C_BEFORE];
	const struct c2c_estimate *after = &group->estimate[C2C_AFTER];
	double unit = is_timer(cmp) ? NSEC_PER_MSEC : 1;
	char percent[32] = "";

	if (before->samples)
		scnprintf(percent, sizeof(percent), "%+.1f%%",
			  100 * (after->events - before->events) / before->events);
	paragraph__addf(p, "%-7s %14.*f %14.*f %9s  %s", c2c_change_names[group->change],
			is_timer(cmp), before->events / unit, is_timer(cmp), after->events / unit,
			percent, group->members->name ?: C2C_UNNAMED);
	paragraph__print(p, 0, DETAIL_INDENT);

	paragraph__addf(p, "samples %" PRIu64 " -> %" PRIu64, before->samples, after->samples);
	if (is_timer(cmp)) {
		paragraph__addf(p, ", share of CPU time %.1f%% -> %.1f%%",
				share_of_time(cmp, group, C2C_BEFORE),
				share_of_time(cmp, group, C2C_AFTER));
	} else {
		paragraph__addf(p, ", share of loads %.1f%% -> %.1f%%, mean latency ",
				share_of_loads(cmp, group, C2C_BEFORE),
				share_of_loads(cmp, group, C2C_AFTER));
		add_latency(p, &group->tally[C2C_BEFORE]);
		paragraph__addf(p, " -> ");
		add_latency(p, &group->tally[C2C_AFTER]);
	}
	paragraph__print(p, DETAIL_INDENT, 2);

	add_members(p, group);
	paragraph__print(p, DETAIL_INDENT, 2);
}

int c2c_comparison__print_text(struct c2c_comparison *cmp)
{
	static const char * const units[C2C_NR_UNITS] = {
		[C2C_SAMPLES] = "Events", [C2C_CYCLES] = "Cycles", [C2C_NANOSECONDS] = "CPU ms",
	};
	const char *unit = units[cmp->reports[0]->session.display->unit];
	struct paragraph p = { .err = 0 };

	paragraph__addf(&p, "%s", cmp->conclusion);
	paragraph__print(&p, 0, 0);

	if (cmp->nr_shown)
		printf("\n%-7s %7s before %8s after %9s  %s\n", "Change", unit, unit, "", "Name");
	for (size_t i = 0; i < cmp->nr_shown; i++)
		print_group(&p, cmp, cmp->diff.groups.items[i]);
	if (cmp->nr_shown < cmp->diff.groups.nr)
		printf("... and %zu more, which --show-all lists\n",
		       cmp->diff.groups.nr - cmp->nr_shown);
	return paragraph__exit(&p);
}

static void json_members(struct json *json, const struct c2c_diff_group *group)
{
	const struct c2c_identity *m;

	json__open(json, "fields", '[');
	for (m = group->members; m; m = m->next) {
		if (m->variable)
			json__text(json, NULL, m->field ?: m->name);
	}
	json__close(json, ']');

	json__open(json, "functions", '[');
	for (m = group->members; m; m = m->next) {
		if (member_function(m))
			json__text(json, NULL, member_function(m));
	}
	json__close(json, ']');
}

static void json_pair(struct json *json, const char *key, double before, double after)
{
	json__open(json, key, '{');
	json__real(json, c2c_side_names[C2C_BEFORE], before);
	json__real(json, c2c_side_names[C2C_AFTER], after);
	json__close(json, '}');
}

static void json_group(struct c2c_json *out, const struct c2c_comparison *cmp,
		       const struct c2c_diff_group *group)
{
	const struct c2c_estimate *estimate = group->estimate;
	struct json *json = &out->json;

	json__open(json, NULL, '{');
	json__text(json, "name", group->members->name);
	json__text(json, "change", c2c_change_names[group->change]);
	json_members(json, group);
	json_pair(json, "events", estimate[C2C_BEFORE].events, estimate[C2C_AFTER].events);
	json_pair(json, "count", estimate[C2C_BEFORE].samples, estimate[C2C_AFTER].samples);
	json_pair(json, "percent_of_loads", share_of_loads(cmp, group, C2C_BEFORE),
		  share_of_loads(cmp, group, C2C_AFTER));
	json_pair(json, "percent_of_time", share_of_time(cmp, group, C2C_BEFORE),
		  share_of_time(cmp, group, C2C_AFTER));
	json_pair(json, "mean_latency", c2c_tally__latency(&group->tally[C2C_BEFORE]),
		  c2c_tally__latency(&group->tally[C2C_AFTER]));
	for (int side = 0; side < C2C_NR_SIDES; side++)
		c2c_json__counts(out, c2c_side_names[side], &group->tally[side].stats);
	json__close(json, '}');
	putchar('\n');
}

void c2c_json__comparison(struct c2c_json *out, const struct c2c_comparison *cmp)
{
	struct json *json = &out->json;

	out->no_places = is_timer(cmp);
	json__u64(json, "version", C2C_JSON_VERSION);
	json__text(json, "display", cmp->reports[0]->session.display->name);
	json__text(json, "group_by", c2c_group_by_names[cmp->reports[0]->model.grouping.by]);
	json__text(json, "unit", c2c_unit_names[cmp->reports[0]->session.display->unit]);
	json__text(json, "conclusion", cmp->conclusion);

	json__open(json, "warnings", '[');
	for (int i = 0; i < cmp->nr_warnings; i++)
		json__text(json, NULL, cmp->warnings[i]);
	json__close(json, ']');

	json_pair(json, "events", cmp->diff.totals[C2C_BEFORE].events,
		  cmp->diff.totals[C2C_AFTER].events);
	for (int side = 0; side < C2C_NR_SIDES; side++)
		c2c_json__counts(out, c2c_side_names[side], totals(cmp, side));

	json__open(json, "groups", '[');
	for (size_t i = 0; i < min(cmp->nr_shown, out->max_groups); i++)
		json_group(out, cmp, cmp->diff.groups.items[i]);
	json__close(json, ']');
}

int c2c_comparison__print_json(struct c2c_comparison *cmp)
{
	struct c2c_json out;

	c2c_json__init(&out);
	json__open(&out.json, NULL, '{');
	c2c_json__comparison(&out, cmp);
	json__close(&out.json, '}');
	putchar('\n');
	return 0;
}

int c2c_comparison__print_csv(struct c2c_comparison *cmp)
{
	printf("change,name,before_events,after_events,before_mean_latency,after_mean_latency");
	c2c_csv__count_names("before_");
	c2c_csv__count_names("after_");
	printf("\r\n");

	for (size_t i = 0; i < cmp->nr_shown; i++) {
		const struct c2c_diff_group *group = cmp->diff.groups.items[i];
		int side;

		printf("%s", c2c_change_names[group->change]);
		c2c_csv__text(group->members->name);
		for (side = 0; side < C2C_NR_SIDES; side++)
			c2c_csv__real(group->estimate[side].events);
		for (side = 0; side < C2C_NR_SIDES; side++)
			c2c_csv__real(c2c_tally__latency(&group->tally[side]));
		for (side = 0; side < C2C_NR_SIDES; side++)
			c2c_csv__counts(&group->tally[side].stats, is_timer(cmp));
		printf("\r\n");
	}
	return 0;
}
