/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Most blocks are small, and are freed before any sample has fallen in them. So a small block
 * first waits in a table, where after its free the next block just takes its slot. It is passed on
 * only if it is asked for or is live when its slot is needed, and so may come after later calls.
 */
#ifndef __PERF_BUILTIN_MEM_HEAP_NURSERY_H
#define __PERF_BUILTIN_MEM_HEAP_NURSERY_H

#include "builtin/mem/heap/replay.h"

/**
 * struct heap_nursery - The blocks that wait
 * @pass: gets the calls that are passed on. An error that it returns is returned in turn.
 * @arg: for that
 */
struct heap_nursery {
	int			(*pass)(const struct heap_call *call, void *arg);
	void			*arg;
	/* private: */
	struct nursery_slot	*slots;
	struct nursery_slot	*used;
};

/* Returns 0 or -ENOMEM. */
int heap_nursery__init(struct heap_nursery *nursery,
		       int (*pass)(const struct heap_call *call, void *arg), void *arg);
void heap_nursery__exit(struct heap_nursery *nursery);

int heap_nursery__add(struct heap_nursery *nursery, const struct heap_call *call);
/* Passes on the block at an address, and those around it. */
int heap_nursery__pass_near(struct heap_nursery *nursery, u32 pid, u64 addr);
int heap_nursery__pass_all(struct heap_nursery *nursery);

#endif /* __PERF_BUILTIN_MEM_HEAP_NURSERY_H */
