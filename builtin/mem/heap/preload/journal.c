// SPDX-License-Identifier: GPL-2.0
#include "builtin/mem/heap/preload/journal.h"
#include "builtin/mem/heap/preload/unwind.h"

/* A thread, a stack and an allocation. */
#define MAX_CALL_WORDS	(1 + 2 + HEAP_MAX_FRAMES + 4)

/* The CPU may read the TSC early. That could be before another thread has freed the block. */
static u64 now_in_order(void)
{
	if (process.use_tsc)
		__builtin_ia32_lfence();
	return process__now();
}

static struct heap_chunk *ticket__chunk(u64 ticket)
{
	return &process.buffer->chunks[ticket / 2 % HEAP_NR_CHUNKS];
}

/* Returns the ticket of a chunk that is empty and locked, or 0. */
static noinline u64 take_chunk(u64 time)
{
	struct heap_buffer *buffer = process.buffer;
	u64 serial = __atomic_add_fetch(&buffer->tickets, 1, __ATOMIC_RELAXED);
	u64 start = process__now();
	u32 pid = process__pid();

	/* To sleep would take a system call, so this spins until perf has made room. */
	while (pid && !READ_ONCE(buffer->until) && process__now() - start < PROCESS_PATIENCE) {
		for (int i = 0; i < HEAP_NR_CHUNKS; i++) {
			u64 next = __atomic_fetch_add(&buffer->next, 1, __ATOMIC_RELAXED);
			u64 ticket = (serial * HEAP_NR_CHUNKS + next % HEAP_NR_CHUNKS) * 2;
			struct heap_chunk *chunk = ticket__chunk(ticket);

			if (heap_chunk__lock(chunk, HEAP_CHUNK_FREE, ticket)) {
				chunk->batch = (struct heap_batch) { time, pid, 0 };
				return ticket;
			}
		}
		for (int i = 0; i < HEAP_NR_CHUNKS; i++)
			__builtin_ia32_pause();
	}
	if (!pid)
		buffer->lost_child = true;
	heap_buffer__stop(buffer, time);
	return 0;
}

/* Returns where to write a call, or NULL. A signal handler that comes between takes another. */
static __always_inline u64 *lock(u32 tid, u64 time, u64 *ticket)
{
	struct process_slot *slot = process__slot(tid);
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

static void write_begin(u32 tid, enum heap_kind kind, const void *addr, size_t size,
			size_t alignment, const struct caller *caller)
{
	u64 frames[HEAP_MAX_FRAMES], hash = 0, time = now_in_order(), ticket, *word, *known;
	unsigned int nr = unwind(caller, frames);

	/* Each frame is multiplied on its own, so that the CPU can work on several at once. */
	for (unsigned int i = 0; i < nr; i++) {
		__uint128_t product = (__uint128_t)frames[i] * 0x61c8864680b583ebULL;

		hash = (hash << 23 | hash >> 41) + (u64)(product ^ product >> 64);
	}

	word = lock(tid, time, &ticket);
	if (!word)
		return;

	known = &process.tables->stacks[hash >> (64 - PROCESS_STACK_BITS)];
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

void journal__begin(enum heap_kind kind, const void *addr, size_t size, size_t alignment,
		    const struct caller *caller)
{
	u32 tid = process__tid();

	if (process__enter(tid)) {
		write_begin(tid, kind, addr, size, alignment, caller);
		process__leave(tid);
	}
}

static __always_inline void write_short(u32 tid, enum heap_kind kind, u64 value, size_t size,
					u64 time)
{
	u64 ticket, *word = lock(tid, time, &ticket);

	if (!word)
		return;

	*word++ = HEAP_WORD(kind, value);
	*word++ = time;
	if (kind > HEAP_FREE)
		*word++ = size;
	unlock(ticket, word);
}

void journal__end(enum heap_kind kind, const void *addr, size_t size, u64 time)
{
	u32 tid = process__tid();

	if (process__enter(tid)) {
		write_short(tid, kind, (u64)addr, size, time);
		process__leave(tid);
	}
}

void journal__state(enum heap_state state, u64 time)
{
	write_short(process__tid(), HEAP_STATE, state, 0, time);
}
