/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A listed cache line as a contest. Once its accesses have names, c2c_line__init() makes items
 * of them. Then it takes the line's samples again, and c2c_line__judge() gives the verdict.
 */
#ifndef __PERF_C2C_LINE_H
#define __PERF_C2C_LINE_H

#include <sys/types.h>

#include "c2c/verdict.h"

struct c2c_access;
struct c2c_group;
struct c2c_layout;
struct c2c_model;
struct mem_sample;

/**
 * struct c2c_line - What only a group that is a line has
 * @contest: each item's @what is its top access
 * @verdict: on that
 * @pid: if each process has its own copy, the one that is judged, and else -1
 * @neighbour_writes: to the other line of its aligned pair, by threads that are not its own
 * @is_pair: it is two lines, by --double-cl, and each by itself is not falsely shared
 * @layout: of the struct whose members or instances collide here, or NULL
 * @first_alike: the first line with the same finding on other elements of one array
 * @next_alike: the next
 */
struct c2c_line {
	struct c2c_contest	 contest;
	struct c2c_verdict	 verdict;
	pid_t			 pid;
	u64			 neighbour_writes;
	bool			 is_pair;
	struct c2c_layout	*layout;
	struct c2c_group	*first_alike;
	struct c2c_group	*next_alike;
};

/* These return 0 or -ENOMEM. */
int c2c_line__init(struct c2c_group *group, struct c2c_model *model);
int c2c_line__add(struct c2c_group *group, struct c2c_model *model,
		  const struct mem_sample *sample);
int c2c_line__judge(struct c2c_group *group, const struct c2c_model *model);

/* It has HITMs but only one thread, so the cause may be on the other line of its pair. */
bool c2c_line__is_lonely(const struct c2c_group *group);
void c2c_line__add_neighbour(struct c2c_group *group, const struct mem_sample *sample);

static inline const struct c2c_access *c2c_item__access(const struct c2c_item *item)
{
	return item->what;
}

#endif /* __PERF_C2C_LINE_H */
