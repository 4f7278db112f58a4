// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <linux/perf_event.h>
#include <linux/zalloc.h>
#include <sys/sysmacros.h>

#include "debug.h"
#include "dso.h"
#include "elf-image.h"
#include "map.h"
#include "mem/decode/code.h"
#include "mem/decode/entries.h"
#include "mem/decode/text.h"
#include "mem/resolver.h"
#include "symbol_conf.h"
#include "vdso.h"

/* A file forgets what its instructions do at this many, which fill a table of 4 MiB. */
#define MAX_DEEDS (3 << 16)

/* The tables go by the file's own addresses, so that all its processes share them. */
struct code_file {
	struct dso		*dso;
	struct elf_image	*image;
	u64			 nr_missed;
	struct u64_table	 texts;		/* by start and size */
	struct u64_table	 recipes;
	struct u64_table deeds; /* 1 + MEM_DOES_ bits, by address * 2 + is a store */
};

struct code_region {
	struct code_file	*file;
	u64			 bias;
	struct mem_recipe	 none;		/* has a cause if there is no code to decode */
};

static bool is_other_inode(const char *path, const struct stat *st, const struct dso_id *id)
{
	long generation = id->ino_generation;
	int fd;

	/* Through an overlay, stat() tells of another device than the recording does. */
	if (!id->mmap2_valid || st->st_dev != makedev(id->maj, id->min))
		return false;

	fd = open(path, O_RDONLY | O_NONBLOCK);
	if (fd >= 0 && id->mmap2_ino_generation_valid)
		ioctl(fd, FS_IOC_GETVERSION, &generation);
	if (fd >= 0)
		close(fd);
	return st->st_ino != id->ino || (u32)generation != (u32)id->ino_generation;
}

/* Without a build ID, only the inode and the time tell that a program has been rebuilt since. */
static bool was_replaced(const struct mem_code *code, struct dso *dso)
{
	const char *path = dso__long_name(dso);
	struct stat st;

	if (dso__is_vdso(dso))
		return !dso__header_build_id(dso) && !code->on_this_kernel;

	if (*symbol_conf.symfs || dso__header_build_id(dso) ||
	    (dso__has_build_id(dso) && !dso__id_const(dso)->mmap2_valid) || stat(path, &st))
		return false;

	return (code->recorded && st.st_mtime > code->recorded) ||
	       is_other_inode(path, &st, dso__id_const(dso));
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
		pr_debug("%s: no build ID, and not the file that was recorded\n",
			 dso__long_name(dso));
	else
		file->image = elf_image__new(map);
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
	u64_table__exit(&file->deeds);
	elf_image__delete(file->image);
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

	if (mem_arch__lacks()) {
		known->none.cause = MEM_CAUSE_ARCH;
		return known;
	}

	known->file = findnew_file(code, map);
	if (!known->file)
		return NULL;

	if (!known->file->image || !elf_image__bias(known->file->image, map, &known->bias))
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
	if (mem_text__sweep(text) || mem_text__find_cases(text) || mem_text__find_detours(text))
		return NULL;
	return text;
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

	if (recipe->cause > MEM_CAUSE_NO_ACCESS)
		pr_debug("%s+%#" PRIx64 ": no data address: %s\n", dso__long_name(file->dso), addr,
			 mem_cause_names[recipe->cause].text);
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

	/* Nobody can supply a vDSO by its path. */
	if (recipe && recipe->cause == MEM_CAUSE_NO_FILE && !dso__is_vdso(known->file->dso))
		known->file->nr_missed++;
	return recipe;
}

int mem_code__does(struct mem_code *code, const struct mem_region *region, u64 ip, bool store)
{
	struct code_region *known = findnew_region(code, region);
	struct mem_text text;
	struct mem_insn insn;
	u64 addr, does;

	if (!known || known->none.cause != MEM_ATTRIBUTED)
		return known ? 0 : -ENOMEM;

	addr = ip - known->bias;
	does = u64_table__get(&known->file->deeds, addr * 2 + store);
	if (does)
		return does - 1;

	/* If it goes the other way, the sample has skidded off its instruction. */
	if (mem_text__locate(&text, known->file->image, addr) == MEM_ATTRIBUTED &&
	    mem_text__decode(&text, addr, &insn) && (store ? insn.writes : insn.reads))
		does = insn.size | mem_recipe__updates(&text, addr, &insn) * MEM_DOES_UPDATE |
		       insn.locked * MEM_DOES_LOCK | insn.exchanges * MEM_DOES_EXCHANGE;

	if (known->file->deeds.nr == MAX_DEEDS)
		u64_table__exit(&known->file->deeds);
	return u64_table__add(&known->file->deeds, addr * 2 + store, does + 1) ?: (int)does;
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
