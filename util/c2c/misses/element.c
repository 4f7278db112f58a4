// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "c2c/misses/container.h"
#include "c2c/misses/element.h"
#include "c2c/naming.h"
#include "c2c/model.h"

static int bytes_cmp(const void *left, const void *right)
{
	const struct c2c_bytes *a = left, *b = right;

	return (a->offset > b->offset) - (a->offset < b->offset);
}

static u64 wrap(s64 offset, u64 size)
{
	return size ? (offset % (s64)size + size) % size : (u64)offset;
}

/* Code may test one byte of a field, but only the whole field can be moved. */
static void widen_to_field(struct c2c_bytes *bytes, const struct data_type *type)
{
	struct data_field field;

	data_type__field(type, bytes->offset, &field);
	if (field.size && bytes->offset + bytes->size <= field.start + field.size &&
	    field.start + field.size <= type->size)
		*bytes = (struct c2c_bytes) { field.start, field.size };
}

/* The leading access is at @start. Those that leave an element of @size bytes are in the next. */
static void find_used(struct c2c_element *element, const struct mem_loop *loop, u64 start, u64 size)
{
	struct c2c_bytes *used = element->used, *last = used;

	for (size_t i = 0; i < loop->nr_neighbours; i++) {
		u64 offset = wrap(start + loop->neighbours[i].distance, size);

		used[i] = (struct c2c_bytes) { offset, loop->neighbours[i].size };
		if (size)
			used[i].size = min(used[i].size, size - offset);
		if (element->type && size == element->type->size)
			widen_to_field(&used[i], element->type);
	}
	qsort(used, loop->nr_neighbours, sizeof(*used), bytes_cmp);

	for (size_t i = 1; i < loop->nr_neighbours; i++) {
		if (used[i].offset > last->offset + last->size)
			*++last = used[i];
		else
			last->size = max(last->size, used[i].offset + used[i].size - last->offset);
	}

	element->nr_used = last - used + 1;
	element->used_bytes = 0;
	for (size_t i = 0; i < element->nr_used; i++)
		element->used_bytes += used[i].size;
}

/* An unrolled loop uses the same bytes of several elements, so its turn repeats within itself. */
static u64 shortest_period(struct c2c_element *element, const struct mem_loop *loop, u64 start)
{
	u64 turn = mem_distance__bytes(loop->stride), all;

	find_used(element, loop, start, turn);
	all = element->used_bytes;
	for (size_t copies = loop->nr_neighbours; copies > 1; copies--) {
		if (turn % copies || turn / copies < loop->neighbours->size)
			continue;

		find_used(element, loop, start, turn / copies);
		if (element->used_bytes * copies == all)
			return turn / copies;
	}
	return turn;
}

/* Finds the struct that an element is, and returns the offset of the leading access in that. */
static u64 find_type(struct c2c_element *element, u64 period)
{
	const struct data_typing *typing = &element->typing;
	const struct data_step *step, *found = NULL;
	struct data_field field;

	if (!typing->type)
		return 0;

	data_type__field(typing->type, typing->offset, &field);
	for (step = field.steps; step < field.steps + field.nr_steps; step++) {
		/* An address that is rough may be in any element of the array that it is in. */
		if (step->type->element && (typing->is_rough || step->type->size == period))
			found = NULL;
		element->is_row |= step->type->element && step->type->size == period;

		if (!found && step->type->is_user && step->type->nr_members && step->type->size &&
		    (!period || !(period % step->type->size) || !(step->type->size % period)))
			found = step;
	}

	element->type = found ? found->type : NULL;
	return found ? found->offset : 0;
}

/* A vector has several elements, and its loop steps through them as a plain loop would. */
static u64 dense_stride(const struct c2c_element *element, u64 period)
{
	struct data_field field;

	if (element->used_bytes < period || !element->typing.type)
		return period;

	data_type__field(element->typing.type, element->typing.offset, &field);
	return element->type ? element->type->size : field.size ?: period;
}

static void find_bytes(struct c2c_element *element, const struct mem_loop *loop, u64 line_size)
{
	u64 start = 0, offset, period = 0, end = 0;

	for (size_t i = 0; i < loop->nr_neighbours; i++)
		start = max_t(s64, start, -loop->neighbours[i].distance);
	if (loop->stride)
		period = shortest_period(element, loop, start);

	offset = find_type(element, period);
	element->stride = period ? dense_stride(element, period) : 0;

	/* Two fields that lie half a struct apart only look like two elements. */
	if (element->type && element->type->size > period && loop->stride &&
	    !(mem_distance__bytes(loop->stride) % element->type->size))
		element->stride = element->type->size;

	element->size = element->type ? element->type->size : element->stride;
	find_used(element, loop, element->type ? offset : start, element->size);
	for (size_t i = 0; i < element->nr_used; i++) {
		const struct c2c_bytes *used = &element->used[i];

		end = max(end, used->offset);
		for (; end < used->offset + used->size; end += line_size)
			element->nr_lines++;
	}
}

static bool is_same_data(struct data_object *a, struct data_object *b)
{
	return a == b || (a->kind == b->kind &&
			  !strcmp(data_object__name(a) ?: "", data_object__name(b) ?: ""));
}

/* The same code may work on several arrays, and then none of them names the stream. */
static int find_object(struct c2c_element *element, const struct c2c_trail *trail,
		       struct c2c_model *model)
{
	struct data_ref refs[C2C_TRAIL_EXAMPLES];
	const struct mem_sample *sample;
	size_t most = 0, best = 0;

	for (size_t i = 0; i < trail->nr_examples; i++) {
		size_t nr = 0;

		if (c2c_groups__data(&model->grouping, &trail->examples[i], &refs[i]))
			return -ENOMEM;

		for (size_t j = 0; j <= i; j++)
			nr += is_same_data(refs[i].object, refs[j].object);
		best = nr > most ? i : best;
		most = max(most, nr);
	}

	sample = &trail->examples[best];
	if (!data_ref__typing(&refs[best], &element->typing))
		data_ref__guess_typing(&refs[best], mem_sample__get(sample, MEM_ADDR),
				       mem_sample__site(sample), mem_sample__task(sample),
				       &element->typing);

	element->via = data_hints__via(&model->grouping.names->hints, mem_sample__site(sample),
				       mem_sample__task(sample));
	if (4 * most >= 3 * trail->nr_examples)
		element->object = refs[best].object;
	else if (refs[best].object->kind == DATA_VARIABLE)
		element->typing.variable = NULL;
	return 0;
}

/* The addresses of an anonymous mapping tell the user nothing, and differ in each run. */
static char *name_of(struct c2c_element *element, const char *code)
{
	const struct data_typing *typing = &element->typing;
	const char *type = element->type ? element->type->name :
			   data_typing__is_users(typing) ? data_typing__type_name(typing) : NULL;
	struct data_object *object = element->object;
	char *name;

	if (object && object->kind >= DATA_ANONYMOUS)
		object = NULL;

	element->what = object && object->kind == DATA_VARIABLE ? data_object__name(object) :
			typing->owner ? typing->owner->name : typing->variable ?: type;
	if (element->what || !element->via)
		return c2c_data_name(object, typing, type, code);

	element->what = element->via;
	if (object && object->kind <= DATA_FILE)
		code = data_object__name(object);
	return asprintf(&name, "%s[] in %s", element->via, code ?: C2C_UNNAMED) < 0 ? NULL : name;
}

int c2c_element__init(struct c2c_element *element, const struct c2c_stream *stream,
		      struct c2c_model *model)
{
	const struct data_source *source = c2c_model__source(model, stream->site);

	*element = (struct c2c_element) { .name = NULL };
	if (!source || find_object(element, &stream->trail, model) ||
	    c2c_container__name(source, &element->typing, &element->name))
		return -ENOMEM;

	find_bytes(element, &stream->loop, model->rec->topology.line_size);
	element->is_container = element->name;
	element->what = element->name;
	element->name = element->name ?:
			name_of(element,
				source->shown->function ?: c2c_function_name(stream->site));
	return element->name ? 0 : -ENOMEM;
}

bool c2c_element__uses(const struct c2c_element *element, u64 offset, u64 size)
{
	for (size_t i = 0; i < element->nr_used; i++) {
		const struct c2c_bytes *used = &element->used[i];

		if (offset < used->offset + used->size &&
		    used->offset - min(used->offset, offset) < size)
			return true;
	}
	return false;
}
