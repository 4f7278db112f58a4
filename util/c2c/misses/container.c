// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "c2c/misses/container.h"
#include "data/source.h"
#include "data/typing.h"

#define PAIR	"std::pair<"
#define STRING	"std::__cxx11::basic_string<"

/*
 * A class of the library, and which of its template's arguments is that of the elements. Where
 * a map and a set share the class, the map's elements are pairs with a constant key.
 */
static const struct container {
	const char	*class;
	int		 argument;
	const char	*name;
	const char	*name_with_pairs;
} containers[] = {
	{ "_Hashtable<",		1, "std::unordered_set", "std::unordered_map" },
	{ "_Hashtable_base<",		1, "std::unordered_set", "std::unordered_map" },
	{ "_Hash_code_base<",		1, "std::unordered_set", "std::unordered_map" },
	{ "_Map_base<",			1, "std::unordered_set", "std::unordered_map" },
	{ "_Hash_node<",		0, "std::unordered_set", "std::unordered_map" },
	{ "_Node_iterator<",		0, "std::unordered_set", "std::unordered_map" },
	{ "_Node_const_iterator<",	0, "std::unordered_set", "std::unordered_map" },
	{ "_Rb_tree<",			1, "std::set",		 "std::map" },
	{ "_Rb_tree_node<",		0, "std::set",		 "std::map" },
	{ "_Rb_tree_iterator<",		0, "std::set",		 "std::map" },
	{ "_Rb_tree_const_iterator<",	0, "std::set",		 "std::map" },
	{ "_Rb_tree_increment",		-1, "std::map or std::set", NULL },
	{ "_Rb_tree_decrement",		-1, "std::map or std::set", NULL },
	{ "_List_base<",		0, "std::list",		 NULL },
	{ "_List_node<",		0, "std::list",		 NULL },
	{ "_List_iterator<",		0, "std::list",		 NULL },
	{ "_List_const_iterator<",	0, "std::list",		 NULL },
	{ "_Fwd_list_node<",		0, "std::forward_list",	 NULL },
	{ "_Fwd_list_iterator<",	0, "std::forward_list",	 NULL },
	{ "_Fwd_list_const_iterator<",	0, "std::forward_list",	 NULL },
	{ "hashbrown::",		-1, "HashMap or HashSet", NULL },
	{ "collections::btree::",	-1, "BTreeMap or BTreeSet", NULL },
	{ "collections::linked_list::",	-1, "LinkedList",	 NULL },
	{ "runtime.mapa",		-1, "map",		 NULL },
	{ "runtime.mapi",		-1, "map",		 NULL },
};

struct text {
	const char	*start;
	int		 len;
};

/* Of the arguments that start at @list. It is empty if there are fewer. */
static struct text argument(const char *list, int index)
{
	const char *start = list, *at;
	int depth = 0;

	for (at = list; *at && depth >= 0; at++) {
		depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
		if (depth >= 0 && (depth || *at != ','))
			continue;
		if (!index--)
			break;
		start = skip_spaces(at + 1);
	}

	while (at > start && at[-1] == ' ')
		at--;
	return (struct text) { start, index < 0 ? at - start : 0 };
}

/* gcc's types have "const int", and a demangled name has "int const". Fails if it has neither. */
static bool drop_const(struct text *type)
{
	int len = strlen("const ");

	if (type->len > len && strstarts(type->start, "const "))
		type->start += len;
	else if (type->len <= len || !strstarts(type->start + type->len - len, " const"))
		return false;
	type->len -= len;
	return true;
}

static struct text as_written(struct text type)
{
	return strstarts(type.start, STRING "char,") ?
	       (struct text) { "std::string", strlen("std::string") } : type;
}

static int spell(const struct container *container, const char *arguments, char **name)
{
	struct text type = argument(arguments, container->argument), key = { "", 0 }, value = key;
	int len;

	if (container->name_with_pairs && type.len && strstarts(type.start, PAIR)) {
		key = argument(type.start + strlen(PAIR), 0);
		value = as_written(argument(type.start + strlen(PAIR), 1));
	}

	type = as_written(type);
	if (drop_const(&key))
		len = asprintf(name, "%s<%.*s, %.*s>", container->name_with_pairs,
			       as_written(key).len, as_written(key).start, value.len, value.start);
	else if (container->argument >= 0)
		len = asprintf(name, "%s<%.*s>", container->name, type.len, type.start);
	else
		len = asprintf(name, "%s", container->name);

	*name = len < 0 ? NULL : *name;
	return len < 0 ? -ENOMEM : 0;
}

/* A class that is only an argument of another does not count, as in a vector of iterators. */
static int name_by(const char *text, char **name)
{
	for (size_t i = 0; text && i < ARRAY_SIZE(containers); i++) {
		const char *found = strstr(text, containers[i].class);

		if (found && !memchr(text + 1, '<', max(found, text + 1) - text - 1))
			return spell(&containers[i], found + strlen(containers[i].class), name);
	}
	return 0;
}

int c2c_container__name(const struct data_source *source, const struct data_typing *typing,
			char **name)
{
	int err = 0;

	*name = NULL;
	if (typing->type && !typing->type->is_user)
		err = name_by(typing->type->name, name);

	/* The user's own code may be inlined into a container's, as a comparison is. */
	for (size_t i = 0; !err && !*name && i < source->nr_frames; i++) {
		if (!source->frames[i].is_system)
			break;
		err = name_by(source->frames[i].function, name);
	}
	return err;
}
