/* SPDX-License-Identifier: GPL-2.0 */
/*
 * False or true sharing? The question is whether the accesses would still collide if the items
 * were on separate lines. c2c_contest__judge() gives each item its kind, puts those that belong
 * together into one part, and weighs the parts.
 */
#ifndef __PERF_C2C_SHARING_VERDICT_H
#define __PERF_C2C_SHARING_VERDICT_H

#include <linux/kernel.h>

#include "c2c/sharing/contest.h"

/* One stray sample makes up to two pairs, so it takes this many of a thing to show it. */
#define C2C_MIN_EVIDENCE	3
/* With this many samples, it means something that a thing was not seen. */
#define C2C_ENOUGH_SAMPLES	20

enum c2c_sharing {
	C2C_SHARING_UNKNOWN,
	C2C_SHARING_NONE,
	C2C_SHARING_FALSE,
	C2C_SHARING_TRUE,
	C2C_SHARING_MIXED,
	C2C_NR_SHARING,
};

extern const char * const c2c_sharing_names[C2C_NR_SHARING];

/* False, true or mixed, or else unknown: whether there is no sharing, pairs cannot tell. */
enum c2c_sharing c2c_contest__judge(struct c2c_contest *contest);

/* Whether the memory went to and fro, and was not just handed on or touched by a stray sample. */
bool c2c_contest__collides(const struct c2c_contest *contest);
/* Whether the hardware says that the loads hardly miss, so that the threads must take turns. */
bool c2c_contest__stays_cached(const struct c2c_contest *contest);

/* Under -v, prints the counts behind a verdict. */
void c2c_contest__debug(const struct c2c_contest *contest, const char *name,
			enum c2c_sharing sharing);

static inline bool c2c_item__is_atomic(const struct c2c_item *item)
{
	return item->role >= DATA_ATOMIC ||
	       4 * item->locked > min(item->writes, item->loads ?: item->writes);
}

static inline bool c2c_sharing__has_false(enum c2c_sharing sharing)
{
	return sharing == C2C_SHARING_FALSE || sharing == C2C_SHARING_MIXED;
}

#endif /* __PERF_C2C_SHARING_VERDICT_H */
