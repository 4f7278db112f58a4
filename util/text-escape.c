// SPDX-License-Identifier: GPL-2.0
#include <stdbool.h>
#include <string.h>
#include <unistd.h>
#include <linux/ctype.h>
#include <linux/string.h>

#include "string2.h"
#include "text-escape.h"

#define REPLACEMENT "\xef\xbf\xbd"

/* One character. A byte that is not UTF-8 counts as one, with that byte as its @code. */
struct character {
	const char	*bytes;
	int		 len;
	unsigned int	 code;
	bool		 is_valid;
};

static struct character character_at(const char *text)
{
	struct character c = { .bytes = text };
	int len = utf8_decode(text, &c.code);

	c.len = len ?: 1;
	c.is_valid = len;
	return c;
}

#define for_each_character(c, text) \
	for (struct character c = character_at(text); c.code; c = character_at(c.bytes + c.len))

static void put_utf8(const struct character *c, FILE *fp)
{
	if (c->is_valid)
		fwrite_unlocked(c->bytes, 1, c->len, fp);
	else
		fputs(REPLACEMENT, fp);
}

void fputs_plain(const char *text, const char *sep, FILE *fp)
{
	/* As in strreplace_cntrl(), each byte of a control character gives a dot. */
	const char *end = text;
	bool is_control = false;

	while (*text) {
		bool is_sep = sep && *text == *sep && strstarts(text, sep);

		if (text >= end) {
			struct character c = character_at(text);

			is_control = unicode_is_cntrl(c.code) && c.code != '\t';
			end = text + c.len;
		}
		putc_unlocked(is_sep || is_control ? '.' : *text, fp);
		text += is_sep ? strlen(sep) : 1;
	}
}

void fputs_csv(const char *text, FILE *fp)
{
	bool quoted = !*text || strpbrk(text, ",\"\r\n");

	if (quoted)
		putc_unlocked('"', fp);
	if (*text && strchr("=+-@\t\r", *text))
		putc_unlocked('\'', fp);

	for_each_character(c, text) {
		if (c.code == '"')
			putc_unlocked('"', fp);

		/* CSV has no escapes, so only a file or a pipe can have a name exactly. */
		if (unicode_is_cntrl(c.code) && isatty(STDOUT_FILENO))
			fputs(REPLACEMENT, fp);
		else
			put_utf8(&c, fp);
	}
	if (quoted)
		putc_unlocked('"', fp);
}

void fputs_json(const char *text, FILE *fp)
{
	putc_unlocked('"', fp);
	for_each_character(c, text) {
		if (c.code == '"' || c.code == '\\')
			putc_unlocked('\\', fp);

		if (c.is_valid && (unicode_is_cntrl(c.code) || c.code == '<'))
			fprintf(fp, "\\u%04x", c.code);
		else
			put_utf8(&c, fp);
	}
	putc_unlocked('"', fp);
}

/* GitHub makes mentions, references, emoji and links of these even behind a backslash. */
static bool starts_link(const char *text, const char *at)
{
	return *at == '@' || *at == '#' || (*at == ':' && at[1] != ' ' && !isdigit(at[1])) ||
	       (*at == '.' && at - text >= 3 && !strncasecmp(at - 3, "www", 3));
}

void fputs_markdown(const char *text, long max_size, FILE *fp)
{
	long start = ftell(fp);

	for_each_character(c, text) {
		if (ftell(fp) - start >= max_size) {
			fputs("...", fp);
			return;
		}

		if (c.is_valid && unicode_is_cntrl(c.code))
			putc_unlocked(' ', fp);
		else if (starts_link(text, c.bytes))
			fprintf(fp, "&#%u;&#8203;", c.code);
		else if (strchr("\\`*_[]<>|~&!$", *c.bytes))
			fprintf(fp, "\\%c", *c.bytes);
		else
			put_utf8(&c, fp);
	}
}
