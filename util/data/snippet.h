/* SPDX-License-Identifier: GPL-2.0 */
/* The few lines of source around a frame's. They are quoted only if the file fits its DWARF. */
#ifndef __PERF_DATA_SNIPPET_H
#define __PERF_DATA_SNIPPET_H

#include <stddef.h>
#include <time.h>
#include <linux/compiler.h>
#include <linux/types.h>

#include "data/text.h"

struct data_code;
struct data_dwarf;
struct data_frame;

/* So many lines before the frame's, and as many after. */
#define DATA_SNIPPET_CONTEXT	2
#define DATA_SNIPPET_LINES	(2 * DATA_SNIPPET_CONTEXT + 1)
#define DATA_SNIPPET_WIDTH	160

/**
 * struct data_snippet - Some lines of a file
 * @fit: of the file
 * @first: the number of the first
 * @nr_lines: 0 if the file is not to be quoted
 * @lines: without their ends, and with "..." where one was cut
 */
struct data_snippet {
	enum data_fit	fit;
	int		first;
	int		nr_lines;
	char		lines[DATA_SNIPPET_LINES][DATA_SNIPPET_WIDTH + sizeof("...")];
};

/* @frame is one of @code. A file without a checksum must not have changed after @as_of. */
void data_snippet__read(struct data_snippet *snippet, const struct data_code *code,
			const struct data_frame *frame, time_t as_of);

#ifdef HAVE_LIBDW_SUPPORT
/* Compares @text with the file @path of the unit that has the code at @addr. */
enum data_fit data_dwarf__fit(struct data_dwarf *dwarf, u64 addr, const char *path,
			      const struct data_text *text);
#else
static inline enum data_fit data_dwarf__fit(struct data_dwarf *dwarf __maybe_unused,
					    u64 addr __maybe_unused,
					    const char *path __maybe_unused,
					    const struct data_text *text __maybe_unused)
{
	return DATA_FIT_OTHER_CODE;
}
#endif

#endif /* __PERF_DATA_SNIPPET_H */
