// SPDX-License-Identifier: GPL-2.0
/* What makes two recordings hard to compare, whatever the program did. */
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "builtin/c2c/diff/command.h"
#include "builtin/c2c/view.h"
#include "util/dso.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/map.h"
#include "util/mem/header/sections.h"
#include "util/session.h"
#include "util/string2.h"

#define MAX_LENGTH_RATIO 1.5

/* Where events have their latency threshold, if their name does not spell it out. */
static const struct {
	const char	*event;
	const char	*term;
	size_t		 config;
} thresholds[] = {
	{ "mem-loads",	"ldlat=",	offsetof(struct perf_event_attr, config1) },
	{ "ibs_op",	"ldlat=",	offsetof(struct perf_event_attr, config1) },
	{ "arm_spe",	"min_latency=",	offsetof(struct perf_event_attr, config2) },
};

/* The threshold has its own warning, so this leaves out its value. */
static void describe_events(const struct c2c_report *report, char *buf, size_t size)
{
	struct evsel *evsel;
	size_t len = 0;

	evlist__for_each_entry(report->session.rec.session->evlist, evsel) {
		if (!evsel__is_dummy_event(evsel))
			len += scnprintf(buf + len, size - len, "%s%s", len ? " " : "",
					 evsel__name(evsel));
	}

	for (size_t i = 0; i < ARRAY_SIZE(thresholds); i++) {
		for (char *at = buf; (at = strstr(at, thresholds[i].term));) {
			char *rest;

			at += strlen(thresholds[i].term);
			rest = at + strspn(at, "0123456789");
			if (rest > at)
				*at++ = 'N';
			memmove(at, rest, strlen(rest) + 1);
		}
	}
}

static void describe_threshold(const struct c2c_report *report, char *buf, size_t size)
{
	struct evsel *evsel;
	u64 highest = 0;

	evlist__for_each_entry(report->session.rec.session->evlist, evsel) {
		const char *name = evsel__name(evsel);

		for (size_t i = 0; i < ARRAY_SIZE(thresholds); i++) {
			const char *term = strstr(name, thresholds[i].term);
			u64 config = *(u64 *)((char *)&evsel->core.attr + thresholds[i].config);

			if (strstr(name, thresholds[i].event))
				highest = max(highest, config & 0xffff);
			if (term) {
				term += strlen(thresholds[i].term);
				highest = max_t(u64, highest, strtoull(term, NULL, 0));
			}
		}
	}
	scnprintf(buf, size, "%" PRIu64, highest);
}

static void describe_cpu(const struct c2c_report *report, char *buf, size_t size)
{
	struct perf_env *env = perf_session__env(report->session.rec.session);

	scnprintf(buf, size, "%s%s%s", env->cpu_desc ?: "", env->cpu_desc && *env->cpuid ? " " : "",
		  env->cpuid);
}

static void describe_line_size(const struct c2c_report *report, char *buf, size_t size)
{
	scnprintf(buf, size, "%u", report->session.rec.topology.line_size);
}

/* @sections are those of the header that a property is taken from. */
static const struct {
	const char *name;
	void (*describe)(const struct c2c_report *report, char *buf, size_t size);
	int sections[2];
} properties[] = {
	{ "events",		describe_events,	{ HEADER_EVENT_DESC } },
	{ "latency threshold",	describe_threshold,	{ HEADER_EVENT_DESC } },
	{ "CPU model",		describe_cpu,		{ HEADER_CPUDESC, HEADER_CPUID } },
	{ "cache line size",	describe_line_size,	{ } },
};

/* What one side has lost is no difference. That side says by itself what it lacks. */
static bool is_lost(const struct c2c_diff_report *dr, int section)
{
	for (int side = 0; side < C2C_NR_SIDES; side++) {
		if (mem_header__is_bad(&dr->reports[side]->session.rec.session->header, section))
			return true;
	}
	return false;
}

int c2c_diff_report__warn(struct c2c_diff_report *dr, bool is_blind, const char *fmt, ...)
{
	va_list args;
	char *text;
	int len;

	if (dr->nr_warnings == C2C_MAX_WARNINGS)
		return -ENOSPC;

	va_start(args, fmt);
	len = vasprintf(&text, fmt, args);
	va_end(args);
	if (len < 0)
		return -ENOMEM;

	/* One file may be on both sides. */
	strreplace_cntrl(text);
	for (int i = 0; i < dr->nr_warnings; i++) {
		if (!strcmp(dr->warnings[i], text)) {
			free(text);
			return 0;
		}
	}

	dr->warnings[dr->nr_warnings++] = text;
	if (is_blind && !dr->blindness)
		dr->blindness = text;
	return 0;
}

static int warn(struct c2c_diff_report *dr, const char *what, const char *before,
		const char *after, const char *advice)
{
	return c2c_diff_report__warn(dr, false,
				     "The recordings differ in %s: %s before, %s after.%s", what,
				     *before ? before : "unknown", *after ? after : "unknown",
				     advice);
}

static int check_length(struct c2c_diff_report *dr)
{
	const struct mem_log *before = &dr->reports[C2C_BEFORE]->session.log;
	const struct mem_log *after = &dr->reports[C2C_AFTER]->session.log;
	bool timed = mem_log__duration(before) && mem_log__duration(after);
	double a = timed ? mem_log__duration(before) / 1e9 : before->totals.nr_entries;
	double b = timed ? mem_log__duration(after) / 1e9 : after->totals.nr_entries;
	char text[C2C_NR_SIDES][64];

	if (dr->blindness || (dr->diff.options.has_several_runs && dr->diff.time.is_large) ||
	    (a <= b * MAX_LENGTH_RATIO && b <= a * MAX_LENGTH_RATIO))
		return 0;

	/* The same work is faster without a problem. Less work would only make that smaller. */
	if (dr->diff.changes[b < a ? C2C_GONE : C2C_NEW])
		return 0;

	scnprintf(text[C2C_BEFORE], sizeof(text[0]), timed ? "%.3g s" : "%.0f samples", a);
	scnprintf(text[C2C_AFTER], sizeof(text[0]), timed ? "%.3g s" : "%.0f samples", b);
	return warn(dr, "length", text[C2C_BEFORE], text[C2C_AFTER],
		    " Totals compare only if both did the same work, and time spent waiting is not judged.");
}

int c2c_diff_report__check(struct c2c_diff_report *dr)
{
	int err = 0;

	for (size_t i = 0; !err && i < ARRAY_SIZE(properties); i++) {
		char text[C2C_NR_SIDES][1024] = { "", "" };

		if (is_lost(dr, properties[i].sections[0]) ||
		    is_lost(dr, properties[i].sections[1]))
			continue;

		for (int side = 0; side < C2C_NR_SIDES; side++)
			properties[i].describe(dr->reports[side], text[side], sizeof(text[side]));
		if (strcmp(text[C2C_BEFORE], text[C2C_AFTER]))
			err = warn(dr, properties[i].name, text[C2C_BEFORE], text[C2C_AFTER], "");
	}
	return err ?: check_length(dr);
}

/* The file that a recording goes to is no part of what it runs. */
static bool have_same_command(const struct perf_env *a, const struct perf_env *b)
{
	/* Some versions of perf record only their own path. */
	if (a->nr_cmdline < 2 || a->nr_cmdline != b->nr_cmdline || !a->cmdline_argv ||
	    !b->cmdline_argv)
		return false;

	for (int i = 1; i < a->nr_cmdline; i++) {
		if (strcmp(a->cmdline_argv[i], b->cmdline_argv[i]) &&
		    strcmp(a->cmdline_argv[i - 1], "-o"))
			return false;
	}
	return true;
}

/* An interpreter runs other files too, which are not recorded, so its build proves nothing. */
static bool has_own_code_of(const struct c2c_report *report, const struct c2c_report *other)
{
	const struct mem_site *site;
	bool has_program = false;

	id_pool__for_each(&report->session.rec.resolver.sites, site) {
		struct dso *dso = site->function->map ? map__dso(site->function->map) : NULL;
		const struct dso *twin;

		if (!dso || strstarts(dso__long_name(dso), "/usr/") || *dso__long_name(dso) == '[')
			continue;

		twin = dsos__find(&other->session.rec.resolver.machine->dsos, dso__long_name(dso),
				  false);
		has_program = twin && dso__has_build_id(dso) &&
			      dso__build_id_equal(twin, dso__bid(dso));
		dso__put((struct dso *)twin);
		if (!has_program)
			return false;
	}
	return has_program;
}

bool c2c_diff_report__is_repeat(const struct c2c_diff_report *dr)
{
	const struct c2c_report *before = dr->reports[C2C_BEFORE], *after = dr->reports[C2C_AFTER];

	return have_same_command(perf_session__env(before->session.rec.session),
				 perf_session__env(after->session.rec.session)) &&
	       has_own_code_of(before, after) && has_own_code_of(after, before);
}
