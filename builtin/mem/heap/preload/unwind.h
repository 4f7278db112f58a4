/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Walks the stack of a wrapper's caller, in a few nanoseconds a frame and without frame
 * pointers. It stops where it cannot be sure, and never guesses.
 */
#ifndef __PERF_HEAP_PRELOAD_UNWIND_H
#define __PERF_HEAP_PRELOAD_UNWIND_H

#include "builtin/mem/heap/preload/journal.h"

/* Gives from 1 to HEAP_MAX_FRAMES return addresses, innermost first. Needs process__enter(). */
unsigned int unwind(const struct caller *caller, u64 *frames);

#endif /* __PERF_HEAP_PRELOAD_UNWIND_H */
