// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/sizes.h>

#include "data/files.h"
#include "data/snippet.h"
#include "data/source.h"
#include "data/symbols.h"
#include "util.h"

#define MAX_FILE_SIZE SZ_16M

static const char * const suffixes[] = {
	"c", "h", "cc", "hh", "cpp", "hpp", "cxx", "hxx", "c++", "h++", "tcc", "inc", "inl", "ipp",
	"cu", "m", "mm", "s", "asm", "rs", "go", "zig", "d", "swift", "f", "f90", "adb", "ads",
	"js", "mjs", "cjs",
};

static bool has_source_suffix(const char *path)
{
	const char *dot = strrchr(path, '.');

	for (size_t i = 0; dot && i < ARRAY_SIZE(suffixes); i++) {
		if (!strcasecmp(dot + 1, suffixes[i]))
			return true;
	}
	return false;
}

/* A relative path is from a directory that is not known, and may be another file here. */
static int open_source(const char *path, struct stat *st)
{
	char *real = path && *path == '/' ? realpath(path, NULL) : NULL;
	int fd = -1;

	if (real && has_source_suffix(real) && !stat(real, st) && S_ISREG(st->st_mode) &&
	    st->st_size <= MAX_FILE_SIZE)
		fd = open(real, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	free(real);
	return fd;
}

static bool text__read(struct data_text *text, int fd, size_t size)
{
	size_t alloc = 0;

	text->size = size;
	text->bytes = calloc(size + 1, 1);
	if (!text->bytes || readn(fd, text->bytes, size) != (ssize_t)size)
		return false;

	for (const char *line = text->bytes; line < text->bytes + size;
	     line = strchrnul(line, '\n') + 1) {
		if (realloc_array_as_needed(text->lines, alloc, text->nr_lines, NULL))
			return false;
		text->lines[text->nr_lines++] = line;
	}
	return true;
}

const char *data_text__line(const struct data_text *text, int number, size_t *len)
{
	const char *line = (size_t)number - 1 < text->nr_lines ? text->lines[number - 1] : NULL;

	*len = line ? strcspn(line, "\r\n") : 0;
	return line;
}

static void add_line(struct data_snippet *snippet, const char *text, size_t len)
{
	size_t kept = min_t(size_t, len, DATA_SNIPPET_WIDTH);

	/* Not within a character. */
	while (kept && kept < len && (text[kept] & 0xc0) == 0x80)
		kept--;
	scnprintf(snippet->lines[snippet->nr_lines++], sizeof(snippet->lines[0]), "%.*s%s",
		  (int)kept, text, kept < len ? "..." : "");
}

static void quote(struct data_snippet *snippet, const struct data_text *text, int middle)
{
	snippet->first = max(middle - DATA_SNIPPET_CONTEXT, 1);
	for (int number = snippet->first; number - DATA_SNIPPET_CONTEXT <= middle; number++) {
		size_t len;
		const char *line = data_text__line(text, number, &len);

		if (line)
			add_line(snippet, line, len);
	}
}

void data_snippet__read(struct data_snippet *snippet, const struct data_code *code,
			const struct data_frame *frame, time_t as_of)
{
	struct data_text text = { .bytes = NULL };
	struct data_dwarf *dwarf;
	struct stat st;
	int fd = code->image ? open_source(frame->path, &st) : -1;

	*snippet = (struct data_snippet) { .fit = DATA_FIT_NO_FILE };
	if (fd < 0)
		return;

	/* Generated code has lines without DWARF, and so nothing to check the text against. */
	dwarf = data_image__dwarf(code->image);
	if (text__read(&text, fd, st.st_size))
		snippet->fit = dwarf ? data_dwarf__fit(dwarf, code->addr, frame->path, &text) :
				       DATA_FIT_UNCHECKED;

	/* The line of an inlined call need not be in the line table. */
	if (snippet->fit <= DATA_FIT_UNCHECKED && (size_t)frame->line > text.nr_lines)
		snippet->fit = DATA_FIT_OTHER_CODE;
	if (snippet->fit == DATA_FIT_UNCHECKED && st.st_mtime > as_of)
		snippet->fit = DATA_FIT_NEWER;
	if (snippet->fit <= DATA_FIT_UNCHECKED)
		quote(snippet, &text, frame->line);

	free(text.lines);
	free(text.bytes);
	close(fd);
}
