// SPDX-License-Identifier: GPL-2.0
/* Names an address by the allocation that it was in at the time, if those were recorded. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>

#include "data/origin.h"
#include "data/provider.h"
#include "data/symbols.h"
#include "mem/recording.h"

static int find(struct data_names *names, void *by_id, const struct data_query *query,
		struct data_ref *ref)
{
	const struct mem_allocation *allocation;
	struct data_object *object;

	if (!names->rec->heap.recorded)
		return 0;

	/* A file's name says more than the place where it was mapped. */
	allocation = mem_heap__find(&names->rec->heap, query->task->pid, query->addr, query->time);
	if (!allocation || (allocation->is_file && ref->object->kind == DATA_FILE))
		return 0;

	object = u64_table__get_ptr(by_id, allocation->id);
	if (!object) {
		object = data_names__new_object(names, &data_allocations, DATA_ALLOCATION,
						sizeof(*object));
		if (!object || u64_table__set_ptr(by_id, allocation->id, object))
			return -ENOMEM;

		object->pid = allocation->pid;
		object->size = allocation->size;
		object->allocation = allocation;
	}

	*ref = (struct data_ref) { object, .offset = query->addr - allocation->start };
	return 1;
}

/* The innermost frame that is the user's and no wrapper, or else the first of the system's. */
static const struct data_frame *find_site(struct data_object *object,
					  const struct data_source **source,
					  const struct mem_site **site)
{
	const struct mem_allocation *allocation = object->allocation;
	const struct data_frame *best = NULL;

	for (u32 i = 0; allocation && i < allocation->nr_frames; i++) {
		const struct data_source *caller = data_sources__find(&object->names->sources,
								      allocation->frames[i]);

		for (size_t j = 0; caller && j < caller->nr_frames; j++) {
			const struct data_frame *frame = &caller->frames[j];

			if (frame->is_wrapper || (best && frame->is_system))
				continue;

			best = frame;
			*source = caller;
			*site = allocation->frames[i];
			if (!frame->is_system)
				return best;
		}
	}
	return best;
}

const struct data_frame *data_object__allocated_in(struct data_object *object)
{
	const struct data_source *source;
	const struct mem_site *site;

	return find_site(object, &source, &site);
}

bool data_object__allocation_origin(struct data_object *object, struct data_origin *origin)
{
	const struct data_source *source;
	const struct mem_site *site;
	const struct data_frame *frame = find_site(object, &source, &site);
	struct data_code code;

	if (!frame || !frame->path)
		return false;

	code = data_files__code(&object->names->files, site);
	if (!code.image ||
	    !data_dwarf__code_origin(data_image__dwarf(code.image), code.addr, origin))
		return false;

	origin->path = frame->path;
	origin->line = frame->line;
	return true;
}

const char *data_object__allocated_at(struct data_object *object)
{
	const struct data_source *source;
	const struct mem_site *site;
	const struct data_frame *frame = find_site(object, &source, &site);

	return frame ? frame->srcline ?: source->code : NULL;
}

/* A caller above a wrapper, or above std::allocator, is the first to give the block a type. */
void data_object__find_type(struct data_object *object)
{
	const struct mem_allocation *allocation = object->allocation;
	const struct data_type *type = NULL;

	for (u32 i = 0; allocation && !type && i < allocation->nr_frames; i++) {
		const struct data_source *caller = data_sources__find(&object->names->sources,
								      allocation->frames[i]);
		const struct data_frame *outermost =
			caller ? &caller->frames[caller->nr_frames - 1] : NULL;
		struct data_typing result = data_hints__result(&object->names->hints,
							       allocation->frames[i]);

		type = result.type;
		object->given_to = object->given_to ?: result.owner;
		if (!outermost || (!outermost->is_wrapper && (i || !outermost->is_system)))
			break;
	}

	/* Any other is a header, or a base class. */
	if (type && type->size <= object->size &&
	    (!(object->size % type->size) || data_type__is_endless(type)))
		object->allocated_as = type;
}

bool data_object__is_counted(struct data_object *object)
{
	const struct mem_allocation *allocation = object->allocation;

	for (u32 i = 0; allocation && i < allocation->nr_frames; i++) {
		const struct data_source *caller = data_sources__find(&object->names->sources,
								      allocation->frames[i]);

		for (size_t j = 0; caller && j < caller->nr_frames; j++) {
			const char *function = caller->frames[j].function ?: "";

			if (!caller->frames[j].is_system)
				return false;
			if (strstr(function, "shared") || strstr(function, "Arc<") ||
			    strstr(function, "Rc<"))
				return true;
		}
	}
	return false;
}

static char *name(struct data_object *object)
{
	const char *site = data_object__allocated_at(object);
	char *text;

	return asprintf(&text, "[alloc:%s]", site ?: "?") < 0 ? NULL : text;
}

static void allocations__exit(void *by_id)
{
	u64_table__exit(by_id);
}

const struct data_provider data_allocations = {
	.state_size	= sizeof(struct u64_table),
	.find		= find,
	.name		= name,
	.exit		= allocations__exit,
};
