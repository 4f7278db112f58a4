// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/kernel.h>
#include <linux/sizes.h>

#include "elf-image.h"
#include "mem/decode/text.h"

#ifdef HAVE_LIBELF_SUPPORT
#include <gelf.h>

/* More than this is seldom one function, but code that the table leaves out. */
#define MAX_FUNCTION SZ_256K

/* .eh_frame_hdr, with the encodings that all linkers choose. Stripped files keep it. */
static const u8 table_format[] = { 1, 0x1b, 0x03, 0x3b };

#define TABLE_COUNT	8
#define TABLE_ENTRIES	12
#define ENTRY_SIZE	8
#define ENTRY_FDE	4

/* Where an FDE of .eh_frame has its function's place, relative to that field, and its size. */
#define FDE_START	8
#define FDE_SIZE	12

static s32 word_at(const u8 *bytes)
{
	u32 word;

	memcpy(&word, bytes, sizeof(word));
	return le32_to_cpu(word);
}

/* The bytes of @segment. A debug file has lost them. */
static const u8 *bytes_of(Elf *elf, const GElf_Phdr *segment)
{
	size_t size;
	const char *file = elf_rawfile(elf, &size);

	if (!file || segment->p_offset > size || segment->p_filesz > size - segment->p_offset ||
	    (segment->p_filesz != segment->p_memsz && (segment->p_flags & PF_X)) ||
	    segment->p_vaddr + segment->p_filesz + 2 * MEM_TEXT_WINDOW <= segment->p_vaddr)
		return NULL;
	return (const u8 *)file + segment->p_offset;
}

bool mem_segment__next(struct mem_segment *segment, const struct elf_image *image, int *i)
{
	Elf *elf = elf_image__file(image, 0);
	GElf_Phdr header;

	while (gelf_getphdr(elf, (*i)++, &header)) {
		*segment = (struct mem_segment) {
			bytes_of(elf, &header), header.p_vaddr, header.p_filesz,
			header.p_flags & PF_X,
		};
		if (header.p_type == PT_LOAD && segment->bytes)
			return true;
	}
	return false;
}

bool mem_segment__find(struct mem_segment *segment, const struct elf_image *image, u64 addr)
{
	for (int i = 0; mem_segment__next(segment, image, &i);) {
		if (addr - segment->start < segment->size)
			return true;
	}
	return false;
}

static const u8 *find_table(Elf *elf, GElf_Phdr *segment)
{
	for (int i = 0; gelf_getphdr(elf, i, segment); i++) {
		if (segment->p_type == PT_GNU_EH_FRAME)
			return bytes_of(elf, segment);
	}
	return NULL;
}

/* What follows a function may be no code, so it ends with its FDE if that can be read. */
static void end_with_fde(struct mem_text *text, u64 fde, u64 addr)
{
	struct mem_segment segment;
	const u8 *bytes;
	u64 end;

	if (!mem_segment__find(&segment, text->image, fde) ||
	    fde - segment.start + FDE_SIZE + sizeof(u32) > segment.size)
		return;

	bytes = segment.bytes + (fde - segment.start);
	end = text->start + (u32)word_at(bytes + FDE_SIZE);
	if (fde + FDE_START + word_at(bytes + FDE_START) != text->start)
		return;

	text->is_function = addr < end;
	if (text->is_function)
		text->end = min(text->end, end);
	else
		text->start = end;
}

static void narrow_to_function(struct mem_text *text, Elf *elf, u64 addr)
{
	GElf_Phdr segment;
	const u8 *table = find_table(elf, &segment);
	size_t low = 0, high;

	if (!table || segment.p_filesz < TABLE_ENTRIES ||
	    memcmp(table, table_format, sizeof(table_format)))
		return;

	high = min_t(u64, (u32)word_at(table + TABLE_COUNT),
		     (segment.p_filesz - TABLE_ENTRIES) / ENTRY_SIZE);
	while (low < high) {
		size_t middle = (low + high) / 2;
		u64 start = segment.p_vaddr + word_at(table + TABLE_ENTRIES + middle * ENTRY_SIZE);

		if (start <= addr) {
			text->start = max(text->start, start);
			text->is_function = true;
			low = middle + 1;
		} else {
			text->end = min(text->end, start);
			high = middle;
		}
	}

	if (low) {
		table += TABLE_ENTRIES + (low - 1) * ENTRY_SIZE;
		end_with_fde(text, segment.p_vaddr + word_at(table + ENTRY_FDE), addr);
	}
}

enum mem_cause mem_text__locate(struct mem_text *text, const struct elf_image *image, u64 addr)
{
	u64 window = round_down(addr, MEM_TEXT_WINDOW);
	Elf *elf = elf_image__file(image, 0);
	struct mem_segment segment;
	GElf_Ehdr header;

	if (!mem_segment__find(&segment, image, addr) || !segment.is_code ||
	    !gelf_getehdr(elf, &header))
		return MEM_CAUSE_NO_FILE;

	*text = (struct mem_text) {
		.arch		= mem_arch__find(header.e_machine),
		.image		= image,
		.segment	= segment,
		.start		= segment.start,
		.end		= segment.start + segment.size,
	};
	narrow_to_function(text, elf, addr);
	if (text->end - text->start > MAX_FUNCTION) {
		text->start = max(text->start, window ? window - MEM_TEXT_WINDOW : 0);
		text->end = min(text->end, window + 2 * MEM_TEXT_WINDOW);
		text->is_function = false;
	}
	return text->arch ? MEM_ATTRIBUTED : MEM_CAUSE_ARCH;
}
#endif /* HAVE_LIBELF_SUPPORT */
