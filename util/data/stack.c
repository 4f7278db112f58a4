// SPDX-License-Identifier: GPL-2.0
/* Names an anonymous mapping by the thread whose stack it is. */
#include <errno.h>
#include <stdio.h>

#include "data/provider.h"
#include "mem/recording.h"

static int find(struct data_names *names, void *by_id, const struct data_query *query,
		struct data_ref *ref)
{
	const struct mem_stack *stack = NULL;
	struct data_object *object;

	if (ref->object->kind == DATA_ANONYMOUS && query->task)
		stack = mem_stacks__find(&names->rec->stacks, query->region, query->task->pid,
					 query->addr, query->time);
	if (!stack)
		return 0;

	object = u64_table__get_ptr(by_id, stack->id);
	if (!object) {
		object = data_names__new_object(names, &data_stacks, DATA_NAMED_MAP,
						sizeof(*object));
		if (!object || u64_table__set_ptr(by_id, stack->id, object) ||
		    asprintf(&object->name, "[stack:%d]", stack->tid) < 0)
			return -ENOMEM;

		object->pid = stack->pid;
		object->size = stack->end - stack->start;
		object->identity = "[stack of a thread]";
	}
	ref->object = object;
	return 1;
}

static void stacks__exit(void *by_id)
{
	u64_table__exit(by_id);
}

const struct data_provider data_stacks = {
	.is_mapping	= true,
	.state_size	= sizeof(struct u64_table),
	.find		= find,
	.exit		= stacks__exit,
};
