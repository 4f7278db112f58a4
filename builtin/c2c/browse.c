// SPDX-License-Identifier: GPL-2.0
/* A finding in a window of the TUI. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ttydefaults.h>

#include "builtin/c2c/explain.h"
#include "builtin/c2c/session.h"
#include "ui/browser.h"
#include "ui/keysyms.h"
#include "util/paragraph.h"

static void write_row(struct ui_browser *browser, void *entry, int row __maybe_unused)
{
	ui_browser__set_color(browser, HE_COLORSET_NORMAL);
	ui_browser__write_nstring(browser, *(char **)entry, browser->width);
}

static void browse(char **rows, size_t nr)
{
	struct ui_browser browser = {
		.entries	= rows,
		.nr_entries	= nr,
		.refresh	= ui_browser__argv_refresh,
		.seek		= ui_browser__argv_seek,
		.write		= write_row,
	};
	int key = 0;

	if (ui_browser__show(&browser, "Finding", "q: back") < 0)
		return;

	while (key != 'q' && key != K_ESC && key != K_LEFT && key != CTRL('c') && key >= 0)
		key = ui_browser__run(&browser, 0);
	ui_browser__hide(&browser);
}

void c2c_explain__browse(struct c2c_model *model, const struct c2c_group *line)
{
	struct c2c_session *session = container_of(model->rec, struct c2c_session, rec);
	char *text = NULL, **rows;
	size_t size = 0, nr = 0;
	struct paragraph p = { .fp = open_memstream(&text, &size) };

	if (!p.fp)
		return;

	if (!c2c_session__find(session))
		c2c_explain__line(&p, session, model, line->line);
	fclose(p.fp);
	paragraph__exit(&p);

	rows = calloc(size + 1, sizeof(*rows));
	for (char *rest = text; rows && rest && *rest;)
		rows[nr++] = strsep(&rest, "\n");
	if (nr)
		browse(rows, nr);
	free(rows);
	free(text);
}
