/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps every call that the workload reports, until the samples tell which of them matter. A
 * thread moves them from the shared buffer to a nameless file beside the recording, each
 * chunk as a struct heap_batch and its words:
 *
 *	heap_spool__open(spool, path, clock);
 *	heap_spool__start(spool);
 *	heap_spool__stop(spool);
 *	... read spool->fd ...
 *	heap_spool__close(spool);
 */
#ifndef __PERF_BUILTIN_MEM_HEAP_SPOOL_H
#define __PERF_BUILTIN_MEM_HEAP_SPOOL_H

#include <pthread.h>
#include <time.h>

#include "builtin/mem/heap/buffer.h"
#include "builtin/mem/heap/clock.h"

/**
 * struct heap_spool - The buffer and the file
 * @buffer: NULL unless it is open
 * @id: of the buffer's segment
 * @fd: the file
 * @size: its length
 * @clock: for the times in it
 * @until: once stopped, the time before which no call is missing, or ~0 if none is
 * @err: why some are, or 0 if the workload gave up waiting for room
 */
struct heap_spool {
	struct heap_buffer *buffer;
	int		    id;
	int		    fd;
	u64		    size;
	struct heap_clock   clock;
	u64		    until;
	int		    err;
	/* private: */
	pthread_t	    thread;
	bool		    running;
	unsigned int	    nr_chunks;
};

/* Returns 0 or a negative errno. */
int heap_spool__open(struct heap_spool *spool, const char *recording, clockid_t clock);
void heap_spool__start(struct heap_spool *spool);
void heap_spool__stop(struct heap_spool *spool);
void heap_spool__close(struct heap_spool *spool);

#endif /* __PERF_BUILTIN_MEM_HEAP_SPOOL_H */
