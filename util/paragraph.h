/* SPDX-License-Identifier: GPL-2.0 */
/* Text that is put together with paragraph__addf(), then wrapped by paragraph__print(). */
#ifndef __PERF_PARAGRAPH_H
#define __PERF_PARAGRAPH_H

#include <stdio.h>
#include <linux/compiler.h>

#include "strbuf.h"

#define PARAGRAPH_WIDTH 100

/**
 * struct paragraph - Text so far. All zeroes is an empty one.
 * @text: not yet printed
 * @fp: where to, or NULL for stdout
 * @width: to wrap at, or 0 for PARAGRAPH_WIDTH
 * @err: from any call so far
 */
struct paragraph {
	struct strbuf	text;
	FILE		*fp;
	int		width;
	int		err;
};

void paragraph__addf(struct paragraph *p, const char *fmt, ...) __printf(2, 3);
/* Adds the sentences of @other, after a space if both have any. */
void paragraph__append(struct paragraph *p, const struct paragraph *other);

/* Prints it and starts anew. Lines after the first are indented by @hang more. */
void paragraph__print_verbatim(struct paragraph *p, int indent, int hang);
/* The same, but unless perf is verbose, long lists of template arguments are cut short. */
void paragraph__print(struct paragraph *p, int indent, int hang);
/* Returns 0, or -ENOMEM if some text was lost. */
int paragraph__exit(struct paragraph *p);

#endif /* __PERF_PARAGRAPH_H */
