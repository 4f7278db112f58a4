// SPDX-License-Identifier: GPL-2.0
/* Reads a recording for perf c2c, and settles the defaults that depend on it. */
#include <elf.h>
#include <errno.h>
#include <stdint.h>

#include "c2c-display.h"
#include "c2c-session.h"
#include "ui/ui.h"
#include "util/cacheline.h"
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

static int begin(struct mem_log *log)
{
	struct c2c_session *session = container_of(log, struct c2c_session, log);
	struct perf_env *env = perf_session__env(log->rec.session);

	/* Most Arm CPUs report peer snoops, and no HITMs. */
	if (!session->display)
		session->display = c2c_display__find(perf_env__e_machine(env, NULL) == EM_AARCH64 ?
						     "peer" : "tot");

	session->limits = limits_for(session->request, session->display);
	return session->begin ? session->begin(session) : 0;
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

	cacheline_size__set(topology->line_size);
	return c2c_keys__init(&session->lines, &session->log, topology->line_size << chk_double_cl);
}

void c2c_session__exit(struct c2c_session *session)
{
	c2c_keys__exit(&session->lines);
	mem_log__exit(&session->log);
}
