/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes the calls of the allocator's functions to perf's buffer. Each wrapper does:
 *
 *	if (!journal__wants(CALLER))
 *		return CALL_NEXT(...);
 *	... CALL_NEXT(...), and journal__begin() or journal__end() ...
 *
 * The first of those must be a tail call, so that an allocator which is not recorded sees its
 * real caller. No state is kept across a wrapped call, as operator new may throw.
 */
#ifndef __PERF_HEAP_PRELOAD_JOURNAL_H
#define __PERF_HEAP_PRELOAD_JOURNAL_H

#include "builtin/mem/heap/buffer.h"
#include "builtin/mem/heap/preload/process.h"

/**
 * struct caller - The top of a wrapper's frame
 * @bp: the caller's %rbp
 * @ip: the return address. The caller's stack begins after it.
 */
struct caller {
	u64 bp;
	u64 ip;
};

#define CALLER ((const struct caller *)__builtin_frame_address(0))

extern struct link_symbol next_malloc HIDDEN;

/* What an allocator calls for itself, be it by a tail call, is not the program's. */
static __always_inline bool journal__wants(const struct caller *caller)
{
	return process__is_recorded() && !object__has(&process.allocator, caller->ip) &&
	       !object__has(&process.self, caller->ip);
}

/* After the call that made the memory. */
void journal__begin(enum heap_kind kind, const void *addr, size_t size, size_t alignment,
		    const struct caller *caller);
/* @time is from before the call, as another thread may get the memory during it. */
void journal__end(enum heap_kind kind, const void *addr, size_t size, u64 time);

/* Only for process.c, which knows that the buffer is there. */
void journal__state(enum heap_state state, u64 time);

#endif /* __PERF_HEAP_PRELOAD_JOURNAL_H */
