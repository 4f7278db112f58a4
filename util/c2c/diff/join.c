// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "c2c/diff/join.h"
#include "data/symbols.h"

/* Two objects are joined by a line that has this part of one, which is this part of the line. */
#define JOINING_PART_OF_OBJECT	4
#define JOINING_PART_OF_LINE	10
/* With less than one part in this many left, contention may have moved. */
#define MOVED_RATIO		20
/* So many of what is new in one function or variable are tried for what has vanished there. */
#define MAX_CANDIDATES		64

struct c2c_identity *c2c_identity__root(struct c2c_identity *identity)
{
	while (identity->joined) {
		identity->joined = identity->joined->joined ?: identity->joined;
		identity = identity->joined;
	}
	return identity;
}

struct c2c_diff_group *c2c_diff__group_of(struct c2c_diff *diff, int side,
					  const struct mem_sample *sample)
{
	struct c2c_identity *identity = c2c_identities__find(&diff->identities, side, sample);

	return identity ? c2c_identity__root(identity)->group : NULL;
}

static void join(struct c2c_identity *a, struct c2c_identity *b)
{
	a = c2c_identity__root(a);
	b = c2c_identity__root(b);
	if (a != b)
		b->joined = a;
}

static struct c2c_identity *slot__identity(const struct u64_slot *slot)
{
	return u64_to_ptr(slot->key);
}

/* Code touches a line in many small pieces. Each that counts little elsewhere is part of it. */
static bool is_piece_of(const struct u64_slot *slot)
{
	const struct c2c_identity *identity = slot__identity(slot);

	return !identity->variable && 2 * slot->value > max(identity->estimate[C2C_BEFORE].samples,
							     identity->estimate[C2C_AFTER].samples);
}

static void join_fields(const struct u64_table *block, struct c2c_identity *identity)
{
	struct u64_slot *slot;

	u64_table__for_each(block, slot) {
		struct c2c_identity *other = slot__identity(slot);

		if (other->variable == identity->variable && other->type == identity->type) {
			join(other, identity);
			return;
		}
	}
}

void c2c_join__block(const struct u64_table *block, int side)
{
	struct c2c_identity *first = NULL;
	struct u64_slot *slot;
	u64 count = 0;

	u64_table__for_each(block, slot)
		count += slot->value;

	u64_table__for_each(block, slot) {
		struct c2c_identity *identity = slot__identity(slot);

		if (is_piece_of(slot) ||
		    (slot->value * JOINING_PART_OF_OBJECT >= identity->estimate[side].samples &&
		     slot->value * JOINING_PART_OF_LINE >= count && slot->value > 1)) {
			first = first ?: identity;
			join(first, identity);
		}

		if (identity->variable || identity->type)
			join_fields(block, identity);
	}
}

static bool is_only_on(const struct c2c_diff_group *group, int side)
{
	return group->estimate[side].samples >= C2C_MIN_CHANGE_SAMPLES &&
	       group->estimate[!side].events * MOVED_RATIO < group->estimate[side].events;
}

/* Each name is in one build only. */
static bool is_renamed(const struct c2c_identity *from, const struct c2c_identity *to)
{
	return from->symbol && to->symbol && !data_image__defines(to->image, from->symbol->name) &&
	       !data_image__defines(from->image, to->symbol->name);
}

static bool is_used_on(const struct c2c_identity *identity, int side)
{
	return identity->tally[side].stats.nr_entries >= C2C_MIN_CHANGE_SAMPLES;
}

/* A field or variable can be renamed, a line of source move, or a variable go to the heap. */
static bool may_be_the_same(const struct c2c_identity *from, const struct c2c_identity *to)
{
	if (from->variable && from->variable == to->variable)
		return from->main_code == to->main_code || !from->field || !to->field;
	if (from->main_code != to->main_code)
		return false;
	if (from->variable && to->variable)
		return is_renamed(from, to);
	if (from->type && to->type && from->type != to->type && from->place != to->place)
		return false;

	/* What is in use beside the other in both recordings has not become it. */
	return !is_used_on(from, C2C_AFTER) || !is_used_on(to, C2C_BEFORE);
}

static bool turns_false(const struct c2c_diff_group *from, const struct c2c_diff_group *to)
{
	return from->sharing[C2C_BEFORE] == C2C_SHARING_TRUE &&
	       to->sharing[C2C_AFTER] == C2C_SHARING_FALSE;
}

struct candidate {
	struct c2c_identity		*identity;
	const struct c2c_diff_group	*group;
	const struct candidate		*next;
};

/* The members of the groups that are only after, in lists by their code and their variable. */
struct candidates {
	struct id_pool		all;
	struct u64_table	by_key;
};

static u64 variable_key(const struct c2c_identity *identity)
{
	return (u64)identity->variable << 32;
}

static int candidates__add(struct candidates *candidates, u64 key, struct c2c_identity *identity,
			   const struct c2c_diff_group *group)
{
	struct candidate *new = id_pool__new(&candidates->all, sizeof(*new));

	if (!new)
		return -ENOMEM;

	*new = (struct candidate) { identity, group, u64_table__get_ptr(&candidates->by_key, key) };
	return u64_table__set_ptr(&candidates->by_key, key, new);
}

static void candidates__join(const struct candidates *candidates, u64 key,
			     struct c2c_identity *from, const struct c2c_diff_group *group)
{
	const struct candidate *to = u64_table__get_ptr(&candidates->by_key, key);

	for (int i = 0; to && i < MAX_CANDIDATES; to = to->next, i++) {
		if (!turns_false(group, to->group) && may_be_the_same(from, to->identity))
			join(from, to->identity);
	}
}

int c2c_join__moved(const struct id_pool *groups)
{
	struct candidates candidates = { .all.nr = 0 };
	const struct c2c_diff_group *group;
	struct c2c_identity *m;
	int err = 0;

	id_pool__for_each(groups, group) {
		for (m = group->members; m && !err && is_only_on(group, C2C_AFTER); m = m->next) {
			err = candidates__add(&candidates, m->main_code, m, group);
			if (!err && m->variable)
				err = candidates__add(&candidates, variable_key(m), m, group);
		}
	}

	id_pool__for_each(groups, group) {
		for (m = group->members; m && !err && is_only_on(group, C2C_BEFORE); m = m->next) {
			candidates__join(&candidates, m->main_code, m, group);
			if (m->variable)
				candidates__join(&candidates, variable_key(m), m, group);
		}
	}

	id_pool__exit(&candidates.all, NULL);
	u64_table__exit(&candidates.by_key);
	return err;
}
