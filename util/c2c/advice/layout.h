/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A struct whose members or instances share lines falsely, and the layout that mends it.
 * survey.c judges its sampled instances as if each were a line, and arrange.c gives the members
 * that must be apart their own lines. The files in edit/ then make that change to the source.
 */
#ifndef __PERF_C2C_ADVICE_LAYOUT_H
#define __PERF_C2C_ADVICE_LAYOUT_H

#include <stdbool.h>
#include <linux/string.h>
#include <linux/types.h>

#include "data/type.h"
#include "id-pool.h"

struct c2c_contention;
struct c2c_fix;
struct c2c_item;
struct data_frame;

/* A larger struct gets no layout. */
#define C2C_MAX_MEMBERS 512

enum c2c_member_change {
	C2C_KEEP,
	C2C_ALIGN,		/* It starts a line, or in Go follows a line of padding. */
	C2C_PAD_ELEMENTS,	/* It is an array, and each element gets a line. */
};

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
 * @change: what is to be done to it
 * @group: in another order, those of one group come together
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
	enum c2c_member_change		 change;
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
 * @needs_own_alignment: it is not enough to align the variables that hold it
 * @is_shared: one that collides is in a file, or in memory that processes share
 * @in_kernel: it is the kernel's
 * @has_hitms: one of its lines has a HITM or a peer snoop
 * @has_guesses: on all of them, HITMs were taken for writes
 * @held_by: the name of a struct that holds one, or NULL
 * @allocated_in: the code that allocated one, or NULL
 * @is_fine: it would not collide if it started on a line
 * @order: the members as they would lie
 * @nr_changes: how many of them change. With none, the struct as a whole is aligned.
 * @pads_end: it is to end with a line of padding, as it cannot be aligned
 * @new_size: of the struct, or 0 if that is to stay as it is
 * @other: the same with its members in an order that saves much, if that has a @new_size
 * @fix: that makes the changes, or NULL if they would part nothing that collides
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
	bool			 needs_own_alignment;
	bool			 is_shared;
	bool			 in_kernel;
	bool			 has_hitms;
	bool			 has_guesses;
	const char		*held_by;
	const struct data_frame	*allocated_in;

	bool			 is_fine;
	struct c2c_member	**order;
	size_t			 nr_changes;
	bool			 pads_end;
	u64			 new_size;
	struct c2c_layout	*other;
	struct c2c_fix		*fix;
};

#define c2c_layout__for_each_member(layout, m) \
	for (struct c2c_member *m = (layout)->members; \
	     m < (layout)->members + (layout)->nr_members; m++)

/* These return 0 or -ENOMEM. The first does all, for the collisions in their order. */
int c2c_layouts__find(struct id_pool *layouts, struct c2c_contention *contention);
int c2c_layouts__survey(struct id_pool *layouts, struct c2c_contention *contention);
int c2c_layout__arrange(struct c2c_layout *layout);

/* Whether two members would be on different lines, and the same for two items of one line. */
bool c2c_layout__are_apart(const struct c2c_layout *layout, const struct c2c_member *a,
			   const struct c2c_member *b);
bool c2c_layout__parts(const struct c2c_layout *layout, const struct c2c_item *a,
		       const struct c2c_item *b);

void c2c_layout__release(void *layout);

/* The compiler decides where a base class and the pointer to the virtual functions go. */
static inline bool c2c_member__is_fixed(const struct c2c_member *member)
{
	return member->of->is_base || (member->of->name && strstarts(member->of->name, "_vptr"));
}

static inline bool c2c_member__can_align(const struct c2c_member *member)
{
	const struct data_member *of = member->of;

	/* A union without a name is aligned by way of its first member. */
	while (!of->name && !of->is_base && of->type->nr_members)
		of = of->type->members;
	return !c2c_member__is_fixed(member) && !of->bits;
}

#endif /* __PERF_C2C_ADVICE_LAYOUT_H */
