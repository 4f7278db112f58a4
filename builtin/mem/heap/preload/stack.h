/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How far up a stack may be read. The bounds are known for the stack that the kernel gave the
 * program, and for those that glibc gave its threads. They are not known for one that the
 * program made itself, as for a coroutine or a signal handler.
 */
#ifndef __PERF_HEAP_PRELOAD_STACK_H
#define __PERF_HEAP_PRELOAD_STACK_H

#include <stddef.h>
#include <linux/types.h>

/* To be called on the first thread. */
void stack__start(void);
/* All from @sp up to the result can be read. 0 if @sp is on no known stack. */
u64 stack__top(u64 sp);
/* How much of its stack is left below @sp. 0 if that is not known. */
u64 stack__room(u64 sp);
/* The program maps, unmaps or protects this range, perhaps to carve a stack out of its own. */
void stack__note_change(const void *addr, size_t size);

#endif /* __PERF_HEAP_PRELOAD_STACK_H */
