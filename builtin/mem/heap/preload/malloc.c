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
		void *block;					\
								\
		if (!wanted)					\
			return next(__VA_ARGS__);		\
								\
		block = next(__VA_ARGS__);			\
		begin(block, bytes, alignment, CALLER);		\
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
	int err;

	if (!journal__wants(CALLER))
		return CALL_NEXT(posix_memalign, block, alignment, size);

	err = CALL_NEXT(posix_memalign, block, alignment, size);
	if (!err)
		begin(*block, size, alignment, CALLER);
	return err;
}

NEXT(realloc);
EXPORT void *realloc(void *old, size_t size)
{
	void *block;
	u64 time;

	if (!journal__wants(CALLER))
		return CALL_NEXT(realloc, old, size);

	time = old ? process__now() : 0;
	block = CALL_NEXT(realloc, old, size);
	if (old && (block || !size))
		journal__end(HEAP_FREE, old, 0, time);
	begin(block, size, 0, CALLER);
	return block;
}

NEXT(free);
EXPORT void free(void *block)
{
	if (journal__wants(CALLER) && block)
		journal__end(HEAP_FREE, block, 0, process__now());
	object__before_free();
	CALL_NEXT(free, block);
}
