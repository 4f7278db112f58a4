// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "c2c/edit/fix.h"
#include "data/system.h"
#include "string2.h"

static char *format(struct c2c_fix *fix, const char *fmt, va_list args)
{
	char *text;

	if (vasprintf(&text, fmt, args) >= 0)
		return text;

	fix->err = -ENOMEM;
	return NULL;
}

void c2c_fix__edit(struct c2c_fix *fix, const char *kind, const char *path, int line,
		   const char *fmt, ...)
{
	struct c2c_edit *edit = id_pool__new(&fix->edits, sizeof(*edit));
	va_list args;
	char *text;

	va_start(args, fmt);
	text = format(fix, fmt, args);
	va_end(args);

	if (edit && text) {
		edit->kind = kind;
		paragraph__addf(&edit->text, "%s", text);
		if (path && asprintf(&edit->srcline, "%s:%d", c2c_source__name(path), line) < 0)
			edit->srcline = NULL;
	}
	if (!edit || edit->text.err || (path && !edit->srcline))
		fix->err = -ENOMEM;
	free(text);
}

void c2c_fix__leave_out(struct c2c_fix *fix, const char *fmt, ...)
{
	va_list args;
	char *text;

	va_start(args, fmt);
	text = format(fix, fmt, args);
	va_end(args);

	if (!c2c_fix__has_failed(fix))
		paragraph__addf(&fix->left_out, "%s", text);
	fix->err = fix->err ?: fix->left_out.err;
	free(text);
}

void c2c_fix__lack_declaration(struct c2c_fix *fix, int nr_found)
{
	c2c_fix__leave_out(fix,
			   "%s declaration in the program's source has its name and fields. The source may be missing, or have changed.",
			   nr_found ? "More than one" : "No");
}

void c2c_fix__check(struct c2c_fix *fix, const char *text)
{
	if (!fix->check.text.len || !strstr(fix->check.text.buf, text))
		paragraph__addf(&fix->check, "%s%s", fix->check.text.len ? " " : "", text);
}

void c2c_fix__refuse(struct c2c_fix *fix, const struct c2c_source *source,
		     const struct c2c_token *token, const char *why)
{
	c2c_fix__leave_out(fix, "At %s:%d, %s", c2c_source__name(source->path), token->line, why);
}

struct c2c_splice *c2c_fix__splice(struct c2c_fix *fix, const struct c2c_source *source,
				   const char *at, size_t len, const char *fmt, ...)
{
	const char *newline = strchr(source->text.bytes, '\n');
	struct c2c_splice *splice;
	va_list args;
	char *text;

	va_start(args, fmt);
	text = format(fix, fmt, args);
	va_end(args);

	splice = text ? id_pool__new(&fix->splices, sizeof(*splice)) : NULL;
	if (splice) {
		bool has_cr = newline && newline > source->text.bytes && newline[-1] == '\r';

		*splice = (struct c2c_splice) {
			source, at, len,
				.text = strreplace_chars('\n', text, has_cr ? "\r\n" : "\n"),
		};
	}
	free(text);
	if (splice && splice->text)
		return splice;

	fix->err = -ENOMEM;
	return NULL;
}

bool c2c_fix__may_edit(struct c2c_fix *fix, const struct data_origin *origin,
		       const struct c2c_source *source)
{
	enum data_fit fit = data_origin__fit(origin, source->path, &source->text,
					     fix->sources->as_of);

	if (fit > DATA_FIT_UNCHECKED)
		c2c_fix__leave_out(fix, "%s %s. Build the program and record it again.",
				   source->path, fit == DATA_FIT_NEWER ?
				   "is newer than the program, so it may have changed" :
				   "has changed since the program was built");
	return !c2c_fix__has_failed(fix);
}

const struct c2c_source *c2c_fix__open(struct c2c_fix *fix, const struct data_origin *origin)
{
	const struct c2c_source *source = NULL;

	if (!origin->path)
		c2c_fix__leave_out(fix, "The debug information does not say where it is declared.");
	else if (data_system__has_source(origin->path))
		c2c_fix__leave_out(fix, "It is declared in %s, a system header.", origin->path);
	else if (c2c_sources__find(fix->sources, origin->path, origin->language, &source))
		fix->err = -ENOMEM;
	else if (!source)
		c2c_fix__leave_out(fix, "%s is missing, or is no source file that can be read.",
				   origin->path);
	return source && c2c_fix__may_edit(fix, origin, source) ? source : NULL;
}

static void splice__release(void *item)
{
	struct c2c_splice *splice = item;

	free(splice->text);
}

static void edit__release(void *item)
{
	struct c2c_edit *edit = item;

	paragraph__exit(&edit->text);
	free(edit->srcline);
}

int c2c_fix__make(struct c2c_fix *fix)
{
	if (fix->is_made)
		return fix->err;

	fix->is_made = true;
	if (fix->sources->are_hidden)
		c2c_fix__leave_out(fix, "The source was not read, as the options ask.");
	fix->make(fix);
	fix->err = fix->err ?: fix->check.err;

	if (c2c_fix__has_failed(fix)) {
		id_pool__exit(&fix->splices, splice__release);
		fix->splices = (struct id_pool) { .nr = 0 };
		fix->first = NULL;
		fix->check.text.len = 0;
	}
	return fix->err;
}

void c2c_fix__release(void *item)
{
	struct c2c_fix *fix = item;

	id_pool__exit(&fix->edits, edit__release);
	id_pool__exit(&fix->splices, splice__release);
	paragraph__exit(&fix->left_out);
	paragraph__exit(&fix->check);
}
