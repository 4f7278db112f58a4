/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The judge of sharing. It takes a whole recording, whatever a report goes on to list. It finds
 * the lines that may have pairs, counts those by line and by subject, and makes a collision of
 * each subject's lines that have the same verdict.
 */
#ifndef __PERF_C2C_SHARING_CONTENTION_H
#define __PERF_C2C_SHARING_CONTENTION_H

#include "c2c/sharing/cost.h"

/**
 * struct c2c_contention - That of one recording. The caller sets the first four.
 * @rec: the recording, which has been read
 * @lines: the keys of its log
 * @names: those of its data
 * @marked: its log, if the samples that collide are to be marked as shared
 * @is_known: the rest is set
 * @err: what came of finding it
 * @runs: of its threads
 * @model: of the lines that may have pairs
 * @subjects: of those lines
 * @collisions: of struct c2c_collision
 * @costs: their samples
 */
struct c2c_contention {
	struct mem_recording	*rec;
	const struct c2c_keys	*lines;
	struct data_names	*names;
	struct mem_log		*marked;

	bool			 is_known;
	int			 err;
	struct c2c_runs		 runs;
	struct c2c_model	 model;
	struct c2c_subjects	 subjects;
	struct id_pool		 collisions;
	struct c2c_costs	 costs;
};

/* Does nothing the second time. Returns 0 or -ENOMEM. */
int c2c_contention__find(struct c2c_contention *contention);
void c2c_contention__exit(struct c2c_contention *contention);

/*
 * A file that is mapped privately has one key in all processes, but each writes to its own copy.
 * This is the process whose copy a sample is in, or 0 for memory that they share.
 */
u32 c2c_sample__copy(const struct mem_sample *sample);

/* Gives a line of any model its verdict, ground and collision. */
void c2c_contention__judge(struct c2c_contention *contention, struct c2c_line *line);
/* For one of its own lines: whether several threads use it and one writes, but never at once. */
bool c2c_contention__took_turns(const struct c2c_contention *contention,
				const struct c2c_line *line);

#endif /* __PERF_C2C_SHARING_CONTENTION_H */
