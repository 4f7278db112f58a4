/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a collision is, and which samples belong to it. Those are the ones on its lines while it
 * goes on. If it is spread over more lines than can have pairs, they are all that its
 * instructions have in the same data.
 */
#ifndef __PERF_C2C_SHARING_COST_H
#define __PERF_C2C_SHARING_COST_H

#include "c2c/sharing/subject.h"

struct c2c_finding;
struct c2c_layout;

/**
 * struct c2c_party - One instruction of a collision that was judged by its subject's pairs
 * @collision: that
 * @item: the subject's, that it touches
 * @access: one of the instruction's
 * @stats: of its samples
 * @threads: their tasks, by thread ID
 */
struct c2c_party {
	struct c2c_collision	*collision;
	const struct c2c_item	*item;
	const struct c2c_access	*access;
	struct c2c_stats	 stats;
	struct u64_table	 threads;
};

/**
 * struct c2c_collision - The lines of one subject that have the same verdict
 * @sharing: the verdict: false, true or mixed
 * @lines: linked by ->next. The first has the most pairs.
 * @nr_lines: how many there are
 * @contest: what the first was judged by, which is its own or its subject's
 * @is_everywhere: its lines are only those of many on which a pair happened to be sampled
 * @stats: of its samples
 * @lost_time: of its instructions' samples that have no address
 * @due: the part of those two times that the collisions can account for
 * @parties: of struct c2c_party, if it has lines that were not judged alone
 * @layout: of the struct whose members or instances collide, or NULL
 * @finding: its words, once the analysers have run
 */
struct c2c_collision {
	enum c2c_sharing		 sharing;
	struct c2c_line			*lines;
	size_t				 nr_lines;
	const struct c2c_contest	*contest;
	bool				 is_everywhere;
	struct c2c_stats		 stats;
	u64				 lost_time;
	double				 due;
	struct id_pool			 parties;
	struct c2c_layout		*layout;
	const struct c2c_finding	*finding;
};

/**
 * struct c2c_costs - How a sample finds its collision. All zeroes but @model is an empty one.
 * @model: of the lines that may have pairs
 * @parties: by instruction and data
 * @codes: the instructions of those whose collision is everywhere
 * @others: what is known of the other lines that those touch
 */
struct c2c_costs {
	struct c2c_model	*model;
	struct u64_table	 parties;
	struct u64_table	 codes;
	struct u64_table	 others;
};

/* Sums up each of the @collisions. If @marked is set, marks the samples in it as shared. */
int c2c_costs__sum(struct c2c_costs *costs, struct id_pool *collisions, struct mem_log *marked);
void c2c_costs__exit(struct c2c_costs *costs);

/* The collision that a sample's line is a part of, or NULL. */
struct c2c_collision *c2c_costs__find(struct c2c_costs *costs, const struct mem_sample *sample);

static inline const struct c2c_layout *c2c_group__layout(const struct c2c_group *group)
{
	return group->line && group->line->collision ? group->line->collision->layout : NULL;
}

/* Its percentage of the CPU time, of the loads' latency, or without those of the samples. */
double c2c_collision__percent(const struct c2c_collision *collision, const struct mem_log *log);
void c2c_collision__release(void *collision);

#endif /* __PERF_C2C_SHARING_COST_H */
