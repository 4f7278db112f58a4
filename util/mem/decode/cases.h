/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The targets of a switch or a computed goto, for mem_graph__new(). This knows the tables that
 * compilers make by default, and can find an address too many.
 */
#ifndef __PERF_MEM_DECODE_CASES_H
#define __PERF_MEM_DECODE_CASES_H

struct mem_graph;

/* Sets the last three members of a graph that has been swept. Returns 0 or -ENOMEM. */
int mem_graph__find_cases(struct mem_graph *graph);

#endif /* __PERF_MEM_DECODE_CASES_H */
