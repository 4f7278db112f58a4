// SPDX-License-Identifier: GPL-2.0
#include "data/dwarf/value.h"

/* No type is this large, and the product of two smaller numbers cannot overflow. */
#define LIMIT (1LL << 31)

static s64 gcd(s64 a, s64 b)
{
	return b ? gcd(b, a % b) : a < 0 ? -a : a;
}

static bool is_small(s64 number)
{
	return number > -LIMIT && number < LIMIT;
}

static bool is_tame(const struct data_value *value)
{
	return is_small(value->pointer.offset) && is_small(value->stride);
}

struct data_value data_value__add(struct data_value a, struct data_value b, s64 factor)
{
	struct data_value sum = b.pointer.type ? b : a;

	if (!is_tame(&a) || !is_tame(&b) || !is_small(factor) || (a.loop && b.loop) ||
	    (b.pointer.type && (a.pointer.type || factor != 1)))
		return data_value__unknown(0);

	/* Whatever the last turn left, this is a multiple of the factor. */
	if (b.loop && (factor != 1 || a.pointer.type))
		b = data_value__unknown(0);
	if (a.loop && b.pointer.type)
		a = data_value__unknown(0);

	sum.pointer.offset = a.pointer.offset + b.pointer.offset * factor;
	sum.loop = a.loop ?: b.loop;
	sum.is_stepped = (a.is_stepped || !a.stride) && (b.is_stepped || !b.stride);
	if (!a.stride || !b.stride || (a.term && a.term == b.term)) {
		sum.stride = a.stride + b.stride * factor;
		sum.term = a.stride ? a.term : b.term;
	} else {
		sum.stride = gcd(a.stride, b.stride * factor);
		sum.term = 0;
	}
	return sum;
}

struct data_value data_value__either(struct data_value a, struct data_value b)
{
	const struct data_type *type = a.pointer.type, *other = b.pointer.type;
	struct data_value both = a.loop ? b : a;
	s64 apart;

	if (!is_tame(&a) || !is_tame(&b) ||
	    (!a.loop && !b.loop && (type && other ? !data_type__same(type, other) : type != other)))
		return data_value__unknown(0);

	/* What a turn of a loop adds to the value is a step, and no difference of two values. */
	if (a.loop != b.loop)
		apart = a.loop && b.loop ? gcd(a.pointer.offset, b.pointer.offset) :
			a.loop ? a.pointer.offset : b.pointer.offset;
	else
		apart = a.pointer.offset - b.pointer.offset;

	/* Two members, of which nothing tells the one that is meant. */
	if (type && other && apart)
		return data_value__unknown(0);

	both.is_stepped = (a.is_stepped || a.loop || !a.stride) &&
			  (b.is_stepped || b.loop || !b.stride);
	if (!a.loop && !b.loop && a.pointer.variable != b.pointer.variable)
		both.pointer.variable = NULL;
	if (!a.loop && !b.loop && a.pointer.owner != b.pointer.owner)
		both.pointer.owner = NULL;
	if (!a.loop && !b.loop && a.pointer.via != b.pointer.via)
		both.pointer.via = NULL;
	both.stride = gcd(gcd(a.stride, b.stride), apart);
	if (!both.pointer.type && !a.loop && !b.loop && both.stride)
		both.pointer.offset %= both.stride;
	both.term = 0;
	return both;
}

static struct data_value better_typed(struct data_value a, struct data_value b)
{
	struct data_typing near, far;
	struct data_field field;

	if (!a.pointer.type || !b.pointer.type)
		return a.pointer.type ? a : b;
	if (!data_value__typing(&b, &far))
		return a;
	if (!data_value__typing(&a, &near))
		return b;

	/* Only the user's own struct says more than an owner does. */
	if (!near.owner != !far.owner && !data_typing__is_users(near.owner ? &far : &near))
		return near.owner ? a : b;

	/* A byte array that holds a struct, or a cast, is no outer type of it. */
	if (data_type__contains(far.type, far.offset, near.type, near.offset))
		return far.is_rough && near.type->is_user ? a : b;
	if (near.type->is_user || near.type->nr_members)
		return a;

	/* A scalar is then only a way to touch a struct of the user's, a lock or a count. */
	data_type__field(far.type, far.offset, &field);
	return far.type->is_user || field.role != DATA_PLAIN ? b : a;
}

struct data_value data_value__best(struct data_value a, struct data_value b)
{
	struct data_value best = better_typed(a, b);

	best.pointer.via = b.pointer.via ?: a.pointer.via;
	return best;
}

/* The source indexes an owner, so any number of whole elements may be added to it. */
static bool element_typing(const struct data_value *value, struct data_typing *typing)
{
	const struct data_pointer *pointer = &value->pointer;
	s64 size = pointer->type->size;

	if (!pointer->owner || pointer->owner->hold == DATA_HOLDS_ONE || value->stride % size ||
	    (!value->stride && pointer->offset < 0))
		return false;

	*typing = (struct data_typing) {
		.type		= pointer->type,
		.owner		= pointer->owner,
		.offset		= (pointer->offset % size + size) % size,
		.has_index	= !value->stride,
		.index		= value->stride ? 0 : pointer->offset / size,
	};
	return true;
}

bool data_value__typing(const struct data_value *value, struct data_typing *typing)
{
	const struct data_type *type = value->pointer.type;
	s64 offset = value->pointer.offset, stride = value->stride;
	struct data_field field;
	bool is_endless;

	if (!type || value->loop || !is_tame(value) || !type->size || !is_small(type->size))
		return false;
	if (element_typing(value, typing))
		return true;

	/* A pointer to bytes can point into anything, where a reference means that one byte. */
	if (type->size == 1 && (!value->pointer.owner || stride))
		return false;

	/*
	 * It goes through an array of the type, or a loop does, some elements at a time. Any
	 * other offset outside of the type may as well be in a struct around it, or in what
	 * follows a header.
	 */
	is_endless = data_type__is_endless(type);
	stride = gcd(stride, 0);
	if (stride && !(stride % (s64)type->size) && !value->pointer.variable && !is_endless &&
	    !value->pointer.owner && offset < stride &&
	    (value->is_stepped ? offset >= -stride : offset >= 0 && stride == (s64)type->size)) {
		offset = (offset % (s64)type->size + type->size) % type->size;
		stride = 0;
	}
	if (offset < 0 || (offset >= (s64)type->size && !is_endless))
		return false;

	*typing = (struct data_typing) { type, value->pointer.variable, .offset = offset };
	typing->owner = value->pointer.owner;
	typing->is_rough = stride;
	data_type__field(type, offset, &field);
	for (int i = 1; stride && i < field.nr_steps; i++) {
		if (field.steps[i - 1].type->element && is_small(field.steps[i].type->size) &&
		    !(stride % (s64)field.steps[i].type->size))
			return true;
	}
	return !stride;
}
