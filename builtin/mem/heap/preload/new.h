/* SPDX-License-Identifier: GPL-2.0 */
/* Lets the wrappers of the malloc family tell that they are called by operator new. */
#ifndef __PERF_HEAP_PRELOAD_NEW_H
#define __PERF_HEAP_PRELOAD_NEW_H

#include "builtin/mem/heap/preload/link.h"

extern struct link_symbol next__Znwm, next__ZnwmSt11align_val_t;

/* The other forms call these two. */
static inline bool is_in_new(u64 ip)
{
	return ip - (u64)next__Znwm.fn < next__Znwm.size ||
	       ip - (u64)next__ZnwmSt11align_val_t.fn < next__ZnwmSt11align_val_t.size;
}

#endif /* __PERF_HEAP_PRELOAD_NEW_H */
