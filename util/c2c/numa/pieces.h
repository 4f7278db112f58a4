/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel reports adjoining anonymous mappings as one, so without allocations many large
 * arrays are one object. c2c_by_piece is --group-by object with such a mapping cut where the
 * node that holds it changes, or the code that loads it from DRAM.
 */
#ifndef __PERF_C2C_NUMA_PIECES_H
#define __PERF_C2C_NUMA_PIECES_H

#include "c2c/group-by/grouping.h"

extern const struct c2c_group_by c2c_by_piece;

static inline bool c2c_groups__is_cut(const struct c2c_groups *groups,
				      const struct data_object *object)
{
	return u64_table__get(&groups->pieces, object->id);
}

#endif /* __PERF_C2C_NUMA_PIECES_H */
