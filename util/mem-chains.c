// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "addr_location.h"
#include "callchain.h"
#include "event.h"
#include "evsel.h"
#include "machine.h"
#include "map.h"
#include "mem-chains.h"
#include "mem-resolver.h"
#include "sample.h"
#include "thread.h"
#include "util.h"

#define RECENT_BITS 14

/* A chain is known by its last frame. The empty chain is a frame without a parent. */
struct frame {
	struct frame			*parent;
	struct frame			*same_hash;
	u32				 id;
	struct callchain_cursor_node	 node;
};

/* Saves resolving the same addresses again while the maps have not changed. */
struct recent_chain {
	struct ip_callchain	*raw;
	struct maps		*maps;
	u64			 generation;
	struct frame		*frame;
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

static struct frame *findnew_frame(struct mem_chains *chains, struct frame *parent,
				   struct callchain_cursor_node *node)
{
	u64 hash = mix(mix((uintptr_t)parent, node->ip), (uintptr_t)node->ms.map);
	struct frame *first = u64_table__get_ptr(&chains->frames_by_hash, hash), *frame;

	for (frame = first; frame; frame = frame->same_hash) {
		if (frame->parent == parent && same_node(&frame->node, node))
			return frame;
	}

	frame = id_pool__new(&chains->frames, sizeof(*frame));
	if (!frame)
		return NULL;

	*frame = (struct frame) { parent, first, chains->frames.nr, *node };
	map_symbol__copy(&frame->node.ms, &node->ms);
	return u64_table__set_ptr(&chains->frames_by_hash, hash, frame) ? NULL : frame;
}

static void frame__release(void *item)
{
	struct frame *frame = item;

	map_symbol__exit(&frame->node.ms);
}

static int resolve(struct mem_chains *chains, struct machine *machine, struct perf_sample *sample,
		   struct frame **last)
{
	struct callchain_cursor *cursor = get_tls_callchain_cursor();
	struct callchain_cursor_node root = { .ip = 0 }, *node;
	struct addr_location al;
	int err;

	addr_location__init(&al);
	err = cursor && !machine__resolve(machine, &al, sample) ? 0 : -ENOMEM;
	if (!err && chains->stitch_lbr)
		thread__set_lbr_stitch_enable(al.thread, true);
	if (!err)
		err = sample__resolve_callchain(sample, cursor, NULL, &al,
						sysctl_perf_event_max_stack);
	addr_location__exit(&al);
	if (err)
		return err < 0 ? err : -EINVAL;

	*last = findnew_frame(chains, NULL, &root);
	callchain_cursor_commit(cursor);
	for (; *last && (node = callchain_cursor_current(cursor)); callchain_cursor_advance(cursor))
		*last = findnew_frame(chains, *last, node);
	return *last ? 0 : -ENOMEM;
}

s64 mem_chains__add(struct mem_chains *chains, struct mem_resolver *resolver,
		    struct mem_task *task, struct perf_sample *sample)
{
	struct ip_callchain *raw = sample->callchain;
	struct maps *maps = thread__maps(task->thread);
	struct recent_chain *recent;
	struct frame *frame;
	u64 hash = (uintptr_t)maps;
	size_t size;
	int err;

	if (!raw)
		return MEM_NO_CHAIN;

	/* Such a chain depends on more than its addresses. */
	if (sample->branch_stack || sample->user_stack.size ||
	    (sample->user_regs && thread__e_machine(task->thread, NULL, NULL) == EM_AARCH64))
		return resolve(chains, resolver->machine, sample, &frame) ?: (s64)frame->id;

	if (!chains->recent)
		chains->recent = calloc(1 << RECENT_BITS, sizeof(*chains->recent));
	if (!chains->recent)
		return -ENOMEM;

	for (u64 i = 0; i < raw->nr; i++)
		hash = mix(hash, raw->ips[i]);
	recent = &chains->recent[hash_64(hash, RECENT_BITS)];
	size = sizeof(*raw) + raw->nr * sizeof(raw->ips[0]);
	if (recent->raw && recent->maps == maps && recent->generation == resolver->generation &&
	    recent->raw->nr == raw->nr && !memcmp(recent->raw, raw, size))
		return recent->frame->id;

	err = resolve(chains, resolver->machine, sample, &frame);
	if (err)
		return err;

	free(recent->raw);
	*recent = (struct recent_chain) { memdup(raw, size), maps, resolver->generation, frame };
	return frame->id;
}

static int append_frames(struct frame *frame, struct callchain_cursor *cursor)
{
	struct callchain_cursor_node *node = &frame->node;

	if (!frame->parent)
		return 0;

	return append_frames(frame->parent, cursor) ?:
	       callchain_cursor_append(cursor, node->ip, &node->ms, node->branch,
				       &node->branch_flags, node->nr_loop_iter, node->iter_cycles,
				       node->branch_from, node->srcline);
}

int mem_chains__load(const struct mem_chains *chains, u64 id, struct callchain_cursor *cursor)
{
	callchain_cursor_reset(cursor);
	return append_frames(chains->frames.items[id - 1], cursor);
}

void mem_chains__exit(struct mem_chains *chains)
{
	for (int i = 0; chains->recent && i < 1 << RECENT_BITS; i++)
		free(chains->recent[i].raw);
	zfree(&chains->recent);
	u64_table__exit(&chains->frames_by_hash);
	id_pool__exit(&chains->frames, frame__release);
}
