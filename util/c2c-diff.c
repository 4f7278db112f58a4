// SPDX-License-Identifier: GPL-2.0
/*
 * Compares two recordings. Samples are counted by identity. Identities then form
 * groups if they contend for one line, or if one seems to have moved into the other.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "c2c-diff.h"

/* How many of the top lines or pages of a recording can join identities. */
#define JOINING_BLOCKS		4096
/* Two objects are joined by a line that has this part of one, which is this part of the line. */
#define JOINING_PART_OF_OBJECT	4
#define JOINING_PART_OF_LINE	10
/* With less than one part in this many left, contention may have moved. */
#define MOVED_RATIO		20

static struct c2c_identity *root_of(struct c2c_identity *identity)
{
	while (identity->joined) {
		identity->joined = identity->joined->joined ?: identity->joined;
		identity = identity->joined;
	}
	return identity;
}

static void join(struct c2c_identity *a, struct c2c_identity *b)
{
	a = root_of(a);
	b = root_of(b);
	if (a != b)
		b->joined = a;
}

/* The Boyer-Moore vote: the code that has a majority, if any has. */
static void vote_for_code(struct c2c_identity *identity, u32 code)
{
	if (!identity->main_code_lead)
		identity->main_code = code;
	identity->main_code_lead += identity->main_code == code ? 1 : -1;
}

/* @blocks has, for each group of @ranking, the counts of the identities in it. */
static int add_sample(struct c2c_diff *diff, int side, const struct mem_sample *sample,
		      c2c_count_fn count, const struct c2c_ranking *ranking,
		      struct u64_table *blocks)
{
	struct c2c_identity *identity = c2c_identities__find(&diff->identities, side, sample);
	struct c2c_identity *code;
	struct mem_source *source = mem_sample__source(sample);
	u64 period = mem_sample__get(sample, MEM_PERIOD) ?: 1;
	ssize_t position;

	if (!identity)
		return -ENOMEM;

	mem_sample__add(sample, &identity->tally[side].stats);
	identity->tally[side].latency += source->stats.load * mem_sample__get(sample, MEM_WEIGHT);

	/* A latency stands for as many loads as the period. A timer's cost is its period. */
	if (c2c_count__is_time(count) && sample->log->cost_column != MEM_PERIOD)
		period *= mem_sample__cost(sample);
	if ((source->stats.load || source->stats.time) && period)
		c2c_estimate__add(&diff->test.whole[side], period);
	if (!count(&source->stats) || !period)
		return 0;

	c2c_estimate__add(&identity->estimate[side], period);
	c2c_estimate__add(&diff->totals[side], period);

	code = c2c_identities__code(&diff->identities, side, mem_sample__site(sample));
	if (!code)
		return -ENOMEM;
	vote_for_code(identity, code->id);

	position = ranking->nr ? c2c_ranking__find(ranking, sample) : 0;
	if (position <= 0)
		return position;
	return u64_table__add(&blocks[position - 1], ptr_key(identity), 1);
}

static struct c2c_identity *slot__identity(const struct u64_slot *slot)
{
	return u64_to_ptr(slot->key);
}

static void join_in_block(const struct u64_table *block, int side)
{
	struct c2c_identity *first = NULL;
	struct u64_slot *slot, *other;
	u64 count = 0;

	u64_table__for_each(block, slot)
		count += slot->value;

	u64_table__for_each(block, slot) {
		struct c2c_identity *identity = slot__identity(slot);

		if (slot->value * JOINING_PART_OF_OBJECT >= identity->estimate[side].samples &&
		    slot->value * JOINING_PART_OF_LINE >= count && slot->value > 1) {
			first = first ?: identity;
			join(first, identity);
		}

		if (!identity->variable)
			continue;

		u64_table__for_each(block, other) {
			if (slot__identity(other)->variable == identity->variable) {
				join(slot__identity(other), identity);
				break;
			}
		}
	}
}

static int count_side(struct c2c_diff *diff, int side, struct c2c_groups *grouping,
		      c2c_count_fn count)
{
	bool by_address = grouping->by == C2C_BY_LINE || grouping->by == C2C_BY_PAGE;
	struct c2c_limits limits = { .top = by_address ? JOINING_BLOCKS : 0 };
	struct u64_table *blocks = calloc(JOINING_BLOCKS, sizeof(*blocks));
	struct c2c_ranking ranking;
	int err = c2c_ranking__init(&ranking, &grouping->keys, count, &limits);

	if (!blocks)
		err = -ENOMEM;

	mem_log__for_each(grouping->keys.log, sample) {
		if (err)
			break;
		err = add_sample(diff, side, &sample, count, &ranking, blocks);
	}

	for (size_t i = 0; blocks && i < ranking.nr; i++) {
		join_in_block(&blocks[i], side);
		u64_table__exit(&blocks[i]);
	}
	free(blocks);
	c2c_ranking__exit(&ranking);
	return err;
}

static u64 both_sides(const struct c2c_estimate estimate[C2C_NR_SIDES])
{
	return estimate[C2C_BEFORE].samples + estimate[C2C_AFTER].samples;
}

static int make_groups(struct c2c_diff *diff)
{
	struct c2c_identity *identity;

	id_pool__exit(&diff->groups, NULL);
	id_pool__for_each(&diff->identities.all, identity)
		identity->group = NULL;

	id_pool__for_each(&diff->identities.all, identity) {
		struct c2c_identity *root = root_of(identity), **link;
		struct c2c_diff_group *group;

		if (!both_sides(identity->estimate))
			continue;

		group = root->group ?: id_pool__new(&diff->groups, sizeof(*group));
		if (!group)
			return -ENOMEM;
		root->group = group;

		for (int side = 0; side < C2C_NR_SIDES; side++) {
			c2c_add_stats(&group->tally[side].stats, &identity->tally[side].stats);
			group->tally[side].latency += identity->tally[side].latency;
			group->estimate[side].samples += identity->estimate[side].samples;
			group->estimate[side].events += identity->estimate[side].events;
			group->estimate[side].variance += identity->estimate[side].variance;
		}

		link = &group->members;
		if (*link && both_sides((*link)->estimate) >= both_sides(identity->estimate))
			link = &(*link)->next;
		identity->next = *link;
		*link = identity;
	}
	return 0;
}

static bool is_only_on(const struct c2c_diff_group *group, int side)
{
	return group->estimate[side].samples >= C2C_MIN_CHANGE_SAMPLES &&
	       group->estimate[!side].events * MOVED_RATIO < group->estimate[side].events;
}

/* Two variables are two things, but a field can be renamed, or a variable go to the heap. */
static bool may_be_the_same(const struct c2c_identity *from, const struct c2c_identity *to)
{
	if (from->variable && to->variable)
		return from->variable == to->variable &&
		       (from->main_code == to->main_code || !from->field || !to->field);
	return from->main_code == to->main_code;
}

static void join_moved(struct c2c_diff *diff)
{
	struct c2c_diff_group *from, *to;
	struct c2c_identity *a, *b;

	id_pool__for_each(&diff->groups, from) {
		if (!is_only_on(from, C2C_BEFORE))
			continue;

		id_pool__for_each(&diff->groups, to) {
			for (a = from->members; a && is_only_on(to, C2C_AFTER); a = a->next) {
				for (b = to->members; b && !may_be_the_same(a, b); b = b->next)
					;
				if (b)
					join(a, b);
			}
		}
	}
}

static int by_size_of_change(const void *left, const void *right)
{
	const struct c2c_diff_group *a = *(void * const *)left, *b = *(void * const *)right;
	double change_a = fabs(a->estimate[C2C_AFTER].events - a->estimate[C2C_BEFORE].events);
	double change_b = fabs(b->estimate[C2C_AFTER].events - b->estimate[C2C_BEFORE].events);
	u64 count_a = both_sides(a->estimate), count_b = both_sides(b->estimate);

	return (change_a < change_b) - (change_a > change_b) ?:
	       (count_a < count_b) - (count_a > count_b) ?: (int)(a->members->id - b->members->id);
}

int c2c_diff__init(struct c2c_diff *diff, struct c2c_groups *groupings[C2C_NR_SIDES],
		   c2c_count_fn count, double tolerance)
{
	struct c2c_diff_group *group;
	size_t position = 0;
	int err;

	memset(diff, 0, sizeof(*diff));
	err = c2c_identities__init(&diff->identities, groupings, count) ?:
	      count_side(diff, C2C_BEFORE, groupings[C2C_BEFORE], count) ?:
	      count_side(diff, C2C_AFTER, groupings[C2C_AFTER], count) ?:
	      make_groups(diff);
	if (err)
		return err;

	join_moved(diff);
	err = make_groups(diff);
	if (err)
		return err;

	id_pool__sort(&diff->groups, by_size_of_change);
	diff->test.tolerance = tolerance;
	id_pool__for_each(&diff->groups, group)
		diff->test.nr_tests += both_sides(group->estimate) >= C2C_MIN_CHANGE_SAMPLES;

	id_pool__for_each(&diff->groups, group) {
		group->position = position++;
		group->change = c2c_test__judge(&diff->test, group->estimate);
		diff->changes[group->change]++;
	}
	return 0;
}

struct c2c_diff_group *c2c_diff__group_of(struct c2c_diff *diff, int side,
					  const struct mem_sample *sample)
{
	struct c2c_identity *identity = c2c_identities__find(&diff->identities, side, sample);

	return identity ? root_of(identity)->group : NULL;
}

void c2c_diff__exit(struct c2c_diff *diff)
{
	id_pool__exit(&diff->groups, NULL);
	c2c_identities__exit(&diff->identities);
}
