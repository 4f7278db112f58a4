/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the thread-local data of each thread is. The kernel does not sample the thread pointer,
 * the base of %fs. But code copies it into a register to take a variable's address, and glibc
 * puts it at a fixed distance from the top of each stack that it maps for a thread.
 */
#ifndef __PERF_MEM_DECODE_TLS_H
#define __PERF_MEM_DECODE_TLS_H

#include <linux/types.h>

#include "u64-table.h"

struct mem_code;
struct mem_stack;
struct mem_task;
union perf_event;

/**
 * struct mem_tls - The thread pointers so far. All zeroes is an empty one.
 * @by_tid: those, or a number below any address if there is none
 * @by_image: what each file says of their place
 */
struct mem_tls {
	struct u64_table by_tid;
	struct u64_table by_image;
};

/* 0 if it is not known. */
u64 mem_tls__get(const struct mem_tls *tls, const struct mem_task *task);

/* These return 0 or -ENOMEM. @stack is the one that the task runs on, or NULL. */
int mem_tls__set(struct mem_tls *tls, const struct mem_task *task, u64 pointer);
int mem_tls__find(struct mem_tls *tls, struct mem_code *code, const struct mem_task *task,
		  const struct mem_stack *stack);
int mem_tls__note_event(struct mem_tls *tls, const union perf_event *event);

void mem_tls__exit(struct mem_tls *tls);

#endif /* __PERF_MEM_DECODE_TLS_H */
