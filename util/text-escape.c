// SPDX-License-Identifier: GPL-2.0
#include <stdbool.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/types.h>

#include "text-escape.h"

/* Well-formed UTF-8 beyond ASCII, by RFC 3629. mbrlen() would depend on the locale. */
static const struct {
	u8 first_min, first_max, second_min, second_max, len;
} utf8_forms[] = {
	{ 0xc2, 0xdf, 0x80, 0xbf, 2 },
	{ 0xe0, 0xe0, 0xa0, 0xbf, 3 },
	{ 0xe1, 0xec, 0x80, 0xbf, 3 },
	{ 0xed, 0xed, 0x80, 0x9f, 3 },
	{ 0xee, 0xef, 0x80, 0xbf, 3 },
	{ 0xf0, 0xf0, 0x90, 0xbf, 4 },
	{ 0xf1, 0xf3, 0x80, 0xbf, 4 },
	{ 0xf4, 0xf4, 0x80, 0x8f, 4 },
};

static int utf8_len(const u8 *s)
{
	for (size_t i = 0; i < ARRAY_SIZE(utf8_forms); i++) {
		if (s[0] < utf8_forms[i].first_min || s[0] > utf8_forms[i].first_max ||
		    s[1] < utf8_forms[i].second_min || s[1] > utf8_forms[i].second_max)
			continue;

		for (int n = 2; n < utf8_forms[i].len; n++) {
			if ((s[n] & 0xc0) != 0x80)
				return 0;
		}
		return utf8_forms[i].len;
	}
	return s[0] < 0x80;
}

/* Prints one character, and returns the bytes of @text that it took. */
static int put_utf8(const char *text, FILE *fp)
{
	int len = utf8_len((const u8 *)text);

	if (!len)
		fputs("\xef\xbf\xbd", fp);
	for (int i = 0; i < len; i++)
		putc_unlocked(text[i], fp);
	return len ?: 1;
}

static bool is_control(u8 c)
{
	return c < ' ' || c == 0x7f;
}

void fputs_plain(const char *text, const char *sep, FILE *fp)
{
	while (*text) {
		bool is_sep = sep && *text == *sep && strstarts(text, sep);

		putc_unlocked(is_sep || (is_control(*text) && *text != '\t') ? '.' : *text, fp);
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

	while (*text) {
		if (*text == '"')
			putc_unlocked('"', fp);
		text += put_utf8(text, fp);
	}
	if (quoted)
		putc_unlocked('"', fp);
}

void fputs_json(const char *text, FILE *fp)
{
	putc_unlocked('"', fp);
	while (*text) {
		if (is_control(*text) || *text == '<') {
			fprintf(fp, "\\u%04x", *text++);
			continue;
		}
		if (*text == '"' || *text == '\\')
			putc_unlocked('\\', fp);
		text += put_utf8(text, fp);
	}
	putc_unlocked('"', fp);
}
