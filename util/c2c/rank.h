/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the groups worth listing, and keeps nothing but a count for all the others. After
 * c2c_ranking__init(), c2c_ranking__find() tells whether a sample is in a listed group.
 */
#ifndef __PERF_C2C_RANK_H
#define __PERF_C2C_RANK_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#include "c2c/table.h"

/**
 * struct c2c_limits - Which groups to list
 * @top: at most so many
 * @min_share: none with a smaller part of the total
 * @with_zero: also those whose count is 0
 */
struct c2c_limits {
	size_t	top;
	double	min_share;
	bool	with_zero;
};

/**
 * struct c2c_rank - A listed group
 * @key: which
 * @count: what it is ranked by
 */
struct c2c_rank {
	struct c2c_key	key;
	u64		count;
};

/**
 * struct c2c_ranking - The listed groups: the highest count first, and ties by ascending key
 * @keys: how samples are grouped
 * @ranks: the groups
 * @nr: how many
 * @covered: the sum of their counts
 * @total: that of all samples
 * @positions: 1 + the index in @ranks
 */
struct c2c_ranking {
	struct c2c_keys		*keys;
	struct c2c_rank		*ranks;
	size_t			 nr;
	u64			 covered;
	u64			 total;
	struct c2c_table	 positions;
};

int c2c_ranking__init(struct c2c_ranking *ranking, struct c2c_keys *keys, c2c_count_fn count,
		      const struct c2c_limits *limits);
/* The same by the caller's own @counts, whose total is not known. */
int c2c_ranking__select(struct c2c_ranking *ranking, struct c2c_keys *keys,
			const struct c2c_table *counts, const struct c2c_limits *limits);
void c2c_ranking__exit(struct c2c_ranking *ranking);

/* Returns 1 + the position of the sample's group, 0 if it is not listed, or an errno. */
static inline ssize_t c2c_ranking__find(const struct c2c_ranking *ranking,
					const struct mem_sample *sample)
{
	struct c2c_keys *keys = ranking->keys;
	struct c2c_key key;

	/* Most passes over the samples ask this of lines, which is too cheap to be worth a call. */
	if (keys->key == c2c_keys__line)
		return c2c_table__get(&ranking->positions,
				      c2c_keys__block(keys, sample, keys->line_size));
	return keys->key(keys, sample, &key) ?: (ssize_t)c2c_table__get(&ranking->positions, key);
}

/* Counts the lines with a HITM, a peer snoop or a shared access, and all their samples. */
int c2c_shared_lines(struct c2c_keys *keys, u64 *nr_lines, struct c2c_stats *stats);

#endif /* __PERF_C2C_RANK_H */
