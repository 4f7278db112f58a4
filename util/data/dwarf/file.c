// SPDX-License-Identifier: GPL-2.0
/* Opens a program's debug information, and finds its units. */
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#ifdef HAVE_ZSTD_SUPPORT
#include <zstd.h>
#endif

#include "data/dwarf/internal.h"
#include "elf-image.h"
#include "util.h"

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif
/* No real section shrinks this much, but a damaged header may say so. */
#define MAX_COMPRESSION 1000

struct unit_range {
	Dwarf_Addr	start;
	Dwarf_Addr	end;
	Dwarf_Die	unit;
};

/* libdw knows zstd only from 0.189 on. */
static void decompress_zstd(struct data_dwarf *dwarf __maybe_unused)
{
#ifdef HAVE_ZSTD_SUPPORT
	size_t skip = gelf_fsize(dwarf->elf, ELF_T_CHDR, 1, EV_CURRENT);
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(dwarf->elf, section))) {
		GElf_Chdr packed;
		GElf_Shdr header;
		Elf_Data *data;
		void *buffer;

		if (!gelf_getchdr(section, &packed) || packed.ch_type != ELFCOMPRESS_ZSTD ||
		    !gelf_getshdr(section, &header))
			continue;

		data = elf_getdata(section, NULL);
		if (!data || packed.ch_size / MAX_COMPRESSION > data->d_size)
			continue;

		buffer = id_pool__new(&dwarf->buffers, packed.ch_size);
		if (!buffer || ZSTD_decompress(buffer, packed.ch_size, data->d_buf + skip,
					       data->d_size - skip) != packed.ch_size)
			continue;

		header.sh_flags &= ~SHF_COMPRESSED;
		gelf_update_shdr(section, &header);
		data->d_buf = buffer;
		data->d_size = packed.ch_size;
		data->d_type = ELF_T_BYTE;
	}
#endif
}

static u64 size_of_info(Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	while (!elf_getshdrstrndx(elf, &names) && (section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, &header) &&
		    !strcmp(elf_strptr(elf, names, header.sh_name) ?: "", ".debug_info"))
			return header.sh_size;
	}
	return 0;
}

/* By a descriptor, from which libdw learns where to look for split and shared DWARF. */
static struct data_dwarf *open_file(struct elf_image *image, size_t i)
{
	struct data_dwarf *dwarf = zalloc(sizeof(*dwarf));
	int fd = elf_image__open(image, i);
	Dwarf_CU *first = NULL;
	Dwarf_Die die;

	if (dwarf && fd >= 0)
		dwarf->elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	if (dwarf && dwarf->elf) {
		decompress_zstd(dwarf);
		dwarf->image = image;
		dwarf->dwarf = dwarf_begin_elf(dwarf->elf, DWARF_C_READ, NULL);
		dwarf->size = size_of_info(dwarf->elf);
		elf_cntl(dwarf->elf, ELF_C_FDREAD);
	}
	if (fd >= 0)
		close(fd);

	if (dwarf && dwarf->dwarf && data_dwarf__next_unit(dwarf, &first, &die))
		return dwarf;

	data_dwarf__delete(dwarf);
	return NULL;
}

struct data_dwarf *data_dwarf__new(struct elf_image *image, bool is_system)
{
	struct data_dwarf *best = NULL;

	/* A copy in the build-ID cache has no split files beside it. */
	for (size_t i = 0; (!best || best->missing) && elf_image__file(image, i); i++) {
		struct data_dwarf *dwarf = open_file(image, i);

		if (dwarf) {
			data_dwarf__delete(best);
			best = dwarf;
			best->is_system = is_system;
		}
	}
	return best;
}

void data_dwarf__delete(struct data_dwarf *dwarf)
{
	if (!dwarf)
		return;

	id_pool__exit(&dwarf->types, data_type__release);
	u64_table__exit(&dwarf->types_by_die);
	u64_table__exit(&dwarf->variables);
	u64_table__exit(&dwarf->thread_locals);
	u64_table__exit(&dwarf->declarations);
	u64_table__exit(&dwarf->definitions);
	u64_table__exit(&dwarf->declared_classes);
	u64_table__free_values(&dwarf->crates);
	free(dwarf->ranges);
	dwarf_cfi_end(dwarf->eh_frame);
	dwarf_end(dwarf->dwarf);
	elf_end(dwarf->elf);
	id_pool__exit(&dwarf->buffers, NULL);
	free(dwarf);
}

const char *data_dwarf__missing(const struct data_dwarf *dwarf)
{
	return dwarf ? dwarf->missing : NULL;
}

static void follow_skeleton(struct data_dwarf *dwarf, Dwarf_Die *die)
{
	Dwarf_Attribute attr;
	Dwarf_Die split;
	u8 type;

	if (dwarf_cu_info(die->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) ||
	    type != DW_UT_skeleton)
		return;

	if (split.addr)
		*die = split;
	else if (!dwarf->missing)
		dwarf->missing = dwarf_formstring(dwarf_attr(die, DW_AT_dwo_name, &attr) ?:
						  dwarf_attr(die, DW_AT_GNU_dwo_name, &attr));
}

bool data_dwarf__next_unit(struct data_dwarf *dwarf, Dwarf_CU **unit, Dwarf_Die *die)
{
	if (dwarf_get_units(dwarf->dwarf, *unit, unit, NULL, NULL, die, NULL) || !die->addr)
		return false;

	follow_skeleton(dwarf, die);
	return true;
}

static int range_cmp(const void *left, const void *right)
{
	const struct unit_range *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static void read_ranges(struct data_dwarf *dwarf)
{
	struct unit_range range;
	Dwarf_CU *unit = NULL;
	size_t alloc = 0;

	dwarf->has_ranges = true;
	while (!dwarf_get_units(dwarf->dwarf, unit, &unit, NULL, NULL, &range.unit, NULL)) {
		ptrdiff_t at = 0;
		Dwarf_Addr base;

		/* The linker leaves the code that it dropped at 0. */
		while (range.unit.addr &&
		       (at = dwarf_ranges(&range.unit, at, &base, &range.start, &range.end)) > 0) {
			if (range.start > 1 && range.end > range.start &&
			    !realloc_array_as_needed(dwarf->ranges, alloc, dwarf->nr_ranges, NULL))
				dwarf->ranges[dwarf->nr_ranges++] = range;
		}
	}
	if (dwarf->nr_ranges)
		qsort(dwarf->ranges, dwarf->nr_ranges, sizeof(range), range_cmp);
}

static int range_contains(const void *key, const void *item)
{
	const struct unit_range *range = item;
	u64 addr = *(const u64 *)key;

	return addr < range->start ? -1 : addr >= range->end;
}

bool data_dwarf__unit_at(struct data_dwarf *dwarf, u64 addr, Dwarf_Die *die)
{
	const struct unit_range *range;

	/* clang and Go write no .debug_aranges. */
	if (!dwarf_addrdie(dwarf->dwarf, addr, die)) {
		if (!dwarf->has_ranges)
			read_ranges(dwarf);

		range = dwarf->nr_ranges ? bsearch(&addr, dwarf->ranges, dwarf->nr_ranges,
						   sizeof(*range), range_contains) : NULL;
		if (!range)
			return false;
		*die = range->unit;
	}
	follow_skeleton(dwarf, die);
	return true;
}

/* dwz moves what units share to a partial one, which keeps only the line table of the first. */
bool die_get_unit(Dwarf_Die *die, Dwarf_Die *unit)
{
	Dwarf_Word lines, other;
	Dwarf_CU *cu = NULL;
	Dwarf_Die whole;

	if (!dwarf_diecu(die, unit, NULL, NULL))
		return false;
	if (dwarf_tag(unit) != DW_TAG_partial_unit || dwarf_hasattr(unit, DW_AT_language) ||
	    !die_get_number(unit, DW_AT_stmt_list, &lines))
		return true;

	while (!dwarf_get_units(dwarf_cu_getdwarf(unit->cu), cu, &cu, NULL, NULL, &whole, NULL)) {
		if (whole.addr && dwarf_tag(&whole) == DW_TAG_compile_unit &&
		    die_get_number(&whole, DW_AT_stmt_list, &other) && other == lines) {
			*unit = whole;
			break;
		}
	}
	return true;
}

enum data_language die_get_language(Dwarf_Die *die)
{
	Dwarf_Die unit;

	switch (die_get_unit(die, &unit) ? dwarf_srclang(&unit) : 0) {
	case DW_LANG_C_plus_plus:
	case DW_LANG_C_plus_plus_03:
	case DW_LANG_C_plus_plus_11:
	case DW_LANG_C_plus_plus_14:
		return DATA_CXX;
	case DW_LANG_Rust:
		return DATA_RUST;
	case DW_LANG_Go:
		return DATA_GO;
	case DW_LANG_Fortran77:
	case DW_LANG_Fortran90:
	case DW_LANG_Fortran95:
	case DW_LANG_Fortran03:
	case DW_LANG_Fortran08:
		return DATA_FORTRAN;
	default:
		return DATA_C;
	}
}

const char *die_get_file(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attr;
	Dwarf_Files *files;
	Dwarf_Word index;
	Dwarf_Die unit;

	/* With LTO, the unit of the attribute is not always that of the DIE. */
	if (!dwarf_attr_integrate(die, name, &attr) || dwarf_formudata(&attr, &index) ||
	    !dwarf_cu_die(attr.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;
	return dwarf_filesrc(files, index, NULL, NULL);
}
