// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "c2c/advice/layout.h"
#include "c2c/edit/declarator.h"

static bool ends_statement(const struct c2c_token *token)
{
	return !token->kind || token->kind == C2C_TOKEN_DIRECTIVE || c2c_token__is(token, ";") ||
	       (c2c_token__is(token, ":") &&
		c2c_token__is_any(token - 1, "public protected private"));
}

static const struct c2c_token *keyword_before(const struct c2c_token *open, const char *keywords)
{
	const struct c2c_token *token = c2c_token__previous(open);

	for (; token->kind && !c2c_token__is_any(token, "{ ;") && token != open->parent;
	     token = c2c_token__previous(token)) {
		if (c2c_token__is_any(token, keywords))
			return token;

		/* These are the parameters of a function, which may return a struct. */
		if (c2c_token__is(token, "(") &&
		    !c2c_token__is_any(token - 1, "__attribute__ alignas _Alignas"))
			break;
	}
	return NULL;
}

const struct c2c_token *c2c_body__keyword(const struct c2c_token *open)
{
	return open && c2c_token__opens(open, '{') ? keyword_before(open, "struct class union") :
						     NULL;
}

const struct c2c_token *c2c_declaration__start(const struct c2c_token *token)
{
	for (;;) {
		const struct c2c_token *before = c2c_token__previous(token);

		if (before == token->parent || ends_statement(before))
			return token;

		/* Braces end the body of a function, but not a type or an initialiser. */
		if (c2c_token__is(before, "{") && !c2c_token__is(token, ",") &&
		    !keyword_before(before, "struct class union enum"))
			return token;
		token = before;
	}
}

/* The name, or for "(*name)(int)" the bracket around it. NULL if it is some other argument. */
static const struct c2c_token *outermost(const struct c2c_token *name)
{
	const struct c2c_token *token = name;

	while (token->parent && !c2c_token__is(token->parent, "{")) {
		if (!c2c_token__is_any(name - 1, "* &") ||
		    !c2c_token__is_any(c2c_token__next(token->parent), "( ["))
			return NULL;
		token = token->parent;
	}
	return token;
}

static bool may_declare(const struct c2c_token *name)
{
	return outermost(name) &&
	       (name[-1].kind == C2C_TOKEN_WORD ?
		!c2c_token__is_any(name - 1, "struct class union enum return") :
		c2c_token__is_any(name - 1, "* & > , } ) ::") || name[-1].line < name->line) &&
	       (name[1].kind == C2C_TOKEN_WORD || c2c_token__is_any(name + 1, "; , [ = { : ( )"));
}

static const struct c2c_token *find_name(const struct c2c_source *source,
					 const struct data_origin *origin)
{
	const struct c2c_token *found = NULL;
	int nr = 0;

	c2c_source__for_each_token(source, token) {
		if (token->line != origin->line || !c2c_token__is(token, origin->name) ||
		    !may_declare(token))
			continue;
		if (token->start - source->text.lines[token->line - 1] + 1 == origin->column)
			return token;

		found = token;
		nr++;
	}
	return nr == 1 ? found : NULL;
}

/* A comma between the angle brackets of a template parts no declarators. */
static bool has_several_names(const struct c2c_token *token)
{
	int depth = 0;

	for (; !ends_statement(token); token = c2c_token__next(token)) {
		depth += c2c_token__is(token, "<") - c2c_token__is(token, ">");
		if (depth <= 0 && c2c_token__is(token, ","))
			return true;
	}
	return false;
}

/* A macro before the type may declare members of its own, as PyObject_HEAD does, or be a label. */
static bool starts_with_type(const struct c2c_token *first, const struct c2c_token *name,
			     enum data_language language)
{
	for (const struct c2c_token *token = first; token < name; token = c2c_token__next(token)) {
		if (c2c_token__is_any(token, ": template __extension__") ||
		    (language == DATA_CXX && c2c_token__is_capitals(token) &&
		     token[1].kind == C2C_TOKEN_WORD && token + 1 < name))
			return false;
	}
	return first->kind == C2C_TOKEN_WORD && first < name && first->line == name->line &&
	       (!c2c_token__is(first + 1, "(") || first + 1 == name ||
		c2c_token__is_any(first, "alignas _Alignas _Atomic"));
}

bool c2c_declarator__find(struct c2c_declarator *declarator, const struct c2c_source *source,
			  const struct data_origin *origin)
{
	const struct c2c_token *name = origin->name ? find_name(source, origin) : NULL;
	const struct c2c_token *first, *end;

	if (!name)
		return false;

	first = c2c_declaration__start(outermost(name));
	end = c2c_token__next(outermost(name));
	while (end->kind == C2C_TOKEN_WORD || c2c_token__opens(end, '[') ||
	       (c2c_token__opens(end, '(') && end != name + 1))
		end = c2c_token__next(end);

	*declarator = (struct c2c_declarator) {
		origin, source, first, name, end,
		.is_plain = starts_with_type(first, outermost(name), origin->language) &&
			    !has_several_names(first),
	};
	return true;
}

bool c2c_declarator__open(struct c2c_declarator *declarator, struct c2c_fix *fix,
			  const struct data_origin *origin)
{
	const struct c2c_source *source = c2c_fix__open(fix, origin);

	if (source && !c2c_declarator__find(declarator, source, origin))
		c2c_fix__leave_out(fix,
				   "At %s:%d, %s is declared by a macro, which other code may use too.",
				   c2c_source__name(source->path), origin->line,
				   origin->name ?: "it");
	return !c2c_fix__has_failed(fix);
}

void c2c_declarator__align(const struct c2c_declarator *declarator, struct c2c_fix *fix)
{
	const struct c2c_source *source = declarator->source;
	const struct c2c_token *first = declarator->first;
	bool is_c = declarator->origin->language == DATA_C;
	const char *end = c2c_token__end(declarator->end - 1);

	if (fix->layout && fix->layout->in_kernel) {
		c2c_fix__insert(fix, source, end, " ____cacheline_aligned");
		return;
	}

	/* alignas() would be for all names of the declaration. */
	if (!declarator->is_plain || !c2c_origin__is_modern(declarator->origin)) {
		c2c_fix__insert(fix, source, end, " %s((aligned(%u)))", "__attribute__",
				fix->line_size);
		return;
	}

	/* In C++ the alignment comes first. In C it follows the storage class, and any macro. */
	while (is_c && (c2c_token__is_any(first, C2C_STORAGE_CLASSES) ||
			(c2c_token__is_capitals(first) && first[1].kind == C2C_TOKEN_WORD &&
			 first + 1 < declarator->name)))
		first++;
	c2c_fix__insert(fix, source, first->start, "alignas(%u) ", fix->line_size);
	if (is_c || strstr(source->text.bytes, "def __cplusplus"))
		c2c_fix__include(fix, source, first, "stdalign.h");
}

static bool is_directive(const struct c2c_token *token, const char *name)
{
	return token->kind == C2C_TOKEN_DIRECTIVE && strstarts(skip_spaces(token->start + 1), name);
}

/* The directive before @token that is compiled whenever that is, or NULL. */
static const struct c2c_token *directive_before(const struct c2c_token *token)
{
	int depth = 0;

	while ((--token)->kind) {
		if (is_directive(token, "if"))
			depth -= depth > 0;
		else if (is_directive(token, "endif") || (!depth && is_directive(token, "el")))
			depth++;
		else if (!depth && token->kind == C2C_TOKEN_DIRECTIVE && !token->parent)
			return token;
	}
	return NULL;
}

void c2c_fix__add_to_head(struct c2c_fix *fix, const struct c2c_source *source,
			  const struct c2c_token *user, const char *text)
{
	const struct c2c_token *token = user, *best = NULL;
	struct c2c_splice *splice;

	/* Without any #include, it follows a header's guard and macros such as _GNU_SOURCE. */
	while ((token = directive_before(token))) {
		best = best ?: token;
		if (is_directive(token, "include")) {
			best = token;
			break;
		}
	}

	if (best)
		splice = c2c_fix__insert(fix, source, c2c_token__end(best) + 1, "%s", text);
	else
		splice = c2c_fix__insert(fix, source, source->tokens->start, "%s\n", text);
	if (splice)
		splice->scope = source;
}

void c2c_fix__include(struct c2c_fix *fix, const struct c2c_source *source,
		      const struct c2c_token *user, const char *header)
{
	char line[64];

	for (const struct c2c_token *token = user; (token = directive_before(token));) {
		if (is_directive(token, "include") && c2c_token__mentions(token, header))
			return;
	}

	scnprintf(line, sizeof(line), "#include <%s>\n", header);
	c2c_fix__add_to_head(fix, source, user, line);
}
