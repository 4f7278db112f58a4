/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The variables of an ELF file, by the file's own addresses. perf's symbol tables are by
 * file offset, which .bss does not have, and stretch symbols over gaps. Make an image from
 * any map of the file, and look addresses up in it. DWARF is read only when asked for.
 */
#ifndef __PERF_DATA_SYMBOLS_H
#define __PERF_DATA_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/compiler.h>
#include <linux/types.h>

#include "debug.h"

struct data_dwarf;
struct data_image;
struct elf_image;
struct map;

/**
 * struct data_symbol - A variable
 * @start: its address
 * @size: in bytes
 * @name: as the linker has it
 * @weak: it gives way to another name for the same bytes
 */
struct data_symbol {
	u64		 start;
	u64		 size;
	const char	*name;
	bool		 weak;
};

#ifdef HAVE_LIBELF_SUPPORT
/* NULL if there is no file with the build ID that the recording has for @map. */
struct data_image *data_image__new(struct map *map);
void data_image__delete(struct data_image *image);
const struct elf_image *data_image__elf(const struct data_image *image);
const struct data_symbol *data_image__symbol(const struct data_image *image, u64 addr);
bool data_image__defines(const struct data_image *image, const char *name);
/* For the program's copy of a library's variable, the one of that name in @library. */
const struct data_symbol *data_image__original(const struct data_image *library,
					       const struct data_symbol *copy);
bool data_image__is_copy(const struct data_image *image, const struct data_symbol *symbol);
/* NULL without debug information. */
struct data_dwarf *data_image__dwarf(struct data_image *image);
/* Debug information that has been looked for in vain: the name of its file, or NULL. */
const char *data_image__missing(const struct data_image *image);
#else
static inline struct data_image *data_image__new(struct map *map __maybe_unused)
{
	pr_warning_once("This perf was built without libelf, so it names no variables.\n");
	return NULL;
}

static inline void data_image__delete(struct data_image *image __maybe_unused)
{
}

static inline const struct elf_image *data_image__elf(const struct data_image *image __maybe_unused)
{
	return NULL;
}

static inline const struct data_symbol *
data_image__symbol(const struct data_image *image __maybe_unused, u64 addr __maybe_unused)
{
	return NULL;
}

static inline const struct data_symbol *
data_image__original(const struct data_image *library __maybe_unused,
		     const struct data_symbol *copy __maybe_unused)
{
	return NULL;
}

static inline bool data_image__defines(const struct data_image *image __maybe_unused,
				       const char *name __maybe_unused)
{
	return false;
}

static inline const char *data_image__missing(const struct data_image *image __maybe_unused)
{
	return NULL;
}

static inline bool data_image__is_copy(const struct data_image *image __maybe_unused,
				       const struct data_symbol *symbol __maybe_unused)
{
	return false;
}

static inline struct data_dwarf *data_image__dwarf(struct data_image *image __maybe_unused)
{
	return NULL;
}
#endif

#endif /* __PERF_DATA_SYMBOLS_H */
