// SPDX-License-Identifier: GPL-2.0
/* perf c2c diff: its options and exit status. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <dwarf-regs.h>
#include <subcmd/pager.h>

#include "builtin/c2c/conflicts.h"
#include "builtin/c2c/coverage.h"
#include "builtin/c2c/diff/command.h"
#include "builtin/c2c/diff/run.h"
#include "builtin/c2c/display.h"
#include "builtin/c2c/view.h"
#include "builtin/mem/options.h"
#include "util/c2c/diff/gate.h"
#include "util/debug.h"
#include "util/mem/decode/insn.h"
#include "util/mem/period.h"
#include "util/mem/timer.h"
#include "util/paragraph.h"
#include "util/session.h"
#include "util/sort.h"

#define DEFAULT_TOP	50

#define EXIT_REGRESSED	1
#define EXIT_TROUBLE	2

const char * const c2c_side_names[C2C_NR_SIDES] = { "before", "after" };

/* Markdown is the diff's own, and takes the options that text does. */
static const struct format {
	const char	*name;
	enum c2c_format	 like;
	int		(*print)(struct c2c_diff_report *dr);
} formats[] = {
	{ "text",	C2C_FORMAT_TEXT,	c2c_diff_report__print_text },
	{ "json",	C2C_FORMAT_JSON,	c2c_diff_report__print_json },
	{ "csv",	C2C_FORMAT_CSV,		c2c_diff_report__print_csv },
	{ "html",	C2C_FORMAT_HTML,	c2c_diff_report__print_html },
	{ "markdown",	C2C_FORMAT_TEXT,	c2c_diff_report__print_markdown },
};

static int parse_format(const struct option *opt, const char *arg, int unset)
{
	int row = unset ? 0 : choices__find(CHOICES("format", formats), arg);

	*(const struct format **)opt->value = &formats[max(row, 0)];
	return min(row, 0);
}

static int parse_side(const struct option *opt, const char *arg, int unset)
{
	int side = strcmp(opt->long_name, c2c_side_names[C2C_BEFORE]) ? C2C_AFTER : C2C_BEFORE;

	return unset ? -1 : c2c_recordings__add(opt->value, side, arg);
}

/**
 * struct job - What was asked for
 * @recordings: their files
 * @run: how to make those
 * @request: of each
 * @view: likewise
 * @tolerance: in percent
 */
struct job {
	struct c2c_recordings	recordings;
	struct c2c_run_options	run;
	struct c2c_request	request;
	struct c2c_view		view;
	unsigned int		tolerance;
};

/* As many as the side with more recordings has. The other's come round again. */
static size_t nr_pairs(const struct job *job)
{
	return max(job->recordings.nr[C2C_BEFORE], job->recordings.nr[C2C_AFTER]);
}

static int read_pair(struct c2c_diff_report *dr, const struct job *job, size_t pair)
{
	/* Only the page shows each recording's own groups. */
	bool is_page = job->view.format == C2C_FORMAT_HTML;
	struct c2c_request *request = &dr->request;
	struct c2c_view view = job->view;

	*request = job->request;
	view.only_addresses = true;
	view.with_callers = true;
	if (!is_page) {
		request->top = C2C_JUDGED_LINES;
		request->show_all = false;
		view.no_advice = true;
	} else if (request->top) {
		request->top = max_t(unsigned int, request->top, C2C_JUDGED_LINES);
	}

	for (int side = 0; side < C2C_NR_SIDES; side++) {
		const char *path = job->recordings.paths[side][pair % job->recordings.nr[side]];
		struct c2c_report *report;

		report = c2c_report__new(path, request, &view, is_page || view.by->is_line);
		if (!report)
			return -1;

		/* A temporary directory is gone by the time that anybody reads of it. */
		if (job->recordings.directory)
			report->path = strrchr(path, '/') + 1;
		dr->reports[side] = report;
		request->display = report->session.display->name;
		request->like = &report->session.rec;
	}
	return 0;
}

/* The timer samples user code only. The kernel's own count has the rest, but not by filter. */
static bool knows_all_time(const struct c2c_session *session)
{
	const struct mem_recording *rec = &session->rec;

	return session->log.by_time && rec->user_time.user + rec->user_time.system &&
	       mem_timer__samples(rec) == rec->nr_samples;
}

static double unsampled_time(const struct c2c_diff_report *dr, int side)
{
	const struct mem_user_time *time = &dr->reports[side]->session.rec.user_time;

	if (!knows_all_time(&dr->reports[C2C_BEFORE]->session) ||
	    !knows_all_time(&dr->reports[C2C_AFTER]->session))
		return 0;
	return max((double)time->user + time->system - time->sampled, 0.);
}

/* Returns -ENOMEM, or -1 after a message. */
static int compare_pair(struct c2c_diff_report *dr, const struct job *job, size_t pair)
{
	struct c2c_diff_options options = {
		.tolerance		= job->tolerance / 100.,
		.with_misses		= !job->request.display && job->view.by->is_line,
		.has_several_runs	= nr_pairs(job) > 1,
	};
	int err = read_pair(dr, job, pair);

	for (int side = 0; !err && side < C2C_NR_SIDES; side++) {
		struct c2c_session *session = &dr->reports[side]->session;

		options.models[side] = &dr->reports[side]->model;
		options.findings[side] = &session->findings;
		options.by_overlap = session->display->needs_shared;
		options.is_contention = session->display->needs_snoop || options.by_overlap;
		if (options.with_misses || session->log.by_time)
			err = c2c_session__find(session);
		options.unsampled[side] = unsampled_time(dr, side);
		if (options.by_overlap)
			options.unjudged[side] = c2c_session__unjudged(session) / 100;
	}
	if (err)
		return err;

	options.is_repeat = nr_pairs(job) == 1 && c2c_diff_report__is_repeat(dr);
	return c2c_diff__init(&dr->diff, &options) ?: c2c_diff_report__check_sight(dr);
}

static void diff_report__exit(struct c2c_diff_report *dr)
{
	c2c_diff__exit(&dr->diff);
	for (int side = 0; side < C2C_NR_SIDES; side++)
		c2c_report__delete(dr->reports[side]);
	for (int i = 0; i < dr->nr_warnings; i++)
		free(dr->warnings[i]);
	free(dr->conclusion);
	*dr = (struct c2c_diff_report) { .nr_shown = 0 };
}

/* Two sides are checked against each other as they are read, and this checks the pairs. */
static int check_kind(const struct c2c_diff_report *dr, const char **first_kind)
{
	const struct c2c_session *session = &dr->reports[C2C_BEFORE]->session;
	const char * const kind[] = { session->display->name, mem_period__unit(&session->rec) };

	if (!first_kind[0])
		memcpy(first_kind, kind, sizeof(kind));
	if (!strcmp(kind[0], first_kind[0]) && !strcmp(kind[1], first_kind[1]))
		return 0;

	pr_err("%s is another kind of recording than the first. Record all in the same way.\n",
	       dr->reports[C2C_BEFORE]->path);
	return -1;
}

/* A cut recording is an error, also if its pair is not the one that is shown. */
static int check_whole(struct c2c_diff_report *dr)
{
	for (int side = 0; side < C2C_NR_SIDES; side++) {
		struct mem_recording *rec = &dr->reports[side]->session.rec;

		if (mem_gaps__find(&rec->gaps, MEM_GAP_TRUNCATED) && mem_recording__conclude(rec))
			return -1;
	}
	return 0;
}

/* Adds the new pairs. One is in memory at a time, so the one that is shown may be read twice. */
static int compare_all(struct c2c_diff_report *dr, const struct job *job, struct c2c_gate *gate)
{
	const size_t *nr = job->recordings.nr;
	const char *kind[2] = { NULL, NULL };
	size_t shown;
	int err = 0;

	for (size_t i = gate->nr_pairs; !err && i < nr_pairs(job); i++) {
		const size_t runs[] = { i % nr[C2C_BEFORE], i % nr[C2C_AFTER] };

		diff_report__exit(dr);
		err = compare_pair(dr, job, i) ?: c2c_gate__add(gate, &dr->diff, runs);
		if (!err && nr_pairs(job) > 1)
			err = check_kind(dr, kind) ?: check_whole(dr);
	}
	if (err)
		return err;

	shown = c2c_gate__typical_pair(gate);
	if (shown != nr_pairs(job) - 1) {
		diff_report__exit(dr);
		err = compare_pair(dr, job, shown);
	}
	err = err ?: c2c_gate__judge(gate, &dr->diff);
	if (err || !gate->nr_blind || nr_pairs(job) == 1)
		return err;
	return c2c_diff_report__warn(dr, false,
				     "%zu of the %zu pairs of runs could not have shown a change%s.",
				     gate->nr_blind, nr_pairs(job),
				     dr->blindness ? "" : ", and are left out");
}

static int make_diff(struct c2c_diff_report *dr, struct job *job)
{
	const struct c2c_request *request = &job->request;
	struct c2c_gate gate = { .nr_pairs = 0 };
	int err = compare_all(dr, job, &gate);

	while (!err && c2c_recordings__may_go_on(&job->recordings, &job->run) &&
	       c2c_gate__is_unsettled(&gate, &dr->diff)) {
		pr_info("These runs are not enough to decide by, so there will be more.\n");
		diff_report__exit(dr);
		err = c2c_recordings__make(&job->recordings, &job->run) ?:
		      compare_all(dr, job, &gate);
	}
	c2c_gate__exit(&gate);
	dr->show_all = request->show_all;
	dr->show_regressions = !request->top;
	dr->nr_shown = dr->diff.groups.nr;
	if (!request->show_all)
		dr->nr_shown = min_t(size_t, dr->nr_shown, request->top ?: DEFAULT_TOP);

	return err ?: c2c_diff_report__check(dr) ?: c2c_diff_report__conclude(dr);
}

/* Fails after a message. */
static int get_recordings(struct job *job, const char **argv, bool runs)
{
	struct c2c_recordings *recordings = &job->recordings;
	struct c2c_run_options *options = &job->run;
	int err = 0;

	if (!runs && (options->repeat || options->keep || options->frequency || options->heap ||
		      options->call_chains)) {
		pr_err("--repeat, --keep, --heap, -F and -g have no effect without --run.\n");
		return -EINVAL;
	}

	/* Only the timer measures CPU time, and only some modes need more than it can tell. */
	if (runs && job->request.display && !c2c_display__find(job->request.display))
		return -EINVAL;
	options->by_timer = runs && mem_arch__find(EM_HOST) &&
			    (!job->request.display ||
			     c2c_display__find(job->request.display)->by_timer);

	options->commands = runs ? argv : NULL;
	if (runs)
		err = c2c_recordings__make(recordings, options);
	else if (argv[0])
		err = c2c_recordings__add(recordings, C2C_BEFORE, argv[C2C_BEFORE]) ?:
		      c2c_recordings__add(recordings, C2C_AFTER, argv[C2C_AFTER]);
	return err;
}

static int parse_repeat(const struct option *opt, const char *arg, int unset)
{
	char *end;
	unsigned long nr = unset ? 0 : strtoul(arg, &end, 10);

	*(unsigned int *)opt->value = nr;
	if (unset || (!*end && nr && nr <= C2C_MAX_RUNS))
		return 0;

	pr_err("--repeat takes a number from 1 to %d.\n", C2C_MAX_RUNS);
	return -1;
}

static bool has_same_gap(const struct c2c_report *report, const struct mem_gap *gap)
{
	const struct mem_gap *other;

	id_pool__for_each(&report->session.rec.gaps.all, other) {
		if (!strcmp(other->words.text.buf, gap->words.text.buf))
			return true;
	}
	return false;
}

/* Each gap is told once, with the recordings that have it. */
static void tell_gaps(const struct c2c_diff_report *dr, int side, struct paragraph *p)
{
	const struct c2c_report *report = dr->reports[side], *other = dr->reports[!side];
	struct mem_gap *gap;

	id_pool__for_each(&report->session.rec.gaps.all, gap) {
		bool is_in_both = has_same_gap(other, gap);

		if ((gap->kind->told != MEM_TOLD_AT_END && gap->code != MEM_GAP_FILES) ||
		    gap->is_told || (is_in_both && side == C2C_AFTER))
			continue;

		if (is_in_both)
			paragraph__addf(p, "%s and %s:", report->path, other->path);
		else if (!strstr(gap->words.text.buf, report->path))
			paragraph__addf(p, "%s:", report->path);
		mem_gap__tell(gap, &report->session.rec.gaps, p);
		mem_gap__end(gap, p);
	}
}

/* A check must not pass because a recording could show nothing. */
static int conclude_both(struct c2c_diff_report *dr, bool check, bool is_text)
{
	struct paragraph p = { .fp = stderr };
	int err = c2c_view__flush();

	for (int i = 0; i < dr->nr_warnings; i++) {
		if (is_text && dr->warnings[i] == dr->blindness)
			continue;

		paragraph__addf(&p, "Warning: %s", dr->warnings[i]);
		paragraph__print(&p, 0, 2);
	}
	for (int side = 0; side < C2C_NR_SIDES; side++)
		c2c_session__find_name_gaps(&dr->reports[side]->session, &dr->reports[side]->model);
	for (int side = 0; side < C2C_NR_SIDES; side++) {
		tell_gaps(dr, side, &p);
		if (dr->reports[side]->session.rec.session->header.truncated)
			err = -1;
	}
	paragraph__exit(&p);
	return check && dr->diff.outcome == C2C_CANNOT_TELL ? -1 : err;
}

int perf_c2c__diff(int argc, const char **argv)
{
	struct c2c_diff_report dr = { .nr_shown = 0 };
	struct job job = { .view.by = &c2c_by_line };
	const struct format *format = formats;
	bool check = false, runs = false, use_stdio;
	const struct option options[] = {
	OPT_BOOLEAN('f', "force", &symbol_conf.force, "don't complain, do it"),
	OPT_INCR('v', "verbose", &verbose, "be more verbose"),
	OPT_STRING('d', "display", &job.request.display, C2C_DISPLAY_NAMES,
		   "what to compare"),
	OPT_CALLBACK(0, "top", &job.request.top, "n", "list the n largest changes", c2c_parse_top),
	OPT_BOOLEAN(0, "show-all", &job.request.show_all, "list every group"),
	OPT_BOOLEAN(0, "check", &check, "exit with 1 if the program has got worse"),
	OPT_BOOLEAN(0, "run", &runs, "take two commands, and record them in turns"),
	OPT_CALLBACK(0, "repeat", &job.run.repeat, "n", "run each exactly n times", parse_repeat),
	OPT_STRING(0, "keep", &job.run.keep, "dir", "keep the recordings of --run there"),
	OPT_BOOLEAN(0, "heap", &job.run.heap, "record allocations too"),
	OPT_STRING('F', "freq", &job.run.frequency, "n", "record at this frequency"),
	OPT_BOOLEAN('g', NULL, &job.run.call_chains, "record call chains too"),
	OPT_CALLBACK(0, "before", &job.recordings, "file", "one of several runs before the change",
		     parse_side),
	OPT_CALLBACK(0, "after", &job.recordings, "file", "one of several runs after it",
		     parse_side),
	OPT_UINTEGER(0, "tolerance", &job.tolerance, "take a change of up to n percent as none"),
	OPT_BOOLEAN(0, "double-cl", &chk_double_cl, "take adjacent cachelines as one"),
	OPT_BOOLEAN(0, "no-source", &job.view.no_source, "leave out source lines"),
	OPT_BOOLEAN(0, "no-snippets", &job.view.no_snippets, "leave source text out of html"),
	OPT_BOOLEAN(0, "stdio", &use_stdio, "print text, as is the default"),
	OPT_STRING('k', "vmlinux", &symbol_conf.vmlinux_name, "file", "vmlinux pathname"),
	OPT_CALLBACK(0, "group-by", &job.view.by, "line|page|object|map|function|site|type",
		     "what to rank", c2c_parse_group_by),
	OPT_CALLBACK(0, "format", &format, "text|json|csv|html|markdown", "output format",
		     parse_format),
	MEM_FILTER_OPTIONS(&job.request.filter),
	OPT_END()
	};
	const char * const usage[] = {
		"perf c2c diff [<options>] <before> <after>",
		"perf c2c diff [<options>] --run <command before> <command after>",
		"perf c2c diff [<options>] (--before <file>)... (--after <file>)...",
		NULL,
	};
	const size_t *nr = job.recordings.nr;
	int status = EXIT_TROUBLE, err;

	argc = parse_options(argc, argv, options, usage, 0);
	if (argc || runs ? argc != C2C_NR_SIDES || nr[C2C_BEFORE] || nr[C2C_AFTER] :
			   !nr[C2C_BEFORE] || !nr[C2C_AFTER])
		usage_with_options_msg(usage, options,
				       "Give two recordings, or --run and two commands, or both --before and --after.");

	job.view.format = format->like;
	if (c2c_conflicts__check(&job.view, &job.request, C2C_GIVEN(DIFF, true)))
		goto out;

	err = get_recordings(&job, argv, runs) ?: make_diff(&dr, &job);

	/* A comment is posted whatever the status is. */
	if (err && format->print == c2c_diff_report__print_markdown)
		printf("Cannot tell: %s. The log says why.\n",
		       err == -ECHILD ? "a command failed" : "the recordings cannot be compared");

	/* A check is for scripts, which cannot leave a pager. */
	if (!err && format == formats && !check)
		setup_pager();

	err = err ?: format->print(&dr) ? -ENOMEM : 0;
	if (err == -ENOMEM)
		pr_err("Not enough memory for the diff\n");
	if (!err && !conclude_both(&dr, check, format == formats))
		status = check && dr.diff.outcome == C2C_REGRESSED ? EXIT_REGRESSED : 0;
out:
	diff_report__exit(&dr);
	c2c_recordings__exit(&job.recordings);
	return status;
}
