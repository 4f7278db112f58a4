/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Once a recording is complete, finds the allocations that its samples fall in, and appends
 * them to it. It goes through the samples (timeline.h) and the calls (replay.h) side by side.
 */
#ifndef __PERF_BUILTIN_MEM_HEAP_SIEVE_H
#define __PERF_BUILTIN_MEM_HEAP_SIEVE_H

#include <sys/types.h>

#include "builtin/mem/heap/omissions.h"
#include "builtin/mem/heap/spool.h"

/**
 * struct heap_tally - What went through the sieve
 * @seen: allocations that the workload made
 * @kept: those that were stored
 * @omissions: the processes that did not report all of theirs
 */
struct heap_tally {
	u64			seen;
	u64			kept;
	struct heap_omissions	omissions;
};

/*
 * Reads the recording at @path, and appends to @fd, which is its file. Closes @spool, to make
 * room. Returns 0, or a negative errno with the recording as it was.
 */
int heap_sieve(const char *path, int fd, struct heap_spool *spool, pid_t workload,
	       struct heap_tally *tally);

#endif /* __PERF_BUILTIN_MEM_HEAP_SIEVE_H */
