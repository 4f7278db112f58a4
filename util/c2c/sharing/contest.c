// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "c2c/sharing/contest.h"
#include "mem/decode/code.h"
#include "mem/log.h"

/* Pairs that come at random are hardly ever so many usual gaps apart, so the contention ended. */
#define END_OF_SPELL 8

void c2c_move__init(struct c2c_move *move, const struct mem_sample *sample, int does)
{
	move->sample = sample;
	move->does = does;
	move->visit = (struct c2c_visit) {
		.time	= mem_sample__get(sample, MEM_TIME),
		.task	= mem_sample__task(sample),
		/* Where the CPU is not known, all are the same. */
		.cpu	= mem_sample__get(sample, MEM_CPU) & INT32_MAX,
		.writes	= c2c_stats__writes(&mem_sample__source(sample)->stats) ||
			  (does & MEM_DOES_UPDATE),
		.by_time = sample->log->by_time,
	};
	move->on_line.meeting = C2C_MEETS_NOBODY;
	move->on_item.meeting = C2C_MEETS_NOBODY;
}

int c2c_move__pair(struct c2c_move *move, struct c2c_pairs *pairs, u64 key, u64 number)
{
	bool is_first = move->visit.number != number;

	key *= GOLDEN_RATIO_64;
	move->visit.number = number;
	move->on_line.meeting = C2C_MEETS_NOBODY;

	/* A wide access is a move for each item that it covers, but comes to the line once. */
	return (is_first ? c2c_pairs__add(pairs, key, &move->visit, &move->on_line) : 0) ?:
	       c2c_pairs__add(pairs, key + 1 + move->visit.item, &move->visit, &move->on_item);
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

static u64 use_key(const struct c2c_contest *contest, const struct c2c_item *item,
		   const struct mem_task *task)
{
	return (u64)(u32)task->tid << 32 | (item - contest->items);
}

const struct c2c_use *c2c_contest__use(const struct c2c_contest *contest,
				       const struct c2c_item *item, const struct mem_task *task)
{
	return u64_table__get_ptr(&contest->uses_by_key, use_key(contest, item, task));
}

static u64 items_key(const struct c2c_contest *contest, const struct c2c_item *a,
		     const struct c2c_item *b)
{
	return (u64)(min(a, b) - contest->items) << 32 | (max(a, b) - contest->items);
}

u64 c2c_contest__pairs(const struct c2c_contest *contest, const struct c2c_item *a,
		       const struct c2c_item *b)
{
	return u64_table__get(&contest->pairs_by_items, items_key(contest, a, b));
}

static int count_access(struct c2c_contest *contest, struct c2c_item *item,
			const struct c2c_move *move)
{
	const struct mem_source *source = mem_sample__source(move->sample);
	const void *code = move->does ? mem_sample__site(move->sample)->function : NULL;
	bool locked = source->is_locked || (move->does & MEM_DOES_LOCK);
	u64 key = use_key(contest, item, move->visit.task);
	struct c2c_use *use = u64_table__get_ptr(&contest->uses_by_key, key);
	bool writes = move->visit.writes;

	if (!use) {
		use = id_pool__new(&contest->uses, sizeof(*use));
		if (!use || u64_table__set_ptr(&contest->uses_by_key, key, use))
			return -ENOMEM;
		use->item = item - contest->items;
		use->task = move->visit.task;
	}

	use->samples++;
	use->loads += source->stats.load;
	use->stores += source->stats.store;
	use->updates += source->stats.load & source->stats.updates;
	use->hitms += source->stats.tot_hitm;
	use->writes += writes;
	use->touches += source->stats.touches;
	use->time += source->stats.time * mem_sample__cost(move->sample);

	if (writes)
		item->writing_code = !item->writes || item->writing_code == code ? code : NULL;
	item->samples++;
	item->writes += writes;
	item->locked += locked;
	item->loads += source->stats.load;
	item->hitms += source->stats.tot_hitm;
	item->blind_writes += !!(move->does & MEM_DOES_OVERWRITE);
	item->may_be_lock |= locked && (!move->does || (move->does & MEM_DOES_EXCHANGE));
	if (!contest->pairs || move->visit.time > contest->together_until)
		return 0;

	item->timely[writes]++;
	contest->l1_hits += source->stats.ld_l1hit;
	if (source->stats.load)
		contest->latency[source->stats.ld_l1hit] += mem_sample__cost(move->sample) ?: 1;
	return 0;
}

static int count_pair(struct c2c_contest *contest, struct c2c_item *item, struct c2c_item *other,
		      const struct c2c_move *move)
{
	const struct c2c_visit *before = &move->on_line.before, *visit = &move->visit;
	u64 gap = contest->pairs ? visit->time - contest->last_pair.time : 0;
	u64 reach = END_OF_SPELL * contest->usual_gap;
	struct c2c_span spell = {
		before->time - min_t(u64, before->time, C2C_LONGEST_TURN),
		max_t(u64, visit->time, visit->time + C2C_LONGEST_TURN),
	};

	/* The earlier access came before it was known to be timely. */
	other->timely[before->writes] += !contest->pairs || before->time > contest->together_until;
	item->pairs++;
	item->own_pairs += other == item && before->item != visit->item;
	other->pairs += other != item;

	contest->pairs++;
	contest->last_pair = *visit;
	contest->together_until = max_t(u64, contest->together_until,
					min(before->run.end, visit->run.end));
	contest->usual_gap += gap / END_OF_SPELL - contest->usual_gap / END_OF_SPELL;
	return u64_table__add(&contest->pairs_by_items, items_key(contest, item, other), 1) ?:
	       c2c_spans__add(&contest->spells, spell, reach);
}

/* The shortest window must hold two samples of one thread, or no writer could keep anything. */
static struct c2c_turnover *turnover_of(struct c2c_item *item, const struct c2c_move *move)
{
	u64 gap = move->visit.time - move->on_item.before.time, window = NSEC_PER_MSEC;
	const struct mem_log *log = move->sample->log;
	int i = 0;

	if (log->by_time)
		window = max(window, 2 * log->total_period / log->totals.nr_entries);
	for (; i < C2C_NR_WINDOWS - 1 && gap > window; i++)
		window *= 4;
	return &item->turnovers[i];
}

int c2c_contest__add(struct c2c_contest *contest, const struct c2c_move *move, const u16 *pooled)
{
	const struct c2c_visit *before = &move->on_line.before, *visit = &move->visit;
	struct c2c_item *item = &contest->items[pooled ? pooled[visit->item] : visit->item];
	enum c2c_meeting meeting = move->on_line.meeting;

	if (meeting == C2C_MEETS_OTHER || meeting == C2C_MEETS_AGAIN) {
		contest->pairs_by_write[0] += before->writes && meeting == C2C_MEETS_OTHER;
		contest->pairs_by_write[1] += visit->writes;
	}
	if (meeting == C2C_MEETS_OTHER &&
	    count_pair(contest, item, &contest->items[pooled ? pooled[before->item] : before->item],
		       move))
		return -ENOMEM;

	if (move->on_item.meeting == C2C_MEETS_OTHER)
		turnover_of(item, move)->changes++;
	else if (move->on_item.meeting == C2C_MEETS_OWN &&
		 contest->last_pair.number > move->on_item.before.number)
		turnover_of(item, move)->keeps++;
	return count_access(contest, item, move);
}

void c2c_contest__exit(struct c2c_contest *contest)
{
	zfree(&contest->items);
	zfree(&contest->spells.all);
	id_pool__exit(&contest->uses, NULL);
	u64_table__exit(&contest->uses_by_key);
	u64_table__exit(&contest->pairs_by_items);
}
