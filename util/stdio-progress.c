// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/sizes.h>

#include "stdio-progress.h"
#include "ui/progress.h"

static int printed;

static void update(struct ui_progress *progress)
{
	/* Anything less is read before the eye has caught it. */
	if (!progress->size || progress->total < SZ_8M)
		return;

	printed = fprintf(stderr, "%s %3" PRIu64 "%%\r", progress->title,
			  min(progress->curr, progress->total) * 100 / progress->total);
}

static void finish(void)
{
	if (printed > 0)
		fprintf(stderr, "%*s\r", printed, "");
	printed = 0;
}

static struct ui_progress_ops ops = {
	.update	= update,
	.finish	= finish,
};

void stdio_progress__init(void)
{
	if (isatty(STDERR_FILENO))
		ui_progress__ops = &ops;
}
