/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one test of whether threads collided. A pair is an access and the last one before it by
 * another thread, if either is a write and each was made while the other's thread was running.
 * By timer it is none if both had the memory to themselves for long, as when it is handed on.
 * Asked of a cache line, that shows contention. Asked of one field, it shows true sharing.
 */
#ifndef __PERF_C2C_SHARING_PAIRS_H
#define __PERF_C2C_SHARING_PAIRS_H

#include <stdbool.h>
#include <linux/types.h>

#include "c2c/sharing/runs.h"
#include "id-pool.h"
#include "u64-table.h"

struct mem_allocation;
struct mem_task;

/**
 * struct c2c_visit - An access, as far as it bears on pairs
 * @number: its place among all accesses, from 1. It is 0 where there is no access.
 * @time: when it was made
 * @run: the run of its thread that it is in
 * @task: that thread
 * @own_block: the allocation that it is in, if its own thread made that
 * @cpu: a pair needs two. It is -1 where a HITM has shown that there were.
 * @item: what it touched, for the caller
 * @writes: it is a write
 * @is_paired: it has been the earlier access of a pair
 * @by_time: it is a timer's, which cannot show whether the line was in its cache
 */
struct c2c_visit {
	u64			 number;
	u64			 time;
	struct c2c_span		 run;
	const struct mem_task	*task;
	const struct mem_allocation *own_block;
	s32			 cpu;
	u16			 item;
	bool			 writes;
	bool			 is_paired;
	bool			 by_time;
};

enum c2c_meeting {
	C2C_MEETS_NOBODY,
	C2C_MEETS_OTHER,	/* the two are a pair */
	C2C_MEETS_AGAIN,	/* they would be, but each access counts as evidence only once */
	C2C_MEETS_OWN,		/* both are writes, and no other thread wanted the bytes between */
};

/**
 * struct c2c_step - What an access came to
 * @meeting: whom it met
 * @before: the earlier access, unless it met nobody
 */
struct c2c_step {
	enum c2c_meeting meeting;
	struct c2c_visit before;
};

/**
 * struct c2c_pairs - The last accesses to some pieces of memory. All zeroes is an empty one.
 * @histories: of each piece
 * @by_key: the same
 */
struct c2c_pairs {
	struct id_pool		histories;
	struct u64_table	by_key;
};

/* Takes the accesses in order. @key is the caller's for the memory. Returns 0 or -ENOMEM. */
int c2c_pairs__add(struct c2c_pairs *pairs, u64 key, const struct c2c_visit *visit,
		   struct c2c_step *step);
void c2c_pairs__exit(struct c2c_pairs *pairs);

#endif /* __PERF_C2C_SHARING_PAIRS_H */
