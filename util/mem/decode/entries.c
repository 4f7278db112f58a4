// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "elf-image.h"
#include "mem/decode/entries.h"
#include "mem/decode/graph.h"

/* Decoding that starts at any byte is in step with the instructions within so many. */
#define RUN_UP 64

enum { PREPARED = 1, HEEDS_POINTERS = 2 };

/* The lowest and the highest address of code in the file, the second exclusive. */
static void find_code(const struct elf_image *image, u64 *low, u64 *high)
{
	struct mem_segment segment;

	*low = ~0ULL;
	*high = 0;
	for (int i = 0; mem_segment__next(&segment, image, &i);) {
		if (segment.is_code) {
			*low = min(*low, segment.start);
			*high = max(*high, segment.start + segment.size);
		}
	}
}

/* To decode a large program would take seconds, so this takes all bytes that could be a jump. */
static int find_far_jumps(struct mem_entries *entries, const struct mem_text *some)
{
	struct mem_segment code;
	u64 low, high, target;
	int err = 0;

	find_code(some->image, &low, &high);
	for (int i = 0; mem_segment__next(&code, some->image, &i);) {
		struct mem_text text = { .end = 0 };
		u64 text_until = 0;

		for (size_t at = 0; code.is_code && !err; at++) {
			u64 addr;

			at = some->arch->next_far_jump(code.bytes, code.size, at, &target);
			if (at >= code.size)
				break;

			addr = code.start + at;
			target += code.start;
			if (target < low || target >= high)
				continue;

			if (addr >= text_until && !mem_text__locate(&text, some->image, addr))
				text_until = min(text.end, round_up(addr + 1, MEM_TEXT_WINDOW));
			if (!mem_text__has(&text, target))
				err = u64_table__add(&entries->targets, target, 1);
		}
	}
	elf_image__release_pages(some->image);
	entries->has_targets = !err;
	return err;
}

/* A table of labels has them whole, or else its relocations have. */
static int find_pointers(struct mem_entries *entries, const struct elf_image *image)
{
	struct mem_segment segment;
	u64 low, high;
	int err = 0;

	find_code(image, &low, &high);
	for (int i = 0; mem_segment__next(&segment, image, &i);) {
		for (u64 at = -segment.start % sizeof(u64);
		     !err && at + sizeof(u64) <= segment.size; at += sizeof(u64)) {
			u64 word = get_unaligned_le64(segment.bytes + at);

			if (word >= low && word < high)
				err = u64_table__add(&entries->pointers, word, 1);
		}
	}
	elf_image__release_pages(image);
	entries->has_pointers = !err;
	return err;
}

/* Code that is written by hand has short jumps to its neighbours. */
static int find_near_jumps(struct mem_entries *entries, const struct mem_text *text, u64 start,
			   u64 end)
{
	struct mem_insn insn;
	int err = 0;

	for (u64 addr = start; !err && addr < end; addr += insn.length) {
		if (!mem_text__decode_flow(text, addr, &insn))
			insn.length = 1;
		else if ((insn.flow == MEM_FLOW_BRANCH || insn.flow == MEM_FLOW_JUMP) &&
			 mem_text__has(text, addr + insn.target))
			err = u64_table__add(&entries->targets, addr + insn.target, 1);
	}
	return err;
}

/* A .cold part is known by its jump back into the middle of its function. */
static bool is_part_of_another(const struct mem_graph *graph)
{
	const struct mem_text *text = &graph->text;
	const u8 *bytes = text->segment.bytes + (text->start - text->segment.start);
	size_t size = text->end - text->start;
	struct mem_text other;
	u64 target;

	for (size_t at = 0; text->is_function; at++) {
		at = text->arch->next_far_jump(bytes, size, at, &target);
		if (at >= size)
			break;
		if (target >= size &&
		    !mem_text__locate(&other, text->image, text->start + target) &&
		    other.start != text->start + target)
			return true;
	}
	return false;
}

int mem_entries__prepare(struct mem_entries *entries, const struct mem_graph *graph)
{
	const struct mem_text *text = &graph->text;
	u64 reach = text->arch->near_reach;
	bool heeds;
	int err;

	if (u64_table__get(&entries->texts, ptr_key(graph)))
		return 0;

	/* Any number in the data can look like a pointer, so those count only where used. */
	heeds = graph->jumps_by_memory || is_part_of_another(graph);
	err = entries->has_targets ? 0 : find_far_jumps(entries, text);
	if (!err && heeds && !entries->has_pointers)
		err = find_pointers(entries, text->image);

	return err ?:
	       find_near_jumps(entries, text,
			       text->start - min(reach + RUN_UP, text->start - text->segment.start),
			       text->start) ?:
	       find_near_jumps(entries, text, text->end, text->end + reach) ?:
	       u64_table__add(&entries->texts, ptr_key(graph), PREPARED | heeds * HEEDS_POINTERS);
}

bool mem_entries__has(const struct mem_entries *entries, const struct mem_graph *graph, u64 addr)
{
	/* From one label a function can work out any other, and put that into memory. */
	if (graph->jumps_by_memory &&
	    (u64_table__get(&graph->cases, addr) ||
	     (graph->takes_label && graph->text.is_function)))
		return true;

	return u64_table__get(&entries->targets, addr) ||
	       (u64_table__get(&entries->pointers, addr) &&
		(u64_table__get(&entries->texts, ptr_key(graph)) & HEEDS_POINTERS));
}

void mem_entries__exit(struct mem_entries *entries)
{
	u64_table__exit(&entries->targets);
	u64_table__exit(&entries->pointers);
	u64_table__exit(&entries->texts);
	*entries = (struct mem_entries) { .has_targets = false };
}
