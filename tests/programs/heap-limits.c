// SPDX-License-Identifier: GPL-2.0
/*
 * heap-limits HOW: uses a block of 111 bytes, limits or locks its memory while a thread
 * allocates, takes most of what it may, and uses a block of 222 bytes. With "pids", that block is
 * of a child in a new PID namespace.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "heap-use.h"

static int stop;

static void *keep_allocating(void *arg)
{
	while (!__atomic_load_n(&stop, __ATOMIC_RELAXED))
		churn(1);
	return NULL;
}

/* As for any user but root. */
static void limit_locking(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[2] = { { 0 } };

	CHECK(!setrlimit(RLIMIT_MEMLOCK, &(struct rlimit) { 8 << 20, 8 << 20 }));
	CHECK(!syscall(SYS_capset, &header, none));
}

static long apply(char **argv)
{
	struct rlimit limit = { 8 << 20, 8 << 20 };

	if (IS("setrlimit"))
		return setrlimit(RLIMIT_AS, &limit);
	if (IS("prlimit"))
		return prlimit(0, RLIMIT_AS, &limit, &limit);
	if (IS("syscall"))
		return syscall(SYS_setrlimit, RLIMIT_AS, &limit);
	if (IS("data"))
		return setrlimit(RLIMIT_DATA, &limit);
	if (IS("other"))
		return setrlimit(RLIMIT_CORE, &(struct rlimit) { 0, 0 });
	if (IS("none"))
		return 0;

	limit_locking();
	errno = 0;
	if (IS("lock-syscall"))
		return syscall(SYS_mlockall, MCL_CURRENT);
	return mlockall(atoi(argv[1])) ?: errno;
}

static int fork_in_namespace(void)
{
	int status;

	CHECK(!unshare(CLONE_NEWUSER | CLONE_NEWPID));
	if (!fork())
		return printf("%d\n", touch(malloc(222)) && getpid() == 1) < 0;
	return wait(&status) < 0 || status;
}

int main(int argc, char **argv)
{
	pthread_attr_t attr;
	pthread_t thread;

	mallopt(M_ARENA_MAX, 1);
	touch(malloc(111));
	if (IS("pids"))
		return fork_in_namespace();

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, 1 << 16);
	CHECK(!pthread_create(&thread, &attr, keep_allocating, NULL));
	usleep(2000);

	printf("%ld ", apply(argv));
	printf("%d\n", mmap(NULL, 4 << 20, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
	__atomic_store_n(&stop, 1, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);
	touch(malloc(222));
	return 0;
}
