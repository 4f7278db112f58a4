// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "builtin/c2c/diff/command.h"
#include "builtin/c2c/diff/run.h"
#include "util/debug.h"

#define DEFAULT_REPEAT 5
#define MAX_ROUNDS 3

static const struct c2c_recordings *temporary;
static sig_atomic_t recorder;

/* This is called from a signal handler too, so it allocates nothing. */
static void remove_temporary(void)
{
	if (!temporary)
		return;

	for (int side = 0; side < C2C_NR_SIDES; side++) {
		for (size_t i = 0; i < temporary->nr[side]; i++)
			unlink(temporary->paths[side][i]);
	}
	rmdir(temporary->directory);
	temporary = NULL;
}

/* The recorder has a process group of its own, so that all that the shell has started ends too. */
static void remove_and_die(int signo)
{
	if (recorder > 0 && !kill(-recorder, SIGTERM))
		waitpid(recorder, NULL, 0);
	remove_temporary();
	signal(signo, SIG_DFL);
	raise(signo);
}

int c2c_recordings__add(struct c2c_recordings *recordings, int side, const char *path)
{
	struct stat own, other;
	char *copy;

	for (size_t i = 0; i < recordings->nr[side] && !stat(path, &own); i++) {
		if (!stat(recordings->paths[side][i], &other) && own.st_dev == other.st_dev &&
		    own.st_ino == other.st_ino) {
			pr_err("%s is given twice, but is only one run.\n", path);
			return -EINVAL;
		}
	}

	copy = recordings->nr[side] < C2C_MAX_RUNS ? strdup(path) : NULL;

	if (!copy) {
		pr_err("A diff takes at most %d recordings a side.\n", C2C_MAX_RUNS);
		return -EINVAL;
	}
	recordings->paths[side][recordings->nr[side]] = copy;
	recordings->nr[side]++;
	return 0;
}

static void __noreturn exec_recorder(const char *command, const char *path,
				     const struct c2c_run_options *options, int output)
{
	const char *argv[16] = { "perf", "c2c", "record", "-o", path }, **arg = argv + 5;

	*arg = "--timer";
	arg += options->by_timer;
	*arg = "--heap";
	arg += options->heap;
	*arg++ = "--";
	*arg = "-g";
	arg += options->call_chains;
	if (options->frequency) {
		*arg++ = "-F";
		*arg++ = options->frequency;
	}
	memcpy(arg, (const char *[]) { "--", "/bin/sh", "-c", command, NULL }, 5 * sizeof(*arg));

	/* Only the first run would get what is on standard input, and the runs must be alike. */
	if (freopen("/dev/null", "r", stdin) && dup2(output, STDOUT_FILENO) >= 0 &&
	    dup2(output, STDERR_FILENO) >= 0)
		execv("/proc/self/exe", (char **)argv);
	perror("Cannot start perf c2c record");
	_exit(127);
}

static int record(const char *command, const char *path, const struct c2c_run_options *options)
{
	FILE *output = tmpfile();
	int status = 0, c;

	recorder = output ? fork() : -1;
	if (recorder >= 0)
		setpgid(recorder, 0);
	if (!recorder)
		exec_recorder(command, path, options, fileno(output));
	if (recorder < 0 || waitpid(recorder, &status, 0) < 0) {
		pr_err("Cannot run %s: %m\n", command);
		status = -1;
	} else if (status) {
		pr_err("Recording '%s' %s %d. The output of the command and of perf was:\n",
		       command,
		       WIFEXITED(status) ? "failed with status" : "was ended by signal",
		       WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
		for (rewind(output); (c = getc(output)) != EOF;)
			putc(c, stderr);
	}

	recorder = 0;
	if (output)
		fclose(output);
	return status ? -ECHILD : 0;
}

static void name_run(char path[PATH_MAX], const char *directory, int side, size_t run)
{
	scnprintf(path, PATH_MAX, "%s/%s-%zu.data", directory, c2c_side_names[side], run + 1);
}

/* An earlier diff's runs would pass for this one's. They get the name that perf record gives. */
static int set_aside_runs(const char *directory)
{
	char path[PATH_MAX], old[PATH_MAX];

	for (int i = 0; i < C2C_NR_SIDES * C2C_MAX_RUNS; i++) {
		name_run(path, directory, i % C2C_NR_SIDES, i / C2C_NR_SIDES);
		scnprintf(old, sizeof(old), "%s.old", path);
		if (rename(path, old) && errno != ENOENT)
			return -1;
	}
	return 0;
}

static int prepare(struct c2c_recordings *recordings, const char *keep)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGPIPE, SIGTERM };
	const char *parent = getenv("TMPDIR") ?: "/var/tmp";

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		if (signal(signals[i], remove_and_die) == SIG_IGN)
			signal(signals[i], SIG_IGN);
	}

	if (keep && (!mkdir(keep, 0777) || errno == EEXIST) && !set_aside_runs(keep))
		return 0;

	if (!keep && asprintf(&recordings->directory, "%s/perf-c2c-XXXXXX", parent) >= 0 &&
	    mkdtemp(recordings->directory)) {
		temporary = recordings;
		return 0;
	}

	pr_err("Cannot make a directory for the recordings %s %s: %m\n", keep ? "at" : "in",
	       keep ?: parent);
	return -EIO;
}

/* The sides take turns, so that a machine whose speed drifts hits both alike. */
int c2c_recordings__make(struct c2c_recordings *recordings, const struct c2c_run_options *options)
{
	size_t first = recordings->nr[C2C_AFTER], end = first + (options->repeat ?: DEFAULT_REPEAT);
	int err = first ? 0 : prepare(recordings, options->keep);

	for (size_t i = C2C_NR_SIDES * first; !err && i < C2C_NR_SIDES * end; i++) {
		int side = i % C2C_NR_SIDES;
		char path[PATH_MAX];

		name_run(path, options->keep ?: recordings->directory, side, i / C2C_NR_SIDES);
		pr_info("Run %zu of %zu, %s: %s\n", i / C2C_NR_SIDES + 1, end, c2c_side_names[side],
			options->commands[side]);
		err = c2c_recordings__add(recordings, side, path) ?:
		      record(options->commands[side], path, options);
	}
	return err;
}

bool c2c_recordings__may_go_on(const struct c2c_recordings *recordings,
			       const struct c2c_run_options *options)
{
	return options->commands && !options->repeat &&
	       recordings->nr[C2C_AFTER] < MAX_ROUNDS * DEFAULT_REPEAT;
}

void c2c_recordings__exit(struct c2c_recordings *recordings)
{
	remove_temporary();
	for (int side = 0; side < C2C_NR_SIDES; side++) {
		while (recordings->nr[side])
			free(recordings->paths[side][--recordings->nr[side]]);
	}
	zfree(&recordings->directory);
}
