/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Compares two recordings. c2c_diff__init() counts the samples of each by identity, joins
 * identities into groups, and judges each group's change.
 */
#ifndef __PERF_C2C_DIFF_DIFF_H
#define __PERF_C2C_DIFF_DIFF_H

#include "c2c/diff/identity.h"

/* So many lines of each recording give their verdicts, however many its model lists. */
#define C2C_JUDGED_LINES 50

/**
 * struct c2c_diff_group - Identities that belong together, in both recordings
 * @name: no other group has the same
 * @tally: of all their samples on each side
 * @estimate: of those that the mode counts
 * @spent: the sum of the periods of all their samples
 * @sharing: the verdict of the lines that have most of its count
 * @change: the judgement
 * @members: linked by ->next. The first has the highest count.
 * @position: among the groups
 */
struct c2c_diff_group {
	char			*name;
	struct c2c_tally	 tally[C2C_NR_SIDES];
	struct c2c_estimate	 estimate[C2C_NR_SIDES];
	double			 spent[C2C_NR_SIDES];
	enum c2c_sharing	 sharing[C2C_NR_SIDES];
	enum c2c_change		 change;
	struct c2c_identity	*members;
	size_t			 position;
};

/**
 * struct c2c_diff_options - What to compare
 * @models: of the recordings. Verdicts come from the lines that they list.
 * @tolerance: a change of at most this part is none
 * @is_contention: the mode counts HITMs or the like, so a group without any is not shared
 * @by_overlap: it counts the samples that are marked as shared
 */
struct c2c_diff_options {
	struct c2c_model	*models[C2C_NR_SIDES];
	double			 tolerance;
	bool			 is_contention;
	bool			 by_overlap;
};

/**
 * struct c2c_diff - The result
 * @options: as given
 * @identities: of all samples
 * @test: how groups are judged
 * @totals: of the samples that the mode counts
 * @groups: the largest change first
 * @changes: how many groups have each
 */
struct c2c_diff {
	struct c2c_diff_options	 options;
	struct c2c_identities	 identities;
	struct c2c_test		 test;
	struct c2c_estimate	 totals[C2C_NR_SIDES];
	struct id_pool		 groups;
	size_t			 changes[C2C_NR_CHANGES];
};

int c2c_diff__init(struct c2c_diff *diff, const struct c2c_diff_options *options);
void c2c_diff__exit(struct c2c_diff *diff);

/* The last step of c2c_diff__init(). */
int c2c_diff__label(struct c2c_diff *diff);

#endif /* __PERF_C2C_DIFF_DIFF_H */
