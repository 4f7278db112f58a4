// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/shm.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "builtin/mem/heap/spool.h"

#define SWEEP_MS	10
#define MAX_SIZE	(16ULL << 30)
/* With less than this left on the disk, the samples get the spool's room. */
#define MIN_FREE	(64ULL << 20)

int heap_spool__open(struct heap_spool *spool, const char *recording, clockid_t clock)
{
	char path[PATH_MAX];
	void *buffer;
	int err;

	*spool = (struct heap_spool) { .until = ~0ULL };
	scnprintf(path, sizeof(path), "%s.XXXXXX", recording);
	spool->fd = mkostemp(path, O_CLOEXEC);
	if (spool->fd < 0)
		return -errno;
	unlink(path);

	spool->id = shmget(IPC_PRIVATE, sizeof(*spool->buffer), 0600);
	buffer = spool->id < 0 ? (void *)-1 : shmat(spool->id, NULL, 0);
	err = -errno;
	/* Linux still lets the workload attach it. */
	if (spool->id >= 0)
		shmctl(spool->id, IPC_RMID, NULL);
	if (buffer == (void *)-1) {
		close(spool->fd);
		return err;
	}

	heap_clock__init(&spool->clock, clock);
	spool->buffer = buffer;
	spool->buffer->clock = clock;
	spool->buffer->use_tsc = spool->clock.points;
	return 0;
}

/* Without the frees after a gap, blocks would seem to live on. So the first gap is the end. */
static void give_up(struct heap_spool *spool, u64 time, int err)
{
	heap_buffer__stop(spool->buffer, time ?: 1);
	spool->until = min(spool->until, time);
	spool->err = spool->err ?: err;
}

static void save(struct heap_spool *spool, struct heap_chunk *chunk)
{
	u32 nr_words = __atomic_load_n(&chunk->batch.nr_words, __ATOMIC_ACQUIRE);
	struct heap_batch batch = chunk->batch;
	size_t size = nr_words * sizeof(u64);

	if (!nr_words || nr_words > HEAP_CHUNK_WORDS || batch.time >= spool->until)
		return;

	batch.nr_words = nr_words;
	if (lseek(spool->fd, spool->size, SEEK_SET) < 0 ||
	    writen(spool->fd, &batch, sizeof(batch)) < 0 ||
	    writen(spool->fd, chunk->words, size) < 0)
		give_up(spool, batch.time, -errno);
	else
		spool->size += sizeof(batch) + size;
}

static void sweep(struct heap_spool *spool, bool last)
{
	u64 tried = __atomic_exchange_n(&spool->buffer->next, 0, __ATOMIC_RELAXED);

	spool->nr_chunks = max_t(u64, spool->nr_chunks, min_t(u64, tried, HEAP_NR_CHUNKS));
	for (unsigned int i = 0; i < spool->nr_chunks; i++) {
		struct heap_chunk *chunk = &spool->buffer->chunks[i];
		u64 state = __atomic_load_n(&chunk->state, __ATOMIC_RELAXED);

		if (state == HEAP_CHUNK_FREE)
			continue;

		if (!(state & HEAP_CHUNK_LOCKED) && heap_chunk__lock(chunk, state, 0)) {
			save(spool, chunk);
			chunk->batch.nr_words = 0;
			heap_chunk__unlock(chunk, HEAP_CHUNK_FREE);
		} else if (last) {
			/* Its thread was killed in a call, or outlives the recording. */
			save(spool, chunk);
		}
	}
}

static void check_room(struct heap_spool *spool)
{
	struct statvfs fs;
	u64 room = ~0ULL;

	if (!fstatvfs(spool->fd, &fs) && fs.f_blocks)
		room = (u64)fs.f_bavail * fs.f_frsize;

	if (room < MIN_FREE) {
		give_up(spool, 0, -ENOSPC);
		if (spool->size && !ftruncate(spool->fd, 0))
			spool->size = 0;
	} else if (spool->size > min_t(u64, room, MAX_SIZE)) {
		give_up(spool, heap_clock__ticks(&spool->clock),
			spool->size > room ? -ENOSPC : -EFBIG);
	}
}

static void *keep_sweeping(void *arg)
{
	struct heap_spool *spool = arg;
	u64 gave_up;

	while (__atomic_load_n(&spool->running, __ATOMIC_ACQUIRE)) {
		heap_clock__compare(&spool->clock);
		check_room(spool);
		sweep(spool, false);
		usleep(SWEEP_MS * USEC_PER_MSEC);
	}

	/* This lets go of the processes that outlive the recording. */
	gave_up = __atomic_exchange_n(&spool->buffer->until, 1, __ATOMIC_RELAXED);
	if (gave_up)
		spool->until = min(spool->until, gave_up);
	sweep(spool, true);

	heap_clock__compare(&spool->clock);
	if (spool->until && spool->until != ~0ULL)
		spool->until = heap_clock__to_time(&spool->clock, spool->until);
	return NULL;
}

void heap_spool__start(struct heap_spool *spool)
{
	sigset_t all, old;
	int err;

	/* perf record's signals are for its main thread, and SIGXFSZ would end it. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	spool->running = true;
	err = -pthread_create(&spool->thread, NULL, keep_sweeping, spool);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	if (err) {
		spool->running = false;
		give_up(spool, 0, err);
	}
}

void heap_spool__stop(struct heap_spool *spool)
{
	if (__atomic_exchange_n(&spool->running, false, __ATOMIC_RELEASE))
		pthread_join(spool->thread, NULL);
}

void heap_spool__close(struct heap_spool *spool)
{
	if (!spool->buffer)
		return;

	heap_spool__stop(spool);
	shmdt(spool->buffer);
	close(spool->fd);
	heap_clock__exit(&spool->clock);
	spool->buffer = NULL;
}
