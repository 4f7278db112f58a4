// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>

#include "c2c/rank.h"
#include "util.h"

/* With @with_zero every key is entered, with this on top of its count. */
#define PRESENT (1ULL << 63)

static int count_keys(struct c2c_table *table, struct c2c_keys *keys, c2c_count_fn count,
		      bool with_zero)
{
	const struct mem_log *log = keys->log;
	bool *counts = calloc(log->sources.nr + 1, sizeof(*counts));
	int err = counts ? c2c_table__init(table, keys) : -ENOMEM;
	bool is_time = c2c_count__is_time(count);
	struct c2c_key key;

	for (size_t i = 0; !err && i < log->sources.nr; i++) {
		const struct mem_source *source = log->sources.items[i];

		/* A load without an address is on no line. A timer's is ranked by code. */
		counts[i] = count(&source->stats) && (!source->stats.ld_noadrs || log->by_time);
	}

	c2c_keys__for_each(keys, sample) {
		u64 value;

		if (err)
			break;

		value = counts[mem_sample__source_id(&sample)];
		if (value && is_time)
			value = mem_sample__cost(&sample) & ~PRESENT;
		if (!value && !with_zero)
			continue;

		err = keys->key(keys, &sample, &key);
		if (err || key.id == C2C_NO_GROUP)
			continue;
		if (with_zero && !c2c_table__get(table, key))
			value |= PRESENT;
		if (value)
			err = c2c_table__add(table, key, value);
	}
	free(counts);
	return err;
}

static int rank_cmp(const void *left, const void *right)
{
	const struct c2c_rank *a = left, *b = right;

	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	if (a->key.space != b->key.space)
		return a->key.space < b->key.space ? -1 : 1;
	return (a->key.id > b->key.id) - (a->key.id < b->key.id);
}

static void keep_top(struct c2c_ranking *ranking, size_t top)
{
	if (ranking->nr)
		qsort(ranking->ranks, ranking->nr, sizeof(*ranking->ranks), rank_cmp);
	ranking->nr = min(ranking->nr, top);
}

/* Holds at most twice the top, and skips what cannot beat the last of it. */
static int select_ranks(struct c2c_ranking *ranking, const struct c2c_table *table,
			const struct c2c_limits *limits)
{
	struct u64_slot *slot;
	bool has_top = false;
	size_t alloc = 0;

	for (u32 space = 0; space < table->nr_spaces; space++) {
		u64_table__for_each(&table->spaces[space], slot) {
			struct c2c_rank rank = { { space, slot->key }, slot->value & ~PRESENT };

			if (has_top && rank_cmp(&rank, &ranking->ranks[limits->top - 1]) > 0)
				continue;
			if (limits->min_share > 0 &&
			    (double)rank.count / ranking->total < limits->min_share)
				continue;

			if (realloc_array_as_needed(ranking->ranks, alloc, ranking->nr, NULL))
				return -ENOMEM;
			ranking->ranks[ranking->nr++] = rank;

			if (ranking->nr / 2 >= limits->top) {
				keep_top(ranking, limits->top);
				has_top = true;
			}
		}
	}
	keep_top(ranking, limits->top);
	return 0;
}

int c2c_ranking__select(struct c2c_ranking *ranking, struct c2c_keys *keys,
			const struct c2c_table *counts, const struct c2c_limits *limits)
{
	int err = select_ranks(ranking, counts, limits) ?:
		  c2c_table__init(&ranking->positions, keys);

	ranking->keys = keys;
	for (size_t i = 0; !err && i < ranking->nr; i++) {
		ranking->covered += ranking->ranks[i].count;
		err = c2c_table__add(&ranking->positions, ranking->ranks[i].key, i + 1);
	}
	return err;
}

int c2c_ranking__init(struct c2c_ranking *ranking, struct c2c_keys *keys, c2c_count_fn count,
		      const struct c2c_limits *limits)
{
	struct c2c_table counts = { .nr_spaces = 0 };
	int err = limits->top ? count_keys(&counts, keys, count, limits->with_zero) : 0;

	*ranking = (struct c2c_ranking) { .total = count(&keys->log->totals) };
	err = err ?: c2c_ranking__select(ranking, keys, &counts, limits);
	c2c_table__exit(&counts);
	return err;
}

void c2c_ranking__exit(struct c2c_ranking *ranking)
{
	zfree(&ranking->ranks);
	c2c_table__exit(&ranking->positions);
}

static u64 count_contended(const struct c2c_stats *stats)
{
	return stats->tot_hitm + stats->tot_peer + stats->shared;
}

int c2c_shared_lines(struct c2c_keys *keys, u64 *nr_lines, struct c2c_stats *stats)
{
	const struct mem_log *log = keys->log;
	u64 *samples = calloc(log->sources.nr + 1, sizeof(*samples));
	struct c2c_table shared = { .nr_spaces = 0 };
	int err = samples ? count_keys(&shared, keys, count_contended, false) : -ENOMEM;

	for (u32 space = 0; !err && space < shared.nr_spaces; space++)
		*nr_lines += shared.spaces[space].nr;

	if (!err && *nr_lines) {
		mem_log__for_each(log, sample) {
			struct c2c_key key = c2c_keys__block(keys, &sample, keys->line_size);

			samples[mem_sample__source_id(&sample)] += !!c2c_table__get(&shared, key);
		}
		for (size_t i = 0; i < log->sources.nr; i++)
			mem_source__add(log->sources.items[i], samples[i], 0, stats);
	}

	c2c_table__exit(&shared);
	free(samples);
	return err;
}
