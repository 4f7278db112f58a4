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

/* The bracket that closes the one at @open, or NULL. *@has_more says if a comma is between. */
static char *closing_bracket(char *open, bool *has_more)
{
	int depth = 0;

	*has_more = false;
	for (char *at = open; *at; at++) {
		depth += (*at == '<') - (*at == '>' && at[-1] != '-');
		*has_more |= depth == 1 && *at == ',';
		if (!depth)
			return at;
	}
	return NULL;
}

void paragraph__shorten_names(struct paragraph *p)
{
	char *text = p->text.buf, *to = text, *from = text;

	if (!p->text.len || verbose > 0)
		return;

	while (*from) {
		bool has_more,
			opens = *from == '<' && to > text && (isalnum(to[-1]) || to[-1] == '_');
		bool is_operator = to - text >= 8 && !strncmp(to - 8, "operator", 8);
		char *end = opens && !is_operator ? closing_bracket(from, &has_more) : NULL;
		size_t head;
		bool is_nested;

		if (!end || end - from <= MAX_ARGUMENTS) {
			*to++ = *from++;
			continue;
		}

		/* What is added is shorter than the list, so it never reaches the text after it. */
		head = 1 + strcspn(from + 1, "<,>");
		is_nested = from[head] == '<';
		if (from + head + strlen("<...>, ...") > end) {
			*to++ = *from++;
			continue;
		}

		to = (char *)memmove(to, from, head) + head;
		if (is_nested)
			to = mempcpy(to, "<...>", 5);
		if (has_more)
			to = mempcpy(to, ", ...", 5);
		from = end;
	}
	*to = '\0';
	p->text.len = to - text;
}

void paragraph__print(struct paragraph *p, int indent, int hang)
{
	paragraph__shorten_names(p);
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
