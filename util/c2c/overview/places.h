/* SPDX-License-Identifier: GPL-2.0 */
/* Latencies by place and traffic by node, over the whole recording, whichever groups are listed. */
#ifndef __PERF_C2C_OVERVIEW_PLACES_H
#define __PERF_C2C_OVERVIEW_PLACES_H

#include "c2c/group.h"

/* Bucket n has the latencies of n bits: none, 1, 2-3, 4-7, ... The last has the rest. */
#define C2C_LATENCY_BUCKETS	14

/**
 * struct c2c_places - Where the loads came from
 * @latency: by place, the sum of the weights
 * @histogram: by place, the loads in each bucket
 * @node_pairs: samples by CPU node << 32 | memory node
 */
struct c2c_places {
	double			latency[MEM_PLACE_NR];
	u64			histogram[MEM_PLACE_NR][C2C_LATENCY_BUCKETS];
	struct u64_table	node_pairs;
};

/* Returns 0 or -ENOMEM. */
int c2c_places__init(struct c2c_places *places, struct c2c_model *model);
void c2c_places__exit(struct c2c_places *places);

#endif /* __PERF_C2C_OVERVIEW_PLACES_H */
