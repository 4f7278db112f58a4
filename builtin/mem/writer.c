// SPDX-License-Identifier: GPL-2.0
/*
 * The formats of perf mem report -D. printf() would take most of the dump's time,
 * so rows are put together in a buffer. Most columns depend only on the thread, the
 * function, the event or the data source, and are formatted once for each.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "builtin/mem/fields.h"
#include "builtin/mem/options.h"
#include "builtin/mem/writer.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/strbuf.h"
#include "util/text-escape.h"
#include "util/u64-table.h"

/* A row has this much room for each column, which is more than any number takes. */
#define MAX_SHORT_LEN	128
/* Texts are copied in steps of this, and have that much room after them. */
#define COPY_STEP	32
/* A segment forgets its pieces at this many, so that memory does not grow with the input. */
#define MAX_PIECES	(1 << 17)
/* Half of a pipe, so that its reader can work while the next rows are made. */
#define FLUSH_AT	SZ_32K
/* A value with reserved bits, which stands for none. */
#define NO_DATA_SRC	(PERF_MEM_DATA_SRC_NONE | 1ULL << 63)
#define EIGHT_DIGITS	100000000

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
};

/* Adjacent columns of one scope. */
struct segment {
	enum dump_scope		 scope;
	struct column		*first;
	struct column		*end;
	struct u64_table	 pieces;
};

struct dump_writer {
	enum dump_format_id	 format;
	const char		*sep;
	struct column		 columns[DUMP_MAX_FIELDS];
	int			 nr_columns;
	struct segment		 segments[DUMP_MAX_FIELDS];
	int			 nr_segments;
	struct piece		*end_of_row;
	size_t			 fixed_len;	/* the most that a row takes without its texts */
	bool			 is_terminal;
	struct strbuf		 out;

	FILE			*scratch;
	char			*scratch_bytes;
	size_t			 scratch_len;
};

static struct piece *piece__new(const char *bytes, size_t len)
{
	struct piece *piece = zalloc(sizeof(*piece) + len + COPY_STEP);

	if (piece) {
		piece->len = len;
		memcpy(piece->bytes, bytes, len);
	}
	return piece;
}

/* Takes what has been printed to writer->scratch. */
static struct piece *take_piece(struct dump_writer *writer)
{
	struct piece *piece = NULL;

	if (!fflush(writer->scratch))
		piece = piece__new(writer->scratch_bytes, writer->scratch_len);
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

static char *put_piece(char *p, const struct piece *piece)
{
	size_t len = piece->len, done = 0;

	do {
		memcpy(p + done, piece->bytes + done, COPY_STEP);
		done += COPY_STEP;
	} while (done < len);
	return p + len;
}

/* The eight digits of @n, with the first in the lowest byte, by halving them three times. */
static u64 decimal_digits(u32 n)
{
	u64 x = n / 10000 | (u64)(n % 10000) << 32, high;

	high = x * 10486 >> 20 & 0x0000007f0000007fULL;		/* each half / 100 */
	x = high | (x - 100 * high) << 16;
	high = x * 103 >> 10 & 0x000f000f000f000fULL;		/* each quarter / 10 */
	return high | (x - 10 * high) << 8;
}

/* A loop over the digits would end in a mispredicted branch for most numbers. */
static char *put_short_decimal(char *p, u32 n, bool padded)
{
	u64 digits = decimal_digits(n);
	int zeroes = padded ? 0 : __builtin_ctzll(digits | 1ULL << 56) / 8;

	digits = cpu_to_le64((digits | 0x3030303030303030ULL) >> 8 * zeroes);
	memcpy(p, &digits, sizeof(digits));
	return p + sizeof(digits) - zeroes;
}

static char *put_decimal(char *p, u64 n)
{
	return n < EIGHT_DIGITS ? put_short_decimal(p, n, false) : p + sprintf(p, "%" PRIu64, n);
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

static __always_inline char *put_number(struct dump_writer *writer, char *p, enum dump_type type,
					u64 n)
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
		*p++ = '0' + n % NSEC_PER_SEC / EIGHT_DIGITS;
		return put_quote(writer, put_short_decimal(p, n % EIGHT_DIGITS, true));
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

static char *put_long_piece(struct dump_writer *writer, char *p, const struct piece *piece)
{
	p = reserve(writer, p, piece->len);
	return p ? put_piece(p, piece) : NULL;
}

static noinline char *put_text(struct dump_writer *writer, char *p, const struct column *column,
			       struct dump_row *row)
{
	const struct dump_field *field = column->field;
	union dump_value value = { .new_text = NULL };
	bool missing = !field->get(row, &value) && column->missing;
	struct piece *piece = missing || row->err ? NULL : escape(writer, field, value.text);

	if (piece)
		p = put_long_piece(writer, p, piece);
	else
		p = row->err || !missing ? NULL : put_piece(p, column->missing);

	free(piece);
	if (field->type == DUMP_NEW_TEXT)
		free(value.new_text);
	return p;
}

static __always_inline char *put_column(struct dump_writer *writer, char *p,
					const struct column *column, struct dump_row *row)
{
	const struct dump_field *field = column->field;
	union dump_value value;

	p = put_piece(p, column->before);
	if (field->type == DUMP_TEXT || field->type == DUMP_NEW_TEXT)
		return put_text(writer, p, column, row);
	if (!field->get(row, &value) && column->missing)
		return put_piece(p, column->missing);
	return put_number(writer, p, field->type, value.number);
}

static __always_inline char *put_columns(struct dump_writer *writer, char *p,
					 const struct segment *segment, struct dump_row *row)
{
	for (const struct column *column = segment->first; p && column < segment->end; column++)
		p = put_column(writer, p, column, row);
	return p;
}

/* Formats the segment, and keeps a copy for the next sample with @key. */
static noinline char *put_new_piece(struct dump_writer *writer, char *p, struct segment *segment,
				    struct dump_row *row, u64 key)
{
	size_t start = p - writer->out.buf;
	struct piece *piece;

	p = put_columns(writer, p, segment, row);
	if (!p)
		return NULL;

	if (segment->pieces.nr == MAX_PIECES)
		u64_table__free_values(&segment->pieces);

	piece = piece__new(writer->out.buf + start, p - writer->out.buf - start);
	if (piece && u64_table__set_ptr(&segment->pieces, key, piece))
		free(piece);
	return p;
}

int dump_writer__row(struct dump_writer *writer, struct dump_row *row)
{
	/* An event that lacks a field must not share a piece with one that has it. */
	const u64 keys[] = {
		[DUMP_PER_TASK]		= (u64)row->sample->pid << 32 | row->task->id,
		[DUMP_PER_FUNCTION]	= row->function->id,
		[DUMP_PER_EVENT]	= ptr_key(row->sample->evsel),
		[DUMP_PER_DATA_SRC]	= row->sample_type & PERF_SAMPLE_DATA_SRC ?
					  row->sample->data_src : NO_DATA_SRC,
	};
	char *p = reserve(writer, writer->out.buf + writer->out.len, 0);

	for (int i = 0; p && i < writer->nr_segments; i++) {
		struct segment *segment = &writer->segments[i];
		u64 key = keys[segment->scope];
		struct piece *piece;

		if (segment->scope == DUMP_PER_SAMPLE) {
			p = put_columns(writer, p, segment, row);
			continue;
		}

		piece = u64_table__get_ptr(&segment->pieces, key);
		if (likely(piece && piece->len <= MAX_SHORT_LEN))
			p = put_piece(p, piece);
		else if (piece)
			p = put_long_piece(writer, p, piece);
		else
			p = put_new_piece(writer, p, segment, row, key);
	}
	if (!p || row->err)
		return -ENOMEM;

	writer->out.len = put_piece(p, writer->end_of_row) - writer->out.buf;
	return writer->is_terminal || writer->out.len >= FLUSH_AT ? dump_writer__flush(writer) : 0;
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

	if (first || writer->segments[writer->nr_segments - 1].scope != field->scope)
		writer->segments[writer->nr_segments++] =
			(struct segment) { field->scope, .first = column };
	writer->segments[writer->nr_segments - 1].end = column + 1;

	column->field = field;
	if (writer->format == FORMAT_JSON)
		fprintf(writer->scratch, "%c\"%s\":", first ? '{' : ',', field->name);
	else if (!first)
		fputs(writer->format == FORMAT_CSV ? "," : writer->sep ?: " ", writer->scratch);
	column->before = take_piece(writer);
	if (!column->before)
		return false;

	writer->fixed_len += column->before->len + MAX_SHORT_LEN;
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
	writer->is_terminal = isatty(STDOUT_FILENO);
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
		u64_table__free_values(&writer->segments[i].pieces);
	}
	if (writer->scratch)
		fclose(writer->scratch);
	free(writer->scratch_bytes);
	free(writer->end_of_row);
	strbuf_release(&writer->out);
	free(writer);
}
