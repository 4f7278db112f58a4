// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "builtin/plain-messages.h"
#include "util/debug.h"
#include "util/string2.h"

static ssize_t write_plain(void *original, const char *text, size_t size)
{
	char *copy = strndup(text, size), *rest = copy;

	if (!copy)
		return 0;

	while (rest) {
		char *line = strsep(&rest, "\n");

		fprintf(original, "%s%s", strreplace_cntrl(line), rest ? "\n" : "");
	}
	free(copy);
	return size;
}

void plain_messages__start(void)
{
	FILE *fp = fopencookie(debug_file(), "w", (cookie_io_functions_t) { .write = write_plain });

	if (!fp)
		return;

	/* The messages must keep their order among those that are printed to stderr directly. */
	setvbuf(fp, NULL, _IONBF, 0);
	debug_set_file(fp);
}
