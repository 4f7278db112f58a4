// SPDX-License-Identifier: GPL-2.0
/*
 * Makes the changes of a layout in Rust. No attribute aligns a field, and the compiler orders them
 * as it likes, so a field gets lines of its own by a wrapper. That derefs to the old type, which
 * leaves the uses as they are, and only each literal of the struct has to change.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "c2c/advice/layout.h"
#include "c2c/edit/fix.h"

#define WRAPPER		"CacheAligned"
#define DERIVABLE	"Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd"

/* DWARF does not say where a type is declared, so it is known by its name and its fields. */
struct hunt {
	struct c2c_search	 search;
	struct c2c_fix		*fix;
	char			 name[128];
	const struct c2c_token	*keyword;
	const struct c2c_token	*body;
	int			 nr_found;
};

/* A comma between angle brackets does not end a type, and outside of one it may be a comparison. */
static const struct c2c_token *item_end(const struct c2c_token *token, bool is_type)
{
	const struct c2c_token *close = token->parent ? token->parent->partner : NULL;
	int depth = 0;

	for (; token->kind && token != close && (depth || !c2c_token__is(token, ","));
	     token = c2c_token__next(token)) {
		depth += c2c_token__is(token, "<") &&
			 (is_type || depth || c2c_token__is(token - 1, "::"));
		depth -= depth && c2c_token__is(token, ">");
	}
	return token;
}

static const struct c2c_token *after_attributes(const struct c2c_token *token)
{
	while (c2c_token__is(token, "#"))
		token = c2c_token__next(token + 1);
	if (!c2c_token__is(token, "pub"))
		return token;
	return c2c_token__is(token + 1, "(") &&
	       c2c_token__is_any(token + 2, "crate super self in") ?
	       c2c_token__next(token + 1) : token + 1;
}

#define for_each_item(open, item, is_type) \
	for (const struct c2c_token *item = after_attributes((open) + 1); item < (open)->partner; \
	     item = after_attributes(item_end(item, is_type) + 1))

/* The member that an item of a declaration or a literal is for, or NULL. */
static const struct c2c_member *member_of(const struct c2c_layout *layout,
					  const struct c2c_token *item, size_t index)
{
	if (c2c_token__is(item->parent, "("))
		return index < layout->nr_members ? &layout->members[index] : NULL;

	c2c_layout__for_each_member(layout, member) {
		if (member->of->name && c2c_token__is(item, member->of->name) &&
		    c2c_token__is_any(item + 1, ": , }"))
			return member;
	}
	return NULL;
}

static bool has_members(const struct c2c_layout *layout, const struct c2c_token *open, bool is_type)
{
	size_t nr = 0;

	for_each_item(open, item, is_type) {
		if (c2c_token__is(item, ".."))
			return !is_type;
		if (!member_of(layout, item, nr++))
			return false;
	}
	return nr == layout->nr_members;
}

static int find_declaration(struct c2c_search *search, const struct c2c_source *source)
{
	struct hunt *hunt = container_of(search, struct hunt, search);

	c2c_source__for_each_token(source, token) {
		const struct c2c_token *body = token + 2;

		if (!c2c_token__is(token, "struct") || !c2c_token__is(token + 1, hunt->name))
			continue;

		/* The bounds of its parameters may have brackets of their own. */
		for (int depth = 0; body->kind && !c2c_token__is(body, ";") &&
		     (depth || !body->partner); body = c2c_token__next(body))
			depth += c2c_token__is(body, "<") - c2c_token__is(body, ">");
		if (body->partner && has_members(hunt->fix->layout, body, true)) {
			hunt->nr_found++;
			hunt->keyword = token;
			hunt->body = body;
			hunt->fix->source = source;
		}
	}
	return 0;
}

static bool wants(struct c2c_search *search, const char *text)
{
	return strstr(text, container_of(search, struct hunt, search)->name);
}

/* Whether "Self" at @token means the struct, as it does in a block that implements that. */
static bool is_self(const struct hunt *hunt, const struct c2c_token *token)
{
	for (const struct c2c_token *block = token->parent; block; block = block->parent) {
		bool is_named = false;

		for (token = block - 1; token->kind && !c2c_token__is_any(token, "; { } fn");
		     token--) {
			is_named |= c2c_token__is(token, hunt->name);
			if (c2c_token__is_any(token, "impl for") &&
			    (is_named || c2c_token__is(token, "impl")))
				return is_named;
		}
	}
	return false;
}

static void wrap(struct c2c_fix *fix, const struct c2c_token *open, bool is_type)
{
	size_t index = 0;

	for_each_item(open, item, is_type) {
		const struct c2c_member *member = member_of(fix->layout, item, index++);
		const struct c2c_token *end = item_end(item, is_type), *value = item;

		if (!member || !member->change)
			continue;

		if (c2c_token__is(open, "{") && end == item + 1) {
			c2c_fix__insert(fix, fix->source, c2c_token__end(item),
					": " WRAPPER "(%.*s)",
					(int)item->len, item->start);
			continue;
		}

		value += 2 * c2c_token__is(open, "{");
		c2c_fix__insert(fix, fix->source, value->start,
				is_type ? WRAPPER "<" : WRAPPER "(");
		c2c_fix__insert(fix, fix->source, c2c_token__end(end - 1), is_type ? ">" : ")");
	}
}

static bool names_wrapped_field(const struct hunt *hunt, const struct c2c_token *token)
{
	const struct c2c_layout *layout = hunt->fix->layout;

	c2c_layout__for_each_member(layout, member) {
		if (member->change && c2c_token__is(token - 1, ".") &&
		    (c2c_token__is(hunt->body, "(") ?
		     token->kind == C2C_TOKEN_NUMBER &&
		     atoi(token->start) == member - layout->members :
		     c2c_token__is(token, member->of->name ?: "") &&
		     !c2c_token__is(token + 1, "(")))
			return true;
	}
	return false;
}

/* Only a method, a field, an index and a plain borrow reach through the wrapper by themselves. */
static bool derefs(const struct c2c_token *field)
{
	const struct c2c_token *token = field;

	if (c2c_token__is_any(field + 1, ". ["))
		return !c2c_token__has(field + 2, "into_") && !c2c_token__is(field + 2, "clone");

	while (c2c_token__is_any(token - 1, ". ::") || c2c_token__is_any(token, "( ["))
		token = c2c_token__previous(token - c2c_token__is_any(token - 1, ". ::"));
	token -= 1 + c2c_token__is(token - 1, "mut");
	return c2c_token__is(token, "&") && !c2c_token__is_any(token - 1, "in match == !=") &&
	       c2c_token__is_any(field + 1, ", ) ; ] }");
}

/* Whether the wrapper, which is beside the struct, has its name at @token too. */
static bool sees_wrapper(const struct hunt *hunt, const struct c2c_token *token)
{
	for (const struct c2c_token *block = token->parent; block != hunt->keyword->parent;
	     block = block->parent) {
		bool imports_all = false;

		if (!block)
			return false;
		if (!c2c_token__is(block - 2, "mod") || !block->partner)
			continue;

		c2c_token__for_each_within(block, item)
			imports_all |= c2c_token__is(item, "super") && c2c_token__is(item + 2, "*");
		if (!imports_all)
			return false;
	}
	return true;
}

static bool wants_uses(struct c2c_search *search, const char *text)
{
	c2c_layout__for_each_member(container_of(search, struct hunt, search)->fix->layout,
				    member) {
		if (member->change && member->of->name && strstr(text, member->of->name))
			return true;
	}
	return wants(search, text);
}

static bool has_wrapper(const struct c2c_source *source, const struct c2c_token *scope)
{
	c2c_source__for_each_token(source, token) {
		if (c2c_token__is(token, "struct") && c2c_token__is(token + 1, WRAPPER) &&
		    token->parent == scope)
			return true;
	}
	return false;
}

static int mend_uses(struct c2c_search *search, const struct c2c_source *source)
{
	struct hunt *hunt = container_of(search, struct hunt, search);
	struct c2c_fix *fix = hunt->fix;

	c2c_source__for_each_token(source, token) {
		const struct c2c_token *open = token + 1;

		if (names_wrapped_field(hunt, token) && !derefs(token))
			c2c_fix__refuse(fix, source, token,
					"the field may be moved, compared or assigned, which a wrapper would not allow.");
		if (!c2c_token__is(token, hunt->name) &&
		    !(c2c_token__is(token, "Self") && is_self(hunt, token)))
			continue;

		if (c2c_token__is(open, "::") && c2c_token__is(open + 1, "<")) {
			while (open->kind && !open->partner)
				open++;
		}
		if (open == hunt->body || !c2c_token__opens(open, *hunt->body->start) ||
		    !has_members(fix->layout, open, false))
			continue;

		if (c2c_token__is_any(open->partner + 1, "= => : | in if"))
			c2c_fix__refuse(fix, source, token,
					"a pattern takes the struct apart, and would get the wrapper.");
		else if (source != fix->source || !sees_wrapper(hunt, token))
			c2c_fix__refuse(fix, source, token, "another module makes the struct.");
		else
			wrap(fix, open, false);
	}
	return fix->err;
}

static void add_wrapper(struct c2c_fix *fix)
{
	struct c2c_splice *splice;

	splice = c2c_fix__insert(fix, fix->source, c2c_token__end(fix->last),
		"\n\n/// Gives a value cache lines of its own.\n"
		"#[derive(Clone, Copy, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]\n"
		"#[repr(align(%u))]\npub struct " WRAPPER "<T>(pub T);\n\n"
		"impl<T> ::std::ops::Deref for " WRAPPER "<T> {\n    type Target = T;\n\n"
		"    fn deref(&self) -> &T {\n        &self.0\n    }\n}\n\n"
		"impl<T> ::std::ops::DerefMut for " WRAPPER "<T> {\n"
		"    fn deref_mut(&mut self) -> &mut T {\n        &mut self.0\n    }\n}\n\n"
		"impl<T: ::std::fmt::Debug> ::std::fmt::Debug for " WRAPPER "<T> {\n"
		"    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {\n"
		"        self.0.fmt(f)\n    }\n}",
		fix->line_size);
	if (splice)
		splice->scope = fix->last->parent ?: fix->source->tokens;
}

static void check_attributes(struct c2c_fix *fix, const struct c2c_token *start)
{
	for (const struct c2c_token *token = fix->first; token < start; token++) {
		const struct c2c_token *list = token->parent;

		if (c2c_token__is_any(token, "packed transparent"))
			c2c_fix__refuse(fix, fix->source, token,
					"the struct's representation allows no alignment.");
		if (fix->layout->nr_changes && token->kind == C2C_TOKEN_WORD && list &&
		    c2c_token__is(list - 1, "derive") && !c2c_token__is_any(token, DERIVABLE))
			c2c_fix__refuse(fix, fix->source, token,
					"the struct derives a trait that a wrapper of its fields would lack.");
		if (c2c_token__is(token, "C") && list && c2c_token__is(list - 1, "repr"))
			c2c_fix__check(fix,
				       "It is #[repr(C)], so any C code that shares it must change too.");
	}
}

void c2c_fix__lay_out_rust(struct c2c_fix *fix, const struct data_origin *origin)
{
	struct hunt hunt = { { wants, find_declaration }, fix, .nr_found = 0 };
	const char *name = fix->layout->type->name ?: "";
	const struct c2c_token *start;

	scnprintf(hunt.name, sizeof(hunt.name), "%.*s", (int)strcspn(name, "<"), name);
	if (c2c_sources__search(fix->sources, origin, &hunt.search))
		fix->err = -ENOMEM;
	if (hunt.nr_found != 1)
		c2c_fix__lack_declaration(fix, hunt.nr_found);
	if (c2c_fix__has_failed(fix) || !c2c_fix__may_edit(fix, origin, fix->source))
		return;

	start = c2c_token__previous(hunt.keyword);
	start -= c2c_token__is(start, "(");
	start = c2c_token__is(start, "pub") ? start : hunt.keyword;
	for (fix->first = start; c2c_token__is(c2c_token__previous(fix->first) - 1, "#") &&
	     c2c_token__is(fix->first - 1, "]");)
		fix->first = c2c_token__previous(fix->first) - 1;
	for (fix->last = hunt.body->partner; c2c_token__is(hunt.body, "(") && fix->last[1].kind &&
	     !c2c_token__is(fix->last, ";");)
		fix->last++;
	check_attributes(fix, start);

	if (!fix->layout->nr_changes) {
		const char *line = fix->source->text.lines[start->line - 1];

		c2c_fix__insert(fix, fix->source, start->start, "#[repr(align(%u))]\n%.*s",
				fix->line_size, (int)strspn(line, " \t"), line);
		return;
	}

	if (!has_wrapper(fix->source, hunt.keyword->parent))
		add_wrapper(fix);
	wrap(fix, hunt.body, true);
	hunt.search = (struct c2c_search) { wants_uses, mend_uses };
	if (c2c_sources__search(fix->sources, origin, &hunt.search))
		fix->err = -ENOMEM;
}
