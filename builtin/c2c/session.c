// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <stdint.h>
#include <sys/stat.h>
#include <time.h>

#include "builtin/c2c/display.h"
#include "builtin/c2c/session.h"
#include "ui/ui.h"
#include "util/cacheline.h"
#include "util/debug.h"
#include "util/mem/header/sections.h"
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

/*
 * If the header does not say, perf_env__e_machine() tells of the machine that reads it. Only Arm's
 * SPE gives peer snoops in a trace.
 */
static bool is_of_arm(const struct c2c_session *session)
{
	struct perf_header *header = &session->rec.session->header;

	if (!mem_header__has_arch(header))
		return session->rec.session->auxtrace && session->log.totals.tot_peer;
	return perf_env__e_machine(&header->env, NULL) == EM_AARCH64;
}

static const struct c2c_display *default_display(const struct c2c_session *session)
{
	if (session->request->for_placement)
		return c2c_display__find(mem_recording__is_timer(&session->rec) ? "time" : "miss");
	if (mem_recording__is_timer(&session->rec))
		return c2c_display__find("shared");

	/* Most Arm CPUs report peer snoops, and no HITMs. */
	return c2c_display__find(is_of_arm(session) ? "peer" : "tot");
}

static int begin(struct mem_recording *rec)
{
	struct c2c_session *session = container_of(rec, struct c2c_session, rec);
	const struct c2c_display *asked = session->display ?: default_display(session);
	const struct mem_recording *like = session->request->like;

	if (like && mem_recording__is_timer(like) != mem_recording__is_timer(rec)) {
		pr_err("Cannot compare a timer recording with one of another kind: only %s is one.\n",
		       (mem_recording__is_timer(rec) ? rec : like)->name ?: "the pipe");
		pr_err("Record both with 'perf c2c record --timer', or both without.\n");
		return -EINVAL;
	}

	session->log.by_time = mem_recording__is_timer(rec);
	session->display = mem_recording__is_timer(rec) ? asked->by_timer : asked;
	if (!session->display) {
		pr_err("%s is a timer recording, and only hardware can tell %s (-d %s).\n",
		       rec->name ?: "The pipe", asked->title, asked->name);
		pr_err("Use -d shared for contention, and -d time --group-by object for stalls.\n");
		return -EINVAL;
	}
	return session->begin ? session->begin(session) : 0;
}

static int add_fault(struct mem_recording *rec, struct perf_sample *sample)
{
	return c2c_faults__add(&container_of(rec, struct c2c_session, rec)->faults, rec, sample);
}

/* Without any loads there is no telling, and nothing to choose between. */
bool c2c_session__lacks_snoop(const struct c2c_session *session)
{
	return session->display->needs_snoop && session->log.totals.load &&
	       !(mem_recording__tells(&session->rec) & MEM_TELLS_SNOOP);
}

int c2c_session__open(struct c2c_session *session, const char *path,
		      const struct c2c_request *request)
{
	mem_recording__init(&session->rec);
	mem_log__init(&session->log, &session->rec);
	session->rec.begin = begin;
	session->rec.fault = add_fault;
	session->rec.folds_recorder = true;
	session->rec.filter = request->filter;
	session->rec.filter.one_kind = true;
	session->request = request;
	data_names__init(&session->names, &session->rec);
	session->contention = (struct c2c_contention) {
		.rec = &session->rec, .lines = &session->lines, .names = &session->names,
	};

	if (request->display) {
		session->display = c2c_display__find(request->display);
		if (!session->display)
			return -1;
	}
	return mem_recording__open(&session->rec, path, symbol_conf.force);
}

int c2c_session__read(struct c2c_session *session)
{
	struct mem_topology *topology = &session->rec.topology;
	int err;

	if (use_browser <= 0)
		stdio_progress__init();

	data_hints__prepare();
	err = mem_log__read(&session->log, &session->rec);
	if (err)
		return err;

	/* The samples may show that another default is better. */
	if (!session->request->display && !session->log.by_time)
		session->display = default_display(session);
	if (!session->request->display && c2c_session__lacks_snoop(session))
		session->display = c2c_display__find("shared");
	session->limits = limits_for(session->request, session->display);

	cacheline_size__set(topology->line_size);
	err = c2c_keys__init(&session->lines, &session->log, topology->line_size << chk_double_cl);

	/* In the other modes, a shared line is one with a HITM, as in stock perf. */
	if (!err && (session->display->needs_shared || mem_recording__is_timer(&session->rec))) {
		session->contention.marked = &session->log;
		err = c2c_contention__find(&session->contention);

		/* HITMs show collisions where the CPUs and the times of the samples cannot. */
		if (!session->contention.collisions.nr || !session->log.totals.tot_hitm)
			session->sight = session->contention.runs.sight;
		session->log.is_blind = session->sight != C2C_SIGHT_CLEAR;
	}
	err = err ?: c2c_session__find_gaps(session);
	if (!err && session->display->needs_shared && !session->contention.collisions.nr)
		err = c2c_session__find_doubt(session);
	if (err)
		pr_err("Not enough memory for the report\n");
	return err;
}

int c2c_session__find(struct c2c_session *session)
{
	struct stat st;
	bool is_file = !fstat(perf_data__fd(&session->rec.data), &st) && S_ISREG(st.st_mode);

	session->findings.fixes.sources.as_of = is_file ? st.st_mtime : time(NULL);
	return c2c_findings__find(&session->findings, &session->contention, &session->faults) ?:
	       c2c_session__find_doubt(session);
}

struct c2c_model_options c2c_session__model(struct c2c_session *session,
					    const struct c2c_group_by *by)
{
	return (struct c2c_model_options) {
		.contention	= &session->contention,
		.by		= by,
		.count		= session->display->count,
		.limits		= session->limits,
		.faults		= &session->faults,
	};
}

void c2c_session__exit(struct c2c_session *session)
{
	c2c_findings__exit(&session->findings);
	c2c_contention__exit(&session->contention);
	data_names__exit(&session->names);
	c2c_keys__exit(&session->lines);
	c2c_faults__exit(&session->faults);
	mem_log__exit(&session->log);
	mem_recording__exit(&session->rec);
}
