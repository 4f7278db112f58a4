// SPDX-License-Identifier: GPL-2.0
/* What keeps one side from showing a change. A check must not pass on such a recording. */
#include <inttypes.h>
#include <string.h>
#include <linux/time64.h>

#include "builtin/c2c/diff/command.h"
#include "builtin/c2c/display.h"
#include "builtin/c2c/view.h"
#include "util/c2c/diff/join.h"
#include "util/evlist.h"
#include "util/mem/period.h"
#include "util/paragraph.h"
#include "util/session.h"

/* From these percentages on, what is missing could be the change. */
#define MAX_LOST	5
#define MAX_UNDECODED	20
#define MAX_BARE	10
/* Below this one, samples without symbols are strays, as from another program. */
#define STRAY_BARE	2
/* With fewer, a line that takes a quarter of the time would be within noise. */
#define MIN_SAMPLES	40
/* Hardware samples get rarer with a fix, but not down to a handful from so many times that. */
#define MAX_SHRINKING	100
/* A line with this percentage of the time is hot. */
#define HOT_LINE	5
/* A throttled event sleeps until the next tick, and HZ is at least 100. */
#define LONGEST_TICK	(10 * NSEC_PER_MSEC)

struct side {
	const struct c2c_session	*session;
	const struct mem_recording	*rec;
	const struct c2c_stats		*totals;
	const struct c2c_identity_side	*names;
	const struct side		*other;
	struct c2c_diff			*diff;
	int				 index;
};

/*
 * Each weigh_ function is given a gap of the side, and each check_ function compares the side with
 * the other. Both kinds may word a warning, and return whether the side is blind.
 */
static bool weigh_cut(const struct side *side __maybe_unused, const struct mem_gap *gap,
		      struct paragraph *p)
{
	paragraph__addf(p, "It %s. Record it again.",
			gap->code == MEM_GAP_TRUNCATED ? "is cut short" : "has no samples");
	return true;
}

static bool weigh_grave(const struct side *side, const struct mem_gap *gap, struct paragraph *p)
{
	mem_gap__describe(gap, p);

	/* A timer's stalls need no second CPU. */
	return gap->kind->hides != MEM_HIDES_SHARING || side->session->display->needs_shared ||
	       !mem_recording__is_timer(side->rec);
}

static bool weigh_unknown_code(const struct side *side, const struct mem_gap *gap,
			       struct paragraph *p)
{
	const struct mem_gap *why;

	if (gap->percent < MAX_UNDECODED)
		return false;

	paragraph__append(p, &gap->words);
	id_pool__for_each(&side->rec->gaps.all, why) {
		if (why->code == MEM_GAP_JITDUMP)
			mem_gap__describe(why, p);
	}
	return true;
}

static bool check_accesses(const struct side *side, struct paragraph *p)
{
	bool is_timer = mem_recording__is_timer(side->rec);
	bool needs_loads = !side->session->display->needs_shared || side->other->totals->load;

	/* Code that only computes has no addresses, and a gap says so if they were lost. */
	if (is_timer)
		return false;

	if (!side->rec->has_addr || !side->rec->has_data_src)
		paragraph__addf(p, "No sample has a data %s. Record with 'perf c2c record'.",
				side->rec->has_addr ? "source" : "address");
	else if (!side->totals->load && needs_loads)
		paragraph__addf(p, "It has no loads. Record both loads and stores.");
	else
		return false;
	return true;
}

static bool check_count(const struct side *side, struct paragraph *p)
{
	u64 own = side->totals->nr_entries;

	if (own >= MIN_SAMPLES)
		return false;

	paragraph__addf(p, "It has only %" PRIu64 " sample%s. Record a longer run.", own,
			own == 1 ? "" : "s");
	return mem_recording__is_timer(side->rec) ||
	       own * MAX_SHRINKING <= side->other->totals->nr_entries;
}

static bool is_shared_on_other_side(const struct side *side, const struct c2c_group *line)
{
	const struct c2c_access *access;

	id_pool__for_each(&line->accesses, access) {
		const struct c2c_diff_group *group = c2c_stats__writes(&access->tally->stats) ?
			c2c_diff__group_of(side->diff, side->index, &access->first) : NULL;

		if (group && c2c_diff_group__is_found(group, !side->index))
			return true;
	}
	return false;
}

static bool check_overlap(const struct side *side, struct paragraph *p)
{
	const struct c2c_contention *contention = &side->session->contention;
	const struct c2c_model *model = &contention->model;
	bool is_doubtful = false;

	if (!side->session->display->needs_shared || !mem_recording__is_timer(side->rec))
		return false;

	for (size_t i = 0; i < model->ranking.nr; i++) {
		const struct c2c_group *line = &model->groups[i];

		if (c2c_percent(line->tally.stats.time, side->totals->time) < HOT_LINE ||
		    !c2c_contention__took_turns(contention, line->line))
			continue;

		is_doubtful = true;
		if (contention->runs.hardly_overlap || is_shared_on_other_side(side, line)) {
			paragraph__addf(p,
					"Several threads use a line that is written, but they hardly ran side by side. Record a longer run, or with two CPUs free.");
			return true;
		}
	}

	if (is_doubtful)
		paragraph__addf(p,
				"Several threads use a hot, written line, but never at once. Unless that is by design, it may hide sharing.");
	return false;
}

static bool check_unjudged(const struct side *side, struct paragraph *p)
{
	if (100 * side->diff->options.unjudged[side->index] >= MAX_UNDECODED)
		c2c_session__describe_unjudged(side->session, /*once=*/false, p);
	return false;
}

static bool check_unit(const struct side *side, struct paragraph *p)
{
	const char *own = mem_period__unit(side->rec), *other = mem_period__unit(side->other->rec);

	if (!strcmp(own, other))
		return false;

	paragraph__addf(p, "Its periods count %s, and the other's %s.", own, other);
	paragraph__addf(p, " Record both on the same kind of CPU, with the same command.");
	return true;
}

static bool weigh_lost(const struct side *side __maybe_unused, const struct mem_gap *gap,
		       struct paragraph *p)
{
	paragraph__addf(p, "%.1f%% of its samples were lost.", gap->percent);
	paragraph__append(p, &gap->step);
	return gap->percent >= MAX_LOST;
}

static bool weigh_throttling(const struct side *side, const struct mem_gap *gap,
			     struct paragraph *p)
{
	u64 times = evlist__stats(side->rec->session->evlist)->nr_events[PERF_RECORD_THROTTLE];

	paragraph__addf(p, "The kernel throttled its event %" PRIu64 " time%s,", times,
			times == 1 ? "" : "s");
	paragraph__addf(p, " which drops samples uncounted.");
	paragraph__append(p, &gap->step);
	return 100 * times * LONGEST_TICK >= MAX_LOST * mem_log__duration(&side->session->log);
}

/* Where both lack their symbols, code is matched by its offset. */
static bool check_symbols(const struct side *side, struct paragraph *p)
{
	const struct c2c_identity_side *own = side->names, *other = side->other->names;

	if (own->nr_bare >= C2C_MIN_CHANGE_SAMPLES && other->nr_counted >= C2C_MIN_CHANGE_SAMPLES &&
	    c2c_percent(own->nr_bare, own->nr_counted) >= MAX_BARE &&
	    c2c_percent(other->nr_bare, other->nr_counted) < STRAY_BARE) {
		paragraph__addf(p, "Only this side lacks symbols, so nothing can be matched: %s is",
				own->bare_file ?: "its program");
		paragraph__addf(p, " missing, stripped or another build. " MEM_SUPPLY_BINARIES);
		return true;
	}
	return false;
}

static const struct {
	enum mem_gap_code code;
	bool (*weigh)(const struct side *side, const struct mem_gap *gap, struct paragraph *p);
	bool (*check)(const struct side *side, struct paragraph *p);
	bool keeps_time;
} checks[] = {
	{ MEM_GAP_TRUNCATED,		.weigh = weigh_cut },
	{ MEM_GAP_NO_SAMPLES,		.weigh = weigh_cut },
	{ MEM_GAP_MISSED_TIME,		.weigh = weigh_grave },
	{ MEM_GAP_FILTERED,		.weigh = weigh_grave },
	{ MEM_GAP_FILTERED_TO_ONE,	.weigh = weigh_grave },
	{ MEM_GAP_NO_SNOOP,		.weigh = weigh_grave },
	{ MEM_GAP_NO_CPU,		.weigh = weigh_grave },
	{ MEM_GAP_ONE_CPU,		.weigh = weigh_grave, .keeps_time = true },
	{ MEM_GAP_TOO_SLOW,		.weigh = weigh_grave },
	{ MEM_GAP_NO_LATENCY,		.weigh = weigh_grave },
	{ MEM_GAP_UNDECODED,		.weigh = weigh_grave, .keeps_time = true },
	{ MEM_GAP_ATOMICS,		.weigh = weigh_grave, .keeps_time = true },
	{ MEM_GAP_UNKNOWN_CODE,		.weigh = weigh_unknown_code, .keeps_time = true },
	{ .check = check_accesses },
	{ .check = check_count },
	{ .check = check_overlap, .keeps_time = true },
	{ .check = check_unit },
	{ MEM_GAP_LOST,			.weigh = weigh_lost },
	{ MEM_GAP_TIMER_THROTTLED,	.weigh = weigh_throttling },
	{ MEM_GAP_THROTTLED,		.weigh = weigh_throttling },
	{ .check = check_symbols, .keeps_time = true },
	{ .check = check_unjudged },
};

/*
 * Only the first cause of blindness is told, since the others tend to follow from it. They are
 * still looked for while the CPU time may be right.
 */
static int check_side(struct c2c_diff_report *dr, const struct side *side, const char *path)
{
	bool was_blind = false, has_no_time = false;
	int err = 0;

	for (size_t i = 0; !err && !has_no_time && i < ARRAY_SIZE(checks); i++) {
		struct mem_gap *gap = mem_gaps__find(&side->rec->gaps, checks[i].code);
		struct paragraph p = { .err = 0 };
		bool is_blind = false;

		if (checks[i].check)
			is_blind = checks[i].check(side, &p);
		else if (gap)
			is_blind = checks[i].weigh(side, gap, &p);
		if (is_blind && dr->diff.sight != C2C_SEES_NOTHING)
			dr->diff.sight = checks[i].keeps_time ? C2C_SEES_TIME : C2C_SEES_NOTHING;
		if (p.text.len && !was_blind)
			err = c2c_diff_report__warn(dr, is_blind, "%s: %s", path, p.text.buf);
		if (p.text.len && !was_blind && checks[i].weigh)
			gap->is_told = true;
		was_blind |= is_blind;
		has_no_time = is_blind && !checks[i].keeps_time;
		err = paragraph__exit(&p) ?: err;
	}
	return err;
}

int c2c_diff_report__check_sight(struct c2c_diff_report *dr)
{
	struct side sides[C2C_NR_SIDES];

	for (int i = 0; i < C2C_NR_SIDES; i++) {
		const struct c2c_session *session = &dr->reports[i]->session;

		sides[i] = (struct side) {
			session, &session->rec, &session->log.totals, &dr->diff.identities.sides[i],
			&sides[!i], &dr->diff, i,
		};
	}
	return check_side(dr, &sides[C2C_BEFORE], dr->reports[C2C_BEFORE]->path) ?:
	       check_side(dr, &sides[C2C_AFTER], dr->reports[C2C_AFTER]->path);
}
