// SPDX-License-Identifier: GPL-2.0
/* Wraps mmap(), mremap() and munmap(). libc's own calls, as for its arenas, do not come here. */
#include <stdarg.h>

#include "builtin/mem/heap/preload/journal.h"
#include "builtin/mem/heap/preload/sys.h"

#ifndef MREMAP_DONTUNMAP
#define MREMAP_DONTUNMAP 4
#endif

NEXT(mmap);
EXPORT void *mmap(void *hint, size_t size, int prot, int flags, int fd, off_t offset)
{
	bool wanted = journal__wants(CALLER), anonymous = flags & MAP_ANONYMOUS;
	void *addr = CALL_NEXT(mmap, hint, size, prot, flags, fd, offset);

	/* Where malloc() is linked in, its arenas cannot be told from the program's mappings. */
	if (anonymous && link_object__has(&journal.own_allocator, CALLER->ip))
		return addr;

	if (wanted && addr != MAP_FAILED)
		journal__begin(anonymous ? HEAP_MAP : HEAP_MAP_FILE, addr, size, 0, CALLER);
	return addr;
}

asm(".globl mmap64; .set mmap64, mmap");

NEXT(mremap);
EXPORT void *mremap(void *old, size_t old_size, size_t size, int flags, ...)
{
	u64 time = journal__wants(CALLER) ? journal__now() : 0;
	va_list args;
	void *addr;

	va_start(args, flags);
	addr = CALL_NEXT(mremap, old, old_size, size, flags, va_arg(args, void *));
	va_end(args);

	if (time && addr != MAP_FAILED) {
		journal__end(HEAP_MOVE, old, flags & MREMAP_DONTUNMAP ? 0 : old_size, time);
		journal__begin(HEAP_REMAP, addr, size, 0, CALLER);
	}
	return addr;
}

NEXT(munmap);
EXPORT int munmap(void *addr, size_t size)
{
	u64 time = journal__wants(CALLER) ? journal__now() : 0;
	int err = CALL_NEXT(munmap, addr, size);

	if (time && !err)
		journal__end(HEAP_UNMAP, addr, size, time);
	return err;
}
