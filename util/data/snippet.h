/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The few lines of source around a frame's. The path comes from a program's DWARF, and what is
 * read may be sent on, so only a regular file with the suffix of a source file is read.
 */
#ifndef __PERF_DATA_SNIPPET_H
#define __PERF_DATA_SNIPPET_H

#include <stdbool.h>
#include <time.h>

struct data_frame;

/* So many lines before the frame's, and as many after. */
#define DATA_SNIPPET_CONTEXT	2
#define DATA_SNIPPET_LINES	(2 * DATA_SNIPPET_CONTEXT + 1)
#define DATA_SNIPPET_WIDTH	160

/**
 * struct data_snippet - Some lines of a file
 * @is_newer: the file has changed since, so it has none
 * @first: the number of the first
 * @nr_lines: 0 if the file is not at hand, or too short
 * @lines: without their ends, and with "..." where one was cut
 */
struct data_snippet {
	bool	is_newer;
	int	first;
	int	nr_lines;
	char	lines[DATA_SNIPPET_LINES][DATA_SNIPPET_WIDTH + sizeof("...")];
};

/* @as_of is a time by which the file must have been as it was compiled. */
void data_snippet__read(struct data_snippet *snippet, const struct data_frame *frame, time_t as_of);

#endif /* __PERF_DATA_SNIPPET_H */
