// SPDX-License-Identifier: GPL-2.0
/*
 * The formats of perf mem report -D. printf() would take most of the dump's time,
 * so rows are put together in a buffer, and each distinct text is escaped once.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "mem-dump-fields.h"
#include "mem-dump-writer.h"
#include "mem-options.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/strbuf.h"
#include "util/text-escape.h"

/* More than any value takes that is not text. */
#define MAX_NUMBER_LEN	48
/* Texts are copied in steps of this, and have that much room after them. */
#define COPY_STEP	16

enum dump_format_id { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON };

static const struct dump_format {
	const char *name;
	const char *end_of_row;
	const char *missing;
	const char *flags[2];
} formats[] = {
	[FORMAT_TEXT]	= { "text", "\n",   "N/A",  { "No", "Yes" } },
	[FORMAT_CSV]	= { "csv",  "\r\n", "",     { "No", "Yes" } },
	[FORMAT_JSON]	= { "json", "}\n",  "null", { "false", "true" } },
};

/* Bytes that are ready to be printed. */
struct piece {
	size_t	len;
	char	bytes[];
};

struct column {
	const struct dump_field	*field;
	struct piece		*before;
	struct piece		*missing;
	struct u64_table	 escaped;	/* pieces by the address of their text */
	const char		*last_text;
	struct piece		*last_escaped;
};

struct dump_writer {
	enum dump_format_id	 format;
	const char		*sep;
	struct column		 columns[DUMP_MAX_FIELDS];
	int			 nr_columns;
	struct piece		*end_of_row;
	size_t			 fixed_len;	/* the most that a row takes without its texts */
	size_t			 flush_at;
	struct strbuf		 out;

	FILE			*scratch;
	char			*scratch_bytes;
	size_t			 scratch_len;
};

/* Takes what has been printed to writer->scratch. */
static struct piece *take_piece(struct dump_writer *writer)
{
	struct piece *piece;

	if (fflush(writer->scratch))
		return NULL;

	piece = zalloc(sizeof(*piece) + writer->scratch_len + COPY_STEP);
	if (piece) {
		piece->len = writer->scratch_len;
		memcpy(piece->bytes, writer->scratch_bytes, piece->len);
	}
	rewind(writer->scratch);
	return piece;
}

static struct piece *escape(struct dump_writer *writer, const struct dump_field *field,
			    const char *text)
{
	if (writer->format == FORMAT_JSON)
		fputs_json(text, writer->scratch);
	else if (writer->format == FORMAT_CSV)
		fputs_csv(text, writer->scratch);
	else
		fputs_plain(text, writer->sep ?: field->original ? NULL : " ", writer->scratch);
	return take_piece(writer);
}

static struct piece *escape_once(struct dump_writer *writer, struct column *column,
				 const char *text)
{
	struct piece *piece;

	if (text == column->last_text)
		return column->last_escaped;

	piece = u64_table__get_ptr(&column->escaped, ptr_key(text));
	if (!piece) {
		piece = escape(writer, column->field, text);
		if (!piece || u64_table__set_ptr(&column->escaped, ptr_key(text), piece)) {
			free(piece);
			return NULL;
		}
	}
	column->last_text = text;
	column->last_escaped = piece;
	return piece;
}

static char *put_piece(char *p, const struct piece *piece)
{
	size_t len = piece->len, done = 0;

	do {
		memcpy(p + done, piece->bytes + done, COPY_STEP);
		done += COPY_STEP;
	} while (done < len);
	return p + len;
}

static char *put_digits(char *p, u64 n, int digits)
{
	for (int i = digits - 1; i >= 0; i--, n /= 10)
		p[i] = '0' + n % 10;
	return p + digits;
}

static char *put_decimal(char *p, u64 n)
{
	int digits = 1;

	for (u64 power = 10; digits < 20 && n >= power; power *= 10)
		digits++;
	return put_digits(p, n, digits);
}

/* Eight digits at once: spread the nibbles over bytes, then add '0', or 'a' - 10. */
static void put_hex_word(char *p, u32 word)
{
	u64 x = word;

	x = (x | x << 16) & 0x0000ffff0000ffffULL;
	x = (x | x << 8) & 0x00ff00ff00ff00ffULL;
	x = (x | x << 4) & 0x0f0f0f0f0f0f0f0fULL;
	x += 0x3030303030303030ULL +
	     ((x + 0x0606060606060606ULL) >> 4 & 0x0101010101010101ULL) * ('a' - '0' - 10);
	x = cpu_to_be64(x);
	memcpy(p, &x, sizeof(x));
}

static char *put_hex(char *p, u64 n, bool padded)
{
	int digits = padded ? 16 : 16 - __builtin_clzll(n | 1) / 4;

	n <<= 64 - 4 * digits;
	*p++ = '0';
	*p++ = 'x';
	put_hex_word(p, n >> 32);
	put_hex_word(p + 8, n);
	return p + digits;
}

/* In JSON, what a double cannot hold exactly is a string. */
static char *put_quote(struct dump_writer *writer, char *p)
{
	*p = '"';
	return p + (writer->format == FORMAT_JSON);
}

static char *put_number(struct dump_writer *writer, char *p, enum dump_type type, u64 n)
{
	bool as_text = writer->format == FORMAT_TEXT;

	switch (type) {
	case DUMP_HEX:
	case DUMP_PHYS_ADDR:
		p = put_hex(put_quote(writer, p), n, as_text && type == DUMP_PHYS_ADDR);
		return put_quote(writer, p);
	case DUMP_TIME:
		p = put_decimal(put_quote(writer, p), n / NSEC_PER_SEC);
		*p++ = '.';
		return put_quote(writer, put_digits(p, n % NSEC_PER_SEC, 9));
	case DUMP_PAGE_SIZE:
		if (!as_text)
			return put_decimal(p, n);
		return p + strlen(get_page_size_name(n, p));
	case DUMP_FLAG:
		return stpcpy(p, formats[writer->format].flags[!!n]);
	case DUMP_SIGNED:
		*p = '-';
		return (s64)n < 0 ? put_decimal(p + 1, -n) : put_decimal(p, n);
	case DUMP_NUMBER:
	case DUMP_TEXT:
	case DUMP_NEW_TEXT:
	default:
		return put_decimal(p, n);
	}
}

/* Makes room for @len bytes and the fixed part of a row at @p. Returns where @p then is. */
static char *reserve(struct dump_writer *writer, char *p, size_t len)
{
	struct strbuf *out = &writer->out;

	out->len = p - out->buf;
	len += writer->fixed_len;
	if (out->len + len >= out->alloc && strbuf_grow(out, len))
		return NULL;
	return out->buf + out->len;
}

static char *put_text(struct dump_writer *writer, char *p, const struct piece *piece)
{
	p = piece ? reserve(writer, p, piece->len) : NULL;
	return p ? put_piece(p, piece) : NULL;
}

static char *put_column(struct dump_writer *writer, char *p, struct column *column,
			struct dump_row *row)
{
	const struct dump_field *field = column->field;
	union dump_value value;
	struct piece *piece;

	p = put_piece(p, column->before);
	if (!field->get(row, &value) && column->missing)
		return put_piece(p, column->missing);

	if (field->type == DUMP_TEXT)
		return put_text(writer, p, escape_once(writer, column, value.text));
	if (field->type != DUMP_NEW_TEXT)
		return put_number(writer, p, field->type, value.number);

	piece = escape(writer, field, value.text);
	p = put_text(writer, p, piece);
	free(piece);
	free(value.new_text);
	return p;
}

int dump_writer__row(struct dump_writer *writer, struct dump_row *row)
{
	char *p = reserve(writer, writer->out.buf + writer->out.len, 0);

	for (int i = 0; p && i < writer->nr_columns; i++)
		p = put_column(writer, p, &writer->columns[i], row);
	if (!p || row->err)
		return -ENOMEM;

	writer->out.len = put_piece(p, writer->end_of_row) - writer->out.buf;
	return writer->out.len >= writer->flush_at ? dump_writer__flush(writer) : 0;
}

int dump_writer__flush(struct dump_writer *writer)
{
	size_t len = writer->out.len;

	writer->out.len = 0;
	return writen(STDOUT_FILENO, writer->out.buf, len) < 0 ? -errno : 0;
}

int dump_writer__header(struct dump_writer *writer)
{
	bool as_text = writer->format == FORMAT_TEXT;
	int err = 0;

	if (writer->format == FORMAT_JSON)
		return 0;

	for (int i = 0; !err && i < writer->nr_columns; i++) {
		const struct dump_field *field = writer->columns[i].field;

		if (as_text)
			err = strbuf_addf(&writer->out, "%s %s", i ? "," : "#", field->header);
		else
			err = strbuf_addf(&writer->out, "%s%s", i ? "," : "", field->name);
	}
	return err ?: strbuf_addstr(&writer->out, formats[writer->format].end_of_row);
}

static bool add_column(struct dump_writer *writer, const struct dump_field *field, bool alone)
{
	struct column *column = &writer->columns[writer->nr_columns];
	const char *missing = formats[writer->format].missing;
	bool first = !writer->nr_columns++;

	column->field = field;
	if (writer->format == FORMAT_JSON)
		fprintf(writer->scratch, "%c\"%s\":", first ? '{' : ',', field->name);
	else if (!first)
		fputs(writer->format == FORMAT_CSV ? "," : writer->sep ?: " ", writer->scratch);
	column->before = take_piece(writer);
	if (!column->before)
		return false;

	writer->fixed_len += column->before->len + MAX_NUMBER_LEN;
	if (writer->format == FORMAT_TEXT && field->original)
		return true;

	/* A CSV reader would skip an empty line. */
	fputs_plain(alone && !*missing ? "\"\"" : missing, writer->sep, writer->scratch);
	column->missing = take_piece(writer);
	return column->missing;
}

struct dump_writer *dump_writer__new(const char *format, const char *sep,
				     const struct dump_fields *fields)
{
	int id = choices__find(CHOICES("format", formats), format);
	struct dump_writer *writer;
	bool ok;

	if (id < 0)
		return NULL;
	if (sep && id != FORMAT_TEXT) {
		pr_err("-x is for the text format, not for %s.\n", format);
		return NULL;
	}

	writer = zalloc(sizeof(*writer));
	if (!writer)
		return NULL;

	writer->format = id;
	writer->sep = sep;
	writer->fixed_len = 2 * COPY_STEP;
	writer->flush_at = isatty(STDOUT_FILENO) ? 0 : SZ_64K;
	writer->scratch = open_memstream(&writer->scratch_bytes, &writer->scratch_len);
	ok = !strbuf_init(&writer->out, SZ_128K) && writer->scratch;

	for (int i = 0; ok && i < fields->nr; i++)
		ok = add_column(writer, fields->at[i], fields->nr == 1);
	if (ok) {
		fputs(formats[id].end_of_row, writer->scratch);
		writer->end_of_row = take_piece(writer);
	}
	if (writer->end_of_row)
		return writer;

	pr_err("Out of memory\n");
	dump_writer__delete(writer);
	return NULL;
}

void dump_writer__delete(struct dump_writer *writer)
{
	for (int i = 0; i < writer->nr_columns; i++) {
		free(writer->columns[i].before);
		free(writer->columns[i].missing);
		u64_table__free_values(&writer->columns[i].escaped);
	}
	if (writer->scratch)
		fclose(writer->scratch);
	free(writer->scratch_bytes);
	free(writer->end_of_row);
	strbuf_release(&writer->out);
	free(writer);
}
