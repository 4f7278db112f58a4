// SPDX-License-Identifier: GPL-2.0
/* Finds the file and the load address of this very program. */
#include <unistd.h>

#include "debug.h"
#include "elf-image.h"
#include "env.h"
#include "machine.h"
#include "map.h"
#include "maps.h"
#include "tests.h"
#include "thread.h"

static char in_bss[1 << 16];

static int check_image(struct elf_image *image, struct map *code)
{
	u64 bias = 0;

	TEST_ASSERT_VAL("No load address", image && elf_image__bias(image, code, &bias));
	TEST_ASSERT_VAL("The code is outside",
			elf_image__contains(image, (uintptr_t)check_image - bias));
	TEST_ASSERT_VAL("The .bss is outside",
			elf_image__contains(image, (uintptr_t)&in_bss[sizeof(in_bss) - 1] - bias));
	TEST_ASSERT_VAL("The stack is inside",
			!elf_image__contains(image, (uintptr_t)&bias - bias));
	return TEST_OK;
}

static int test__elf_image(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct elf_image *image;
	struct machine *machine;
	struct thread *thread;
	struct perf_env env;
	struct map *code;
	int ret;

#ifndef HAVE_LIBELF_SUPPORT
	return TEST_SKIP;
#endif
	perf_env__init(&env);
	machine = machine__new_live(&env, /*kernel_maps=*/false, getpid());
	TEST_ASSERT_VAL("No machine", machine);
	thread = machine__find_thread(machine, getpid(), getpid());
	code = thread ? maps__find(thread__maps(thread), (uintptr_t)check_image) : NULL;
	image = code ? elf_image__new(code) : NULL;

	ret = check_image(image, code);

	elf_image__delete(image);
	map__put(code);
	thread__put(thread);
	machine__delete(machine);
	perf_env__exit(&env);
	return ret;
}

DEFINE_SUITE("ELF image of a mapped program", elf_image);
