/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How much of a recording the judge had too little to go on for. No finding there does not mean
 * no sharing: an array can be so large that hardly two samples fall on the same line.
 */
#ifndef __PERF_C2C_SHARING_DOUBT_H
#define __PERF_C2C_SHARING_DOUBT_H

struct c2c_contention;

/* In percent of what findings are measured in, or -ENOMEM. @contention has been found. */
double c2c_contention__doubt(struct c2c_contention *contention);

#endif /* __PERF_C2C_SHARING_DOUBT_H */
