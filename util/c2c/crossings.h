/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Contention without HITMs: which samples are on a line while it goes to and fro
 * between CPUs, and is written? c2c_crossings__mark() marks them in the log, whose
 * counters then have them as "shared". It needs each sample's CPU and time.
 */
#ifndef __PERF_C2C_CROSSINGS_H
#define __PERF_C2C_CROSSINGS_H

struct c2c_keys;
struct mem_log;

/* Whether a recording could have shown sharing. */
enum c2c_sight {
	C2C_SIGHT_CLEAR,
	C2C_SIGHT_NO_CPU,	/* no sample has both a CPU and a time */
	C2C_SIGHT_ONE_CPU,	/* its threads took turns, and seldom ran side by side */
	C2C_SIGHT_TOO_SLOW,	/* its samples are too far apart */
};

/* For the lines of @keys. Returns 0 or -ENOMEM. */
int c2c_crossings__mark(struct mem_log *log, const struct c2c_keys *keys, enum c2c_sight *sight);

#endif /* __PERF_C2C_CROSSINGS_H */
