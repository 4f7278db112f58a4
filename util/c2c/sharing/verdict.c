// SPDX-License-Identifier: GPL-2.0
/*
 * If all threads used an item alike, its next user would at least as often be another thread as
 * the same. So an item is contended if its bytes change hands, and private if their writer keeps
 * them while the line changes hands. That holds in any short stretch of time, and so also for
 * work that moves between threads.
 */
#include <inttypes.h>

#include "c2c/sharing/verdict.h"
#include "debug.h"
#include "mem/resolver.h"

/* Less than one part in this many counts as stray. */
#define STRAY_RATIO	20
/* Bytes that are kept so many times for each change of hands are only looked at by others. */
#define KEEPS_PER_CHANGE 4

const char * const c2c_sharing_names[C2C_NR_SHARING] = {
	[C2C_SHARING_UNKNOWN]	= "unknown",
	[C2C_SHARING_NONE]	= "none",
	[C2C_SHARING_FALSE]	= "false",
	[C2C_SHARING_TRUE]	= "true",
	[C2C_SHARING_MIXED]	= "mixed",
};

static bool is_stray(u64 part, u64 whole)
{
	return !part || (part == 1 && whole > C2C_MIN_EVIDENCE) || part * STRAY_RATIO < whole;
}

static u64 timely(const struct c2c_item *item)
{
	return item->timely[false] + item->timely[true];
}

bool c2c_contest__collides(const struct c2c_contest *contest)
{
	return contest->pairs >= C2C_MIN_EVIDENCE &&
	       min(contest->pairs_by_write[0], contest->pairs_by_write[1]) >= C2C_MIN_EVIDENCE - 1;
}

bool c2c_contest__stays_cached(const struct c2c_contest *contest)
{
	return contest->l1_hits >= 2 * C2C_MIN_EVIDENCE &&
	       is_stray(contest->latency[false], contest->latency[true]);
}

static void find_users(struct c2c_contest *contest)
{
	const struct c2c_use *use;

	id_pool__for_each(&contest->uses, use) {
		struct c2c_item *item = &contest->items[use->item];

		if (!item->user || use->samples > item->user->samples)
			item->user = use;
		if (!item->writer || use->writes > item->writer->writes)
			item->writer = use;
		item->has_owner = is_stray(item->writes - item->writer->writes, item->writes);
	}
}

/* A short window tells the turns of moving work apart, and a long one finds a large array. */
static struct c2c_turnover in_shortest_window(const struct c2c_item *item)
{
	struct c2c_turnover sum = { 0, 0 };

	for (int i = 0; i < C2C_NR_WINDOWS; i++) {
		if (sum.changes + sum.keeps >= 2 * C2C_ENOUGH_SAMPLES)
			break;
		sum.changes += item->turnovers[i].changes;
		sum.keeps += item->turnovers[i].keeps;
	}
	return sum;
}

/* @doubt is how many keeps it takes to show that something is private. */
static enum c2c_item_kind kind_by(struct c2c_turnover turnover, u64 doubt)
{
	if (turnover.keeps >= doubt + KEEPS_PER_CHANGE * turnover.changes)
		return C2C_ITEM_PRIVATE;

	/* More samples would not settle a case that lies on the border, so many must decide it. */
	return turnover.changes >= C2C_ENOUGH_SAMPLES ||
	       (turnover.changes >= C2C_MIN_EVIDENCE &&
		turnover.changes * KEEPS_PER_CHANGE > turnover.keeps + C2C_MIN_EVIDENCE) ?
	       C2C_ITEM_CONTENDED : C2C_ITEM_STRAY;
}

/* Writes from before or after the contention do not count, if there are enough reads to be sure. */
static bool is_only_read(const struct c2c_item *item, u64 all_writes)
{
	u64 reads = item->timely[false];

	/* One that is seen to change hands must be written far more seldom than that. */
	if (item->kind == C2C_ITEM_CONTENDED)
		reads /= STRAY_RATIO / 4;

	return reads >= C2C_MIN_EVIDENCE &&
	       is_stray(reads < C2C_ENOUGH_SAMPLES ? item->writes : item->timely[true],
			min(all_writes, reads));
}

/* Beside an item that all threads use, it takes more to show that another is different. */
static u64 doubt_of(const struct c2c_item *item, bool is_beside_contended)
{
	if (!is_beside_contended)
		return C2C_MIN_EVIDENCE;

	/* Whoever has a lock tends to get it again, so its data too is kept for a while. */
	return item->has_owner ? 2 * C2C_MIN_EVIDENCE : C2C_ENOUGH_SAMPLES;
}

static void find_kinds(struct c2c_contest *contest)
{
	u64 writes = 0, contended[2] = { 0, 0 };
	struct c2c_turnover rest = { 0, 0 };

	c2c_contest__for_each_item(contest, item)
		writes += item->timely[true];

	c2c_contest__for_each_item(contest, item) {
		item->part = -1;
		item->turnover = in_shortest_window(item);
		/* On many lines, any number of keeps can rest on the same pair. */
		item->turnover.keeps = min(item->turnover.keeps, contest->pairs);
		item->kind = kind_by(item->turnover, C2C_MIN_EVIDENCE);
		if (is_only_read(item, writes))
			item->kind = C2C_ITEM_READ;
		for (int i = 0; i < 2 && item->kind == C2C_ITEM_CONTENDED; i++)
			contended[i] += item->timely[i];
	}

	c2c_contest__for_each_item(contest, item) {
		double writes_due = 1. * timely(item) * contended[true] /
				    ((contended[false] + contended[true]) ?: 1);

		if (item->kind == C2C_ITEM_PRIVATE)
			item->kind = kind_by(item->turnover, doubt_of(item, contended[true]));
		else if (item->kind == C2C_ITEM_READ && contended[true] &&
			 writes_due < C2C_MIN_EVIDENCE * (1 + item->timely[true]))
			item->kind = C2C_ITEM_STRAY;

		if (item->kind == C2C_ITEM_STRAY && item->timely[true]) {
			rest.changes += item->turnover.changes;
			rest.keeps += item->turnover.keeps;
		}
	}

	/* Items that each have too few samples can still have enough together. */
	c2c_contest__for_each_item(contest, item) {
		if (item->kind == C2C_ITEM_STRAY && item->timely[true] && timely(item) > 1)
			item->kind = kind_by(rest, doubt_of(item, contended[true]));
		else if (item->kind == C2C_ITEM_PRIVATE &&
			 kind_by(rest, C2C_MIN_EVIDENCE) == C2C_ITEM_CONTENDED)
			item->kind = kind_by(item->turnover, doubt_of(item, true));
		item->is_divided = item->kind == C2C_ITEM_PRIVATE &&
				   item->own_pairs >= C2C_MIN_EVIDENCE &&
				   !is_stray(item->own_pairs, item->pairs);
	}
}

static bool has_user(const struct c2c_contest *contest, const struct c2c_item *item,
		     const struct mem_task *task)
{
	const struct c2c_use *use = c2c_contest__use(contest, item, task);

	return use && (use == item->user || !is_stray(use->samples, item->user->samples));
}

/* Counters with a writer each stay private if others look now and then, or one sums. */
static bool is_only_watched(const struct c2c_contest *contest, const struct c2c_item *item)
{
	bool is_seldom = KEEPS_PER_CHANGE * (item->samples - item->writer->samples) < item->samples;
	const struct mem_task *reader = NULL;
	const struct c2c_use *use;
	bool has_rival = false;

	id_pool__for_each(&contest->uses, use) {
		if (is_seldom || &contest->items[use->item] != item || use == item->writer ||
		    !has_user(contest, item, use->task))
			continue;
		if (reader)
			return false;
		reader = use->task;
	}

	c2c_contest__for_each_item(contest, other) {
		if (other->kind < C2C_ITEM_PRIVATE)
			continue;
		if (!other->has_owner || (reader && other->writer->task->tid == reader->tid))
			return false;
		has_rival |= other->writer->task->tid != item->writer->task->tid &&
			     (!reader || has_user(contest, other, reader));
	}
	return has_rival;
}

static bool is_lock(const struct c2c_item *item)
{
	return item->kind == C2C_ITEM_CONTENDED &&
	       (item->role == DATA_LOCK ||
		(c2c_item__is_atomic(item) && item->may_be_lock && item->role != DATA_REFCOUNT));
}

/* Whether some thread needs both, besides the one that writes both. */
static bool have_common_user(const struct c2c_contest *contest, const struct c2c_item *a,
			     const struct c2c_item *b)
{
	const struct c2c_use *use;

	id_pool__for_each(&contest->uses, use) {
		if (&contest->items[use->item] == a && !(a->has_owner && use == a->writer) &&
		    has_user(contest, a, use->task) && has_user(contest, b, use->task))
			return true;
	}
	return false;
}

/* Several threads cannot write plain data without a lock, which may be on another line. */
static bool are_used_together(const struct c2c_contest *contest, const struct c2c_item *a,
			      const struct c2c_item *b)
{
	if (contest->is_spread)
		return true;
	if (a->has_owner && b->has_owner)
		return a->writer->task->tid == b->writer->task->tid;
	if (c2c_item__is_atomic(b))
		return false;
	if (is_lock(a))
		return (a->role == DATA_LOCK || !b->has_owner) && have_common_user(contest, a, b);
	return !c2c_item__is_atomic(a) && a->writing_code && a->writing_code == b->writing_code &&
	       have_common_user(contest, a, b);
}

/* Of two items that are not contended, the first of which is written. */
static bool are_rivals(const struct c2c_contest *contest, const struct c2c_item *a,
		       const struct c2c_item *b)
{
	const struct c2c_use *own = b->kind == C2C_ITEM_READ ? b->user : b->writer;
	bool is_own = b->kind == C2C_ITEM_READ ? is_stray(b->samples - own->samples, b->samples) :
						 b->has_owner;

	if (a->has_owner)
		return !is_own || own->task->tid != a->writer->task->tid;
	return !is_stray(c2c_contest__pairs(contest, a, b), min(a->pairs, b->pairs));
}

static bool can_join(const struct c2c_contest *contest, const struct c2c_item *item, int part)
{
	bool is_drawn = false;

	c2c_contest__for_each_item(contest, other) {
		if (other->part != part)
			continue;
		if ((other->kind == C2C_ITEM_CONTENDED) != (item->kind == C2C_ITEM_CONTENDED) ||
		    (other->kind == C2C_ITEM_PRIVATE && are_rivals(contest, other, item)))
			return false;
		is_drawn |= item->kind != C2C_ITEM_CONTENDED ||
			    are_used_together(contest, other, item);
	}
	return is_drawn;
}

/* Locks come first, so that their data can join them. Data takes the nearest lock before it. */
static int find_parts(struct c2c_contest *contest)
{
	int nr = 0;

	for (int kind = C2C_ITEM_CONTENDED + 1; kind > C2C_ITEM_STRAY; kind--) {
		int nearest = 0;

		c2c_contest__for_each_item(contest, item) {
			nearest = is_lock(item) && item->part >= 0 ? item->part : nearest;
			if ((int)item->kind + is_lock(item) != kind)
				continue;

			for (int i = 0; i < nr && item->part < 0; i++) {
				if (can_join(contest, item, (nearest + i) % nr))
					item->part = (nearest + i) % nr;
			}
			item->part = item->part < 0 ? nr++ : item->part;
		}
	}
	return nr;
}

static enum c2c_sharing weigh(const struct c2c_contest *contest, int nr_parts)
{
	u64 by_kind[C2C_ITEM_CONTENDED + 1] = { 0 }, for_true = 0, for_false = 0, largest = 0;
	u64 hitms = 0, victims = 0, divided = 0;

	c2c_contest__for_each_item(contest, item) {
		by_kind[item->kind] += timely(item) > 1 || item->kind ? timely(item) : 0;
		hitms += item->hitms;
		victims += item->part >= 0 && item->kind != C2C_ITEM_CONTENDED ? item->hitms : 0;
		divided += item->is_divided ? timely(item) / 2 : 0;
		for (int i = 0; i < C2C_NR_WINDOWS && item->kind == C2C_ITEM_CONTENDED; i++)
			for_true += item->turnovers[i].changes;
	}

	/* A line bounces no more often than the rarer side touches it. */
	for (int part = 0; part < nr_parts; part++) {
		u64 samples = 0;

		c2c_contest__for_each_item(contest, item)
			samples += item->part == part ? timely(item) : 0;
		for_false += samples;
		largest = max(largest, samples);
	}
	for_false = max(for_false - largest, divided);

	/* Whoever reads the key of an object that all threads write would fetch its line anyway. */
	if (contest->is_spread && !by_kind[C2C_ITEM_PRIVATE] &&
	    by_kind[C2C_ITEM_READ] < by_kind[C2C_ITEM_CONTENDED])
		for_false = 0;

	if (for_false < C2C_MIN_EVIDENCE || !(by_kind[C2C_ITEM_PRIVATE] || for_true))
		return for_true && by_kind[C2C_ITEM_STRAY] < by_kind[C2C_ITEM_CONTENDED] / 4 ?
		       C2C_SHARING_TRUE : C2C_SHARING_UNKNOWN;
	if (is_stray(for_true, for_false))
		return C2C_SHARING_FALSE;

	/* Stores are an event of their own, and may be sampled far more often than loads. */
	return is_stray(for_false, for_true) && is_stray(victims, hitms + C2C_ENOUGH_SAMPLES) ?
	       C2C_SHARING_TRUE : C2C_SHARING_MIXED;
}

enum c2c_sharing c2c_contest__judge(struct c2c_contest *contest)
{
	find_users(contest);
	c2c_contest__for_each_item(contest, item)
		item->part = -1;
	if (!c2c_contest__collides(contest) || c2c_contest__stays_cached(contest))
		return C2C_SHARING_UNKNOWN;

	find_kinds(contest);
	c2c_contest__for_each_item(contest, item) {
		if (item->kind == C2C_ITEM_CONTENDED && item->has_owner &&
		    is_only_watched(contest, item))
			item->kind = C2C_ITEM_PRIVATE;
	}
	return weigh(contest, find_parts(contest));
}

void c2c_contest__debug(const struct c2c_contest *contest, const char *name,
			enum c2c_sharing sharing)
{
	static const char * const kinds[] = { "stray", "read", "private", "contended" };

	if (verbose <= 0 || !contest->pairs)
		return;

	pr_debug("%s: %s, by %" PRIu64 " pairs; %" PRIu64 " begin with a write, %" PRIu64
		 " end with one\n", name, c2c_sharing_names[sharing], contest->pairs,
		 contest->pairs_by_write[0], contest->pairs_by_write[1]);
	c2c_contest__for_each_item(contest, item) {
		if (!timely(item))
			continue;

		pr_debug("  %#x %s: %s, part %d; %" PRIu64 " reads, %" PRIu64 " writes, %" PRIu64
			 " pairs; changed hands %" PRIu64 " times, kept %" PRIu64 "\n",
			 item->start, item->name ?: "unnamed", kinds[item->kind], item->part,
			 item->timely[false], item->timely[true], item->pairs,
			 item->turnover.changes, item->turnover.keeps);
	}
}
