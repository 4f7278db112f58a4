// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/sizes.h>

#include "c2c/misses/pattern.h"
#include "c2c/model.h"

/* In bytes a microsecond. A loop that waits for every line, one after the other, is faster. */
#define SLOWEST_MISSES	256
/* The CPU's prefetcher easily keeps ahead of a dense loop that is slower than this. */
#define SLOWEST_STREAM	1024
/* Without a type, a step of more than this is taken for a row, and not for a struct. */
#define LARGEST_STRUCT	SZ_1K

/* The arrays of one loop push each other out of the cache, but a small one is used too often. */
static u64 footprint_in_loop(const struct c2c_stream *stream, const struct id_pool *streams,
			     u64 *nr_streams)
{
	const struct c2c_trail *own = &stream->trail;
	const struct c2c_stream *other;
	u64 sum = own->working_set;

	*nr_streams = 1;
	id_pool__for_each(streams, other) {
		const struct c2c_trail *trail = &other->trail;

		if (!trail->footprint || !c2c_stream__has_in_loop(stream, other->site) ||
		    c2c_trail__overlaps(trail, own))
			continue;

		sum += min(trail->working_set, own->working_set);
		++*nr_streams;
	}
	return sum;
}

static u64 cost_in_loop(const struct c2c_stream *stream, const struct id_pool *streams)
{
	const struct c2c_stream *other;
	u64 sum = 0;

	id_pool__for_each(streams, other) {
		if (other->trail.footprint && c2c_stream__has_in_loop(stream, other->site))
			sum += other->cost;
	}
	return sum;
}

enum c2c_pattern c2c_stream__screen(const struct c2c_stream *stream, const struct id_pool *streams,
				    const struct c2c_model *model)
{
	const struct c2c_trail *trail = &stream->trail;
	u64 cache_size = model->rec->topology.cache_size, nr;

	/* The address of a chase is lost, and where the next is not seen either, none is known. */
	if (trail->nr_moves < C2C_MIN_TRAIL || (!trail->footprint && !model->log->by_time))
		return stream->loop.origin == MEM_FROM_NOWHERE && !model->log->by_time ?
		       C2C_LACKS_CODE : C2C_LACKS_ADDRESSES;
	if (!trail->footprint)
		return C2C_NO_MISSES;
	if (stream->loop.origin == MEM_FROM_NOWHERE)
		return C2C_LACKS_CODE;
	if (!model->log->by_time)
		return C2C_MAY_MISS;

	if (footprint_in_loop(stream, streams, &nr) <= (cache_size ?: SZ_1M) ||
	    c2c_trail__is_slower(trail, SLOWEST_MISSES))
		return C2C_NO_MISSES;
	return cache_size ? C2C_MAY_MISS : C2C_LACKS_CACHE_SIZE;
}

/*
 * The footprint counts the memory between the sampled addresses too. If the lines that are really
 * used are few, as the live objects of a large heap can be, they still fit in the cache.
 */
static bool has_few_lines(const struct c2c_stream *stream, const struct c2c_element *element,
			  const struct id_pool *streams, const struct mem_topology *topology)
{
	u64 each = max_t(u64, element->size, element->nr_lines * topology->line_size), nr;

	/* In an unrolled loop, the leading access sees only one element of each turn. */
	each = max(each, mem_distance__bytes(stream->loop.stride));
	footprint_in_loop(stream, streams, &nr);
	return stream->trail.nr_lines < topology->cache_size / each / nr;
}

/* In a dense loop the CPU fetches ahead, so the accesses stall only if memory cannot keep up. */
static bool waits_for_memory(const struct c2c_stream *stream, const struct id_pool *streams)
{
	u64 nr;

	footprint_in_loop(stream, streams, &nr);
	return !stream->loop.is_slow &&
	       5 * cost_in_loop(stream, streams) >= 2 * stream->loop_time &&
	       !c2c_trail__is_slower(&stream->trail, SLOWEST_STREAM / nr);
}

/* For elements that come in order, with or without a known stride. */
static enum c2c_pattern by_density(const struct c2c_element *element, u64 line_size)
{
	u64 size = element->stride ?: element->size;
	u64 fetched = min(size, element->nr_lines * line_size);

	if (size >= line_size && (element->type ? size > element->type->size :
				  element->typing.type ? element->nr_used == 1 :
							 size > LARGEST_STRUCT))
		return C2C_LARGE_STRIDE;
	if (c2c_element__is_scattered(element, line_size) && element->nr_used > 1)
		return C2C_SCATTERED_FIELDS;

	/* A pair has its key beside its value for a reason, and to split it saves half at most. */
	return 2 * size >= line_size && 2 * element->used_bytes <= fetched ? C2C_SPARSE_STRUCT :
									     C2C_STREAMING;
}

static bool is_in_order(const struct c2c_stream *stream, const struct c2c_element *element,
			u64 line_size, bool by_time)
{
	const struct mem_loop *loop = &stream->loop;

	/*
	 * A short loop, such as one that compares a key, has a stride too. But its misses come from
	 * where it starts, so it is in order only if the samples say that those places are.
	 */
	if (loop->origin == MEM_FROM_COUNTER)
		return !by_time || loop->turns == MEM_TURNS_MANY || element->stride >= line_size ||
		       c2c_trail__is_steady(&stream->trail);

	/* If the hardware says that a chase misses, the order of its nodes has not helped. */
	if (!by_time)
		return loop->origin != MEM_FROM_LAST_LOAD &&
		       c2c_trail__is_monotonic(&stream->trail);
	return c2c_trail__is_steady(&stream->trail);
}

enum c2c_pattern c2c_stream__pattern(const struct c2c_stream *stream,
				     const struct c2c_element *element,
				     const struct id_pool *streams, const struct c2c_model *model)
{
	const struct mem_topology *topology = &model->rec->topology;
	const struct mem_loop *loop = &stream->loop;
	bool by_time = model->log->by_time;
	enum c2c_pattern pattern;

	if (by_time && has_few_lines(stream, element, streams, topology))
		return stream->trail.is_thin ? C2C_LACKS_ADDRESSES : C2C_NO_MISSES;

	/* A dense loop would go to memory only for the first element of each line. */
	if (loop->origin == MEM_FROM_COUNTER && !loop->stride)
		return !by_time && hweight8(stream->trail.offsets) > 4 &&
		       !c2c_trail__is_monotonic(&stream->trail) ?
		       C2C_LARGE_STRIDE : C2C_LACKS_STRIDE;

	if (loop->origin == MEM_FROM_DATA && loop->is_column && !element->type)
		return loop->turns == MEM_TURNS_FEW ? C2C_NO_MISSES : C2C_LARGE_STRIDE;

	if (is_in_order(stream, element, topology->line_size, by_time)) {
		pattern = element->is_container ? C2C_STREAMING :
						  by_density(element, topology->line_size);

		/* The loop around a short one comes back to the same lines, as with tiles. */
		if (pattern == C2C_LARGE_STRIDE && loop->turns == MEM_TURNS_FEW)
			return C2C_NO_MISSES;
		if (pattern == C2C_STREAMING && by_time && !waits_for_memory(stream, streams))
			return C2C_NO_MISSES;
		return pattern;
	}

	if (by_time && loop->prefetches)
		return C2C_IS_PREFETCHED;
	if (loop->origin == MEM_FROM_LAST_LOAD)
		return C2C_POINTER_CHASE;
	return !element->is_container && !loop->stride && element->nr_used > 1 &&
	       c2c_element__is_scattered(element, topology->line_size) ? C2C_SCATTERED_FIELDS :
									 C2C_RANDOM_ACCESS;
}
