// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/sizes.h>

#include "builtin/mem/output.h"

static struct dump_output *running;

static int write_out(const struct strbuf *bytes)
{
	return writen(STDOUT_FILENO, bytes->buf, bytes->len) < 0 ? -errno : 0;
}

static void *write_passed(void *data)
{
	struct dump_output *output = data;

	mutex_lock(&output->lock);
	while (output->passed.len || !output->is_ending) {
		if (!output->passed.len) {
			cond_wait(&output->changed, &output->lock);
			continue;
		}

		/* The caller has nothing to do with the lock but wait for this. */
		output->err = write_out(&output->passed);
		output->passed.len = 0;
		cond_signal(&output->changed);
	}
	mutex_unlock(&output->lock);
	return NULL;
}

static void wait_until_written(struct dump_output *output) EXCLUSIVE_LOCKS_REQUIRED(output->lock)
{
	while (output->passed.len)
		cond_wait(&output->changed, &output->lock);
}

/* Running out of memory ends in exit(), which would stop the thread in the middle of a row. */
static void finish_writing(void)
{
	if (!running)
		return;

	mutex_lock(&running->lock);
	wait_until_written(running);
	mutex_unlock(&running->lock);
}

static bool start_thread(struct dump_output *output)
{
	pthread_attr_t attr;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, SZ_256K);
	output->has_thread = !atexit(finish_writing) &&
			     !pthread_create(&output->thread, &attr, write_passed, output);
	pthread_attr_destroy(&attr);

	output->is_direct = !output->has_thread;
	if (output->is_direct)
		return false;

	running = output;
	/* A thread that shares its root with another cannot enter a container to read its files. */
	unshare(CLONE_FS);
	return true;
}

int dump_output__write(struct dump_output *output, struct strbuf *bytes)
{
	int err;

	mutex_lock(&output->lock);
	wait_until_written(output);
	output->err = output->err ?: write_out(bytes);
	err = output->err;
	mutex_unlock(&output->lock);

	bytes->len = 0;
	return err;
}

int dump_output__pass(struct dump_output *output, struct strbuf *bytes)
{
	struct strbuf full = *bytes;
	int err;

	if (output->is_direct || (!output->has_thread && !start_thread(output)))
		return dump_output__write(output, bytes);

	mutex_lock(&output->lock);
	wait_until_written(output);
	err = output->err;
	if (!err) {
		*bytes = output->passed;
		output->passed = full;
	}
	mutex_unlock(&output->lock);
	cond_signal(&output->changed);

	bytes->len = 0;
	return err;
}

/* Then a warning could land within a row that the thread is writing. */
static bool shares_with_stderr(void)
{
	struct stat out, err;

	return !fstat(STDOUT_FILENO, &out) && !fstat(STDERR_FILENO, &err) &&
	       out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

void dump_output__init(struct dump_output *output)
{
	*output = (struct dump_output) { .is_direct = shares_with_stderr(), .passed = STRBUF_INIT };
	mutex_init(&output->lock);
	cond_init(&output->changed);
}

void dump_output__exit(struct dump_output *output)
{
	mutex_lock(&output->lock);
	output->is_ending = true;
	cond_signal(&output->changed);
	mutex_unlock(&output->lock);

	if (output->has_thread)
		pthread_join(output->thread, NULL);
	running = NULL;
	strbuf_release(&output->passed);
	cond_destroy(&output->changed);
	mutex_destroy(&output->lock);
}
