// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "debug.h"

#include "paragraph.h"
#include "string2.h"

/* A longer list of template arguments hides the words around it. */
#define MAX_ARGUMENTS 40
/* A line has room for so many characters, however far it is indented. */
#define MIN_ROOM 16

void paragraph__addf(struct paragraph *p, const char *fmt, ...)
{
	va_list args;
	char *piece;
	int len;

	va_start(args, fmt);
	len = vasprintf(&piece, fmt, args);
	va_end(args);

	if (len < 0 || strbuf_add(&p->text, piece, len))
		p->err = -ENOMEM;
	if (len >= 0)
		free(piece);
}

void paragraph__append(struct paragraph *p, const struct paragraph *other)
{
	if (other->text.len)
		paragraph__addf(p, "%s%s", p->text.len ? " " : "", other->text.buf);
	p->err = p->err ?: other->err;
}

/* Up to the last space that fits. A longer word is split, but not within a character. */
static size_t line_length(const char *text, size_t room)
{
	const char *space;
	size_t len = room;

	if (strnlen(text, room + 1) <= room)
		return strlen(text);

	space = memrchr(text, ' ', room + 1);
	if (space && space > text)
		return space - text;

	while (len > room - 3 && (text[len] & 0xc0) == 0x80)
		len--;
	return len;
}

/* The bracket that closes the one at @open, or NULL. *@last gets where its last argument begins. */
static const char *closing_bracket(const char *open, const char **last)
{
	int depth = 0;

	*last = open + 1;
	for (const char *at = open; *at; at++) {
		depth += (*at == '<') - (*at == '>' && at[-1] != '-');
		if (depth == 1 && *at == ',')
			*last = skip_spaces(at + 1);
		if (!depth)
			return at;
	}
	return NULL;
}

/* Whether @text has another list that begins with the @head bytes at @open, and then differs. */
static bool has_rival(const char *text, const char *name, const char *open, const char *end,
		      size_t head)
{
	size_t len = open - name + head;

	for (; (text = memmem(text, strlen(text), name, len)); text += len) {
		if (strncmp(text, name, end + 1 - name))
			return true;
	}
	return false;
}

/* Adds the list at @open in short, and returns its closing bracket. Or else it returns NULL. */
static const char *add_short_list(struct paragraph *p, const char *text, const char *open)
{
	size_t head = 1 + strcspn(open + 1, "<,>");
	const char *name = open, *last, *end;

	while (name > text && (isalnum(name[-1]) || name[-1] == '_'))
		name--;
	end = name < open && !strstarts(name, "operator") ? closing_bracket(open, &last) : NULL;
	if (!end || end - open <= MAX_ARGUMENTS || has_rival(text, name, open, end, head))
		return NULL;

	paragraph__addf(p, "%.*s%s", (int)head, open, open[head] == '<' ? "<...>" : "");
	if (last == open + 1)
		return end;

	/* A library's defaults come last, but so do the tags that tell a program's types apart. */
	if (strstarts(last, "std::") || memchr(last, '<', end - last))
		paragraph__addf(p, ", ...");
	else
		paragraph__addf(p, "%s, %.*s", memchr(open, ',', last - open - 2) ? ", ..." : "",
				(int)(end - last), last);
	return end;
}

static void shorten_names(struct paragraph *p)
{
	char *text;

	if (!p->text.len || verbose > 0 || !strchr(p->text.buf, '<'))
		return;

	text = strbuf_detach(&p->text, NULL);
	for (const char *at = text; *at;) {
		const char *end = *at == '<' ? add_short_list(p, text, at) : NULL;
		int len = 1 + strcspn(at + 1, "<");

		if (!end)
			paragraph__addf(p, "%.*s", len, at);
		at = end ?: at + len;
	}
	free(text);
}

void paragraph__print(struct paragraph *p, int indent, int hang)
{
	shorten_names(p);
	paragraph__print_verbatim(p, indent, hang);
}

void paragraph__print_verbatim(struct paragraph *p, int indent, int hang)
{
	const char *text = p->text.len ? strreplace_cntrl(p->text.buf) : "";

	if (p->text.len)
		strreplace(p->text.buf, '\t', ' ');

	for (int margin = indent; *text; margin = indent + hang) {
		int len = line_length(text, max((p->width ?: PARAGRAPH_WIDTH) - margin, MIN_ROOM));

		fprintf(p->fp ?: stdout, "%*s%.*s\n", margin, "", len, text);
		text = skip_spaces(text + len);
	}
	p->text.len = 0;
}

int paragraph__exit(struct paragraph *p)
{
	strbuf_release(&p->text);
	return p->err;
}
