// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "c2c/advice/phrase.h"
#include "c2c/sharing/cost.h"
#include "paragraph.h"

#define MAX_NAMES 6

bool c2c_choice__has(const struct c2c_choice *choice, const struct c2c_item *item)
{
	return (choice->kinds & 1U << item->kind) &&
	       (choice->part < 0 || item->part == choice->part);
}

/* Where the one index or offset starts in which two names differ, or -1. 0 if they are equal. */
static int differing_number(const char *a, const char *b)
{
	static const char digits[] = "0123456789abcdefx";
	int at = 0;

	while (a[at] && a[at] == b[at])
		at++;
	if (a[at] == b[at])
		return 0;

	while (at && (isxdigit(a[at - 1]) || a[at - 1] == 'x'))
		at--;
	if (!at || (a[at - 1] != '[' && a[at - 1] != '+') || !isdigit(a[at]) || !isdigit(b[at]))
		return -1;

	return strcmp(a + at + strspn(a + at, digits), b + at + strspn(b + at, digits)) ? -1 : at;
}

/* Offsets are taken for elements only where each has its own writer. */
static bool are_names_alike(const struct c2c_item *a, const struct c2c_item *b)
{
	const struct c2c_access *left = c2c_item__access(a), *right = c2c_item__access(b);
	int at = differing_number(a->name, b->name);

	if (at <= 0 || a->name[at - 1] == '[')
		return at >= 0;
	return left->data.object == right->data.object && a->kind == C2C_ITEM_PRIVATE &&
	       b->kind == C2C_ITEM_PRIVATE;
}

bool c2c_items__are_alike(const struct c2c_item *a, const struct c2c_item *b)
{
	const struct c2c_access *left = c2c_item__access(a), *right = c2c_item__access(b);

	if (a->name && b->name)
		return are_names_alike(a, b);
	return !a->name && !b->name && left->site->function == right->site->function;
}

bool c2c_items__can_fold(const struct c2c_item *a, const struct c2c_item *b)
{
	return a == b || (a->kind == b->kind && c2c_items__are_alike(a, b) &&
			  c2c_item__access(a)->data.object == c2c_item__access(b)->data.object);
}

struct range {
	int at;
	u64 low;
	u64 high;
};

static void range__widen(struct range *range, const struct c2c_item *item,
			 const struct c2c_choice *choice, const struct c2c_contest *contest)
{
	c2c_contest__for_each_item(contest, other) {
		int at = other->name && c2c_choice__has(choice, other) &&
			 are_names_alike(item, other) ?
			 differing_number(item->name, other->name) : -1;

		if (at <= 0 || (range->at && at != range->at))
			continue;

		range->at = at;
		range->low = min_t(u64, range->low, strtoull(other->name + at, NULL, 0));
		range->high = max_t(u64, range->high, strtoull(other->name + at, NULL, 0));
	}
}

void c2c_item__describe_range(const struct c2c_item *item, const struct c2c_choice *choice,
			      struct paragraph *p)
{
	const struct c2c_line *line = choice->collision ? choice->collision->lines : NULL;
	struct range range = { 0, ~0ULL, 0 };
	const char *name = item->name;
	u64 low, high;
	char *rest;
	int at;

	range__widen(&range, item, choice, choice->contest);
	for (line = line && line->is_alone ? line : NULL; line; line = line->next)
		range__widen(&range, item, choice, &line->contest);

	at = range.at;
	if (!at)
		return paragraph__addf(p, "%s", name);

	low = min_t(u64, range.low, strtoull(name + at, &rest, 0));
	high = max_t(u64, range.high, strtoull(name + at, &rest, 0));
	if (name[at - 1] == '[')
		paragraph__addf(p, "%.*s%" PRIu64 "..%" PRIu64 "%s", at, name, low, high, rest);
	else
		paragraph__addf(p, "%.*s0x%" PRIx64 "..0x%" PRIx64 "%s", at, name, low, high, rest);
}

static bool is_first_alike(const struct c2c_choice *choice, const struct c2c_item *item)
{
	for (const struct c2c_item *other = choice->contest->items; other < item; other++) {
		if (c2c_choice__has(choice, other) && c2c_items__are_alike(other, item))
			return false;
	}
	return c2c_choice__has(choice, item);
}

void c2c_labels__assign(struct c2c_labels *labels, const struct paragraph *cause)
{
	char next = 'A';

	labels->cause = cause;
	for (size_t i = 0; i < ARRAY_SIZE(labels->all); i++) {
		struct c2c_label *label = &labels->all[i];

		*label = (struct c2c_label) { label->item, .letter = label->is_used ? next++ : 0 };
	}
}

static struct c2c_label *findnew_label(const struct c2c_choice *choice, const struct c2c_item *item)
{
	struct c2c_labels *labels = choice->labels;

	for (size_t i = 0; labels && i < ARRAY_SIZE(labels->all); i++) {
		if (!labels->all[i].item)
			labels->all[i].item = item;
		if (labels->all[i].item == item)
			return &labels->all[i];
	}
	return NULL;
}

/* The verb is the named instruction's own, whatever others do to the item. */
static void describe_unnamed(const struct c2c_item *item, const struct c2c_choice *choice,
			     struct c2c_model *model, struct paragraph *p)
{
	const struct c2c_access *access = c2c_item__access(item);
	const struct data_source *source = c2c_model__source(model, access->site);
	struct c2c_label *label = item->role == DATA_LOCK ? NULL : findnew_label(choice, item);

	/* The cause is read first, so it cannot refer to what only the fix has introduced. */
	if (label && (label->is_in_cause || (label->is_in_fix && p != choice->labels->cause))) {
		label->is_used = true;
		return paragraph__addf(p, "item %c", label->letter ?: '?');
	}

	if (!source)
		p->err = -ENOMEM;
	else if (item->role == DATA_LOCK)
		paragraph__addf(p, "the lock");
	else
		paragraph__addf(p, "what %s %s", source->title,
				c2c_stats__writes(&access->tally->stats) ? "writes" : "reads");

	if (!choice->collision || choice->collision->lines->is_alone)
		paragraph__addf(p, " at 0x%x", item->start);
	if (!label)
		return;

	if (label->letter)
		paragraph__addf(p, " (item %c)", label->letter);
	*(p == choice->labels->cause ? &label->is_in_cause : &label->is_in_fix) = true;
}

/* Two blocks from one place have the same names, so only the offset tells them apart. */
static bool has_namesake(const struct c2c_choice *choice, const struct c2c_item *item)
{
	c2c_contest__for_each_item(choice->contest, other) {
		if (other->part >= 0 && !c2c_choice__has(choice, other) && other->name &&
		    !strcmp(other->name, item->name))
			return true;
	}
	return false;
}

void c2c_choice__describe(const struct c2c_choice *choice, struct c2c_model *model,
			  struct paragraph *p)
{
	const struct c2c_contest *contest = choice->contest;
	int nr = 0, done = 0;

	c2c_contest__for_each_item(contest, item)
		nr += is_first_alike(choice, item);

	c2c_contest__for_each_item(contest, item) {
		if (!is_first_alike(choice, item))
			continue;
		if (done == MAX_NAMES)
			return paragraph__addf(p, " and %d more", nr - done);

		paragraph__addf(p, "%s", !done ? "" : done == nr - 1 ? " and " : ", ");
		if (item->name)
			c2c_item__describe_range(item, choice, p);
		else
			describe_unnamed(item, choice, model, p);
		if (item->name && has_namesake(choice, item))
			paragraph__addf(p, " at 0x%x", item->start);
		done++;
	}
}
