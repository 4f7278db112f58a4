// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "annotate-data.h"
#include "data/dwarf/locals.h"
#include "data/dwarf/pointers.h"
#include "data/files.h"
#include "data/hints.h"
#include "data/symbols.h"
#include "mem/decode/code.h"
#include "mem/resolver.h"
#include "symbol.h"

/* Stands for all the sites that tell nothing. */
static const struct data_hint no_hint;

void data_hints__prepare(void)
{
	if (symbol_conf.initialized)
		return;

	/* There are no events to annotate, and no source is wanted. */
	symbol_conf.event_group = false;
	annotate_opts.annotate_src = false;
	symbol__annotation_init();
}

/* Where we have no decoder, perf's data-type profiling can still ask objdump. */
static void ask_annotation(struct data_dwarf *dwarf, u64 addr, const struct mem_site *site,
			   const struct mem_task *task, struct data_typing *typing)
{
	struct map_symbol ms = { task->thread, site->function->map, site->function->sym };
	struct debuginfo debuginfo = { .dbg = dwarf->dwarf };
	struct data_loc_info dloc = {
		.thread		= task->thread,
		.ms		= &ms,
		.ip		= site->al_addr,
		.cpumode	= site->function->region->cpumode,
		.di		= &debuginfo,
	};
	Dwarf_Die function, die;

	if (!ms.sym || !data_dwarf__function_at(dwarf, addr, &function) ||
	    annotate_find_type_die(&dloc, &die) || dloc.type_offset < 0)
		return;

	/* Only a struct, since it also takes an integer in a register for what that points to. */
	typing->type = data_dwarf__type(dwarf, &die);
	typing->offset = dloc.type_offset;
	if (typing->type && (!typing->type->nr_members || typing->offset >= typing->type->size))
		typing->type = NULL;
}

static struct data_pointers *findnew_pointers(struct data_hints *hints, struct data_image *image)
{
	struct data_pointers *pointers = u64_table__get_ptr(&hints->by_image, ptr_key(image));

	if (pointers)
		return pointers;

	pointers = zalloc(sizeof(*pointers));
	if (!pointers || u64_table__set_ptr(&hints->by_image, ptr_key(image), pointers)) {
		free(pointers);
		return NULL;
	}
	pointers->image = image;
	return pointers;
}

static const struct data_hint *hint__new(struct data_hints *hints, const struct mem_site *site,
					 const struct mem_task *task)
{
	struct data_code code = data_files__code(hints->files, site);
	struct data_dwarf *dwarf = code.image ? data_image__dwarf(code.image) : NULL;
	struct data_pointers *pointers = dwarf ? findnew_pointers(hints, code.image) : NULL;
	struct data_hint hint = no_hint;
	const struct mem_graph *graph;
	int cause;

	if (!pointers)
		return NULL;

	cause = mem_code__graph(hints->code, site->function->region, site->ip, &graph);
	if (cause == MEM_CAUSE_ARCH)
		ask_annotation(dwarf, code.addr, site, task, &hint.typing);
	else if (cause == MEM_ATTRIBUTED)
		data_pointers__operand(pointers, graph, code.addr, &hint);

	if (!hint.typing.type)
		pr_debug("%s+%#" PRIx64 ": no type: DWARF knows no pointer for its address\n",
			 mem_site__dso(site), code.addr);
	return hint.typing.type || hint.via ? memdup(&hint, sizeof(hint)) : NULL;
}

static const struct data_hint *findnew_hint(struct data_hints *hints, const struct mem_site *site,
					    const struct mem_task *task)
{
	const struct data_hint *hint = u64_table__get_ptr(&hints->by_site, site->id);

	if (!hint) {
		hint = hint__new(hints, site, task) ?: &no_hint;
		u64_table__set_ptr(&hints->by_site, site->id, hint);
	}
	return hint;
}

const struct data_hint *data_hints__find(struct data_hints *hints, const struct mem_site *site,
					 const struct mem_task *task)
{
	const struct data_hint *hint = findnew_hint(hints, site, task);

	return hint->typing.type ? hint : NULL;
}

const char *data_hints__via(struct data_hints *hints, const struct mem_site *site,
			    const struct mem_task *task)
{
	return findnew_hint(hints, site, task)->via;
}

struct data_typing data_hints__result(struct data_hints *hints, const struct mem_site *call)
{
	struct data_typing *known = u64_table__get_ptr(&hints->results, call->id);
	struct data_typing typing = { .type = NULL };
	const struct mem_graph *graph;
	struct data_pointers *pointers;
	struct data_code code;

	if (known)
		return *known;

	code = data_files__code(hints->files, call);
	pointers = code.image && data_image__dwarf(code.image) ?
		   findnew_pointers(hints, code.image) : NULL;
	if (pointers && !mem_code__graph(hints->code, call->function->region, call->ip, &graph))
		data_pointers__result(pointers, graph, code.addr, &typing);

	known = memdup(&typing, sizeof(typing));
	if (known && u64_table__set_ptr(&hints->results, call->id, known))
		free(known);
	return typing;
}

void data_hints__exit(struct data_hints *hints)
{
	struct u64_slot *slot;

	u64_table__for_each(&hints->by_site, slot) {
		if (u64_to_ptr(slot->value) != &no_hint)
			free(u64_to_ptr(slot->value));
	}
	u64_table__for_each(&hints->by_image, slot)
		data_pointers__exit(u64_to_ptr(slot->value));
	u64_table__free_values(&hints->by_image);
	u64_table__exit(&hints->by_site);
	u64_table__free_values(&hints->results);
}
