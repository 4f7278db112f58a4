// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "data/typing.h"

/* malloc() gives no more, whatever a type asks for, and only this much on some systems. */
#define SURE_ALIGNMENT	8
/* new[] puts no more than this before the first element. */
#define MAX_PREFIX	16

bool data_typing__fits(const struct data_typing *typing, u64 addr, unsigned int width)
{
	const struct data_type *type = typing->type;
	struct data_field field;
	u64 into;

	if (addr && !typing->is_rough &&
	    (addr - typing->offset) % min_t(u64, type->alignment, SURE_ALIGNMENT))
		return false;

	data_type__field(type, typing->offset, &field);
	into = typing->offset - field.start;
	if (!field.size || into >= field.size)
		return false;

	/* A wider access starts on a field, and is a copy or a vector of several. */
	return into + width <= field.size ||
	       (!into && (typing->offset + width <= type->size || !type->nr_members ||
			  data_type__is_endless(type)));
}

static bool is_control_block(const struct data_typing *typing, const struct data_field *field)
{
	return field->role == DATA_REFCOUNT && typing->type->language == DATA_CXX &&
	       !typing->variable && !typing->owner && !data_typing__is_users(typing);
}

void data_typing__unwrap(struct data_typing *typing)
{
	const struct data_step *step;
	struct data_field field;

	if (typing->variable || typing->is_rough)
		return;

	data_type__field(typing->type, typing->offset, &field);
	step = data_field__user_step(&field);

	/* A control block has its payload as bytes, so only its counts may lay claim to any. */
	if (!step && is_control_block(typing, &field))
		step = &field.steps[field.nr_steps - 1];
	if (step) {
		typing->type = step->type;
		typing->offset = step->offset;
	}
}

bool data_typing__place(struct data_typing *typing, u64 offset, u64 size)
{
	const struct data_type *type = typing->type;
	u64 start = offset - typing->offset;
	struct data_field rough, exact;

	if (typing->is_rough && (size == type->size || data_type__is_endless(type))) {
		data_type__field(type, typing->offset, &rough);
		data_type__field(type, offset, &exact);
		data_path__drop_indexes(rough.path);
		data_path__drop_indexes(exact.path);
		if (strcmp(rough.path, exact.path))
			return false;

		typing->offset = offset;
		typing->is_rough = false;
		return true;
	}

	if (typing->is_rough || !type->size)
		return type->size <= size;
	if (offset < typing->offset || start + type->size > size)
		return false;

	typing->index = start / type->size;
	typing->has_index = size / type->size > 1 && size % type->size <= MAX_PREFIX &&
			    size % type->size == start % type->size && !data_type__is_endless(type);
	return true;
}

const struct data_type *data_typing__main_type(const struct data_typing *typing)
{
	const struct data_type *type = typing->type;
	const struct data_step *step;
	struct data_field field;

	if (!type)
		return NULL;

	data_type__field(type, typing->offset, &field);
	step = data_field__user_step(&field);
	while (type->element)
		type = type->element;
	return step ? step->type : type;
}

const char *data_typing__type_name(const struct data_typing *typing)
{
	const struct data_type *type = data_typing__main_type(typing);

	return type ? type->name : NULL;
}

bool data_typing__is_users(const struct data_typing *typing)
{
	const struct data_type *type = data_typing__main_type(typing);

	return type && type->is_user;
}

char *data_typing__element_name(const struct data_typing *typing)
{
	const struct data_owner *owner = typing->owner;
	const char *base = owner ? owner->name : typing->variable ?: typing->type->name;
	char index[32] = "", *name;

	if (!base || !(owner || typing->variable || typing->has_index || typing->type->nr_members))
		return NULL;

	if (typing->has_index)
		scnprintf(index, sizeof(index), "[%" PRIu64 "]", (u64)typing->index);
	else if (owner && owner->hold != DATA_HOLDS_ONE)
		strcpy(index, "[]");
	return asprintf(&name, "%s%s", base, index) < 0 ? NULL : name;
}

char *data_typing__name(const struct data_typing *typing)
{
	char *element, padding[32] = "", *name, *insides;
	struct data_field field;

	data_type__field(typing->type, typing->offset, &field);

	/* Its type depends on the library and on what is known of the block, and says no more. */
	if (is_control_block(typing, &field))
		return strdup("shared_ptr.control_block");

	element = data_typing__element_name(typing);
	if (!element)
		return NULL;

	if (typing->is_rough)
		data_path__drop_indexes(field.path);
	if (field.padding)
		scnprintf(padding, sizeof(padding), "+0x%" PRIx64, field.padding);

	/* The source never spells out the members of libstdc++. */
	insides = typing->owner ? strstr(field.path, "._M_") : NULL;
	if (insides)
		*insides = '\0';

	if (asprintf(&name, "%s%s%s", element, field.path, padding) < 0)
		name = NULL;
	free(element);
	return name;
}
