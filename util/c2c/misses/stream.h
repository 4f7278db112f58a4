/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stream is the accesses of one loop that go through memory together, such as those to the
 * fields of one element, or the copies that unrolling has made of one. Which of them stalls is
 * chance, so they have one cost. c2c_streams__find() makes them of the costliest instructions.
 */
#ifndef __PERF_C2C_MISSES_STREAM_H
#define __PERF_C2C_MISSES_STREAM_H

#include "c2c/misses/trail.h"
#include "mem/decode/loop.h"

struct c2c_contention;

/**
 * struct c2c_stream - Some accesses of a loop
 * @site: the costliest one's instruction, which leads the stream
 * @loop: what the code says of that. It has the neighbours of the others too.
 * @trail: its addresses
 * @cost: of all: CPU time by timer, else the latency of the loads that missed, else their number
 * @loop_time: by timer, that of all instructions between the loop's first and last
 * @stalls: the samples that have a part in @cost
 * @writes: those of them that write
 */
struct c2c_stream {
	const struct mem_site	*site;
	struct mem_loop		 loop;
	struct c2c_trail	 trail;
	u64			 cost;
	u64			 loop_time;
	u64			 stalls;
	u64			 writes;
};

/*
 * Fills @streams with struct c2c_stream, the costliest first. Adds to @total the cost of all
 * accesses that may miss, with those that are too cheap for a stream. Returns 0 or -ENOMEM.
 */
int c2c_streams__find(struct id_pool *streams, struct c2c_contention *contention, u64 *total);
void c2c_stream__release(void *stream);

bool c2c_sample__may_miss(const struct mem_sample *sample);

/* The access of the instruction at @site, if it is one of the stream's, or else NULL. */
const struct mem_neighbour *c2c_stream__neighbour(const struct c2c_stream *stream,
						  const struct mem_site *site);
/* Whether the instruction of @other lies within the loop of @stream. */
bool c2c_stream__has_in_loop(const struct c2c_stream *stream, const struct mem_site *other);

/* A cost as a percentage of the whole recording, on the scale that all findings have. */
static inline double c2c_cost__percent(u64 cost, const struct mem_log *log)
{
	return c2c_percent(cost, log->totals.time ?: log->totals.nr_entries);
}

#endif /* __PERF_C2C_MISSES_STREAM_H */
