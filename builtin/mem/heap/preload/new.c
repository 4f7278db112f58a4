// SPDX-License-Identifier: GPL-2.0
/*
 * Wraps operator new and delete. Those of the C++ library call malloc() and free(), and are
 * recorded there, so these just jump to them. Those of jemalloc or tcmalloc do not.
 *
 * No form has more than three arguments, all in registers, so one signature serves.
 */
#include "builtin/mem/heap/preload/journal.h"
#include "builtin/mem/heap/preload/new.h"

static __always_inline bool wants(const struct link_symbol *next, const struct caller *caller)
{
	return journal__wants(caller) && next->map == next_malloc.map;
}

#define WRAP_NEW(name, aligned)								\
	NEXT(name);									\
	EXPORT void *name(size_t size, size_t second, size_t third)			\
	{										\
		void *block;								\
											\
		if (!wants(&next_##name, CALLER))					\
			return CALL_NEXT(name, size, second, third);			\
											\
		block = CALL_NEXT(name, size, second, third);				\
		if (block)								\
			journal__begin(HEAP_NEW, block, size, aligned ? second : 0, CALLER); \
		return block;								\
	}

#define WRAP_DELETE(name)								\
	NEXT(name);									\
	EXPORT void name(void *block, size_t second, size_t third)			\
	{										\
		if (wants(&next_##name, CALLER) && block)				\
			journal__end(HEAP_FREE, block, 0, process__now());		\
		CALL_NEXT(name, block, second, third);					\
	}

WRAP_NEW(_Znwm, false)
WRAP_NEW(_Znam, false)
WRAP_NEW(_ZnwmRKSt9nothrow_t, false)
WRAP_NEW(_ZnamRKSt9nothrow_t, false)
WRAP_NEW(_ZnwmSt11align_val_t, true)
WRAP_NEW(_ZnamSt11align_val_t, true)
WRAP_NEW(_ZnwmSt11align_val_tRKSt9nothrow_t, true)
WRAP_NEW(_ZnamSt11align_val_tRKSt9nothrow_t, true)

WRAP_DELETE(_ZdlPv)
WRAP_DELETE(_ZdaPv)
WRAP_DELETE(_ZdlPvm)
WRAP_DELETE(_ZdaPvm)
WRAP_DELETE(_ZdlPvRKSt9nothrow_t)
WRAP_DELETE(_ZdaPvRKSt9nothrow_t)
WRAP_DELETE(_ZdlPvSt11align_val_t)
WRAP_DELETE(_ZdaPvSt11align_val_t)
WRAP_DELETE(_ZdlPvmSt11align_val_t)
WRAP_DELETE(_ZdaPvmSt11align_val_t)
WRAP_DELETE(_ZdlPvSt11align_val_tRKSt9nothrow_t)
WRAP_DELETE(_ZdaPvSt11align_val_tRKSt9nothrow_t)
