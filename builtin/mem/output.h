/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Standard output for the dump. Writing a row to a file or a pipe costs about as much as
 * making it, so a thread writes one buffer while the caller fills the next. Pass each full
 * one to dump_output__pass(), and the last to dump_output__write().
 */
#ifndef __PERF_BUILTIN_MEM_OUTPUT_H
#define __PERF_BUILTIN_MEM_OUTPUT_H

#include <pthread.h>
#include <stdbool.h>

#include "util/mutex.h"
#include "util/strbuf.h"

/**
 * struct dump_output - The thread, and what it has to do
 * @thread: started with the first full buffer
 * @has_thread: it has been
 * @is_direct: there is to be none
 * @lock: for the rest
 * @changed: signalled when @passed fills or empties, and when @is_ending is set
 * @passed: being written, unless it is empty
 * @is_ending: the thread is to return
 * @err: of the first write that failed
 */
struct dump_output {
	pthread_t	thread;
	bool		has_thread;
	bool		is_direct;
	struct mutex	lock;
	struct cond	changed;
	struct strbuf	passed;
	bool		is_ending;
	int		err;
};

void dump_output__init(struct dump_output *output);
void dump_output__exit(struct dump_output *output);

/* Both leave @bytes empty, and return 0 or the -errno of this write or an earlier one. */
int dump_output__pass(struct dump_output *output, struct strbuf *bytes);
int dump_output__write(struct dump_output *output, struct strbuf *bytes);

#endif /* __PERF_BUILTIN_MEM_OUTPUT_H */
