/* SPDX-License-Identifier: GPL-2.0 */
/* The files that perf inject --jit makes of a jitdump. They are read like any library. */
#ifndef __PERF_MEM_JIT_INJECTED_H
#define __PERF_MEM_JIT_INJECTED_H

struct machine;
struct perf_record_mmap2;

/* To be called for each map of code, once the machine has it. */
void jit_injected__note_mmap(struct machine *machine, const struct perf_record_mmap2 *event);

#endif /* __PERF_MEM_JIT_INJECTED_H */
