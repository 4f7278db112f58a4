// SPDX-License-Identifier: GPL-2.0
/*
 * Compilers load the address of a jump table far from the jump, and often leave out the
 * check that would give its length. So every constant in the text is tried as a table,
 * for as long as the entries look like jump targets.
 */
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/unaligned.h>

#include "mem/decode/entries.h"
#include "mem/decode/text.h"

/* Less than this is a number or a member's offset: no program is linked to run there. */
#define MIN_ADDRESS	SZ_64K
#define MAX_ENTRIES	SZ_64K
/* An interpreter's table has NULL for the opcodes that are not in use. */
#define MAX_SPARSE	SZ_1K
/* A table is taken to have ended once it has led into more other functions than this. */
#define MAX_OTHERS	4
/* The instructions that are followed from one exit. */
#define MAX_DETOUR	SZ_1K

/* The address that the instruction at @addr reads at or works out, less its registers, or 0. */
static u64 constant_of(u64 addr, const struct mem_insn *insn)
{
	s64 offset = insn->reads ? insn->operand.offset : insn->sum.offset;
	u8 base = insn->reads ? insn->operand.base : insn->sum.terms[0];

	if (!insn->reads && insn->sum.to == MEM_REG_NONE)
		return 0;
	if (base == MEM_REG_IP)
		return addr + offset;
	return offset >= MIN_ADDRESS ? offset : 0;
}

/* Entries of 4 bytes are distances from the table, and those of 8 are addresses. */
static int read_table(struct mem_text *text, const struct u64_table *constants, u64 table,
		      size_t entry_size)
{
	struct mem_text other = { .end = 0 };
	size_t size, nr_others = 0;
	const u8 *bytes = mem_text__data(text, table, &size);
	bool is_absolute = entry_size == sizeof(u64);
	int err = 0;

	size = min_t(size_t, size, MAX_ENTRIES * entry_size);
	for (size_t at = 0; !err && at + entry_size <= size; at += entry_size) {
		u64 entry = is_absolute ? get_unaligned_le64(bytes + at) :
					  (u64)(s32)get_unaligned_le32(bytes + at);
		u64 target = is_absolute ? entry : table + entry;

		if (at && u64_table__get(constants, table + at))
			break;
		if (!entry && is_absolute && at < MAX_SPARSE * entry_size)
			continue;

		if (mem_text__may_be_start(text, target))
			err = u64_table__add(&text->cases, target, 1);
		else if (!entry || mem_text__has(text, target))
			break;
		else if (mem_text__has(&other, target) ||
			 (nr_others++ < MAX_OTHERS &&
			  mem_text__locate(&other, text->image, target) == MEM_ATTRIBUTED))
			err = u64_table__add(&text->exits, target, 1);
		else
			break;
	}
	return err;
}

int mem_text__find_cases(struct mem_text *text)
{
	struct u64_table constants = { .nr = 0 };
	struct u64_slot *slot;
	struct mem_insn insn;
	int err = 0;

	if (!text->has_indirect_jump)
		return 0;

	for (u64 addr = text->start; !err && addr < text->end; addr++) {
		u64 constant;

		if (!mem_text__may_be_start(text, addr) || !mem_text__decode(text, addr, &insn))
			continue;

		if (insn.is_indirect_jump)
			text->jump_regs |= insn.reads ? MEM_JUMP_BY_MEMORY :
					   insn.regs_read & GENMASK_ULL(MEM_REG_IP - 1, 0);
		constant = constant_of(addr, &insn);
		if (constant)
			err = u64_table__add(&constants, constant, 1);
	}

	u64_table__for_each(&constants, slot) {
		if (mem_text__may_be_start(text, slot->key))
			err = err ?: u64_table__add(&text->cases, slot->key, 1);
		else
			err = err ?: read_table(text, &constants, slot->key, sizeof(u32)) ?:
			      read_table(text, &constants, slot->key, sizeof(u64));
	}
	u64_table__exit(&constants);
	return err;
}

/* Follows each way from @exit through the function that it is in, which may be a tail call. */
static int follow_exit(struct mem_text *text, struct u64_table *seen, u64 exit)
{
	size_t nr = 0, max_seen = seen->nr + MAX_DETOUR;
	u64 ahead[MAX_DETOUR * MEM_MAX_INSN_LENGTH];
	struct mem_text other;
	int err = 0;

	if (mem_text__locate(&other, text->image, exit) == MEM_ATTRIBUTED)
		ahead[nr++] = exit;

	while (!err && nr) {
		u64 addr = ahead[--nr];
		struct mem_insn insn;

		if (mem_text__has(text, addr)) {
			err = mem_text__add_jump(text, addr, MEM_MANY_JUMPS);
			continue;
		}

		if (seen->nr == max_seen || u64_table__get(seen, addr) ||
		    !mem_text__has(&other, addr))
			continue;

		err = u64_table__add(seen, addr, 1);
		if (!other.arch->decode_flow(other.bytes + (addr - other.start), other.end - addr,
					     &insn)) {
			/* As in mem_text__sweep(), the next one may start at any of these. */
			for (int length = 1; length <= MEM_MAX_INSN_LENGTH; length++)
				ahead[nr++] = addr + length;
			continue;
		}

		if (!insn.is_call && (insn.flow == MEM_FLOW_BRANCH || insn.flow == MEM_FLOW_JUMP))
			ahead[nr++] = addr + insn.target;
		if (insn.is_call || insn.flow <= MEM_FLOW_BRANCH)
			ahead[nr++] = addr + insn.length;
	}

	/* What lies behind these was cut off, and another exit may be nearer to it. */
	if (seen->nr == max_seen)
		u64_table__exit(seen);
	return err;
}

int mem_text__find_detours(struct mem_text *text)
{
	struct u64_table seen = { .nr = 0 };
	struct u64_slot *slot;
	int err = 0;

	u64_table__for_each(&text->exits, slot)
		err = err ?: follow_exit(text, &seen, slot->key);
	u64_table__exit(&seen);
	return err;
}
