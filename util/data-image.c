// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/zalloc.h>

#include "data-dwarf.h"
#include "data-image.h"
#include "dso.h"
#include "map.h"
#include "namespaces.h"
#include "path.h"
#include "symbol.h"

/* Where a program or its separate debug information may be. */
static const enum dso_binary_type file_types[] = {
	DSO_BINARY_TYPE__BUILD_ID_CACHE,
	DSO_BINARY_TYPE__SYSTEM_PATH_DSO,
	DSO_BINARY_TYPE__BUILD_ID_CACHE_DEBUGINFO,
	DSO_BINARY_TYPE__DEBUGLINK,
	DSO_BINARY_TYPE__BUILDID_DEBUGINFO,
	DSO_BINARY_TYPE__FEDORA_DEBUGINFO,
	DSO_BINARY_TYPE__UBUNTU_DEBUGINFO,
	DSO_BINARY_TYPE__MIXEDUP_UBUNTU_DEBUGINFO,
	DSO_BINARY_TYPE__OPENEMBEDDED_DEBUGINFO,
};

struct data_image {
	struct Elf		*files[ARRAY_SIZE(file_types)];
	size_t			 nr_files;
	GElf_Phdr		*segments;
	size_t			 nr_segments;
	struct data_symbol	*symbols;	/* by address, none within another */
	size_t			 nr_symbols;
	struct data_dwarf	*dwarf;
	bool			 tried_dwarf;
};

static void add_file(struct data_image *image, struct dso *dso, const char *path)
{
	struct build_id bid = { .size = 0, };
	Elf *elf;
	int fd;

	if (!is_regular_file(path))
		return;
	if (dso__has_build_id(dso) &&
	    (filename__read_build_id(path, &bid) <= 0 || !dso__build_id_equal(dso, &bid)))
		return;

	fd = open(path, O_RDONLY);
	if (fd < 0)
		return;

	/* Mapped whole, so that a recording with many files needs no descriptors. */
	elf = elf_begin(fd, PERF_ELF_C_READ_MMAP, NULL);
	if (elf && elf_kind(elf) == ELF_K_ELF && !elf_cntl(elf, ELF_C_FDREAD))
		image->files[image->nr_files++] = elf;
	else
		elf_end(elf);
	close(fd);
}

static void find_files(struct data_image *image, struct dso *dso)
{
	char path[PATH_MAX];

	if (dso__kernel(dso)) {
		if (dso__binary_type(dso) != DSO_BINARY_TYPE__VMLINUX)
			return;
		add_file(image, dso, dso__long_name(dso));
		symbol__join_symfs(path, dso__long_name(dso));
		if (!image->nr_files)
			add_file(image, dso, path);
		return;
	}

	mutex_lock(dso__lock(dso));
	for (size_t i = 0; i < ARRAY_SIZE(file_types); i++) {
		bool cached = file_types[i] == DSO_BINARY_TYPE__BUILD_ID_CACHE ||
			      file_types[i] == DSO_BINARY_TYPE__BUILD_ID_CACHE_DEBUGINFO;
		struct nscookie nsc;

		nsinfo__mountns_enter(cached ? NULL : dso__nsinfo(dso), &nsc);
		if (!dso__read_binary_type_filename(dso, file_types[i], "", path, sizeof(path)))
			add_file(image, dso, path);
		nsinfo__mountns_exit(&nsc);
	}
	mutex_unlock(dso__lock(dso));
}

static void read_segments(struct data_image *image, Elf *elf)
{
	size_t nr;

	if (elf_getphdrnum(elf, &nr))
		return;

	image->segments = calloc(nr, sizeof(*image->segments));
	for (size_t i = 0; image->segments && i < nr; i++) {
		GElf_Phdr *segment = &image->segments[image->nr_segments];

		if (gelf_getphdr(elf, i, segment) && segment->p_type == PT_LOAD)
			image->nr_segments++;
	}
}

/* Of the names for one address, the first is kept: the widest, then not a weak alias. */
static int symbol_cmp(const void *left, const void *right)
{
	const struct data_symbol *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	if (a->size != b->size)
		return a->size > b->size ? -1 : 1;
	return a->weak - b->weak ?: strcmp(a->name, b->name);
}

static void read_symbols(struct data_image *image, Elf *elf, Elf_Scn *section, size_t strings)
{
	size_t entry_size = gelf_fsize(elf, ELF_T_SYM, 1, EV_CURRENT);
	Elf_Data *data = elf_getdata(section, NULL);
	struct data_symbol *symbols;
	size_t nr = 0, kept = 0;
	GElf_Sym sym;

	symbols = data && entry_size ? calloc(data->d_size / entry_size, sizeof(*symbols)) : NULL;
	if (!symbols)
		return;

	for (int i = 0; gelf_getsym(data, i, &sym); i++) {
		const char *name = elf_strptr(elf, strings, sym.st_name);

		if (GELF_ST_TYPE(sym.st_info) == STT_OBJECT && sym.st_size && name && *name &&
		    sym.st_shndx != SHN_UNDEF && sym.st_shndx != SHN_ABS)
			symbols[nr++] = (struct data_symbol) {
				sym.st_value, sym.st_size, name,
				GELF_ST_BIND(sym.st_info) == STB_WEAK,
			};
	}

	qsort(symbols, nr, sizeof(*symbols), symbol_cmp);
	for (size_t i = 0; i < nr; i++) {
		if (!kept || symbols[i].start - symbols[kept - 1].start >= symbols[kept - 1].size)
			symbols[kept++] = symbols[i];
	}
	image->symbols = symbols;
	image->nr_symbols = kept;
}

static void find_symbols(struct data_image *image, GElf_Word type)
{
	for (size_t i = 0; i < image->nr_files; i++) {
		Elf_Scn *section = NULL;
		GElf_Shdr header;

		while (!image->symbols && (section = elf_nextscn(image->files[i], section))) {
			if (gelf_getshdr(section, &header) && header.sh_type == type)
				read_symbols(image, image->files[i], section, header.sh_link);
		}
	}
}

struct data_image *data_image__new(struct map *map)
{
	struct data_image *image = zalloc(sizeof(*image));

	if (!image)
		return NULL;

	/* This finds the vmlinux, and the build ID if the recording has none. */
	map__load(map);
	find_files(image, map__dso(map));
	if (!image->nr_files) {
		free(image);
		return NULL;
	}

	read_segments(image, image->files[0]);
	find_symbols(image, SHT_SYMTAB);
	find_symbols(image, SHT_DYNSYM);
	return image;
}

void data_image__delete(struct data_image *image)
{
	if (!image)
		return;

	data_dwarf__delete(image->dwarf);
	for (size_t i = 0; i < image->nr_files; i++)
		elf_end(image->files[i]);
	free(image->segments);
	free(image->symbols);
	free(image);
}

/* Returns how well @map fits @segment, 0 for not at all. */
static int segment__fit(const GElf_Phdr *segment, struct map *map, u64 *bias)
{
	bool same_exec = !(segment->p_flags & PF_X) == !(map__prot(map) & PROT_EXEC);
	bool same_write = !(segment->p_flags & PF_W) == !(map__prot(map) & PROT_WRITE);
	u64 page = round_down(segment->p_vaddr, SZ_4K);
	u64 offset = map__pgoff(map);

	/* A debug file has lost its offsets, so go by the length of the code. */
	if ((segment->p_flags & PF_X) && segment->p_filesz < segment->p_memsz) {
		*bias = map__start(map) - page;
		return same_exec &&
		       round_up(segment->p_vaddr + segment->p_memsz, SZ_4K) - page ==
			       map__size(map);
	}

	if (offset >= segment->p_offset + segment->p_filesz ||
	    offset + map__size(map) <= segment->p_offset)
		return 0;

	*bias = map__start(map) - (segment->p_vaddr - segment->p_offset + offset);
	return 1 + 2 * same_exec + same_write;
}

bool data_image__bias(const struct data_image *image, struct map *map, u64 *bias)
{
	int best = 0;

	if (dso__kernel(map__dso(map))) {
		*bias = map__reloc(map);
		return true;
	}

	for (size_t i = 0; i < image->nr_segments; i++) {
		u64 candidate = 0;
		int fit = segment__fit(&image->segments[i], map, &candidate);

		if (fit > best) {
			best = fit;
			*bias = candidate;
		}
	}
	return best;
}

bool data_image__contains(const struct data_image *image, u64 addr)
{
	for (size_t i = 0; i < image->nr_segments; i++) {
		if (addr - image->segments[i].p_vaddr < image->segments[i].p_memsz)
			return true;
	}
	return false;
}

static int symbol_contains(const void *key, const void *item)
{
	const struct data_symbol *symbol = item;
	u64 addr = *(const u64 *)key;

	return addr < symbol->start ? -1 : addr - symbol->start >= symbol->size;
}

const struct data_symbol *data_image__symbol(const struct data_image *image, u64 addr)
{
	if (!image->nr_symbols)
		return NULL;

	return bsearch(&addr, image->symbols, image->nr_symbols, sizeof(*image->symbols),
		       symbol_contains);
}

struct Elf *data_image__file(const struct data_image *image, size_t i)
{
	return i < image->nr_files ? image->files[i] : NULL;
}

struct data_dwarf *data_image__dwarf(struct data_image *image)
{
	for (size_t i = 0; !image->tried_dwarf && !image->dwarf && i < image->nr_files; i++)
		image->dwarf = data_dwarf__new(image->files[i]);

	image->tried_dwarf = true;
	return image->dwarf;
}
