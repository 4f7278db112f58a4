// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdlib.h>
#include <linux/zalloc.h>

#include "c2c/line-index.h"
#include "c2c/group.h"

/* A sample is known by its number in the log. All blocks but the last are full. */
struct c2c_line_index {
	const struct mem_log	 *log;
	const struct mem_block	**blocks;
	u32			 *samples;
	u32			 *ends;		/* in @samples, of each line's */
};

bool c2c_line_index__fits(const struct c2c_model *model)
{
	return !spill__is_on_disk(&model->log->accesses.bytes) &&
	       c2c_stats__seen(&model->log->totals) <= UINT_MAX;
}

struct c2c_line_index *c2c_line_index__new(const struct c2c_model *model)
{
	struct c2c_line_index *index = zalloc(sizeof(*index));
	u32 nr = 0, number = 0;

	if (!index)
		return NULL;

	index->log = model->log;
	index->blocks = calloc(c2c_stats__seen(&model->log->totals) / MEM_BLOCK_SAMPLES + 1,
			       sizeof(*index->blocks));
	index->ends = calloc(model->ranking.nr + 1, sizeof(*index->ends));
	for (size_t i = 0; index->ends && i < model->ranking.nr; i++) {
		index->ends[i] = nr;
		nr += c2c_stats__seen(&model->groups[i].tally.stats);
	}

	index->samples = calloc((size_t)nr + 1, sizeof(*index->samples));
	if (!index->blocks || !index->ends || !index->samples) {
		c2c_line_index__delete(index);
		return NULL;
	}

	mem_log__for_each(model->log, sample) {
		ssize_t position = c2c_ranking__find(&model->ranking, &sample);

		index->blocks[number / MEM_BLOCK_SAMPLES] = sample.block;
		if (position > 0)
			index->samples[index->ends[position - 1]++] = number;
		number++;
	}
	return index;
}

void c2c_line_index__delete(struct c2c_line_index *index)
{
	if (!index)
		return;

	free(index->blocks);
	free(index->samples);
	free(index->ends);
	free(index);
}

static struct mem_sample sample_at(const struct c2c_line_index *index, size_t at)
{
	u32 number = index->samples[at];

	return (struct mem_sample) {
		.log	= index->log,
		.block	= index->blocks[number / MEM_BLOCK_SAMPLES],
		.i	= number % MEM_BLOCK_SAMPLES,
	};
}

bool c2c_line_index__get(const struct c2c_line_index *index, size_t position, size_t i,
			 struct mem_sample *sample)
{
	size_t at = (position ? index->ends[position - 1] : 0) + i, end = index->ends[position];
	struct mem_sample ahead;

	if (at >= end)
		return false;

	/* One line's samples lie far apart in each column, and often so do their sites. */
	ahead = sample_at(index, min(at + 8, end - 1));
	for (int column = 0; column < MEM_NR_COLUMNS; column++)
		packed_column__prefetch(&ahead.block->columns[column], ahead.i);
	ahead = sample_at(index, min(at + 4, end - 1));
	__builtin_prefetch(&ahead.log->resolver->sites.items[mem_sample__get(&ahead, MEM_SITE)]);
	ahead = sample_at(index, min(at + 2, end - 1));
	__builtin_prefetch(mem_sample__site(&ahead));

	*sample = sample_at(index, at);
	return true;
}
