/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The shared memory through which a workload tells perf of its allocations. It is a System V
 * segment: that takes no file descriptor, cannot fault on a full disk, and goes with its last
 * user. Both sides come from one build of perf, so this is no ABI.
 *
 * A thread takes a free chunk under a new ticket, and locks it for each call that it records.
 * perf empties and frees any chunk that it can lock, full or not. So a thread that sleeps,
 * exits or is killed holds nothing back, and nobody needs to know that it did.
 */
#ifndef __PERF_BUILTIN_MEM_HEAP_BUFFER_H
#define __PERF_BUILTIN_MEM_HEAP_BUFFER_H

#include <stdbool.h>
#include <time.h>
#include <linux/compiler.h>
#include <linux/types.h>

/*
 * The workload is started with three variables. HEAP_VARIABLE is "<segment ID>,<perf's process
 * ID>,<perf's number of seccomp filters>". LD_PRELOAD starts with the library, and ASAN_OPTIONS
 * with HEAP_ASAN_OPTION, without which a program with ASan refuses to run behind another library.
 * If one of those two had a value, that follows after a colon, and is also kept under the same
 * name with HEAP_PREFIX before it. From that the library restores the environment.
 */
#define HEAP_PREFIX		"PERF_HEAP_"
#define HEAP_VARIABLE		HEAP_PREFIX "BUFFER"
#define HEAP_ASAN_OPTION	"verify_asan_link_order=0"

#define HEAP_NR_CHUNKS		2048
#define HEAP_CHUNK_WORDS	2044
/* Without optimisation, a container's allocation can be a dozen calls below the user's line. */
#define HEAP_MAX_FRAMES		16

#define HEAP_CHUNK_FREE		0
#define HEAP_CHUNK_LOCKED	1

/* A record is some words. The first has the kind in its top byte, above the first value. */
enum heap_kind {
	HEAP_THREAD,	/* the thread that makes the following calls */
	HEAP_STACK,	/* number of frames, hash, return addresses */
	HEAP_STATE,	/* enum heap_state, time */
	HEAP_FREE,	/* address, time */
	HEAP_UNMAP,	/* address, time, size */
	HEAP_MOVE,	/* likewise, for the first half of mremap() */
	HEAP_MALLOC,	/* address, time, size below ffs(alignment), hash of the stack */
	HEAP_NEW,	/* likewise, as are the rest */
	HEAP_MAP,
	HEAP_MAP_FILE,
	HEAP_REMAP,
};

/* Whether a process is recorded, or else why not. */
enum heap_state {
	HEAP_RECORDED,
	HEAP_NOT_LOADED,	/* only perf can tell this one, by hearing nothing after an exec */
	HEAP_NO_CLOCK,		/* it may no longer read the clock, or has moved it */
	HEAP_LIMITED,		/* the buffer would count against a limit on its memory */
	HEAP_LOCKED,		/* mlockall() had no room for the buffer */
	HEAP_CHECKED,		/* its allocator looks at who calls it */
	HEAP_OTHER_PIDS,	/* its children would not know the IDs that perf has for them */
	HEAP_NR_STATES,
};

#define HEAP_TAG_SHIFT		56
#define HEAP_WORD(tag, value)	((u64)(tag) << HEAP_TAG_SHIFT | HEAP_VALUE(value))
#define HEAP_TAG(word)		((word) >> HEAP_TAG_SHIFT)
#define HEAP_VALUE(word)	((u64)(word) & ((1ULL << HEAP_TAG_SHIFT) - 1))

/**
 * struct heap_batch - Describes the records of a chunk
 * @time: of the first call
 * @pid: the process that made them
 * @nr_words: of whole records
 */
struct heap_batch {
	u64 time;
	u32 pid;
	u32 nr_words;
};

/**
 * struct heap_chunk - Room for records
 * @state: HEAP_CHUNK_FREE or a ticket, perhaps with HEAP_CHUNK_LOCKED
 * @tid: the thread that wrote last
 * @batch: what is in it
 * @words: the records
 */
struct heap_chunk {
	u64		  state;
	u64		  tid;
	struct heap_batch batch;
	u64		  words[HEAP_CHUNK_WORDS];
};

/**
 * struct heap_buffer - The segment
 * @until: the time at which either side stopped recording, or 0
 * @clock: the ID of the samples' clock
 * @use_tsc: all times here are the TSC's instead
 * @loaded: some process has attached
 * @own_malloc: some program has a malloc() that comes before the library's
 * @cut_stacks: some stack was cut short, because its bounds were not known
 * @lost_child: @until was set by a child that could not learn its process ID
 * @next: the chunk to try next. perf resets it, so that few are ever touched.
 * @tickets: how many have been given out
 * @chunks: the records
 */
struct heap_buffer {
	u64		  until;
	int		  clock;
	bool		  use_tsc;
	bool		  loaded;
	bool		  own_malloc;
	bool		  cut_stacks;
	bool		  lost_child;

	u64		  next __aligned(128);
	u64		  tickets;
	struct heap_chunk chunks[HEAP_NR_CHUNKS] __aligned(128);
};

/*
 * A time namespace moves some clocks for its processes, but not for the samples. Gives the word
 * before the offset of @clock in /proc/self/timens_offsets, or NULL if that clock is never moved.
 */
static inline const char *heap_offset_name(clockid_t clock)
{
	if (clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW)
		return "monotonic";
	return clock == CLOCK_BOOTTIME ? "boottime" : NULL;
}

static inline bool heap_chunk__lock(struct heap_chunk *chunk, u64 from, u64 to)
{
	return __atomic_compare_exchange_n(&chunk->state, &from, to | HEAP_CHUNK_LOCKED, false,
					   __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

static inline void heap_chunk__unlock(struct heap_chunk *chunk, u64 to)
{
	__atomic_store_n(&chunk->state, to, __ATOMIC_RELEASE);
}

static inline void heap_buffer__stop(struct heap_buffer *buffer, u64 time)
{
	u64 running = 0;

	__atomic_compare_exchange_n(&buffer->until, &running, time, false, __ATOMIC_RELAXED,
				    __ATOMIC_RELAXED);
}

#endif /* __PERF_BUILTIN_MEM_HEAP_BUFFER_H */
