// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "c2c/advice/phrase.h"
#include "c2c/model.h"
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
	int at = differing_number(left->field, right->field);

	if (at <= 0 || left->field[at - 1] == '[')
		return at >= 0;
	return left->data.object == right->data.object && a->kind == C2C_ITEM_PRIVATE &&
	       b->kind == C2C_ITEM_PRIVATE;
}

bool c2c_items__are_alike(const struct c2c_item *a, const struct c2c_item *b)
{
	const struct c2c_access *left = c2c_item__access(a), *right = c2c_item__access(b);

	if (left->field && right->field)
		return are_names_alike(a, b);
	return !left->field && !right->field && left->site->function == right->site->function;
}

void c2c_item__describe_range(const struct c2c_item *item, const struct c2c_choice *choice,
			      struct paragraph *p)
{
	const char *name = c2c_item__access(item)->field;
	u64 low = ~0ULL, high = 0;
	int at = 0;
	char *rest;

	for (const struct c2c_group *line = choice->line->line.first_alike ?: choice->line; line;
	     line = line->line.next_alike) {
		c2c_contest__for_each_item(&line->line.contest, other) {
			const char *own = c2c_item__access(other)->field;
			int differs = own && c2c_choice__has(choice, other) &&
						      are_names_alike(item, other) ?
					      differing_number(name, own) :
					      -1;

			if (differs <= 0 || (at && differs != at))
				continue;

			at = differs;
			low = min_t(u64, low, strtoull(own + at, NULL, 0));
			high = max_t(u64, high, strtoull(own + at, NULL, 0));
		}
	}

	if (!at)
		return paragraph__addf(p, "%s", name);

	low = min_t(u64, low, strtoull(name + at, &rest, 0));
	high = max_t(u64, high, strtoull(name + at, &rest, 0));
	if (name[at - 1] == '[')
		paragraph__addf(p, "%.*s%" PRIu64 "..%" PRIu64 "%s", at, name, low, high, rest);
	else
		paragraph__addf(p, "%.*s0x%" PRIx64 "..0x%" PRIx64 "%s", at, name, low, high, rest);
}

static bool is_first_alike(const struct c2c_choice *choice, const struct c2c_item *item)
{
	for (const struct c2c_item *other = choice->line->line.contest.items; other < item;
	     other++) {
		if (c2c_choice__has(choice, other) && c2c_items__are_alike(other, item))
			return false;
	}
	return c2c_choice__has(choice, item);
}

static void describe_unnamed(const struct c2c_item *item, struct c2c_model *model,
			     struct paragraph *p)
{
	const struct data_source *source = c2c_model__source(model, c2c_item__access(item)->site);

	if (!source)
		p->err = -ENOMEM;
	else if (item->role == DATA_LOCK)
		paragraph__addf(p, "the lock at 0x%x", item->start);
	else
		paragraph__addf(p, "what %s %s at 0x%x", source->title,
				item->kind == C2C_ITEM_READ || !item->writes ? "reads" : "writes",
				item->start);
}

void c2c_choice__describe(const struct c2c_choice *choice, struct c2c_model *model,
			  struct paragraph *p)
{
	const struct c2c_contest *contest = &choice->line->line.contest;
	int nr = 0, done = 0;

	c2c_contest__for_each_item(contest, item)
		nr += is_first_alike(choice, item);

	c2c_contest__for_each_item(contest, item) {
		if (!is_first_alike(choice, item))
			continue;
		if (done == MAX_NAMES)
			return paragraph__addf(p, " and %d more", nr - done);

		paragraph__addf(p, "%s", !done ? "" : done == nr - 1 ? " and " : ", ");
		if (c2c_item__access(item)->field)
			c2c_item__describe_range(item, choice, p);
		else
			describe_unnamed(item, model, p);
		done++;
	}
}
