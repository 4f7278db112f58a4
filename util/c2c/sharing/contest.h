/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The pairs on some memory, counted by item. The memory is one cache line, all lines of an array
 * or a type with their items pooled by field, or all instances of a struct. Add its accesses in
 * order, and give it to c2c_contest__judge().
 */
#ifndef __PERF_C2C_SHARING_CONTEST_H
#define __PERF_C2C_SHARING_CONTEST_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#include "c2c/sharing/pairs.h"
#include "data/type.h"

struct mem_sample;

/* Each is four times as long as the one before, and the last has no end. */
#define C2C_NR_WINDOWS 5

/**
 * struct c2c_use - What one thread did with one item
 * @item: its index
 * @task: the thread
 * @samples: how many accesses there are
 * @loads: those that are loads
 * @stores: those that are stores, whether or not they read too
 * @updates: loads with a store to follow
 * @hitms: loads of a line that another core had modified
 * @writes: those that show a write
 * @touches: those that are no samples
 * @time: the cost of the others
 */
struct c2c_use {
	u32			 item;
	const struct mem_task	*task;
	u64			 samples;
	u64			 loads;
	u64			 stores;
	u64			 updates;
	u64			 hitms;
	u64			 writes;
	u64			 touches;
	u64			 time;
};

/**
 * struct c2c_turnover - How the same bytes were used next, within some window of time
 * @changes: by another thread, so that the two accesses are a pair
 * @keeps: by their writer again, although the line had been contended in between
 */
struct c2c_turnover {
	u64 changes;
	u64 keeps;
};

enum c2c_item_kind {
	C2C_ITEM_STRAY,		/* too few samples, or never in use with the rest */
	C2C_ITEM_READ,		/* only read while the others are written */
	C2C_ITEM_PRIVATE,	/* written, by one thread at a time */
	C2C_ITEM_CONTENDED,	/* would collide on a line of its own too */
};

/**
 * struct c2c_item - Bytes that cannot be moved apart, such as a field or a lock
 * @start: its offset
 * @size: in bytes
 * @role: as far as its type or the code that touches it tells
 * @name: NULL if it has none
 * @what: for the caller
 * @samples: how many accesses it has
 * @writes: those that show a write
 * @locked: those that are atomic
 * @loads: those that are loads
 * @hitms: those that are HITMs
 * @blind_writes: those that store a constant or exchange, and so may change nothing
 * @timely: its reads, and then its writes, while threads that had collided were running
 * @pairs: how many pairs on a line it has a part in
 * @own_pairs: those in which the other part is another of its elements
 * @turnovers: by the shortest window that they fit
 * @may_be_lock: an atomic access to it is an exchange, or is not known
 * @writing_code: the one function that is known to write it, or NULL
 * @kind: this and the rest are set by the verdict
 * @turnover: what the kind rests on
 * @user: the use with the most samples
 * @writer: the use with the most writes
 * @has_owner: no other thread writes it
 * @is_divided: its elements belong to different threads, and collide with each other
 * @part: items of one part are best kept on one line. It is -1 for a stray one.
 */
struct c2c_item {
	u32			 start;
	u32			 size;
	enum data_role		 role;
	const char		*name;
	const void		*what;

	u64			 samples;
	u64			 writes;
	u64			 locked;
	u64			 loads;
	u64			 hitms;
	u64			 blind_writes;
	u64			 timely[2];
	u64			 pairs;
	u64			 own_pairs;
	struct c2c_turnover	 turnovers[C2C_NR_WINDOWS];
	bool			 may_be_lock;
	const void		*writing_code;

	enum c2c_item_kind	 kind;
	struct c2c_turnover	 turnover;
	const struct c2c_use	*user;
	const struct c2c_use	*writer;
	bool			 has_owner;
	bool			 is_divided;
	int			 part;
};

/**
 * struct c2c_contest - Some memory. The caller sets the first three, and zeroes the rest.
 * @items: from malloc()
 * @nr_items: how many there are
 * @is_spread: its accesses are spread over so many lines that threads seldom queue for one
 * @uses: of struct c2c_use
 * @uses_by_key: the uses again
 * @pairs_by_items: how many pairs each two items have
 * @pairs: how many there are in all
 * @pairs_by_write: those that begin with a write, and those that end with one
 * @l1_hits: the timely loads that found the line in their own first cache
 * @latency: of the other timely loads, and then of those
 * @last_pair: the later access of the last one
 * @together_until: when the first of its two threads stopped running
 * @usual_gap: between two pairs of late
 * @spells: the times around the pairs
 */
struct c2c_contest {
	struct c2c_item		*items;
	size_t			 nr_items;
	bool			 is_spread;

	struct id_pool		 uses;
	struct u64_table	 uses_by_key;
	struct u64_table	 pairs_by_items;
	u64			 pairs;
	u64			 pairs_by_write[2];
	u64			 l1_hits;
	u64			 latency[2];
	struct c2c_visit	 last_pair;
	u64			 together_until;
	u64			 usual_gap;
	struct c2c_spans	 spells;
};

/**
 * struct c2c_move - An access to one item, and what came of it
 * @sample: the access
 * @does: the MEM_DOES_ bits of its instruction, or 0 if that is not known
 * @visit: as it was given to c2c_pairs__add()
 * @on_line: whom it met on its line
 * @on_item: and whom on the same bytes
 */
struct c2c_move {
	const struct mem_sample	*sample;
	int			 does;
	struct c2c_visit	 visit;
	struct c2c_step		 on_line;
	struct c2c_step		 on_item;
};

#define c2c_contest__for_each_item(contest, item) \
	for (struct c2c_item *item = (contest)->items; \
	     item < (contest)->items + (contest)->nr_items; item++)

/* Makes @move the access of a sample, which has met nobody yet. */
void c2c_move__init(struct c2c_move *move, const struct mem_sample *sample, int does);
/* Once the visit has its run, finds its pairs. @key stands for the line, @number for the access. */
int c2c_move__pair(struct c2c_move *move, struct c2c_pairs *pairs, u64 key, u64 number);

/* If @pooled is set, it has the contest's item for each that a visit can have. */
int c2c_contest__add(struct c2c_contest *contest, const struct c2c_move *move, const u16 *pooled);
void c2c_contest__exit(struct c2c_contest *contest);

/* For items by offset: the first that ends after @offset, or NULL. */
struct c2c_item *c2c_contest__item_at(const struct c2c_contest *contest, u32 offset);
/* NULL if the thread has not touched the item. */
const struct c2c_use *c2c_contest__use(const struct c2c_contest *contest,
				       const struct c2c_item *item, const struct mem_task *task);
u64 c2c_contest__pairs(const struct c2c_contest *contest, const struct c2c_item *a,
		       const struct c2c_item *b);

#endif /* __PERF_C2C_SHARING_CONTEST_H */
