// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>

#include "hashmap.h"
#include "string-ids.h"

static size_t hash(long key, void *ctx __maybe_unused)
{
	return str_hash((const char *)key);
}

static bool equal(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

u32 string_ids__getf(struct string_ids *ids, const char *fmt, ...)
{
	va_list args;
	char *key;
	long id;
	int len;

	if (IS_ERR_OR_NULL(ids->map))
		ids->map = hashmap__new(hash, equal, NULL);
	if (IS_ERR(ids->map))
		return 0;

	va_start(args, fmt);
	len = vasprintf(&key, fmt, args);
	va_end(args);
	if (len < 0)
		return 0;

	if (!hashmap__find(ids->map, key, &id)) {
		id = hashmap__size(ids->map) + 1;
		if (!hashmap__add(ids->map, key, id))
			return id;
		id = 0;
	}
	free(key);
	return id;
}

void string_ids__exit(struct string_ids *ids)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (IS_ERR_OR_NULL(ids->map))
		return;

	hashmap__for_each_entry(ids->map, entry, bucket)
		free((void *)entry->pkey);
	hashmap__free(ids->map);
	ids->map = NULL;
}
