/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gets the library of preload/, which perf has in itself, into the workload and no other child:
 *
 *	if (!heap_library__obstacle(command) && !heap_library__preload(&library, id)) {
 *		... fork the workload ...
 *		heap_library__restore(&library);
 *	}
 */
#ifndef __PERF_BUILTIN_MEM_HEAP_LIBRARY_H
#define __PERF_BUILTIN_MEM_HEAP_LIBRARY_H

#define HEAP_NR_VARIABLES 5

/**
 * struct heap_library - How perf's environment was changed. All zeroes is not at all.
 * @old: the former values, or NULL for those that were not set
 * @nr: how many were changed
 */
struct heap_library {
	char	*old[HEAP_NR_VARIABLES];
	int	 nr;
};

/* The file, which is empty on other architectures. */
extern const char heap_library[], heap_library_end[];

/* Why @command would not load the library, or NULL. */
const char *heap_library__obstacle(const char *command);
/* @id is the segment that it is to report to. Returns 0 or a negative errno. */
int heap_library__preload(struct heap_library *library, int id);
void heap_library__restore(struct heap_library *library);

#endif /* __PERF_BUILTIN_MEM_HEAP_LIBRARY_H */
