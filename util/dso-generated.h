/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A DSO for a function that a program compiled while it ran. No file has such code, so its ELF
 * image and its source lines are in memory. Addresses are offsets in that image.
 */
#ifndef __PERF_DSO_GENERATED_H
#define __PERF_DSO_GENERATED_H

#include <stddef.h>
#include <linux/types.h>

#include "dso.h"

/**
 * struct generated_line - The source of the code from one address up to the next line's
 * @addr: where that code starts
 * @path: of the source file, or NULL if the code has no known source
 * @number: of the line in that file
 */
struct generated_line {
	u64		 addr;
	const char	*path;
	int		 number;
};

/**
 * struct dso_generated - What stands in for the file. It belongs to whoever made the DSO.
 * @elf: the image, which has one segment and no sections
 * @elf_size: its length in bytes
 * @lines: in the order of their addresses
 * @nr_lines: how many there are
 */
struct dso_generated {
	char			*elf;
	size_t			 elf_size;
	struct generated_line	*lines;
	size_t			 nr_lines;
};

static inline void dso__set_generated(struct dso *dso, struct dso_generated *generated)
{
	dso__set_binary_type(dso, DSO_BINARY_TYPE__JAVA_JIT);
	RC_CHK_ACCESS(dso)->priv = generated;
}

/* NULL for any other DSO. */
static inline struct dso_generated *dso__generated(const struct dso *dso)
{
	return dso__binary_type(dso) == DSO_BINARY_TYPE__JAVA_JIT ? RC_CHK_ACCESS(dso)->priv : NULL;
}

/* NULL if the source of @addr is not known, or if @dso is not generated code. */
static inline const struct generated_line *dso__generated_line(const struct dso *dso, u64 addr)
{
	const struct dso_generated *generated = dso__generated(dso);
	size_t low = 0, high = generated ? generated->nr_lines : 0;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (generated->lines[middle].addr <= addr)
			low = middle + 1;
		else
			high = middle;
	}
	return low && generated->lines[low - 1].path ? &generated->lines[low - 1] : NULL;
}

#endif /* __PERF_DSO_GENERATED_H */
