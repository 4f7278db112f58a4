// SPDX-License-Identifier: GPL-2.0
#include "mem/decode/insn.h"

const struct mem_cause_name mem_cause_names[MEM_NR_CAUSES] = {
	[MEM_ATTRIBUTED]	 = { "attributed",	"with an address" },
	[MEM_CAUSE_NO_ACCESS]	 = { "no_access",	"not at a memory access" },
	[MEM_CAUSE_BRANCH]	 = { "branch",		"after a branch" },
	[MEM_CAUSE_ATOMIC_OR_JUMP] = { "atomic_or_jump", "after an atomic or a jump" },
	[MEM_CAUSE_OVERWRITTEN]	 = { "overwritten",	"address register overwritten" },
	[MEM_CAUSE_THREAD_LOCAL] = { "thread_local",	"thread-local data" },
	[MEM_CAUSE_OPERAND]	 = { "operand",		"gather or unusual operand" },
	[MEM_CAUSE_NO_FILE]	 = { "no_binary",	"binary missing or changed" },
	[MEM_CAUSE_GENERATED]	 = { "generated_code",	"code in no file" },
	[MEM_CAUSE_UNDECODABLE]	 = { "undecodable",	"instruction not decoded" },
	[MEM_CAUSE_ARCH]	 = { "no_decoder",	"no decoder for the code" },
	[MEM_CAUSE_NO_REGS]	 = { "no_registers",	"registers not recorded" },
	[MEM_CAUSE_KERNEL]	 = { "kernel",		"in the kernel" },
};

static const struct mem_arch * const archs[] = {
#ifdef HAVE_LIBZYDIS_SUPPORT
	&mem_arch_x86_64,
#endif
	NULL
};

const char *mem_arch__lacks(void)
{
#ifndef HAVE_LIBELF_SUPPORT
	return "libelf";
#else
	return archs[0] ? NULL : "libZydis";
#endif
}

const struct mem_arch *mem_arch__find(u16 e_machine)
{
	const struct mem_arch * const *arch = archs;

	while (*arch && (*arch)->e_machine != e_machine)
		arch++;
	return *arch;
}
