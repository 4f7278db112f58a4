/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The machine code around an address of an ELF file: where its instructions start, and
 * which of them are jumped to. mem_text__locate() finds the bytes, which is cheap.
 * mem_text__sweep() then decodes them all, for those who need to go backwards.
 */
#ifndef __PERF_MEM_DECODE_TEXT_H
#define __PERF_MEM_DECODE_TEXT_H

#include <stdbool.h>
#include <linux/bits.h>
#include <linux/compiler.h>
#include <linux/types.h>

#include "mem/decode/insn.h"
#include "u64-table.h"

struct elf_image;

/* For a target that more than one instruction jumps to. */
#define MEM_MANY_JUMPS (~0ULL)
/* Among registers, for an indirect jump that reads its target from memory. */
#define MEM_JUMP_BY_MEMORY BIT_ULL(MEM_REG_NONE)

/**
 * struct mem_text - A function, or a stretch of code if functions are not known
 * @arch: its decoder
 * @bytes: those from @start on. They belong to the image.
 * @start: an address of the file's own, as are all here
 * @end: exclusive
 * @starts: a bit for each byte at which an instruction is known to start
 * @maybe_starts: those, and the bytes at which one could, behind one that cannot be decoded
 * @jumps: by target, 1 + the address of what jumps there, or MEM_MANY_JUMPS
 * @exits: the addresses outside of it that it jumps to
 * @cases: those that its indirect jumps may go to, after mem_text__find_cases()
 * @jump_regs: a bit for each register that one of those jumps takes its target from
 * @has_indirect_jump: for a switch, or for a tail call through a pointer
 * @image: its file
 */
struct mem_text {
	const struct mem_arch	*arch;
	const u8		*bytes;
	u64			 start;
	u64			 end;
	unsigned long		*starts;
	unsigned long		*maybe_starts;
	struct u64_table	 jumps;
	struct u64_table	 exits;
	struct u64_table	 cases;
	u64			 jump_regs;
	bool			 has_indirect_jump;
	const struct elf_image	*image;
};

static inline bool mem_text__has(const struct mem_text *text, u64 addr)
{
	return addr >= text->start && addr < text->end;
}

#ifdef HAVE_LIBELF_SUPPORT

/* Returns MEM_ATTRIBUTED, or why there is no code to decode at @addr. */
enum mem_cause mem_text__locate(struct mem_text *text, const struct elf_image *image, u64 addr);
/* The bytes that the file has at @addr, up to the end of their segment. */
const u8 *mem_text__data(const struct mem_text *text, u64 addr, size_t *size);

#else

static inline enum mem_cause mem_text__locate(struct mem_text *text __maybe_unused,
					      const struct elf_image *image __maybe_unused,
					      u64 addr __maybe_unused)
{
	return MEM_CAUSE_ARCH;
}

static inline const u8 *mem_text__data(const struct mem_text *text __maybe_unused,
				       u64 addr __maybe_unused, size_t *size)
{
	*size = 0;
	return NULL;
}

#endif

/* Returns 0 or -ENOMEM. */
int mem_text__sweep(struct mem_text *text);
void mem_text__exit(struct mem_text *text);

bool mem_text__decode(const struct mem_text *text, u64 addr, struct mem_insn *insn);
/* Notes a way to @target. @source is a value for &mem_text.jumps. Returns 0 or -ENOMEM. */
int mem_text__add_jump(struct mem_text *text, u64 target, u64 source);

/* The rest are for after the sweep. */
bool mem_text__is_start(const struct mem_text *text, u64 addr);
bool mem_text__may_be_start(const struct mem_text *text, u64 addr);
/* As in &mem_text.jumps, but MEM_MANY_JUMPS for a case. 0 if nothing jumps there. */
u64 mem_text__jump_to(const struct mem_text *text, u64 addr);
/* Moves @addr back to the instruction that ends there, if there is one. */
bool mem_text__previous(const struct mem_text *text, u64 *addr, struct mem_insn *insn);

#endif /* __PERF_MEM_DECODE_TEXT_H */
