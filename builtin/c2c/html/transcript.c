// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/sizes.h>
#include <linux/string.h>

#include "builtin/c2c/html/transcript.h"
#include "ui/util.h"
#include "util/debug.h"
#include "util/strbuf.h"

#define MAX_SIZE SZ_8K

static struct strbuf transcript;
static FILE *tee, *original;

static void keep(const char *text, size_t size)
{
	if (transcript.len < MAX_SIZE)
		strbuf_add(&transcript, text, size);
}

static ssize_t tee__write(void *cookie __maybe_unused, const char *text, size_t size)
{
	keep(text, size);
	fwrite(text, 1, size, original);
	return size;
}

/* As ui/util.c prints it. */
static int announce(const char *title, const char *format, va_list args)
{
	char *text;

	if (vasprintf(&text, format, args) < 0)
		return -1;

	fprintf(stderr, "%s:\n%s", title, text);
	strreplace(text, '\n', ' ');
	keep(text, strlen(strim(text)));
	keep("\n", 1);
	free(text);
	return 0;
}

static int announce_error(const char *format, va_list args)
{
	return announce("Error", format, args);
}

static int announce_warning(const char *format, va_list args)
{
	return announce("Warning", format, args);
}

static struct perf_error_ops announcers = { .error = announce_error, .warning = announce_warning };

void c2c_transcript__start(void)
{
	perf_error__register(&announcers);

	/* With -v, warnings cannot be told from the debugging output. */
	original = debug_file();
	tee = verbose > 0 ? NULL :
	      fopencookie(NULL, "w", (cookie_io_functions_t) { .write = tee__write });
	if (tee) {
		setvbuf(tee, NULL, _IOLBF, 0);
		debug_set_file(tee);
	}
}

char *c2c_transcript__stop(void)
{
	perf_error__unregister(&announcers);
	if (tee) {
		debug_set_file(original);
		fclose(tee);
		tee = NULL;
	}
	return transcript.len ? strbuf_detach(&transcript, NULL) : NULL;
}
