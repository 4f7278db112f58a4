// SPDX-License-Identifier: GPL-2.0
#include <sys/shm.h>
#include <time.h>
#include <unistd.h>

#include "builtin/mem/heap/preload/journal.h"
#include "builtin/mem/heap/preload/sys.h"
#include "builtin/mem/heap/preload/unwind.h"

#define NR_SLOTS	1024
#define STACK_BITS	14
/* A thread, a stack and an allocation. */
#define MAX_CALL_WORDS	(1 + 2 + HEAP_MAX_FRAMES + 4)
/* If perf frees no chunk for this long, it is taken to be gone. */
#define MAX_WAIT_MS	2000

/* Where a thread writes. Threads with the same slot take turns in one chunk. */
struct slot {
	u64 ticket;
} __aligned(64);

/* The kernel clears this in a child, however that was forked. */
struct process {
	u32	    pid;
	struct slot slots[NR_SLOTS];
};

struct journal journal;
static struct process *process;
/* The hashes of stacks that perf has been given. */
static u64 *known_stacks;
static int (*get_time)(clockid_t clock, struct timespec *time);
static int (*get_cpu_clock)(u64 thread, clockid_t *clock);

u64 journal__now(void)
{
	struct timespec now = { 0, 0 };

	if (journal.buffer->use_tsc)
		return __builtin_ia32_rdtsc();

	if (get_time)
		get_time(journal.buffer->clock, &now);
	else
		sys(SYS_clock_gettime, journal.buffer->clock, (long)&now, 0, 0);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* The CPU may read the TSC early. That could be before another thread has freed the block. */
static u64 now_in_order(void)
{
	if (journal.buffer->use_tsc)
		__builtin_ia32_lfence();
	return journal__now();
}

/* The ID of a thread's CPU clock has the thread's in it, and libc knows it without a call. */
static u32 own_tid(void)
{
	clockid_t clock;
	u64 self;

	asm("mov %%fs:0, %0" : "=r" (self));
	if (get_cpu_clock && !get_cpu_clock(self, &clock))
		return ~clock >> 3;
	return sys(SYS_gettid, 0, 0, 0, 0);
}

static struct heap_chunk *ticket__chunk(u64 ticket)
{
	return &journal.buffer->chunks[ticket / 2 % HEAP_NR_CHUNKS];
}

/* Returns the ticket of a chunk that is empty and locked, or 0. */
static noinline u64 take_chunk(u64 time)
{
	struct heap_buffer *buffer = journal.buffer;
	u64 serial = __atomic_add_fetch(&buffer->tickets, 1, __ATOMIC_RELAXED);
	struct timespec pause = { .tv_nsec = 1000000 };

	if (!process->pid)
		process->pid = sys(SYS_getpid, 0, 0, 0, 0);

	for (int ms = 0; ms < MAX_WAIT_MS && !READ_ONCE(buffer->until); ms++) {
		for (int i = 0; i < HEAP_NR_CHUNKS; i++) {
			u64 next = __atomic_fetch_add(&buffer->next, 1, __ATOMIC_RELAXED);
			u64 ticket = (serial * HEAP_NR_CHUNKS + next % HEAP_NR_CHUNKS) * 2;
			struct heap_chunk *chunk = ticket__chunk(ticket);

			if (heap_chunk__lock(chunk, HEAP_CHUNK_FREE, ticket)) {
				chunk->batch = (struct heap_batch) { time, process->pid, 0 };
				return ticket;
			}
		}
		sys(SYS_nanosleep, (long)&pause, 0, 0, 0);
	}
	heap_buffer__stop(buffer, time);
	return 0;
}

/* Returns where to write a call, or NULL. A signal handler that comes between takes another. */
static __always_inline u64 *lock(u64 time, u64 *ticket)
{
	u32 tid = own_tid();
	struct slot *slot = &process->slots[tid % NR_SLOTS];
	struct heap_chunk *chunk;
	bool usable;
	u64 *word;

	*ticket = READ_ONCE(slot->ticket);
	chunk = ticket__chunk(*ticket);
	usable = *ticket && heap_chunk__lock(chunk, *ticket, *ticket);
	if (usable && chunk->batch.nr_words > HEAP_CHUNK_WORDS - MAX_CALL_WORDS) {
		heap_chunk__unlock(chunk, *ticket);
		usable = false;
	}
	if (unlikely(!usable)) {
		*ticket = take_chunk(time);
		if (!*ticket)
			return NULL;
		chunk = ticket__chunk(*ticket);
		WRITE_ONCE(slot->ticket, *ticket);
	}

	word = chunk->words + chunk->batch.nr_words;
	if (unlikely(!usable || chunk->tid != tid)) {
		*word++ = HEAP_WORD(HEAP_THREAD, tid);
		chunk->tid = tid;
	}
	/* perf's CPU had these lines last, and the next lock would wait for them. */
	asm("prefetchw 256(%0)" : : "r" (word));
	return word;
}

static void unlock(u64 ticket, const u64 *end)
{
	struct heap_chunk *chunk = ticket__chunk(ticket);

	__atomic_store_n(&chunk->batch.nr_words, end - chunk->words, __ATOMIC_RELEASE);
	heap_chunk__unlock(chunk, ticket);
}

void journal__begin(enum heap_kind kind, const void *addr, size_t size, size_t alignment,
		    const struct caller *caller)
{
	u64 frames[HEAP_MAX_FRAMES], hash = 0, time = now_in_order(), ticket, *word, *known;
	unsigned int nr = unwind(caller, frames);

	/* No product waits for another. */
	for (unsigned int i = 0; i < nr; i++) {
		__uint128_t product = (__uint128_t)frames[i] * 0x61c8864680b583ebULL;

		hash = (hash << 23 | hash >> 41) + (u64)(product ^ product >> 64);
	}

	word = lock(time, &ticket);
	if (!word)
		return;

	known = &known_stacks[hash >> (64 - STACK_BITS)];
	if (unlikely(READ_ONCE(*known) != hash)) {
		*word++ = HEAP_WORD(HEAP_STACK, nr);
		*word++ = hash;
		for (unsigned int i = 0; i < nr; i++)
			*word++ = frames[i];
		WRITE_ONCE(*known, hash);
	}
	*word++ = HEAP_WORD(kind, addr);
	*word++ = time;
	*word++ = HEAP_WORD(__builtin_ffsl(alignment), size);
	*word++ = hash;
	unlock(ticket, word);
}

void journal__end(enum heap_kind kind, const void *addr, size_t size, u64 time)
{
	u64 ticket, *word = lock(time, &ticket);

	if (!word)
		return;

	*word++ = HEAP_WORD(kind, addr);
	*word++ = time;
	if (kind != HEAP_FREE)
		*word++ = size;
	unlock(ticket, word);
}

static const char *find_variable(void)
{
	for (char **entry = environ; *entry; entry++) {
		const char *name = HEAP_VARIABLE "=", *c = *entry;

		for (; *name && *name == *c; name++)
			c++;
		if (!*name)
			return c;
	}
	return NULL;
}

static struct heap_buffer *attach(const char *value)
{
	struct shmid_ds segment = { .shm_segsz = 0 };
	long id = 0, creator = 0, addr;

	for (; *value && *value != ','; value++)
		id = id * 10 + *value - '0';
	while (*value && *++value)
		creator = creator * 10 + *value - '0';

	/* Once perf is gone, the ID may be another segment's. */
	if (sys(SYS_shmctl, id, IPC_STAT, (long)&segment, 0) || segment.shm_cpid != creator ||
	    segment.shm_segsz != sizeof(struct heap_buffer))
		return NULL;

	process = sys__alloc(sizeof(*process));
	known_stacks = sys__alloc(sizeof(*known_stacks) << STACK_BITS);
	if (!process || !known_stacks ||
	    sys(SYS_madvise, (long)process, sizeof(*process), MADV_WIPEONFORK, 0))
		return NULL;

	addr = sys(SYS_shmat, id, 0, 0, 0);
	if (addr < 0)
		return NULL;

	sys(SYS_madvise, addr, sizeof(struct heap_buffer), MADV_DONTDUMP, 0);
	return (void *)addr;
}

/* The first call comes before there is a second thread, since making one allocates. */
__attribute__((constructor)) void journal__start(void)
{
	struct link_symbol clock = { .name = "__vdso_clock_gettime" };
	struct link_symbol cpu_clock = { .name = "pthread_getcpuclockid" };
	struct link_symbol libc = { .name = "__libc_start_main" }, own = { .name = "malloc" };
	struct heap_buffer *buffer;
	const char *value;

	if (!next_malloc.fn)
		link__resolve();
	/* Without an environment, libc has yet to start. */
	if (journal.started || !environ)
		return;

	journal.started = true;
	value = find_variable();
	buffer = value ? attach(value) : NULL;
	if (!buffer)
		return;

	get_time = link__find(&clock, true) ?: link__find(&clock, false);
	get_cpu_clock = link__find(&cpu_clock, false);
	link__object((u64)journal__start, &journal.self);
	if (link__find(&libc, false) && libc.map != next_malloc.map)
		link__object((u64)next_malloc.fn, &journal.allocator);
	if (link__find(&own, true) && link__object((u64)own.fn, &journal.own_allocator))
		buffer->own_malloc = true;

	unwind__start();
	buffer->loaded = true;
	journal.buffer = buffer;
}
