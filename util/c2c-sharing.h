/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_C2C_SHARING_H
#define __PERF_C2C_SHARING_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>
#include <linux/types.h>

enum c2c_sharing {
	C2C_SHARING_UNKNOWN,
	C2C_SHARING_NONE,
	C2C_SHARING_FALSE,
	C2C_SHARING_TRUE,
	C2C_SHARING_MIXED,
	C2C_NR_SHARING,
};

extern const char * const c2c_sharing_names[C2C_NR_SHARING];

/* What one thread did with one item of a line: a field if DWARF knows one, else an offset. */
struct c2c_use {
	u32	item;		/* its offset in the line */
	u32	thread;		/* an index, from 0 */
	u64	samples;
	u64	loads;
	u64	stores;
	u64	atomics;	/* locked loads, which write as well */
	u64	updates;	/* loads with a store to follow */
	u64	hitms;

	/* Set with the verdict, alike for all uses of an item. */
	bool	falsely_shared;
	bool	truly_shared;
};

/* Sorts @uses by item. Returns an enum c2c_sharing, or -ENOMEM. */
int c2c_sharing__judge(struct c2c_use **uses, size_t nr, size_t nr_threads);

/* Without HITMs, a verdict stands only if enough of the line's @samples are @shared. */
enum c2c_sharing c2c_sharing__confirm(enum c2c_sharing verdict, u64 samples, u64 shared);

#endif /* __PERF_C2C_SHARING_H */
