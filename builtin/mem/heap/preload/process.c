// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <time.h>
#include <unistd.h>

#include "builtin/mem/heap/preload/environment.h"
#include "builtin/mem/heap/preload/journal.h"
#include "builtin/mem/heap/preload/stack.h"
#include "builtin/mem/heap/preload/sys.h"
#include "builtin/mem/heap/preload/text.h"

#define MAX_LINE 64

struct process process;

static clockid_t clock_id;
static u64 clock_offset;
static int (*get_time)(clockid_t clock, struct timespec *time);
static int (*get_cpu_clock)(u64 thread, clockid_t *clock);
/* The thread that is in libc's fork(), if any. */
static u64 forker;

u64 process__now(void)
{
	struct timespec now = { 0, 0 };

	if (process.use_tsc)
		return __builtin_ia32_rdtsc();

	if (get_time)
		get_time(clock_id, &now);
	else
		sys(SYS_clock_gettime, clock_id, (long)&now, 0, 0);
	return now.tv_sec * 1000000000ULL + now.tv_nsec - clock_offset;
}

/* The ID of a thread's CPU clock has the thread's in it, and libc knows that without a call. */
static u32 tid_from_libc(void)
{
	clockid_t clock;

	return get_cpu_clock && !get_cpu_clock(sys__thread(), &clock) ? ~clock >> 3 : 0;
}

/* Before glibc 2.34, a program without threads lacks that function. */
u32 process__tid(void)
{
	return tid_from_libc() ?: process__pid();
}

/*
 * In a child of libc's fork(), the thread's ID is the process's. A child that was made behind
 * libc's back has to ask the kernel, which is the one system call that recording can take.
 */
u32 process__pid(void)
{
	if (!process.own->pid && READ_ONCE(forker) == sys__thread())
		process.own->pid = tid_from_libc();
	if (!process.own->pid && !process.sandboxed)
		process.own->pid = sys(SYS_getpid, 0, 0, 0, 0);
	return process.own->pid;
}

NEXT(fork);
EXPORT pid_t fork(void)
{
	pid_t child;

	if (!process__is_recorded())
		return CALL_NEXT(fork);

	WRITE_ONCE(forker, sys__thread());
	child = CALL_NEXT(fork);
	if (!child && !process.own->pid)
		process.own->pid = tid_from_libc();
	WRITE_ONCE(forker, 0);
	return child;
}

bool process__wait_for(const u32 *count)
{
	u64 start = 0;

	while (__atomic_load_n(count, __ATOMIC_SEQ_CST)) {
		start = start ?: process__now();
		if (process__now() - start > PROCESS_PATIENCE)
			return false;
		__builtin_ia32_pause();
	}
	return true;
}

void process__step_aside(enum heap_state why)
{
	u64 time;

	if (!__atomic_exchange_n(&process.attached, false, __ATOMIC_SEQ_CST))
		return;

	/* No call is missing before this time. */
	time = process__now();
	__atomic_store_n(&process.recorded, false, __ATOMIC_SEQ_CST);
	journal__state(why, time);

	/* If a signal handler has interrupted a thread in there, the memory has to stay. */
	for (int i = 0; i < PROCESS_NR_SLOTS; i++) {
		if (!process__wait_for(&process.own->slots[i].users))
			return;
	}
	sys(SYS_munmap, (long)process.buffer, sizeof(*process.buffer), 0, 0);
	sys__free(process.tables, sizeof(*process.tables));
}

/* However high a limit is, the program may mean to use all of it. */
void process__check_limit(int resource)
{
	struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };

	if (!process.attached || (resource != RLIMIT_AS && resource != RLIMIT_DATA))
		return;

	sys(SYS_prlimit64, 0, resource, 0, (long)&limit);
	if (limit.rlim_cur != RLIM_INFINITY)
		process__step_aside(HEAP_LIMITED);
}

void process__unlock_memory(void)
{
	sys(SYS_munlock, (long)process.buffer, sizeof(*process.buffer), 0, 0);
	sys(SYS_munlock, (long)process.tables, sizeof(*process.tables), 0, 0);
}

/* Gives what follows @key on its line of a file, or NULL. The dynamic linker makes these calls. */
static const char *read_line(const char *path, const char *key, char line[MAX_LINE])
{
	long fd = sys(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC, 0), size;
	const char *found = NULL;
	size_t length = 0;
	char block[512];

	if (fd < 0)
		return NULL;

	while (!found && (size = sys(SYS_read, fd, (long)block, sizeof(block), 0)) > 0) {
		for (long i = 0; !found && i < size; i++) {
			if (block[i] == '\n') {
				line[length] = '\0';
				length = 0;
				found = text__after(line, key);
			} else if (length < MAX_LINE - 1) {
				line[length++] = block[i];
			}
		}
	}
	sys(SYS_close, fd, 0, 0, 0);
	return found;
}

/* Filters are inherited and never removed, so the same number means the same filters. */
static bool has_filters_of_perf(long nr)
{
	static const char path[] = "/proc/self/status";
	char line[MAX_LINE];
	/* Before Linux 5.9 there is only the mode, and without seccomp there is neither. */
	const char *value = read_line(path, "Seccomp_filters:", line) ?:
			    read_line(path, "Seccomp:", line);

	return value ? text__number(&value) == nr : !nr && read_line(path, "Name:", line);
}

static bool may_read_tsc(void)
{
	int mode = PR_TSC_ENABLE;

	sys(SYS_prctl, PR_GET_TSC, (long)&mode, 0, 0);
	return mode == PR_TSC_ENABLE;
}

static bool attach(const char *value)
{
	long id = text__number(&value), creator = text__number(&value), addr;
	struct shmid_ds segment;

	process.sandboxed = !has_filters_of_perf(text__number(&value));
	if (process.sandboxed || !may_read_tsc())
		return false;

	/* Once perf is gone, the ID may be another segment's. */
	if (sys(SYS_shmctl, id, IPC_STAT, (long)&segment, 0) || segment.shm_cpid != creator ||
	    segment.shm_segsz != sizeof(struct heap_buffer))
		return false;

	addr = sys(SYS_shmat, id, 0, 0, 0);
	if (addr < 0)
		return false;

	sys(SYS_madvise, addr, sizeof(struct heap_buffer), MADV_DONTDUMP, 0);
	process.buffer = (void *)addr;
	process.own = sys__alloc(sizeof(*process.own));
	process.tables = sys__alloc(sizeof(*process.tables));
	if (process.own && process.tables &&
	    !sys(SYS_madvise, (long)process.own, sizeof(*process.own), MADV_WIPEONFORK, 0))
		return true;

	sys(SYS_munmap, addr, sizeof(struct heap_buffer), 0, 0);
	sys__free(process.tables, sizeof(*process.tables));
	sys__free(process.own, sizeof(*process.own));
	return false;
}

static void start_clock(void)
{
	const char *name = heap_offset_name(process.buffer->clock), *offset;
	char line[MAX_LINE];

	process.use_tsc = process.buffer->use_tsc;
	if (process.use_tsc)
		return;

	clock_id = process.buffer->clock;
	get_time = link__find("__vdso_clock_gettime", true, NULL) ?:
		   link__find("__vdso_clock_gettime", false, NULL);
	offset = name ? read_line("/proc/self/timens_offsets", name, line) : NULL;
	if (offset) {
		clock_offset = text__number(&offset) * 1000000000ULL;
		clock_offset += text__number(&offset);
	}
}

/*
 * The sanitizers and glibc's checking allocator go by who calls them: they print that, and
 * LeakSanitizer excuses the blocks of the dynamic linker. A wrapper would hide the caller.
 */
static bool allocator_checks(const struct link_symbol *libc)
{
	struct link_symbol checker;

	return link__find("__sanitizer_get_allocated_size", false, NULL) ||
	       link__find("__sanitizer_get_allocated_size", true, NULL) ||
	       (link__find("mtrace", false, &checker) && checker.map != libc->map &&
		checker.map == next_malloc.map);
}

/* The first call comes before there is a second thread, since making one allocates. */
void process__start(void)
{
	struct link_symbol libc;
	const char *value;

	link__resolve();
	if (process.started || !environment__is_ready())
		return;

	process.started = true;
	value = environment__start();
	if (!value || !attach(value))
		return;

	start_clock();
	stack__start();
	object__start();
	get_cpu_clock = link__find("pthread_getcpuclockid", false, NULL);
	object__find((u64)process__start, &process.self);
	if (link__find("__libc_start_main", false, &libc) && libc.map != next_malloc.map)
		object__find((u64)next_malloc.fn, &process.allocator);

	process.buffer->loaded = true;
	process.attached = true;
	journal__state(HEAP_RECORDED, process__now());
	process__check_limit(RLIMIT_AS);
	process__check_limit(RLIMIT_DATA);
	if (allocator_checks(&libc))
		process__step_aside(HEAP_CHECKED);
	if (!process.attached)
		return;

	if (object__find((u64)link__find("malloc", true, NULL), &process.own_allocator))
		process.buffer->own_malloc = true;
	process.recorded = true;
}
