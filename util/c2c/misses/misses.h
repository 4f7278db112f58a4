/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The analyser of misses. stream.c finds the accesses that cost most and reads their loops,
 * trail.c follows their addresses, element.c names their data, and pattern.c tells why they miss.
 * The streams with the same pattern in the same data make one miss, which words.c describes.
 */
#ifndef __PERF_C2C_MISSES_MISSES_H
#define __PERF_C2C_MISSES_MISSES_H

#include "c2c/misses/pattern.h"

/**
 * struct c2c_miss - A stream that misses
 * @pattern: why
 * @stream: which
 * @element: what it goes through
 * @source: its code, or else the user's call that leads there
 * @cost: the part of the stream's that is on cold lines
 * @feeder: a stream without addresses that loads those of this one, or NULL. @cost has its cost.
 * @next: one with the same pattern and data. The rest is set only in the first of those.
 * @total: the cost of all
 * @footprint: the bytes that they go through
 */
struct c2c_miss {
	enum c2c_pattern		 pattern;
	const struct c2c_stream		*stream;
	struct c2c_element		 element;
	const struct data_source	*source;
	u64				 cost;
	const struct c2c_stream		*feeder;
	struct c2c_miss			*next;
	u64				 total;
	u64				 footprint;
};

/**
 * struct c2c_misses - Those of one recording. All zeroes is an empty one.
 * @streams: of struct c2c_stream
 * @all: of struct c2c_miss
 * @costs: by enum c2c_pattern, of all streams that came to that
 */
struct c2c_misses {
	struct id_pool	streams;
	struct id_pool	all;
	u64		costs[C2C_NR_OUTCOMES];
};

/* Also adds the gap of what it cannot judge to the recording's. Returns 0 or -ENOMEM. */
int c2c_misses__find(struct c2c_misses *misses, struct c2c_contention *contention);
void c2c_misses__exit(struct c2c_misses *misses);

/* Whether it is the first of a list that costs enough for a finding. */
bool c2c_miss__is_finding(const struct c2c_miss *miss, const struct mem_log *log);
/* Whether the access at @site is a part of such a one. */
bool c2c_misses__explain(const struct c2c_misses *misses, const struct mem_site *site,
			 const struct mem_log *log);

#endif /* __PERF_C2C_MISSES_MISSES_H */
