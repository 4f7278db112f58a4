// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>
#include <tools/libc_compat.h>

#include "callchain.h"
#include "event.h"
#include "evsel.h"
#include "machine.h"
#include "map.h"
#include "maps.h"
#include "mem/chains.h"
#include "mem/resolver.h"
#include "sample.h"
#include "thread.h"
#include "util.h"

#define RECENT_BITS 16

struct frame {
	struct frame			*same_hash;
	u32				 index;
	struct callchain_cursor_node	 node;
};

struct chain {
	struct chain	*same_hash;
	u32		 id;
	u32		 nr;
	u32		 frames[];
};

/* Saves resolving an address again while its map has not changed. */
struct recent_address {
	u64		 ip;
	u64		 context;
	struct maps	*maps;
	u64		 generation;
	struct chain	*inlined;	/* the frames that it stands for */
};

static u64 mix(u64 hash, u64 value)
{
	hash = (hash ^ value) * GOLDEN_RATIO_64;
	return hash ^ hash >> 32;
}

static bool same_node(const struct callchain_cursor_node *a, const struct callchain_cursor_node *b)
{
	return a->ip == b->ip && RC_CHK_EQUAL(a->ms.map, b->ms.map) && a->ms.sym == b->ms.sym &&
	       a->srcline == b->srcline && a->branch == b->branch &&
	       (!a->branch || (a->branch_flags.value == b->branch_flags.value &&
			       a->branch_from == b->branch_from &&
			       a->nr_loop_iter == b->nr_loop_iter &&
			       a->iter_cycles == b->iter_cycles));
}

static struct frame *findnew_frame(struct mem_chains *chains, struct callchain_cursor_node *node)
{
	u64 hash = mix(mix(node->ip, ptr_key(node->ms.sym)),
		       node->ms.map ? ptr_key(RC_CHK_ACCESS(node->ms.map)) : 0);
	struct frame *first, *frame;

	if (node->branch)
		hash = mix(mix(mix(hash, node->branch_flags.value), node->branch_from),
			   node->iter_cycles);

	first = u64_table__get_ptr(&chains->frames_by_hash, hash);
	for (frame = first; frame; frame = frame->same_hash) {
		if (same_node(&frame->node, node))
			return frame;
	}

	frame = id_pool__new(&chains->frames, sizeof(*frame));
	if (!frame)
		return NULL;

	*frame = (struct frame) { first, chains->frames.nr - 1, *node };
	map_symbol__copy(&frame->node.ms, &node->ms);
	return u64_table__set_ptr(&chains->frames_by_hash, hash, frame) ? NULL : frame;
}

static void frame__release(void *item)
{
	struct frame *frame = item;

	map_symbol__exit(&frame->node.ms);
}

/* The chain of @nr frames from @ids on. */
static struct chain *findnew_chain(struct mem_chains *chains, const u32 *ids, size_t nr)
{
	size_t size = nr * sizeof(*ids);
	struct chain *first, *chain;
	u64 hash = nr;

	for (size_t i = 0; i < nr; i++)
		hash = mix(hash, ids[i]);

	first = u64_table__get_ptr(&chains->all_by_hash, hash);
	for (chain = first; chain; chain = chain->same_hash) {
		if (chain->nr == nr && !memcmp(chain->frames, ids, size))
			return chain;
	}

	chain = id_pool__new(&chains->all, sizeof(*chain) + size);
	if (!chain)
		return NULL;

	*chain = (struct chain) { .same_hash = first, .id = chains->all.nr, .nr = nr };
	memcpy(chain->frames, ids, size);
	return u64_table__set_ptr(&chains->all_by_hash, hash, chain) ? NULL : chain;
}

static int make_room(struct mem_chains *chains, size_t nr)
{
	u32 *ids;

	if (nr < chains->room)
		return 0;

	nr = 2 * nr + 1;
	ids = reallocarray(chains->ids, nr, sizeof(*ids));
	if (!ids)
		return -ENOMEM;
	chains->ids = ids;

	free(chains->nodes);
	chains->nodes = calloc(nr, sizeof(*chains->nodes));
	chains->room = chains->nodes ? nr : 0;
	return chains->nodes ? 0 : -ENOMEM;
}

/* Asks the machine. The first @used of chains->ids are left alone. */
static int resolve(struct mem_chains *chains, struct thread *thread, struct perf_sample *sample,
		   size_t used, struct chain **chain)
{
	struct callchain_cursor *cursor = get_tls_callchain_cursor();
	struct callchain_cursor_node *node;
	int err;

	if (chains->stitch_lbr)
		thread__set_lbr_stitch_enable(thread, true);

	err = thread__resolve_callchain(thread, cursor, sample, NULL, NULL,
					sysctl_perf_event_max_stack) ?:
	      make_room(chains, used + cursor->nr);
	if (err)
		return err < 0 ? err : -EINVAL;

	callchain_cursor_commit(cursor);
	for (; (node = callchain_cursor_current(cursor)); callchain_cursor_advance(cursor)) {
		struct frame *frame = findnew_frame(chains, node);

		if (!frame)
			return -ENOMEM;
		chains->ids[used + cursor->pos] = frame->index;
	}

	*chain = findnew_chain(chains, chains->ids + used, cursor->nr);
	return *chain ? 0 : -ENOMEM;
}

static noinline int resolve_address(struct mem_chains *chains, struct thread *thread,
				    const struct perf_sample *sample, size_t used,
				    struct recent_address *address)
{
	struct ip_callchain *raw = malloc(sizeof(*raw) + 2 * sizeof(raw->ips[0]));
	struct perf_sample alone = *sample;
	int err;

	if (!raw)
		return -ENOMEM;

	raw->nr = 2;
	raw->ips[0] = address->context;
	raw->ips[1] = address->ip;
	alone.callchain = raw;
	err = resolve(chains, thread, &alone, used, &address->inlined);
	free(raw);
	return err;
}

/* Is the chain no more than what each of its addresses would be alone? */
static bool is_plain(struct thread *thread, const struct perf_sample *sample)
{
	const struct ip_callchain *raw = sample->callchain;
	int depth = 0;

#ifdef HAVE_SKIP_CALLCHAIN_IDX
	return false;
#endif
	if (sample->branch_stack || sample->user_stack.size ||
	    (sample->user_regs && thread__e_machine(thread, NULL, NULL) == EM_AARCH64))
		return false;

	for (u64 i = 0; i < raw->nr; i++) {
		if (raw->ips[i] == PERF_CONTEXT_KERNEL || raw->ips[i] == PERF_CONTEXT_USER)
			continue;
		if (!i || raw->ips[i] >= PERF_CONTEXT_MAX || ++depth > sysctl_perf_event_max_stack)
			return false;
	}
	return true;
}

/* The context of the address at @i is the last one before it. */
static u64 context_at(const struct ip_callchain *raw, u64 i)
{
	while (i && raw->ips[i] < PERF_CONTEXT_MAX)
		i--;
	return raw->ips[i];
}

/*
 * Most events leave the maps of a program's code alone, and one that does not replaces them
 * with copies. @found is a map that is known to be there still.
 */
static bool is_current(const struct mem_chains *chains, struct recent_address *recent,
		       u64 generation, struct map **found)
{
	const struct frame *frame;
	struct map *map = *found;

	if (recent->generation == generation)
		return true;
	if (recent->context != PERF_CONTEXT_USER || !recent->inlined->nr)
		return false;

	frame = chains->frames.items[recent->inlined->frames[0]];
	if (!frame->node.ms.map)
		return false;

	if (!RC_CHK_EQUAL(frame->node.ms.map, map)) {
		map = maps__find(recent->maps, recent->ip);
		*found = RC_CHK_EQUAL(frame->node.ms.map, map) ? frame->node.ms.map : NULL;
		map__put(map);
	}
	if (*found)
		recent->generation = generation;
	return *found;
}

static int compose(struct mem_chains *chains, u64 generation, struct thread *thread,
		   const struct perf_sample *sample, struct chain **chain)
{
	bool backwards = callchain_param.order != ORDER_CALLEE;
	const struct ip_callchain *raw = sample->callchain;
	struct maps *maps = thread__maps(thread);
	struct map *found = NULL;
	u64 context = 0;
	size_t used = 0;

	if (!chains->recent)
		chains->recent = calloc(1 << RECENT_BITS, sizeof(*chains->recent));
	if (!chains->recent || make_room(chains, 0))
		return -ENOMEM;

	for (u64 n = 0; n < raw->nr; n++) {
		u64 i = backwards ? raw->nr - 1 - n : n, ip = raw->ips[i];
		struct recent_address *recent;

		if (ip >= PERF_CONTEXT_MAX) {
			context = 0;
			continue;
		}

		context = context ?: context_at(raw, i);
		recent = &chains->recent[hash_64(ip ^ ptr_key(maps), RECENT_BITS)];
		if (recent->ip != ip || recent->context != context || recent->maps != maps ||
		    !is_current(chains, recent, generation, &found)) {
			struct recent_address address = { ip, context, maps, generation, NULL };
			int err = resolve_address(chains, thread, sample, used, &address);

			if (err)
				return err;
			*recent = address;
		}

		if (make_room(chains, used + recent->inlined->nr))
			return -ENOMEM;
		for (u32 j = 0; j < recent->inlined->nr; j++)
			chains->ids[used++] = recent->inlined->frames[j];
	}

	*chain = findnew_chain(chains, chains->ids, used);
	return *chain ? 0 : -ENOMEM;
}

s64 mem_chains__add(struct mem_chains *chains, struct mem_resolver *resolver,
		    struct mem_task *task, struct perf_sample *sample)
{
	struct chain *chain;
	int err;

	if (!sample->callchain)
		return MEM_NO_CHAIN;

	if (is_plain(task->thread, sample))
		err = compose(chains, resolver->generation, task->thread, sample, &chain);
	else
		err = resolve(chains, task->thread, sample, 0, &chain);
	return err ?: (s64)chain->id;
}

void mem_chains__load(const struct mem_chains *chains, u64 id, struct callchain_cursor *cursor)
{
	const struct chain *chain = chains->all.items[id - 1];

	for (u32 i = 0; i < chain->nr; i++) {
		const struct frame *frame = chains->frames.items[chain->frames[i]];

		chains->nodes[i] = frame->node;
		chains->nodes[i].next = &chains->nodes[i + 1];
	}
	*cursor = (struct callchain_cursor) { .nr = chain->nr, .first = chains->nodes };
}

void mem_chains__exit(struct mem_chains *chains)
{
	zfree(&chains->recent);
	zfree(&chains->ids);
	zfree(&chains->nodes);
	u64_table__exit(&chains->all_by_hash);
	u64_table__exit(&chains->frames_by_hash);
	id_pool__exit(&chains->all, NULL);
	id_pool__exit(&chains->frames, frame__release);
}
