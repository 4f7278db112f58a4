// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>

#include "c2c/advice/layout.h"
#include "c2c/edit/aliases.h"
#include "c2c/edit/declarator.h"

#define QUALIFIERS "* const volatile restrict _Atomic"
/* A local pointer's declaration is looked for among so many tokens before its use. */
#define MAX_FUNCTION 4096

bool c2c_aliases__mean(const struct c2c_aliases *aliases, const struct c2c_token *token,
		       enum c2c_meaning meaning)
{
	for (size_t i = 0; token->kind == C2C_TOKEN_WORD && i < aliases->nr; i++) {
		if (aliases->all[i].meaning == meaning &&
		    c2c_tokens__are_equal(&aliases->all[i].token, token))
			return true;
	}
	return false;
}

static void add_name(struct c2c_aliases *aliases, const struct c2c_token *token,
		     enum c2c_meaning meaning)
{
	if (token->kind != C2C_TOKEN_WORD || c2c_aliases__mean(aliases, token, meaning))
		return;
	if (aliases->nr == C2C_MAX_ALIASES)
		return c2c_fix__leave_out(aliases->fix,
					  "The struct is used in too many ways to find all its allocations.");

	aliases->all[aliases->nr].token = *token;
	aliases->all[aliases->nr++].meaning = meaning;
}

static void add_type_name(struct c2c_aliases *aliases, const char *name)
{
	struct c2c_token token = { name, strcspn(name ?: "", "<"), .kind = C2C_TOKEN_WORD };

	if (token.len)
		add_name(aliases, &token, C2C_MEANS_STRUCT);
}

/* For the names after a type, as in "a, *b;". Returns whether one of them holds the type itself. */
static bool add_declared(struct c2c_aliases *aliases, const struct c2c_token *type)
{
	bool is_typedef = c2c_token__is(c2c_declaration__start(type), "typedef"), holds = false;
	const struct c2c_token *token = c2c_token__next(type);

	if (type->parent && !c2c_token__is(type->parent, "{"))
		return false;

	for (;; token++) {
		int stars = 0;

		for (; c2c_token__is_any(token, QUALIFIERS); token++)
			stars += c2c_token__is(token, "*");
		if (token->kind != C2C_TOKEN_WORD ||
		    !c2c_token__is_any(token + 1, "; , [ = { __attribute__"))
			return holds;

		holds |= !stars && !is_typedef;
		if (is_typedef && stars < 2)
			add_name(aliases, token, stars ? C2C_MEANS_POINTER_TYPE : C2C_MEANS_STRUCT);
		else if (!stars)
			add_name(aliases, token, C2C_MEANS_INSTANCE);
		else if (stars == 1 && (!type->parent || c2c_body__keyword(type->parent)))
			add_name(aliases, token, C2C_MEANS_POINTER);

		while (c2c_token__opens(++token, '['))
			token = token->partner;
		if (!c2c_token__is(token, ","))
			return holds;
	}
}

/* A struct that holds an aligned one, or is derived from it, is aligned too. */
static void add_struct(struct c2c_aliases *aliases, const struct c2c_token *body)
{
	for (bool holds = true; holds && c2c_body__keyword(body); body = body->parent) {
		const struct c2c_token *tag = c2c_body__keyword(body);

		if (c2c_token__is(tag, "union"))
			c2c_fix__refuse(aliases->fix, aliases->source, tag,
					"it is in a union, whose other members may depend on its layout.");

		while (tag + 1 < body && !c2c_token__is_any(tag + 1, ": final"))
			tag++;
		if (!c2c_token__is_any(tag, "struct class union"))
			add_name(aliases, tag, C2C_MEANS_STRUCT);

		/* A struct with neither a tag nor a name is a member of the one around it. */
		holds = add_declared(aliases, body) ||
			(tag == c2c_body__keyword(body) && c2c_token__is(body->partner + 1, ";"));
	}
}

static const struct c2c_token *derived_body(const struct c2c_token *base)
{
	if (!c2c_token__is_any(base - 1, ": , :: public protected private virtual"))
		return NULL;

	while (base->kind && !c2c_token__is_any(base, "{ ; ( ) ="))
		base++;
	return c2c_body__keyword(base) ? base : NULL;
}

static bool redefines_malloc(const struct c2c_token *token)
{
	static const char * const names[] = { "define malloc", "define calloc", "define free" };

	for (size_t i = 0; token->kind == C2C_TOKEN_DIRECTIVE && i < ARRAY_SIZE(names); i++) {
		if (c2c_token__mentions(token, names[i]))
			return !c2c_token__mentions(token, "aligned_alloc");
	}
	return false;
}

static int learn(struct c2c_search *search, const struct c2c_source *source)
{
	struct c2c_aliases *aliases = container_of(search, struct c2c_aliases, search);

	aliases->source = source;
	c2c_source__for_each_token(source, token) {
		aliases->redefines_malloc |= redefines_malloc(token);
		if (!c2c_aliases__mean(aliases, token, C2C_MEANS_STRUCT))
			continue;

		if (c2c_token__is(token - 1, "=") && c2c_token__is(token - 3, "using"))
			add_name(aliases, token - 2, C2C_MEANS_STRUCT);
		else if (add_declared(aliases, token))
			add_struct(aliases, token->parent);
		else
			add_struct(aliases, derived_body(token));
	}
	return aliases->fix->err;
}

/* The name of an instance is often a letter or two, which any file has. */
static bool wants(struct c2c_search *search, const char *text)
{
	const struct c2c_aliases *aliases = container_of(search, struct c2c_aliases, search);
	size_t len = strlen(text);

	for (size_t i = 0; !c2c_fix__has_failed(aliases->fix) && i < aliases->nr; i++) {
		const struct c2c_token *name = &aliases->all[i].token;

		if (memmem(text, len, name->start, name->len) &&
		    (aliases->all[i].meaning != C2C_MEANS_INSTANCE || strstr(text, "sizeof")))
			return true;
	}
	return strstr(text, "define malloc");
}

void c2c_aliases__init(struct c2c_aliases *aliases, struct c2c_fix *fix,
		       const struct data_origin *origin, const struct c2c_token *body)
{
	size_t nr_known = 0;

	*aliases = (struct c2c_aliases) { { wants, learn }, fix, .source = fix->source };
	add_type_name(aliases, fix->layout->type->name);
	add_type_name(aliases, fix->layout->held_by);
	add_struct(aliases, body);

	/* A name that one file gives may lead to more in a file that has been read already. */
	while (nr_known < aliases->nr && !c2c_fix__has_failed(fix)) {
		nr_known = aliases->nr;
		if (c2c_sources__search(fix->sources, origin, &aliases->search))
			fix->err = -ENOMEM;
	}
}

bool c2c_aliases__is_pointer(const struct c2c_aliases *aliases, const struct c2c_token *name)
{
	bool is_member = c2c_token__is_any(name - 1, ". ->");

	for (const struct c2c_token *token = name;
	     !is_member && token->kind && name - token < MAX_FUNCTION; token--) {
		const struct c2c_token *type = token - 1;
		int stars = 0;

		if (!c2c_tokens__are_equal(token, name))
			continue;

		for (; c2c_token__is_any(type, QUALIFIERS); type--)
			stars += c2c_token__is(type, "*");
		if (type->kind == C2C_TOKEN_WORD &&
		    !c2c_token__is_any(type, "sizeof return do else"))
			return stars < 2 && c2c_aliases__mean(aliases, type, stars ?
							      C2C_MEANS_STRUCT :
							      C2C_MEANS_POINTER_TYPE);
	}
	return c2c_aliases__mean(aliases, name, C2C_MEANS_POINTER);
}

/* For "sizeof(struct conn)", "sizeof *conn", "sizeof(pool->conns[0])" and "sizeof(main_conn)". */
static enum c2c_meaning size_of(const struct c2c_aliases *aliases, const struct c2c_token *size)
{
	const struct c2c_token *last = size + 1 + c2c_token__opens(size + 1, '(');
	bool has_star = c2c_token__is(last, "*");

	last += has_star;
	while (last->kind == C2C_TOKEN_WORD &&
	       (last[1].kind == C2C_TOKEN_WORD || c2c_token__is_any(last + 1, ". -> ::")))
		last += last[1].kind == C2C_TOKEN_WORD ? 1 : 2;

	if ((has_star || c2c_token__is(last + 1, "[")) && c2c_aliases__is_pointer(aliases, last))
		return C2C_MEANS_POINTER;
	if (!has_star && !c2c_token__is(last + 1, "*") &&
	    c2c_aliases__mean(aliases, last, C2C_MEANS_STRUCT))
		return C2C_MEANS_STRUCT;
	return c2c_aliases__mean(aliases, last, C2C_MEANS_INSTANCE) ? C2C_MEANS_INSTANCE :
								      C2C_MEANS_NOTHING;
}

enum c2c_meaning c2c_aliases__find_size(const struct c2c_aliases *aliases,
					const struct c2c_token *arguments)
{
	for (const struct c2c_token *token = arguments; token < arguments->partner; token++) {
		if (c2c_token__is(token, "sizeof") && size_of(aliases, token))
			return size_of(aliases, token);
		if (c2c_token__is(token, "offsetof") && c2c_token__opens(token + 1, '(') &&
		    c2c_aliases__mean(aliases, c2c_token__item_end(token + 2) - 1,
				      C2C_MEANS_STRUCT))
			return C2C_MEANS_INSTANCE;
	}
	return C2C_MEANS_NOTHING;
}
