// SPDX-License-Identifier: GPL-2.0
/*
 * To their callers, libelf, libdw, the demanglers and dso__load() look the same when
 * they run out of memory as when a file has no such name. Only the allocator can tell,
 * so these functions stand in front of it, for perf and for the libraries it loads.
 */
#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/sizes.h>

#include "builtin/out-of-memory.h"
#include "ui/ui.h"

#ifdef NO_ALLOCATOR_WRAPPERS
void out_of_memory__make_fatal(void)
{
}
#else

/* 1 is a regression to perf c2c diff --check. */
#define EXIT_OUT_OF_MEMORY	2
/* A larger size was read from a damaged file, of which the caller can say more. */
#define MAX_SANE_SIZE		(1ULL << 40)
#define STACK_RESERVE		SZ_1M

/* perf is built with 64-bit file offsets, for which glibc has another name. */
#ifdef __GLIBC__
#define MMAP_SYMBOL "mmap64"
#else
#define MMAP_SYMBOL "mmap"
#endif

/* Fatal at first, since the constructor of libnuma would exit with 1. */
static bool fatal = true, has_failed;

static __attribute__((constructor)) void libraries_are_ready(void)
{
	fatal = false;
}

static void die_out_of_memory(void)
{
	/* What is left to do may allocate too. */
	fatal = false;
	exit_browser(false);
	fflush(stdout);
	fputs("Out of memory\n", stderr);
	exit(EXIT_OUT_OF_MEMORY);
}

static void check(bool failed, size_t nr, size_t size)
{
	if (likely(!failed) || !nr || !size || nr > MAX_SANE_SIZE / size)
		return;

	has_failed = true;
	if (fatal)
		die_out_of_memory();
}

/* The function that would be called without ours: libc's, or a preloaded allocator's. */
static void *find_next(void **next, const char *name)
{
	static __thread bool busy;

	/* dlsym() may allocate, and copes with a failure. */
	if (unlikely(!READ_ONCE(*next)) && !READ_ONCE(busy)) {
		WRITE_ONCE(busy, true);
		WRITE_ONCE(*next, dlsym(RTLD_NEXT, name));
		WRITE_ONCE(busy, false);
	}
	return READ_ONCE(*next);
}

void *malloc(size_t size)
{
	static void *cache;
	typeof(malloc) *next = find_next(&cache, __func__);
	void *ptr = next ? next(size) : NULL;

	check(next && !ptr, 1, size);
	return ptr;
}

void *calloc(size_t nr, size_t size)
{
	static void *cache;
	typeof(calloc) *next = find_next(&cache, __func__);
	void *ptr = next ? next(nr, size) : NULL;

	check(next && !ptr, nr, size);
	return ptr;
}

void *realloc(void *old, size_t size)
{
	static void *cache;
	typeof(realloc) *next = find_next(&cache, __func__);
	void *ptr = next ? next(old, size) : NULL;

	check(next && !ptr, 1, size);
	return ptr;
}

void *aligned_alloc(size_t alignment, size_t size)
{
	static void *cache;
	typeof(aligned_alloc) *next = find_next(&cache, __func__);
	void *ptr = next(alignment, size);

	check(!ptr && errno == ENOMEM, 1, size);
	return ptr;
}

int posix_memalign(void **ptr, size_t alignment, size_t size)
{
	static void *cache;
	typeof(posix_memalign) *next = find_next(&cache, __func__);
	int err = next(ptr, alignment, size);

	check(err == ENOMEM, 1, size);
	return err;
}

/* Not every library's calls come here, but libelf reads into malloc() what it cannot map. */
void *mmap(void *addr, size_t size, int prot, int flags, int fd, off_t offset)
{
	static void *cache;
	typeof(mmap) *next = find_next(&cache, MMAP_SYMBOL);
	void *ptr = next(addr, size, prot, flags, fd, offset);

	check(ptr == MAP_FAILED && errno == ENOMEM, 1, size);
	return ptr;
}

/* A stack that cannot grow is a SIGSEGV, so grow it while there is known to be room. */
static noinline void reserve_stack(void)
{
	size_t size = STACK_RESERVE;
	struct rlimit limit;
	char *room;

	if (!getrlimit(RLIMIT_STACK, &limit))
		size = min_t(rlim_t, size, limit.rlim_cur / 2);

	room = mmap(NULL, 2 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (room == MAP_FAILED)
		return;

	munmap(room, 2 * size);
	room = alloca(size);
	WRITE_ONCE(*room, 0);
}

void out_of_memory__make_fatal(void)
{
	fatal = true;
	/* Such as while the config was read. */
	if (has_failed)
		die_out_of_memory();

	reserve_stack();
}
#endif
