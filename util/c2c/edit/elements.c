// SPDX-License-Identifier: GPL-2.0
/*
 * Gives each element of an array such as "long counts[4]" a line. An element cannot be aligned to
 * more than its size, so it goes into a struct, and each counts[i] becomes counts[i].value. That
 * is safe only if all uses are in sight, and none takes the elements to be side by side.
 */
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>

#include "c2c/advice/layout.h"
#include "c2c/edit/declarator.h"
#include "string2.h"

/* These use the one object whose address they are given, or pass it to a thread as its own. */
static const char * const takes_one[] = {
	"atomic_*", "__atomic_*", "__sync_*", "pthread_*", "sem_*", "thrd_create", "mtx_*",
};

static bool is_given_to_one(const struct c2c_token *ampersand)
{
	const struct c2c_token *call = ampersand->parent;
	char name[64];

	if (!call || !c2c_token__is(call, "("))
		return false;

	scnprintf(name, sizeof(name), "%.*s", (int)call[-1].len, call[-1].start);
	for (size_t i = 0; i < ARRAY_SIZE(takes_one); i++) {
		if (strglobmatch(name, takes_one[i]))
			return !c2c_token__is_any(c2c_token__item_end(ampersand) - 2, "+ -");
	}
	return false;
}

/* The & before "table[i].counts" or "(counts", or NULL. */
static const struct c2c_token *address_taken(const struct c2c_token *token)
{
	while (c2c_token__is_any(token - 1, ". -> :: (")) {
		if (c2c_token__is(--token, "(") && token[-1].kind == C2C_TOKEN_WORD)
			return NULL;
		if (c2c_token__is(token, "("))
			continue;

		do
			token = c2c_token__previous(token);
		while (token->partner && token->partner > token &&
		       (token[-1].kind == C2C_TOKEN_WORD || c2c_token__is_any(token - 1, "] )")));
	}

	/* After a value it is a bitwise and, but after a bracket that may be a cast it is not. */
	token--;
	return c2c_token__is(token, "&") && token[-1].kind != C2C_TOKEN_NUMBER &&
	       (token[-1].kind != C2C_TOKEN_WORD || c2c_token__is(token - 1, "return")) ? token :
	       NULL;
}

/* A macro may take the address of its argument. */
static bool is_passed_on(const struct c2c_token *name)
{
	const struct c2c_token *call = name->parent && c2c_token__is(name->parent, "(") ?
				       name->parent - 1 : NULL;

	return call && c2c_token__is_any(name[1].partner + 1, ", )") &&
	       c2c_token__is_any(name - 1, "( , . ->") &&
	       (c2c_token__is_any(call, "addressof __builtin_addressof") ||
		(c2c_token__is_capitals(call) && !c2c_token__has(call, "_ONCE")));
}

static bool is_declared(const struct c2c_token *name)
{
	return name[-1].kind == C2C_TOKEN_WORD ?
	       !c2c_token__is_any(name - 1, "return else do sizeof case") :
	       c2c_token__is(name - 1, "}") && c2c_body__keyword(name[-1].partner);
}

static void mend_use(const struct c2c_declarator *declarator, struct c2c_fix *fix,
		     const struct c2c_token *name, const struct data_type *element)
{
	const struct c2c_source *source = declarator->source;
	const struct c2c_token *ampersand = address_taken(name);

	/* Another branch of an #if may declare the same member in another way. */
	if (is_declared(name) && name->parent && name->parent == declarator->name->parent)
		return;

	if (is_declared(name))
		c2c_fix__refuse(fix, source, name, "something else has the same name.");
	else if (!c2c_token__opens(name + 1, '['))
		c2c_fix__refuse(fix, source, name,
				"the array is used as a whole, and that code may need its elements to be side by side.");
	else if (ampersand ? !is_given_to_one(ampersand) : is_passed_on(name))
		c2c_fix__refuse(fix, source, name,
				"the address of an element is taken, and may be used to reach the others.");
	else if (element->nr_members || !c2c_token__is(name[1].partner + 1, "."))
		c2c_fix__insert(fix, source, c2c_token__end(name[1].partner), ".value");

	if (ampersand && ampersand->parent && c2c_token__has(ampersand->parent - 1, "create"))
		c2c_fix__check(fix,
			       "A thread must reach no other element through the address of its own.");
}

struct hunt {
	struct c2c_search		 search;
	const struct c2c_declarator	*declarator;
	struct c2c_fix			*fix;
};

static bool wants(struct c2c_search *search, const char *text)
{
	return strstr(text, container_of(search, struct hunt, search)->declarator->origin->name);
}

/* A macro of any file may use the array, and a header may have a member of the same name. */
static int visit(struct c2c_search *search, const struct c2c_source *source)
{
	struct hunt *hunt = container_of(search, struct hunt, search);
	const struct c2c_declarator *declarator = hunt->declarator;

	c2c_source__for_each_token(source, token) {
		if (token->kind == C2C_TOKEN_DIRECTIVE &&
		    c2c_token__mentions(token, declarator->origin->name))
			c2c_fix__refuse(hunt->fix, source, token, "a macro uses the array.");
		else if (c2c_source__is_header(source) &&
			 c2c_tokens__are_equal(token, declarator->name))
			c2c_fix__refuse(hunt->fix, source, token, "a header has the same name.");
	}
	return 0;
}

/* The initialiser of a struct that holds the array would need more braces. */
static void refuse_initialisers(struct c2c_fix *fix, const struct c2c_source *source)
{
	c2c_source__for_each_token(source, token) {
		const struct c2c_token *first;

		if (!c2c_token__is(token, "=") || !c2c_token__opens(token + 1, '{') ||
		    token[1].partner <= token + 3)
			continue;

		for (first = c2c_declaration__start(token); first < token; first =
		     c2c_token__next(first)) {
			if (first == fix->first || c2c_token__is(first, fix->layout->name))
				c2c_fix__refuse(fix, source, token,
						"an initialiser of the struct would have to change too.");
		}
	}
}

/* Any other initialiser would need more braces. */
static bool is_zeroed(const struct c2c_declarator *declarator)
{
	const struct c2c_token *value = declarator->end + c2c_token__is(declarator->end, "=");

	return c2c_token__is(value, ";") ||
	       (c2c_token__opens(value, '{') &&
		(value->partner == value + 1 ||
		 (value->partner == value + 2 && c2c_token__is(value + 1, "0") &&
		  declarator->origin->language == DATA_C)));
}

void c2c_declarator__pad_elements(const struct c2c_declarator *declarator, struct c2c_fix *fix,
				  const struct data_type *array, bool is_member)
{
	const struct c2c_token *name = declarator->name, *type = declarator->first;
	const struct c2c_source *source = declarator->source;
	bool is_modern = c2c_origin__is_modern(declarator->origin);
	struct hunt hunt = { { wants, visit }, declarator, fix };

	if ((declarator->origin->is_exported && !declarator->origin->is_only_unit) ||
	    c2c_source__is_header(source))
		return c2c_fix__refuse(fix, source, name,
				       "other files may use the array, and each use would have to change.");
	if (!declarator->is_plain || !is_modern || !c2c_token__opens(name + 1, '[') ||
	    name[1].partner + 1 != declarator->end || !is_zeroed(declarator))
		return c2c_fix__refuse(fix, source, name,
				       "the array has an initialiser, or a declaration that cannot be rewritten safely.");

	for (const struct c2c_token *token = type; token < name; token++)
		type = c2c_token__is_any(token, C2C_STORAGE_CLASSES) ? token + 1 : type;
	c2c_fix__insert(fix, source, type->start, "struct { alignas(%u) ", fix->line_size);
	c2c_fix__insert(fix, source, name->start, "value; } ");
	if (declarator->origin->language == DATA_C)
		c2c_fix__include(fix, source, name, "stdalign.h");

	if (c2c_sources__search(fix->sources, declarator->origin, &hunt.search))
		fix->err = -ENOMEM;
	if (is_member)
		refuse_initialisers(fix, source);
	if (declarator->origin->is_exported)
		c2c_fix__check(fix,
			       "The array is not static. No library, and no file that is built without -g, may use it.");

	c2c_source__for_each_token(source, token) {
		if (token != name && c2c_tokens__are_equal(token, name) &&
		    (is_member || !c2c_token__is_any(token - 1, ". ->")))
			mend_use(declarator, fix, token, array->element);
	}
}
