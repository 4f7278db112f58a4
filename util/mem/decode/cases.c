// SPDX-License-Identifier: GPL-2.0
/*
 * Compilers load the address of a jump table far from the jump, and often leave out the
 * check that would give its length. So every constant in the text is tried as a table,
 * for as long as the entries look like jump targets.
 */
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/unaligned.h>

#include "mem/decode/cases.h"
#include "mem/decode/graph.h"

/* Less than this is a number or a member's offset: no program is linked to run there. */
#define MIN_ADDRESS	SZ_64K
#define MAX_ENTRIES	SZ_64K
/* An interpreter's table has NULL for the opcodes that are not in use. */
#define MAX_SPARSE	SZ_1K
/* A table is taken to have ended once it has led into more other functions than this. */
#define MAX_OTHERS	4

/* The address that the instruction at @addr reads at or works out, less its registers, or 0. */
static u64 constant_of(u64 addr, const struct mem_insn *insn)
{
	s64 offset = insn->reads ? insn->operand.offset : insn->effect.constant;
	u8 base = insn->reads ? insn->operand.base : insn->effect.a;

	if (!insn->reads && insn->effect.op != MEM_OP_ADD)
		return 0;
	if (base == MEM_REG_IP)
		return addr + offset;
	return offset >= MIN_ADDRESS ? offset : 0;
}

/* Entries of 4 bytes are distances from the table, and those of 8 are addresses. */
static int read_table(struct mem_graph *graph, const struct u64_table *constants, u64 table,
		      size_t entry_size)
{
	const struct elf_image *image = graph->text.image;
	bool is_absolute = entry_size == sizeof(u64);
	struct mem_text other = { .end = 0 };
	struct mem_segment segment;
	size_t size, nr_others = 0;
	const u8 *bytes;
	int err = 0;

	if (!mem_segment__find(&segment, image, table))
		return 0;

	bytes = segment.bytes + (table - segment.start);
	size = min_t(u64, segment.start + segment.size - table, MAX_ENTRIES * entry_size);
	for (size_t at = 0; !err && at + entry_size <= size; at += entry_size) {
		u64 entry = is_absolute ? get_unaligned_le64(bytes + at) :
					  (u64)(s32)get_unaligned_le32(bytes + at);
		u64 target = is_absolute ? entry : table + entry;

		if (at && u64_table__get(constants, table + at))
			break;
		if (!entry && is_absolute && at < MAX_SPARSE * entry_size)
			continue;

		/* Some cases can be in the function's .cold part. */
		if (mem_graph__may_be_start(graph, target))
			err = u64_table__add(&graph->cases, target, 1);
		else if (!entry || mem_text__has(&graph->text, target) ||
			 (!mem_text__has(&other, target) &&
			  (nr_others++ == MAX_OTHERS || mem_text__locate(&other, image, target))))
			break;
	}
	return err;
}

int mem_graph__find_cases(struct mem_graph *graph)
{
	const struct mem_text *text = &graph->text;
	struct u64_table constants = { .nr = 0 };
	struct u64_slot *slot;
	struct mem_insn insn;
	int err = 0;

	for (u64 addr = text->start; !err && addr < text->end; addr++) {
		u64 constant;

		if (!mem_graph__may_be_start(graph, addr) || !mem_text__decode(text, addr, &insn))
			continue;

		graph->jumps_by_memory |= insn.is_indirect_jump && insn.reads;
		constant = constant_of(addr, &insn);
		if (constant)
			err = u64_table__add(&constants, constant, 1);
	}

	u64_table__for_each(&constants, slot) {
		bool is_label = mem_graph__may_be_start(graph, slot->key);

		graph->takes_label |= is_label && slot->key != text->start;
		if (is_label)
			err = err ?: u64_table__add(&graph->cases, slot->key, 1);
		else
			err = err ?: read_table(graph, &constants, slot->key, sizeof(u32)) ?:
			      read_table(graph, &constants, slot->key, sizeof(u64));
	}
	u64_table__exit(&constants);
	return err;
}
