/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Room for bytes that are written once and then read in order. Past a limit they move to a
 * nameless file in $TMPDIR or /var/tmp, but keep their addresses. They stay in memory if the
 * file cannot be written. A reader calls spill__release() for the segments that it has passed.
 */
#ifndef __PERF_SPILL_H
#define __PERF_SPILL_H

#include <stdbool.h>
#include <stddef.h>

#include "id-pool.h"

#define SPILL_SEGMENT (4 << 20)

/**
 * struct spill - The bytes. All zeroes but @limit is empty.
 * @limit: so many stay in memory
 */
struct spill {
	size_t		limit;
	/* private: */
	struct id_pool	segments;
	size_t		used;
	size_t		written;
	int		fd;
	bool		is_open;
	bool		has_failed;
};

/*
 * @size zeroes, at most SPILL_SEGMENT, which can be written until the next call, or NULL.
 * If the segment before them has just moved to the file it is put in @moved, and else NULL is.
 */
void *spill__alloc(struct spill *spill, size_t size, void **moved);
/* Takes a segment that has moved out of the resident set, until it is read again. */
void spill__release(void *moved);
void spill__exit(struct spill *spill);

static inline bool spill__is_on_disk(const struct spill *spill)
{
	return spill->written;
}

#endif /* __PERF_SPILL_H */
