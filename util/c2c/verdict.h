/* SPDX-License-Identifier: GPL-2.0 */
/*
 * False or true sharing? The question is whether the accesses would still collide if the items
 * were on separate lines. c2c_contest__judge() gives each item its kind, puts those that belong
 * together into one part, and weighs the parts.
 */
#ifndef __PERF_C2C_VERDICT_H
#define __PERF_C2C_VERDICT_H

#include <linux/kernel.h>

#include "c2c/contest.h"

enum c2c_sharing {
	C2C_SHARING_UNKNOWN,
	C2C_SHARING_NONE,
	C2C_SHARING_FALSE,
	C2C_SHARING_TRUE,
	C2C_SHARING_MIXED,
	C2C_NR_SHARING,
};

extern const char * const c2c_sharing_names[C2C_NR_SHARING];

/* Why a verdict is unknown, or from C2C_ONE_THREAD on, none. */
enum c2c_ground {
	C2C_COLLIDES,
	C2C_TOO_FEW,
	C2C_NOT_SIDE_BY_SIDE,
	C2C_NO_WRITER,
	C2C_TIME_MISSED,
	C2C_ONE_THREAD,
	C2C_ONLY_READ,
	C2C_IN_TURNS,
	C2C_RECORDER,
	C2C_NR_GROUNDS,
};

/**
 * struct c2c_verdict - What a contest comes to
 * @sharing: the verdict
 * @ground: for it
 * @nr_parts: that its items are in
 */
struct c2c_verdict {
	enum c2c_sharing	sharing;
	enum c2c_ground		ground;
	int			nr_parts;
};

/* Returns 0 or -ENOMEM. */
int c2c_contest__judge(struct c2c_contest *contest, struct c2c_verdict *verdict);

/* Where only the marks of crossings.h show who ran side by side. @is_blind if they cannot. */
void c2c_verdict__confirm(struct c2c_verdict *verdict, const struct c2c_contest *contest,
			  bool is_blind);

/* Whether the thread has more than a stray sample on the item. */
bool c2c_item__has_user(const struct c2c_item *item, const struct c2c_contest *contest, u32 thread);

static inline bool c2c_item__is_atomic(const struct c2c_item *item)
{
	return item->role >= DATA_ATOMIC ||
	       4 * item->locked > min(item->writes, item->loads ?: item->writes);
}

static inline bool c2c_sharing__has_false(enum c2c_sharing sharing)
{
	return sharing == C2C_SHARING_FALSE || sharing == C2C_SHARING_MIXED;
}

#endif /* __PERF_C2C_VERDICT_H */
