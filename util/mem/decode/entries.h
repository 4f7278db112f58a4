/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ways into a text that its own direct jumps do not show. Call these after
 * mem_text__sweep(). Each marks the addresses that it finds with MEM_MANY_JUMPS, and
 * would rather mark one too many. They return 0 or -ENOMEM.
 */
#ifndef __PERF_MEM_DECODE_ENTRIES_H
#define __PERF_MEM_DECODE_ENTRIES_H

struct mem_text;

/* The targets of a switch or a computed goto. Those that are elsewhere become exits. */
int mem_text__find_cases(struct mem_text *text);
/* Where code that an exit leads to comes back, as a function's .cold part does. */
int mem_text__find_detours(struct mem_text *text);

#endif /* __PERF_MEM_DECODE_ENTRIES_H */
