// SPDX-License-Identifier: GPL-2.0
/*
 * Wraps the calls by which a program changes the ground that the library stands on: its
 * sandbox, its clock, its limits and its namespaces. Each can come by its own function in libc or
 * by syscall(), which is how libseccomp does it. Both ways lead to guard(), by the number of the
 * system call.
 */
#include <errno.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>

#include "builtin/mem/heap/preload/process.h"
#include "builtin/mem/heap/preload/sys.h"

#ifndef PR_SET_SYSCALL_USER_DISPATCH
#define PR_SET_SYSCALL_USER_DISPATCH 59
#endif
#ifndef CLONE_NEWTIME
#define CLONE_NEWTIME 0x80
#endif

#define NR_ARGS 7

/* No function here has other arguments than integers and pointers, so one signature serves. */
static long call(const struct link_symbol *next, const long args[NR_ARGS])
{
	return ((long (*)(long, ...))next->fn)(args[0], args[1], args[2], args[3], args[4], args[5],
					       args[6]);
}

/* clock_gettime() can turn into a system call, and a time namespace moves it. */
static void require_tsc(void)
{
	if (!process.use_tsc)
		process__step_aside(HEAP_NO_CLOCK);
}

/* Strict seccomp also takes the TSC away, and clock_gettime() reads that too. */
static void before_sandbox(bool is_strict)
{
	if (is_strict)
		process__step_aside(HEAP_NO_CLOCK);
	require_tsc();
	process.sandboxed = true;
}

static void before_prctl(int option, const long *args)
{
	if (option == PR_SET_TSC && args[1] == PR_TSC_SIGSEGV)
		process__step_aside(HEAP_NO_CLOCK);
	else if (option == PR_SET_SECCOMP && args[1] == SECCOMP_MODE_STRICT)
		before_sandbox(true);
	else if ((option == PR_SET_SECCOMP && args[2]) ||
		 (option == PR_SET_SYSCALL_USER_DISPATCH && args[1]))
		before_sandbox(false);
}

/* libseccomp asks what the kernel can do by calls that must fail: with a flag, or no filter. */
static void before_seccomp(int operation, int flags, long filter)
{
	if (operation == SECCOMP_SET_MODE_STRICT && !flags)
		before_sandbox(true);
	else if (operation == SECCOMP_SET_MODE_FILTER && filter)
		before_sandbox(false);
}

/*
 * MCL_CURRENT fails if all that is mapped exceeds the limit, and else charges all of it. What
 * MCL_FUTURE does concerns only the program, since the library maps nothing more.
 */
static long lock_all(int flags, const struct link_symbol *next, const long *all)
{
	int old_errno = errno;
	long ret;

	if (flags & MCL_CURRENT && process.sandboxed)
		process__step_aside(HEAP_LOCKED);

	ret = call(next, all);
	if (!(flags & MCL_CURRENT) || !process.attached)
		return ret;

	if (!(int)ret) {
		process__unlock_memory();
	} else if (errno == ENOMEM) {
		process__step_aside(HEAP_LOCKED);
		errno = old_errno;
		ret = call(next, all);
	}
	return ret;
}

/* The namespaces that a call would enter, as far as its arguments say. */
static int new_namespaces(long nr, const long *args)
{
	if (nr == SYS_unshare)
		return args[0];
	return nr == SYS_setns ? args[1] : 0;
}

/* @args are those of system call @nr, and @all those of the function that makes it. */
static noinline long guard(long nr, const long *args, const struct link_symbol *next,
			   const long *all)
{
	long ret;

	if (nr == SYS_mlockall)
		return lock_all(args[0], next, all);

	if (nr == SYS_prctl)
		before_prctl(args[0], args);
	else if (nr == SYS_seccomp)
		before_seccomp(args[0], args[1], args[2]);
	else if (new_namespaces(nr, args) & CLONE_NEWTIME || (nr == SYS_setns && !(int)args[1]))
		require_tsc();

	ret = call(next, all);
	if (!(int)ret && nr == SYS_setrlimit)
		process__check_limit(args[0]);
	else if (!(int)ret && nr == SYS_prlimit64 && args[2])
		process__check_limit(args[1]);
	else if (!(int)ret && new_namespaces(nr, args) & CLONE_NEWPID)
		process__step_aside(HEAP_OTHER_PIDS);
	return ret;
}

#define WRAP(name, nr)								\
	NEXT(name);								\
	EXPORT long wrap_##name(long a, long b, long c, long d, long e) asm(#name); \
	long wrap_##name(long a, long b, long c, long d, long e)		\
	{									\
		const long args[NR_ARGS] = { a, b, c, d, e, 0, 0 };		\
										\
		process__is_recorded();						\
		return guard(nr, args, &next_##name, args);			\
	}

WRAP(prctl, SYS_prctl)
WRAP(mlockall, SYS_mlockall)
WRAP(setrlimit, SYS_setrlimit)
WRAP(setrlimit64, SYS_setrlimit)
WRAP(prlimit, SYS_prlimit64)
WRAP(prlimit64, SYS_prlimit64)
WRAP(unshare, SYS_unshare)
WRAP(setns, SYS_setns)

NEXT(syscall);

static noinline long guard_syscall(long nr, long a, long b, long c, long d, long e)
{
	const long all[NR_ARGS] = { nr, a, b, c, d, e, 0 };

	return guard(nr, all + 1, &next_syscall, all);
}

void *choose_syscall(long nr) HIDDEN;
void *choose_syscall(long nr)
{
	process__is_recorded();
	return nr == SYS_prctl || nr == SYS_seccomp || nr == SYS_mlockall || nr == SYS_setrlimit ||
	       nr == SYS_prlimit64 || nr == SYS_unshare || nr == SYS_setns ? (void *)guard_syscall :
									     next_syscall.fn;
}

/* A child of clone() may return on another stack, so this must leave no frame. */
JUMP_TO_CHOICE(syscall);
