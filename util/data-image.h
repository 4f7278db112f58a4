/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_DATA_IMAGE_H
#define __PERF_DATA_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/compiler.h>
#include <linux/types.h>

/*
 * The variables of an ELF file, by the file's own addresses. perf's symbol tables
 * are by file offset, which .bss does not have, and stretch symbols over gaps.
 */
struct data_dwarf;
struct data_image;
struct Elf;
struct map;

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
/* From one of the file's maps: what is added to the file's addresses in that process. */
bool data_image__bias(const struct data_image *image, struct map *map, u64 *bias);
bool data_image__contains(const struct data_image *image, u64 addr);
const struct data_symbol *data_image__symbol(const struct data_image *image, u64 addr);
/* The program and its debug files, counted from 0. NULL after the last. */
struct Elf *data_image__file(const struct data_image *image, size_t i);

/* NULL without debug information. */
struct data_dwarf *data_image__dwarf(struct data_image *image);
#else
static inline struct data_image *data_image__new(struct map *map __maybe_unused)
{
	return NULL;
}

static inline void data_image__delete(struct data_image *image __maybe_unused)
{
}

static inline bool data_image__bias(const struct data_image *image __maybe_unused,
				    struct map *map __maybe_unused, u64 *bias __maybe_unused)
{
	return false;
}

static inline bool data_image__contains(const struct data_image *image __maybe_unused,
					u64 addr __maybe_unused)
{
	return false;
}

static inline const struct data_symbol *
data_image__symbol(const struct data_image *image __maybe_unused, u64 addr __maybe_unused)
{
	return NULL;
}

static inline struct data_dwarf *data_image__dwarf(struct data_image *image __maybe_unused)
{
	return NULL;
}
#endif

#endif /* __PERF_DATA_IMAGE_H */
