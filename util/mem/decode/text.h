/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The machine code around an address of an ELF file. mem_text__locate() finds the bytes and the
 * bounds of the function, which is cheap, and is enough to decode forwards. To go backwards takes
 * a struct mem_graph. All addresses here are the file's own.
 */
#ifndef __PERF_MEM_DECODE_TEXT_H
#define __PERF_MEM_DECODE_TEXT_H

#include <stdbool.h>
#include <linux/compiler.h>
#include <linux/sizes.h>
#include <linux/types.h>

#include "mem/decode/insn.h"

struct elf_image;

/*
 * Go and static programs have no table of functions. There a text is the aligned window of this
 * size and its two neighbours. Decoding from its start is in step after a few instructions.
 */
#define MEM_TEXT_WINDOW SZ_16K

/**
 * struct mem_segment - A part of a file that is loaded
 * @bytes: those from @start on. They belong to the image.
 * @start: its address
 * @size: in the file
 * @is_code: it can be run
 */
struct mem_segment {
	const u8	*bytes;
	u64		 start;
	u64		 size;
	bool		 is_code;
};

/**
 * struct mem_text - A function, or a stretch of code if functions are not known
 * @arch: its decoder
 * @segment: what it is in
 * @start: its first address
 * @end: exclusive
 * @is_function: it starts with one, and the file knows of no other in it
 * @image: its file
 */
struct mem_text {
	const struct mem_arch	*arch;
	struct mem_segment	 segment;
	u64			 start;
	u64			 end;
	bool			 is_function;
	const struct elf_image	*image;
};

static inline bool mem_text__has(const struct mem_text *text, u64 addr)
{
	return addr >= text->start && addr < text->end;
}

/* These two take any address in the text's segment. */
static inline bool mem_text__decode(const struct mem_text *text, u64 addr, struct mem_insn *insn)
{
	u64 at = addr - text->segment.start;

	return at < text->segment.size &&
	       text->arch->decode(text->segment.bytes + at, text->segment.size - at, insn);
}

static inline bool mem_text__decode_flow(const struct mem_text *text, u64 addr,
					 struct mem_insn *insn)
{
	u64 at = addr - text->segment.start;

	return at < text->segment.size &&
	       text->arch->decode_flow(text->segment.bytes + at, text->segment.size - at, insn);
}

#ifdef HAVE_LIBELF_SUPPORT

/* Returns MEM_ATTRIBUTED, or why there is no code to decode at @addr. */
enum mem_cause mem_text__locate(struct mem_text *text, const struct elf_image *image, u64 addr);

bool mem_segment__find(struct mem_segment *segment, const struct elf_image *image, u64 addr);
/* Goes through them all. *@i starts at 0. */
bool mem_segment__next(struct mem_segment *segment, const struct elf_image *image, int *i);

#else

static inline enum mem_cause mem_text__locate(struct mem_text *text __maybe_unused,
					      const struct elf_image *image __maybe_unused,
					      u64 addr __maybe_unused)
{
	return MEM_CAUSE_ARCH;
}

static inline bool mem_segment__find(struct mem_segment *segment __maybe_unused,
				     const struct elf_image *image __maybe_unused,
				     u64 addr __maybe_unused)
{
	return false;
}

static inline bool mem_segment__next(struct mem_segment *segment __maybe_unused,
				     const struct elf_image *image __maybe_unused,
				     int *i __maybe_unused)
{
	return false;
}

#endif

#endif /* __PERF_MEM_DECODE_TEXT_H */
