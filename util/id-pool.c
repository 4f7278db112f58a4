// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <linux/zalloc.h>
#include <tools/libc_compat.h>

#include "debug.h"
#include "id-pool.h"

void *id_pool__new(struct id_pool *pool, size_t size)
{
	void *item;

	if (pool->nr >= 1UL << ID_POOL_BITS) {
		pr_err("The limit is %lu of each kind of thing, such as code addresses.\n",
		       1UL << ID_POOL_BITS);
		return NULL;
	}

	/* From a small start, as there can be a pool for each of a million lines. */
	if (pool->nr == pool->alloc) {
		void **items = reallocarray(pool->items, 2 * pool->nr + 2, sizeof(*items));

		if (!items)
			return NULL;
		pool->items = items;
		pool->alloc = 2 * pool->nr + 2;
	}

	item = zalloc(size);
	if (item)
		pool->items[pool->nr++] = item;
	return item;
}

void id_pool__sort(struct id_pool *pool, int (*cmp)(const void *, const void *))
{
	if (pool->nr)
		qsort(pool->items, pool->nr, sizeof(*pool->items), cmp);
}

void id_pool__exit(struct id_pool *pool, void (*release)(void *item))
{
	for (size_t i = 0; i < pool->nr; i++) {
		if (release)
			release(pool->items[i]);
		free(pool->items[i]);
	}
	zfree(&pool->items);
	pool->nr = 0;
	pool->alloc = 0;
}
