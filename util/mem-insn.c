// SPDX-License-Identifier: GPL-2.0
#include "mem-insn.h"

static const struct mem_arch * const archs[] = {
#ifdef HAVE_LIBZYDIS_SUPPORT
	&mem_arch_x86_64,
#endif
	NULL
};

const struct mem_arch *mem_arch__find(u16 e_machine)
{
	const struct mem_arch * const *arch = archs;

	while (*arch && (*arch)->e_machine != e_machine)
		arch++;
	return *arch;
}
