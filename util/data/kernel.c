// SPDX-License-Identifier: GPL-2.0
/* Names kernel memory that is in no mapping by its part of the address space. */
#include <errno.h>
#include <string.h>

#include "data/provider.h"
#include "mem/recording.h"

static const char * const part_names[MEM_KERNEL_NR_PARTS] = {
	[MEM_KERNEL_OTHER]		= "[kernel]",
	[MEM_KERNEL_DIRECT]		= "[kernel direct map]",
	[MEM_KERNEL_VMALLOC]		= "[kernel vmalloc]",
	[MEM_KERNEL_VMEMMAP]		= "[kernel vmemmap]",
	[MEM_KERNEL_VMALLOC_OR_VMEMMAP]	= "[kernel vmalloc or vmemmap]",
	[MEM_KERNEL_ENTRY]		= "[kernel entry area]",
	[MEM_KERNEL_IMAGE]		= "[kernel image]",
	[MEM_KERNEL_MODULES]		= "[kernel modules]",
};

static int find(struct data_names *names, void *state, const struct data_query *query,
		struct data_ref *ref)
{
	struct data_object **parts = state, *object;
	enum mem_kernel_part part;

	if (ref->object->kind != DATA_UNMAPPED || !mem_addr__is_kernel(query->addr))
		return 0;

	part = mem_kernel__part(&names->rec->kernel, query->addr);
	if (!parts[part]) {
		object = data_names__new_object(names, &data_kernel_parts, DATA_NAMED_MAP,
						sizeof(*object));
		if (!object)
			return -ENOMEM;

		object->name = strdup(part_names[part]);
		parts[part] = object;
	}
	ref->object = parts[part];
	return 1;
}

const struct data_provider data_kernel_parts = {
	.is_mapping	= true,
	.state_size	= MEM_KERNEL_NR_PARTS * sizeof(struct data_object *),
	.find		= find,
};
