/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The library that --heap preloads runs inside other people's programs, and must not change
 * what they do. These are its rules:
 *
 * - It allocates nothing and has no thread-local variables, and it takes its variables out of
 *   the environment (environment.h). So the program's blocks stay where they would be.
 * - It attaches to perf's buffer only under the seccomp filters that perf has too. From then on
 *   it records without system calls, so that a later filter has nothing to refuse.
 * - It takes no lock (object.h), and reads a stack only within known bounds (stack.h).
 * - It sees the calls coming that it cannot be harmless under (guard.c). Then it steps aside:
 *   it tells perf why, gives its memory back, and from there on only passes calls on.
 *
 * This file has the state of a process, from attaching to stepping aside.
 */
#ifndef __PERF_HEAP_PRELOAD_PROCESS_H
#define __PERF_HEAP_PRELOAD_PROCESS_H

#include "builtin/mem/heap/buffer.h"
#include "builtin/mem/heap/preload/link.h"
#include "builtin/mem/heap/preload/object.h"

#define PROCESS_NR_SLOTS	256
#define PROCESS_STACK_BITS	14
#define PROCESS_RULE_BITS	15
/* No wait is longer than this many ticks of process__now(), which is one to four seconds. */
#define PROCESS_PATIENCE	(1ULL << 32)

/**
 * struct process_slot - What a thread has. Threads with the same slot share it.
 * @ticket: of the chunk that it writes to
 * @users: how many are between process__enter() and process__leave()
 */
struct process_slot {
	u64 ticket;
	u32 users;
} __aligned(64);

/**
 * struct process_own - What a child does not inherit. The kernel clears it, on any kind of fork.
 * @pid: 0 until it is needed
 * @walkers: the threads that are reading the dynamic linker's list of objects
 * @slots: by thread ID
 */
struct process_own {
	u32		    pid;
	u32		    walkers;
	struct process_slot slots[PROCESS_NR_SLOTS];
};

/**
 * struct process_tables - The caches
 * @stacks: the hashes of the stacks that perf has been given
 * @rules: for unwind.c
 */
struct process_tables {
	u64 stacks[1 << PROCESS_STACK_BITS];
	u64 rules[1 << PROCESS_RULE_BITS];
};

/**
 * struct process - The library's state
 * @started: it has tried to attach
 * @attached: @buffer and @tables are mapped
 * @recorded: calls are to be written
 * @sandboxed: a system call may be refused, or be fatal
 * @use_tsc: as in @buffer
 * @buffer: perf's
 * @tables: see there
 * @own: stays mapped after the library has stepped aside
 * @self: this library
 * @allocator: the library that has malloc(), unless that is libc
 * @own_allocator: the program, if it has a malloc()
 */
struct process {
	bool			 started;
	bool			 attached;
	bool			 recorded;
	bool			 sandboxed;
	bool			 use_tsc;
	struct heap_buffer	*buffer;
	struct process_tables	*tables;
	struct process_own	*own;
	struct object		 self;
	struct object		 allocator;
	struct object		 own_allocator;
};

extern struct process process HIDDEN;

void process__start(void);
void process__step_aside(enum heap_state why);
/* Steps aside if the library's memory counts against the program's limit on @resource. */
void process__check_limit(int resource);
/* Undoes what mlockall() did to the library's memory. */
void process__unlock_memory(void);

/* In the ticks of the buffer. */
u64 process__now(void);
u32 process__tid(void);
/* 0 if it cannot be had. */
u32 process__pid(void);
/* Waits for a count to be 0. Returns false if that took too long. */
bool process__wait_for(const u32 *count);

/* Each wrapper calls this first, which also makes CALL_NEXT() work. */
static __always_inline bool process__is_recorded(void)
{
	if (unlikely(!process.started))
		process__start();
	return __atomic_load_n(&process.recorded, __ATOMIC_RELAXED);
}

static inline struct process_slot *process__slot(u32 tid)
{
	return &process.own->slots[tid % PROCESS_NR_SLOTS];
}

static inline void process__leave(u32 tid)
{
	__atomic_sub_fetch(&process__slot(tid)->users, 1, __ATOMIC_RELEASE);
}

/* If this returns true, the buffer and the tables stay mapped until process__leave(). */
static inline bool process__enter(u32 tid)
{
	__atomic_add_fetch(&process__slot(tid)->users, 1, __ATOMIC_SEQ_CST);
	if (likely(__atomic_load_n(&process.recorded, __ATOMIC_SEQ_CST) &&
		   !__atomic_load_n(&process.buffer->until, __ATOMIC_RELAXED)))
		return true;

	__atomic_store_n(&process.recorded, false, __ATOMIC_RELAXED);
	process__leave(tid);
	return false;
}

#endif /* __PERF_HEAP_PRELOAD_PROCESS_H */
