// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>

#include "paragraph.h"
#include "string2.h"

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

void paragraph__print(struct paragraph *p, int indent, int hang)
{
	const char *text = p->text.len ? strreplace_cntrl(p->text.buf) : "";

	if (p->text.len)
		strreplace(p->text.buf, '\t', ' ');

	for (int margin = indent; *text; margin = indent + hang) {
		int len = line_length(text, PARAGRAPH_WIDTH - margin);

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
