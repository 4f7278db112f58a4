// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <linux/perf_event.h>
#include <linux/zalloc.h>

#include "data-image.h"
#include "debug.h"
#include "dso.h"
#include "map.h"
#include "mem-code.h"
#include "mem-resolver.h"
#include "mem-text.h"
#include "symbol_conf.h"

/* The tables go by the file's own addresses, so that all its processes share them. */
struct code_file {
	struct dso		*dso;
	struct data_image	*image;
	u64			 nr_missed;
	struct u64_table	 texts;		/* by start and size */
	struct u64_table	 recipes;
	struct u64_table	 sizes;		/* 1 + the size, by address * 2 + is a store */
};

struct code_region {
	struct code_file	*file;
	u64			 bias;
	struct mem_recipe	 none;		/* has a cause if there is no code to decode */
};

/* Without a build ID, only the time tells that a program has been rebuilt since. */
static bool was_replaced(const struct mem_code *code, struct dso *dso)
{
	struct stat st;

	if (!code->recorded || *symbol_conf.symfs || dso__header_build_id(dso) ||
	    (dso__has_build_id(dso) && !dso__id_const(dso)->mmap2_valid))
		return false;

	return !stat(dso__long_name(dso), &st) && st.st_mtime > code->recorded;
}

static struct code_file *findnew_file(struct mem_code *code, struct map *map)
{
	struct dso *dso = map__dso(map);
	u64 key = ptr_key(RC_CHK_ACCESS(dso));
	struct code_file *file = u64_table__get_ptr(&code->files_by_dso, key);

	if (file)
		return file;

	file = id_pool__new(&code->files, sizeof(*file));
	if (!file || u64_table__set_ptr(&code->files_by_dso, key, file))
		return NULL;

	file->dso = dso;
	if (was_replaced(code, dso))
		pr_debug("%s: no build ID, and newer than the recording\n", dso__long_name(dso));
	else
		file->image = data_image__new(map);
	return file;
}

static void file__release(void *item)
{
	struct code_file *file = item;
	struct u64_slot *slot;

	u64_table__for_each(&file->texts, slot)
		mem_text__exit(u64_to_ptr(slot->value));
	u64_table__free_values(&file->texts);
	u64_table__free_values(&file->recipes);
	u64_table__exit(&file->sizes);
	data_image__delete(file->image);
}

static struct code_region *findnew_region(struct mem_code *code, const struct mem_region *region)
{
	struct code_region *known = u64_table__get_ptr(&code->regions, region->id);
	struct map *map = region->map;

	if (likely(known))
		return known;

	known = zalloc(sizeof(*known));
	if (!known || u64_table__set_ptr(&code->regions, region->id, known)) {
		free(known);
		return NULL;
	}

	if (!map || (region->cpumode == PERF_RECORD_MISC_USER &&
		     map__mapping_type(map) != MAPPING_TYPE__DSO)) {
		known->none.cause = MEM_CAUSE_GENERATED;
		return known;
	}

	known->file = findnew_file(code, map);
	if (!known->file)
		return NULL;

	if (!known->file->image || !data_image__bias(known->file->image, map, &known->bias))
		known->none.cause = MEM_CAUSE_NO_FILE;
	return known;
}

/* The swept text that has the place of @located. */
static struct mem_text *findnew_text(struct code_file *file, const struct mem_text *located)
{
	u64 key = located->start ^ (located->end - located->start) << 48;
	struct mem_text *text = u64_table__get_ptr(&file->texts, key);

	if (text)
		return text;

	text = malloc(sizeof(*text));
	if (!text || u64_table__set_ptr(&file->texts, key, text)) {
		free(text);
		return NULL;
	}

	*text = *located;
	return mem_text__sweep(text) ? NULL : text;
}

static noinline struct mem_recipe *recipe__new(struct code_file *file, u64 addr)
{
	struct mem_recipe *recipe = zalloc(sizeof(*recipe));
	struct mem_text located, *text;

	if (!recipe || u64_table__set_ptr(&file->recipes, addr, recipe)) {
		free(recipe);
		return NULL;
	}

	recipe->cause = mem_text__locate(&located, file->image, addr);
	if (recipe->cause == MEM_ATTRIBUTED) {
		text = findnew_text(file, &located);
		if (!text)
			return NULL;
		mem_recipe__init(recipe, text, addr);
	}
	return recipe;
}

const struct mem_recipe *mem_code__recipe(struct mem_code *code, const struct mem_region *region,
					  u64 ip)
{
	struct code_region *known = findnew_region(code, region);
	const struct mem_recipe *recipe;

	if (!known)
		return NULL;

	if (known->none.cause != MEM_ATTRIBUTED)
		recipe = &known->none;
	else
		recipe = u64_table__get_ptr(&known->file->recipes, ip - known->bias) ?:
			 recipe__new(known->file, ip - known->bias);

	if (recipe && recipe->cause == MEM_CAUSE_NO_FILE)
		known->file->nr_missed++;
	return recipe;
}

int mem_code__size(struct mem_code *code, const struct mem_region *region, u64 ip, bool store)
{
	struct code_region *known = findnew_region(code, region);
	struct mem_text text;
	struct mem_insn insn;
	u64 addr, size;

	if (!known || known->none.cause != MEM_ATTRIBUTED)
		return known ? 0 : -ENOMEM;

	addr = ip - known->bias;
	size = u64_table__get(&known->file->sizes, addr * 2 + store);
	if (size)
		return size - 1;

	/* If it goes the other way, the sample has skidded off its instruction. */
	if (mem_text__locate(&text, known->file->image, addr) == MEM_ATTRIBUTED &&
	    mem_text__decode(&text, addr, &insn) && (store ? insn.writes : insn.reads))
		size = insn.size;

	return u64_table__add(&known->file->sizes, addr * 2 + store, size + 1) ?: (int)size;
}

struct dso *mem_code__missing(const struct mem_code *code, size_t *nr_missing)
{
	struct code_file *file, *most = NULL;

	*nr_missing = 0;
	id_pool__for_each(&code->files, file) {
		*nr_missing += !!file->nr_missed;
		if (file->nr_missed > (most ? most->nr_missed : 0))
			most = file;
	}
	return most ? most->dso : NULL;
}

void mem_code__exit(struct mem_code *code)
{
	u64_table__free_values(&code->regions);
	u64_table__exit(&code->files_by_dso);
	id_pool__exit(&code->files, file__release);
}
