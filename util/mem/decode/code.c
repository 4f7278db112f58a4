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
#include "dso-generated.h"
#include "elf-image.h"
#include "map.h"
#include "mem/decode/code.h"
#include "mem/decode/entries.h"
#include "mem/decode/graph.h"
#include "mem/decode/loop.h"
#include "mem/jit.h"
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
	struct u64_table	 graphs;	/* by start and size */
	struct mem_entries	 entries;
	struct u64_table	 recipes;
	struct u64_table	 snapshots;
	struct u64_table deeds; /* 1 + MEM_DOES_ bits, by address * 2 + is a store */
};

struct code_region {
	struct code_file	*file;
	u64			 bias;
	enum mem_cause		 cause;		/* if there is no code to decode */
	struct mem_recipe	*none;		/* with that cause */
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

int mem_code__image(struct mem_code *code, struct map *map, const struct elf_image **image)
{
	struct code_file *file = findnew_file(code, map);

	*image = file ? file->image : NULL;
	return file ? 0 : -ENOMEM;
}

static void file__release(void *item)
{
	struct code_file *file = item;
	struct u64_slot *slot;

	u64_table__for_each(&file->graphs, slot)
		mem_graph__delete(u64_to_ptr(slot->value));
	u64_table__for_each(&file->recipes, slot)
		mem_recipe__delete(u64_to_ptr(slot->value));
	u64_table__for_each(&file->snapshots, slot) {
		for (struct mem_snapshot *next, *at = u64_to_ptr(slot->value); at; at = next) {
			next = at->next;
			free(at);
		}
	}
	u64_table__exit(&file->snapshots);
	u64_table__exit(&file->graphs);
	u64_table__exit(&file->recipes);
	mem_entries__exit(&file->entries);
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

	if (!map || (mem_region__is_generated(region) && !dso__generated(map__dso(map)))) {
		known->cause = MEM_CAUSE_GENERATED;
		return known;
	}

	if (mem_arch__lacks()) {
		known->cause = MEM_CAUSE_ARCH;
		return known;
	}

	known->file = findnew_file(code, map);
	if (!known->file)
		return NULL;

	if (!known->file->image || !elf_image__bias(known->file->image, map, &known->bias))
		known->cause = MEM_CAUSE_NO_FILE;
	return known;
}

static int findnew_graph(struct code_file *file, u64 addr, const struct mem_graph **found)
{
	struct mem_text text;
	enum mem_cause cause = mem_text__locate(&text, file->image, addr);
	struct mem_graph *graph;
	u64 key;

	if (cause != MEM_ATTRIBUTED)
		return cause;

	key = text.start ^ (text.end - text.start) << 48;
	*found = u64_table__get_ptr(&file->graphs, key);
	if (*found)
		return MEM_ATTRIBUTED;

	graph = mem_graph__new(&text);
	if (graph && u64_table__set_ptr(&file->graphs, key, graph)) {
		mem_graph__delete(graph);
		graph = NULL;
	}
	*found = graph;
	return graph ? MEM_ATTRIBUTED : -ENOMEM;
}

int mem_code__graph(struct mem_code *code, const struct mem_region *region, u64 ip,
		    const struct mem_graph **graph)
{
	struct code_region *known = findnew_region(code, region);

	if (!known)
		return -ENOMEM;
	return (int)known->cause ?: findnew_graph(known->file, ip - known->bias, graph);
}

static noinline struct mem_recipe *recipe__new(struct code_file *file, u64 addr)
{
	const struct mem_graph *graph = NULL;
	int cause = findnew_graph(file, addr, &graph);
	struct mem_recipe *recipe;

	if (cause < 0 || (graph && mem_entries__prepare(&file->entries, graph)))
		return NULL;

	recipe = graph ? mem_recipe__new(graph, &file->entries, addr) : mem_recipe__new_lost(cause);
	if (!recipe || u64_table__set_ptr(&file->recipes, addr, recipe)) {
		mem_recipe__delete(recipe);
		return NULL;
	}

	for (size_t i = 0; verbose > 0 && i < recipe->nr_ways; i++) {
		if (recipe->nr_ways > 1 || recipe->ways[i].cause > MEM_CAUSE_NO_ACCESS)
			pr_debug("%s+%#" PRIx64 ": way %zu of %zu: %s\n", dso__long_name(file->dso),
				 addr, i + 1, recipe->nr_ways,
				 mem_cause_names[recipe->ways[i].cause].text);
	}
	return recipe;
}

struct mem_recipe *mem_code__recipe(struct mem_code *code, const struct mem_region *region, u64 ip)
{
	struct code_region *known = findnew_region(code, region);
	struct mem_recipe *recipe;

	if (!known)
		return NULL;

	if (known->cause != MEM_ATTRIBUTED) {
		known->none = known->none ?: mem_recipe__new_lost(known->cause);
		recipe = known->none;
	} else {
		recipe = u64_table__get_ptr(&known->file->recipes, ip - known->bias) ?:
			 recipe__new(known->file, ip - known->bias);
	}

	/* Nobody can supply a vDSO by its path. */
	if (recipe && recipe->ways->cause == MEM_CAUSE_NO_FILE && !dso__is_vdso(known->file->dso))
		known->file->nr_missed++;
	return recipe;
}

int mem_code__note(struct mem_code *code, const struct mem_region *region,
		   struct mem_recipe *recipe, const struct mem_regs *regs)
{
	u64 nr = ++recipe->nr_samples, addr;
	const struct code_region *known;
	struct mem_snapshot *snapshot;

	/* The samples 8, 12, 16, 24, 32 and so on are few, and come from all parts of the run. */
	if (nr < 8 || nr >> __builtin_ctzll(nr) > 3 || !recipe->text)
		return 0;

	known = findnew_region(code, region);
	addr = regs->values[MEM_REG_IP] - known->bias;
	snapshot = malloc(sizeof(*snapshot));
	if (!snapshot)
		return -ENOMEM;

	*snapshot = (struct mem_snapshot) {
		u64_table__get_ptr(&known->file->snapshots, addr), *regs,
	};
	if (!u64_table__set_ptr(&known->file->snapshots, addr, snapshot))
		return 0;

	free(snapshot);
	return -ENOMEM;
}

int mem_code__loop(struct mem_code *code, const struct mem_region *region, u64 ip,
		   struct mem_loop *loop)
{
	const struct mem_graph *graph = NULL;
	int cause = mem_code__graph(code, region, ip, &graph);
	const struct code_region *known;

	*loop = (struct mem_loop) { .origin = MEM_FROM_NOWHERE };
	if (cause != MEM_ATTRIBUTED)
		return min(cause, 0);

	known = findnew_region(code, region);
	return mem_loop__init(loop, graph, ip - known->bias, &known->file->snapshots);
}

int mem_code__touches(struct mem_code *code, const struct mem_region *region,
		      const struct mem_recipe *recipe, const struct mem_regs *regs,
		      struct mem_touch touches[MEM_MAX_TOUCHES], int nr)
{
	const struct code_region *known = findnew_region(code, region);

	if (!recipe->text)
		return nr;

	code->ahead = code->ahead ?: mem_ahead__new();
	if (!code->ahead)
		return -ENOMEM;
	return mem_ahead__run(code->ahead, recipe->text, known->bias, regs, touches, nr);
}

int mem_code__does(struct mem_code *code, const struct mem_region *region, u64 ip, bool store)
{
	struct code_region *known = findnew_region(code, region);
	struct mem_text text;
	struct mem_insn insn;
	u64 addr, does;

	if (!known || known->cause != MEM_ATTRIBUTED)
		return known ? 0 : -ENOMEM;

	addr = ip - known->bias;
	does = u64_table__get(&known->file->deeds, addr * 2 + store);
	if (does)
		return does - 1;

	/* If it goes the other way, the sample has skidded off its instruction. */
	if (mem_text__locate(&text, known->file->image, addr) == MEM_ATTRIBUTED &&
	    mem_text__decode(&text, addr, &insn) && (store ? insn.writes : insn.reads))
		does = insn.size | mem_recipe__updates(&text, addr, &insn) * MEM_DOES_UPDATE |
		       insn.locked * MEM_DOES_LOCK | insn.exchanges * MEM_DOES_EXCHANGE |
		       insn.overwrites * MEM_DOES_OVERWRITE;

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

void mem_code__trim(struct mem_code *code)
{
	struct code_file *file;

	id_pool__for_each(&code->files, file) {
		mem_entries__exit(&file->entries);
		if (file->image)
			elf_image__release_pages(file->image);
	}
}

void mem_code__exit(struct mem_code *code)
{
	struct u64_slot *slot;

	u64_table__for_each(&code->regions, slot)
		mem_recipe__delete(((struct code_region *)u64_to_ptr(slot->value))->none);
	u64_table__free_values(&code->regions);
	zfree(&code->ahead);
	u64_table__exit(&code->files_by_dso);
	id_pool__exit(&code->files, file__release);
}
