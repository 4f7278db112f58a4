/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The processes that --pid names, and the descendants that they have at the start. The kernel
 * hands events down only at a fork, so those descendants are not recorded, though whoever names
 * a server's first process usually means them too.
 */
#ifndef __PERF_BUILTIN_MEM_TAP_FAMILY_H
#define __PERF_BUILTIN_MEM_TAP_FAMILY_H

#include <linux/types.h>

struct intlist;

/**
 * struct cpu_times - In nanoseconds
 * @user: in user code
 * @system: in the kernel
 */
struct cpu_times {
	u64 user;
	u64 system;
};

/* The processes of @named and their live descendants, other than perf. NULL without memory. */
struct intlist *family__find(struct intlist *named);
/* The times so far of those of @family that still exist, and of the children they have reaped. */
struct cpu_times family__times(struct intlist *family);
/* The step in which those are counted. */
u64 family__tick(void);

#endif /* __PERF_BUILTIN_MEM_TAP_FAMILY_H */
