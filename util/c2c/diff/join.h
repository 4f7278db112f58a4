/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which identities are one group: those that contend for one line, and one that vanished with
 * one that it seems to have become. c2c_identity__root() then is the same for all of a group.
 */
#ifndef __PERF_C2C_DIFF_JOIN_H
#define __PERF_C2C_DIFF_JOIN_H

#include "c2c/diff/diff.h"

struct c2c_identity *c2c_identity__root(struct c2c_identity *identity);
/* NULL if the sample's identity counts on neither side. */
struct c2c_diff_group *c2c_diff__group_of(struct c2c_diff *diff, int side,
					  const struct mem_sample *sample);

/* @block has the count of each identity on one line or page. Both sides have been counted. */
void c2c_join__block(const struct u64_table *block, int side);
/* Of struct c2c_diff_group. Returns 0 or -ENOMEM. */
int c2c_join__moved(const struct id_pool *groups);

#endif /* __PERF_C2C_DIFF_JOIN_H */
