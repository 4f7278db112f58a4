/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the program or library that an address is in, without a lock. dl_iterate_phdr() takes
 * one, and a child that is forked while another thread holds it would hang at its first call.
 */
#ifndef __PERF_HEAP_PRELOAD_OBJECT_H
#define __PERF_HEAP_PRELOAD_OBJECT_H

#include "builtin/mem/heap/preload/link.h"

/**
 * struct object - A program or library in memory
 * @start: its first address
 * @size: up to its last
 * @eh_frame_hdr: may be NULL
 */
struct object {
	u64	  start;
	u64	  size;
	const u8 *eh_frame_hdr;
};

/* Set where libc cannot do the search, so that object.c walks the dynamic linker's list. */
extern bool object__walks HIDDEN;

void object__start(void);
bool object__find(u64 addr, struct object *object);
void object__wait_for_walkers(void);

/* The block may be an entry of that list, which another thread is looking at. */
static inline void object__before_free(void)
{
	if (unlikely(object__walks))
		object__wait_for_walkers();
}

static inline bool object__has(const struct object *object, u64 addr)
{
	return addr - object->start < object->size;
}

#endif /* __PERF_HEAP_PRELOAD_OBJECT_H */
