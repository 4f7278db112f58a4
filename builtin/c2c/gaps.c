// SPDX-License-Identifier: GPL-2.0
/* The gaps that depend on the mode, the filters or the list, and what they leave of "nothing". */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <linux/string.h>

#include "builtin/c2c/coverage.h"
#include "builtin/c2c/display.h"
#include "builtin/c2c/session.h"
#include "util/c2c/sharing/doubt.h"
#include "util/intlist.h"
#include "util/mem/header/sections.h"
#include "util/session.h"
#include "util/symbol.h"

/* Only so many groups are reason enough to record again. */
#define TOP_GROUPS	3
/* In percent. Few recordings are without a smaller gap, and to name it would only distract. */
#define MIN_UNJUDGED	5

struct reason {
	enum mem_gap_code	 code;
	const char		*words;
	const char		*step;
};

static const struct reason filtered_to_one = {
	MEM_GAP_FILTERED_TO_ONE, "The filters leave one CPU or thread, and sharing takes two.", "",
}, no_snoop = {
	MEM_GAP_NO_SNOOP, "This CPU cannot report HITMs or peer snoops.", "Use -d shared.",
}, doubtful_snoop = {
	MEM_GAP_NO_SNOOP, "This CPU may not report HITMs or peer snoops.", "Use -d shared.",
}, no_latency = {
	MEM_GAP_NO_LATENCY, "The loads have no latency.", "Record with 'perf c2c record'.",
}, sights[] = {
	[C2C_SIGHT_NO_CPU] = {
		MEM_GAP_NO_CPU, "The samples lack their CPU or time, so sharing cannot be seen.",
		"Record with 'perf c2c record', or add --sample-cpu.",
	},
	[C2C_SIGHT_ONE_CPU] = {
		MEM_GAP_ONE_CPU, "The threads mostly took turns on one CPU, which hides sharing.",
		"Record with two or more CPUs free.",
	},
	[C2C_SIGHT_TOO_SLOW] = {
		MEM_GAP_TOO_SLOW, "The samples are too far apart to show sharing.",
		"Record at 200 Hz or more.",
	},
};

/* Whether only the samples of one CPU or thread are left, which no other can be seen beside. */
static bool is_filtered_to_one(const struct mem_recording *rec)
{
	return (rec->filter.cpu_list && bitmap_weight(rec->cpus, MEM_MAX_CPUS) == 1) ||
	       (symbol_conf.tid_list && intlist__nr_entries(symbol_conf.tid_list) == 1);
}

/* Only the first reason counts, since the later ones tend to follow from it. */
static const struct reason *why_blind(const struct c2c_session *session)
{
	const struct perf_header *header = &session->rec.session->header;
	const struct c2c_stats *totals = &session->log.totals;

	if (session->display->needs_shared && is_filtered_to_one(&session->rec))
		return &filtered_to_one;
	if (c2c_session__lacks_snoop(session))
		return mem_header__is_bad(header, HEADER_CPUID) ||
		       mem_header__is_bad(header, HEADER_EVENT_DESC) ? &doubtful_snoop : &no_snoop;
	if (session->sight != C2C_SIGHT_CLEAR)
		return &sights[session->sight];
	if (session->display->unit == C2C_CYCLES && totals->load && !totals->time)
		return &no_latency;
	return NULL;
}

int c2c_session__find_gaps(struct c2c_session *session)
{
	const struct reason *reason = why_blind(session);
	struct mem_gaps *gaps = &session->rec.gaps;

	if (session->rec.nr_samples && !session->log.totals.nr_entries)
		mem_gaps__add(gaps, MEM_GAP_FILTERED, 100,
			      "The filters match none of the %" PRIu64 " samples.",
			      session->rec.nr_samples);
	else if (reason)
		paragraph__addf(&mem_gaps__add(gaps, reason->code, 100, "%s", reason->words)->step,
				"%s", reason->step);
	return mem_gaps__error(gaps);
}

static bool is_on_heap(const struct c2c_group *group)
{
	struct data_object *object = group->main ? group->main->data.object : NULL;

	/* Such programs do not get their objects from malloc(). */
	if (!object || mem_region__is_generated(group->main->site->function->region) ||
	    (group->main->typing.type && group->main->typing.type->language == DATA_GO))
		return false;

	return object->pid >= 0 && !group->main->data.program &&
	       (object->kind >= DATA_ANONYMOUS || !strcmp(data_object__name(object), "[heap]"));
}

int c2c_session__find_name_gaps(struct c2c_session *session, const struct c2c_model *model)
{
	const struct c2c_group_by *by = model->grouping.by;
	size_t nr = model->groups && by->object == c2c_groups__data ? model->ranking.nr : 0;
	struct mem_gaps *gaps = &session->rec.gaps;

	mem_gaps__drop(gaps, MEM_TOLD_WITH_NAMES);
	data_files__add_gaps(&model->grouping.names->files, gaps);
	for (size_t i = 0; i < min_t(size_t, nr, TOP_GROUPS) && !session->rec.heap.recorded; i++) {
		if (is_on_heap(&model->groups[i])) {
			mem_gaps__add(gaps, MEM_GAP_NO_HEAP, MEM_SHARE_UNKNOWN,
				      "To learn where data on the heap was allocated, %s.",
				      "record with --heap");
			break;
		}
	}
	return mem_gaps__error(gaps);
}

int c2c_session__find_doubt(struct c2c_session *session)
{
	const struct reason *sight = &sights[session->contention.runs.sight];
	const struct c2c_stats *totals = &session->log.totals;
	struct mem_gaps *gaps = &session->rec.gaps;
	struct mem_gap *gap;
	double percent;

	if (session->knows_doubt || session->sight != C2C_SIGHT_CLEAR)
		return 0;

	session->knows_doubt = true;
	if (sight->words && !totals->tot_hitm && !totals->tot_peer) {
		gap = mem_gaps__add(gaps, MEM_GAP_UNDECIDED, 100, "%s", sight->words);
		paragraph__addf(&gap->step, "%s", sight->step);
		return mem_gaps__error(gaps);
	}

	percent = c2c_contention__doubt(&session->contention);
	if (percent < MIN_UNJUDGED)
		return percent < 0 ? -ENOMEM : 0;

	gap = mem_gaps__add(gaps, MEM_GAP_UNDECIDED, percent,
			    "Data that may be shared has too few samples from threads side by side.");
	paragraph__addf(&gap->step, "Record for longer or at a higher rate%s.",
			totals->store || session->log.by_time ? "" : ", and stores too");
	return mem_gaps__error(gaps);
}

double c2c_session__unjudged(const struct c2c_session *session)
{
	double absent = 0, no_address = 0;
	const struct mem_gap *gap;

	/* Lost samples are missed time as well, so those two must not be added up. */
	id_pool__for_each(&session->rec.gaps.all, gap) {
		if (gap->kind->hides == MEM_HIDES_ADDRESSES)
			no_address += gap->percent;
		else if (gap->kind->hides > MEM_HIDES_ADDRESSES)
			absent = max(absent, gap->percent);
	}

	/* The samples without an address are a share of those that are there. */
	return absent + (100 - absent) * min(no_address, 100.) / 100;
}

static void add_gap(const struct c2c_session *session, struct mem_gap *gap, bool once,
		    struct paragraph *p)
{
	if (once)
		mem_gap__tell(gap, &session->rec.gaps, p);
	else
		mem_gap__describe(gap, p);
}

void c2c_session__describe_unjudged(const struct c2c_session *session, bool once,
				    struct paragraph *p)
{
	double percent = c2c_session__unjudged(session);
	struct mem_gap *gap, *largest = NULL;
	bool is_open_ended = false;

	id_pool__for_each(&session->rec.gaps.all, gap) {
		if (gap->kind->hides < MEM_HIDES_ADDRESSES)
			continue;

		is_open_ended |= gap->percent < 0;
		if (!largest || gap->percent > largest->percent)
			largest = gap;
	}

	if (percent < MIN_UNJUDGED && !is_open_ended)
		return;

	paragraph__addf(p, "%sSharing could not be judged in ", p->text.len ? " " : "");
	if (percent < MIN_UNJUDGED) {
		paragraph__addf(p, "the part of the recording that is cut off. Record again.");
		return;
	}
	if (percent >= 100 && session->contention.collisions.nr)
		paragraph__addf(p, "the rest of the recording.");
	else
		paragraph__addf(p, "%s%.0f%% of the recording.",
				is_open_ended && percent < 100 ? "at least " : "", percent);
	if (once || largest->code == MEM_GAP_UNDECIDED || largest->code == MEM_GAP_UNSEEN)
		add_gap(session, largest, once, p);
	else
		paragraph__append(p, largest->step.text.len ? &largest->step : &largest->words);
}

void c2c_session__describe_unjudged_misses(const struct c2c_session *session, bool once,
					   struct paragraph *p)
{
	struct mem_gap *gap = mem_gaps__find(&session->rec.gaps, MEM_GAP_MISSES);

	if (!gap)
		return;

	paragraph__addf(p, "%sMisses could not be judged in %.0f%% of the recording.",
			p->text.len ? " " : "", gap->percent);
	add_gap(session, gap, once, p);
}

static bool has_address(const struct c2c_session *session)
{
	const struct c2c_stats *totals = &session->log.totals;

	return totals->load > totals->ld_noadrs || totals->store > totals->st_noadrs;
}

/* Whether a gap that has been told already is all that there is to say of an empty list. */
static bool is_explained(const struct mem_gaps *gaps)
{
	const struct mem_gap *gap;

	id_pool__for_each(&gaps->all, gap) {
		if (gap->kind->told == MEM_TOLD_WITH_LIST)
			return true;
	}
	return false;
}

static void describe_other_modes(const struct c2c_session *session, struct paragraph *p)
{
	char text[256] = "";
	FILE *fp = fmemopen(text, sizeof(text), "w");

	if (!fp) {
		p->err = -ENOMEM;
		return;
	}

	c2c_explain_empty(session->display, &session->log.totals, fp);
	fclose(fp);
	paragraph__addf(p, "%s", strim(text));
}

void c2c_session__describe_empty(const struct c2c_session *session, const struct c2c_model *model,
				 struct paragraph *p)
{
	const struct mem_gaps *gaps = &session->rec.gaps;
	struct mem_gap *unseen = mem_gaps__find(gaps, MEM_GAP_UNSEEN);
	const struct c2c_display *display = session->display;
	bool is_timer = mem_recording__is_timer(&session->rec);
	struct paragraph unjudged = { .err = 0 };

	if (model->ranking.nr || session->findings.all.nr || is_explained(gaps))
		return;
	if (unseen && display->needs_shared)
		return mem_gap__tell(unseen, gaps, p);
	if (mem_gaps__find(gaps, MEM_GAP_ATOMICS))
		return;

	if (session->rec.nr_samples && (display->needs_shared || display->needs_snoop))
		c2c_session__describe_unjudged(session, /*once=*/true, &unjudged);

	if (mem_gaps__find(gaps, MEM_GAP_MISSED_TIME))
		paragraph__addf(p, "Nothing to list, but too little was sampled to %s.",
				"rule anything out");
	else if ((display->needs_shared || is_timer) && !has_address(session))
		paragraph__addf(p, "Nothing to list: no sample has an address.");
	else if (is_timer && mem_gaps__find(gaps, MEM_GAP_JITDUMP))
		paragraph__addf(p, "Nothing to list in the code that is known.");
	else if (!display->needs_shared)
		describe_other_modes(session, p);
	else if (unjudged.text.len)
		paragraph__addf(p, "Nothing to list in what could be seen.");
	else
		paragraph__addf(p, "Nothing to list: in %" PRIu64 " sample%s, no line is %s%s. %s",
				session->log.totals.nr_entries,
				session->log.totals.nr_entries == 1 ? "" : "s",
				"seen to be written while two CPUs use it",
				session->findings.is_known &&
				!mem_gaps__find(gaps, MEM_GAP_MISSES) ?
				", and no loop is seen to miss the cache" : "",
				session->findings.is_known ? "Try -d time --group-by object." :
				"Try --explain, which also finds loops that miss the cache.");

	paragraph__append(p, &unjudged);
	c2c_session__describe_unjudged_misses(session, /*once=*/true, p);
	paragraph__exit(&unjudged);
}

void c2c_session__advise(struct c2c_session *session, const struct c2c_model *model,
			 bool after_headline, struct paragraph *p)
{
	const struct mem_gaps *gaps = &session->rec.gaps;
	bool is_in_doubt = c2c_session__unjudged(session) >= MIN_UNJUDGED ||
			   mem_gaps__find(gaps, MEM_GAP_MISSES);

	mem_gaps__print(gaps, MEM_TOLD_WITH_LIST, p);
	if (!after_headline || !session->display->needs_shared || !is_in_doubt)
		c2c_session__describe_empty(session, model, p);
	paragraph__print(p, 0, 2);

	c2c_session__find_name_gaps(session, model);
	mem_gaps__print(gaps, MEM_TOLD_WITH_NAMES, p);
}

void c2c_session__conclude(struct c2c_session *session, const struct c2c_model *model,
			   bool after_headline)
{
	struct paragraph p = { .fp = stderr };

	c2c_session__advise(session, model, after_headline, &p);
	paragraph__exit(&p);
}
