// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sched.h>
#include <unistd.h>
#include <internal/lib.h>

#include "builtin/mem/output.h"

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

static bool start_thread(struct dump_output *output)
{
	output->has_thread = !pthread_create(&output->thread, NULL, write_passed, output);

	/* A thread that shares its root with another cannot enter a container to read its files. */
	if (output->has_thread)
		unshare(CLONE_FS);
	return output->has_thread;
}

static void wait_until_written(struct dump_output *output) EXCLUSIVE_LOCKS_REQUIRED(output->lock)
{
	while (output->passed.len)
		cond_wait(&output->changed, &output->lock);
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

	if (!output->has_thread && !start_thread(output))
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

void dump_output__init(struct dump_output *output)
{
	*output = (struct dump_output) { .passed = STRBUF_INIT };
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
	strbuf_release(&output->passed);
	cond_destroy(&output->changed);
	mutex_destroy(&output->lock);
}
