// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <linux/kernel.h>

#include "builtin.h"
#include "builtin/mem/heap/capture.h"
#include "builtin/mem/heap/library.h"
#include "builtin/mem/heap/sieve.h"
#include "builtin/mem/heap/spool.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/record.h"

/* These go to stderr even with --quiet, as the recording is not what was asked for. */
#define REFUSAL "Recording without allocations: "

struct capture {
	struct record_observer	 observer;
	struct heap_spool	 spool;
	struct heap_library	 library;
	const char		*path;
	pid_t			 workload;
};

static const char *find_obstacle(const struct record_opts *opts, struct perf_data *data,
				 const char *command, bool renames)
{
	struct stat st;

	if (!command || target__has_task(&opts->target))
		return "--heap works only on a command that perf starts";
	if (perf_data__is_pipe(data) || fstat(perf_data__fd(data), &st) || !S_ISREG(st.st_mode))
		return "--heap has to read the samples back, so it needs a file, not a pipe";
	if (renames)
		return "--heap does not go with --switch-output or --timestamp-filename";
	if (opts->full_auxtrace || (opts->sample_time_set && !opts->sample_time))
		return "--heap needs samples that have the time of a system clock";
	return heap_library__obstacle(command);
}

static void before_fork(struct record_observer *observer, struct record_opts *opts,
			struct perf_data *data, const char *command, bool renames)
{
	struct capture *capture = container_of(observer, struct capture, observer);
	const char *obstacle = find_obstacle(opts, data, command, renames);
	clockid_t clock = opts->use_clockid ? opts->clockid : CLOCK_MONOTONIC;

	if (obstacle) {
		fprintf(stderr, REFUSAL "%s.\n", obstacle);
		return;
	}

	errno = -heap_spool__open(&capture->spool, data->file.path, clock);
	if (errno) {
		fprintf(stderr, REFUSAL "no temporary file or shared memory: %m.\n");
		return;
	}

	errno = -heap_library__preload(&capture->library, capture->spool.id);
	if (errno) {
		fprintf(stderr, REFUSAL "cannot put a library in ~/.debug or $TMPDIR: %m.\n");
		heap_spool__close(&capture->spool);
		return;
	}

	/* A program cannot read perf's default clock. */
	opts->use_clockid = true;
	opts->clockid = clock;
	opts->sample_time = true;
	opts->sample_time_set = true;
	capture->path = data->path;
}

static void after_fork(struct record_observer *observer, pid_t workload)
{
	struct capture *capture = container_of(observer, struct capture, observer);

	heap_library__restore(&capture->library);
	capture->workload = workload;
	if (capture->spool.buffer)
		heap_spool__start(&capture->spool);
}

static bool has_allocations(const struct heap_spool *spool)
{
	if (!spool->buffer->loaded) {
		fprintf(stderr,
			"No allocations were recorded: the program did not load perf's library.\n");
		return false;
	}

	if (spool->buffer->own_malloc)
		fprintf(stderr,
			"The program has a malloc() of its own, whose blocks may be missing.\n");

	errno = -spool->err;
	if (!spool->until)
		fprintf(stderr, "No allocations were recorded: %m.\n");
	else if (spool->err)
		fprintf(stderr, "The later allocations were not recorded: %m.\n");
	else if (spool->until != ~0ULL)
		fprintf(stderr, "The later allocations were not recorded: perf did not keep up.\n");
	return spool->until;
}

static void keep_sampled(struct capture *capture)
{
	struct heap_tally tally;

	errno = -heap_sieve(capture->path, &capture->spool, capture->workload, &tally);
	if (errno)
		fprintf(stderr, "Cannot add the allocations to %s: %m.\n", capture->path);
	else if (!quiet)
		fprintf(stderr, "[ perf record: Sampled %" PRIu64 " of %" PRIu64 " allocations ]\n",
			tally.kept, tally.seen);
}

int heap_capture__record(int argc, const char **argv)
{
	struct capture capture = { .observer = { before_fork, after_fork } };
	int ret;

	record__observer = &capture.observer;
	ret = cmd_record(argc, argv);
	record__observer = NULL;

	heap_library__restore(&capture.library);
	heap_spool__stop(&capture.spool);
	/* Unless it is negative, that is the workload's exit status. */
	if (ret >= 0 && capture.spool.buffer && has_allocations(&capture.spool))
		keep_sampled(&capture);
	heap_spool__close(&capture.spool);
	return ret;
}
