// SPDX-License-Identifier: GPL-2.0
/* Makes the changes of a layout in Go, which cannot align anything and so gets blank fields. */
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>

#include "c2c/advice/layout.h"
#include "c2c/edit/fix.h"

/* DWARF does not say where a type is declared, so it is known by its name and its fields. */
struct hunt {
	struct c2c_search	 search;
	struct c2c_fix		*fix;
	char			 name[128];	/* empty if it has none */
	const struct c2c_token	*body;
	int			 nr_found;
	const struct c2c_source	*unkeyed_in;
	const struct c2c_token	*unkeyed;
};

/* A line such as "a, b int64" has two, and an embedded type is named for its last word. */
struct field {
	const struct c2c_token *first;
	const struct c2c_token *name;
	const struct c2c_token *type;
	const struct c2c_token *end;
};

static bool field__next(struct field *field, const struct c2c_token *body)
{
	const struct c2c_token *token = field->end ?: body + 1;

	if (field->name && c2c_token__is(field->name + 1, ",")) {
		field->name += 2;
		return field->name < body->partner;
	}

	while (c2c_token__is(token, ";"))
		token++;
	if (token >= body->partner)
		return false;

	field->first = field->name = field->type = token;
	do
		token = c2c_token__next(token);
	while (token < body->partner && !c2c_token__is(token, ";") &&
	       (token->line == token[-1].line || c2c_token__is(token - 1, ",")));
	field->end = token;

	while (c2c_token__is(field->type + 1, ","))
		field->type += 2;
	field->type++;
	field->name += c2c_token__is(field->name, "*");
	field->name += 2 * c2c_token__is(field->name + 1, ".");
	return true;
}

static bool has_members(const struct c2c_token *body, const struct data_type *type)
{
	struct field field = { .end = NULL };
	size_t nr = 0;

	for (; field__next(&field, body); nr++) {
		if (nr == type->nr_members ||
		    (type->members[nr].name && !c2c_token__is(field.name, type->members[nr].name)))
			return false;
	}
	return nr == type->nr_members;
}

static bool is_keyed(const struct c2c_token *literal)
{
	return literal->partner == literal + 1 || c2c_token__is(literal + 2, ":");
}

/* A literal without the fields' names would lack a value for the padding. */
static const struct c2c_token *unkeyed_literal(const struct c2c_token *type,
					       const struct c2c_token *open)
{
	type -= c2c_token__is(type - 1, ".") ? 2 : 0;
	type -= c2c_token__is(type - 1, "*");
	if (!c2c_token__opens(open, '{') || c2c_token__is(type - 1, ")") ||
	    (c2c_token__is(type - 1, "]") && c2c_token__is(c2c_token__previous(type) - 1, ")")))
		return NULL;
	if (!c2c_token__is(type - 1, "]"))
		return is_keyed(open) ? NULL : open;

	/* The elements of a slice or a map may leave their type out. */
	c2c_token__for_each_within(open, token) {
		if (c2c_token__opens(token, '{') && c2c_token__is_any(token - 1, "{ , :") &&
		    !is_keyed(token))
			return token;
	}
	return NULL;
}

static bool declares(const struct hunt *hunt, const struct c2c_token *keyword)
{
	const struct c2c_token *name = c2c_token__previous(keyword);

	return c2c_token__is(keyword, "struct") && c2c_token__opens(keyword + 1, '{') &&
	       (!*hunt->name || c2c_token__is(name - c2c_token__is(name, "["), hunt->name)) &&
	       has_members(keyword + 1, hunt->fix->layout->type);
}

static int visit(struct c2c_search *search, const struct c2c_source *source)
{
	struct hunt *hunt = container_of(search, struct hunt, search);

	c2c_source__for_each_token(source, token) {
		const struct c2c_token *literal = NULL;

		if (*hunt->name && c2c_token__is(token, "binary") &&
		    c2c_token__is(token + 1, ".") &&
		    c2c_token__is_any(token + 2, "Read Write"))
			c2c_fix__refuse(hunt->fix, source, token,
					"the struct may go to encoding/binary, whose format would change.");
		if (declares(hunt, token)) {
			hunt->nr_found++;
			hunt->body = token + 1;
			hunt->fix->source = source;
			literal = unkeyed_literal(token, c2c_token__next(token + 1));
		} else if (c2c_token__is(token, "struct") && c2c_token__opens(token + 1, '{') &&
			   has_members(token + 1, hunt->fix->layout->type)) {
			c2c_fix__refuse(hunt->fix, source, token,
					"another struct has the same fields, and a conversion between the two would not compile.");
		} else if (c2c_token__is(token, hunt->name)) {
			literal = unkeyed_literal(token, c2c_token__opens(token + 1, '[') ?
							 c2c_token__next(token + 1) : token + 1);
		}

		hunt->unkeyed_in = literal ? source : hunt->unkeyed_in;
		hunt->unkeyed = literal ?: hunt->unkeyed;
	}
	return 0;
}

static bool wants(struct c2c_search *search, const char *text)
{
	return strstr(text, container_of(search, struct hunt, search)->name);
}

/* The padding gets a line of its own if @field has one, and its type goes in the same column. */
static void add_padding(struct c2c_fix *fix, const struct field *field, const char *at,
			bool starts_line)
{
	const char *line = fix->source->text.lines[field->first->line - 1];
	int column = field->type < field->end && field->name < field->type ?
		     field->type->start - field->first->start : 2;

	if (field->first[-1].line == field->first->line)
		c2c_fix__insert(fix, fix->source, at, "; _ [%u]byte", fix->line_size);
	else
		c2c_fix__insert(fix, fix->source, at, "%s%.*s%-*s[%u]byte%s",
				starts_line ? "" : "\n",
				(int)strspn(line, " \t"), line, max(column, 2), "_", fix->line_size,
				starts_line ? "\n" : "");
}

static void pad_after(struct c2c_fix *fix, const struct field *field)
{
	const struct c2c_token *last = field->end - 1;
	const char *at = c2c_token__end(field->name);

	/* In "a, b int64", the first name needs the type and the tag too. */
	if (c2c_token__is(field->name + 1, ",")) {
		const char *line = fix->source->text.lines[field->first->line - 1];

		c2c_fix__insert(fix, fix->source, at, " %.*s",
				(int)(c2c_token__end(last) - field->type->start),
				field->type->start);
		add_padding(fix, &(struct field) { field->first, .type = NULL }, at, false);
		c2c_fix__splice(fix, fix->source, at, field->name[2].start - at, "%s%.*s",
				field->first[-1].line == field->first->line ? "; " : "\n",
				field->first[-1].line == field->first->line ? 0 :
				(int)strspn(line, " \t"), line);
	} else if (field->first[-1].line == field->first->line || field->end->line == last->line) {
		add_padding(fix, field, c2c_token__end(last), false);
	} else {
		/* A comment at the end of the line stays with its field. */
		at = c2c_token__end(last);
		if (at[strspn(at, " \t")] == '/' && at[strspn(at, " \t") + 1] == '*')
			add_padding(fix, field, at, false);
		else
			add_padding(fix, field, strchr(at, '\n') + 1, true);
	}
}

void c2c_fix__lay_out_go(struct c2c_fix *fix, const struct data_origin *origin)
{
	const struct c2c_layout *layout = fix->layout;
	const char *name = layout->type->name ?: "", *dot = memrchr(name, '.', strcspn(name, "[ "));
	struct hunt hunt = { { wants, visit }, fix, .nr_found = 0 };
	struct field field = { .end = NULL };

	if (dot)
		scnprintf(hunt.name, sizeof(hunt.name), "%.*s", (int)strcspn(dot + 1, "["),
			  dot + 1);
	if (c2c_sources__search(fix->sources, origin, &hunt.search))
		fix->err = -ENOMEM;

	if (hunt.nr_found != 1)
		c2c_fix__lack_declaration(fix, hunt.nr_found);
	else if (hunt.unkeyed)
		c2c_fix__refuse(fix, hunt.unkeyed_in, hunt.unkeyed,
				"a literal does not name its fields, and so would not compile with padding.");
	if (c2c_fix__has_failed(fix) || !c2c_fix__may_edit(fix, origin, fix->source))
		return;

	fix->first = hunt.body - 1;
	while (*hunt.name && !c2c_token__is(fix->first, hunt.name))
		fix->first = c2c_token__previous(fix->first);
	fix->first -= c2c_token__is(fix->first - 1, "type");
	fix->last = hunt.body->partner;
	c2c_fix__check(fix,
		       "The padding shows where the whole struct is printed, or is given to encoding/binary or to C.");

	for (size_t i = 1; field__next(&field, hunt.body); i++) {
		if (i < layout->nr_members ? layout->members[i].change : layout->pads_end)
			pad_after(fix, &field);
	}
}
