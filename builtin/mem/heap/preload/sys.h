/* SPDX-License-Identifier: GPL-2.0 */
/*
 * System calls for the preloaded library. They bypass libc, whose functions set errno, may be
 * cancellation points, and may have been replaced by ones that allocate.
 */
#ifndef __PERF_HEAP_PRELOAD_SYS_H
#define __PERF_HEAP_PRELOAD_SYS_H

#include <sys/mman.h>
#include <sys/syscall.h>
#include <linux/compiler.h>
#include <linux/types.h>

#define SYS_PAGE 4096UL

/* Returns a negative errno on failure. For mmap(), the descriptor is -1 and the offset 0. */
static inline long sys(long nr, long a, long b, long c, long d)
{
	register long r10 asm("r10") = d;
	register long r8 asm("r8") = -1;
	register long r9 asm("r9") = 0;

	asm volatile("syscall" : "+a" (nr) : "D" (a), "S" (b), "d" (c), "r" (r10), "r" (r8),
		     "r" (r9) : "rcx", "r11", "memory");
	return nr;
}

/* What sys__alloc() takes of the address space. */
#define SYS_SPAN(size) ((size) + 3 * SYS_PAGE)

/* Zeroed memory, between guard pages so that the kernel merges it with none of the program's. */
static inline void *sys__alloc(size_t size)
{
	long start = sys(SYS_mmap, 0, SYS_SPAN(size), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS);

	if (start < 0)
		return NULL;

	/* Nor do the guards merge, as they have a flag that the program's lack. */
	sys(SYS_madvise, start, SYS_SPAN(size), MADV_DONTDUMP, 0);
	if (sys(SYS_mprotect, start + SYS_PAGE, size, PROT_READ | PROT_WRITE, 0))
		return NULL;
	return (void *)(start + SYS_PAGE);
}

static inline void sys__free(void *memory, size_t size)
{
	if (memory)
		sys(SYS_munmap, (long)memory - SYS_PAGE, SYS_SPAN(size), 0, 0);
}

/* The address of libc's descriptor of this thread. */
static inline u64 sys__thread(void)
{
	u64 self;

	asm("mov %%fs:0, %0" : "=r" (self));
	return self;
}

#endif /* __PERF_HEAP_PRELOAD_SYS_H */
