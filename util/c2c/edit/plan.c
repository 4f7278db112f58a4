// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "c2c/advice/finding.h"
#include "c2c/advice/layout.h"
#include "c2c/advice/phrase.h"
#include "c2c/advice/shape.h"
#include "c2c/edit/declarator.h"
#include "c2c/edit/plan.h"
#include "data/system.h"
#include "string2.h"

/* The first lines of a collision have the most pairs, and the rest are mostly like them. */
#define MAX_LINES 64

static void describe_member(struct c2c_fix *fix, const struct c2c_member *member)
{
	const char *name = member->of->name ?: member->declaration;
	const struct c2c_layout *layout = fix->layout;
	struct data_origin origin = { .path = NULL };

	data_type__origin(layout->type, member->of, &origin);
	if (member->change == C2C_PAD_ELEMENTS)
		c2c_fix__edit(fix, "pad_elements", origin.path, origin.line,
			      "In %s, give each element of %s a line of its own.", layout->name,
			      name);
	else
		c2c_fix__edit(fix, "align_member", origin.path, origin.line,
			      layout->type->language == DATA_GO ?
			      "In %s, put a line of padding before %s." :
			      layout->type->language == DATA_RUST ?
			      "In %s, give %s a line of its own." :
			      "In %s, start a new cache line with %s.", layout->name, name);
	free(origin.path);
}

static void lay_out(struct c2c_fix *fix)
{
	static void (* const by_language[])(struct c2c_fix *fix,
					    const struct data_origin *origin) = {
		[DATA_C]	= c2c_fix__lay_out_c,
		[DATA_CXX]	= c2c_fix__lay_out_c,
		[DATA_RUST]	= c2c_fix__lay_out_rust,
		[DATA_GO]	= c2c_fix__lay_out_go,
	};
	const struct c2c_layout *layout = fix->layout;
	struct data_origin origin;

	if (!data_type__origin(layout->type, NULL, &origin))
		return c2c_fix__leave_out(fix, "The debug information is damaged.");

	c2c_layout__for_each_member(layout, member) {
		if (member->change)
			describe_member(fix, member);
	}
	if (!layout->nr_changes || layout->pads_end)
		c2c_fix__edit(fix, "align_type", origin.path, origin.line,
			      layout->pads_end ? "End %s with %u bytes of padding." :
			      "Align %s to %u bytes, so that each has whole lines.",
			      layout->name, fix->line_size);

	if (!c2c_fix__has_failed(fix))
		by_language[origin.language](fix, &origin);
	if (layout->is_shared)
		c2c_fix__check(fix,
			       "It is in a file or in memory that processes share: rebuild all programs that map it, size the memory with sizeof, and make any such file anew.");
	free(origin.path);
}

static void change_variable(struct c2c_fix *fix, bool pads)
{
	const struct data_variable *variable = data_object__variable(fix->object);
	struct c2c_declarator declarator;
	struct data_origin origin;

	if (!data_variable__origin(variable, &origin))
		return c2c_fix__leave_out(fix, "The debug information is damaged.");

	if (pads)
		c2c_fix__edit(fix, "pad_elements", origin.path, origin.line,
			      "Give each element of %s a line of its own.",
			      data_object__name(fix->object));
	else
		c2c_fix__edit(fix, "align_variable", origin.path, origin.line,
			      "Align %s to %u bytes.", data_object__name(fix->object),
			      fix->line_size);

	if (origin.language > DATA_CXX)
		c2c_fix__leave_out(fix,
				   "In this language that takes a new type, and so a change to each use.");
	else if (!c2c_fix__has_failed(fix) && c2c_declarator__open(&declarator, fix, &origin))
		pads ? c2c_declarator__pad_elements(&declarator, fix, variable->type, false) :
		       c2c_declarator__align(&declarator, fix);
	free(origin.path);
}

static void align_variable(struct c2c_fix *fix)
{
	change_variable(fix, false);
}

static void pad_variable(struct c2c_fix *fix)
{
	change_variable(fix, true);
}

static void align_allocation(struct c2c_fix *fix)
{
	struct data_origin origin;

	if (!data_object__allocation_origin(fix->object, &origin))
		c2c_fix__leave_out(fix,
				   "The debug information does not say where it is allocated.");
	else if (origin.language > DATA_CXX)
		c2c_fix__leave_out(fix, "In this language an allocation is aligned by its type.");
	else if (!c2c_fix__has_failed(fix))
		c2c_fix__mend_allocation(fix, &origin);

	if (!fix->edits.nr)
		c2c_fix__edit(fix, "align_allocation", NULL, 0, "Give %s whole lines.",
			      data_object__name(fix->object));
}

struct plan {
	struct c2c_fixes	*fixes;
	struct c2c_finding	*finding;
	unsigned int		 line_size;
	int			 err;
};

static bool is_same_fix(const struct c2c_fix *a, const struct c2c_fix *b)
{
	return a->make == b->make && a->layout == b->layout &&
	       (a->object == b->object ||
		(a->make == align_allocation &&
		 data_object__allocated_in(a->object) == data_object__allocated_in(b->object)));
}

/* Returns the fix, or NULL if the finding has no room for it. */
static struct c2c_fix *add_fix(struct plan *plan, void (*make)(struct c2c_fix *fix),
			       const struct c2c_layout *layout, struct data_object *object)
{
	const struct c2c_fix wanted = {
		make, &plan->fixes->sources, plan->line_size, layout, .object = object,
	};
	struct c2c_finding *finding = plan->finding;
	struct c2c_fix *fix = NULL, *other;

	for (size_t i = 0; i < finding->nr_fixes; i++) {
		if (is_same_fix(finding->fixes[i], &wanted))
			return finding->fixes[i];
	}
	if (finding->nr_fixes == C2C_MAX_FIXES)
		return NULL;

	id_pool__for_each(&plan->fixes->all, other)
		fix = is_same_fix(other, &wanted) ? other : fix;
	if (!fix) {
		fix = id_pool__new(&plan->fixes->all, sizeof(*fix));
		if (!fix) {
			plan->err = -ENOMEM;
			return NULL;
		}
		*fix = wanted;
	}
	return finding->fixes[finding->nr_fixes++] = fix;
}

static bool are_own_elements(const struct c2c_collision *collision, const struct c2c_access *a,
			     const struct c2c_access *b, enum c2c_shape shape)
{
	const struct data_variable *variable = data_object__variable(a->data.object);
	const struct data_type *element = variable ? variable->type->element : NULL;

	return shape == C2C_OWN_ELEMENTS && !collision->layout && element &&
	       a->data.object == b->data.object && !element->element && element->size &&
	       a->data.offset / element->size != b->data.offset / element->size;
}

static bool part(struct plan *plan, const struct c2c_item *left, const struct c2c_item *right,
		 enum c2c_shape shape)
{
	const struct c2c_access *a = c2c_item__access(left), *b = c2c_item__access(right);
	const struct c2c_collision *collision = plan->finding->collision;
	struct data_object *first = a->data.object, *second = b->data.object;
	struct c2c_layout *layout = collision->layout;

	if (layout && c2c_layout__parts(layout, left, right)) {
		if (!layout->new_size)
			return add_fix(plan, align_variable, NULL, first);

		layout->fix = add_fix(plan, lay_out, layout, NULL) ?: layout->fix;
		return layout->fix;
	}

	if (are_own_elements(collision, a, b, shape))
		return add_fix(plan, pad_variable, NULL, first);

	/* Two variables that each start a line cannot share one, wherever the linker puts them. */
	if (first != second && data_object__variable(first) && data_object__variable(second))
		return add_fix(plan, align_variable, NULL, first) &&
		       add_fix(plan, align_variable, NULL, second);

	return shape == C2C_OWN_ALLOCATIONS && first != second && first->allocation &&
	       second->allocation && add_fix(plan, align_allocation, NULL, first) &&
	       add_fix(plan, align_allocation, NULL, second);
}

static void describe_unmended(struct c2c_finding *finding, const struct c2c_item *a,
			      const struct c2c_item *b)
{
	const struct data_type *type = c2c_item__access(a)->typing.type;
	struct paragraph *p = &finding->unmended;

	if (a->name && b->name && c2c_items__are_alike(a, b))
		paragraph__addf(p,
				"The elements of %s cannot be padded by an edit to one declaration. Put each in a struct that is aligned to a line, or give each thread a block of whole lines.",
				finding->name);
	else if (a->name && b->name)
		paragraph__addf(p, "No edit of a declaration parts %s from %s.", a->name, b->name);
	else
		paragraph__addf(p,
				"No edit is known for %s, as the debug information gives it no type.",
				finding->nr_fixes ? "a part of the data" : "this data");

	while (type && type->element)
		type = type->element;
	if (type && type->file && type->role == DATA_PLAIN && data_system__has_source(type->file))
		paragraph__addf(p, " Its type is declared in %s, a system header.", type->file);
}

int c2c_fixes__plan(struct c2c_fixes *fixes, struct c2c_finding *finding)
{
	const struct c2c_collision *collision = finding->collision;
	struct plan plan = { fixes, finding, collision->lines->group->extent.size, 0 };
	const struct c2c_line *line = collision->lines;
	const struct c2c_item *worst[2] = { NULL, NULL };
	enum c2c_shape shape;
	u64 most = 0;

	if (!c2c_sharing__has_false(collision->sharing))
		return 0;

	shape = c2c_collision__shape(collision);
	for (int nr = 0; line && nr < MAX_LINES; line = line->next, nr++) {
		c2c_contest__for_each_item(&line->contest, a) {
			c2c_contest__for_each_item(&line->contest, b) {
				u64 pairs = a < b && min(a->part, b->part) >= 0 &&
					    a->part != b->part ?
					    c2c_contest__pairs(&line->contest, a, b) : 0;

				if (!pairs || part(&plan, a, b, shape) || pairs <= most)
					continue;

				most = pairs;
				worst[0] = a;
				worst[1] = b;
			}
		}
	}

	if (most >= (finding->nr_fixes ? C2C_MIN_EVIDENCE : 1))
		describe_unmended(finding, worst[0], worst[1]);
	return plan.err ?: finding->unmended.err;
}

void c2c_fixes__exit(struct c2c_fixes *fixes)
{
	id_pool__exit(&fixes->all, c2c_fix__release);
	c2c_sources__exit(&fixes->sources);
}
