/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Objects that never move, numbered from 0, so that a small ID can stand for a pointer.
 * id_pool__new() makes one, and pool->items[id] finds it.
 */
#ifndef __PERF_ID_POOL_H
#define __PERF_ID_POOL_H

#include <stddef.h>

/* An ID fits this many bits, so that a u64 has room for two and an offset in a line. */
#define ID_POOL_BITS 27

/**
 * struct id_pool - The objects. All zeroes is an empty pool.
 * @items: by ID
 * @nr: how many there are
 * @alloc: the room in @items
 */
struct id_pool {
	void	**items;
	size_t	  nr;
	size_t	  alloc;
};

#define id_pool__for_each(pool, item) \
	for (size_t item##_i = 0; item##_i < (pool)->nr && ((item) = (pool)->items[item##_i]); \
	     item##_i++)

/* A zeroed item, which is number pool->nr - 1 and belongs to the pool, or NULL. */
void *id_pool__new(struct id_pool *pool, size_t size);
/* Renumbers the items. @cmp is given pointers to pointers to them. */
void id_pool__sort(struct id_pool *pool, int (*cmp)(const void *, const void *));
/* Calls @release, which may be NULL, on each item before it frees it. */
void id_pool__exit(struct id_pool *pool, void (*release)(void *item));

#endif /* __PERF_ID_POOL_H */
