// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "c2c/advice/pattern.h"
#include "c2c/advice/sharing.h"
#include "c2c/edit/plan.h"

/* Of the whole recording, in percent. Two runs of a program differ by more. */
#define NEGLIGIBLE 1

static const struct {
	const char *kind;
	const char *title;
} verdicts[C2C_NR_SHARING] = {
	[C2C_SHARING_UNKNOWN]	= { NULL,		"sharing unknown" },
	[C2C_SHARING_NONE]	= { NULL,		"no sharing" },
	[C2C_SHARING_FALSE]	= { "false_sharing",	"false sharing" },
	[C2C_SHARING_TRUE]	= { "true_sharing",	"true sharing" },
	[C2C_SHARING_MIXED]	= { "mixed_sharing",	"mixed sharing" },
};

static const struct {
	const char *reason;
	const char *advice;
} grounds[C2C_NR_GROUNDS] = {
	[C2C_TOO_FEW] = {
		"there are too few samples on this line to say",
		"Record for longer or at a higher rate.",
	},
	[C2C_LEFT_OUT] = {
		"more lines change hands than can be judged, and this is not among the busiest",
		"Look at a part of the recording, with --time.",
	},
	[C2C_NOT_SIDE_BY_SIDE] = {
		"several threads use this line and one writes, but they were not seen side by side",
		"Record with two or more CPUs free, at the default rate or above.",
	},
	[C2C_NO_WRITER] = {
		"its loads find this line modified, but its writer was not sampled",
		"Record stores too, for longer, and in all processes that use it.",
	},
	[C2C_HANDED_ON] = {
		"its threads were seen to use this line one after the other, and its HITMs may all come from handing it on",
		"If they are meant to use it at once, record for longer, with two or more CPUs free.",
	},
	[C2C_TIME_MISSED] = {
		"the timer missed much of the workload, and with it any other user of this line",
		"Record again, as the warning about the missed time says.",
	},
	[C2C_USERS_HIDDEN] = {
		"much of the time is at accesses whose addresses are never known, and those may be to this line",
		"To see those accesses, use -d time --group-by type.",
	},
	[C2C_ONE_THREAD] = {
		"no more than a stray sample on this line is from a second thread",
		"Nothing to move.",
	},
	[C2C_ONLY_READ] = {
		"this line has no sign of more than a stray write",
		"Nothing to move.",
	},
	[C2C_IN_TURNS] = {
		"its threads use this line one after the other, and none while another writes",
		"Nothing to move.",
	},
	[C2C_RECORDER] = {
		"this is not the program's data, but all that --heap touches to record allocations",
		"Nothing to move. It is not there without --heap.",
	},
};

const char *c2c_sharing__title(enum c2c_sharing sharing)
{
	return verdicts[sharing].title;
}

static void describe_quiet_line(const struct c2c_line *line, struct paragraph *cause,
				struct paragraph *fix)
{
	const struct c2c_stats *stats = &line->group->tally.stats;

	paragraph__addf(cause, "%s", grounds[line->ground].reason);
	if (line->neighbour_writes >= C2C_MIN_EVIDENCE && line->ground != C2C_RECORDER) {
		paragraph__addf(cause,
				", but another thread writes the adjacent line, and a CPU may fetch the pair together");
		paragraph__addf(fix, "See the pair with --double-cl. Aligning to %" PRIu64
				" bytes would part them.", 2 * line->group->extent.size);
	} else if (line->sharing == C2C_SHARING_NONE && line->ground != C2C_RECORDER &&
		   stats->rmt_dram > stats->lcl_dram) {
		paragraph__addf(fix,
				"Its misses go to another node. See -d remote --group-by object --explain.");
	} else {
		paragraph__addf(fix, "%s", grounds[line->ground].advice);
	}
	paragraph__addf(cause, ".");
}

/* Whether most of the writes never stalled, and were seen only by running samples forward. */
static bool has_plain_stores(const struct c2c_collision *collision)
{
	const struct c2c_access *access;
	u64 writes = 0, stalls = 0;

	id_pool__for_each(&collision->lines->group->accesses, access) {
		writes += c2c_stats__writes(&access->tally->stats);
		stalls += min(c2c_stats__writes(&access->tally->stats),
			      access->tally->stats.nr_entries);
	}
	return 2 * stalls < writes;
}

/* Threads cannot write plain data at once, so they may well pass it on in large pieces. */
static bool may_be_handed_on(const struct c2c_collision *collision)
{
	c2c_contest__for_each_item(collision->contest, item) {
		if (item->locked || (item->kind == C2C_ITEM_CONTENDED && item->has_owner))
			return false;
	}
	return collision->sharing == C2C_SHARING_TRUE && collision->contest->is_spread;
}

/* Turns that are shorter than the timer's period look like threads that run half of the time. */
static bool may_take_turns(const struct mem_log *log)
{
	return log->totals.time < 1.1 * mem_log__duration(log);
}

static void describe_gain(struct c2c_finding *finding, const struct mem_log *log)
{
	const struct c2c_collision *collision = finding->collision;
	struct paragraph *p = &finding->gain;

	if (!log->by_time && !collision->stats.time)
		return paragraph__addf(p, "Not measured: none of its samples has a latency.");
	if (log->by_time && finding->percent < NEGLIGIBLE && has_plain_stores(collision))
		return paragraph__addf(p,
				       "Not measured: the accesses take little time, but a plain store holds up later instructions. Time the program with and without the fix.");

	finding->max_gain = finding->percent;
	if (finding->percent < NEGLIGIBLE)
		paragraph__addf(p, "Nothing to speak of. ");
	if (!log->by_time) {
		paragraph__addf(p,
				"At most %.1f%% of the sampled load latency. That is a bound, not an estimate.",
				finding->percent);
		return;
	}

	if (collision->due < 1) {
		paragraph__addf(p,
				"All but one thread come here so seldom that the collisions take about %.1f%% of the CPU time at most.",
				finding->percent);
		return;
	}

	paragraph__addf(p, "The colliding accesses take %.1f%% of the CPU time", finding->percent);
	if (c2c_percent(collision->lost_time, log->totals.time) >= NEGLIGIBLE)
		paragraph__addf(p, ", with %.1f%% at loads that lose their address",
				c2c_percent(collision->lost_time, log->totals.time));
	paragraph__addf(p, ". A fix saves at most that much at these accesses.");
	if (may_be_handed_on(collision))
		paragraph__addf(p,
				" If each thread works on a piece for long and then hands it on, a fix saves next to nothing. The timer cannot tell: see whether the program takes less CPU time under 'taskset -c 0'.");
	else if (may_take_turns(log))
		paragraph__addf(p,
				" But on average no more than one thread was running. If they take brief turns, as under one lock, they do not collide and a fix saves next to nothing. The timer cannot tell: time the program with and without the fix.");
	else if (has_plain_stores(collision))
		paragraph__addf(p, " A plain store may also hold up later instructions.");
}

static int add_field(struct c2c_finding *finding, const struct c2c_item *item, bool has_offset)
{
	char *name = NULL;

	if (item->name)
		name = strdup(item->name);
	else if (!has_offset)
		return 0;
	else if (asprintf(&name, "offset 0x%x", item->start) < 0)
		return -ENOMEM;
	if (!name)
		return -ENOMEM;

	data_path__drop_indexes(name);
	for (size_t i = 0; i < finding->nr_fields; i++) {
		if (!strcmp(finding->fields[i], name))
			name[0] = '\0';
	}
	if (name[0] && finding->nr_fields < C2C_MAX_FIELDS)
		finding->fields[finding->nr_fields++] = name;
	else
		free(name);
	return 0;
}

/* The busiest write, which is the cause, in the user's code if there is one. NULL on an error. */
static const struct data_source *culprit_of(struct c2c_model *model, const struct c2c_line *line)
{
	const struct data_source *best = c2c_model__source(model, line->group->main->site);
	const struct c2c_access *access;
	u64 most = 0;

	id_pool__for_each(&line->group->accesses, access) {
		u64 writes = c2c_stats__writes(&access->tally->stats);
		const struct data_source *source;

		if (!best || !writes || (writes <= most && !best->shown->is_system))
			continue;

		source = c2c_model__source(model, access->site);
		if (!source || !most || source->shown->is_system < best->shown->is_system ||
		    (source->shown->is_system == best->shown->is_system && writes > most)) {
			best = source;
			most = writes;
		}
	}
	return best;
}

int c2c_collision__finding(struct c2c_finding *finding, struct c2c_model *model,
			   const struct c2c_collision *collision, struct c2c_fixes *fixes)
{
	const struct c2c_line *line = collision->lines;
	const struct data_source *source = culprit_of(model, line);
	int err = source ? 0 : -ENOMEM;

	*finding = (struct c2c_finding) {
		.kind		= verdicts[collision->sharing].kind,
		.title		= verdicts[collision->sharing].title,
		.name		= line->subject->name,
		.type		= line->subject->type,
		.srcline	= source ? source->shown->srcline : NULL,
		.percent	= c2c_collision__percent(collision, model->log),
		.max_gain	= -1,
		.collision	= collision,
	};

	c2c_contest__for_each_item(collision->contest, item)
		err = err ?: item->part < 0 ? 0 : add_field(finding, item, line->is_alone);

	err = err ?: fixes ? c2c_fixes__plan(fixes, finding) : 0;
	c2c_patterns__describe(finding, model);
	if (line->subject->has_guesses)
		paragraph__addf(&finding->cause,
				" Hardly a store to it was sampled, so its HITMs are taken for writes. To be sure of the writer, record stores too.");
	describe_gain(finding, model->log);
	return err ?: c2c_finding__complete(finding);
}

/* A line can gain only its own part of what all the lines of its collision cost. */
static int describe_part(struct c2c_finding *finding, struct c2c_model *model,
			 const struct c2c_line *line)
{
	const struct c2c_collision *collision = line->collision;
	const struct c2c_finding *whole = collision->finding;

	*finding = (struct c2c_finding) { .title = whole->title, .max_gain = whole->max_gain };
	paragraph__append(&finding->cause, &whole->cause);
	paragraph__append(c2c_finding__remedy(finding, NULL), &whole->advice);
	paragraph__append(&finding->gain, &whole->gain);
	if (collision->nr_lines > 1 && whole->max_gain >= 0) {
		finding->max_gain = min(whole->max_gain, collision->due *
					c2c_percent(line->group->tally.stats.time,
						    model->log->totals.time));
		paragraph__addf(&finding->gain, " Of that, this line has %.1f%%.",
				finding->max_gain);
	}
	return c2c_finding__complete(finding);
}

int c2c_line__finding(struct c2c_finding *finding, struct c2c_model *model,
		      const struct c2c_line *line)
{
	if (line->collision && line->collision->finding)
		return describe_part(finding, model, line);
	if (line->collision)
		return c2c_collision__finding(finding, model, line->collision, NULL);

	*finding = (struct c2c_finding) {
		.title		= verdicts[line->sharing].title,
		.name		= line->group->label,
		.max_gain	= -1,
		.group		= line->group,
	};
	describe_quiet_line(line, &finding->cause, c2c_finding__remedy(finding, NULL));
	return c2c_finding__complete(finding);
}
