/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The page faults that were recorded beside the accesses. They alone show who touched a page
 * first. Give each to c2c_faults__add() while reading, and the model then finds their objects.
 */
#ifndef __PERF_C2C_NUMA_FAULTS_H
#define __PERF_C2C_NUMA_FAULTS_H

#include <stdbool.h>
#include <stddef.h>

#include "data/names.h"

struct c2c_model;
struct perf_sample;

/**
 * struct c2c_fault - A fault that may be the first touch of its page
 * @data: where, by whom and when
 * @site: the code
 * @node: that of its CPU, or MEM_NO_NODE
 * @was_absent: the sample says that no page was there yet
 */
struct c2c_fault {
	struct data_query	 data;
	const struct mem_site	*site;
	int			 node;
	bool			 was_absent;
};

/**
 * struct c2c_faults - Those of a recording. All zeroes is none.
 * @all: in the order of time
 * @nr: how many
 * @alloc: the room in @all
 */
struct c2c_faults {
	struct c2c_fault	*all;
	size_t			 nr;
	size_t			 alloc;
};

/* These two return 0 or -ENOMEM. The second sets the first touch of the model's placements. */
int c2c_faults__add(struct c2c_faults *faults, struct mem_recording *rec,
		    struct perf_sample *sample);
int c2c_faults__attribute(const struct c2c_faults *faults, struct c2c_model *model);
void c2c_faults__exit(struct c2c_faults *faults);

#endif /* __PERF_C2C_NUMA_FAULTS_H */
