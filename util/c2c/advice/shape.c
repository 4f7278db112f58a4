// SPDX-License-Identifier: GPL-2.0
#include "c2c/advice/phrase.h"
#include "c2c/advice/shape.h"

size_t c2c_collision__writers(const struct c2c_collision *collision)
{
	struct u64_table tids = { .nr = 0 };
	const struct c2c_use *use;
	size_t nr;

	for (const struct c2c_line *line = collision->lines; line; line = line->next) {
		id_pool__for_each(&line->contest.uses, use) {
			const struct c2c_item *item = &line->contest.items[use->item];

			if (item->kind == C2C_ITEM_PRIVATE && use->writes &&
			    (use == item->writer || !item->has_owner))
				u64_table__add(&tids, (u32)use->task->tid, 1);
		}
	}
	nr = tids.nr;
	u64_table__exit(&tids);
	return nr;
}

static size_t count_private(const struct c2c_collision *collision)
{
	size_t nr = 0;

	for (const struct c2c_line *line = collision->lines; line; line = line->next) {
		c2c_contest__for_each_item(&line->contest, item)
			nr += item->kind == C2C_ITEM_PRIVATE;
	}
	return nr;
}

static bool in_two_allocations(const struct c2c_item *a, const struct c2c_item *b)
{
	const struct mem_allocation *left = c2c_item__access(a)->data.object->allocation;
	const struct mem_allocation *right = c2c_item__access(b)->data.object->allocation;

	/* Blocks that take each other's place are one object to the cache. */
	return left && right &&
	       (left->start >= right->start + right->size ||
		right->start >= left->start + left->size);
}

enum c2c_shape c2c_collision__shape(const struct c2c_collision *collision)
{
	const struct c2c_contest *line = &collision->lines->contest;
	bool has_rivals = false, has_elements = false, has_slices = false;

	c2c_contest__for_each_item(collision->contest, item)
		has_elements |= item->is_divided;

	c2c_contest__for_each_item(line, a) {
		c2c_contest__for_each_item(line, b) {
			if (a == b || a->kind != C2C_ITEM_PRIVATE || b->kind != C2C_ITEM_PRIVATE)
				continue;
			if (a->part != b->part && in_two_allocations(a, b))
				return C2C_OWN_ALLOCATIONS;

			has_rivals |= a->part != b->part;
			has_elements |= a->part != b->part && c2c_items__are_alike(a, b);
			has_slices |= a->part == b->part && b == a + 1 && a->has_owner &&
				      collision->lines->is_alone && c2c_items__are_alike(a, b);
		}
	}

	if (!has_elements)
		return has_rivals ? C2C_OWN_FIELDS : C2C_UNDIVIDED;
	if (has_slices)
		return C2C_OWN_SLICES;
	return count_private(collision) > max_t(size_t, C2C_FEW_ELEMENTS / 2,
						2 * c2c_collision__writers(collision)) &&
	       (collision->is_everywhere || count_private(collision) > C2C_FEW_ELEMENTS) ?
	       C2C_INTERLEAVED : C2C_OWN_ELEMENTS;
}
