// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "builtin/mem/heap/nursery.h"

#define SLOT_BITS	16
/* Few allocators put blocks closer together. */
#define GRAIN		16
/* Each sample takes a look at two slots for each grain of this. */
#define MAX_SIZE	1024

struct nursery_slot {
	struct heap_call	 block;		/* of size 0 if there is none */
	u64			 died;		/* or 0 */
	struct nursery_slot	*next_used;
	bool			 is_used;	/* it is in that list */
};

int heap_nursery__init(struct heap_nursery *nursery,
		       int (*pass)(const struct heap_call *call, void *arg), void *arg)
{
	*nursery = (struct heap_nursery) { .pass = pass, .arg = arg };
	nursery->slots = calloc(1 << SLOT_BITS, sizeof(*nursery->slots));
	return nursery->slots ? 0 : -ENOMEM;
}

void heap_nursery__exit(struct heap_nursery *nursery)
{
	zfree(&nursery->slots);
}

/* Neighbours get neighbouring slots. Heaps of threads lie at round distances, and are shifted. */
static struct nursery_slot *slot_of(const struct heap_nursery *nursery, u32 pid, u64 addr)
{
	u64 grain = addr / GRAIN;

	grain += hash_64((grain >> SLOT_BITS) + pid, SLOT_BITS);
	return &nursery->slots[grain % (1 << SLOT_BITS)];
}

static int pass_on(struct heap_nursery *nursery, struct nursery_slot *slot)
{
	struct heap_call call = slot->block;
	int err;

	if (!call.size)
		return 0;

	slot->block.size = 0;
	err = nursery->pass(&call, nursery->arg);
	call.kind = HEAP_FREE;
	call.time = slot->died;
	return err || !slot->died ? err : nursery->pass(&call, nursery->arg);
}

int heap_nursery__add(struct heap_nursery *nursery, const struct heap_call *call)
{
	struct nursery_slot *slot = slot_of(nursery, call->pid, call->addr);
	bool is_live = slot->block.size && !slot->died;
	int err;

	if (call->kind == HEAP_FREE && is_live && slot->block.addr == call->addr &&
	    slot->block.pid == call->pid) {
		slot->died = call->time;
		return 0;
	}
	if (call->kind != HEAP_MALLOC && call->kind != HEAP_NEW) {
		err = call->kind == HEAP_STATE ? heap_nursery__pass_all(nursery) : 0;
		return err ?: nursery->pass(call, nursery->arg);
	}

	err = is_live ? pass_on(nursery, slot) : 0;
	if (call->size > MAX_SIZE)
		return err ?: nursery->pass(call, nursery->arg);

	slot->block = *call;
	slot->died = 0;
	if (!slot->is_used) {
		slot->is_used = true;
		slot->next_used = nursery->used;
		nursery->used = slot;
	}
	return err;
}

/* A dead block or a neighbour can show that one whose free was not seen has ended. */
int heap_nursery__pass_near(struct heap_nursery *nursery, u32 pid, u64 addr)
{
	int err = 0;

	for (int distance = -MAX_SIZE; !err && distance <= MAX_SIZE; distance += GRAIN)
		err = pass_on(nursery, slot_of(nursery, pid, addr + distance));
	return err;
}

int heap_nursery__pass_all(struct heap_nursery *nursery)
{
	int err = 0;

	for (; !err && nursery->used; nursery->used = nursery->used->next_used) {
		nursery->used->is_used = false;
		err = pass_on(nursery, nursery->used);
	}
	return err;
}
