/* SPDX-License-Identifier: GPL-2.0 */
/* A cache line as a contest. Once its accesses have names, c2c_line__new() makes items of them. */
#ifndef __PERF_C2C_SHARING_LINE_H
#define __PERF_C2C_SHARING_LINE_H

#include "c2c/group.h"
#include "c2c/sharing/verdict.h"

struct c2c_collision;
struct c2c_subject;

/* Why a line has its verdict. After the first that is unknown, and from C2C_ONE_THREAD on, none. */
enum c2c_ground {
	C2C_COLLIDES,
	C2C_TOO_FEW,
	C2C_LEFT_OUT,
	C2C_NOT_SIDE_BY_SIDE,
	C2C_NO_WRITER,
	C2C_HANDED_ON,
	C2C_TIME_MISSED,
	C2C_USERS_HIDDEN,
	C2C_ONE_THREAD,
	C2C_ONLY_READ,
	C2C_IN_TURNS,
	C2C_RECORDER,
	C2C_NR_GROUNDS,
};

/**
 * struct c2c_line - What only a group that is a line has
 * @group: that group
 * @contest: its items by offset. Each one's @what is its top access.
 * @sharing: the verdict
 * @ground: for that
 * @collision: the one that it is a part of, or NULL
 * @neighbour_writes: to the other line of its aligned pair, by threads that are not its own
 * @subject: this and the rest are set only for a line that may have pairs
 * @pooled: for each of its items, that of the subject
 * @repeats: its pairs that came straight after another of its own, among the subject's
 * @round: one burst is judged of each so many of its accesses
 * @in_round: its accesses since the start of the last burst that was judged
 * @burst_start: the number of the first access of the last burst
 * @is_alone: it was judged by its own pairs, and not by the subject's
 * @is_undecided: neither it nor its subject has a verdict
 * @next: of its collision's lines
 */
struct c2c_line {
	struct c2c_group	*group;
	struct c2c_contest	 contest;
	enum c2c_sharing	 sharing;
	enum c2c_ground		 ground;
	struct c2c_collision	*collision;
	u64			 neighbour_writes;

	struct c2c_subject	*subject;
	u16			*pooled;
	u64			 repeats;
	u64			 round;
	u64			 in_round;
	u64			 burst_start;
	bool			 is_alone;
	bool			 is_undecided;
	struct c2c_line		*next;
};

/* NULL when out of memory. */
struct c2c_line *c2c_line__new(struct c2c_group *group, struct c2c_model *model);
void c2c_line__delete(struct c2c_line *line);

/* Makes @move the sample's, on the first item that it covers. Returns how many it covers. */
int c2c_line__move(const struct c2c_line *line, struct c2c_model *model,
		   const struct mem_sample *sample, struct c2c_move *move);

/* It has HITMs but only one thread, so the cause may be on the other line of its pair. */
static inline bool c2c_line__is_lonely(const struct c2c_line *line)
{
	return line->group->threads.nr == 1 &&
	       line->group->tally.stats.tot_hitm >= C2C_MIN_EVIDENCE;
}

static inline const struct c2c_access *c2c_item__access(const struct c2c_item *item)
{
	return item->what;
}

#endif /* __PERF_C2C_SHARING_LINE_H */
