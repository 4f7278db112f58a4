/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_C2C_OVERVIEW_H
#define __PERF_C2C_OVERVIEW_H

#include "c2c-model.h"

/* Bucket n has the latencies of n bits: 0, 1, 2-3, 4-7, ... The last has the rest. */
#define C2C_LATENCY_BUCKETS	14
#define C2C_HEAT_BANDS		6
#define C2C_HEAT_ROWS		16
#define C2C_HEAT_COLUMNS	96

/* Addresses against time, for one of the most sampled mappings. */
struct c2c_heat_band {
	struct data_object	*mapping;
	u64			 samples;
	u64			 low;		/* the range of al_addr that was sampled */
	u64			 high;
	u64			 all[C2C_HEAT_ROWS * C2C_HEAT_COLUMNS];
	u64			 counted[C2C_HEAT_ROWS * C2C_HEAT_COLUMNS];
};

/* Pictures of the whole recording, whichever groups are listed. */
struct c2c_overview {
	double			latency[MEM_PLACE_NR];		/* sums of weights */
	u64			histogram[MEM_PLACE_NR][C2C_LATENCY_BUCKETS];
	struct u64_table	node_pairs;	/* samples by CPU node << 32 | memory node */
	u64			duration;	/* 0 without times: columns then go by order */
	struct c2c_heat_band	bands[C2C_HEAT_BANDS];
	int			nr_bands;
};

struct c2c_overview *c2c_overview__new(struct c2c_model *model);
void c2c_overview__delete(struct c2c_overview *overview);

#endif /* __PERF_C2C_OVERVIEW_H */
