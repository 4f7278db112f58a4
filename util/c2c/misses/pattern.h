/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Does a stream miss, and why? Hardware says which loads missed. The timer only shows time at an
 * access, so there the data must be too large for the cache, and the loop must go through it fast
 * enough that waiting for memory can be what holds it up.
 */
#ifndef __PERF_C2C_MISSES_PATTERN_H
#define __PERF_C2C_MISSES_PATTERN_H

#include "c2c/misses/element.h"

enum c2c_pattern {
	C2C_SPARSE_STRUCT,
	C2C_SCATTERED_FIELDS,
	C2C_LARGE_STRIDE,
	C2C_POINTER_CHASE,
	C2C_RANDOM_ACCESS,
	C2C_STREAMING,
	C2C_NR_PATTERNS,

	/* The rest are no findings. All but the first could be misses. */
	C2C_NO_MISSES = C2C_NR_PATTERNS,
	C2C_MAY_MISS,
	C2C_LACKS_CODE,
	C2C_LACKS_CACHE_SIZE,
	C2C_LACKS_ADDRESSES,
	C2C_LACKS_STRIDE,
	C2C_IS_PREFETCHED,
	C2C_IS_SPREAD,
	C2C_NR_OUTCOMES,
};

/*
 * The first tells C2C_NO_MISSES or what is lacking without looking at DWARF, and gives
 * C2C_MAY_MISS for a stream that is worth the second. @streams are all of the recording's.
 */
enum c2c_pattern c2c_stream__screen(const struct c2c_stream *stream, const struct id_pool *streams,
				    const struct c2c_model *model);
enum c2c_pattern c2c_stream__pattern(const struct c2c_stream *stream,
				     const struct c2c_element *element,
				     const struct id_pool *streams, const struct c2c_model *model);

/* Whether the bytes that a turn uses would fit on fewer lines than they lie on. */
static inline bool c2c_element__is_scattered(const struct c2c_element *element, u64 line_size)
{
	return element->nr_lines > DIV_ROUND_UP(element->used_bytes, line_size);
}

#endif /* __PERF_C2C_MISSES_PATTERN_H */
