/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Compares two recordings. c2c_diff__init() counts the samples of each by identity, joins
 * identities into groups, and tells which differ by more than sampling noise. gate.h then decides.
 */
#ifndef __PERF_C2C_DIFF_DIFF_H
#define __PERF_C2C_DIFF_DIFF_H

#include "c2c/diff/identity.h"
#include "c2c/diff/ratio.h"

struct c2c_finding;
struct c2c_findings;

/* So many lines of each recording give their verdicts, however many its model lists. */
#define C2C_JUDGED_LINES 50

/**
 * struct c2c_diff_group - Identities that belong together, in both recordings
 * @name: no other group has the same
 * @tally: of all their samples on each side
 * @estimate: of those that the mode counts
 * @spent: the sum of the periods of all their samples
 * @sharing: the verdict of the lines that have most of its count
 * @miss: the finding of misses that some of its samples are in, or NULL
 * @change: the judgement
 * @ratio: of its cost. This and the next four are set by the gate, over all runs.
 * @share: the part of a recording that it has
 * @nr_found: in how many runs it is shared or misses
 * @comes_and_goes: that differs between runs of one build
 * @is_negligible: it has changed, but costs too little to count
 * @members: linked by ->next. The first has the highest count.
 * @position: among the groups
 */
struct c2c_diff_group {
	char			*name;
	struct c2c_tally	 tally[C2C_NR_SIDES];
	struct c2c_estimate	 estimate[C2C_NR_SIDES];
	double			 spent[C2C_NR_SIDES];
	enum c2c_sharing	 sharing[C2C_NR_SIDES];
	const struct c2c_finding *miss[C2C_NR_SIDES];
	enum c2c_change		 change;
	struct c2c_ratio	 ratio;
	double			 share[C2C_NR_SIDES];
	size_t			 nr_found[C2C_NR_SIDES];
	bool			 comes_and_goes;
	bool			 is_negligible;
	struct c2c_identity	*members;
	size_t			 position;
};

/**
 * struct c2c_diff_options - What to compare
 * @models: of the recordings. Verdicts come from the lines that they list.
 * @findings: of the recordings
 * @unsampled: the nanoseconds of CPU time that each has beyond its samples, as in the kernel
 * @unjudged: the part of each in which sharing could not be judged
 * @tolerance: a change of at most this part is none
 * @is_contention: the mode counts HITMs or the like, so a group without any is not shared
 * @by_overlap: it counts the samples that are marked as shared
 * @with_misses: the samples in findings of misses count too
 * @has_several_runs: this is one pair of several
 * @is_repeat: both recordings are of the same command and the same build
 */
struct c2c_diff_options {
	struct c2c_model	*models[C2C_NR_SIDES];
	const struct c2c_findings *findings[C2C_NR_SIDES];
	double			 unsampled[C2C_NR_SIDES];
	double			 unjudged[C2C_NR_SIDES];
	double			 tolerance;
	bool			 is_contention;
	bool			 by_overlap;
	bool			 with_misses;
	bool			 has_several_runs;
	bool			 is_repeat;
};

/**
 * struct c2c_time_change - That of all CPU time. It is all zeroes unless the timer sampled.
 * @medians: of the runs of each side
 * @ratio: after over before
 * @side: which has more
 * @is_large: it must not go unsaid
 * @is_proven: it is beyond how much runs vary
 * @is_in_findings: they have at least half of the difference
 * @is_in_changes: so have the groups that have changed
 */
struct c2c_time_change {
	double			 medians[C2C_NR_SIDES];
	struct c2c_ratio	 ratio;
	int			 side;
	bool			 is_large;
	bool			 is_proven;
	bool			 is_in_findings;
	bool			 is_in_changes;
};

enum c2c_diff_sight {
	C2C_SEES_ALL,
	C2C_SEES_TIME,		/* Sharing would not have shown, but the CPU time is right. */
	C2C_SEES_NOTHING,
};

enum c2c_outcome { C2C_PASSES, C2C_REGRESSED, C2C_CANNOT_TELL };

/**
 * struct c2c_diff - The result
 * @options: as given
 * @identities: of all samples
 * @test: how groups are judged
 * @totals: of the samples that the mode counts
 * @groups: the largest change first
 * @changes: how many groups have each, once the gate has judged them
 * @time: likewise
 * @nr_runs: of each side that the groups were judged by
 * @outcome: of a check
 * @sight: for the caller to set, before it gives this to the gate
 */
struct c2c_diff {
	struct c2c_diff_options	 options;
	struct c2c_identities	 identities;
	struct c2c_test		 test;
	struct c2c_estimate	 totals[C2C_NR_SIDES];
	struct id_pool		 groups;
	size_t			 changes[C2C_NR_CHANGES];
	struct c2c_time_change	 time;
	size_t			 nr_runs[C2C_NR_SIDES];
	enum c2c_outcome	 outcome;
	enum c2c_diff_sight	 sight;
};

int c2c_diff__init(struct c2c_diff *diff, const struct c2c_diff_options *options);
void c2c_diff__exit(struct c2c_diff *diff);

/* All CPU time of one side, by timer. */
static inline double c2c_diff__time(const struct c2c_diff *diff, int side)
{
	return diff->options.models[side]->log->totals.time + diff->options.unsampled[side];
}

static inline bool c2c_diff_group__is_found(const struct c2c_diff_group *group, int side)
{
	return group->estimate[side].samples >= C2C_MIN_CHANGE_SAMPLES &&
	       (group->sharing[side] != C2C_SHARING_NONE || group->miss[side]);
}

/* The last step of c2c_diff__init(). */
int c2c_diff__label(struct c2c_diff *diff);

#endif /* __PERF_C2C_DIFF_DIFF_H */
