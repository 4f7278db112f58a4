// SPDX-License-Identifier: GPL-2.0
/* Reads a recording for perf c2c, and settles the defaults that depend on it. */
#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <stdint.h>

#include "c2c-coverage.h"
#include "c2c-display.h"
#include "c2c-session.h"
#include "ui/ui.h"
#include "util/cacheline.h"
#include "util/debug.h"
#include "util/paragraph.h"
#include "util/session.h"
#include "util/sort.h"
#include "util/stdio-progress.h"
#include "util/symbol.h"

#define MIN_LINE_SHARE 0.001

static struct c2c_limits limits_for(const struct c2c_request *request,
				    const struct c2c_display *display)
{
	if (request->show_all)
		return (struct c2c_limits) { .top = SIZE_MAX, .with_zero = !display->top };
	if (request->top || display->top)
		return (struct c2c_limits) { .top = request->top ?: display->top };
	return (struct c2c_limits) { .top = SIZE_MAX, .min_share = MIN_LINE_SHARE };
}

static const char *default_display(const struct mem_recording *rec)
{
	if (mem_recording__is_timer(rec))
		return "shared";

	/* Most Arm CPUs report peer snoops, and no HITMs. */
	return perf_env__e_machine(perf_session__env(rec->session), NULL) == EM_AARCH64 ? "peer" :
											  "tot";
}

static int begin(struct mem_log *log)
{
	struct c2c_session *session = container_of(log, struct c2c_session, log);
	const struct c2c_display *asked = session->display ?:
					  c2c_display__find(default_display(&log->rec));

	session->display = mem_recording__is_timer(&log->rec) ? asked->by_timer : asked;
	if (!session->display) {
		pr_err("%s is a timer recording, and only hardware can tell %s (-d %s).\n",
		       log->rec.data.path ?: "The pipe", asked->title, asked->name);
		pr_err("Use -d shared for contention, and -d time --group-by object for stalls.\n");
		return -EINVAL;
	}
	return session->begin ? session->begin(session) : 0;
}

/* Without any loads there is no telling, and nothing to choose between. */
static bool lacks_snoop(const struct c2c_session *session)
{
	return session->display->needs_snoop && session->log.totals.load &&
	       !(mem_recording__tells(&session->log.rec) & MEM_TELLS_SNOOP);
}

int c2c_session__open(struct c2c_session *session, const char *path,
		      const struct c2c_request *request)
{
	mem_log__init(&session->log);
	session->log.begin = begin;
	session->log.rec.filter = request->filter;
	session->request = request;

	if (request->display) {
		session->display = c2c_display__find(request->display);
		if (!session->display)
			return -1;
	}
	return mem_recording__open(&session->log.rec, path, symbol_conf.force);
}

int c2c_session__read(struct c2c_session *session)
{
	struct mem_topology *topology = &session->log.rec.topology;
	int err;

	if (use_browser <= 0)
		stdio_progress__init();

	err = mem_log__read(&session->log);
	if (err)
		return err;

	if (!session->request->display && lacks_snoop(session))
		session->display = c2c_display__find("shared");
	session->limits = limits_for(session->request, session->display);

	cacheline_size__set(topology->line_size);
	err = c2c_keys__init(&session->lines, &session->log, topology->line_size << chk_double_cl);

	/* A timer's verdicts rest on it in any mode. */
	if (!err && (session->display->needs_shared || mem_recording__is_timer(&session->log.rec)))
		err = c2c_shared__mark(&session->log, &session->lines, &session->sight);
	if (err)
		pr_err("Not enough memory for the report\n");
	return err;
}

void c2c_session__describe_gap(const struct c2c_session *session, struct paragraph *p)
{
	static const char * const blind[] = {
		[C2C_SIGHT_NO_CPU]  = "The samples lack their CPU or time, so sharing cannot be "
				      "seen. Record with 'perf c2c record', or add --sample-cpu.",
		[C2C_SIGHT_ONE_CPU] = "The threads mostly took turns on one CPU, which hides "
				      "sharing. Record with two or more CPUs free.",
	};
	const struct c2c_stats *totals = &session->log.totals;

	if (lacks_snoop(session))
		paragraph__addf(p, "This CPU cannot report HITMs or peer snoops. Use -d shared.");
	else if (session->display->needs_shared && session->sight != C2C_SIGHT_CLEAR)
		paragraph__addf(p, "%s", blind[session->sight]);
	else if (session->display->unit == C2C_CYCLES && totals->load && !totals->time)
		paragraph__addf(p, "The loads have no latency. Record with 'perf c2c record'.");
}

void c2c_session__advise(const struct c2c_session *session, bool is_empty)
{
	const struct c2c_stats *totals = &session->log.totals;
	struct paragraph p = { .fp = stderr };

	c2c_session__describe_gap(session, &p);
	if (p.text.len || !is_empty) {
		/* There is nothing to add. */
	} else if (mem_recording__is_timer(&session->log.rec) && !totals->load && !totals->store) {
		paragraph__addf(&p, "Nothing to list: no sample has an address.");
	} else if (session->display->needs_shared) {
		paragraph__addf(&p, "Nothing to list: in %" PRIu64 " samples, no line is",
				totals->nr_entries);
		paragraph__addf(&p, " written while two CPUs use it. Try -d time.");
	} else {
		c2c_explain_empty(session->display, totals);
	}
	paragraph__print(&p, 0, 2);
	paragraph__exit(&p);
}

void c2c_session__exit(struct c2c_session *session)
{
	c2c_keys__exit(&session->lines);
	mem_log__exit(&session->log);
}
