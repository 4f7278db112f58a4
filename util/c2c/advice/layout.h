/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A struct whose members or instances share lines falsely, and the layout that mends it.
 * survey.c judges its sampled instances as if each were a line, arrange.c gives the members that
 * must be apart their own lines, and declaration.c writes that in the program's language.
 */
#ifndef __PERF_C2C_ADVICE_LAYOUT_H
#define __PERF_C2C_ADVICE_LAYOUT_H

#include <stdbool.h>
#include <linux/string.h>
#include <linux/types.h>

#include "data/type.h"
#include "id-pool.h"

struct c2c_contention;

/* A larger struct gets no layout. */
#define C2C_MAX_MEMBERS 512

/**
 * struct c2c_member - A member of the struct
 * @of: its type's
 * @declaration: "long hits"
 * @samples: over all instances
 * @readers: how many threads read it
 * @writers: how many write it
 * @use: that, in words
 * @conflicts: a byte for each member, set if the two must be on different lines
 * @is_written: while others use the struct
 * @is_contended: in some instance, threads contend for it by itself
 * @group: which lines it is to be on, from 0. -1 while it may be on any.
 * @new_offset: where it is to be
 */
struct c2c_member {
	const struct data_member	*of;
	char				*declaration;
	u64				 samples;
	size_t				 readers;
	size_t				 writers;
	char				 use[96];
	bool				*conflicts;
	bool				 is_written;
	bool				 is_contended;
	int				 group;
	u64				 new_offset;
};

/**
 * struct c2c_layout - One struct
 * @type: which
 * @name: its own, or "the struct of account"
 * @line_size: how far apart is enough
 * @members: as declared
 * @nr_members: how many
 * @nr_instances: that have samples
 * @instances_collide: two of them share a line falsely
 * @is_misaligned: one that collides does not start on a line
 * @on_heap: one that collides is no variable
 * @needs_allocator: it is on no stack either, and was not allocated with an alignment
 * @in_kernel: it is the kernel's
 * @has_hitms: one of its lines has a HITM or a peer snoop
 * @has_guesses: on all of them, HITMs were taken for writes
 * @is_fine: it would not collide if it started on a line, so the rest is not set
 * @order: the members as proposed
 * @nr_groups: of members that share lines
 * @new_size: of the struct, or 0 if there is no proposal
 * @declaration: the proposal, in lines of source
 */
struct c2c_layout {
	const struct data_type	*type;
	char			 name[128];
	u64			 line_size;
	struct c2c_member	*members;
	size_t			 nr_members;
	size_t			 nr_instances;
	bool			 instances_collide;
	bool			 is_misaligned;
	bool			 on_heap;
	bool			 needs_allocator;
	bool			 in_kernel;
	bool			 has_hitms;
	bool			 has_guesses;

	bool			 is_fine;
	struct c2c_member	**order;
	int			 nr_groups;
	u64			 new_size;
	char			*declaration;
};

/* These return 0 or -ENOMEM. The first does all, for the collisions in their order. */
int c2c_layouts__find(struct id_pool *layouts, struct c2c_contention *contention);
int c2c_layouts__survey(struct id_pool *layouts, struct c2c_contention *contention);
int c2c_layout__arrange(struct c2c_layout *layout);
int c2c_layout__declare(struct c2c_layout *layout);

void c2c_layout__release(void *layout);

/* The compiler decides where a base class and the pointer to the virtual functions go. */
static inline bool c2c_member__is_fixed(const struct c2c_member *member)
{
	return member->of->is_base || (member->of->name && strstarts(member->of->name, "_vptr"));
}

#endif /* __PERF_C2C_ADVICE_LAYOUT_H */
