// SPDX-License-Identifier: GPL-2.0
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "data/dwarf.h"
#include "data/symbols.h"
#include "data/system.h"
#include "dso.h"
#include "elf-image.h"
#include "map.h"

struct data_image {
	struct elf_image	*elf;
	const char		*name;
	struct data_symbol	*symbols;	/* by address, none within another */
	size_t			 nr_symbols;
	struct data_dwarf	*dwarf;
	bool			 tried_dwarf;
	bool			 is_system;
};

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
	Elf *elf;

	for (size_t i = 0; (elf = elf_image__file(image->elf, i)); i++) {
		Elf_Scn *section = NULL;
		GElf_Shdr header;

		while (!image->symbols && (section = elf_nextscn(elf, section))) {
			if (gelf_getshdr(section, &header) && header.sh_type == type)
				read_symbols(image, elf, section, header.sh_link);
		}
	}
}

struct data_image *data_image__new(struct map *map)
{
	struct data_image *image = zalloc(sizeof(*image));

	if (!image)
		return NULL;

	image->elf = elf_image__new(map);
	if (!image->elf) {
		free(image);
		return NULL;
	}

	image->name = dso__long_name(map__dso(map));
	image->is_system = data_system__has_library(dso__short_name(map__dso(map)));
	find_symbols(image, SHT_SYMTAB);
	if (!image->symbols)
		pr_debug("%s: no symbol table, so only exported variables have names\n",
			 image->name);
	find_symbols(image, SHT_DYNSYM);
	return image;
}

void data_image__delete(struct data_image *image)
{
	if (!image)
		return;

	data_dwarf__delete(image->dwarf);
	elf_image__delete(image->elf);
	free(image->symbols);
	free(image);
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

const struct elf_image *data_image__elf(const struct data_image *image)
{
	return image->elf;
}

/* What follows a dot is the compiler's. */
bool data_image__defines(const struct data_image *image, const char *name)
{
	size_t len = strcspn(name, ".");

	for (size_t i = 0; i < image->nr_symbols; i++) {
		const char *own = image->symbols[i].name;

		if (!strncmp(own, name, len) && (!own[len] || own[len] == '.'))
			return true;
	}
	return false;
}

const struct data_symbol *data_image__original(const struct data_image *library,
					       const struct data_symbol *copy)
{
	size_t len = strcspn(copy->name, "@");

	for (size_t i = 0; i < library->nr_symbols; i++) {
		const struct data_symbol *symbol = &library->symbols[i];

		if (symbol->size == copy->size && strcspn(symbol->name, "@") == len &&
		    !strncmp(symbol->name, copy->name, len))
			return symbol;
	}
	return NULL;
}

bool data_image__is_copy(const struct data_image *image, const struct data_symbol *symbol)
{
	static const struct { u16 machine; u32 type; } copies[] = {
		{ EM_X86_64, R_X86_64_COPY }, { EM_AARCH64, R_AARCH64_COPY },
		{ EM_PPC64, R_PPC64_COPY },
	};
	Elf *elf = elf_image__file(image->elf, 0);
	Elf_Scn *section = NULL;
	GElf_Ehdr file;
	u32 copy = 0;

	for (size_t i = 0; gelf_getehdr(elf, &file) && i < ARRAY_SIZE(copies); i++)
		copy = copies[i].machine == file.e_machine ? copies[i].type : copy;

	while (copy && (section = elf_nextscn(elf, section))) {
		GElf_Shdr header;
		GElf_Rela rela;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
		    !(header.sh_flags & SHF_ALLOC))
			continue;

		for (int i = 0; gelf_getrela(elf_getdata(section, NULL), i, &rela); i++) {
			if (rela.r_offset == symbol->start && GELF_R_TYPE(rela.r_info) == copy)
				return true;
		}
	}
	return false;
}

struct data_dwarf *data_image__dwarf(struct data_image *image)
{
	if (image->tried_dwarf)
		return image->dwarf;

	image->dwarf = data_dwarf__new(image->elf, image->is_system);
	if (!image->dwarf)
		pr_debug("%s: no DWARF that can be read, so no field has a name\n", image->name);

	image->tried_dwarf = true;
	return image->dwarf;
}

const char *data_image__missing(const struct data_image *image)
{
	return data_dwarf__missing(image->dwarf);
}
