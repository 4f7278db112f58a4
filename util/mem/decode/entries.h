/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ways into a text that its own direct jumps do not show. Call these after
 * mem_text__sweep(). They know the code that compilers make by default, and can find
 * an address too many. They return 0 or -ENOMEM.
 */
#ifndef __PERF_MEM_DECODE_ENTRIES_H
#define __PERF_MEM_DECODE_ENTRIES_H

struct mem_text;

/* The targets of a switch or a computed goto. Those outside the text become exits. */
int mem_text__find_cases(struct mem_text *text);
/* Sets MEM_MANY_JUMPS where the code at an exit comes back, as a .cold part does. */
int mem_text__find_detours(struct mem_text *text);

#endif /* __PERF_MEM_DECODE_ENTRIES_H */
