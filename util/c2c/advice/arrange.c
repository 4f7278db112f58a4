// SPDX-License-Identifier: GPL-2.0
/*
 * Members keep their order, since code can depend on that in many ways. A member that would share
 * a line with an earlier one that it conflicts with starts a new line. Another order is only
 * offered, and only if it saves much.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "c2c/advice/layout.h"

/* Another order is worth its risks if it saves so many lines. */
#define MIN_SAVING 2

static u64 size_of(const struct c2c_member *member, const struct c2c_layout *layout)
{
	const struct data_member *of = member->of;

	if (of->size == DATA_ENDLESS)
		return 0;
	if (member->change == C2C_PAD_ELEMENTS)
		return of->size / of->type->element->size *
		       roundup(of->type->element->size, layout->line_size);

	/* What is aligned there is a type, whose size is then a multiple of a line. */
	if (member->change &&
	    (layout->type->language == DATA_RUST ||
	     (layout->type->language <= DATA_CXX && !of->name && of->type->nr_members)))
		return roundup(of->size, layout->line_size);
	return of->size;
}

/*
 * Sets the new offsets of the members, as they follow each other in @order, and returns the size.
 */
static u64 place(const struct c2c_layout *layout, struct c2c_member **order)
{
	bool is_go = layout->type->language == DATA_GO, has_moved = false;
	u64 bit = 0, alignment = max(is_go ? 1 : layout->line_size, layout->type->alignment);

	for (size_t i = 0; i < layout->nr_members; i++) {
		struct c2c_member *member = order[i];
		u64 unit = 8 * max_t(u64, member->of->type->size, 1), bits = member->of->bits;

		/* Up to the first change, the compiler has done it all, unnamed bit fields too. */
		has_moved |= member->change || member != &layout->members[i] ||
			     (layout->nr_changes && layout->type->language == DATA_RUST);
		if (member->change)
			bit = is_go ? bit + 8 * layout->line_size :
			      roundup(bit, 8 * layout->line_size);

		if (!has_moved || c2c_member__is_fixed(member))
			bit = bits ? max(bit, 8 * member->of->offset) : 8 * member->of->offset;
		else if (!bits)
			bit = roundup(bit, 8 * member->of->alignment);
		else if (bit % unit + bits > unit)
			bit = roundup(bit, unit);

		member->new_offset = bit / 8;
		bit += bits ?: 8 * size_of(member, layout);
	}

	bit = has_moved ? DIV_ROUND_UP(bit, 8) : layout->type->size;
	return roundup(bit + layout->pads_end * layout->line_size, alignment);
}

bool c2c_layout__are_apart(const struct c2c_layout *layout, const struct c2c_member *a,
			   const struct c2c_member *b)
{
	u64 last;

	if (a->new_offset > b->new_offset)
		return c2c_layout__are_apart(layout, b, a);

	/* Go cannot align a struct, so a line may start anywhere in it. */
	last = a->new_offset + max_t(u64, size_of(a, layout), 1) - 1;
	if (layout->type->language == DATA_GO)
		return b->new_offset >= last + layout->line_size;
	return last / layout->line_size < b->new_offset / layout->line_size;
}

static bool collide(const struct c2c_layout *layout, const struct c2c_member *a,
		    const struct c2c_member *b)
{
	return a != b && a->conflicts[b - layout->members] && !c2c_layout__are_apart(layout, a, b);
}

/* No edit parts two base classes or two bit fields that follow each other, and those are left. */
static u64 separate(struct c2c_layout *layout, struct c2c_member **order)
{
	u64 size = place(layout, order);

	for (size_t late = 1; late < layout->nr_members; late++) {
		size_t early = late, cut = late;

		while (early && !collide(layout, order[late], order[early - 1]))
			early--;
		while (cut >= early && early && !c2c_member__can_align(order[cut]))
			cut--;
		if (!early || cut < early || order[cut]->change)
			continue;

		order[cut]->change = C2C_ALIGN;
		layout->nr_changes++;
		size = place(layout, order);
		late = cut;
	}
	return size;
}

static u64 alignment_of(const struct c2c_member *member)
{
	return member->change ? ~0ULL : member->of->alignment;
}

static int member_by_alignment(const void *left, const void *right)
{
	const struct c2c_member *a = *(void * const *)left, *b = *(void * const *)right;

	return (alignment_of(a) < alignment_of(b)) - (alignment_of(a) > alignment_of(b)) ?: a - b;
}

/*
 * rustc puts the fields with the most alignment first. A plain number or pointer is not wrapped,
 * since the operators that are used on it would not work on the wrapper.
 */
static u64 separate_in_rust(struct c2c_layout *layout, struct c2c_member **order)
{
	bool collides = false;

	place(layout, order);
	c2c_layout__for_each_member(layout, a) {
		c2c_layout__for_each_member(layout, b)
			collides |= collide(layout, a, b);
	}

	c2c_layout__for_each_member(layout, member) {
		if (collides && member->is_written && member->of->type->shape > DATA_POINTER &&
		    memchr(member->conflicts, true, layout->nr_members)) {
			member->change = C2C_ALIGN;
			layout->nr_changes++;
		}
	}
	if (layout->nr_changes)
		qsort(order, layout->nr_members, sizeof(*order), member_by_alignment);
	return place(layout, order);
}

static bool fits_in(const struct c2c_member *member, int group, const struct c2c_layout *layout)
{
	for (const struct c2c_member *other = layout->members; other < member; other++) {
		if (other->group == group && member->conflicts[other - layout->members])
			return false;
	}
	return true;
}

static int member_by_group(const void *left, const void *right)
{
	const struct c2c_member *a = *(void * const *)left, *b = *(void * const *)right;

	return a->group - b->group ?: a - b;
}

/*
 * Gathers the members that may share lines. One without samples stays with the one before it, which
 * may be its lock. The first member stays first, as it may be a header that is cast to, and an
 * array at the end stays last, as it may be allocated longer.
 */
static int find_other_order(struct c2c_layout *layout)
{
	size_t nr = layout->nr_members;
	struct c2c_layout *other = memdup(layout, sizeof(*layout));

	layout->other = other;
	if (!other)
		return -ENOMEM;

	other->members = memdup(layout->members, nr * sizeof(*layout->members));
	other->order = calloc(nr, sizeof(*other->order));
	if (!other->members || !other->order)
		return -ENOMEM;

	c2c_layout__for_each_member(other, member) {
		bool is_free = member > other->members && member->samples && !member->of->bits &&
			       !c2c_member__is_fixed(member);

		member->change = member->change == C2C_ALIGN ? C2C_KEEP : member->change;
		member->group = is_free || member == other->members ? 0 : member[-1].group;
		while (is_free && !fits_in(member, member->group, other))
			member->group++;
		other->order[member - other->members] = member;
	}
	if (other->members[nr - 1].of->type->element)
		other->members[nr - 1].group = nr;

	qsort(other->order, nr, sizeof(*other->order), member_by_group);
	other->new_size = separate(other, other->order);
	if (other->new_size + MIN_SAVING * layout->line_size > layout->new_size)
		other->new_size = 0;
	return 0;
}

int c2c_layout__arrange(struct c2c_layout *layout)
{
	enum data_language language = layout->type->language;
	bool has_conflicts = false;

	layout->order = calloc(layout->nr_members, sizeof(*layout->order));
	if (!layout->order)
		return -ENOMEM;

	c2c_layout__for_each_member(layout, member) {
		layout->order[member - layout->members] = member;
		layout->nr_changes += !!member->change;
		has_conflicts |= !!memchr(member->conflicts, true, layout->nr_members);
	}

	layout->pads_end = language == DATA_GO && layout->instances_collide;
	layout->new_size = language == DATA_RUST ? separate_in_rust(layout, layout->order) :
						   separate(layout, layout->order);

	layout->is_fine = language != DATA_GO && !layout->nr_changes &&
			  (layout->instances_collide ? !(layout->type->size % layout->line_size) :
						       has_conflicts);
	if (layout->is_fine && !layout->needs_own_alignment)
		layout->new_size = 0;
	return layout->nr_changes > MIN_SAVING && language != DATA_RUST ? find_other_order(layout) :
	       0;
}
