/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Code that a program compiled while it ran. Its runtime describes each function in a jitdump,
 * and maps that file so that the recording has its name. When a sample falls into such a function,
 * mem_jit__map() gives the thread a map of it, with a DSO, a symbol, an ELF image and source
 * lines. To every later step it is then a small library.
 */
#ifndef __PERF_MEM_JIT_H
#define __PERF_MEM_JIT_H

#include <stdbool.h>
#include <linux/compiler.h>
#include <linux/types.h>

#include "id-pool.h"
#include "u64-table.h"

struct mem_function;
struct mem_gaps;
struct mem_recording;
struct mem_region;
struct mem_task;
struct perf_sample;
union perf_event;

/**
 * struct mem_jit - The generated code of a recording. All zeroes is an empty one.
 * @in_use: some process has mapped memory for such code, so samples need the two calls below
 * @processes: of struct jit_process
 * @by_pid: the one that now has each ID
 * @images: of struct jit_image, for the functions that have samples
 */
struct mem_jit {
	bool			in_use;
	struct id_pool		processes;
	struct u64_table	by_pid;
	struct id_pool		images;
};

/* These three return 0 or -ENOMEM. The first is called after the machine has seen the event. */
int mem_jit__note_event(struct mem_recording *rec, const union perf_event *event, u64 time);
/* To be called before the sample's task is looked up, as it may change the task's maps. */
int mem_jit__map(struct mem_recording *rec, struct perf_sample *sample);
/* Counts a sample that has passed the filters, if it is in generated code that is not known. */
int mem_jit__count(struct mem_jit *jit, const struct mem_task *task,
		   const struct mem_function *function);

/* Whether code in @region was generated at run time, be it known or not. */
bool mem_region__is_generated(const struct mem_region *region);

/* Adds a gap for each reason why many samples are in generated code that is not known. */
void mem_jit__add_gaps(const struct mem_recording *rec, struct mem_gaps *gaps);

void mem_jit__exit(struct mem_jit *jit);

#endif /* __PERF_MEM_JIT_H */
