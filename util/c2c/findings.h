/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the analysers have found in a recording, the costliest first. It does not depend on
 * what a report ranks by, groups by or lists. Another analyser is a row in findings.c.
 */
#ifndef __PERF_C2C_FINDINGS_H
#define __PERF_C2C_FINDINGS_H

#include "c2c/advice/finding.h"
#include "c2c/edit/plan.h"
#include "c2c/listing.h"
#include "c2c/misses/misses.h"

/**
 * struct c2c_findings - Those of one recording. All zeroes is an empty one.
 * @no_placements: for the caller to set, if it has no use for findings about NUMA
 * @is_known: the analysers have run
 * @err: what came of that
 * @all: of struct c2c_finding
 * @layouts: of struct c2c_layout, for the structs that are falsely shared
 * @fixes: the edits that mend sharing
 * @misses: the streams of accesses that miss
 * @objects: those with the most remote loads
 */
struct c2c_findings {
	bool			no_placements;
	bool			is_known;
	int			err;
	struct id_pool		all;
	struct id_pool		layouts;
	struct c2c_fixes	fixes;
	struct c2c_misses	misses;
	struct c2c_model	objects;
};

/* Does nothing the second time. @faults may be NULL. Returns 0 or -ENOMEM. */
int c2c_findings__find(struct c2c_findings *findings, struct c2c_contention *contention,
		       const struct c2c_faults *faults);
void c2c_findings__exit(struct c2c_findings *findings);

/* The share of the recording that they have together. */
double c2c_findings__percent(const struct c2c_findings *findings);

#endif /* __PERF_C2C_FINDINGS_H */
