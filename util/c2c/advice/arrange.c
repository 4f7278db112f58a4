// SPDX-License-Identifier: GPL-2.0
/*
 * Members that must be apart go into different groups, each of which starts a line. Those
 * that may be anywhere then fill the ends of those lines, so that the struct grows least.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>

#include "c2c/advice/layout.h"

#define for_each_member(layout, m)                     \
	for (struct c2c_member *m = (layout)->members; \
	     m < (layout)->members + (layout)->nr_members; m++)

static u64 size_of(const struct c2c_member *member)
{
	return member->of->size == DATA_ENDLESS ? 0 : member->of->bits ? member->of->type->size :
									 member->of->size;
}

static bool has_conflict(const struct c2c_member *member, const struct c2c_layout *layout)
{
	for (size_t i = 0; i < layout->nr_members; i++) {
		if (member->conflicts[i])
			return true;
	}
	return false;
}

/* Whether two members that must be apart are on one line, by their new offsets. */
static bool still_collides(const struct c2c_layout *layout)
{
	u64 line = layout->line_size;

	for_each_member(layout, a) {
		for_each_member(layout, b) {
			if (a->conflicts[b - layout->members] && a->new_offset <= b->new_offset &&
			    (a->new_offset + max_t(u64, a->of->bits ? a->of->size : size_of(a), 1) -
			     1) / line >=
				    b->new_offset / line)
				return true;
		}
	}
	return false;
}

static bool fits_in(const struct c2c_member *member, int group, const struct c2c_layout *layout)
{
	for_each_member(layout, other) {
		if (other->group == group && member->conflicts[other - layout->members])
			return false;
	}
	return true;
}

/* Bit fields that follow each other share their bytes. */
static void set_group(struct c2c_layout *layout, struct c2c_member *member, int group)
{
	struct c2c_member *first = member, *end = layout->members + layout->nr_members;

	while (first->of->bits && first > layout->members && first[-1].of->bits)
		first--;
	for (; first < end && (first <= member || (first->of->bits && member->of->bits)); first++)
		first->group = group;
	layout->nr_groups = max(layout->nr_groups, group + 1);
}

/* What is only read comes first, where a base class and the virtual functions are too. */
static void make_groups(struct c2c_layout *layout)
{
	layout->nr_groups = 1;
	for_each_member(layout, member) {
		if (c2c_member__is_fixed(member))
			member->group = 0;
	}

	for (int written = 0; written < 2; written++) {
		for_each_member(layout, member) {
			int group = 0;

			if (member->group >= 0 || member->is_written != written ||
			    !has_conflict(member, layout))
				continue;

			while (!fits_in(member, group, layout))
				group++;
			set_group(layout, member, group);
		}
	}
}

/* A flexible array has to be last, and so has its group. */
static void put_endless_last(struct c2c_layout *layout)
{
	int group = layout->members[layout->nr_members - 1].group, last = layout->nr_groups - 1;

	for_each_member(layout, member) {
		if (group >= 0 && data_type__is_endless(layout->type) && member->group >= group)
			member->group = member->group == group ? last : member->group - 1;
	}
}

static int rank_of(const struct c2c_member *member)
{
	return c2c_member__is_fixed(member) ? 0 : member->of->size == DATA_ENDLESS ? 3 :
	       member->of->bits ? 2 : 1;
}

/* By falling alignment there are no holes. */
static int member_cmp(const void *left, const void *right)
{
	const struct c2c_member *a = *(void * const *)left, *b = *(void * const *)right;
	u64 align_a = a->of->alignment, align_b = b->of->alignment;

	return a->group - b->group ?: rank_of(a) - rank_of(b) ?:
	       rank_of(a) == 1 && align_a != align_b ? (align_a < align_b ? 1 : -1) : (int)(a - b);
}

/* Gives the members that have a group their offsets, and returns the size. */
static u64 place(struct c2c_layout *layout)
{
	u64 bit = 0, alignment = layout->line_size;
	int group = 0;

	qsort(layout->order, layout->nr_members, sizeof(*layout->order), member_cmp);
	for (size_t i = 0; i < layout->nr_members; i++) {
		struct c2c_member *member = layout->order[i];
		u64 unit = 8 * max_t(u64, size_of(member), 1), bits = member->of->bits;

		if (member->group < 0)
			continue;
		if (member->group != group)
			bit = roundup(bit, 8 * layout->line_size);
		group = member->group;

		if (c2c_member__is_fixed(member))
			bit = 8 * member->of->offset;
		else if (!bits)
			bit = roundup(bit, 8 * member->of->alignment);
		else if (bit % unit + bits > unit)
			bit = roundup(bit, unit);

		member->new_offset = bit / 8;
		bit += bits ?: 8 * size_of(member);
		alignment = max(alignment, member->of->alignment);
	}
	return roundup(DIV_ROUND_UP(bit, 8), alignment);
}

static struct c2c_member *largest_unplaced(const struct c2c_layout *layout)
{
	struct c2c_member *largest = NULL;

	for_each_member(layout, member) {
		if (member->group < 0 && (!largest || size_of(member) > size_of(largest)))
			largest = member;
	}
	return largest;
}

/* What follows a lock is likely its data, whose writes are seldom sampled. */
static void keep_with_locks(struct c2c_layout *layout)
{
	int group = -1;

	for_each_member(layout, member) {
		if (member->group >= 0)
			group = member->of->type->role == DATA_LOCK || member->group == group ?
				member->group : -1;
		else if (group >= 0 && size_of(member) && size_of(member) < layout->line_size)
			set_group(layout, member, group);
	}
}

/* A member that has no samples may yet be written, which would harm those that are only read. */
static int harm_of(const struct c2c_member *member, int group, const struct c2c_layout *layout)
{
	bool is_written = false;

	for_each_member(layout, other)
		is_written |= other != member && other->group == group && other->is_written;
	return (member->is_written || !member->samples) != is_written;
}

/* Each goes where the struct grows least: if it can, among those that are used as it is. */
static void fill_groups(struct c2c_layout *layout)
{
	struct c2c_member *member;

	while ((member = largest_unplaced(layout))) {
		int best = layout->nr_groups - 1;
		u64 least = ~0ULL;

		for (int group = 0; member->of->size != DATA_ENDLESS && group < layout->nr_groups;
		     group++) {
			u64 size, cost;

			set_group(layout, member, group);
			size = place(layout);
			cost = member->samples ? (u64)harm_of(member, group, layout) << 32 | size :
						 2 * size + harm_of(member, group, layout);
			if (cost < least) {
				least = cost;
				best = group;
			}
		}
		set_group(layout, member, best);
	}
}

int c2c_layout__arrange(struct c2c_layout *layout)
{
	bool has_conflicts = false;

	for_each_member(layout, member) {
		member->new_offset = member->of->offset;
		has_conflicts |= has_conflict(member, layout);
	}

	if (!still_collides(layout) &&
	    !(layout->instances_collide && layout->type->size % layout->line_size)) {
		layout->is_fine = has_conflicts || layout->instances_collide;
		return 0;
	}

	layout->order = calloc(layout->nr_members, sizeof(*layout->order));
	if (!layout->order)
		return -ENOMEM;

	for (size_t i = 0; i < layout->nr_members; i++)
		layout->order[i] = &layout->members[i];

	make_groups(layout);
	if (layout->nr_groups > 1) {
		put_endless_last(layout);
		keep_with_locks(layout);
		fill_groups(layout);
		layout->new_size = place(layout);
	} else {
		/* Only the instances have to move apart, and the members can stay as they are. */
		for_each_member(layout, member)
			member->group = 0;
		layout->new_size = roundup(layout->type->size, layout->line_size);
	}

	/* No order parts two base classes, or two bit fields of one word. */
	if (still_collides(layout))
		layout->new_size = 0;
	return 0;
}
