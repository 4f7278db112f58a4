// SPDX-License-Identifier: GPL-2.0
/* The list of findings in the TUI, and one finding in a window. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ttydefaults.h>

#include "builtin/c2c/explain.h"
#include "builtin/c2c/session.h"
#include "builtin/c2c/text.h"
#include "ui/browser.h"
#include "ui/keysyms.h"
#include "ui/libslang.h"
#include "util/paragraph.h"
#include "util/string2.h"

/* Text is wrapped to the terminal, but a narrower column than this would be mostly indentation. */
#define MIN_WIDTH	40
#define MAX_NAME	256

/**
 * struct window - Rows of text that are printed into @p, and then shown
 * @b: the browser
 * @p: for the caller to print with
 * @text: what it has printed
 * @size: of that
 * @nr_choices: how many rows at the top can be chosen. The others can only be scrolled to.
 */
struct window {
	struct ui_browser	 b;
	struct paragraph	 p;
	char			*text;
	size_t			 size;
	size_t			 nr_choices;
};

static void write_row(struct ui_browser *browser, void *entry, int row)
{
	bool is_chosen = ui_browser__is_current_entry(browser, row) &&
			 container_of(browser, struct window, b)->nr_choices;

	ui_browser__set_color(browser, is_chosen ? HE_COLORSET_SELECTED : HE_COLORSET_NORMAL);
	ui_browser__write_nstring(browser, *(char **)entry, browser->width);
}

static bool window__open(struct window *w)
{
	*w = (struct window) {
		.b = {
			.refresh	= ui_browser__argv_refresh,
			.seek		= ui_browser__argv_seek,
			.write		= write_row,
		},
		.p.width = min(max(SLtt_Screen_Cols - 1, MIN_WIDTH), PARAGRAPH_WIDTH),
	};
	w->p.fp = open_memstream(&w->text, &w->size);
	return w->p.fp;
}

static bool window__split(struct window *w)
{
	char **rows;

	fclose(w->p.fp);
	paragraph__exit(&w->p);
	rows = calloc(w->size + 1, sizeof(*rows));
	for (char *rest = w->text; rows && rest && *rest;)
		rows[w->b.nr_entries++] = strsep(&rest, "\n");
	w->b.entries = rows;
	return w->b.nr_entries;
}

/* Returns the first key that is one of @keys, or 'q'. */
static int window__run(struct window *w, const char *title, const char *help, const char *keys)
{
	int key = 0;

	if (ui_browser__show(&w->b, title, "%s", help) < 0)
		return 'q';

	while (key <= 0 || key > 127 || !strchr(keys, key)) {
		key = ui_browser__run(&w->b, 0);
		if (key == K_ESC || key == CTRL('c') || key < 0 ||
		    (key == K_LEFT && !w->nr_choices))
			key = 'q';
	}
	ui_browser__hide(&w->b);
	return key;
}

static void window__close(struct window *w)
{
	free(w->b.entries);
	free(w->text);
}

static void show_finding(struct window *w)
{
	if (window__split(w))
		window__run(w, "Finding", "q - back", "q");
	window__close(w);
}

static struct c2c_session *model__session(struct c2c_model *model)
{
	return container_of(model->rec, struct c2c_session, rec);
}

void c2c_explain__browse(struct c2c_model *model, const struct c2c_group *line)
{
	struct window w;

	if (!window__open(&w))
		return;

	if (!c2c_session__find(model__session(model)))
		c2c_explain__line(&w.p, model__session(model), model, line->line);
	show_finding(&w);
}

static void print_list(struct window *w, struct c2c_session *session, struct c2c_model *model)
{
	const struct c2c_finding *finding;
	int width = 0;

	id_pool__for_each(&session->findings.all, finding)
		width = max_t(int, width, strlen(finding->title));

	mem_gaps__forget(&session->rec.gaps);

	id_pool__for_each(&session->findings.all, finding) {
		char name[MAX_NAME];

		c2c_text__brief_name(name, sizeof(name), finding->name);
		paragraph__addf(&w->p, "#%-2zu %5.1f%%  %-*s  %s", w->nr_choices++,
				finding->percent, width, finding->title, name);
		if (finding->srcline)
			paragraph__addf(&w->p, "  at %s", finding->srcline);
		if (w->p.text.len)
			fprintf(w->p.fp, "%s\n", strreplace_cntrl(w->p.text.buf));
		w->p.text.len = 0;
	}

	if (w->nr_choices)
		fputc('\n', w->p.fp);
	c2c_explain__headline(&w->p, session, w->nr_choices);
	mem_gaps__print(&session->rec.gaps, MEM_TOLD_AT_END, &w->p);
	c2c_session__advise(session, model, /*after_headline=*/true, &w->p);
}

bool c2c_explain__browse_findings(struct c2c_model *model, bool is_first_screen)
{
	struct c2c_session *session = model__session(model);
	struct window list, detail;
	char help[80];
	int key = 't';

	if (c2c_session__find(session) || !window__open(&list))
		return true;

	/* reset abort key so that it can get Ctrl-C as a key */
	SLang_reset_tty();
	SLang_init_tty(0, 0, 0);

	print_list(&list, session, model);
	scnprintf(help, sizeof(help), "%st - table of cache lines, q - %s",
		  list.nr_choices ? "ENTER - cause and fix, " : "",
		  is_first_screen ? "quit" : "back");

	for (bool is_open = window__split(&list); is_open; is_open = key != 'q' && key != 't') {
		key = window__run(&list, "Findings", help, "qtd\r\n");
		if (key != 'q' && key != 't' && list.b.index < list.nr_choices &&
		    window__open(&detail)) {
			c2c_explain__finding(&detail.p, session, list.b.index);
			show_finding(&detail);
		}
	}
	window__close(&list);
	return key == 't' || !is_first_screen;
}
