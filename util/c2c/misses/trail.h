/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sampled addresses of one instruction: over how much memory they lie, and whether they come
 * in order. Thousands of accesses pass between two samples, so the samples show only the course
 * of a loop as a whole. Its single steps are read from the code.
 */
#ifndef __PERF_C2C_MISSES_TRAIL_H
#define __PERF_C2C_MISSES_TRAIL_H

#include <stdbool.h>
#include <linux/types.h>

#include "c2c/table.h"

/* With fewer addresses, nothing is said of their footprint or order. */
#define C2C_MIN_TRAIL		12
#define C2C_TRAIL_EXAMPLES	16

/**
 * struct c2c_trail - The addresses so far. All zeroes but @nr_expected is an empty one.
 * @nr_expected: at most so many will be added
 * @nr: how many have been
 * @examples: some of their samples, from all parts of the recording
 * @nr_examples: how many there are
 * @page_bytes: the sum of their pages' sizes, where those were recorded
 * @offsets: a bit for each eighth of a line that has one
 * @nr_moves: how often a thread's address followed another of its own
 * @nr_rises: how often it was the higher one
 * @nr_repeats: how often it had moved about as far as in one of the two moves before
 * @nr_timed: the moves from one tick of the timer to the next
 * @speeds: those, by the logarithm of their bytes in a microsecond
 * @lengths: all moves, by the logarithm of their bytes
 * @busy_time: the sum of the times that the timed moves took
 * @first_time: of the first address
 * @last_time: and of the last
 * @low: once it is complete, the lowest place. A place is a line, with its space in the top bits.
 * @high: the highest
 * @footprint: the bytes over which the places are spread, without the gaps between objects
 * @working_set: the part of those that is in use at one time
 * @nr_lines: an upper bound on how many lines there are, or ~0ULL
 * @is_thin: so few lines are sampled twice that an uneven use of them would not show
 * @cold_part: the part of the addresses whose lines are not sampled again and again
 */
struct c2c_trail {
	u64			 nr_expected;
	u64			 nr;
	struct mem_sample	 examples[C2C_TRAIL_EXAMPLES];
	size_t			 nr_examples;
	u64			 page_bytes;
	u8			 offsets;
	u64			 nr_moves;
	u64			 nr_rises;
	u64			 nr_repeats;
	u64			 nr_timed;
	u64			 speeds[32];
	u64			 lengths[48];
	u64			 busy_time;
	u64			 first_time;
	u64			 last_time;

	u64			 low;
	u64			 high;
	u64			 footprint;
	u64			 working_set;
	u64			 nr_lines;
	bool			 is_thin;
	double			 cold_part;

	/* private: */
	u64			*places;
	size_t			 nr_places;
	struct u64_table	 threads;
};

/* Takes the samples in order. Returns 0 or -ENOMEM. */
int c2c_trail__add(struct c2c_trail *trail, const struct c2c_keys *keys,
		   const struct mem_sample *sample, u64 line_size);
void c2c_trail__complete(struct c2c_trail *trail, u64 line_size, bool by_time);
void c2c_trail__exit(struct c2c_trail *trail);

static inline bool c2c_trail__overlaps(const struct c2c_trail *a, const struct c2c_trail *b)
{
	return a->low <= b->high && b->low <= a->high;
}

/* Whether nearly all moves go the same way. */
bool c2c_trail__is_monotonic(const struct c2c_trail *trail);
/* That, or they go at an even pace, as when passes are so short that they often start again. */
bool c2c_trail__is_steady(const struct c2c_trail *trail);
/* Whether the timer shows that it mostly moves by fewer bytes than @speed in a microsecond. */
bool c2c_trail__is_slower(const struct c2c_trail *trail, u64 speed);

#endif /* __PERF_C2C_MISSES_TRAIL_H */
