// SPDX-License-Identifier: GPL-2.0
/* Checks the queue, over random sequences of operations, against a sorted array. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/list.h>

#include "debug.h"
#include "event.h"
#include "ordered-events.h"
#include "tests.h"

#define NR_SEEDS	300
#define NR_EVENTS	2000
#define NR_CLOCKS		8

struct model_event {
	u64 time;
	u64 number;
};

struct model {
	struct model_event	queue[NR_EVENTS];
	int			nr;
	u64			last;	/* the time that a half flush goes by */
	u64			newest;
	u64			limit;

	u64			expected[NR_EVENTS];
	int			nr_expected;
	int			nr_delivered;
	bool			wrong;
};

static void model__queue(struct model *model, u64 time, u64 number)
{
	int i = model->nr++;

	for (; i && model->queue[i - 1].time > time; i--)
		model->queue[i] = model->queue[i - 1];
	model->queue[i] = (struct model_event) { time, number };
	model->last = time;
	model->newest = model->queue[model->nr - 1].time;
}

static void model__flush(struct model *model, enum oe_flush how, u64 time)
{
	int done = 0;

	if (!model->nr)
		return;

	if (how == OE_FLUSH__HALF)
		model->limit = model->queue[0].time + (model->last - model->queue[0].time) / 2;
	else if (how != OE_FLUSH__ROUND)
		model->limit = how == OE_FLUSH__TIME ? time : ULLONG_MAX;

	for (; done < model->nr && model->queue[done].time <= model->limit; done++)
		model->expected[model->nr_expected++] = model->queue[done].number;
	model->nr -= done;
	memmove(model->queue, model->queue + done, model->nr * sizeof(*model->queue));

	if (model->last <= model->limit)
		model->last = model->newest;
	if (how == OE_FLUSH__ROUND)
		model->limit = model->newest;
}

static int deliver(struct ordered_events *oe, struct ordered_event *event)
{
	struct model *model = oe->data;

	model->wrong |= model->nr_delivered == model->nr_expected ||
			model->expected[model->nr_delivered++] != event->file_offset;
	return 0;
}

static void flush_both(struct ordered_events *oe, struct model *model, enum oe_flush how, u64 time)
{
	model__flush(model, how, time);
	if (how == OE_FLUSH__TIME)
		ordered_events__flush_time(oe, time);
	else
		ordered_events__flush(oe, how);
	model->wrong |= model->nr_delivered != model->nr_expected;
}

static bool run(unsigned int seed, struct model *model)
{
	static const enum oe_flush flushes[] = {
		OE_FLUSH__ROUND, OE_FLUSH__ROUND, OE_FLUSH__HALF, OE_FLUSH__TIME, OE_FLUSH__TOP,
	};
	/* Small steps make ties, and the rates make long runs and long rounds or short ones. */
	int step = 1 + rand_r(&seed) % 20, switch_rate = 1 + rand_r(&seed) % 50;
	int flush_rate = 1 + rand_r(&seed) % 400, cpu = 0;
	struct ordered_events oe = { .nr_events = 0 };
	u64 clocks[NR_CLOCKS] = { 0 };
	static union perf_event event;

	memset(model, 0, sizeof(*model));
	ordered_events__init(&oe, deliver, model);

	for (int i = 0; i < NR_EVENTS; i++) {
		if (rand_r(&seed) % switch_rate == 0)
			cpu = rand_r(&seed) % NR_CLOCKS;
		clocks[cpu] += rand_r(&seed) % (step + 1);

		model__queue(model, 1 + clocks[cpu], i);
		model->wrong |= !!ordered_events__queue(&oe, &event, 1 + clocks[cpu], i, NULL);

		if (rand_r(&seed) % flush_rate == 0)
			model->wrong |= ordered_events__first_time(&oe) != model->queue[0].time;
		if (rand_r(&seed) % flush_rate == 0)
			flush_both(&oe, model, flushes[rand_r(&seed) % ARRAY_SIZE(flushes)],
				   clocks[rand_r(&seed) % NR_CLOCKS]);
	}

	flush_both(&oe, model, OE_FLUSH__FINAL, 0);
	ordered_events__free(&oe);
	return !model->wrong && model->nr_delivered == NR_EVENTS;
}

static void queue_and_sort(struct ordered_events *oe, u64 time)
{
	static union perf_event event;

	ordered_events__queue(oe, &event, time, 0, NULL);
	ordered_events__first_time(oe);
}

/*
 * As perf trace does, sort after each event of a second CPU's run. A search from
 * the end of the list would be quadratic. It shows by stopping at a false time.
 */
static bool searches_nearby(void)
{
	struct ordered_events oe = { .nr_events = 0 };
	struct ordered_event *pos, *end;
	u64 expected = 1;

	ordered_events__init(&oe, NULL, NULL);
	for (u64 time = 2; time <= NR_EVENTS; time += 2)
		queue_and_sort(&oe, time);
	end = list_last_entry(&oe.events, struct ordered_event, list);
	queue_and_sort(&oe, 1);

	end->timestamp = 1;
	for (u64 time = 3; time < NR_EVENTS / 2; time += 2)
		queue_and_sort(&oe, time);

	list_for_each_entry(pos, &oe.events, list) {
		if (pos->timestamp != expected)
			break;
		expected++;
	}
	ordered_events__free(&oe);
	return expected > NR_EVENTS / 2;
}

static int test__ordered_events(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static struct model model;

	for (unsigned int seed = 0; seed < NR_SEEDS; seed++) {
		if (!run(seed, &model)) {
			pr_debug("Wrong order of delivery with seed %u\n", seed);
			return TEST_FAIL;
		}
	}
	TEST_ASSERT_VAL("The search for a place starts far from the last", searches_nearby());
	return TEST_OK;
}

DEFINE_SUITE("Ordered events are delivered by time, then by arrival", ordered_events);
