/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The library that --heap preloads wraps the allocator's functions, and writes their calls to
 * perf's buffer. Each wrapper does:
 *
 *	if (!journal__wants(CALLER))
 *		return CALL_NEXT(...);
 *	... CALL_NEXT(...), and journal__begin() or journal__end() ...
 *
 * The program's blocks must stay where they would be without it. So the library allocates
 * nothing, and has no thread-local variables, which would grow a block of each thread's.
 * It keeps no state across a wrapped call either, as operator new may throw.
 */
#ifndef __PERF_HEAP_PRELOAD_JOURNAL_H
#define __PERF_HEAP_PRELOAD_JOURNAL_H

#include "builtin/mem/heap/buffer.h"
#include "builtin/mem/heap/preload/link.h"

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

/**
 * struct journal - What is set when a program starts
 * @started: the rest is valid
 * @buffer: NULL if nothing is recorded
 * @self: this library
 * @allocator: the library that has malloc(), unless that is libc
 * @own_allocator: the program, if it has a malloc()
 */
struct journal {
	bool			 started;
	struct heap_buffer	*buffer;
	struct link_object	 self;
	struct link_object	 allocator;
	struct link_object	 own_allocator;
};

extern struct journal journal HIDDEN;
extern struct link_symbol next_malloc HIDDEN;

void journal__start(void);

/* What an allocator calls for itself, be it by a tail call, is not the program's. */
static inline bool journal__wants(const struct caller *caller)
{
	if (unlikely(!journal.started))
		journal__start();

	return journal.buffer && !__atomic_load_n(&journal.buffer->until, __ATOMIC_RELAXED) &&
	       !link_object__has(&journal.allocator, caller->ip) &&
	       !link_object__has(&journal.self, caller->ip);
}

u64 journal__now(void);
/* After the call that made the memory. */
void journal__begin(enum heap_kind kind, const void *addr, size_t size, size_t alignment,
		    const struct caller *caller);
/* @time is from before the call, as another thread may get the memory during it. */
void journal__end(enum heap_kind kind, const void *addr, size_t size, u64 time);

#endif /* __PERF_HEAP_PRELOAD_JOURNAL_H */
