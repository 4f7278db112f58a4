// SPDX-License-Identifier: GPL-2.0
/*
 * Most pages have one sample or none, so no page can be compared with the next. A run of pages
 * is cut where two mixes of labels explain its counts far better than one, and so on in both
 * halves. Neighbours whose mixes differ only a little are then joined again.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "c2c/numa/pages.h"

/* The log-likelihood that a cut must gain beyond what the best of many gains by chance. */
#define MIN_GAIN	6
#define MIN_NODE_CHANGE	0.4
/* Interleaving goes by huge pages at most. The rest is for the error of a cut. */
#define MAX_STRIPE	(SZ_2M + SZ_512K)
#define MIN_STRIPES	4

struct cutter {
	bool	by_page;	/* a count only says that its page has the label */
	double	left[C2C_PAGE];
	double	right[C2C_PAGE];
	/* The xlogx() of each of those, while a cut is looked for. */
	double	left_fit[C2C_PAGE];
	double	right_fit[C2C_PAGE];
};

int c2c_pages__init(struct c2c_pages *pages, const struct u64_table *counts)
{
	pages->nr = u64_table__sorted(counts, &pages->slots);
	return pages->slots ? 0 : -ENOMEM;
}

static size_t nr_up_to(const struct c2c_pages *pages, u64 key)
{
	size_t low = 0, high = pages->nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (pages->slots[middle].key <= key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct c2c_pages c2c_pages__slice(const struct c2c_pages *pages, u64 start, u64 end)
{
	size_t first = c2c_page(start) ? nr_up_to(pages, c2c_page(start) - 1) : 0;
	size_t last = nr_up_to(pages, (end - 1) | (C2C_PAGE - 1));

	return (struct c2c_pages) { pages->slots + first, last > first ? last - first : 0 };
}

int c2c_pages__sum(const struct c2c_pages *pages, struct u64_table *sums)
{
	for (size_t i = 0; i < pages->nr; i++) {
		if (u64_table__add(sums, pages->slots[i].key % C2C_PAGE, pages->slots[i].value))
			return -ENOMEM;
	}
	return 0;
}

struct u64_slot c2c_sums__top(const struct u64_table *sums, u64 *total)
{
	struct u64_slot *slot, top = { 0, 0 };

	*total = 0;
	u64_table__for_each(sums, slot) {
		*total += slot->value;
		if (slot->value > top.value || (slot->value == top.value && slot->key < top.key))
			top = *slot;
	}
	return top;
}

static double weight(const struct cutter *cutter, const struct u64_slot *slot)
{
	return cutter->by_page ? 1 : slot->value;
}

static double fill(const struct cutter *cutter, const struct c2c_pages *pages, double *mix)
{
	double total = 0;

	memset(mix, 0, C2C_PAGE * sizeof(*mix));
	for (size_t i = 0; i < pages->nr; i++) {
		mix[pages->slots[i].key % C2C_PAGE] += weight(cutter, &pages->slots[i]);
		total += weight(cutter, &pages->slots[i]);
	}
	return total;
}

static double xlogx(double x)
{
	return x > 1 ? x * log(x) : 0;
}

/* Returns by how much the best cut beats chance, or 0. */
static double find_cut(struct cutter *cutter, const struct c2c_pages *pages, u64 *at)
{
	double total = fill(cutter, pages, cutter->right), passed = 0, fit = 0, best = 0;
	double chance = MIN_GAIN + log(pages->nr + 1), whole_fit = xlogx(total);
	size_t nr_labels = 0;

	for (size_t label = 0; label < C2C_PAGE; label++) {
		cutter->left[label] = 0;
		cutter->left_fit[label] = 0;
		cutter->right_fit[label] = xlogx(cutter->right[label]);
		nr_labels += cutter->right[label] > 0;
	}
	if (nr_labels < 2)
		return 0;

	chance += nr_labels;
	for (const struct u64_slot *slot = pages->slots; slot + 1 < pages->slots + pages->nr;
	     slot++) {
		size_t label = slot->key % C2C_PAGE;
		double count = weight(cutter, slot), gain;
		double left = xlogx(cutter->left[label] += count);
		double right = xlogx(cutter->right[label] -= count);

		fit += left - cutter->left_fit[label] + right - cutter->right_fit[label];
		cutter->left_fit[label] = left;
		cutter->right_fit[label] = right;
		passed += count;
		if (c2c_page(slot[0].key) == c2c_page(slot[1].key))
			continue;

		gain = fit + whole_fit - xlogx(passed) - xlogx(total - passed) - chance;
		if (gain > best) {
			best = gain;
			*at = c2c_page(slot[1].key);
		}
	}
	return best;
}

static struct c2c_pages range_of(const struct c2c_pages *pages, const struct c2c_ranges *ranges,
				 size_t i)
{
	return c2c_pages__slice(pages, ranges->bounds[i], ranges->bounds[i + 1]);
}

/* The part of the counts that would need other labels for range @i to be like the next. */
static double change_after(struct cutter *cutter, const struct c2c_pages *pages,
			   const struct c2c_ranges *ranges, size_t i)
{
	struct c2c_pages left = range_of(pages, ranges, i), right = range_of(pages, ranges, i + 1);
	double nr_left = fill(cutter, &left, cutter->left);
	double nr_right = fill(cutter, &right, cutter->right), change = 0;

	for (size_t label = 0; label < C2C_PAGE; label++)
		change += fabs(cutter->left[label] / nr_left - cutter->right[label] / nr_right);
	return change / 2;
}

/* Makes up to @room ranges of the one that @ranges has. */
static void cut(struct cutter *cutter, const struct c2c_pages *pages, struct c2c_ranges *ranges,
		size_t room, double min_change)
{
	u64 *bounds = ranges->bounds;

	for (size_t i = 0; i < ranges->nr && ranges->nr < room;) {
		struct c2c_pages own = range_of(pages, ranges, i);
		u64 at = 0;

		if (find_cut(cutter, &own, &at) <= 0) {
			i++;
			continue;
		}
		memmove(&bounds[i + 2], &bounds[i + 1], (ranges->nr++ - i) * sizeof(*bounds));
		bounds[i + 1] = at;
	}

	for (size_t i = 0; i + 1 < ranges->nr;) {
		if (change_after(cutter, pages, ranges, i) >= min_change) {
			i++;
			continue;
		}
		memmove(&bounds[i + 1], &bounds[i + 2], (--ranges->nr - i) * sizeof(*bounds));
		i -= i > 0;
	}
}

/* Short runs in which the nodes come round again are one policy, and not many objects. */
static bool is_striped(struct cutter *cutter, const struct c2c_pages *holders,
		       const struct c2c_ranges *ranges)
{
	size_t nr_nodes = 0, nr_short = 0;

	fill(cutter, holders, cutter->left);
	for (size_t node = 0; node < C2C_PAGE; node++)
		nr_nodes += cutter->left[node] > 0;
	for (size_t i = 0; i < ranges->nr; i++)
		nr_short += ranges->bounds[i + 1] - ranges->bounds[i] <= MAX_STRIPE;

	return nr_short >= MIN_STRIPES && nr_short > nr_nodes && 2 * nr_short > ranges->nr;
}

int c2c_ranges__cut(struct c2c_ranges *ranges, u64 start, u64 end, const struct c2c_pages *holders,
		    const struct c2c_pages *users, double min_change)
{
	struct c2c_ranges held = { 1, { start, end } };
	struct cutter *cutter = malloc(sizeof(*cutter));

	if (!cutter)
		return -ENOMEM;

	cutter->by_page = true;
	cut(cutter, holders, &held, C2C_MAX_RANGES, MIN_NODE_CHANGE);
	if (is_striped(cutter, holders, &held))
		held = (struct c2c_ranges) { 1, { start, end } };

	cutter->by_page = false;
	ranges->nr = 0;
	for (size_t i = 0; i < held.nr; i++) {
		struct c2c_ranges used = { 1, { held.bounds[i], held.bounds[i + 1] } };

		cut(cutter, users, &used, C2C_MAX_RANGES - ranges->nr - (held.nr - i - 1),
		    min_change);
		memcpy(&ranges->bounds[ranges->nr], used.bounds, (used.nr + 1) * sizeof(u64));
		ranges->nr += used.nr;
	}
	free(cutter);
	return 0;
}
