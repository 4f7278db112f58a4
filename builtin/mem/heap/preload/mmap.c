// SPDX-License-Identifier: GPL-2.0
/* Wraps mmap() and its kin. libc's own calls, as for its arenas, do not come here. */
#include <stdarg.h>
#include <sys/mman.h>

#include "builtin/mem/heap/preload/journal.h"
#include "builtin/mem/heap/preload/stack.h"

#ifndef MREMAP_DONTUNMAP
#define MREMAP_DONTUNMAP 4
#endif
#ifndef MADV_GUARD_INSTALL
#define MADV_GUARD_INSTALL 102
#endif

NEXT(mmap);
EXPORT void *mmap(void *hint, size_t size, int prot, int flags, int fd, off_t offset)
{
	bool anonymous = flags & MAP_ANONYMOUS;
	void *addr;

	if (!journal__wants(CALLER))
		return CALL_NEXT(mmap, hint, size, prot, flags, fd, offset);

	addr = CALL_NEXT(mmap, hint, size, prot, flags, fd, offset);
	if (addr == MAP_FAILED)
		return addr;

	stack__note_change(addr, size);

	/* Where malloc() is linked in, its arenas cannot be told from the program's mappings. */
	if (!anonymous || !object__has(&process.own_allocator, CALLER->ip))
		journal__begin(anonymous ? HEAP_MAP : HEAP_MAP_FILE, addr, size, 0, CALLER);
	return addr;
}

asm(".globl mmap64; .set mmap64, mmap");

NEXT(mremap);
EXPORT void *mremap(void *old, size_t old_size, size_t size, int flags, ...)
{
	void *addr, *target;
	va_list args;
	u64 time;

	va_start(args, flags);
	target = va_arg(args, void *);
	va_end(args);

	time = journal__wants(CALLER) ? process__now() : 0;
	addr = CALL_NEXT(mremap, old, old_size, size, flags, target);
	if (time && addr != MAP_FAILED) {
		stack__note_change(addr, size);
		journal__end(HEAP_MOVE, old, flags & MREMAP_DONTUNMAP ? 0 : old_size, time);
		journal__begin(HEAP_REMAP, addr, size, 0, CALLER);
	}
	return addr;
}

NEXT(munmap);
EXPORT int munmap(void *addr, size_t size)
{
	u64 time;
	int err;

	if (!journal__wants(CALLER))
		return CALL_NEXT(munmap, addr, size);

	stack__note_change(addr, size);
	time = process__now();
	err = CALL_NEXT(munmap, addr, size);
	if (!err)
		journal__end(HEAP_UNMAP, addr, size, time);
	return err;
}

/* These two allocate nothing, but they can put a guard page into a stack. */
NEXT(mprotect);
EXPORT int mprotect(void *addr, size_t size, int prot)
{
	if (process__is_recorded() && !(prot & PROT_READ))
		stack__note_change(addr, size);
	return CALL_NEXT(mprotect, addr, size, prot);
}

NEXT(madvise);
EXPORT int madvise(void *addr, size_t size, int advice)
{
	if (process__is_recorded() && advice == MADV_GUARD_INSTALL)
		stack__note_change(addr, size);
	return CALL_NEXT(madvise, addr, size, advice);
}
