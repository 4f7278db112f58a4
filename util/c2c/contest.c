// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "c2c/contest.h"
#include "mem/log.h"
#include "util.h"

/* After a longer turn, a newcomer has taken over, and does not contend. */
#define SHORT_TURN 2

/* @had is the version that the thread last had. */
static void traffic__add(struct c2c_traffic *traffic, u64 *had, u32 thread, bool writes)
{
	bool is_held = traffic->version > traffic->since, is_new = *had <= traffic->since;
	bool misses = *had != traffic->version || is_new || (writes && traffic->is_shared);

	if (misses && !is_new)
		traffic->collisions++;
	else if (is_new && is_held && traffic->turn <= SHORT_TURN)
		traffic->pending++;

	if (writes) {
		traffic->collisions += traffic->pending;
		traffic->pending = 0;
	}

	if (misses) {
		traffic->version += writes || !is_held;
		traffic->is_shared = !writes && is_held;
	}
	traffic->turn = thread == traffic->last ? traffic->turn + 1 : 1;
	traffic->last = thread;
	*had = traffic->version;
}

/* What was freed is nobody's. */
static void traffic__restart(struct c2c_traffic *traffic)
{
	*traffic = (struct c2c_traffic) {
		traffic->collisions, traffic->version, .since = traffic->version,
	};
}

static void span__add(struct c2c_span *span, u64 now)
{
	span->first = span->first ?: now;
	span->last = now;
}

struct c2c_item *c2c_contest__item_at(const struct c2c_contest *contest, u32 offset)
{
	size_t low = 0, high = contest->nr_items;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (contest->items[middle].start + contest->items[middle].size <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low < contest->nr_items ? &contest->items[low] : NULL;
}

static u64 use_key(const struct c2c_contest *contest, const struct c2c_item *item, u32 thread)
{
	return (u64)thread << 32 | (item - contest->items);
}

const struct c2c_use *c2c_contest__use(const struct c2c_contest *contest,
				       const struct c2c_item *item, u32 thread)
{
	return u64_table__get_ptr(&contest->uses_by_key, use_key(contest, item, thread));
}

static int add_to_item(struct c2c_contest *contest, struct c2c_item *item,
		       const struct c2c_touch *touch, bool writes)
{
	const struct c2c_stats *stats = &mem_sample__source(touch->sample)->stats;
	const void *code = touch->does ? mem_sample__site(touch->sample)->function : NULL;
	bool locked = mem_sample__source(touch->sample)->is_locked || (touch->does & MEM_DOES_LOCK);
	u64 key = use_key(contest, item, touch->thread);
	struct c2c_use *use = u64_table__get_ptr(&contest->uses_by_key, key);

	if (!use) {
		use = id_pool__new(&contest->uses, sizeof(*use));
		if (!use || u64_table__set_ptr(&contest->uses_by_key, key, use))
			return -ENOMEM;

		use->item = item - contest->items;
		use->thread = touch->thread;
		use->is_apart = touch->is_apart;
	}

	use->samples++;
	use->loads += stats->load;
	use->stores += stats->store;
	use->updates += stats->load & stats->updates;
	use->locked += locked;
	use->hitms += stats->tot_hitm;
	use->writes += writes;
	if (touch->is_apart)
		return 0;

	if (item->samples && touch->object != item->object)
		traffic__restart(&item->traffic);
	item->object = touch->object;
	traffic__add(&item->traffic, &use->version, touch->thread, writes);

	span__add(&item->touched, contest->samples);
	if (writes) {
		span__add(&item->written, contest->samples);
		item->writing_code = !item->writes || item->writing_code == code ? code : NULL;
	}
	item->samples++;
	item->writes += writes;
	item->locked += locked;
	item->loads += stats->load;
	item->hitms += stats->tot_hitm;
	item->may_be_lock |= locked && (!touch->does || (touch->does & MEM_DOES_EXCHANGE));
	return 0;
}

static int add_to_whole(struct c2c_contest *contest, const struct c2c_touch *touch, bool writes)
{
	const struct c2c_stats *stats = &mem_sample__source(touch->sample)->stats;
	u64 time = mem_sample__get(touch->sample, MEM_TIME);
	struct c2c_player idle = { .samples = 0 }, *player;

	if (realloc_array_as_needed(contest->players, contest->nr_players, touch->thread, &idle))
		return -ENOMEM;

	player = &contest->players[touch->thread];
	if (player->samples++ == contest->samples)
		contest->early_hitms += stats->tot_hitm;
	player->hitms += stats->tot_hitm;
	if (touch->object && contest->object && contest->object->died <= touch->object->born)
		traffic__restart(&contest->traffic);
	contest->object = touch->object;
	traffic__add(&contest->traffic, &player->version, touch->thread, writes);

	contest->pid = contest->samples ? contest->pid : mem_sample__task(touch->sample)->pid;
	contest->has_processes |= contest->pid != mem_sample__task(touch->sample)->pid;
	contest->first_time = contest->samples++ ? contest->first_time : time;
	contest->last_time = time;
	contest->writes += writes;
	contest->hitms += stats->tot_hitm + stats->tot_peer;
	contest->shared += stats->shared;
	return 0;
}

int c2c_contest__add(struct c2c_contest *contest, const struct c2c_touch *touch)
{
	const struct c2c_stats *stats = &mem_sample__source(touch->sample)->stats;
	bool writes = stats->store || stats->locks || stats->updates ||
		      (touch->does & MEM_DOES_UPDATE);
	struct c2c_item *item = c2c_contest__item_at(contest, touch->offset);
	u32 end = touch->offset + (touch->does & MEM_DOES_SIZE ?: 1);
	int err;

	if (!item || item->start >= end || !(stats->load || stats->store))
		return 0;

	/* A thread's first HITM may be of what was written long before. */
	if (!writes && contest->hitms_write && stats->tot_hitm && !touch->does &&
	    touch->thread < contest->nr_players && contest->players[touch->thread].hitms) {
		contest->has_guesses = true;
		writes = true;
	}

	err = touch->is_apart ? 0 : add_to_whole(contest, touch, writes);
	for (; !err && item < contest->items + contest->nr_items && item->start < end; item++)
		err = add_to_item(contest, item, touch, writes);
	return err;
}

void c2c_contest__exit(struct c2c_contest *contest)
{
	zfree(&contest->items);
	zfree(&contest->players);
	id_pool__exit(&contest->uses, NULL);
	u64_table__exit(&contest->uses_by_key);
}
