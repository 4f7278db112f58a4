// SPDX-License-Identifier: GPL-2.0
/* --explain: a short finding for each line, with who does what and what mends it. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitmap.h>

#include "c2c-display.h"
#include "c2c-text.h"
#include "c2c-view.h"
#include "util/paragraph.h"

#define MAX_ACCESSES	16
#define MAX_TIDS	6
#define MAX_FIELDS	8
#define MAX_OWNERS	8
/* The largest line, doubled by --double-cl. */
#define MAX_OFFSETS	1024
#define INDENT		4

static void add_field(struct paragraph *p, const struct c2c_access *access)
{
	if (access->field)
		paragraph__addf(p, "%s", access->field);
	else
		paragraph__addf(p, "offset 0x%x", access->item);
}

static void add_tids(struct paragraph *p, const struct c2c_group *group,
		     const struct c2c_access *access)
{
	pid_t *tids;
	size_t nr = c2c_access__tids(access, group, &tids);

	paragraph__addf(p, " by thread%s", plural(nr));
	for (size_t i = 0; i < min_t(size_t, nr, MAX_TIDS); i++)
		paragraph__addf(p, "%s %d", i ? "," : "", tids[i]);
	if (nr > MAX_TIDS)
		paragraph__addf(p, " and %zu more", nr - MAX_TIDS);
	free(tids);
}

static void add_count(struct paragraph *p, const char **sep, u64 n, const char *what)
{
	if (!n)
		return;

	paragraph__addf(p, "%s%" PRIu64 " %s%s", *sep, n, what, plural(n));
	*sep = ", ";
}

static void print_access(struct paragraph *p, struct c2c_model *model,
			 const struct c2c_group *group, const struct c2c_access *access)
{
	static const char * const verbs[2][2] = {
		{ "touched", "written" }, { "read", "read and written" },
	};
	const struct c2c_stats *stats = &access->tally.stats;
	const char *srcline = c2c_model__srcline(model, access->site), *sep = ": ";

	paragraph__addf(p, "%s", verbs[stats->load || stats->updates]
				      [stats->store || stats->locks || stats->updates]);
	add_tids(p, group, access);
	if (access->site->sym)
		paragraph__addf(p, " in %s", mem_site__symbol(access->site));
	else
		paragraph__addf(p, " at 0x%" PRIx64, access->site->ip);
	if (srcline)
		paragraph__addf(p, " (%s)", srcline);

	if (mem_recording__is_timer(&model->log->rec)) {
		paragraph__addf(p, ": %.1f%% of CPU time",
				c2c_percent(stats->time, model->log->totals.time));
		paragraph__print(p, 2 * INDENT, 2);
		return;
	}

	add_count(p, &sep, stats->store, "store");
	add_count(p, &sep, stats->load, "load");
	add_count(p, &sep, stats->tot_hitm, "HITM");
	add_count(p, &sep, stats->tot_peer, "peer snoop");
	add_count(p, &sep, c2c_stats__load_miss(stats), "DRAM load");
	paragraph__print(p, 2 * INDENT, 2);
}

/* Stores rank nothing, so a cut by rank alone would leave out the writers. */
static bool is_shown(const struct c2c_group *group, const struct c2c_access *access)
{
	return access->rank < MAX_ACCESSES ||
	       access->tally.stats.store * MAX_ACCESSES >= (group->tally.stats.store ?: 1);
}

static void print_accesses(struct paragraph *p, struct c2c_model *model,
			   const struct c2c_group *group)
{
	struct c2c_access *access;
	size_t hidden = 0;
	int item = -1;

	id_pool__for_each(&group->accesses, access) {
		if (!is_shown(group, access)) {
			hidden++;
			continue;
		}

		if (access->item != item) {
			item = access->item;
			add_field(p, access);
			if (access->field)
				paragraph__addf(p, ", at offset 0x%x", item);
			paragraph__print(p, INDENT, 2);
		}
		print_access(p, model, group, access);
	}

	if (hidden)
		printf("%*s... and %zu more, which --format json lists\n", INDENT, "", hidden);
}

static void add_fields(struct paragraph *p, const struct c2c_group *group, unsigned long *items)
{
	int nr = bitmap_weight(items, MAX_OFFSETS), done = 0, item;

	for_each_set_bit(item, items, MAX_OFFSETS) {
		if (done == MAX_FIELDS) {
			paragraph__addf(p, " and %d more", nr - done);
			break;
		}
		paragraph__addf(p, "%s", !done ? "" : done == nr - 1 ? " and " : ", ");
		add_field(p, c2c_group__access_at(group, item));
		done++;
	}
}

/* Whether the items are in different elements of one array. */
static bool are_elements(const struct c2c_group *group, unsigned long *items)
{
	const char *first = NULL;
	int item;

	for_each_set_bit(item, items, MAX_OFFSETS) {
		const char *field = c2c_group__access_at(group, item)->field;
		size_t array = field ? strcspn(field, "[") : 0;

		if (!field || !field[array])
			continue;
		if (first && !strncmp(first, field, array + 1) &&
		    strncmp(first, field, strcspn(field, "]") + 1))
			return true;
		first = field;
	}
	return false;
}

/* The fields of one thread can stay together. Takes those of the first item's main user. */
static void take_one_owner(unsigned long *items, const u32 *owners, unsigned long *taken)
{
	u32 owner = owners[find_first_bit(items, MAX_OFFSETS)];
	int item;

	bitmap_zero(taken, MAX_OFFSETS);
	for_each_set_bit(item, items, MAX_OFFSETS) {
		if (owners[item] == owner) {
			__set_bit(item, taken);
			__clear_bit(item, items);
		}
	}
}

static void add_false_fix(struct paragraph *p, const struct c2c_group *group)
{
	DECLARE_BITMAP(written, MAX_OFFSETS) = { 0 };
	DECLARE_BITMAP(others, MAX_OFFSETS) = { 0 };
	DECLARE_BITMAP(together, MAX_OFFSETS);
	u32 owners[MAX_OFFSETS] = { 0 };
	struct c2c_use *use;
	bool elements;
	int nr = 0;

	/* The uses are sorted by samples, so an item's first is that of its main user. */
	id_pool__for_each(&group->uses, use) {
		if (use->falsely_shared && !test_bit(use->item, written)) {
			__set_bit(use->item, written);
			owners[use->item] = use->thread;
		} else if (!use->falsely_shared && use->samples > 1) {
			__set_bit(use->item, others);
		}
	}
	elements = are_elements(group, written);

	paragraph__addf(p, " Move these apart, onto separate cache lines: ");
	for (; nr < MAX_OWNERS && !bitmap_empty(written, MAX_OFFSETS); nr++) {
		take_one_owner(written, owners, together);
		paragraph__addf(p, "%s", nr ? "; " : "");
		add_fields(p, group, together);
	}
	if (!bitmap_empty(written, MAX_OFFSETS))
		paragraph__addf(p, "; and so on");
	if (!bitmap_empty(others, MAX_OFFSETS)) {
		paragraph__addf(p, "; ");
		add_fields(p, group, others);
	}
	paragraph__addf(p, ". Pad or align each %s to %" PRIu64 " bytes.",
			elements ? "element" : "part", group->size);
}

static void add_true_fix(struct paragraph *p, const struct c2c_group *group)
{
	DECLARE_BITMAP(shared, MAX_OFFSETS) = { 0 };
	struct c2c_use *use;

	id_pool__for_each(&group->uses, use) {
		if (use->truly_shared)
			__set_bit(use->item, shared);
	}

	paragraph__addf(p, " Several threads need ");
	add_fields(p, group, shared);
	paragraph__addf(p, ", where padding will not help: write less often,");
	paragraph__addf(p, " or keep a copy for each thread and combine them later.");
}

static void print_fix(struct paragraph *p, const struct c2c_group *group)
{
	const struct c2c_stats *stats = &group->tally.stats;
	enum c2c_sharing sharing = group->sharing;

	paragraph__addf(p, "Fix:");
	if (sharing == C2C_SHARING_FALSE || sharing == C2C_SHARING_MIXED)
		add_false_fix(p, group);
	if (sharing == C2C_SHARING_TRUE || sharing == C2C_SHARING_MIXED)
		add_true_fix(p, group);

	if (sharing == C2C_SHARING_UNKNOWN)
		paragraph__addf(p, " Too few samples. Record more, or try --group-by object.");
	else if (group->in_turns)
		paragraph__addf(p, " Nothing to move: its threads used it one after the other.");
	else if (sharing == C2C_SHARING_NONE && stats->rmt_dram > stats->lcl_dram)
		paragraph__addf(p, " Its misses go to another node. Allocate it where it is used.");
	else if (sharing == C2C_SHARING_NONE)
		paragraph__addf(p, " Nothing to move: it has one thread, or no sign of a write.");
	paragraph__print(p, INDENT, 5);
}

static void print_finding(struct paragraph *p, struct c2c_report *report, size_t index)
{
	struct c2c_model *model = &report->model;
	const struct c2c_group *group = &model->groups[index];
	double latency = c2c_tally__latency(&group->tally);

	putchar('\n');
	paragraph__addf(p, "#%zu %s: %s, %.1f%% of %s", index, group->name ?: C2C_UNNAMED,
			c2c_verdicts[group->sharing],
			c2c_report__share(report, group->tally.count),
			c2c_display__whole_title(report->session.display));
	paragraph__print(p, 0, INDENT);

	paragraph__addf(p, "line 0x%" PRIx64 ", %zu thread%s", group->address, group->threads.nr,
			plural(group->threads.nr));
	if (report->session.display->whole && group->tally.count < 0.95 * group->tally.stats.time)
		paragraph__addf(p, ", %.1f%% of CPU time with the spells when it was not shared",
				c2c_report__share(report, group->tally.stats.time));
	if (latency >= 0)
		paragraph__addf(p, ", mean load latency %.0f cycles", latency);
	if (model->log->rec.topology.nr_nodes > 1)
		c2c_text__nodes(p, group);
	paragraph__print(p, INDENT, 2);

	print_accesses(p, model, group);
	print_fix(p, group);
}

int c2c_report__print_findings(struct c2c_report *report)
{
	struct paragraph p = { .err = 0 };

	c2c_text__heading(&p, report);
	for (size_t i = 0; i < report->model.ranking.nr; i++)
		print_finding(&p, report, i);
	return paragraph__exit(&p);
}
