// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <string.h>
#include <sys/mman.h>

#include "data/files.h"
#include "data/symbols.h"
#include "dso.h"
#include "elf-image.h"
#include "map.h"
#include "mem/quality/gaps.h"
#include "mem/resolver.h"
#include "path.h"
#include "symbol.h"
#include "vdso.h"

#define MAX_LISTED 4

enum gap { GAP_NONE, GAP_MISSING, GAP_OTHER_BUILD, GAP_NO_SPLIT_DWARF };

struct file {
	struct dso		*dso;
	struct data_image	*image;
	enum gap		 gap;
};

static enum gap why_no_image(struct map *map)
{
	struct dso *dso = map__dso(map);
	struct build_id bid = { .size = 0 };
	char path[PATH_MAX];

	/* Of a file that holds only data nothing is wanted, and of the kernel perf has spoken. */
	if (map__mapping_type(map) != MAPPING_TYPE__DSO || dso__is_vdso(dso) || dso__kernel(dso) ||
	    !(map__prot(map) & PROT_EXEC) || dso__long_name(dso)[0] != '/')
		return GAP_NONE;

	symbol__join_symfs(path, dso__long_name(dso));
	if (!is_regular_file(path))
		return GAP_MISSING;
	return dso__has_build_id(dso) &&
	       (filename__read_build_id(path, &bid) <= 0 || !dso__build_id_equal(dso, &bid)) ?
	       GAP_OTHER_BUILD : GAP_NONE;
}

struct data_image *data_files__image(struct data_files *files, struct map *map)
{
	u64 key = ptr_key(RC_CHK_ACCESS(map__dso(map)));
	struct file *file = u64_table__get_ptr(&files->by_dso, key);

	if (file)
		return file->image;

	file = id_pool__new(&files->all, sizeof(*file));
	if (!file || u64_table__set_ptr(&files->by_dso, key, file))
		return NULL;

	file->dso = map__dso(map);
	file->image = data_image__new(map);
	file->gap = file->image ? GAP_NONE : why_no_image(map);
	return file->image;
}

struct data_code data_files__code(struct data_files *files, const struct mem_site *site)
{
	struct map *map = site->function->region->map;
	struct data_image *image = map ? data_files__image(files, map) : NULL;
	u64 bias;

	if (!image || !elf_image__bias(data_image__elf(image), map, &bias))
		return (struct data_code) { .image = NULL };
	return (struct data_code) { image, site->ip - bias };
}

static const char *file__name_for(const struct file *file, enum gap gap)
{
	if (gap == GAP_NO_SPLIT_DWARF && file->image)
		return data_image__missing(file->image);
	return file->gap == gap ? dso__long_name(file->dso) : NULL;
}

/* Returns the new gap, or NULL if no file has that fault. */
static struct mem_gap *add_list(const struct data_files *files, enum gap why, const char *heading,
				struct mem_gaps *gaps)
{
	struct mem_gap *gap = NULL;
	const struct file *file;
	size_t nr = 0;

	id_pool__for_each(&files->all, file) {
		const char *name = file__name_for(file, why);

		if (name && !gap)
			gap = mem_gaps__add(gaps, MEM_GAP_FILES, MEM_SHARE_UNKNOWN, "%s:", heading);
		if (name && nr++ < MAX_LISTED)
			paragraph__addf(&gap->words, "%s %s", nr > 1 ? "," : "", name);
	}
	if (nr > MAX_LISTED)
		paragraph__addf(&gap->words, " and %zu more", nr - MAX_LISTED);
	if (gap)
		paragraph__addf(&gap->words, ".");
	return gap;
}

void data_files__add_gaps(const struct data_files *files, struct mem_gaps *gaps)
{
	struct mem_gap *gap;

	/* The same step mends the first two, so it is told once. */
	gap = add_list(files, GAP_MISSING, "No names from files that are missing", gaps);
	gap = add_list(files, GAP_OTHER_BUILD, "No names from files with another build ID", gaps) ?:
	      gap;
	if (gap)
		paragraph__addf(&gap->step, MEM_SUPPLY_BINARIES);

	gap = add_list(files, GAP_NO_SPLIT_DWARF, "No fields without the split DWARF in", gaps);
	if (gap)
		paragraph__addf(&gap->step,
				"Put it beside the program, or where the program says it is.");
}

void data_files__warn(const struct data_files *files)
{
	struct mem_gaps gaps = {};

	data_files__add_gaps(files, &gaps);
	mem_gaps__tell(&gaps, MEM_TOLD_WITH_NAMES);
	mem_gaps__exit(&gaps);
}

static void file__release(void *item)
{
	struct file *file = item;

	data_image__delete(file->image);
}

void data_files__exit(struct data_files *files)
{
	id_pool__exit(&files->all, file__release);
	u64_table__exit(&files->by_dso);
}
