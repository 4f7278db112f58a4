/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a recording tells of its processes, in the order of time: their samples, forks and execs.
 * The samples are read as any report reads them, so those of a timer are decoded.
 *
 * It also looks ahead, so that no allocation is held for longer than a sample can still fall in
 * it. A fork has the *future* of the child: the samples that it and its own children will have,
 * up to their next exec. And the last step at which a process needs its memory is marked.
 */
#ifndef __PERF_BUILTIN_MEM_HEAP_TIMELINE_H
#define __PERF_BUILTIN_MEM_HEAP_TIMELINE_H

#include "builtin/mem/heap/omissions.h"

enum heap_step_kind { HEAP_STEP_SAMPLE, HEAP_STEP_FORK, HEAP_STEP_EXEC };

/* A list of samples, which ends at @last although that may have a next. NULL if it is empty. */
struct heap_future {
	struct heap_step *first;
	struct heap_step *last;
};

/**
 * struct heap_step - Something that happened
 * @time: when
 * @pid: the process, and for a fork the parent
 * @kind: what
 * @is_last: the process has no future after this step
 * @addr: of a sample
 * @next: the next sample in a future
 * @name: of the program that is executed
 * @future: of a child
 * @child: its process ID
 */
struct heap_step {
	u64			time;
	u32			pid;
	enum heap_step_kind	kind:8;
	bool			is_last;
	union {
		struct {
			u64		    addr;
			struct heap_step   *next;
		};
		struct heap_name	    name;
		struct {
			struct heap_future  future;
			u32		    child;
		};
	};
};

/**
 * struct heap_timeline - The steps. All zeroes is none.
 * @steps: by time
 * @nr: how many
 */
struct heap_timeline {
	struct heap_step *steps;
	size_t		  nr;
	/* private: */
	size_t		  room;
	u64		 *addrs;
	size_t		  nr_addrs;
};

#define heap_future__for_each(future, step) \
	for (step = (future)->first; step; step = step == (future)->last ? NULL : step->next)

/* Returns 0 or a negative errno. */
int heap_timeline__read(struct heap_timeline *timeline, const char *path);
/* Whether any process has a sample in that range, at any time. */
bool heap_timeline__has_sample(const struct heap_timeline *timeline, u64 start, u64 size);
void heap_timeline__exit(struct heap_timeline *timeline);

#endif /* __PERF_BUILTIN_MEM_HEAP_TIMELINE_H */
