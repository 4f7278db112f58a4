// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "data/dwarf/owners.h"
#include "string2.h"

/*
 * A library's other pointers lead to nodes, tables and ends, which the source never indexes.
 * The first row that fits is taken. Only the standard allocator is sure to give a whole block.
 */
static const struct container {
	enum data_language	 language;
	const char		*type;
	const char		*pointers[3];
	enum data_hold		 hold;
} containers[] = {
	{ DATA_CXX, "vector<*, std::allocator<*", { "_M_start" }, DATA_HOLDS_BLOCK },
	{ DATA_CXX, "vector<*, std::__1::allocator<*", { "__begin_" }, DATA_HOLDS_BLOCK },
	{ DATA_CXX, "vector<*", { "_M_start", "__begin_" }, DATA_HOLDS_ELEMENTS },
	{ DATA_CXX, "unique_ptr<*default_delete<*", { "_M_head_impl", "__value_", "__ptr_" },
	  DATA_HOLDS_BLOCK },
	{ DATA_CXX, "shared_ptr<*", { "_M_ptr", "__ptr_" }, DATA_HOLDS_ELEMENTS },
	{ DATA_CXX, "span<*", { "_M_ptr", "__data_" }, DATA_HOLDS_ELEMENTS },
	{ DATA_RUST, "Vec<*", { "pointer" }, DATA_HOLDS_BLOCK },
	{ DATA_RUST, "alloc::boxed::Box<\\[*", { "data_ptr" }, DATA_HOLDS_BLOCK },
	{ DATA_RUST, "&*\\[*", { "data_ptr" }, DATA_HOLDS_ELEMENTS },
	{ DATA_RUST, "Arc<*", { "pointer" }, DATA_HOLDS_ONE },
	{ DATA_GO, "\\[]*", { "array" }, DATA_HOLDS_ELEMENTS },
};

/* Unoptimised C++ calls these, where other code loads the pointer. */
static const struct accessor {
	const char	*name;
	bool		 gives_first;
} accessors[] = {
	{ "operator[]", false }, { "at", false }, { "back", false }, { "front", true },
	{ "data", true }, { "get", true }, { "operator*", true }, { "operator->", true },
};

static const struct container *container_of_type(const struct data_type *type)
{
	for (size_t i = 0; !type->is_user && type->name && i < ARRAY_SIZE(containers); i++) {
		if (type->language == containers[i].language && type->nr_members &&
		    strglobmatch(type->name, containers[i].type))
			return &containers[i];
	}
	return NULL;
}

/* A member's own name may be hidden, so this asks DWARF. */
static bool leads_to_elements(const struct container *container, const struct data_step *step)
{
	const char *name;
	Dwarf_Die die;

	if (!step->member || !data_type__die(step->type, step->member->entry, &die))
		return false;

	name = dwarf_diename(&die) ?: "";
	for (size_t i = 0; i < ARRAY_SIZE(container->pointers) && container->pointers[i]; i++) {
		if (!strcmp(name, container->pointers[i]))
			return true;
	}
	return false;
}

/* The step of what the source would index: the outermost container there, or else the last. */
static const struct data_step *find_holder(const struct data_field *field)
{
	const struct data_step *step = field->steps, *last = step + field->nr_steps - 1;

	while (step < last && !container_of_type(step->type))
		step++;
	return step;
}

/* The compilers put these before the name of a captured variable. */
static const char *captured_name(const char *member)
{
	member += strstarts(member, "_ref__") ? 6 : strstarts(member, "__") ? 2 : 0;

	/* Such a name is reserved, so the closure is a library's. */
	return *member == '_' ? NULL : member;
}

/* The source's name for @holder, to be freed, or NULL if it is among a library's insides. */
static char *spell(const struct data_value *slot, struct data_typing *typing,
		   struct data_field *field, const struct data_step *holder)
{
	const struct data_step *user = data_field__user_step(field), *from = field->steps, *step;
	const char *base = slot->pointer.scope == DATA_BORROWED ? NULL : typing->variable;
	char *outer = NULL, *path, *name;
	bool is_scoped = false;

	for (step = holder; step > field->steps && !step[-1].type->is_closure;)
		step--;

	/* A struct on a stack goes by its type, as it does for the threads that it is lent to. */
	if (step > field->steps) {
		from = step;
		base = step[-1].member->name ? captured_name(step[-1].member->name) : NULL;
	} else if (user && user < holder && !(base && slot->pointer.scope == DATA_GLOBAL)) {
		from = user;
		base = user->type->name;
		is_scoped = user->type->language == DATA_CXX;
	} else if (typing->owner) {
		base = outer = data_typing__element_name(typing);
	}

	for (step = from; step < holder; step++) {
		if (step->member && step->member->name && !step->type->is_user)
			base = NULL;
	}

	field->path[holder->path_len] = '\0';
	path = field->path + from->path_len;
	if (typing->is_rough)
		data_path__drop_indexes(path);

	is_scoped &= *path == '.';
	if (!base || asprintf(&name, "%s%s%s", base, is_scoped ? "::" : "", path + is_scoped) < 0)
		name = NULL;
	free(outer);
	return name;
}

static bool own(struct data_owners *owners, const char *name, enum data_hold hold,
		const struct data_type *type, struct data_value *value)
{
	struct data_owner *owner;
	u32 id;

	if (!name || !type || type->is_user)
		return false;

	id = string_ids__getf(&owners->names, "%d %s", hold, name);
	owner = id ? u64_table__get_ptr(&owners->by_name, id) : NULL;
	if (!owner) {
		owner = id ? malloc(sizeof(*owner) + strlen(name) + 1) : NULL;
		if (!owner || u64_table__set_ptr(&owners->by_name, id, owner)) {
			free(owner);
			return false;
		}
		owner->hold = hold;
		strcpy(owner->name, name);
	}
	*value = (struct data_value) { .pointer = { .type = type, .owner = owner } };
	return true;
}

static bool is_reference(const struct data_type *pointer)
{
	Dwarf_Die die;

	data_type__die(pointer, NULL, &die);
	return dwarf_tag(&die) != DW_TAG_pointer_type ||
	       (pointer->language == DATA_RUST && strstarts(pointer->name ?: "", "&"));
}

/* Whether the pointer at @holder is one that the user declared, and no copy in a local. */
static bool is_declared(const struct data_value *slot, const struct data_field *field,
			const struct data_step *holder)
{
	const struct data_step *step = holder;

	while (step > field->steps && step[-1].type->element)
		step--;
	if (step > field->steps)
		return step[-1].type->is_user || step[-1].type->is_closure;
	return step < holder || slot->pointer.scope == DATA_GLOBAL || slot->pointer.owner;
}

bool data_owners__load(struct data_owners *owners, const struct data_value *slot,
		       struct data_value *value)
{
	const struct data_type *pointer, *type;
	const struct container *container;
	const struct data_step *holder;
	struct data_typing typing;
	struct data_field field;
	enum data_hold hold;
	char *name;
	bool found;

	if (!data_value__typing(slot, &typing))
		return false;

	pointer = data_type__scalar_at(typing.type, typing.offset);
	type = data_type__pointee(pointer);
	if (!type)
		return false;

	data_type__field(typing.type, typing.offset, &field);
	holder = find_holder(&field);
	container = container_of_type(holder->type);
	if (container ? field.nr_steps < 2 ||
			!leads_to_elements(container, &field.steps[field.nr_steps - 2]) :
			holder->type->shape != DATA_POINTER || !is_declared(slot, &field, holder))
		return false;

	hold = container ? container->hold :
	       is_reference(pointer) ? DATA_HOLDS_ONE : DATA_HOLDS_ELEMENTS;

	/* A Vec keeps a pointer to bytes, whatever its elements are. */
	if (hold == DATA_HOLDS_BLOCK && holder->type->language == DATA_RUST)
		type = data_type__argument(holder->type) ?: type;

	name = spell(slot, &typing, &field, holder);
	found = own(owners, name, hold, type, value);
	free(name);

	/* The user's struct needs no owner, but it may have members that are owners. */
	if (!found && container && type->is_user)
		*value = (struct data_value) { .pointer.type = type };
	return found || (container && type->is_user);
}

static const struct accessor *accessor_of(Dwarf_Die *function)
{
	const char *name = dwarf_diename(function);

	for (size_t i = 0; name && i < ARRAY_SIZE(accessors); i++) {
		if (!strcmp(name, accessors[i].name))
			return die_is_users(function) ? NULL : &accessors[i];
	}
	return NULL;
}

bool data_owners__is_accessor(Dwarf_Die *function)
{
	return accessor_of(function);
}

bool data_owners__call(struct data_owners *owners, const struct data_value *object,
		       Dwarf_Die *callee, struct data_value *value)
{
	const struct data_type *type = value->pointer.type, *element;
	const struct accessor *accessor = accessor_of(callee);
	const struct container *container;
	const struct data_step *holder;
	struct data_typing typing;
	struct data_field field;
	char *name;
	bool found;

	if (!accessor || !type || !data_value__typing(object, &typing))
		return false;

	data_type__field(typing.type, typing.offset, &field);
	holder = find_holder(&field);
	container = holder->offset ? NULL : container_of_type(holder->type);
	element = container ? data_type__argument(holder->type) : NULL;
	if (element && element->element && !element->size)
		element = element->element;

	/* What starts with a container has the same address, but its accessors give other types. */
	if (!element || !data_type__same(element, type))
		return false;

	name = spell(object, &typing, &field, holder);
	found = own(owners, name, container->hold, type, value);
	free(name);
	if (found && !accessor->gives_first)
		value->stride = type->size;
	return found;
}

bool data_owners__local(struct data_owners *owners, const char *variable,
			const struct data_type *type, struct data_value *value)
{
	return own(owners, variable, DATA_HOLDS_ELEMENTS, type, value);
}

void data_owners__exit(struct data_owners *owners)
{
	string_ids__exit(&owners->names);
	u64_table__free_values(&owners->by_name);
}
