// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "builtin/c2c/display.h"
#include "builtin/c2c/explain.h"
#include "builtin/c2c/text.h"
#include "builtin/c2c/view.h"
#include "util/c2c/advice/finding.h"
#include "util/c2c/advice/layout.h"
#include "util/paragraph.h"

static void print_heading(struct paragraph *p, const struct c2c_model *model,
			  const struct c2c_display *display, const struct c2c_group *line)
{
	u64 count = 0, whole = c2c_display__whole(display, &model->log->totals);
	const struct c2c_group *alike = line->line.first_alike ?: line;
	bool is_variable = line->main->data.object->kind == DATA_VARIABLE;
	size_t nr = 0;

	for (; alike; alike = alike->line.next_alike, nr++)
		count += alike->tally.count;

	paragraph__addf(p, "#%zu %s: %s, %.1f%% of %s", line - model->groups,
			nr > 1 && is_variable ? line->extent.name : line->label,
			c2c_finding__title(line), c2c_percent(count, whole),
			c2c_display__whole_title(display));
	if (nr > 1)
		paragraph__addf(p, " in %zu lines", nr);
	paragraph__print(p, 0, C2C_INDENT);
}

static void print_facts(struct paragraph *p, const struct c2c_model *model,
			const struct c2c_display *display, const struct c2c_group *line)
{
	double latency = c2c_tally__latency(&line->tally);

	paragraph__addf(p, "%s 0x%" PRIx64 ", %zu thread%s",
			line->line.next_alike ? "The first is line" : "Line", line->extent.address,
			line->threads.nr, plural(line->threads.nr));
	if (display->whole && line->tally.count < 0.95 * line->tally.stats.time)
		paragraph__addf(p,
				", %.1f%% of CPU time, shared or not",
				c2c_percent(line->tally.stats.time, model->log->totals.time));
	if (latency >= 0)
		paragraph__addf(p, ", mean load latency %.0f cycles", latency);
	if (model->rec->topology.nr_nodes > 1)
		c2c_text__nodes(p, line);
	paragraph__addf(p, ":");
	paragraph__print(p, C2C_INDENT, 2);
}

void c2c_explain__statement(struct paragraph *p, const char *what, const char *text)
{
	if (!text)
		return;

	paragraph__addf(p, "%s: %s", what, text);
	paragraph__print(p, C2C_INDENT, strlen(what) + 2);
}

void c2c_explain__line(struct paragraph *p, struct c2c_model *model,
		       const struct c2c_display *display, const struct c2c_group *line)
{
	struct c2c_finding finding;

	if (c2c_finding__init(&finding, model, line)) {
		p->err = -ENOMEM;
		return;
	}

	print_heading(p, model, display, line);
	c2c_explain__statement(p, "Cause", finding.reason);
	c2c_explain__statement(p, "Fix", finding.advice);
	c2c_explain__statement(p, "Gain", finding.bound);
	c2c_finding__exit(&finding);

	fputc('\n', p->fp ?: stdout);
	print_facts(p, model, display, line);
	c2c_explain__evidence(p, model, line);
}

static bool is_first_with_layout(const struct c2c_model *model, const struct c2c_group *line)
{
	for (const struct c2c_group *other = model->groups; other < line; other++) {
		if (other->line.layout == line->line.layout)
			return false;
	}
	return true;
}

int c2c_report__print_findings(struct c2c_report *report)
{
	struct c2c_model *model = &report->model;
	struct paragraph p = { .err = 0 };

	c2c_text__heading(&p, report);
	for (size_t i = 0; i < model->ranking.nr; i++) {
		const struct c2c_group *line = &model->groups[i];

		if (line->line.first_alike && line->line.first_alike != line)
			continue;

		putchar('\n');
		c2c_explain__line(&p, model, report->session.display, line);
		if (line->line.layout && is_first_with_layout(model, line))
			c2c_explain__layout(&p, line->line.layout);
	}
	return paragraph__exit(&p);
}
