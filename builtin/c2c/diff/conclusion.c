// SPDX-License-Identifier: GPL-2.0
/* The sentences that a diff opens with. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "builtin/c2c/diff/command.h"
#include "builtin/c2c/display.h"
#include "builtin/c2c/text.h"
#include "builtin/c2c/view.h"
#include "util/c2c/naming.h"
#include "util/mem/period.h"
#include "util/paragraph.h"

void c2c_ratio__describe(struct c2c_ratio ratio, struct paragraph *p)
{
	int digits = ratio.value < 0.95 ? 2 : ratio.value < 10;

	paragraph__addf(p, "%.*f times", digits, ratio.value);
	if (ratio.low)
		paragraph__addf(p, " (%.*f to %.*f)", digits, ratio.low, digits, ratio.high);
}

static void add_totals(struct paragraph *p, const struct c2c_diff_report *dr)
{
	const struct c2c_display *display = dr->reports[0]->session.display;
	const struct c2c_estimate *sums = dr->diff.totals;

	if (!c2c_report__is_timer(dr->reports[0])) {
		const char *period = mem_period__unit(&dr->reports[0]->session.rec);

		paragraph__addf(p, "%s went from %.0f to %.0f estimated %s", display->title,
				sums[C2C_BEFORE].events, sums[C2C_AFTER].events,
				c2c_diff_report__unit(dr));
		paragraph__addf(p, "%s.", strcmp(period, "cycles") ? "" :
				", as IBS counts cycles and not accesses between samples");
		return;
	}

	if (dr->diff.options.has_several_runs) {
		paragraph__addf(p, "the median CPU time went from ");
	} else {
		paragraph__addf(p, "%s went from ",
				display->whole ? display->title : "CPU time on memory");
		c2c_text__amount(p, display, sums[C2C_BEFORE].events);
		paragraph__addf(p, " to ");
		c2c_text__amount(p, display, sums[C2C_AFTER].events);
		paragraph__addf(p, ", and all CPU time from ");
	}
	c2c_text__amount(p, display, dr->diff.time.medians[C2C_BEFORE]);
	paragraph__addf(p, " to ");
	c2c_text__amount(p, display, dr->diff.time.medians[C2C_AFTER]);
	if (dr->diff.time.ratio.low) {
		paragraph__addf(p, ", and run against run it is ");
		c2c_ratio__describe(dr->diff.time.ratio, p);
	}
	paragraph__addf(p, ".");
}

/* Sums one side's time by the name of each function, and keeps a site of each. */
static int sum_functions(const struct mem_log *log, struct string_ids *names,
			 struct u64_table *times, struct u64_table *sites)
{
	struct u64_table by_site = { .nr = 0 };
	struct u64_slot *slot;
	int err = 0;

	mem_log__for_each_from(log, log->all, sample) {
		u64 time = mem_sample__source(&sample)->stats.time * mem_sample__cost(&sample);

		err = err ?:
		      time ? u64_table__add(&by_site, mem_sample__get(&sample, MEM_SITE), time) : 0;
	}

	u64_table__for_each(&by_site, slot) {
		const struct mem_site *site = log->resolver->sites.items[slot->key];
		u32 id = string_ids__getf(names, "%s", c2c_function_name(site) ?: C2C_UNNAMED);

		err = err ?: id ? u64_table__add(times, id, slot->value) : -ENOMEM;
		err = err ?: u64_table__set_ptr(sites, id, site);
	}
	u64_table__exit(&by_site);
	return err;
}

static void add_part(struct paragraph *p, const struct c2c_diff_report *dr, const char *name,
		     double before, double after)
{
	const struct c2c_display *display = dr->reports[0]->session.display;

	paragraph__addf(p, " The largest part is in %s, which %swent from ", name,
			dr->diff.options.has_several_runs ? "in one pair of runs " : "");
	c2c_text__amount(p, display, before);
	paragraph__addf(p, " to ");
	c2c_text__amount(p, display, after);
	paragraph__addf(p, ".");
}

static void add_function(struct paragraph *p, const struct c2c_diff_report *dr, int side)
{
	struct u64_table times[C2C_NR_SIDES] = { { .nr = 0 } }, sites = { .nr = 0 };
	const double *unsampled = dr->diff.options.unsampled;
	struct string_ids names = { .map = NULL };
	struct u64_slot *slot;
	s64 most = 0;
	u32 best = 0;

	for (int i = 0; i < C2C_NR_SIDES; i++)
		p->err = p->err ?:
			 sum_functions(&dr->reports[i]->session.log, &names, &times[i], &sites);

	u64_table__for_each(&times[side], slot) {
		s64 more = slot->value - u64_table__get(&times[!side], slot->key);

		best = more > most ? slot->key : best;
		most = max(most, more);
	}

	if (unsampled[side] - unsampled[!side] > most)
		add_part(p, dr, "the kernel or other code that is not sampled",
			 unsampled[C2C_BEFORE], unsampled[C2C_AFTER]);
	else if (best && !p->err)
		add_part(p, dr, c2c_function_name(u64_table__get_ptr(&sites, best)) ?: C2C_UNNAMED,
			 u64_table__get(&times[C2C_BEFORE], best),
			 u64_table__get(&times[C2C_AFTER], best));

	u64_table__exit(&times[C2C_BEFORE]);
	u64_table__exit(&times[C2C_AFTER]);
	u64_table__exit(&sites);
	string_ids__exit(&names);
}

/* Whether the groups that have changed are all that there is to say of the CPU time. */
static bool is_time_told(const struct c2c_diff *diff)
{
	const size_t *changes = diff->changes;

	if (!diff->time.is_large || diff->time.is_in_changes)
		return true;
	return diff->time.is_in_findings &&
	       (diff->time.side == C2C_AFTER ? changes[C2C_NEW] + changes[C2C_WORSE] :
					       changes[C2C_GONE] + changes[C2C_BETTER]);
}

static void add_time(struct paragraph *p, const struct c2c_diff_report *dr)
{
	const struct c2c_time_change *time = &dr->diff.time;
	const struct id_pool *findings = &dr->reports[time->side]->session.findings.all;

	paragraph__addf(p, "CPU time %s ", time->side == C2C_AFTER ? "grew" : "fell to");
	c2c_ratio__describe(time->ratio, p);
	paragraph__addf(p, "%s", time->side == C2C_AFTER ? "" : " what it was");
	if (dr->blindness) {
		paragraph__addf(p, ".");
		add_function(p, dr, time->side);
	} else if (time->is_in_findings && findings->nr) {
		const struct c2c_finding *top = findings->items[0];

		paragraph__addf(p, ", mostly in findings. The costliest %s is %s on %s.",
				c2c_side_names[time->side], top->title, top->name);
	} else {
		paragraph__addf(p, ", and no finding accounts for that.");
		add_function(p, dr, time->side);
	}

	if (dr->diff.options.is_repeat)
		paragraph__addf(p,
				" Both recordings are of the same command and build, so only chance or their input can differ: compare more runs, with --run.");
	else if (!time->is_proven)
		paragraph__addf(p, time->ratio.low ?
				" The runs vary too much to be sure: use more, or longer ones." :
				" So few runs cannot tell that from chance: compare three or more a side, as --run does by default.");
	paragraph__addf(p, " ");
}

static void add_changes(struct paragraph *p, const struct c2c_diff *diff)
{
	static const enum c2c_change order[] = { C2C_NEW, C2C_WORSE, C2C_GONE, C2C_BETTER };
	struct c2c_diff_group *group;

	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		int side = order[i] == C2C_NEW || order[i] == C2C_WORSE ? C2C_AFTER : C2C_BEFORE;
		size_t nr = diff->changes[order[i]];

		id_pool__for_each(&diff->groups, group) {
			if (group->change != order[i])
				continue;

			paragraph__addf(p, "%s", group->name);
			if (group->miss[side])
				paragraph__addf(p, " (%s)", group->miss[side]->title);
			if (nr > 1)
				paragraph__addf(p, " and %zu more", nr - 1);
			paragraph__addf(p, " %s %s", nr > 1 ? "are" : "is",
					c2c_change_names[order[i]]);
			if (nr == 1 && group->ratio.low) {
				paragraph__addf(p, ", and costs ");
				c2c_ratio__describe(group->ratio, p);
				paragraph__addf(p, " as much");
			}
			paragraph__addf(p, "; ");
			break;
		}
	}
}

static void add_erratic(struct paragraph *p, const struct c2c_diff *diff)
{
	const struct c2c_diff_group *group;

	id_pool__for_each(&diff->groups, group) {
		if (group->comes_and_goes && group->change == C2C_SAME &&
		    !group->miss[C2C_BEFORE] &&
		    !group->miss[C2C_AFTER] && diff->options.is_contention)
			return paragraph__addf(p,
					       " The sharing of %s comes and goes between runs of one build, as it does with alignment or scheduling.",
					       group->name);
	}
}

int c2c_diff_report__conclude(struct c2c_diff_report *dr)
{
	static const char * const verdicts[2][2] = {
		{ "No change beyond sampling noise", "Worse" }, { "Better", "Better and worse" },
	};
	const struct c2c_diff *diff = &dr->diff;
	bool better = diff->changes[C2C_GONE] || diff->changes[C2C_BETTER];
	bool worse = diff->changes[C2C_NEW] || diff->changes[C2C_WORSE];
	const char *verdict = verdicts[better][worse];
	struct paragraph p = { .err = 0 };

	if (dr->blindness) {
		if (diff->outcome == C2C_REGRESSED)
			add_time(&p, dr);
		paragraph__addf(&p, "Cannot tell%s: %s", p.text.len ? " why" : "", dr->blindness);
		goto out;
	}

	/* Less time may only be less work, so a finding that is gone keeps the first word then. */
	if (!is_time_told(diff) && (diff->time.side == C2C_AFTER || !(better || worse))) {
		add_time(&p, dr);
		verdict = better || worse ? "Also" : "No finding has changed beyond doubt";
	} else if (!better && !worse && diff->options.has_several_runs) {
		verdict = c2c_ratio__of(diff->time.ratio, diff->time.side).low > 1 ?
			  "No change that is large enough to count" :
			  "No change beyond how much the runs vary";
	}

	paragraph__addf(&p, "%s: ", verdict);
	add_changes(&p, diff);
	add_totals(&p, dr);
	add_erratic(&p, diff);
out:
	dr->conclusion = p.err ? NULL : strbuf_detach(&p.text, NULL);
	return paragraph__exit(&p);
}
