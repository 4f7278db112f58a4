/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ELF files of a recorded program or library: the program itself and its debug files,
 * wherever perf looks for symbols, and only with the recorded build ID. Addresses are the
 * file's own. elf_image__bias() gives what a process adds to them.
 */
#ifndef __PERF_ELF_IMAGE_H
#define __PERF_ELF_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/compiler.h>
#include <linux/types.h>

struct Elf;
struct elf_image;
struct map;

#ifdef HAVE_LIBELF_SUPPORT

/* NULL if there is no file with the build ID that the recording has for @map. */
struct elf_image *elf_image__new(struct map *map);
void elf_image__delete(struct elf_image *image);

/* Counted from 0, which is the program if that was found. NULL after the last. */
struct Elf *elf_image__file(const struct elf_image *image, size_t i);
/* Whether that file is in the build ID cache. */
bool elf_image__is_cached(const struct elf_image *image, size_t i);
/* A descriptor of that file, for the caller to close, or -1. */
int elf_image__open(const struct elf_image *image, size_t i);
/* Takes what has been read of the program out of the resident size. It can be read again. */
void elf_image__release_pages(const struct elf_image *image);

/* From one of the file's maps. */
bool elf_image__bias(const struct elf_image *image, struct map *map, u64 *bias);
bool elf_image__contains(const struct elf_image *image, u64 addr);

#else

static inline struct elf_image *elf_image__new(struct map *map __maybe_unused)
{
	return NULL;
}

static inline void elf_image__delete(struct elf_image *image __maybe_unused)
{
}

static inline void elf_image__release_pages(const struct elf_image *image __maybe_unused)
{
}

static inline bool elf_image__bias(const struct elf_image *image __maybe_unused,
				   struct map *map __maybe_unused, u64 *bias __maybe_unused)
{
	return false;
}

static inline bool elf_image__contains(const struct elf_image *image __maybe_unused,
				       u64 addr __maybe_unused)
{
	return false;
}

#endif

#endif /* __PERF_ELF_IMAGE_H */
