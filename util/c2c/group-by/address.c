// SPDX-License-Identifier: GPL-2.0
/* --group-by line and page. */
#include "c2c/group-by/grouping.h"

static int describe_block(struct c2c_groups *groups, const struct mem_sample *first,
			  struct c2c_extent *extent)
{
	extent->size = groups->by->block_size(&groups->keys, first);
	extent->address = mem_sample__get(first, MEM_ADDR) & ~(extent->size - 1);
	return 0;
}

static u64 line_size(const struct c2c_keys *keys, const struct mem_sample *sample __maybe_unused)
{
	return keys->line_size;
}

const struct c2c_group_by c2c_by_line = {
	.name		= "line",
	.key		= c2c_keys__line,
	.describe	= describe_block,
	.block_size	= line_size,
	.object		= c2c_groups__data,
	.is_line	= true,
};

static u64 recorded_page_size(const struct c2c_keys *keys __maybe_unused,
			      const struct mem_sample *sample)
{
	return mem_sample__page_size(sample);
}

static int page_key(struct c2c_keys *keys, const struct mem_sample *sample, struct c2c_key *key)
{
	*key = c2c_keys__block(keys, sample, recorded_page_size(keys, sample));
	return 0;
}

const struct c2c_group_by c2c_by_page = {
	.name		= "page",
	.key		= page_key,
	.describe	= describe_block,
	.block_size	= recorded_page_size,
	.object		= c2c_groups__data,
};
