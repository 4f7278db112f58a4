/* SPDX-License-Identifier: GPL-2.0 */
/* The patterns of sharing that have a remedy of their own. */
#ifndef __PERF_C2C_ADVICE_PATTERN_H
#define __PERF_C2C_ADVICE_PATTERN_H

struct c2c_finding;
struct c2c_model;

/* Tries each on the finding's collision, and adds the cause and the remedies of those that fit. */
void c2c_patterns__describe(struct c2c_finding *finding, struct c2c_model *model);

#endif /* __PERF_C2C_ADVICE_PATTERN_H */
