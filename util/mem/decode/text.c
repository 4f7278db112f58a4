// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitmap.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/zalloc.h>

#include "elf-image.h"
#include "mem/decode/text.h"

#ifdef HAVE_LIBELF_SUPPORT
#include <gelf.h>

/*
 * Go and static programs have no table of functions. There a sweep starts at least
 * this far ahead, and is in step with the instructions after a few of them.
 */
#define WINDOW SZ_16K
/* More than this is seldom one function, but code that the table leaves out. */
#define MAX_FUNCTION SZ_256K

/* .eh_frame_hdr, with the encodings that all linkers choose. Stripped files keep it. */
static const u8 table_format[] = { 1, 0x1b, 0x03, 0x3b };

#define TABLE_COUNT	8
#define TABLE_ENTRIES	12
#define ENTRY_SIZE	8

static s32 word_at(const u8 *bytes)
{
	u32 word;

	memcpy(&word, bytes, sizeof(word));
	return le32_to_cpu(word);
}

/* The bytes of the first segment of @type that has @flags, and for PT_LOAD also @addr. */
static const u8 *find_segment(Elf *elf, u32 type, u32 flags, u64 addr, GElf_Phdr *segment)
{
	size_t size;
	const char *file = elf_rawfile(elf, &size);

	for (int i = 0; file && gelf_getphdr(elf, i, segment); i++) {
		if (segment->p_type != type || (segment->p_flags & flags) != flags ||
		    (type == PT_LOAD && addr - segment->p_vaddr >= segment->p_filesz))
			continue;

		/* A debug file has lost the bytes. */
		if (segment->p_offset <= size && segment->p_filesz <= size - segment->p_offset &&
		    (segment->p_filesz == segment->p_memsz || !(flags & PF_X)) &&
		    segment->p_vaddr + segment->p_filesz + 2 * WINDOW > segment->p_vaddr)
			return (const u8 *)file + segment->p_offset;
	}
	return NULL;
}

static void narrow_to_function(struct mem_text *text, Elf *elf, u64 addr)
{
	GElf_Phdr segment;
	const u8 *table = find_segment(elf, PT_GNU_EH_FRAME, 0, 0, &segment);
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
			low = middle + 1;
		} else {
			text->end = min(text->end, start);
			high = middle;
		}
	}
}

enum mem_cause mem_text__locate(struct mem_text *text, const struct elf_image *image, u64 addr)
{
	u64 window = round_down(addr, WINDOW);
	Elf *elf = elf_image__file(image, 0);
	GElf_Phdr segment;
	GElf_Ehdr header;
	const u8 *bytes = find_segment(elf, PT_LOAD, PF_X, addr, &segment);

	if (!bytes || !gelf_getehdr(elf, &header))
		return MEM_CAUSE_NO_FILE;

	*text = (struct mem_text) {
		.arch	= mem_arch__find(header.e_machine),
		.image	= image,
		.start	= segment.p_vaddr,
		.end	= segment.p_vaddr + segment.p_filesz,
	};
	narrow_to_function(text, elf, addr);
	if (text->end - text->start > MAX_FUNCTION) {
		text->start = max(text->start, window ? window - WINDOW : 0);
		text->end = min(text->end, window + 2 * WINDOW);
	}
	text->bytes = bytes + (text->start - segment.p_vaddr);
	return text->arch ? MEM_ATTRIBUTED : MEM_CAUSE_ARCH;
}

const u8 *mem_text__data(const struct mem_text *text, u64 addr, size_t *size)
{
	GElf_Phdr segment;
	const u8 *bytes = find_segment(elf_image__file(text->image, 0), PT_LOAD, 0, addr, &segment);

	*size = bytes ? segment.p_vaddr + segment.p_filesz - addr : 0;
	return bytes ? bytes + (addr - segment.p_vaddr) : NULL;
}
#endif /* HAVE_LIBELF_SUPPORT */

int mem_text__add_jump(struct mem_text *text, u64 target, u64 source)
{
	u64 known = u64_table__get(&text->jumps, target);

	if (known == MEM_MANY_JUMPS)
		return 0;

	return u64_table__add(&text->jumps, target, known ? MEM_MANY_JUMPS - known : source);
}

static int add_jump(struct mem_text *text, u64 from, const struct mem_insn *insn)
{
	u64 target = from + insn->target;

	/* A jump that may not be one still makes its target a join, but is no way to follow. */
	if (mem_text__has(text, target))
		return mem_text__add_jump(text, target, mem_text__is_start(text, from) ?
							from + 1 : MEM_MANY_JUMPS);
	return insn->is_call ? 0 : u64_table__add(&text->exits, target, 1);
}

/*
 * An instruction that the decoder does not know may have any length, and its later bytes often
 * look like another instruction. So the sweep goes on from every byte at which it could end. Such
 * readings soon fall into step, and only where all of them have met is a start known again.
 */
int mem_text__sweep(struct mem_text *text)
{
	u64 size = text->end - text->start;
	/* Bit n is set if some reading has its next instruction n bytes on. */
	u32 readings = 1;
	bool was_known = true;
	int err = 0;

	text->starts = bitmap_zalloc(size);
	text->maybe_starts = bitmap_zalloc(size);
	if (!text->starts || !text->maybe_starts)
		return -ENOMEM;

	for (u64 at = 0; !err && at < size; at++, readings >>= 1) {
		bool is_known = readings == 1;
		struct mem_insn insn;

		if (!(readings & 1))
			continue;

		__set_bit(at, text->maybe_starts);
		if (!text->arch->decode_flow(text->bytes + at, size - at, &insn)) {
			readings |= GENMASK(MEM_MAX_INSN_LENGTH, 1);
			was_known = false;
			continue;
		}

		if (is_known)
			__set_bit(at, text->starts);
		/* Nothing can be said of how execution gets to where the readings meet. */
		if (is_known && !was_known)
			err = mem_text__add_jump(text, text->start + at, MEM_MANY_JUMPS);
		if (insn.flow == MEM_FLOW_BRANCH || insn.flow == MEM_FLOW_JUMP)
			err = err ?: add_jump(text, text->start + at, &insn);
		text->has_indirect_jump |= insn.is_indirect_jump;
		readings |= BIT(insn.length);
		was_known = is_known;
	}
	return err;
}

void mem_text__exit(struct mem_text *text)
{
	zfree(&text->starts);
	zfree(&text->maybe_starts);
	u64_table__exit(&text->jumps);
	u64_table__exit(&text->exits);
	u64_table__exit(&text->cases);
}

bool mem_text__decode(const struct mem_text *text, u64 addr, struct mem_insn *insn)
{
	return mem_text__has(text, addr) &&
	       text->arch->decode(text->bytes + (addr - text->start), text->end - addr, insn);
}

bool mem_text__is_start(const struct mem_text *text, u64 addr)
{
	return mem_text__has(text, addr) && test_bit(addr - text->start, text->starts);
}

bool mem_text__may_be_start(const struct mem_text *text, u64 addr)
{
	return mem_text__has(text, addr) && test_bit(addr - text->start, text->maybe_starts);
}

u64 mem_text__jump_to(const struct mem_text *text, u64 addr)
{
	if (u64_table__get(&text->cases, addr))
		return MEM_MANY_JUMPS;
	return u64_table__get(&text->jumps, addr);
}

bool mem_text__previous(const struct mem_text *text, u64 *addr, struct mem_insn *insn)
{
	u64 start = *addr;

	do {
		if (start-- == text->start)
			return false;
	} while (!mem_text__is_start(text, start));

	if (!mem_text__decode(text, start, insn) || start + insn->length != *addr)
		return false;

	*addr = start;
	return true;
}
