// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <stdlib.h>
#include <linux/kernel.h>

#include "../../arch/x86/include/uapi/asm/perf_regs.h"
#include "debug.h"
#include "mem/decode/ahead.h"
#include "mem/decode/entries.h"
#include "mem/decode/graph.h"
#include "mem/decode/recipe.h"
#include "mem/decode/state.h"
#include "tests.h"

static const u8 code[] = {
	0x48, 0x8b, 0x47, 0x08,		/*  0: mov 8(%rdi),%rax */
	0x48, 0x83, 0xc0, 0x01,		/*  4: add $1,%rax */
	0x48, 0x89, 0x47, 0x08,		/*  8: mov %rax,8(%rdi) */
	0xf0, 0xff, 0x06,		/* 12: lock incl (%rsi) */
	0x48, 0x8b, 0x12,		/* 15: mov (%rdx),%rdx */
	0xeb, 0xec,			/* 18: jmp 0 */
};

static int test__access(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	const struct mem_arch *arch = mem_arch__find(EM_X86_64);
	struct mem_insn insn;

	if (!arch)
		return TEST_SKIP;

	TEST_ASSERT_VAL("Wrong load", arch->decode(code, 4, &insn) && insn.length == 4 &&
			insn.reads && !insn.writes && insn.size == 8 &&
			insn.operand.base == PERF_REG_X86_DI && insn.operand.offset == 8);
	TEST_ASSERT_VAL("Wrong addition", arch->decode(code + 4, 4, &insn) &&
			insn.cause == MEM_CAUSE_NO_ACCESS);
	TEST_ASSERT_VAL("Wrong atomic", arch->decode(code + 12, 3, &insn) &&
			insn.reads && insn.writes && insn.locked && insn.size == 4);
	TEST_ASSERT_VAL("Half an instruction was decoded", !arch->decode(code, 2, &insn));
	return TEST_OK;
}

static struct mem_text text_of_code(void)
{
	return (struct mem_text) {
		mem_arch__find(EM_X86_64), { code, 0, sizeof(code), true }, .end = sizeof(code),
	};
}

static int test__graph(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct mem_text text = text_of_code();
	struct mem_graph *graph;
	struct mem_insn insn;
	u64 addr = 15;

	if (!text.arch)
		return TEST_SKIP;

	graph = mem_graph__new(&text);
	TEST_ASSERT_VAL("Out of memory", graph);
	TEST_ASSERT_VAL("Wrong starts",
			mem_graph__is_start(graph, 12) && !mem_graph__is_start(graph, 13));
	TEST_ASSERT_VAL("Wrong step back",
			mem_graph__falls_into(graph, &addr, &insn) && addr == 12 && insn.locked);
	TEST_ASSERT_VAL("Wrong jump", mem_graph__first_jump(graph, 0)->from == 18);

	mem_graph__delete(graph);
	return TEST_OK;
}

static struct mem_way way_to(const struct mem_graph *graph, u64 addr)
{
	struct mem_regs regs = { .known = BIT_ULL(MEM_REG_NONE), .flags = MEM_ANY_FLAGS };
	struct mem_entries entries = { .has_targets = true };
	struct mem_recipe *recipe = mem_recipe__new(graph, &entries, addr);
	struct mem_way way = { .cause = MEM_NR_CAUSES };

	if (recipe)
		way = *mem_recipe__choose(recipe, &regs);
	mem_recipe__delete(recipe);
	return way;
}

static int test__recipes(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct mem_text text = text_of_code();
	struct mem_graph *graph;
	struct mem_way way;

	if (!text.arch)
		return TEST_SKIP;

	graph = mem_graph__new(&text);
	TEST_ASSERT_VAL("Out of memory", graph);

	way = way_to(graph, 4);
	TEST_ASSERT_VAL("Wrong update", way.cause == MEM_ATTRIBUTED && way.distance == -4 &&
			way.operand.base == PERF_REG_X86_DI && way.operand.offset == 8 &&
			way.updates && !way.writes);
	TEST_ASSERT_VAL("The base is gone", way_to(graph, 18).cause == MEM_CAUSE_OVERWRITTEN);
	TEST_ASSERT_VAL("That follows a jump", way_to(graph, 0).cause == MEM_CAUSE_BRANCH);
	TEST_ASSERT_VAL("No instruction starts there",
			way_to(graph, 5).cause == MEM_CAUSE_UNDECODABLE);

	mem_graph__delete(graph);
	return TEST_OK;
}

static int test__touches(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct mem_regs regs = { .known = ~BIT_ULL(MEM_REG_THREAD) & (BIT_ULL(MEM_NR_REGS) - 1) };
	struct mem_touch touches[MEM_MAX_TOUCHES];
	struct mem_text text = text_of_code();
	struct mem_ahead *ahead;
	int nr;

	if (!text.arch)
		return TEST_SKIP;

	regs.flags = MEM_ANY_FLAGS;
	regs.values[MEM_REG_IP] = 18;
	regs.values[PERF_REG_X86_DI] = 0x10000;
	regs.values[PERF_REG_X86_SI] = 0x20000;
	regs.values[PERF_REG_X86_DX] = 0x30000;
	ahead = mem_ahead__new();
	TEST_ASSERT_VAL("Out of memory", ahead);
	nr = mem_ahead__run(ahead, &text, 0, &regs, touches, 0);
	free(ahead);

	TEST_ASSERT_EQUAL("Not one for each instruction", nr, 4);
	TEST_ASSERT_VAL("Wrong load", touches[0].addr == 0x10008 && !touches[0].writes);
	TEST_ASSERT_VAL("Wrong store", touches[1].ip == 8 && touches[1].writes);
	TEST_ASSERT_VAL("Wrong atomic", touches[2].addr == 0x20000 && touches[2].locked);
	TEST_ASSERT_VAL("Wrong link", touches[3].ip == 15 && touches[3].addr == 0x30000);
	return TEST_OK;
}

static int test__far_jumps(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const u8 values[] = { 0, 1, 0x0e, 0x0f, 0x10, 0x7f, 0x80, 0x8f, 0x90, 0xe8, 0xe9 };
	const struct mem_arch *arch = mem_arch__find(EM_X86_64);
	unsigned int seed = 1;
	u8 bytes[40];

	for (int round = 0; arch && round < 1000; round++) {
		size_t next = sizeof(bytes);
		u64 target;

		for (size_t at = 0; at < sizeof(bytes); at++)
			bytes[at] = values[rand_r(&seed) % ARRAY_SIZE(values)];

		for (size_t at = sizeof(bytes); at--;) {
			bool is_jcc = at && bytes[at - 1] == 0x0f && (bytes[at] & 0xf0) == 0x80;

			if (at + 5 <= sizeof(bytes) && (is_jcc || bytes[at] == 0xe9))
				next = at;
			TEST_ASSERT_VAL("Not the next jump", next ==
					arch->next_far_jump(bytes, sizeof(bytes), at, &target));
		}
	}
	return arch ? TEST_OK : TEST_SKIP;
}

static struct test_case cases[] = {
	TEST_CASE("Accesses of x86-64 instructions", access),
	TEST_CASE("Starts of instructions, and jumps", graph),
	TEST_CASE("Bytes that could be far jumps", far_jumps),
	TEST_CASE("Recipes for timer samples", recipes),
	TEST_CASE("Touches of timer samples", touches),
	{ .name = NULL }
};

struct test_suite suite__mem_decode = {
	.desc		= "Decoding of memory accesses",
	.test_cases	= cases,
};
