// SPDX-License-Identifier: GPL-2.0
/*
 * Compares two recordings. Samples are counted by identity. Identities then form
 * groups if they contend for one line, or if one seems to have moved into the other.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "c2c/diff/diff.h"
#include "c2c/diff/join.h"

/* How many of the top lines or pages of a recording can join identities. */
#define JOINING_BLOCKS		4096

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
	struct c2c_identity *identity, *code;
	struct mem_source *source = mem_sample__source(sample);
	u64 period = mem_sample__get(sample, MEM_PERIOD) ?: !source->stats.touches;
	const struct c2c_finding *miss = c2c_identities__miss(&diff->identities, side, sample);
	bool counts = count(&source->stats) || miss;
	ssize_t position;

	/* What --heap costs is no change in the program. */
	if (mem_sample__region(sample)->is_recorder)
		return 0;

	/* A latency stands for as many loads as the period. A timer's cost is its period. */
	if (c2c_count__is_time(count) && !sample->log->by_time)
		period *= mem_sample__cost(sample);
	if ((source->stats.load || source->stats.time) && period)
		c2c_estimate__add(&diff->test.whole[side], period);

	if (!counts) {
		int may_count = c2c_identities__may_count(&diff->identities, side, sample);

		if (may_count <= 0)
			return may_count;
	}

	identity = c2c_identities__find(&diff->identities, side, sample);
	if (!identity)
		return -ENOMEM;

	c2c_tally__add(&identity->tally[side], sample);
	identity->spent[side] += mem_sample__get(sample, MEM_PERIOD) ?: !source->stats.touches;
	if (!counts || !period)
		return 0;

	c2c_estimate__add(&identity->estimate[side], period);
	identity->miss[side] = identity->miss[side] ?: miss;
	identity->nr_misses[side] += !!miss;
	if (!miss)
		c2c_estimate__add(&diff->totals[side], period);

	code = c2c_identities__function(&diff->identities, side, sample);
	if (!code)
		return -ENOMEM;
	vote_for_code(identity, code->id);

	position = ranking->nr && !miss ? c2c_ranking__find(ranking, sample) : 0;
	if (position <= 0)
		return position;
	return u64_table__add(&blocks[position - 1], ptr_key(identity), 1);
}

static int count_side(struct c2c_diff *diff, int side, struct u64_table *blocks)
{
	struct c2c_model *model = diff->options.models[side];
	struct c2c_limits limits = { .top = model->grouping.by->block_size ? JOINING_BLOCKS : 0 };
	struct c2c_ranking ranking;
	int err = c2c_ranking__init(&ranking, &model->grouping.keys, model->count, &limits);

	mem_log__for_each(model->log, sample) {
		if (err)
			break;
		err = add_sample(diff, side, &sample, model->count, &ranking, blocks);
	}
	c2c_ranking__exit(&ranking);
	return err;
}

static int count_both(struct c2c_diff *diff)
{
	struct u64_table *blocks = calloc(C2C_NR_SIDES * JOINING_BLOCKS, sizeof(*blocks));
	int err;

	if (!blocks)
		return -ENOMEM;

	err = count_side(diff, C2C_BEFORE, blocks) ?:
	      count_side(diff, C2C_AFTER, blocks + JOINING_BLOCKS);
	for (int i = 0; i < C2C_NR_SIDES * JOINING_BLOCKS; i++) {
		c2c_join__block(&blocks[i], i / JOINING_BLOCKS);
		u64_table__exit(&blocks[i]);
	}
	free(blocks);
	return err;
}

static int note_verdicts(struct c2c_diff *diff, int side)
{
	const struct c2c_model *model = diff->options.models[side];
	size_t nr = min_t(size_t, model->ranking.nr, C2C_JUDGED_LINES);

	for (size_t i = 0; model->grouping.by->is_line && i < nr; i++) {
		const struct c2c_group *line = &model->groups[i];
		const struct c2c_access *access;

		id_pool__for_each(&line->accesses, access) {
			struct c2c_identity *identity;

			if (!access->tally->count)
				continue;

			identity = c2c_identities__find(&diff->identities, side, &access->first);
			if (!identity)
				return -ENOMEM;
			identity->verdicts[side][line->line->sharing] += access->tally->count;
		}
	}
	return 0;
}

static enum c2c_sharing sharing_of(const struct c2c_diff *diff, const struct c2c_diff_group *group,
				   int side)
{
	enum c2c_sharing best = C2C_SHARING_UNKNOWN;
	u64 counts[C2C_NR_SHARING] = { 0 }, nr_misses = 0;

	for (const struct c2c_identity *m = group->members; m; m = m->next)
		nr_misses += m->nr_misses[side];
	if (group->estimate[side].samples == nr_misses && diff->options.is_contention &&
	    !diff->options.models[side]->log->is_blind)
		return C2C_SHARING_NONE;

	for (const struct c2c_identity *m = group->members; m; m = m->next) {
		for (int i = 0; i < C2C_NR_SHARING; i++)
			counts[i] += m->verdicts[side][i];
	}
	for (int i = 0; i < C2C_NR_SHARING; i++)
		best = counts[i] > counts[best] ? (enum c2c_sharing)i : best;
	return best;
}

static u64 both_sides(const struct c2c_estimate estimate[C2C_NR_SIDES])
{
	return estimate[C2C_BEFORE].samples + estimate[C2C_AFTER].samples;
}

static int make_groups(struct c2c_diff *diff)
{
	struct c2c_diff_group *group;
	struct c2c_identity *identity;

	id_pool__exit(&diff->groups, NULL);
	id_pool__for_each(&diff->identities.all, identity)
		identity->group = NULL;

	id_pool__for_each(&diff->identities.all, identity) {
		struct c2c_identity *root = c2c_identity__root(identity), **link;

		if (!both_sides(identity->estimate))
			continue;

		group = root->group ?: id_pool__new(&diff->groups, sizeof(*group));
		if (!group)
			return -ENOMEM;
		root->group = group;

		for (int side = 0; side < C2C_NR_SIDES; side++) {
			c2c_add_stats(&group->tally[side].stats, &identity->tally[side].stats);
			group->tally[side].latency += identity->tally[side].latency;
			group->tally[side].nr_weighed += identity->tally[side].nr_weighed;
			group->spent[side] += identity->spent[side];
			if (2 * identity->nr_misses[side] > identity->estimate[side].samples)
				group->miss[side] = group->miss[side] ?: identity->miss[side];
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

	id_pool__for_each(&diff->groups, group) {
		for (int side = 0; side < C2C_NR_SIDES; side++)
			group->sharing[side] = sharing_of(diff, group, side);
	}
	return 0;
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

int c2c_diff__init(struct c2c_diff *diff, const struct c2c_diff_options *options)
{
	struct c2c_groups *groupings[C2C_NR_SIDES] = {
		&options->models[C2C_BEFORE]->grouping, &options->models[C2C_AFTER]->grouping,
	};
	c2c_count_fn count = options->models[C2C_BEFORE]->count;
	struct c2c_diff_group *group;
	size_t position = 0;
	int err;

	memset(diff, 0, sizeof(*diff));
	diff->options = *options;
	err = c2c_identities__init(&diff->identities, groupings, count,
				   options->with_misses ? diff->options.findings : NULL) ?:
	      count_both(diff) ?:
	      note_verdicts(diff, C2C_BEFORE) ?: note_verdicts(diff, C2C_AFTER) ?:
	      make_groups(diff);
	if (err)
		return err;

	err = c2c_join__moved(&diff->groups) ?: make_groups(diff);
	if (err)
		return err;

	id_pool__sort(&diff->groups, by_size_of_change);
	diff->test.tolerance = options->tolerance;
	id_pool__for_each(&diff->groups, group)
		diff->test.nr_tests += both_sides(group->estimate) >= C2C_MIN_CHANGE_SAMPLES;

	id_pool__for_each(&diff->groups, group) {
		group->position = position++;
		group->change = c2c_test__judge(&diff->test, group->estimate);
	}
	return c2c_diff__label(diff);
}

static void group__release(void *item)
{
	struct c2c_diff_group *group = item;

	free(group->name);
}

void c2c_diff__exit(struct c2c_diff *diff)
{
	id_pool__exit(&diff->groups, group__release);
	c2c_identities__exit(&diff->identities);
}
