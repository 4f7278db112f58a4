/* SPDX-License-Identifier: GPL-2.0 */
/*
 * When each thread was running, as far as its samples tell. Two threads can collide only while
 * both run. That is what tells sharing from taking turns, as under a global lock or on one CPU.
 */
#ifndef __PERF_C2C_SHARING_RUNS_H
#define __PERF_C2C_SHARING_RUNS_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/time64.h>
#include <linux/types.h>

struct c2c_thread_runs;
struct mem_log;
struct mem_sample;

/* A scheduler's turn is shorter than this, so samples that are further apart can hide one. */
#define C2C_LONGEST_TURN (20 * NSEC_PER_MSEC)

/* Whether a recording could have shown sharing. */
enum c2c_sight {
	C2C_SIGHT_CLEAR,
	C2C_SIGHT_NO_CPU,	/* no sample has both a CPU and a time */
	C2C_SIGHT_ONE_CPU,	/* its threads took turns, and seldom ran side by side */
	C2C_SIGHT_TOO_SLOW,	/* its samples are too far apart */
};

/**
 * struct c2c_span - A stretch of time
 * @start: its first nanosecond
 * @end: its last
 */
struct c2c_span {
	u64 start;
	u64 end;
};

/**
 * struct c2c_spans - Stretches of time, in order and apart. All zeroes is an empty one.
 * @all: the stretches
 * @nr: how many there are
 * @alloc: and how many there is room for
 */
struct c2c_spans {
	struct c2c_span	*all;
	size_t		 nr;
	size_t		 alloc;
};

/* Joins @span to those that it overlaps, and to the last if that ends at most @reach before it. */
int c2c_spans__add(struct c2c_spans *spans, struct c2c_span span, u64 reach);
/* NULL if @time is in none. */
const struct c2c_span *c2c_spans__find(const struct c2c_spans *spans, u64 time);

/**
 * struct c2c_runs - Those of one log
 * @threads: by the ID of their task
 * @nr_threads: how many there are
 * @sight: whether the threads could be seen side by side at all
 * @hardly_overlap: by timer, that was seldom so
 */
struct c2c_runs {
	struct c2c_thread_runs	*threads;
	size_t			 nr_threads;
	enum c2c_sight		 sight;
	bool			 hardly_overlap;
};

/* Returns 0 or -ENOMEM. */
int c2c_runs__init(struct c2c_runs *runs, const struct mem_log *log);
void c2c_runs__exit(struct c2c_runs *runs);

/* The run of its thread that a sample is in. */
struct c2c_span c2c_runs__find(const struct c2c_runs *runs, const struct mem_sample *sample);
/* The whole life of that thread, as far as it was recorded. */
struct c2c_span c2c_runs__life(const struct mem_sample *sample);

#endif /* __PERF_C2C_SHARING_RUNS_H */
