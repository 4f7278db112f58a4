/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A source file of a recorded program. Its path comes from DWARF, and what is read may be sent on,
 * so only a regular file with the suffix of a source file is read.
 */
#ifndef __PERF_DATA_TEXT_H
#define __PERF_DATA_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

/* How a file compares with the one that was compiled. Only the first two may be used. */
enum data_fit {
	DATA_FIT_SAME,		/* by its checksum */
	DATA_FIT_UNCHECKED,	/* there is no checksum, and nothing speaks against it */
	DATA_FIT_OTHER_SUM,
	DATA_FIT_OTHER_CODE,
	DATA_FIT_NEWER,
	DATA_FIT_NO_FILE,
	DATA_NR_FITS,
};

/**
 * struct data_text - A whole file. All zeroes is an empty one.
 * @bytes: with a NUL after them
 * @size: without that
 * @lines: where each starts in @bytes
 * @nr_lines: how many
 * @mtime: when it was last written
 */
struct data_text {
	char		 *bytes;
	size_t		  size;
	const char	**lines;
	size_t		  nr_lines;
	time_t		  mtime;
};

/* @path may be NULL. The text is for data_text__exit(), whether or not this fails. */
bool data_text__read(struct data_text *text, const char *path);
void data_text__exit(struct data_text *text);

/* The line of a @number from 1 on, or NULL. @len gets its length, without its end. */
const char *data_text__line(const struct data_text *text, int number, size_t *len);

#endif /* __PERF_DATA_TEXT_H */
