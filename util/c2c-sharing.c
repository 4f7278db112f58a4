// SPDX-License-Identifier: GPL-2.0
/*
 * False or true sharing? Samples have no size, so two are on the same bytes if they
 * are on the same item. Each written item can give evidence of both kinds:
 *
 * - true: its samples from threads other than its main user;
 * - false: the samples on the line from threads that keep off the item, or, if it has
 *   one writer, those on items that have another, as a ring's head and tail do.
 *
 * Every step needs more than one sample, so that a stray one decides nothing.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <linux/kernel.h>

#include "c2c-sharing.h"

#define MIN_SAMPLES	6
#define MIN_WRITES	2
#define MIN_EVIDENCE	3
/* With this many samples, threads that ran side by side would have been seen to. */
#define MANY_SAMPLES	50
/* Less than one part in this many counts as stray. */
#define STRAY_RATIO	20

const char * const c2c_sharing_names[C2C_NR_SHARING] = {
	[C2C_SHARING_UNKNOWN]	= "unknown",
	[C2C_SHARING_NONE]	= "none",
	[C2C_SHARING_FALSE]	= "false",
	[C2C_SHARING_TRUE]	= "true",
	[C2C_SHARING_MIXED]	= "mixed",
};

struct line {
	u64	*thread_samples;
	u64	*owned_samples;		/* by thread, on the items that it alone writes */
	u64	 all_owned_samples;
	size_t	 nr_threads;
	u64	 samples;
	u64	 hitms;
	bool	 has_stores;
};

struct item {
	struct c2c_use	**uses;
	size_t		  nr;
	u64		  samples;
	u64		  main_user;	/* the most samples of one thread */
	u64		  stores;
	u64		  atomics;
	u64		  hitms;
	u64		  main_writer;	/* the most writes of one thread */
	u32		  owner;	/* that thread */
};

static bool is_stray(u64 part, u64 whole)
{
	return (part <= 1 && whole > MIN_EVIDENCE) || part * STRAY_RATIO < whole;
}

static int use_cmp(const void *left, const void *right)
{
	const struct c2c_use *a = *(void * const *)left, *b = *(void * const *)right;

	return a->item != b->item ? (int)(a->item - b->item) : (int)(a->thread - b->thread);
}

/* Moves @item, which starts as { uses }, on to the next uses. */
static bool item__next(struct item *item, struct c2c_use **end)
{
	struct c2c_use **uses = item->uses + item->nr;

	*item = (struct item) { .uses = uses };
	for (; uses < end && (*uses)->item == item->uses[0]->item; uses++, item->nr++) {
		u64 writes = (*uses)->stores + (*uses)->atomics + (*uses)->updates;

		if (writes > item->main_writer) {
			item->main_writer = writes;
			item->owner = (*uses)->thread;
		}
		item->samples += (*uses)->samples;
		item->main_user = max(item->main_user, (*uses)->samples);
		item->stores += (*uses)->stores;
		item->atomics += (*uses)->atomics + (*uses)->updates;
		item->hitms += (*uses)->hitms;
	}
	return item->nr;
}

/* Where no stores were sampled, a HITM is the sign that something was written. */
static bool item__is_written(const struct item *item, const struct line *line)
{
	return item->stores + item->atomics >= MIN_WRITES ||
	       (!line->has_stores && item->hitms && line->hitms >= MIN_WRITES);
}

static bool item__has_owner(const struct item *item)
{
	u64 writes = item->stores + item->atomics;

	return item->main_writer >= MIN_SAMPLES && is_stray(writes - item->main_writer, writes);
}

static u64 item__rival_evidence(const struct item *item, const struct line *line)
{
	return item__has_owner(item) ?
	       min(item->samples, line->all_owned_samples - line->owned_samples[item->owner]) : 0;
}

static u64 item__false_evidence(const struct item *item, const struct line *line)
{
	double miss = 1 - (double)item->samples / line->samples, by_chance = 0;
	u64 outsiders = line->samples;

	for (size_t i = 0; i < item->nr; i++) {
		u64 of_thread = line->thread_samples[item->uses[i]->thread];

		if (item->uses[i]->samples == item->main_user ||
		    !is_stray(item->uses[i]->samples, of_thread))
			outsiders -= of_thread;
		else
			outsiders -= item->uses[i]->samples;
	}

	/* Threads with few samples each miss an item that all of them use. */
	if (item->main_user < item->samples &&
	    !is_stray(item->samples - item->main_user, item->samples)) {
		for (size_t i = 0; i < line->nr_threads; i++) {
			u64 n = line->thread_samples[i];

			by_chance += n * pow(miss, n) + (n > MIN_EVIDENCE ?
				     n * (1 - miss) * pow(miss, n - 1) * (n - 1) : 0);
		}
		if (outsiders < 1.5 * by_chance + MIN_SAMPLES)
			return 0;
	}

	if (item->main_user < MIN_WRITES || outsiders < MIN_EVIDENCE)
		return 0;
	/* The line bounces no more often than the rarer side touches it. */
	return min(outsiders, item->samples);
}

static enum c2c_sharing weigh(struct c2c_use **uses, size_t nr, const struct line *line)
{
	struct item item = { .uses = uses };
	u64 for_false = 0, for_true = 0;
	bool written = false;

	while (item__next(&item, uses + nr)) {
		u64 apart, together = item.samples - item.main_user;

		if (!item__is_written(&item, line))
			continue;

		/* One stray sample on each of many items must not add up. */
		if (together < MIN_WRITES)
			together = 0;
		apart = max(item__false_evidence(&item, line), item__rival_evidence(&item, line));
		for_false += apart;
		for_true += together;
		written = true;

		for (size_t i = 0; i < item.nr; i++) {
			item.uses[i]->falsely_shared = apart;
			item.uses[i]->truly_shared =
				together && !(apart && is_stray(together, apart));
		}
	}

	if (!written)
		return C2C_SHARING_NONE;
	if (for_false < MIN_EVIDENCE && for_true < MIN_EVIDENCE)
		return C2C_SHARING_UNKNOWN;
	if (for_true < MIN_EVIDENCE || for_true * STRAY_RATIO < for_false)
		return C2C_SHARING_FALSE;
	if (for_false < MIN_EVIDENCE || for_false * STRAY_RATIO < for_true)
		return C2C_SHARING_TRUE;
	return C2C_SHARING_MIXED;
}

int c2c_sharing__judge(struct c2c_use **uses, size_t nr, size_t nr_threads)
{
	struct line line = { calloc(2 * nr_threads + 1, sizeof(u64)), .nr_threads = nr_threads };
	struct item item = { .uses = uses };
	enum c2c_sharing sharing;
	u64 main_thread = 0;

	if (!line.thread_samples)
		return -ENOMEM;

	line.owned_samples = line.thread_samples + nr_threads;
	qsort(uses, nr, sizeof(*uses), use_cmp);
	while (item__next(&item, uses + nr)) {
		line.samples += item.samples;
		line.hitms += item.hitms;
		line.has_stores |= item.stores >= MIN_WRITES;
		if (item__has_owner(&item)) {
			line.owned_samples[item.owner] += item.samples;
			line.all_owned_samples += item.samples;
		}
	}
	for (size_t i = 0; i < nr; i++) {
		line.thread_samples[uses[i]->thread] += uses[i]->samples;
		main_thread = max(main_thread, line.thread_samples[uses[i]->thread]);
	}

	if (line.samples < MIN_SAMPLES)
		sharing = C2C_SHARING_UNKNOWN;
	else if (line.samples - main_thread < MIN_EVIDENCE)
		sharing = C2C_SHARING_NONE;
	else
		sharing = weigh(uses, nr, &line);

	free(line.thread_samples);
	return sharing;
}

enum c2c_sharing c2c_sharing__confirm(enum c2c_sharing verdict, u64 samples, u64 shared)
{
	if (verdict == C2C_SHARING_NONE || shared >= MIN_SAMPLES)
		return verdict;

	return shared || samples < MANY_SAMPLES ? C2C_SHARING_UNKNOWN : C2C_SHARING_NONE;
}
