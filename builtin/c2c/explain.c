// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "builtin/c2c/display.h"
#include "builtin/c2c/edits.h"
#include "builtin/c2c/explain.h"
#include "builtin/c2c/misses.h"
#include "builtin/c2c/numa.h"
#include "builtin/c2c/text.h"
#include "builtin/c2c/view.h"
#include "util/c2c/advice/layout.h"
#include "util/c2c/advice/sharing.h"

static void print_statement(struct paragraph *p, const char *what, const struct paragraph *text)
{
	if (!text->text.len)
		return;

	paragraph__addf(p, "%s: %s", what, text->text.buf);
	paragraph__print(p, C2C_INDENT, strlen(what) + 2);
}

void c2c_explain__statements(struct paragraph *p, const struct c2c_finding *finding)
{
	print_statement(p, "Cause", &finding->cause);
	print_statement(p, "Fix", &finding->advice);
	print_statement(p, "Gain", &finding->gain);
}

static void print_line(struct paragraph *p, struct c2c_model *model, const struct c2c_line *line)
{
	const struct c2c_group *group = line->group;
	double latency = c2c_tally__latency(&group->tally);

	paragraph__addf(p, "%s 0x%" PRIx64 ", %zu thread%s",
			line->next ? "The first is line" : "Line", group->extent.address,
			group->threads.nr, plural(group->threads.nr));
	if (model->log->by_time && !line->collision &&
	    group->tally.stats.shared_time < 0.95 * group->tally.stats.time)
		paragraph__addf(p, ", %.1f%% of CPU time, shared or not",
				c2c_percent(group->tally.stats.time, model->log->totals.time));
	if (latency >= 0)
		paragraph__addf(p, ", mean load latency %.0f cycles", latency);
	if (model->rec->topology.nr_nodes > 1)
		c2c_text__nodes(p, group);
	paragraph__addf(p, ":");
	paragraph__print(p, C2C_INDENT, 2);
	c2c_explain__items(p, model, line);
}

static void print_collision(struct paragraph *p, struct c2c_model *model,
			    const struct c2c_collision *collision)
{
	fputc('\n', p->fp ?: stdout);
	if (collision->lines->is_alone)
		return print_line(p, model, collision->lines);

	paragraph__addf(p, "%" PRIu64 " pairs of samples collide, on %zu line%s%s:",
			collision->contest->pairs, collision->nr_lines, plural(collision->nr_lines),
			collision->is_everywhere ?
			" that stand for all that this code touches" : "");
	paragraph__print(p, C2C_INDENT, 2);
	c2c_explain__parties(p, model, collision);
}

static bool is_first_with_layout(const struct c2c_findings *findings, size_t index)
{
	const struct c2c_finding *finding = findings->all.items[index], *other;

	while (index--) {
		other = findings->all.items[index];
		if (other->collision && other->collision->layout == finding->collision->layout)
			return false;
	}
	return true;
}

static void print_finding(struct paragraph *p, struct c2c_session *session, size_t index,
			  bool is_alone)
{
	const struct c2c_finding *finding = session->findings.all.items[index];
	const struct c2c_collision *collision = finding->collision;
	u64 hitms = collision ? collision->stats.tot_hitm : 0;

	paragraph__addf(p, "#%zu %s: %s, %.1f%% of %s", index, finding->name, finding->title,
			finding->percent, c2c_text__whole(&session->log));
	if (hitms)
		paragraph__addf(p, " and %.1f%% of Total HITMs",
				c2c_percent(hitms, session->log.totals.tot_hitm));
	if (collision && collision->nr_lines > 1 && !collision->is_everywhere)
		paragraph__addf(p, " in %zu lines", collision->nr_lines);
	paragraph__print(p, 0, C2C_INDENT);
	c2c_explain__statements(p, finding);

	if (finding->miss)
		return c2c_explain__miss(p, &session->contention.model, finding);
	if (!collision)
		return c2c_explain__placement(p, finding->group);

	print_collision(p, &session->contention.model, collision);
	if (collision->layout && !is_alone && !is_first_with_layout(&session->findings, index))
		return;

	if (collision->layout)
		c2c_explain__layout(p, collision->layout);
	c2c_explain__edits(p, finding);
}

static void print_quiet_line(struct paragraph *p, const struct c2c_session *session,
			     struct c2c_model *model, const struct c2c_line *line, size_t index)
{
	const struct c2c_display *display = session->display;
	struct c2c_finding finding;

	if (c2c_line__finding(&finding, model, line))
		p->err = -ENOMEM;

	paragraph__addf(p, "#%zu %s: %s, %.1f%% of %s", index, finding.name, finding.title,
			c2c_percent(line->group->tally.count,
				    c2c_display__whole(display, &session->log.totals)),
			c2c_display__whole_title(display));
	paragraph__print(p, 0, C2C_INDENT);
	c2c_explain__statements(p, &finding);
	c2c_finding__exit(&finding);

	fputc('\n', p->fp ?: stdout);
	print_line(p, model, line);
}

void c2c_explain__line(struct paragraph *p, struct c2c_session *session, struct c2c_model *model,
		       const struct c2c_line *line)
{
	for (size_t i = 0; line->collision && i < session->findings.all.nr; i++) {
		const struct c2c_finding *finding = session->findings.all.items[i];

		if (finding->collision == line->collision)
			return print_finding(p, session, i, true);
	}
	print_quiet_line(p, session, model, line, line->group - model->groups);
}

void c2c_explain__finding(struct paragraph *p, struct c2c_session *session, size_t index)
{
	print_finding(p, session, index, true);
}

void c2c_explain__headline(struct paragraph *p, const struct c2c_session *session, size_t shown)
{
	const struct c2c_findings *findings = &session->findings;
	const struct mem_log *log = &session->log;

	if (findings->all.nr)
		paragraph__addf(p, "%zu finding%s with %.1f%% of the ", findings->all.nr,
				plural(findings->all.nr), c2c_findings__percent(findings));
	else
		paragraph__addf(p, "0 findings in the ");
	if (log->by_time)
		paragraph__addf(p, "%.1f ms of ", (double)log->totals.time / NSEC_PER_MSEC);
	if (log->totals.time || log->by_time)
		paragraph__addf(p, "%s in ", c2c_text__whole(log));
	paragraph__addf(p, "%" PRIu64 " sample%s.", log->totals.nr_entries,
			plural(log->totals.nr_entries));
	c2c_session__describe_unjudged(session, /*once=*/true, p);
	c2c_session__describe_unjudged_misses(session, /*once=*/true, p);
	if (shown < findings->all.nr)
		paragraph__addf(p, " These are the top %zu.", shown);
	paragraph__print(p, 0, 0);
}

/* A mode that ranks by misses or by stalls asks about those first. */
static bool comes_first(const struct c2c_session *session, const struct c2c_finding *finding)
{
	return !session->request->display || !session->display->is_about_misses ||
	       !finding->collision;
}

/* Returns how many it has printed. */
static size_t print_findings(struct paragraph *p, struct c2c_session *session, bool with_placements)
{
	const struct id_pool *all = &session->findings.all;
	size_t nr = 0;

	for (int is_late = 0; is_late < 2; is_late++) {
		for (size_t i = 0; i < all->nr && nr < session->limits.top; i++) {
			const struct c2c_finding *finding = all->items[i];

			if (comes_first(session, finding) == is_late ||
			    (finding->group && !with_placements))
				continue;

			putchar('\n');
			print_finding(p, session, i, false);
			nr++;
		}
	}
	return nr;
}

/* Ahead of the placements of objects, so that no grouping hides a finding. */
int c2c_report__print_other_findings(struct c2c_report *report)
{
	struct c2c_session *session = &report->session;
	struct paragraph p = { .err = 0 };

	if (session->findings.all.nr)
		c2c_explain__headline(&p, session,
				      min(session->findings.all.nr, session->limits.top));
	print_findings(&p, session, false);
	if (session->findings.all.nr)
		putchar('\n');
	return paragraph__exit(&p);
}

/* The findings come first. Any room that is left goes to the top lines that are in none. */
int c2c_report__print_findings(struct c2c_report *report)
{
	struct c2c_session *session = &report->session;
	size_t nr = min(session->findings.all.nr, session->limits.top);
	struct c2c_model *model = &report->model;
	struct paragraph p = { .err = 0 };

	c2c_explain__headline(&p, session, nr);
	print_findings(&p, session, true);

	for (size_t i = 0; i < model->ranking.nr && nr < session->limits.top; i++) {
		const struct c2c_group *group = &model->groups[i];

		if (group->line->collision ||
		    c2c_misses__explain(&session->findings.misses, group->main->site, model->log))
			continue;

		if (nr == session->findings.all.nr)
			printf("\nThe top lines that are in no finding:\n");
		putchar('\n');
		print_quiet_line(&p, session, model, group->line, nr++);
	}
	return paragraph__exit(&p);
}
