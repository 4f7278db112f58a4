// SPDX-License-Identifier: GPL-2.0
/* Wraps the malloc family. strdup(), reallocarray() and the like call these. */
#include <malloc.h>
#include <stdlib.h>

#include "builtin/mem/heap/preload/journal.h"
#include "builtin/mem/heap/preload/new.h"
#include "builtin/mem/heap/preload/sys.h"

static void begin(void *block, size_t size, size_t alignment, const struct caller *caller)
{
	enum heap_kind kind = is_in_new(caller->ip) ? HEAP_NEW : HEAP_MALLOC;

	if (block)
		journal__begin(kind, block, size, alignment, caller);
}

#define WRAP(name, params, bytes, alignment, ...)		\
	NEXT(name);						\
	EXPORT void *name params				\
	{							\
		bool wanted = journal__wants(CALLER);		\
		typeof(&name) next = next_##name.fn;		\
		void *block = next(__VA_ARGS__);		\
								\
		if (wanted)					\
			begin(block, bytes, alignment, CALLER);	\
		return block;					\
	}

WRAP(malloc, (size_t size), size, 0, size)
WRAP(calloc, (size_t nr, size_t size), nr * size, 0, nr, size)
WRAP(aligned_alloc, (size_t alignment, size_t size), size, alignment, alignment, size)
WRAP(memalign, (size_t alignment, size_t size), size, alignment, alignment, size)
WRAP(valloc, (size_t size), size, SYS_PAGE, size)
WRAP(pvalloc, (size_t size), (size + SYS_PAGE - 1) & -SYS_PAGE, SYS_PAGE, size)

NEXT(posix_memalign);
EXPORT int posix_memalign(void **block, size_t alignment, size_t size)
{
	bool wanted = journal__wants(CALLER);
	int err = CALL_NEXT(posix_memalign, block, alignment, size);

	if (wanted && !err)
		begin(*block, size, alignment, CALLER);
	return err;
}

NEXT(realloc);
EXPORT void *realloc(void *old, size_t size)
{
	bool wanted = journal__wants(CALLER);
	u64 time = wanted && old ? journal__now() : 0;
	void *block = CALL_NEXT(realloc, old, size);

	if (time && (block || !size))
		journal__end(HEAP_FREE, old, 0, time);
	if (wanted)
		begin(block, size, 0, CALLER);
	return block;
}

NEXT(free);
EXPORT void free(void *block)
{
	if (journal__wants(CALLER) && block)
		journal__end(HEAP_FREE, block, 0, journal__now());
	CALL_NEXT(free, block);
}
