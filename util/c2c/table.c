// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "c2c/table.h"
#include "dso.h"
#include "map.h"
#include "sort.h"

static int region_cmp(const void *left, const void *right)
{
	const struct mem_region *a = *(void * const *)left, *b = *(void * const *)right;
	struct data_space space_a = { a->map, a->pid, a->cpumode };
	struct data_space space_b = { b->map, b->pid, b->cpumode };

	/* Sort keys compare the other way round. */
	return data_space__cmp(&space_b, &space_a);
}

int c2c_keys__line(struct c2c_keys *keys, const struct mem_sample *sample, struct c2c_key *key)
{
	*key = c2c_keys__block(keys, sample, keys->line_size);
	return 0;
}

int c2c_keys__init(struct c2c_keys *keys, const struct mem_log *log, u64 line_size)
{
	const struct id_pool *regions = &log->resolver->regions;
	struct mem_region **sorted = calloc(regions->nr + 1, sizeof(*sorted));

	*keys = (struct c2c_keys) {
		.log		= log,
		.first		= log->blocks,
		.key		= c2c_keys__line,
		.line_size	= line_size,
		.spaces		= calloc(regions->nr + 1, sizeof(*keys->spaces)),
		.nr_spaces	= 1,
	};
	if (!sorted || !keys->spaces) {
		free(sorted);
		return -ENOMEM;
	}

	for (size_t i = 0; i < regions->nr; i++) {
		sorted[i] = regions->items[i];
		/* Loading can give a file a build ID, and so another space. Get that over with. */
		if (sorted[i]->map && !dso__id_const(map__dso(sorted[i]->map))->ino &&
		    !dso__has_build_id(map__dso(sorted[i]->map)))
			map__load(sorted[i]->map);
	}

	qsort(sorted, regions->nr, sizeof(*sorted), region_cmp);
	for (size_t i = 1; i < regions->nr; i++) {
		keys->nr_spaces += !!region_cmp(&sorted[i - 1], &sorted[i]);
		keys->spaces[sorted[i]->id] = keys->nr_spaces - 1;
	}
	free(sorted);
	return 0;
}

void c2c_keys__exit(struct c2c_keys *keys)
{
	zfree(&keys->spaces);
}

int c2c_table__init(struct c2c_table *table, const struct c2c_keys *keys)
{
	table->spaces = calloc(keys->nr_spaces, sizeof(*table->spaces));
	table->nr_spaces = table->spaces ? keys->nr_spaces : 0;
	return table->spaces ? 0 : -ENOMEM;
}

void c2c_table__exit(struct c2c_table *table)
{
	while (table->nr_spaces)
		u64_table__exit(&table->spaces[--table->nr_spaces]);
	zfree(&table->spaces);
}
