// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <linux/kernel.h>

#include "data/files.h"
#include "data/snippet.h"
#include "data/source.h"
#include "data/symbols.h"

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

	*snippet = (struct data_snippet) { .fit = DATA_FIT_NO_FILE };
	if (code->image && data_text__read(&text, frame->path)) {
		/*
		 * Generated code has lines without DWARF, and so nothing to check a text against.
		 */
		dwarf = data_image__dwarf(code->image);
		snippet->fit = dwarf ? data_dwarf__fit(dwarf, code->addr, frame->path, &text) :
				       DATA_FIT_UNCHECKED;
	}

	/* The line of an inlined call need not be in the line table. */
	if (snippet->fit <= DATA_FIT_UNCHECKED && (size_t)frame->line > text.nr_lines)
		snippet->fit = DATA_FIT_OTHER_CODE;
	if (snippet->fit == DATA_FIT_UNCHECKED && text.mtime > as_of)
		snippet->fit = DATA_FIT_NEWER;
	if (snippet->fit <= DATA_FIT_UNCHECKED)
		quote(snippet, &text, frame->line);

	data_text__exit(&text);
}
