/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the user once, while there is still time to stop, that a recording grows fast. */
#ifndef __PERF_BUILTIN_MEM_TAP_GROWTH_H
#define __PERF_BUILTIN_MEM_TAP_GROWTH_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

/**
 * struct mem_growth - Of one recording
 * @is_compressed: then there is nothing to suggest
 * @start: the rdclock() of its start
 * @size: what has been written
 */
struct mem_growth {
	bool	is_compressed;
	u64	start;
	u64	size;
};

/* Several threads may call this at once. */
void mem_growth__add(struct mem_growth *growth, size_t size);

#endif /* __PERF_BUILTIN_MEM_TAP_GROWTH_H */
