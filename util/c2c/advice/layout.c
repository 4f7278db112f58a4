// SPDX-License-Identifier: GPL-2.0
/* Finds the struct that is at fault in each collision that has false sharing. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "c2c/advice/layout.h"
#include "c2c/advice/shape.h"
#include "c2c/sharing/contention.h"
#include "data/dwarf.h"

/* Each costs a little for every sample. */
#define MAX_LAYOUTS 16

static bool can_be_laid_out(const struct data_type *type)
{
	/* Go does not say whose a struct without a name is, but the user's source can. */
	bool is_user = type->is_user ||
		       (type->language == DATA_GO && strstarts(type->name ?: "", "struct { main."));

	return type->shape == DATA_STRUCT && is_user && !type->is_irregular && !type->is_closure &&
	       type->size && type->nr_members && type->nr_members <= C2C_MAX_MEMBERS &&
	       type->language != DATA_FORTRAN && type->size < INT_MAX;
}

/* Where the instance of @type that holds an item starts in the line, or INT64_MIN. */
static s64 instance_of(const struct c2c_item *item, const struct data_type *type)
{
	const struct c2c_access *access = c2c_item__access(item);
	s64 offset = access->typing.type ?
		     data_type__find(access->typing.type, access->typing.offset, type) : -1;

	return offset < 0 ? INT64_MIN : access->offset - offset;
}

static int member_of(const struct c2c_item *item, const struct data_type *type, s64 instance)
{
	struct data_field field;

	data_type__field(type, c2c_item__access(item)->offset - instance, &field);
	return field.steps[0].member ? field.steps[0].member - type->members : -1;
}

/* Whether two items of one member are in different elements, of an array that could be padded. */
static bool are_elements(const struct c2c_item *a, const struct c2c_item *b,
			 const struct data_type *type, s64 instance)
{
	int index = member_of(a, type, instance);
	const struct data_member *member = index < 0 ? NULL : &type->members[index];
	const struct data_type *element = member ? member->type->element : NULL;
	s64 start;

	if (!element || !element->size || element->element || element->is_user ||
	    type->language > DATA_CXX || member->size / element->size > C2C_FEW_ELEMENTS ||
	    index != member_of(b, type, instance))
		return false;

	start = instance + member->offset;
	return (c2c_item__access(a)->offset - start) / element->size !=
	       (c2c_item__access(b)->offset - start) / element->size;
}

/*
 * What lies outside of an instance, such as a count of references, leaves its lines once it is
 * aligned. A variable that does so is better aligned by itself.
 */
static bool is_neighbour(const struct c2c_item *item, const struct data_type *type, s64 instance)
{
	const struct c2c_access *access = c2c_item__access(item);

	return (access->offset < instance || access->offset >= instance + (s64)type->size) &&
	       access->data.object->kind != DATA_VARIABLE;
}

bool c2c_layout__parts(const struct c2c_layout *layout, const struct c2c_item *a,
		       const struct c2c_item *b)
{
	const struct data_type *type = layout->type;
	s64 of_a = instance_of(a, type), of_b = instance_of(b, type);
	bool has_own_lines = type->language != DATA_GO || layout->pads_end;
	int left, right;

	if (of_a == INT64_MIN)
		return of_b != INT64_MIN && c2c_layout__parts(layout, b, a);
	if (of_b == INT64_MIN)
		return layout->new_size && type->language != DATA_GO && is_neighbour(b, type, of_a);
	if (of_a != of_b)
		return has_own_lines && (layout->new_size || c2c_item__access(a)->data.object ==
							     c2c_item__access(b)->data.object);

	left = member_of(a, type, of_a);
	right = member_of(b, type, of_a);
	if (left < 0 || right < 0)
		return false;
	if (left == right)
		return layout->members[left].change == C2C_PAD_ELEMENTS &&
		       are_elements(a, b, type, of_a);
	return c2c_layout__are_apart(layout, &layout->members[left], &layout->members[right]);
}

/* How many samples it would help to lay @type out anew. */
static u64 worth_of(const struct c2c_contest *contest, const struct data_type *type,
		    bool *instances_collide)
{
	u64 samples = 0;

	c2c_contest__for_each_item(contest, item) {
		s64 instance = item->part < 0 ? INT64_MIN : instance_of(item, type);
		bool helps = false;

		c2c_contest__for_each_item(contest, other) {
			s64 of_other;

			if (instance == INT64_MIN || other->part < 0 || other->part == item->part)
				continue;

			of_other = instance_of(other, type);
			if (of_other == INT64_MIN && !is_neighbour(other, type, instance))
				continue;

			*instances_collide |= of_other != instance;
			helps |= of_other != instance ||
				 are_elements(item, other, type, instance) ||
				 member_of(item, type, instance) !=
				 member_of(other, type, instance);
		}
		samples += helps ? item->samples : 0;
	}
	return samples;
}

static bool has_struct(const struct data_typing *typing)
{
	struct data_field field = { .nr_steps = 0 };

	if (typing->type)
		data_type__field(typing->type, typing->offset, &field);
	while (field.nr_steps && !can_be_laid_out(field.steps[field.nr_steps - 1].type))
		field.nr_steps--;
	return field.nr_steps;
}

/* Of the structs around the busiest item, the innermost of those that would help most. */
static const struct data_type *culprit_of(const struct c2c_contest *contest,
					  bool *instances_collide)
{
	const struct data_type *best = NULL;
	const struct c2c_item *top = NULL;
	const struct data_typing *typing;
	struct data_field field;
	u64 most = 1;

	c2c_contest__for_each_item(contest, item) {
		if (item->part >= 0 && has_struct(&c2c_item__access(item)->typing) &&
		    (!top || item->samples > top->samples))
			top = item;
	}
	if (!top)
		return NULL;

	typing = &c2c_item__access(top)->typing;
	data_type__field(typing->type, typing->offset, &field);
	for (int i = 0; i < field.nr_steps; i++) {
		const struct data_type *type = field.steps[i].type;
		bool collide = false;
		u64 worth = 0;

		/* Where the index is not known, neither is the start of what holds the array. */
		if (typing->is_rough && type->element)
			best = NULL;
		if (can_be_laid_out(type))
			worth = worth_of(contest, type, &collide);
		if (worth >= (best ? most : 1)) {
			most = worth;
			best = type;
			*instances_collide = collide;
		}
	}
	return best;
}

static struct c2c_layout *findnew_layout(struct id_pool *layouts, const struct data_type *type)
{
	struct c2c_layout *layout;

	id_pool__for_each(layouts, layout) {
		if (data_type__same(layout->type, type))
			return layout;
	}

	layout = layouts->nr < MAX_LAYOUTS ? id_pool__new(layouts, sizeof(*layout)) : NULL;
	if (!layout)
		return NULL;

	layout->type = type;
	layout->has_guesses = true;
	layout->members = calloc(type->nr_members, sizeof(*layout->members));
	for (size_t i = 0; layout->members && i < type->nr_members; i++) {
		layout->members[layout->nr_members++] = (struct c2c_member) {
			.of = &type->members[i],
			.declaration = data_member__declaration(type, &type->members[i]) ?:
					       strdup("?"),
			.conflicts = calloc(type->nr_members, sizeof(bool)),
		};
	}
	return layout;
}

static void set_name(struct c2c_layout *layout, const struct data_typing *around)
{
	const char *own = layout->type->name;

	scnprintf(layout->name, sizeof(layout->name), "%s%s", own ? "" : "the struct in ",
		  own ?: around->variable ?: around->type->name ?: "this line");
}

static bool needs_allocator(struct data_object *object, u64 line_size)
{
	if (object->allocation)
		return object->allocation->by != MEM_BY_MMAP &&
		       object->allocation->alignment < line_size;
	return object->kind != DATA_FILE && !strstarts(data_object__name(object) ?: "", "[stack");
}

static void add_holder(struct c2c_layout *layout, const struct c2c_access *access, s64 instance)
{
	struct data_object *object = access->data.object;
	const struct data_type *outer = data_typing__main_type(&access->typing);

	if (!layout->name[0])
		set_name(layout, &access->typing);

	layout->is_misaligned |= instance % (s64)layout->line_size != 0;
	layout->on_heap |= !access->typing.variable;
	layout->needs_allocator |= !access->typing.variable && c2c_sample__copy(&access->first) &&
				   needs_allocator(object, layout->line_size);
	layout->needs_own_alignment |= !data_object__variable(object) ||
				       layout->type->language > DATA_CXX ||
				       (access->data.offset - access->offset + instance) %
				       layout->line_size;
	layout->is_shared |= !c2c_sample__copy(&access->first) &&
			     access->site->function->level != 'k';
	layout->in_kernel |= access->site->function->level == 'k';
	layout->allocated_in = layout->allocated_in ?: data_object__allocated_in(object);
	if (outer && outer->is_user && outer != layout->type)
		layout->held_by = outer->name;
}

static void add_line(struct c2c_layout *layout, const struct c2c_line *line)
{
	const struct c2c_group *group = line->group;

	layout->has_hitms |= group->tally.stats.tot_hitm || group->tally.stats.tot_peer;
	layout->has_guesses &= line->subject->has_guesses;
	layout->line_size = group->extent.size;

	c2c_contest__for_each_item(&line->contest, item) {
		s64 instance = item->part < 0 ? INT64_MIN : instance_of(item, layout->type);

		if (instance == INT64_MIN)
			continue;

		add_holder(layout, c2c_item__access(item), instance);
		c2c_contest__for_each_item(&line->contest, other) {
			if (other->part >= 0 && other->part != item->part &&
			    item->kind == C2C_ITEM_PRIVATE &&
			    instance_of(other, layout->type) == instance &&
			    are_elements(item, other, layout->type, instance))
				layout->members[member_of(item, layout->type, instance)].change =
					C2C_PAD_ELEMENTS;
		}
	}
}

static void add_collision(struct id_pool *layouts, struct c2c_collision *collision)
{
	enum c2c_shape shape = c2c_collision__shape(collision);
	const struct data_type *type;
	bool instances_collide = false;

	/* There it is the division of the work that must change, and not the element. */
	if (!c2c_sharing__has_false(collision->sharing) || shape == C2C_INTERLEAVED ||
	    shape == C2C_OWN_SLICES)
		return;

	type = culprit_of(&collision->lines->contest, &instances_collide);
	collision->layout = type ? findnew_layout(layouts, type) : NULL;
	if (!collision->layout || !collision->layout->members)
		return;

	collision->layout->instances_collide |= instances_collide;
	for (const struct c2c_line *line = collision->lines; line; line = line->next)
		add_line(collision->layout, line);
}

int c2c_layouts__find(struct id_pool *layouts, struct c2c_contention *contention)
{
	struct c2c_collision *collision;
	struct c2c_layout *layout;
	int err;

	id_pool__for_each(&contention->collisions, collision)
		add_collision(layouts, collision);

	id_pool__for_each(layouts, layout) {
		for (size_t i = 0; i < layout->type->nr_members; i++) {
			if (!layout->members || !layout->members[i].declaration ||
			    !layout->members[i].conflicts)
				return -ENOMEM;
		}
	}

	err = layouts->nr ? c2c_layouts__survey(layouts, contention) : 0;
	id_pool__for_each(layouts, layout)
		err = err ?: c2c_layout__arrange(layout);
	return err;
}

void c2c_layout__release(void *item)
{
	struct c2c_layout *layout = item;

	for (size_t i = 0; i < layout->nr_members; i++) {
		free(layout->members[i].declaration);
		free(layout->members[i].conflicts);
	}
	free(layout->members);
	free(layout->order);
	if (layout->other) {
		free(layout->other->members);
		free(layout->other->order);
	}
	free(layout->other);
}
