/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the recorded binaries say of a sample's code address: the recipe for a timer
 * sample, or the size of an access. Each file is opened once, and each address is
 * decoded once.
 */
#ifndef __PERF_MEM_CODE_H
#define __PERF_MEM_CODE_H

#include <stdbool.h>
#include <time.h>
#include <linux/types.h>

#include "id-pool.h"
#include "mem-recipe.h"
#include "u64-table.h"

struct dso;
struct mem_region;

/**
 * struct mem_code - The code of a recording. All zeroes is an empty one.
 * @recorded: if not 0, a file without a build ID that changed after this is not used
 * @files: those opened, or looked for
 * @files_by_dso: the same
 * @regions: by region ID, its file and load address
 */
struct mem_code {
	time_t			recorded;
	struct id_pool		files;
	struct u64_table	files_by_dso;
	struct u64_table	regions;
};

void mem_code__exit(struct mem_code *code);

/* For a timer sample at @ip in @region. NULL when out of memory. */
const struct mem_recipe *mem_code__recipe(struct mem_code *code, const struct mem_region *region,
					  u64 ip);

/* The bytes that the instruction at @ip loads or stores: 0 if not known, or -ENOMEM. */
int mem_code__size(struct mem_code *code, const struct mem_region *region, u64 ip, bool store);

/* Of the files that a recipe was wanted from and that are not there, the most wanted. */
struct dso *mem_code__missing(const struct mem_code *code, size_t *nr_missing);

#endif /* __PERF_MEM_CODE_H */
