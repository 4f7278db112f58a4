// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>

#include "c2c/numa/large-pages.h"
#include "c2c/numa/pages.h"
#include "mem/log.h"
#include "mem/resolver.h"

/*
 * What a program can get without asking: a transparent huge page, or the plain page of many
 * kernels for Arm and POWER.
 */
static const u64 unasked_sizes[] = { SZ_2M, SZ_64K };

/* A page lies within its mapping, and is aligned to its size in both kinds of address. */
static bool could_have_size(const struct mem_sample *sample, u64 size)
{
	const struct mem_region *region = mem_sample__region(sample);
	u64 addr = mem_sample__get(sample, MEM_ADDR), start = round_down(addr, size);
	u64 phys = mem_sample__get(sample, MEM_PHYS_ADDR);

	return start >= region->start && start + size <= region->end &&
	       (!phys || phys % size == addr % size);
}

u64 c2c_possible_page_size(const struct mem_sample *sample)
{
	if (mem_sample__get(sample, MEM_PAGE_SIZE))
		return mem_sample__page_size(sample);

	for (size_t i = 0; i < ARRAY_SIZE(unasked_sizes); i++) {
		if (could_have_size(sample, unasked_sizes[i]))
			return unasked_sizes[i];
	}
	return C2C_PAGE;
}

int c2c_large_pages__add(struct c2c_large_pages *pages, u64 at, u64 size, int node)
{
	pages->smallest = min(pages->smallest ?: size, size);
	pages->largest = max(pages->largest, size);
	if (size == C2C_PAGE)
		return 0;
	return u64_table__add(&pages->readers, c2c_pages__key(round_down(at, size), node), 1);
}

int c2c_large_pages__strays(const struct c2c_large_pages *pages, u64 *strays)
{
	struct c2c_pages sorted;
	u64 top = 0;

	if (c2c_pages__init(&sorted, &pages->readers))
		return -ENOMEM;

	*strays = 0;
	for (size_t i = 0; i < sorted.nr; i++) {
		const struct u64_slot *slot = &sorted.slots[i];

		if (i && c2c_page(slot[-1].key) != c2c_page(slot->key))
			top = 0;
		*strays += min(top, slot->value);
		top = max(top, slot->value);
	}
	free(sorted.slots);
	return 0;
}

void c2c_large_pages__exit(struct c2c_large_pages *pages)
{
	u64_table__exit(&pages->readers);
}
