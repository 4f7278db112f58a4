/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Once a recording is complete, finds the allocations that its samples fall in, and appends
 * them to it. The samples are read as any report reads them, so those of a timer are decoded.
 */
#ifndef __PERF_BUILTIN_MEM_HEAP_SIEVE_H
#define __PERF_BUILTIN_MEM_HEAP_SIEVE_H

#include <sys/types.h>

#include "builtin/mem/heap/spool.h"

/**
 * struct heap_tally - What went through the sieve
 * @seen: allocations that the workload made
 * @kept: those that were stored
 */
struct heap_tally {
	u64 seen;
	u64 kept;
};

/* Closes @spool, to make room. Returns 0, or a negative errno with the recording as it was. */
int heap_sieve(const char *path, struct heap_spool *spool, pid_t workload,
	       struct heap_tally *tally);

#endif /* __PERF_BUILTIN_MEM_HEAP_SIEVE_H */
