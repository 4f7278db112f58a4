// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/sizes.h>

#include "data/snippet.h"
#include "data/source.h"

#define MAX_FILE_SIZE SZ_16M

static const char * const suffixes[] = {
	"c", "h", "cc", "hh", "cpp", "hpp", "cxx", "hxx", "c++", "h++", "tcc", "inc", "inl", "ipp",
	"cu", "m", "mm", "s", "asm", "rs", "go", "zig", "d", "swift", "f", "f90", "adb", "ads",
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
static FILE *open_source(const char *path, struct stat *st)
{
	char *real = path && *path == '/' ? realpath(path, NULL) : NULL;
	FILE *file = NULL;
	int fd = -1;

	if (real && has_source_suffix(real) && !stat(real, st) && S_ISREG(st->st_mode) &&
	    st->st_size <= MAX_FILE_SIZE)
		fd = open(real, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd >= 0)
		file = fdopen(fd, "r");
	if (fd >= 0 && !file)
		close(fd);
	free(real);
	return file;
}

static void add_line(struct data_snippet *snippet, const char *text)
{
	size_t len = strcspn(text, "\r\n"), kept = min_t(size_t, len, DATA_SNIPPET_WIDTH);

	/* Not within a character. */
	while (kept && kept < len && (text[kept] & 0xc0) == 0x80)
		kept--;
	scnprintf(snippet->lines[snippet->nr_lines++], sizeof(snippet->lines[0]), "%.*s%s",
		  (int)kept, text, kept < len ? "..." : "");
}

void data_snippet__read(struct data_snippet *snippet, const struct data_frame *frame, time_t as_of)
{
	struct stat st;
	FILE *file = frame->line > 0 ? open_source(frame->path, &st) : NULL;
	char *text = NULL;
	size_t size = 0;
	int line = 0;

	memset(snippet, 0, sizeof(*snippet));
	if (!file)
		return;

	snippet->is_newer = st.st_mtime > as_of;
	snippet->first = max(frame->line - DATA_SNIPPET_CONTEXT, 1);
	while (!snippet->is_newer && line - DATA_SNIPPET_CONTEXT < frame->line &&
	       getline(&text, &size, file) > 0) {
		if (++line >= snippet->first)
			add_line(snippet, text);
	}
	if (line < frame->line)
		snippet->nr_lines = 0;

	free(text);
	fclose(file);
}
