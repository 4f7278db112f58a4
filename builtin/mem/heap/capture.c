// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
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
	pid_t			 workload;
	/* The file that is written, and itself again or else its directory. */
	int			 file;
	int			 recording;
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

/* By the time that the workload ends, the recording's path may lead to something else. */
static int hold_output(struct capture *capture, struct perf_data *data)
{
	capture->file = fcntl(perf_data__fd(data), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (capture->file < 0)
		return -errno;

	capture->recording = perf_data__is_dir(data) ?
			     open(data->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) :
			     fcntl(capture->file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	return capture->recording < 0 ? -errno : 0;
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

	errno = -(hold_output(capture, data) ?:
		  heap_spool__open(&capture->spool, data->file.path, clock));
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
			"No allocations were recorded: perf's library could not start in the program.\n"
			"It cannot in one that is static or set-user-ID, or without /proc.\n");
		return false;
	}

	if (spool->buffer->own_malloc)
		fprintf(stderr,
			"The program has a malloc() of its own, whose blocks may be missing.\n");

	if (spool->buffer->cut_stacks)
		fprintf(stderr,
			"Some allocations lack their outer callers: they were made on a stack whose end\n"
			"is not known, such as a coroutine's.\n");

	errno = -spool->err;
	if (!spool->until)
		fprintf(stderr, "No allocations were recorded: %m.\n");
	else if (spool->err)
		fprintf(stderr, "The later allocations were not recorded: %m.\n");
	else if (spool->buffer->lost_child)
		fprintf(stderr,
			"The later allocations were not recorded: a process under seccomp made a child\n"
			"without fork(). To have them, run it without its sandbox.\n");
	else if (spool->until != ~0ULL)
		fprintf(stderr,
			"The later allocations were not recorded: perf did not keep up. To have them,\n"
			"leave it a CPU: run the command with fewer threads, or under nice.\n");
	return spool->until;
}

static void keep_sampled(struct capture *capture)
{
	struct heap_tally tally;
	char path[32];

	scnprintf(path, sizeof(path), "/proc/self/fd/%d", capture->recording);
	errno = -heap_sieve(path, capture->file, &capture->spool, capture->workload, &tally);
	if (errno)
		fprintf(stderr, "Cannot add the allocations to the recording: %m.\n");
	else if (!quiet)
		fprintf(stderr, "[ perf record: Sampled %" PRIu64 " of %" PRIu64 " allocations ]\n",
			tally.kept, tally.seen);
	heap_omissions__print(&tally.omissions, stderr);
}

int heap_capture__record(int argc, const char **argv)
{
	struct capture capture = {
		.observer = { before_fork, after_fork }, .file = -1, .recording = -1,
	};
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
	if (capture.file >= 0)
		close(capture.file);
	if (capture.recording >= 0)
		close(capture.recording);
	return ret;
}
