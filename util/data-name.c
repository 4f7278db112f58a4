// SPDX-License-Identifier: GPL-2.0
/* From a sampled data address to its variable or mapping, and to a name for it. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/perf_event.h>
#include <linux/zalloc.h>

#include "data-image.h"
#include "data-name.h"
#include "dso.h"
#include "machine.h"
#include "map.h"
#include "mem-resolver.h"
#include "string-ids.h"
#include "symbol.h"

struct region_names {
	struct data_object	*mapping;
	struct dso		*program;
	struct data_image	*image;
	u64			 bias;
};

/* Boxed, so that the table also remembers which files were not found. */
struct image_entry {
	struct data_image *image;
};

static struct data_object *object__new(struct data_names *names, enum data_kind kind)
{
	struct data_object *object = id_pool__new(&names->objects, sizeof(*object));

	if (object) {
		object->kind = kind;
		object->id = names->objects.nr - 1;
		object->pid = -1;
	}
	return object;
}

static void object__release(void *item)
{
	struct data_object *object = item;

	free(object->name);
}

static enum data_kind mapping_kind(const struct mem_region *region)
{
	if (!region->map)
		return DATA_UNMAPPED;
	if (region->cpumode != PERF_RECORD_MISC_USER ||
	    map__mapping_type(region->map) == MAPPING_TYPE__DSO)
		return DATA_FILE;
	return dso__long_name(map__dso(region->map))[0] == '[' ? DATA_NAMED_MAP : DATA_ANONYMOUS;
}

/* All the maps of a file are one object, and so are the sizes that a heap grows through. */
static struct data_object *findnew_mapping(struct data_names *names,
					   const struct mem_region *region)
{
	enum data_kind kind = mapping_kind(region);
	struct dso *dso = region->map ? map__dso(region->map) : NULL;
	pid_t pid = kind == DATA_NAMED_MAP || kind == DATA_ANONYMOUS ? region->pid : -1;
	const char *name = dso ? dso__long_name(dso) : "";
	struct data_object *object;
	char range[64];
	u32 id;

	if (kind == DATA_ANONYMOUS) {
		snprintf(range, sizeof(range), "[anon:%#" PRIx64 "-%#" PRIx64 "]",
			 region->start, region->end);
		name = range;
	}

	id = string_ids__getf(&names->mapping_ids, "%d %d %s", kind, pid, name);
	object = u64_table__get_ptr(&names->mappings, id);
	if (object || !id)
		return object;

	object = object__new(names, kind);
	if (!object || u64_table__set_ptr(&names->mappings, id, object))
		return NULL;

	object->pid = pid;
	object->dso = dso;
	object->name = dso ? strdup(name) : NULL;
	return object;
}

static struct data_image *findnew_image(struct data_names *names, struct map *map)
{
	u64 key = ptr_key(RC_CHK_ACCESS(map__dso(map)));
	struct image_entry *entry = u64_table__get_ptr(&names->images, key);

	if (!entry) {
		entry = zalloc(sizeof(*entry));
		if (!entry || u64_table__set_ptr(&names->images, key, entry)) {
			free(entry);
			return NULL;
		}
		entry->image = data_image__new(map);
	}
	return entry->image;
}

static struct region_names *findnew_region(struct data_names *names,
					   const struct mem_region *region)
{
	struct region_names *known = u64_table__get_ptr(&names->regions, region->id);
	struct map *anchor = region->anchor;

	if (known)
		return known;

	known = zalloc(sizeof(*known));
	if (known)
		known->mapping = findnew_mapping(names, region);
	if (!known || !known->mapping || u64_table__set_ptr(&names->regions, region->id, known)) {
		free(known);
		return NULL;
	}

	/* The kernel's map often ends with its text, so its variables are in no map. */
	if (region->cpumode == PERF_RECORD_MISC_KERNEL)
		anchor = machine__kernel_map(names->machine);

	known->image = anchor ? findnew_image(names, anchor) : NULL;
	if (known->image && data_image__bias(known->image, anchor, &known->bias))
		known->program = map__dso(anchor);
	return known;
}

static struct data_object *findnew_variable(struct data_names *names, const void *key,
					    const struct data_symbol *symbol, struct dso *dso,
					    struct data_image *image)
{
	struct data_object *object = u64_table__get_ptr(&names->variables, ptr_key(key));

	if (object)
		return object;

	object = object__new(names, DATA_VARIABLE);
	if (!object || u64_table__set_ptr(&names->variables, ptr_key(key), object))
		return NULL;

	object->size = symbol->size;
	object->dso = dso;
	object->symbol = symbol->name;
	object->image = image;
	object->image_addr = symbol->start;
	return object;
}

/* Modules, and a kernel without its vmlinux, have only perf's own symbols. */
static int find_kernel_symbol(struct data_names *names, const struct mem_region *region, u64 addr,
			      struct data_ref *ref)
{
	struct symbol *sym = map__find_symbol(region->map, addr + region->to_offset);
	struct data_symbol symbol;

	if (!sym)
		return 0;

	symbol = (struct data_symbol) { .size = sym->end - sym->start, .name = sym->name };
	ref->object = findnew_variable(names, sym, &symbol, map__dso(region->map), NULL);
	ref->offset = addr + region->to_offset - sym->start;
	return ref->object ? 0 : -ENOMEM;
}

static struct region_names *find_mapping(struct data_names *names, const struct mem_region *region,
					 u64 addr, struct data_ref *ref)
{
	struct region_names *known = findnew_region(names, region);

	if (known)
		*ref = (struct data_ref) {
			.object = known->mapping,
			.offset = addr - region->start,
		};
	return known;
}

int data_names__find_mapping(struct data_names *names, const struct mem_region *region, u64 addr,
			     struct data_ref *ref)
{
	return find_mapping(names, region, addr, ref) ? 0 : -ENOMEM;
}

int data_names__find(struct data_names *names, const struct mem_region *region, u64 addr,
		     struct data_ref *ref)
{
	struct region_names *known = find_mapping(names, region, addr, ref);
	const struct data_symbol *symbol;

	if (!known)
		return -ENOMEM;

	if (!known->program || !data_image__contains(known->image, addr - known->bias)) {
		if (region->map && region->cpumode == PERF_RECORD_MISC_KERNEL)
			return find_kernel_symbol(names, region, addr, ref);
		return 0;
	}

	ref->program = known->program;
	ref->program_addr = addr - known->bias;
	symbol = data_image__symbol(known->image, ref->program_addr);
	if (!symbol)
		return 0;

	ref->object = findnew_variable(names, symbol, symbol, known->program, known->image);
	ref->offset = ref->program_addr - symbol->start;
	return ref->object ? 0 : -ENOMEM;
}

static struct data_dwarf *object__dwarf(struct data_object *object)
{
	return object->image ? data_image__dwarf(object->image) : NULL;
}

const char *data_object__name(struct data_object *object)
{
	const char *source_name;
	char *symbol;

	if (object->name || object->kind != DATA_VARIABLE)
		return object->name;

	symbol = strndup(object->symbol, strcspn(object->symbol, "@"));
	if (!symbol)
		return object->symbol;

	/* A mangled name has its scopes, and DWARF has "count" for the compiler's "count.0". */
	object->name = dso__demangle_sym(object->dso, 0, symbol);
	if (!object->name) {
		source_name = data_dwarf__name(object__dwarf(object), object->image_addr);
		object->name = strdup(source_name ?: symbol);
	}
	free(symbol);
	return object->name ?: object->symbol;
}

bool data_ref__field(const struct data_ref *ref, struct data_field *field)
{
	return data_dwarf__field(object__dwarf(ref->object), ref->object->image_addr,
				 ref->offset, field);
}

char *data_ref__name(const struct data_ref *ref)
{
	const char *base = data_object__name(ref->object);
	struct data_field field;
	char *name;
	int len;

	if (ref->object->kind != DATA_VARIABLE)
		return base ? strdup(base) : NULL;

	if (!data_ref__field(ref, &field))
		len = asprintf(&name, "%s+0x%" PRIx64, base, ref->offset);
	else if (field.padding)
		len = asprintf(&name, "%s%s+0x%" PRIx64, base, field.path, field.padding);
	else
		len = asprintf(&name, "%s%s", base, field.path);
	return len < 0 ? NULL : name;
}

void data_names__exit(struct data_names *names)
{
	struct u64_slot *slot;

	u64_table__for_each(&names->images, slot)
		data_image__delete(((struct image_entry *)(uintptr_t)slot->value)->image);
	u64_table__free_values(&names->images);
	u64_table__free_values(&names->regions);
	u64_table__exit(&names->variables);
	u64_table__exit(&names->mappings);
	string_ids__exit(&names->mapping_ids);
	id_pool__exit(&names->objects, object__release);
}
