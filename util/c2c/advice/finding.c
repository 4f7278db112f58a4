// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "c2c/advice/finding.h"
#include "c2c/advice/pattern.h"
#include "c2c/advice/phrase.h"
#include "c2c/model.h"
#include "paragraph.h"

#define MIN_NEIGHBOUR_WRITES 3

static const char * const titles[C2C_NR_SHARING] = {
	[C2C_SHARING_UNKNOWN]	= "sharing unknown",
	[C2C_SHARING_NONE]	= "no sharing",
	[C2C_SHARING_FALSE]	= "false sharing",
	[C2C_SHARING_TRUE]	= "true sharing",
	[C2C_SHARING_MIXED]	= "mixed sharing",
};

static const struct {
	const char *reason;
	const char *advice;
} grounds[C2C_NR_GROUNDS] = {
	[C2C_TOO_FEW] = {
		"there are too few samples on this line to say",
		"Record for longer or at a higher rate, or try --group-by object.",
	},
	[C2C_NOT_SIDE_BY_SIDE] = {
		"several threads use this line and one writes, but they were not seen side by side",
		"Record with two or more CPUs free, at the default rate or above.",
	},
	[C2C_NO_WRITER] = {
		"its loads find this line modified, but its writer was not sampled",
		"Record stores too, for longer, and in all processes that use it.",
	},
	[C2C_TIME_MISSED] = {
		"the timer missed much of the workload, and with it any other user of this line",
		"Record again, as the warning about the missed time says.",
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

const char *c2c_finding__title(const struct c2c_group *line)
{
	return titles[line->line.verdict.sharing];
}

static void describe_quiet_line(const struct c2c_group *line, struct paragraph *cause,
				struct paragraph *fix)
{
	const struct c2c_stats *stats = &line->tally.stats;
	enum c2c_ground ground = line->line.verdict.ground;

	paragraph__addf(cause, "%s", grounds[ground].reason);
	if (ground == C2C_RECORDER) {
		paragraph__addf(fix, "%s", grounds[ground].advice);
	} else if (line->line.neighbour_writes >= MIN_NEIGHBOUR_WRITES) {
		paragraph__addf(cause,
				", but another writes the adjacent line, and a CPU may fetch the pair together");
		paragraph__addf(fix, "See the pair with --double-cl. Aligning to %" PRIu64
				" bytes would part them.", 2 * line->extent.size);
	} else if (c2c_line__is_lonely(line)) {
		paragraph__addf(cause, ", and its HITMs come from a writer that was not sampled");
		paragraph__addf(fix, "Record for longer, or with -a, to see that writer.");
	} else if (line->line.verdict.sharing == C2C_SHARING_NONE &&
		   stats->rmt_dram > stats->lcl_dram) {
		paragraph__addf(fix,
				"Its misses go to another node. See -d remote --group-by object --explain.");
	} else {
		paragraph__addf(fix, "%s", grounds[ground].advice);
	}
}

/* A stall can show at an instruction that has no address, so all of that time may be due to it. */
static double describe_bound(const struct c2c_group *line, const struct c2c_model *model,
			     struct paragraph *p)
{
	const struct mem_log *log = model->log;
	double own, rest;
	u64 time = 0;

	for (line = line->line.first_alike ?: line; line; line = line->line.next_alike)
		time += line->tally.stats.time;
	if (!time)
		return -1;

	own = c2c_percent(time, log->totals.time);
	if (!log->by_time) {
		paragraph__addf(p,
				"At most %.1f%% of the sampled load latency. That is a bound, not an estimate.",
				own);
		return own;
	}

	rest = c2c_percent(log->lost_time, log->totals.time);
	paragraph__addf(p,
			"At most %.1f%% of the CPU time: %.1f%% at these accesses, and %.1f%% that has no address. That is a bound, not an estimate.",
			own + rest, own, rest);
	return own + rest;
}

static char *take(struct paragraph *p)
{
	char *text = !p->err && p->text.len ? strdup(skip_spaces(p->text.buf)) : NULL;

	paragraph__exit(p);
	return text;
}

int c2c_finding__init(struct c2c_finding *finding, struct c2c_model *model,
		      const struct c2c_group *line)
{
	struct paragraph cause = { .err = 0 }, fix = { .err = 0 }, bound = { .err = 0 };

	*finding = (struct c2c_finding) { c2c_finding__title(line), .max_gain = -1 };
	if (line->line.verdict.ground == C2C_COLLIDES) {
		c2c_patterns__describe(line, model, &cause, &fix);
		if (line->line.contest.has_guesses)
			paragraph__addf(&fix,
					" No store to this line was sampled, so its HITMs are taken for writes. To be sure of the writer, record stores too.");
		finding->max_gain = describe_bound(line, model, &bound);
	} else {
		describe_quiet_line(line, &cause, &fix);
	}

	paragraph__addf(&cause, ".");
	finding->reason = take(&cause);
	finding->advice = take(&fix) ?: strdup("");
	finding->bound = take(&bound);
	if (!finding->reason || !finding->advice) {
		c2c_finding__exit(finding);
		return -ENOMEM;
	}

	finding->reason[0] = toupper(finding->reason[0]);
	return 0;
}

void c2c_finding__exit(struct c2c_finding *finding)
{
	zfree(&finding->reason);
	zfree(&finding->advice);
	zfree(&finding->bound);
}

int c2c_model__find_alike(struct c2c_model *model)
{
	struct u64_table last_by_object = { .nr = 0 };
	int err = 0;

	for (size_t i = 0; !err && i < model->ranking.nr; i++) {
		struct c2c_group *line = &model->groups[i], *last;
		const struct c2c_item *element = c2c_line__own_elements(line);
		u32 object;

		if (!element || !c2c_item__access(element)->field)
			continue;

		object = c2c_item__access(element)->data.object->id;
		last = u64_table__get_ptr(&last_by_object, object);
		if (last && !c2c_items__are_alike(element, c2c_line__own_elements(last)))
			continue;

		line->line.first_alike = last ? last->line.first_alike : line;
		if (last)
			last->line.next_alike = line;
		err = u64_table__set_ptr(&last_by_object, object, line);
	}
	u64_table__exit(&last_by_object);
	return err;
}
