// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <linux/kernel.h>

#include "../../arch/x86/include/uapi/asm/perf_regs.h"
#include "debug.h"
#include "mem/decode/insn.h"
#include "mem/decode/recipe.h"
#include "mem/decode/text.h"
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

static int test__sweep(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct mem_text text = { mem_arch__find(EM_X86_64), code, .end = sizeof(code) };
	struct mem_insn insn;
	u64 addr = 15;

	if (!text.arch)
		return TEST_SKIP;
	TEST_ASSERT_VAL("Out of memory", !mem_text__sweep(&text));

	TEST_ASSERT_VAL("Wrong starts",
			mem_text__is_start(&text, 12) && !mem_text__is_start(&text, 13));
	TEST_ASSERT_VAL("Wrong step back",
			mem_text__previous(&text, &addr, &insn) && addr == 12 && insn.locked);
	TEST_ASSERT_VAL("Wrong jump", u64_table__get(&text.jumps, 0) == 1 + 18);

	mem_text__exit(&text);
	return TEST_OK;
}

static int test__recipes(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct mem_text text = { mem_arch__find(EM_X86_64), code, .end = sizeof(code) };
	struct mem_recipe recipe;

	if (!text.arch)
		return TEST_SKIP;
	TEST_ASSERT_VAL("Out of memory", !mem_text__sweep(&text));

	mem_recipe__init(&recipe, &text, 4);
	TEST_ASSERT_VAL("Wrong update", recipe.cause == MEM_ATTRIBUTED && recipe.distance == -4 &&
			recipe.operand.base == PERF_REG_X86_DI && recipe.operand.offset == 8 &&
			recipe.updates && !recipe.writes);
	mem_recipe__init(&recipe, &text, 18);
	TEST_ASSERT_VAL("The base is gone", recipe.cause == MEM_CAUSE_OVERWRITTEN);
	mem_recipe__init(&recipe, &text, 0);
	TEST_ASSERT_VAL("That follows a jump", recipe.cause == MEM_CAUSE_BRANCH);
	mem_recipe__init(&recipe, &text, 5);
	TEST_ASSERT_VAL("No instruction starts there", recipe.cause == MEM_CAUSE_UNDECODABLE);

	mem_text__exit(&text);
	return TEST_OK;
}

static struct test_case cases[] = {
	TEST_CASE("Accesses of x86-64 instructions", access),
	TEST_CASE("Starts of instructions, and jumps", sweep),
	TEST_CASE("Recipes for timer samples", recipes),
	{ .name = NULL }
};

struct test_suite suite__mem_decode = {
	.desc		= "Decoding of memory accesses",
	.test_cases	= cases,
};
