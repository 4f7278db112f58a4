// SPDX-License-Identifier: GPL-2.0
/* A diff as text, JSON and CSV. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <linux/time64.h>

#include "builtin/c2c/diff/command.h"
#include "builtin/c2c/display.h"
#include "builtin/c2c/export.h"
#include "builtin/c2c/text.h"
#include "builtin/c2c/view.h"
#include "util/c2c/advice/sharing.h"
#include "util/mem/period.h"
#include "util/paragraph.h"

#define MAX_MEMBERS	8
#define DETAIL_INDENT	8
/* An unchanged group with fewer samples, on both sides together, is not worth a row. */
#define MIN_ROW_SAMPLES	10

static const struct c2c_stats *totals(const struct c2c_diff_report *dr, int side)
{
	return &dr->reports[side]->session.log.totals;
}

static bool is_timer(const struct c2c_diff_report *dr)
{
	return c2c_report__is_timer(dr->reports[0]);
}

const char *c2c_diff_report__unit(const struct c2c_diff_report *dr)
{
	const struct c2c_session *session = &dr->reports[0]->session;
	const char *period = mem_period__unit(&session->rec);

	if (session->display->unit != C2C_CYCLES)
		return period;
	return strcmp(period, "cycles") ? "cycles" : "weighted cycles";
}

const char *c2c_diff_report__sharing(const struct c2c_diff_report *dr,
				     const struct c2c_diff_group *group, int side)
{
	return dr->reports[0]->model.grouping.by->is_line ?
	       c2c_sharing_names[group->sharing[side]] : NULL;
}

/* Each of these two is negative where the recordings have only the other. */
static double share_of_loads(const struct c2c_diff_report *dr, const struct c2c_diff_group *group,
			     int side)
{
	const struct c2c_stats *all = totals(dr, side);
	/* -d shared counts stores too. */
	u64 whole = all->load + (dr->diff.options.by_overlap ? all->store : 0);

	return is_timer(dr) ? -1 : c2c_percent(group->estimate[side].samples, whole);
}

static double share_of_time(const struct c2c_diff_report *dr, const struct c2c_diff_group *group,
			    int side)
{
	return is_timer(dr) ? c2c_percent(group->estimate[side].events, totals(dr, side)->time) :
			       -1;
}

static const char *member_function(const struct c2c_identity *member)
{
	return member->site ? mem_site__symbol(member->site) : NULL;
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
		else if (m->source &&
			 (group->members->next || !strstr(group->name, m->source->title)))
			paragraph__addf(p, "%stouched by %s", sep, m->source->title);
		else if (!m->source && m->data.object && member_function(m) && group->members->next)
			paragraph__addf(p, "%stouched by %s", sep, member_function(m));
		else
			continue;
		nr++;
	}
}

static void print_group(struct paragraph *p, const struct c2c_diff_report *dr,
			const struct c2c_diff_group *group)
{
	const struct c2c_estimate *before = &group->estimate[C2C_BEFORE];
	const struct c2c_estimate *after = &group->estimate[C2C_AFTER];
	double unit = is_timer(dr) ? NSEC_PER_MSEC : 1;
	char percent[32] = "";

	if (before->samples && (group->change != C2C_SAME || after->samples))
		scnprintf(percent, sizeof(percent), "%+.1f%%",
			  100 * (after->events - before->events) / before->events);
	paragraph__addf(p, "%-7s %14.*f %14.*f %9s  %s", c2c_change_names[group->change],
			is_timer(dr), before->events / unit, is_timer(dr), after->events / unit,
			percent, group->name);
	paragraph__print(p, 0, DETAIL_INDENT);

	if (group->ratio.low) {
		paragraph__addf(p, "over all runs, ");
		c2c_ratio__describe(group->ratio, p);
		paragraph__addf(p,
				" the cost; found in %zu of %zu runs before, and %zu of %zu after",
				group->nr_found[C2C_BEFORE], dr->diff.nr_runs[C2C_BEFORE],
				group->nr_found[C2C_AFTER], dr->diff.nr_runs[C2C_AFTER]);
	}
	paragraph__print(p, DETAIL_INDENT, 2);
	if (group->is_negligible)
		paragraph__addf(p, "it has changed, but costs under 1%%, and so does not count");
	else if (group->change == C2C_SAME && !group->ratio.low &&
		 (after->events > 1.5 * before->events || before->events > 1.5 * after->events))
		paragraph__addf(p, "two runs of one program can differ by this much");
	paragraph__print(p, DETAIL_INDENT, 2);

	if (group->miss[C2C_BEFORE] || group->miss[C2C_AFTER])
		paragraph__addf(p, "misses %s -> %s, ",
				group->miss[C2C_BEFORE] ? group->miss[C2C_BEFORE]->title : "none",
				group->miss[C2C_AFTER] ? group->miss[C2C_AFTER]->title : "none");
	else if (c2c_diff_report__sharing(dr, group, C2C_BEFORE))
		paragraph__addf(p, "%s -> %s, ", c2c_sharing__title(group->sharing[C2C_BEFORE]),
				c2c_sharing__title(group->sharing[C2C_AFTER]));
	paragraph__addf(p, "samples %" PRIu64 " -> %" PRIu64, before->samples, after->samples);
	if (is_timer(dr)) {
		paragraph__addf(p, ", share of CPU time %.1f%% -> %.1f%%",
				share_of_time(dr, group, C2C_BEFORE),
				share_of_time(dr, group, C2C_AFTER));
		if (dr->diff.options.by_overlap)
			paragraph__addf(p, ", %s %.1f -> %.1f ms",
					group->miss[C2C_BEFORE] || group->miss[C2C_AFTER] ?
					"in all" : "shared or not",
					group->spent[C2C_BEFORE] / unit,
					group->spent[C2C_AFTER] / unit);
	} else {
		paragraph__addf(p, ", share of %s %.1f%% -> %.1f%%, mean latency ",
				dr->diff.options.by_overlap ? "accesses" : "loads",
				share_of_loads(dr, group, C2C_BEFORE),
				share_of_loads(dr, group, C2C_AFTER));
		add_latency(p, &group->tally[C2C_BEFORE]);
		paragraph__addf(p, " -> ");
		add_latency(p, &group->tally[C2C_AFTER]);
	}
	paragraph__print(p, DETAIL_INDENT, 2);

	add_members(p, group);
	paragraph__print(p, DETAIL_INDENT, 2);
}

const char *c2c_diff_report__column(const struct c2c_diff_report *dr)
{
	static const struct { const char *unit, *column; } columns[] = {
		{ "events", "Events" }, { "operations", "Ops" }, { "nanoseconds", "CPU ms" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		if (!strcmp(columns[i].unit, c2c_diff_report__unit(dr)))
			return columns[i].column;
	}
	return "Cycles";
}

bool c2c_diff_report__has_row(const struct c2c_diff_report *dr, const struct c2c_diff_group *group)
{
	u64 samples = group->estimate[C2C_BEFORE].samples + group->estimate[C2C_AFTER].samples;

	if (dr->show_all ||
	    (dr->show_regressions && (group->change == C2C_NEW || group->change == C2C_WORSE)))
		return true;
	return group->position < dr->nr_shown &&
	       (group->change != C2C_SAME || group->is_negligible || samples >= MIN_ROW_SAMPLES);
}

void c2c_diff_report__describe_rest(const struct c2c_diff_report *dr, struct paragraph *p)
{
	const struct c2c_diff_group *group;
	u64 samples[C2C_NR_SIDES] = { 0 };
	size_t nr = 0, changed = 0;

	id_pool__for_each(&dr->diff.groups, group) {
		if (c2c_diff_report__has_row(dr, group))
			continue;

		nr++;
		changed += group->change != C2C_SAME;
		for (int side = 0; side < C2C_NR_SIDES; side++)
			samples[side] += group->estimate[side].samples;
	}
	if (!nr)
		return;

	paragraph__addf(p, "... and %zu more, which --show-all lists: samples %" PRIu64, nr,
			samples[C2C_BEFORE]);
	paragraph__addf(p, " -> %" PRIu64 ", %zu changed", samples[C2C_AFTER], changed);
}

int c2c_diff_report__print_text(struct c2c_diff_report *dr)
{
	const char *unit = c2c_diff_report__column(dr);
	struct paragraph p = { .err = 0 };

	paragraph__addf(&p, "%s", dr->conclusion);
	paragraph__print(&p, 0, 0);
	if (dr->blindness)
		return paragraph__exit(&p);

	for (size_t i = 0, nr = 0; i < dr->diff.groups.nr; i++) {
		if (!c2c_diff_report__has_row(dr, dr->diff.groups.items[i]))
			continue;

		if (!nr && dr->diff.options.has_several_runs)
			printf("\nThe amounts are those of one typical pair of runs.");
		if (!nr++)
			printf("\n%-7s %7s before %8s after %9s  %s\n", "Change", unit, unit, "",
			       "Name");
		print_group(&p, dr, dr->diff.groups.items[i]);
	}
	c2c_diff_report__describe_rest(dr, &p);
	paragraph__print(&p, 0, 2);
	return paragraph__exit(&p);
}

static bool is_first_in_function(const struct c2c_diff_group *group,
				 const struct c2c_identity *member)
{
	const struct c2c_identity *m = group->members;

	while (m != member && strcmp(member_function(m) ?: "", member_function(member)))
		m = m->next;
	return m == member;
}

static void json_members(struct json *json, const struct c2c_diff_group *group)
{
	const struct c2c_identity *m;

	json__open(json, "fields", '[');
	for (m = group->members; m; m = m->next) {
		if (m->variable || m->field)
			json__text(json, NULL, m->field ?: m->name);
	}
	json__close(json, ']');

	json__open(json, "functions", '[');
	for (m = group->members; m; m = m->next) {
		if (member_function(m) && is_first_in_function(group, m))
			json__text(json, NULL, member_function(m));
	}
	json__close(json, ']');

	json__open(json, "sources", '[');
	for (m = group->members; m; m = m->next) {
		if (m->source)
			json__text(json, NULL, m->source->title);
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

static void json_ratio(struct json *json, struct c2c_ratio ratio)
{
	json__open(json, "ratio", '{');
	json__real(json, "value", ratio.value ?: -1);
	json__real(json, "low", ratio.low ?: -1);
	json__real(json, "high", ratio.high ?: -1);
	json__close(json, '}');
}

static void json_group(struct c2c_json *out, const struct c2c_diff_report *dr,
		       const struct c2c_diff_group *group)
{
	const struct c2c_estimate *estimate = group->estimate;
	struct json *json = &out->json;

	json__open(json, NULL, '{');
	json__text(json, "name", group->name);
	json__text(json, "change", c2c_change_names[group->change]);
	json__open(json, "sharing", '{');
	for (int side = 0; side < C2C_NR_SIDES; side++)
		json__text(json, c2c_side_names[side], c2c_diff_report__sharing(dr, group, side));
	json__close(json, '}');
	json__open(json, "misses", '{');
	for (int side = 0; side < C2C_NR_SIDES; side++)
		json__text(json, c2c_side_names[side],
			   group->miss[side] ? group->miss[side]->kind : NULL);
	json__close(json, '}');
	json_ratio(json, group->ratio);
	json_pair(json, "runs", group->nr_found[C2C_BEFORE], group->nr_found[C2C_AFTER]);
	json__bool(json, "comes_and_goes", group->comes_and_goes);
	json_members(json, group);
	json_pair(json, "events", estimate[C2C_BEFORE].events, estimate[C2C_AFTER].events);
	json_pair(json, "spent", group->spent[C2C_BEFORE], group->spent[C2C_AFTER]);
	json_pair(json, "count", estimate[C2C_BEFORE].samples, estimate[C2C_AFTER].samples);
	json_pair(json, "percent_of_loads", share_of_loads(dr, group, C2C_BEFORE),
		  share_of_loads(dr, group, C2C_AFTER));
	json_pair(json, "percent_of_time", share_of_time(dr, group, C2C_BEFORE),
		  share_of_time(dr, group, C2C_AFTER));
	json_pair(json, "mean_latency", c2c_tally__latency(&group->tally[C2C_BEFORE]),
		  c2c_tally__latency(&group->tally[C2C_AFTER]));
	for (int side = 0; side < C2C_NR_SIDES; side++)
		c2c_json__counts(out, c2c_side_names[side], &group->tally[side].stats);
	json__close(json, '}');
	putchar('\n');
}

void c2c_json__diff(struct c2c_json *out, const struct c2c_diff_report *dr)
{
	struct json *json = &out->json;

	out->no_places = is_timer(dr);
	json__u64(json, "version", C2C_JSON_VERSION);
	json__text(json, "display", dr->reports[0]->session.display->name);
	json__text(json, "group_by", dr->reports[0]->model.grouping.by->name);
	json__text(json, "unit", c2c_unit_names[dr->reports[0]->session.display->unit]);
	json__text(json, "conclusion", dr->conclusion);
	json__bool(json, "can_tell", dr->diff.outcome != C2C_CANNOT_TELL);
	json__bool(json, "regressed", dr->diff.outcome == C2C_REGRESSED);
	json_pair(json, "runs", dr->diff.nr_runs[C2C_BEFORE], dr->diff.nr_runs[C2C_AFTER]);
	if (is_timer(dr)) {
		json__open(json, "cpu_time", '{');
		for (int side = 0; side < C2C_NR_SIDES; side++)
			json__real(json, c2c_side_names[side], dr->diff.time.medians[side]);
		json_ratio(json, dr->diff.time.ratio);
		json__close(json, '}');
	} else {
		json__null(json, "cpu_time");
	}
	json__text(json, "events_unit", c2c_diff_report__unit(dr));

	json__open(json, "warnings", '[');
	for (int i = 0; i < dr->nr_warnings; i++)
		json__text(json, NULL, dr->warnings[i]);
	json__close(json, ']');

	json_pair(json, "events", dr->diff.totals[C2C_BEFORE].events,
		  dr->diff.totals[C2C_AFTER].events);
	for (int side = 0; side < C2C_NR_SIDES; side++)
		c2c_json__counts(out, c2c_side_names[side], totals(dr, side));

	json__open(json, "groups", '[');
	for (size_t i = 0; i < min(dr->nr_shown, out->max_groups); i++)
		json_group(out, dr, dr->diff.groups.items[i]);
	json__close(json, ']');
}

int c2c_diff_report__print_json(struct c2c_diff_report *dr)
{
	struct c2c_json out;

	c2c_json__init(&out);
	json__open(&out.json, NULL, '{');
	c2c_json__diff(&out, dr);
	json__close(&out.json, '}');
	putchar('\n');
	return 0;
}

int c2c_diff_report__print_csv(struct c2c_diff_report *dr)
{
	printf("change,name,before_events,after_events,before_mean_latency,after_mean_latency");
	c2c_csv__count_names("before_");
	c2c_csv__count_names("after_");
	printf(",can_tell,before_sharing,after_sharing\r\n");

	for (size_t i = 0; i < dr->nr_shown; i++) {
		const struct c2c_diff_group *group = dr->diff.groups.items[i];
		int side;

		printf("%s", c2c_change_names[group->change]);
		c2c_csv__text(group->name);
		for (side = 0; side < C2C_NR_SIDES; side++)
			c2c_csv__real(group->estimate[side].events);
		for (side = 0; side < C2C_NR_SIDES; side++)
			c2c_csv__real(c2c_tally__latency(&group->tally[side]));
		for (side = 0; side < C2C_NR_SIDES; side++)
			c2c_csv__counts(&group->tally[side].stats, is_timer(dr));
		printf(",%s", dr->diff.outcome != C2C_CANNOT_TELL ? "true" : "false");
		for (side = 0; side < C2C_NR_SIDES; side++)
			c2c_csv__text(c2c_diff_report__sharing(dr, group, side));
		printf("\r\n");
	}
	return 0;
}
