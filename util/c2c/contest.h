/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who touches which bytes of a piece of memory, how, and in what order. The piece is a cache
 * line, or one instance of a struct, and is made of items. Add its samples in time order, and
 * give it to c2c_contest__judge().
 */
#ifndef __PERF_C2C_CONTEST_H
#define __PERF_C2C_CONTEST_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>
#include <sys/types.h>

#include "data/type.h"
#include "id-pool.h"
#include "u64-table.h"

struct mem_allocation;
struct mem_sample;

/**
 * struct c2c_traffic - What the samples would cost a cache line that held just their bytes
 * @collisions: how often a thread had to get it back from another
 * @version: changes with each write that takes it from others
 * @since: a thread that last had an earlier version has never had it
 * @pending: threads that came once and left at once, which count if a write follows
 * @turn: samples of the last thread, in a row
 * @last: that thread
 * @is_shared: more than one has a copy
 */
struct c2c_traffic {
	u64	collisions;
	u64	version;
	u64	since;
	u64	pending;
	u64	turn;
	u32	last;
	bool	is_shared;
};

/**
 * struct c2c_span - When some samples were taken
 * @first: by their number in the contest, from 1
 * @last: likewise
 */
struct c2c_span {
	u64 first;
	u64 last;
};

/**
 * struct c2c_use - What one thread did with one item
 * @item: its index
 * @thread: an index, from 0
 * @samples: how many there are
 * @loads: of those, like the next five
 * @stores: whether or not they read too
 * @updates: loads with a store to follow
 * @locked: atomic ones
 * @hitms: loads of a line that another core had modified
 * @writes: those that show a write
 * @version: of the item's traffic, that the thread last had
 * @is_apart: it is of another process's copy, and no part of the contest
 */
struct c2c_use {
	u32	item;
	u32	thread;
	u64	samples;
	u64	loads;
	u64	stores;
	u64	updates;
	u64	locked;
	u64	hitms;
	u64	writes;
	u64	version;
	bool	is_apart;
};

enum c2c_item_kind {
	C2C_ITEM_STRAY,		/* too few samples, or never in use with the rest */
	C2C_ITEM_READ,		/* only read, or written before the others came */
	C2C_ITEM_PRIVATE,	/* written, by one thread at a time */
	C2C_ITEM_CONTENDED,	/* would collide on a line of its own too */
};

/**
 * struct c2c_item - Bytes that cannot be moved apart: a field, or a lock
 * @start: its offset
 * @size: in bytes
 * @role: as far as its type or the code that touches it tells
 * @what: for the caller
 * @samples: of all its uses, like the next four
 * @writes: those that show a write
 * @locked: atomic ones
 * @loads: the loads
 * @hitms: the HITMs
 * @may_be_lock: an atomic access to it is an exchange, or is not known
 * @touched: when its samples were
 * @written: and its writes
 * @traffic: if it had a line of its own
 * @object: the allocation that it was last a part of
 * @writing_code: the one function that is known to write it, or NULL
 * @kind: this and the rest are set by the verdict
 * @user: the thread with the most samples
 * @foreign: the samples of all others
 * @writer: the thread with the most writes
 * @has_owner: no other writes it
 * @part: items of one part are best kept on one line. -1 for a stray one.
 */
struct c2c_item {
	u32			 start;
	u32			 size;
	enum data_role		 role;
	const void		*what;

	u64			 samples;
	u64			 writes;
	u64			 locked;
	u64			 loads;
	u64			 hitms;
	bool			 may_be_lock;
	struct c2c_span		 touched;
	struct c2c_span		 written;
	struct c2c_traffic	 traffic;
	const void		*object;
	const void		*writing_code;

	enum c2c_item_kind	 kind;
	u32			 user;
	u64			 foreign;
	u32			 writer;
	bool			 has_owner;
	int			 part;
};

/**
 * struct c2c_player - A thread of a contest
 * @samples: how many it has
 * @hitms: of those
 * @version: of the whole piece's traffic, that it last had
 */
struct c2c_player {
	u64 samples;
	u64 hitms;
	u64 version;
};

/**
 * struct c2c_contest - A piece of memory. The caller sets the first three, and zeroes the rest.
 * @items: by offset, from malloc()
 * @nr_items: how many
 * @hitms_write: no writes were sampled, so HITMs of unknown instructions are taken for them
 * @uses: of struct c2c_use
 * @players: by thread
 * @nr_players: how many there is room for
 * @samples: how many were added, like the next four
 * @writes: those that show a write
 * @hitms: HITMs and peer snoops
 * @early_hitms: those before a second thread was seen
 * @shared: those marked as shared
 * @pid: the process of the first
 * @has_processes: another has samples too
 * @has_guesses: a HITM has been taken for a write
 * @object: the allocation of the last
 * @first_time: of any
 * @last_time: likewise
 * @traffic: as it is
 * @uses_by_key: the uses again
 */
struct c2c_contest {
	struct c2c_item		*items;
	size_t			 nr_items;
	bool			 hitms_write;

	struct id_pool		 uses;
	struct c2c_player	*players;
	size_t			 nr_players;
	u64			 samples;
	u64			 writes;
	u64			 hitms;
	u64			 early_hitms;
	u64			 shared;
	pid_t			 pid;
	bool			 has_processes;
	bool			 has_guesses;
	const struct mem_allocation *object;
	u64			 first_time;
	u64			 last_time;
	struct c2c_traffic	 traffic;
	struct u64_table	 uses_by_key;
};

/**
 * struct c2c_touch - A sample, for a contest
 * @sample: the sample
 * @thread: an index, from 0
 * @offset: of its first byte
 * @does: the MEM_DOES_ bits of its instruction, or 0 if that is not known
 * @object: its allocation, or NULL
 * @is_apart: it is of another process's copy
 */
struct c2c_touch {
	const struct mem_sample	*sample;
	u32			 thread;
	u32			 offset;
	int			 does;
	const struct mem_allocation *object;
	bool			 is_apart;
};

#define c2c_contest__for_each_item(contest, item) \
	for (struct c2c_item *item = (contest)->items; \
	     item < (contest)->items + (contest)->nr_items; item++)

/* Returns 0 or -ENOMEM. */
int c2c_contest__add(struct c2c_contest *contest, const struct c2c_touch *touch);
void c2c_contest__exit(struct c2c_contest *contest);

/* The first item that ends after @offset, or NULL. */
struct c2c_item *c2c_contest__item_at(const struct c2c_contest *contest, u32 offset);
/* NULL if the thread has not touched the item. */
const struct c2c_use *c2c_contest__use(const struct c2c_contest *contest,
				       const struct c2c_item *item, u32 thread);

#endif /* __PERF_C2C_CONTEST_H */
