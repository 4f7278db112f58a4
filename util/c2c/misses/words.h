/* SPDX-License-Identifier: GPL-2.0 */
/* The finding of a miss. All has been decided before, and this only words it. */
#ifndef __PERF_C2C_MISSES_WORDS_H
#define __PERF_C2C_MISSES_WORDS_H

#include "c2c/advice/finding.h"
#include "c2c/misses/misses.h"

/* For the first of a list. Returns 0 or -ENOMEM. */
int c2c_miss__finding(struct c2c_finding *finding, const struct c2c_miss *miss,
		      struct c2c_model *model);

/* "96 bytes", "32 KiB", "1.5 GiB". */
void paragraph__add_bytes(struct paragraph *p, u64 bytes);

#endif /* __PERF_C2C_MISSES_WORDS_H */
