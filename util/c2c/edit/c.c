// SPDX-License-Identifier: GPL-2.0
/* Makes the changes of a layout in C or C++. */
#include <stdlib.h>
#include <string.h>

#include "c2c/advice/layout.h"
#include "c2c/edit/declarator.h"
#include "string2.h"

/* A union without a name cannot be aligned itself, but it starts with its first member. */
static bool member_origin(const struct data_type *type, const struct data_member *member,
			  struct data_origin *origin)
{
	while (data_type__origin(type, member, origin)) {
		if (origin->name || !member->type->nr_members)
			return true;

		free(origin->path);
		type = member->type;
		member = type->members;
	}
	return false;
}

static void change_member(struct c2c_fix *fix, const struct c2c_member *member)
{
	struct c2c_declarator declarator;
	struct data_origin origin;

	if (!member_origin(fix->layout->type, member->of, &origin))
		return c2c_fix__leave_out(fix, "The debug information is damaged.");

	if (c2c_declarator__open(&declarator, fix, &origin)) {
		if (member->change == C2C_PAD_ELEMENTS)
			c2c_declarator__pad_elements(&declarator, fix, member->of->type, true);
		else
			c2c_declarator__align(&declarator, fix);
	}
	free(origin.path);
}

/* The brace that opens the struct is the one around any member that is written out. */
static const struct c2c_token *find_body(const struct c2c_fix *fix)
{
	const struct data_type *type = fix->layout->type;
	const struct c2c_token *body = NULL;

	for (size_t i = 0; !body && i < type->nr_members; i++) {
		struct c2c_declarator declarator;
		struct data_origin origin;

		if (!data_type__origin(type, &type->members[i], &origin))
			continue;
		if (origin.path && !strcmp(origin.path, fix->source->path) &&
		    c2c_declarator__find(&declarator, fix->source, &origin) &&
		    c2c_body__keyword(declarator.first->parent))
			body = declarator.first->parent;
		free(origin.path);
	}
	return body;
}

static void refuse_packing(struct c2c_fix *fix, const struct c2c_token *body)
{
	static const char why[] = "the struct is packed, so its layout is meant to stay as it is.";
	const struct c2c_token *pragma = NULL;

	for (const struct c2c_token *token = fix->source->tokens; token < body; token++) {
		if (token->kind == C2C_TOKEN_DIRECTIVE && c2c_token__mentions(token, "pragma") &&
		    c2c_token__mentions(token, "pack"))
			pragma = c2c_token__mentions(token, "pop") ||
				 memmem(token->start, token->len, "()", 2) ? NULL : token;
	}
	if (pragma)
		c2c_fix__refuse(fix, fix->source, pragma, why);

	for (const struct c2c_token *token = fix->first; token < fix->last;
	     token = token == body ? body->partner : token + 1) {
		if (c2c_token__is_any(token, "packed __packed __packed__ PACKED"))
			c2c_fix__refuse(fix, fix->source, token, why);
	}
}

/* In C the first member is aligned for the struct, and a header may be for both languages. */
static void align_struct(struct c2c_fix *fix, const struct data_origin *origin,
			 const struct c2c_token *body)
{
	const struct c2c_token *keyword = c2c_body__keyword(body);
	const struct c2c_member *first = fix->layout->members;
	bool is_cxx = origin->language == DATA_CXX && c2c_origin__is_modern(origin) &&
		      !strstr(fix->source->text.bytes, "def __cplusplus");

	/* Compilers differ in how they take alignas() beside another attribute. */
	if (is_cxx && (keyword + 1 == body || c2c_token__is_any(keyword + 2, "{ : final <")))
		c2c_fix__insert(fix, fix->source, c2c_token__end(keyword), " alignas(%u)",
				fix->line_size);
	else if (c2c_member__can_align(first) && !first->of->type->nr_members)
		change_member(fix, first);
	else
		c2c_fix__insert(fix, fix->source, c2c_token__end(keyword), " %s((aligned(%u)))",
				"__attribute__", fix->line_size);
}

void c2c_fix__lay_out_c(struct c2c_fix *fix, const struct data_origin *origin)
{
	const struct c2c_layout *layout = fix->layout;
	const struct c2c_token *body;

	fix->source = c2c_fix__open(fix, origin);
	if (!fix->source)
		return;

	body = find_body(fix);
	if (!body)
		return c2c_fix__leave_out(fix,
					  "At %s:%d, a macro declares the struct, and other code may use that too.",
					  c2c_source__name(origin->path), origin->line);

	fix->first = c2c_declaration__start(c2c_body__keyword(body));
	for (fix->last = body; fix->last[1].kind && !c2c_token__is(fix->last, ";");)
		fix->last = fix->last->partner && fix->last->partner > fix->last ?
			    fix->last->partner : fix->last + 1;
	refuse_packing(fix, body);

	c2c_layout__for_each_member(layout, member) {
		if (member->change)
			change_member(fix, member);
	}
	if (!layout->nr_changes)
		align_struct(fix, origin, body);
	if (!layout->in_kernel && !c2c_fix__has_failed(fix))
		c2c_fix__mend_allocations(fix, origin, body);
}
