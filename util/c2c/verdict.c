// SPDX-License-Identifier: GPL-2.0
/* Every step needs more than one sample, so that a stray one decides nothing. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "c2c/verdict.h"

#define MIN_SAMPLES	6
#define MIN_WRITES	2
#define MIN_EVIDENCE	3
/* With this many samples, it means something that a thing was not seen. */
#define ENOUGH_SAMPLES	20
/* Less than one part in this many counts as stray. */
#define STRAY_RATIO	20
/* With fewer than one in this many of the collisions that were possible, threads take turns. */
#define TURNS_RATIO	6
/* Others that have less than one part in this many of an item only look at it now and then. */
#define GLANCE_RATIO	4
/* Samples this close together are no phases of a program. */
#define MOMENT		(20 * NSEC_PER_MSEC)
#define CHANCE		0.05

const char * const c2c_sharing_names[C2C_NR_SHARING] = {
	[C2C_SHARING_UNKNOWN]	= "unknown",
	[C2C_SHARING_NONE]	= "none",
	[C2C_SHARING_FALSE]	= "false",
	[C2C_SHARING_TRUE]	= "true",
	[C2C_SHARING_MIXED]	= "mixed",
};

static bool is_stray(u64 part, u64 whole)
{
	return (part <= 1 && whole > MIN_EVIDENCE) || part * STRAY_RATIO < whole;
}

bool c2c_item__has_user(const struct c2c_item *item, const struct c2c_contest *contest, u32 thread)
{
	const struct c2c_use *use = c2c_contest__use(contest, item, thread);

	return use && !use->is_apart &&
	       (thread == item->user || !is_stray(use->samples, item->samples - item->foreign));
}

/*
 * Within a moment, samples that do not alternate are taken for phases only if a thread can
 * have handed the memory on: not to another process, and not with HITMs from the start.
 */
static bool order_tells(const struct c2c_contest *contest)
{
	return contest->first_time != (u64)-1 &&
	       ((contest->early_hitms < MIN_EVIDENCE && !contest->has_processes) ||
		contest->last_time - contest->first_time > MOMENT);
}

static bool collides(const struct c2c_contest *contest, const struct c2c_traffic *traffic,
		     u64 writes, u64 foreign)
{
	double possible = min(writes, foreign);

	if (possible < MIN_WRITES || !order_tells(contest))
		return possible >= MIN_WRITES;

	/* On a busy machine, threads run side by side for only a part of the time. */
	if (contest->shared >= MIN_SAMPLES)
		possible *= (double)TURNS_RATIO / STRAY_RATIO * contest->shared / contest->samples;
	return traffic->collisions >= MIN_WRITES && traffic->collisions * TURNS_RATIO >= possible;
}

static void find_users(struct c2c_contest *contest)
{
	const struct c2c_use *use, *writer;

	c2c_contest__for_each_item(contest, item) {
		item->foreign = item->samples;
		item->kind = C2C_ITEM_STRAY;
		item->part = -1;
	}

	id_pool__for_each(&contest->uses, use) {
		struct c2c_item *item = &contest->items[use->item];

		if (use->is_apart)
			continue;

		if (item->samples - use->samples < item->foreign) {
			item->foreign = item->samples - use->samples;
			item->user = use->thread;
		}

		writer = c2c_contest__use(contest, item, item->writer);
		if (!writer || writer->is_apart || use->writes >= writer->writes) {
			item->writer = use->thread;
			item->has_owner = use->writes == item->writes ||
					  is_stray(item->writes - use->writes, item->writes);
		}
	}
}

static enum c2c_item_kind kind_of(const struct c2c_contest *contest, const struct c2c_item *item)
{
	if (item->samples < MIN_WRITES)
		return C2C_ITEM_STRAY;
	if (item->writes < MIN_WRITES)
		return C2C_ITEM_READ;
	if (collides(contest, &item->traffic, item->writes, item->foreign))
		return C2C_ITEM_CONTENDED;

	/* It was filled, and since then others have read it. */
	return item->has_owner && item->written.last < item->touched.last &&
	       2 * c2c_contest__use(contest, item, item->writer)->samples <= item->samples + 1 ?
	       C2C_ITEM_READ : C2C_ITEM_PRIVATE;
}

static bool is_owned(const struct c2c_item *item)
{
	return item->kind >= C2C_ITEM_PRIVATE && item->has_owner;
}

/* The one thread that reads it besides its owner, if it reads another owner's as well. */
static bool is_gathered(const struct c2c_contest *contest, const struct c2c_item *item)
{
	size_t nr_readers = 0;
	u32 reader = 0;

	for (u32 thread = 0; thread < contest->nr_players; thread++) {
		if (thread != item->writer && c2c_item__has_user(item, contest, thread)) {
			reader = thread;
			nr_readers++;
		}
	}

	c2c_contest__for_each_item(contest, other) {
		if (nr_readers == 1 && is_owned(other) && other->writer != item->writer &&
		    other->writer != reader && c2c_item__has_user(other, contest, reader))
			return true;
	}
	return false;
}

/* Counters that one thread sums now and then are each their writer's. */
static void ignore_glances(struct c2c_contest *contest)
{
	c2c_contest__for_each_item(contest, item) {
		bool has_rival = false;
		u64 others;

		if (item->kind != C2C_ITEM_CONTENDED || !item->has_owner)
			continue;

		c2c_contest__for_each_item(contest, other)
			has_rival |= is_owned(other) && other->writer != item->writer;

		others = item->samples - c2c_contest__use(contest, item, item->writer)->samples;
		if (has_rival &&
		    (others * GLANCE_RATIO < item->samples || is_gathered(contest, item)))
			item->kind = C2C_ITEM_PRIVATE;
	}
}

static u32 main_thread(const struct c2c_item *item)
{
	return is_owned(item) ? item->writer : item->user;
}

/* The log of the chance that one thread has all its samples, though any may touch it. */
static double chance_of(const struct c2c_contest *contest, const struct c2c_item *item)
{
	u64 own = c2c_contest__use(contest, item, main_thread(item))->samples;

	return (own - 1.) *
	       log((double)contest->players[main_thread(item)].samples / contest->samples);
}

/* Beside an item that all threads use, a few samples do not show that another is different. */
static void drop_doubtful(struct c2c_contest *contest)
{
	u64 samples = 0, writes = 0;

	c2c_contest__for_each_item(contest, item) {
		if (item->kind == C2C_ITEM_CONTENDED) {
			samples += item->samples;
			writes += item->writes;
		}
	}

	c2c_contest__for_each_item(contest, item) {
		if (!samples || item->kind == C2C_ITEM_CONTENDED || item->kind == C2C_ITEM_STRAY)
			continue;

		if (item->kind == C2C_ITEM_PRIVATE ? chance_of(contest, item) > log(CHANCE / 2) :
		    item->writes < MIN_WRITES && !is_stray(item->foreign, item->samples) &&
		    (double)item->samples * writes / samples < -log(CHANCE) + 2 * item->writes)
			item->kind = C2C_ITEM_STRAY;
	}
}

static bool overlap(const struct c2c_span *a, const struct c2c_span *b)
{
	return a->first && b->first && a->first <= b->last && b->first <= a->last;
}

/* What is in use only before or after all the rest is in nobody's way. */
static void drop_untimely(struct c2c_contest *contest)
{
	c2c_contest__for_each_item(contest, item) {
		bool meets = item->kind == C2C_ITEM_CONTENDED || !order_tells(contest);

		c2c_contest__for_each_item(contest, other) {
			meets |= other != item && (overlap(&item->touched, &other->written) ||
						   overlap(&item->written, &other->touched));
		}
		if (!meets)
			item->kind = C2C_ITEM_STRAY;
	}
}

static bool have_common_user(const struct c2c_contest *contest, const struct c2c_item *a,
			     const struct c2c_item *b)
{
	for (u32 thread = 0; thread < contest->nr_players; thread++) {
		if (a->has_owner && b->has_owner && thread == a->writer)
			continue;
		if (c2c_item__has_user(a, contest, thread) &&
		    c2c_item__has_user(b, contest, thread))
			return true;
	}
	return false;
}

/* Without a lock's name, any contended atomic may be one: plain data needs some guard. */
static bool may_guard(const struct c2c_contest *contest, const struct c2c_item *lock,
		      const struct c2c_item *item)
{
	if (lock == item || lock->kind != C2C_ITEM_CONTENDED || item->kind != C2C_ITEM_CONTENDED ||
	    c2c_item__is_atomic(item) || !have_common_user(contest, lock, item))
		return false;
	return lock->role == DATA_LOCK ||
	       (c2c_item__is_atomic(lock) && lock->may_be_lock && lock->role != DATA_REFCOUNT &&
		!item->has_owner);
}

/* A lock comes before its data, as a rule. */
static struct c2c_item *guard_of(struct c2c_contest *contest, const struct c2c_item *item)
{
	struct c2c_item *guard = NULL;

	c2c_contest__for_each_item(contest, lock) {
		if (may_guard(contest, lock, item) &&
		    (!guard || (lock->role == DATA_LOCK) > (guard->role == DATA_LOCK) ||
		     (lock < item && lock->role == guard->role)))
			guard = lock;
	}
	return guard;
}

static bool belong_together(const struct c2c_contest *contest, const struct c2c_item *a,
			    const struct c2c_item *b)
{
	bool read_by_one = b->kind == C2C_ITEM_READ && is_stray(b->foreign, b->samples);

	if (a->kind == C2C_ITEM_PRIVATE && (b->kind == C2C_ITEM_PRIVATE || read_by_one))
		return a->has_owner && (b->has_owner || read_by_one) ?
		       main_thread(a) == main_thread(b) : c2c_item__has_user(a, contest, b->user);
	if (a->kind != b->kind)
		return false;
	if (a->kind == C2C_ITEM_READ)
		return true;
	if (a->has_owner && b->has_owner)
		return a->writer == b->writer && have_common_user(contest, a, b);

	/* Several threads cannot write plain data without a lock, which may be on another line. */
	return !c2c_item__is_atomic(a) && !c2c_item__is_atomic(b) && a->writing_code &&
	       a->writing_code == b->writing_code && have_common_user(contest, a, b);
}

static int find_parts(struct c2c_contest *contest)
{
	int nr = 0;

	for (enum c2c_item_kind kind = C2C_ITEM_CONTENDED; kind > C2C_ITEM_STRAY; kind--) {
		c2c_contest__for_each_item(contest, item) {
			if (item->kind != kind || guard_of(contest, item))
				continue;

			c2c_contest__for_each_item(contest, other) {
				if (item->part < 0 && other->part >= 0 &&
				    belong_together(contest, other, item))
					item->part = other->part;
			}
			item->part = item->part < 0 ? nr++ : item->part;
		}
	}

	c2c_contest__for_each_item(contest, item) {
		if (item->kind == C2C_ITEM_CONTENDED && item->part < 0)
			item->part = guard_of(contest, item)->part;
	}
	return nr;
}

/* @part_samples has a zero for each part. */
static enum c2c_sharing weigh(const struct c2c_contest *contest, u64 *part_samples)
{
	u64 for_true = 0, for_false = 0, largest = 0, doubtful = 0, dropped = 0, victims = 0;
	bool is_sure = false, is_written = false;
	double chance = 0;

	c2c_contest__for_each_item(contest, item) {
		if (item->part < 0) {
			doubtful += item->samples > 1 && item->foreign ? item->samples : 0;
			dropped += item->samples > 1 ? item->samples : 0;
			continue;
		}

		part_samples[item->part] += item->samples;
		largest = max(largest, part_samples[item->part]);
		for_false += item->samples;
		for_true += item->kind == C2C_ITEM_CONTENDED ? item->foreign : 0;
		is_written |= item->kind != C2C_ITEM_READ;
		victims += item->kind != C2C_ITEM_CONTENDED ? item->hitms : 0;

		is_sure |= item->kind == C2C_ITEM_CONTENDED;
		if (item->foreign && item->samples <= MIN_EVIDENCE)
			doubtful += item->samples;
		else if (item->kind == C2C_ITEM_PRIVATE || !item->foreign)
			chance += chance_of(contest, item);
		else
			is_sure |= item->samples >= MIN_SAMPLES;
	}

	/* A line bounces no more often than the rarer side touches it. */
	if (!is_written || (!is_sure && (chance > log(CHANCE) || 3 * doubtful > for_false)))
		for_false = 0;
	else
		for_false -= largest;

	if (for_false < MIN_EVIDENCE && for_true < MIN_EVIDENCE)
		return C2C_SHARING_UNKNOWN;
	if (for_true < MIN_EVIDENCE || for_true * STRAY_RATIO < for_false)
		return C2C_SHARING_FALSE;

	/* Stores are an event of their own, and may be sampled far more often than loads. */
	if (for_false >= MIN_EVIDENCE && (for_false * STRAY_RATIO >= for_true ||
					  !is_stray(victims, contest->hitms + MIN_SAMPLES)))
		return C2C_SHARING_MIXED;
	return dropped * TURNS_RATIO > contest->samples ? C2C_SHARING_UNKNOWN : C2C_SHARING_TRUE;
}

static bool has_hitms(const struct c2c_contest *contest)
{
	u64 hitms = 0;

	c2c_contest__for_each_item(contest, item)
		hitms += item->hitms;
	return hitms >= MIN_WRITES;
}

static enum c2c_ground ground_of(const struct c2c_contest *contest)
{
	u64 main = 0, others;

	for (size_t i = 0; i < contest->nr_players; i++)
		main = max(main, contest->players[i].samples);
	others = contest->samples - main;

	if (contest->samples < MIN_SAMPLES)
		return C2C_TOO_FEW;
	if (contest->writes < MIN_WRITES && contest->hitms < MIN_WRITES)
		return C2C_ONLY_READ;
	if (others < MIN_EVIDENCE)
		return !others || (contest->samples >= ENOUGH_SAMPLES && others == 1) ?
		       C2C_ONE_THREAD : C2C_TOO_FEW;
	if (collides(contest, &contest->traffic, contest->writes, others))
		return C2C_COLLIDES;
	if (contest->writes < MIN_WRITES)
		return !has_hitms(contest) ? C2C_ONLY_READ : C2C_NO_WRITER;

	/* By chance, a few samples can come in any order. */
	return min(contest->writes, others) >= MIN_SAMPLES - 2 &&
			       contest->samples >= 2 * MIN_SAMPLES ?
		       C2C_IN_TURNS :
		       C2C_TOO_FEW;
}

int c2c_contest__judge(struct c2c_contest *contest, struct c2c_verdict *verdict)
{
	u64 *part_samples;

	find_users(contest);
	*verdict = (struct c2c_verdict) { .ground = ground_of(contest) };
	if (verdict->ground != C2C_COLLIDES) {
		verdict->sharing = verdict->ground < C2C_ONE_THREAD ? C2C_SHARING_UNKNOWN :
								      C2C_SHARING_NONE;
		return 0;
	}

	c2c_contest__for_each_item(contest, item)
		item->kind = kind_of(contest, item);
	ignore_glances(contest);
	drop_doubtful(contest);
	drop_untimely(contest);
	verdict->nr_parts = find_parts(contest);

	part_samples = calloc(verdict->nr_parts + 1, sizeof(*part_samples));
	if (!part_samples)
		return -ENOMEM;

	verdict->sharing = weigh(contest, part_samples);
	if (verdict->sharing == C2C_SHARING_UNKNOWN)
		verdict->ground = C2C_TOO_FEW;
	free(part_samples);
	return 0;
}

void c2c_verdict__confirm(struct c2c_verdict *verdict, const struct c2c_contest *contest,
			  bool is_blind)
{
	if (contest->shared >= MIN_SAMPLES ||
	    (verdict->ground != C2C_COLLIDES && !(verdict->ground == C2C_IN_TURNS && is_blind)))
		return;

	verdict->sharing = C2C_SHARING_UNKNOWN;
	verdict->ground = contest->shared || (!is_blind && contest->samples < ENOUGH_SAMPLES) ?
			  C2C_TOO_FEW : C2C_NOT_SIDE_BY_SIDE;
}
