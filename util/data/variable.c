// SPDX-License-Identifier: GPL-2.0
/* Names an address by the global or static variable that it is in. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <linux/zalloc.h>
#include <sys/mman.h>

#include "data/dwarf.h"
#include "data/provider.h"
#include "data/symbols.h"
#include "dso.h"
#include "elf-image.h"
#include "machine.h"
#include "map.h"
#include "maps.h"
#include "mem/recording.h"
#include "string2.h"
#include "symbol.h"
#include "thread.h"

struct variable {
	struct data_object	 object;
	const char		*symbol;
	struct data_image	*image;
	const struct data_symbol *in_image;
	struct thread		*thread;	/* one that has touched it */
	struct data_variable	 described;
	bool			 is_described;
};

/* The program whose variables may be in a region. */
struct region_program {
	struct dso		*dso;
	struct data_image	*image;
	u64			 bias;
	bool			 has_gap;	/* an address in it was in no symbol */
};

struct variables {
	struct u64_table programs;	/* by region ID */
	struct u64_table by_symbol;
};

static struct region_program *findnew_program(struct data_names *names, struct variables *variables,
					      const struct mem_region *region)
{
	struct region_program *program = u64_table__get_ptr(&variables->programs, region->id);
	struct map *anchor = region->anchor;

	if (program)
		return program;

	program = zalloc(sizeof(*program));
	if (!program || u64_table__set_ptr(&variables->programs, region->id, program)) {
		free(program);
		return NULL;
	}

	/* The kernel's map often ends with its text, so its variables are in no map. */
	if (region->cpumode == PERF_RECORD_MISC_KERNEL)
		anchor = machine__kernel_map(names->rec->resolver.machine);

	program->image = anchor ? data_files__image(&names->files, anchor) : NULL;
	if (program->image &&
	    elf_image__bias(data_image__elf(program->image), anchor, &program->bias))
		program->dso = map__dso(anchor);
	else if (program->image)
		pr_debug("%s: its map fits no segment\n", dso__long_name(map__dso(anchor)));
	return program;
}

static int findnew_variable(struct data_names *names, struct variables *variables, const void *key,
			    const struct data_symbol *symbol, const struct region_program *program,
			    const struct data_query *query, struct data_ref *ref)
{
	struct variable *variable = u64_table__get_ptr(&variables->by_symbol, ptr_key(key));

	if (!variable) {
		variable = data_names__new_object(names, &data_variables, DATA_VARIABLE,
						  sizeof(*variable));
		if (!variable || u64_table__set_ptr(&variables->by_symbol, ptr_key(key), variable))
			return -ENOMEM;

		variable->object.size = symbol->size;
		variable->object.dso = program->dso;
		variable->symbol = symbol->name;
		variable->image = program->image;
		variable->in_image = program->image ? symbol : NULL;
		variable->thread = query->task->thread;
	}
	ref->object = &variable->object;
	return 1;
}

static int find_in_image(struct data_names *names, void *state, const struct data_query *query,
			 struct data_ref *ref)
{
	struct region_program *program;
	const struct data_symbol *symbol;

	if (query->region->is_gone)
		return 0;

	program = findnew_program(names, state, query->region);
	if (!program)
		return -ENOMEM;
	if (!program->dso ||
	    !elf_image__contains(data_image__elf(program->image), query->addr - program->bias))
		return 0;

	ref->program = program->dso;
	ref->program_addr = query->addr - program->bias;
	symbol = data_image__symbol(program->image, ref->program_addr);
	if (!symbol) {
		if (!program->has_gap)
			pr_debug("%s+%#" PRIx64 ": in no variable's symbol\n",
				 dso__long_name(program->dso), ref->program_addr);
		program->has_gap = true;
		return 0;
	}

	ref->offset = ref->program_addr - symbol->start;
	return findnew_variable(names, state, symbol, symbol, program, query, ref);
}

/* These have no size in kallsyms, and would seem to reach to the next symbol. */
static bool is_linker_marker(const char *name)
{
	static const char * const markers[] = {
		"_text", "_stext", "_etext", "_sdata", "_edata", "_end", "_sinittext", "_einittext",
		"__start_*", "__stop_*", "__end_*", "__*_start", "__*_stop", "__*_begin", "__*_end",
		"__*_load", "__brk_*",
	};

	for (size_t i = 0; i < ARRAY_SIZE(markers); i++) {
		if (strglobmatch(name, markers[i]))
			return true;
	}
	return false;
}

/* Modules, and a kernel without its vmlinux, have only perf's own symbols. */
static int find_kernel_symbol(struct data_names *names, void *state, const struct data_query *query,
			      struct data_ref *ref)
{
	const struct mem_region *region = query->region;
	u64 addr = query->addr + region->to_offset;
	struct region_program program = { .image = NULL };
	struct data_symbol symbol;
	struct symbol *sym;

	if (ref->program || !region->map || region->cpumode != PERF_RECORD_MISC_KERNEL)
		return 0;

	sym = map__find_symbol(region->map, addr);
	if (!sym || is_linker_marker(sym->name))
		return 0;

	program.dso = map__dso(region->map);
	symbol = (struct data_symbol) { .size = sym->end - sym->start, .name = sym->name };
	ref->offset = addr - sym->start;
	return findnew_variable(names, state, sym, &symbol, &program, query, ref);
}

static int describe_original(struct map *map, void *data)
{
	struct variable *variable = data;
	const struct data_symbol *original;
	struct data_image *library;

	if (!(map__prot(map) & PROT_EXEC) || map__mapping_type(map) != MAPPING_TYPE__DSO)
		return 0;

	library = data_files__image(&variable->object.names->files, map);
	original = library && library != variable->image ?
		   data_image__original(library, variable->in_image) : NULL;
	return original && data_dwarf__variable(data_image__dwarf(library), original->start,
						&variable->described);
}

static const struct data_variable *variable__describe(struct variable *variable, const char *symbol)
{
	struct data_dwarf *dwarf;

	if (variable->is_described || !variable->in_image)
		return &variable->described;

	variable->is_described = true;
	dwarf = data_image__dwarf(variable->image);
	if (data_dwarf__variable(dwarf, variable->in_image->start, &variable->described) ||
	    !data_image__is_copy(variable->image, variable->in_image))
		return &variable->described;

	/* The program has room for it, but the library defines it. */
	if (!maps__for_each_map(thread__maps(variable->thread), describe_original, variable))
		data_dwarf__declared(dwarf, symbol, &variable->described);
	return &variable->described;
}

static char *variable__symbol(const struct variable *variable)
{
	return strndup(variable->symbol, strcspn(variable->symbol, "@"));
}

static char *variable__name(struct data_object *object)
{
	struct variable *variable = container_of(object, struct variable, object);
	char *symbol = variable__symbol(variable), *name;

	if (!symbol)
		return NULL;

	/* ThinLTO adds this to a static that another unit has inlined. */
	name = strstr(symbol, ".llvm.");
	if (name)
		*name = '\0';

	/* A mangled name has its scopes, and DWARF has "count" for the compiler's "count.0". */
	name = dso__demangle_sym(object->dso, 0, symbol) ?:
	       strdup(variable__describe(variable, symbol)->name ?: symbol);
	free(symbol);
	return name;
}

static const struct data_type *variable__type(struct data_object *object)
{
	struct variable *variable = container_of(object, struct variable, object);
	char *symbol = variable->is_described ? NULL : variable__symbol(variable);

	if (symbol)
		variable__describe(variable, symbol);
	free(symbol);
	return variable->described.type;
}

const struct data_variable *data_object__variable(struct data_object *object)
{
	return object->kind == DATA_VARIABLE && object->provider == &data_variables &&
	       variable__type(object) ? &container_of(object, struct variable, object)->described :
					NULL;
}

static void variables__exit(void *state)
{
	struct variables *variables = state;

	u64_table__free_values(&variables->programs);
	u64_table__exit(&variables->by_symbol);
}

const struct data_provider data_variables = {
	.state_size	= sizeof(struct variables),
	.find		= find_in_image,
	.name		= variable__name,
	.type		= variable__type,
	.exit		= variables__exit,
};

/* Its objects are those of data_variables. */
const struct data_provider data_kernel_symbols = {
	.state_size	= sizeof(struct variables),
	.find		= find_kernel_symbol,
	.exit		= variables__exit,
};
