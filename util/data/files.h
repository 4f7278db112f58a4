/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The programs and libraries that names are asked of. Each is opened once, and those that
 * could not be are remembered, so that data_files__add_gaps() can say so once.
 */
#ifndef __PERF_DATA_FILES_H
#define __PERF_DATA_FILES_H

#include <linux/types.h>

#include "id-pool.h"
#include "u64-table.h"

struct data_image;
struct map;
struct mem_gaps;
struct mem_site;

/**
 * struct data_files - The files so far. All zeroes is an empty one.
 * @all: in the order in which they were asked for
 * @by_dso: the same
 */
struct data_files {
	struct id_pool		all;
	struct u64_table	by_dso;
};

/**
 * struct data_code - An instruction in its file
 * @image: NULL if that is not at hand
 * @addr: an address of the file's own
 */
struct data_code {
	struct data_image	*image;
	u64			 addr;
};

/* NULL if there is no file with the build ID that the recording has for @map. */
struct data_image *data_files__image(struct data_files *files, struct map *map);
struct data_code data_files__code(struct data_files *files, const struct mem_site *site);
/* Adds what is missing of the files that were asked for, and how to supply it. */
void data_files__add_gaps(const struct data_files *files, struct mem_gaps *gaps);
/* Prints that on stderr. */
void data_files__warn(const struct data_files *files);
void data_files__exit(struct data_files *files);

#endif /* __PERF_DATA_FILES_H */
