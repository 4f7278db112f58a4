// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/sizes.h>

#include "data/text.h"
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

static bool read_lines(struct data_text *text, int fd, size_t size)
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

bool data_text__read(struct data_text *text, const char *path)
{
	struct stat st;
	int fd = open_source(path, &st);
	bool ok = fd >= 0 && read_lines(text, fd, st.st_size);

	if (fd >= 0) {
		text->mtime = st.st_mtime;
		close(fd);
	}
	return ok;
}

void data_text__exit(struct data_text *text)
{
	free(text->lines);
	free(text->bytes);
	*text = (struct data_text) { .bytes = NULL };
}

const char *data_text__line(const struct data_text *text, int number, size_t *len)
{
	const char *line = (size_t)number - 1 < text->nr_lines ? text->lines[number - 1] : NULL;

	*len = line ? strcspn(line, "\r\n") : 0;
	return line;
}
