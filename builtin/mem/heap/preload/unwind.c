// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>

#include "builtin/mem/heap/preload/cfi.h"
#include "builtin/mem/heap/preload/stack.h"
#include "builtin/mem/heap/preload/sys.h"
#include "builtin/mem/heap/preload/unwind.h"

/*
 * The cache has two ways. An entry is one word, so that threads need no lock: a rule, and
 * above it the bits of the return address that its set does not imply.
 */
#define SET_BITS	(PROCESS_RULE_BITS - 1)
#define ADDR_BITS	(64 - CFI_RULE_BITS + SET_BITS)

static noinline u32 add_rule(u64 *set, u64 ip)
{
	struct object object;
	u32 rule;

	/* That is not kept, as a library may be loaded there. */
	if (ip >> ADDR_BITS || !object__find(ip - 1, &object))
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
	u64 ip = caller->ip, bp = caller->bp, sp = (u64)(caller + 1), *sets = process.tables->rules;
	u64 bottom = (u64)caller, known_top = stack__top(bottom);
	/* On any other stack, only the page that is in use is sure to be there. */
	u64 top = known_top ?: ((u64)&caller->ip | (SYS_PAGE - 1)) + 1;
	unsigned int nr = 0;

	frames[0] = ip;
	while (nr < HEAP_MAX_FRAMES) {
		u32 rule = find_rule(sets, ip);
		u64 end;

		if (CFI_KIND(rule) == CFI_NO_CALL)
			break;

		frames[nr++] = ip;
		if (CFI_KIND(rule) == CFI_LAST)
			break;

		/* A rule is wrong for code that has switched stacks without saying so. */
		end = (CFI_KIND(rule) == CFI_BY_SP ? sp : bp) + CFI_OFFSET(rule);
		if (unlikely(end <= sp || end > top || end - 8 * CFI_BP_SLOT(rule) < bottom)) {
			if (!known_top && !READ_ONCE(process.buffer->cut_stacks))
				WRITE_ONCE(process.buffer->cut_stacks, true);
			break;
		}

		sp = end;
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
	u32 tid;
	int err;

	if (!process__is_recorded())
		return CALL_NEXT(dlclose, handle);

	err = CALL_NEXT(dlclose, handle);
	tid = process__tid();
	if (!process__enter(tid))
		return err;

	for (size_t i = 0; i < 1 << PROCESS_RULE_BITS; i++) {
		if (READ_ONCE(process.tables->rules[i]))
			WRITE_ONCE(process.tables->rules[i], 0);
	}
	process__leave(tid);
	return err;
}
