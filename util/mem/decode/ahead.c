// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <linux/hash.h>
#include <linux/zalloc.h>

#include "mem/decode/ahead.h"
#include "mem/decode/state.h"
#include "mem/decode/text.h"

/* Further on, a store at the end of a long loop would look as if it ran all the time. */
#define MAX_STEPS	64
#define CACHE_BITS	13

struct mem_ahead {
	u64 run;
	struct decoded {
		const u8	*bytes;		/* where the file has it, which tells files apart */
		u64		 touched_in;	/* a run */
		struct mem_insn	 insn;
	} cache[1 << CACHE_BITS];
};

struct mem_ahead *mem_ahead__new(void)
{
	return zalloc(sizeof(struct mem_ahead));
}

static struct decoded *decode(struct mem_ahead *ahead, const struct mem_text *text, u64 addr)
{
	u64 at = addr - text->segment.start;
	const u8 *bytes = at < text->segment.size ? text->segment.bytes + at : NULL;
	struct decoded *decoded = &ahead->cache[hash_ptr(bytes, CACHE_BITS)];

	if (bytes && decoded->bytes != bytes) {
		decoded->bytes = mem_text__decode(text, addr, &decoded->insn) ? bytes : NULL;
		decoded->touched_in = 0;
	}
	return bytes && decoded->bytes ? decoded : NULL;
}

/* With a mask or a count, an instruction may touch nothing at all. */
static bool is_sure_access(const struct mem_insn *insn)
{
	return insn->cause == MEM_ATTRIBUTED && insn->size && insn->count_reg == MEM_REG_NONE &&
	       !insn->is_push_or_pop;
}

/* One sample is one piece of evidence, however often it comes to the same bytes. */
static bool is_repeated(const struct mem_touch *touches, int last)
{
	for (int i = 0; i < last; i++) {
		if (touches[i].addr == touches[last].addr &&
		    touches[i].writes == touches[last].writes)
			return true;
	}
	return false;
}

int mem_ahead__run(struct mem_ahead *ahead, const struct mem_text *text, u64 bias,
		   const struct mem_regs *regs, struct mem_touch touches[MEM_MAX_TOUCHES], int nr)
{
	struct mem_state state;

	ahead->run++;
	mem_state__init_sampled(&state, regs);
	while (state.steps < MAX_STEPS && nr < MEM_MAX_TOUCHES) {
		u64 ip = state.regs[MEM_REG_IP].plus;
		struct decoded *decoded = decode(ahead, text, ip - bias);
		const struct mem_insn *insn = decoded ? &decoded->insn : NULL;
		bool taken, is_open;

		if (!insn)
			break;

		if (is_sure_access(insn) && decoded->touched_in != ahead->run) {
			struct mem_value addr = mem_state__address(&state, &insn->operand);

			if (!addr.term && !mem_addr__is_plausible(addr.plus))
				break;

			if (!addr.term) {
				decoded->touched_in = ahead->run;
				touches[nr] = (struct mem_touch) {
					ip, addr.plus, insn->writes, insn->locked,
					insn->reads && insn->writes,
				};
				nr += !is_repeated(touches, nr);
			}
		}

		taken = state.flags & mem_insn__flags_if(insn, true);
		is_open = taken && (state.flags & mem_insn__flags_if(insn, false));
		if (insn->flow == MEM_FLOW_AWAY || (insn->flow == MEM_FLOW_BRANCH && is_open))
			break;
		mem_state__step(&state, insn, taken);
	}
	return nr;
}
