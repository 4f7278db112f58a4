// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>

#include "builtin/mem/heap/preload/cfi.h"
#include "builtin/mem/heap/preload/sys.h"
#include "builtin/mem/heap/preload/unwind.h"

/*
 * The cache has two ways. An entry is one word, so that threads need no lock: a rule, and
 * above it the bits of the return address that its set does not imply.
 */
#define SET_BITS	14
#define ADDR_BITS	(64 - CFI_RULE_BITS + SET_BITS)
#define CACHE_SIZE	(2 * sizeof(u64) << SET_BITS)
/* A frame pointer that is further from the stack pointer is taken to be none. */
#define MAX_FRAME_SIZE	(1 << 20)

static u64 *cache;

void unwind__start(void)
{
	cache = sys__alloc(CACHE_SIZE);
}

static noinline u32 add_rule(u64 *set, u64 ip)
{
	struct link_object object;
	u32 rule;

	/* That is not kept, as a library may be loaded there. */
	if (ip >> ADDR_BITS || !link__object(ip - 1, &object))
		return CFI_NO_CALL;

	rule = cfi__rule(object.eh_frame_hdr, ip);
	WRITE_ONCE(set[1], READ_ONCE(set[0]));
	WRITE_ONCE(set[0], ip >> SET_BITS << CFI_RULE_BITS | rule);
	return rule;
}

static u32 find_rule(u64 *sets, u64 ip)
{
	u64 *set = sets + 2 * (ip % (1 << SET_BITS)), entry = READ_ONCE(set[0]);

	if (unlikely(entry >> CFI_RULE_BITS != ip >> SET_BITS)) {
		entry = READ_ONCE(set[1]);
		if (entry >> CFI_RULE_BITS != ip >> SET_BITS)
			return add_rule(set, ip);
	}
	return entry;
}

unsigned int unwind(const struct caller *caller, u64 *frames)
{
	u64 ip = caller->ip, bp = caller->bp, sp = (u64)(caller + 1), *sets = cache;
	unsigned int nr = 0;

	frames[0] = ip;
	while (sets && nr < HEAP_MAX_FRAMES) {
		u32 rule = find_rule(sets, ip);

		if (CFI_KIND(rule) == CFI_NO_CALL)
			break;

		frames[nr++] = ip;
		if (CFI_KIND(rule) == CFI_BY_SP)
			sp += CFI_OFFSET(rule);
		else if (CFI_KIND(rule) == CFI_BY_BP && bp - sp < MAX_FRAME_SIZE)
			sp = bp + CFI_OFFSET(rule);
		else
			break;

		ip = ((u64 *)sp)[-1];
		if (CFI_BP_SLOT(rule))
			bp = *((u64 *)sp - CFI_BP_SLOT(rule));
	}
	return nr ?: 1;
}

/* Other code may come to the same addresses. */
NEXT(dlclose);
EXPORT int dlclose(void *handle)
{
	int err;

	journal__start();
	err = CALL_NEXT(dlclose, handle);
	for (size_t i = 0; cache && i < CACHE_SIZE / sizeof(*cache); i++) {
		if (READ_ONCE(cache[i]))
			WRITE_ONCE(cache[i], 0);
	}
	return err;
}
