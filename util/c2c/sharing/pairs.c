// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>

#include "c2c/sharing/pairs.h"
#include "mem/heap.h"
#include "mem/resolver.h"

/* Threads that fight over something seldom each have it for so many samples in a row. */
#define LONG_TURN 4

struct history {
	struct c2c_visit last;
	struct c2c_visit write;		/* the last one, until another thread has read it */
	struct c2c_visit other;		/* since that write, the last by another thread */
	u32 turn;			/* how many samples in a row @last's thread has had */
	bool was_brief;			/* the turn before that one was not long */
};

/* Two brief threads are hardly ever sampled within each other's lives, even if those overlap. */
static bool lived_together(const struct c2c_visit *a, const struct c2c_visit *b)
{
	u64 start = max(a->run.start, b->run.start), end = min(a->run.end, b->run.end);

	return a->run.end == a->task->died && b->run.end == b->task->died && start < end &&
	       4 * (end - start) > min(a->run.end - a->run.start, b->run.end - b->run.start);
}

/* Memory that one thread frees and another gets for itself is not shared, however soon that is. */
static bool is_reused(const struct mem_allocation *a, const struct mem_allocation *b)
{
	return a && b && a->start < b->start + b->size && b->start < a->start + a->size;
}

static bool are_side_by_side(const struct c2c_visit *before, const struct c2c_visit *visit)
{
	return before->number && before->task->tid != visit->task->tid &&
	       (before->cpu != visit->cpu || visit->cpu < 0) &&
	       !is_reused(before->own_block, visit->own_block) &&
	       ((before->time >= visit->run.start && visit->time <= before->run.end) ||
		lived_together(before, visit));
}

/* A thread that has only just ended has left its work to the next, who goes on in its place. */
static bool is_successor(const struct c2c_visit *before, const struct c2c_visit *visit)
{
	u64 died = before->task->died;

	if (before->task->tid == visit->task->tid)
		return before->time >= visit->run.start && before->time != visit->time;
	return died && died <= visit->time && visit->time - died < NSEC_PER_MSEC;
}

static void history__add(struct history *history, const struct c2c_visit *visit,
			 struct c2c_step *step)
{
	struct c2c_visit *last = &history->last, *write = &history->write;
	bool is_newcomer = last->number && last->task->tid != visit->task->tid;
	bool is_handed_on = visit->by_time && is_newcomer && history->turn >= LONG_TURN &&
			    !history->was_brief;
	struct c2c_visit *before = write;

	/* Only a write has to get the line back from those who merely read it. */
	if (visit->writes && !are_side_by_side(write, visit))
		before = is_newcomer ? last : &history->other;

	step->meeting = C2C_MEETS_NOBODY;
	if (is_handed_on) {
		write->number = 0;
	} else if (are_side_by_side(before, visit)) {
		*step = (struct c2c_step) {
			before->is_paired ? C2C_MEETS_AGAIN : C2C_MEETS_OTHER, *before,
		};
		last->is_paired |= last->number == before->number;
		write->number = 0;
	} else if (visit->writes && write->number && is_successor(write, visit)) {
		*step = (struct c2c_step) { C2C_MEETS_OWN, *write };
	}

	if (visit->writes) {
		*write = *visit;
		history->other.number = 0;
	} else if (is_newcomer) {
		history->other = *last;
	}
	if (is_newcomer) {
		history->was_brief = history->turn < LONG_TURN;
		history->turn = 0;
	}
	history->turn += is_newcomer || visit->time != last->time;
	*last = *visit;
}

int c2c_pairs__add(struct c2c_pairs *pairs, u64 key, const struct c2c_visit *visit,
		   struct c2c_step *step)
{
	struct history *history = u64_table__get_ptr(&pairs->by_key, key);

	if (!history) {
		history = id_pool__new(&pairs->histories, sizeof(*history));
		if (!history || u64_table__set_ptr(&pairs->by_key, key, history))
			return -ENOMEM;
	}
	history__add(history, visit, step);
	return 0;
}

void c2c_pairs__exit(struct c2c_pairs *pairs)
{
	id_pool__exit(&pairs->histories, NULL);
	u64_table__exit(&pairs->by_key);
}
