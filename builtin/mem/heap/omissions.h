/* SPDX-License-Identifier: GPL-2.0 */
/* The processes whose allocations are missing, and how to tell the user why and what to do. */
#ifndef __PERF_BUILTIN_MEM_HEAP_OMISSIONS_H
#define __PERF_BUILTIN_MEM_HEAP_OMISSIONS_H

#include <stdio.h>

#include "builtin/mem/heap/buffer.h"

/* As the kernel names a process. It is a struct so that it can be assigned. */
struct heap_name {
	char text[16];
};

/**
 * struct heap_omission - The processes that were left out for one reason
 * @nr: how many
 * @pid: of one of them
 * @name: of the same
 */
struct heap_omission {
	u64		 nr;
	u32		 pid;
	struct heap_name name;
};

/* All zeroes is none. */
struct heap_omissions {
	struct heap_omission by_state[HEAP_NR_STATES];
};

void heap_omissions__add(struct heap_omissions *omissions, enum heap_state state, u32 pid,
			 const struct heap_name *name);
void heap_omissions__print(const struct heap_omissions *omissions, FILE *fp);

#endif /* __PERF_BUILTIN_MEM_HEAP_OMISSIONS_H */
