/* SPDX-License-Identifier: GPL-2.0 */
/* A process that runs generated code, from its fork or exec to the next. */
#ifndef __PERF_MEM_JIT_PROCESS_H
#define __PERF_MEM_JIT_PROCESS_H

#include <stdbool.h>
#include <linux/types.h>

struct jit_dump;
struct jit_runtime;

/**
 * struct jit_process - What is known of its code
 * @dumps: those that it has mapped, the latest first
 * @runtime: as its maps tell, once @nr_unknown is not 0
 * @nr_unknown: its samples in generated code that no dump vouches for
 * @is_over: its ID now means another program
 */
struct jit_process {
	struct jit_dump		 *dumps;
	const struct jit_runtime *runtime;
	u64			  nr_unknown;
	bool			  is_over;
};

#endif /* __PERF_MEM_JIT_PROCESS_H */
