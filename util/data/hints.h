/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an instruction says of the type of its data. That needs nothing at recording time,
 * only the program's DWARF. data_hints__find() works it out once for each code address.
 */
#ifndef __PERF_DATA_HINTS_H
#define __PERF_DATA_HINTS_H

#include <linux/compiler.h>

#include "data/typing.h"
#include "u64-table.h"

struct data_files;
struct mem_code;
struct mem_site;
struct mem_task;

/**
 * struct data_hint - What one instruction touches
 * @typing: without a type if that is not known
 * @width: in bytes, or 0
 * @via: the user's pointer variable that its address is made from, or NULL
 */
struct data_hint {
	struct data_typing	typing;
	unsigned int		width;
	const char		*via;
};

/**
 * struct data_hints - The hints so far. All zeroes but the first two is an empty one.
 * @files: where to look for DWARF
 * @code: and for the instructions
 * @by_site: they belong to this
 * @by_image: the struct data_pointers of each file
 * @results: by site, the struct data_typing of what a call returns a pointer to
 */
struct data_hints {
	struct data_files	*files;
	struct mem_code		*code;
	struct u64_table	 by_site;
	struct u64_table	 by_image;
	struct u64_table	 results;
};

#ifdef HAVE_LIBDW_SUPPORT
/* To be called before any symbol is loaded. */
void data_hints__prepare(void);
/* NULL if the instruction tells nothing. */
const struct data_hint *data_hints__find(struct data_hints *hints, const struct mem_site *site,
					 const struct mem_task *task);
/* Its @via, which may be known where its type is not. */
const char *data_hints__via(struct data_hints *hints, const struct mem_site *site,
			    const struct mem_task *task);
/* What the caller of an allocator takes the block for, and the owner that it is given to. */
struct data_typing data_hints__result(struct data_hints *hints, const struct mem_site *call);
void data_hints__exit(struct data_hints *hints);
#else
static inline void data_hints__prepare(void)
{
}

static inline const struct data_hint *data_hints__find(struct data_hints *hints __maybe_unused,
						       const struct mem_site *site __maybe_unused,
						       const struct mem_task *task __maybe_unused)
{
	return NULL;
}

static inline const char *data_hints__via(struct data_hints *hints __maybe_unused,
					  const struct mem_site *site __maybe_unused,
					  const struct mem_task *task __maybe_unused)
{
	return NULL;
}

static inline struct data_typing data_hints__result(struct data_hints *hints __maybe_unused,
						    const struct mem_site *call __maybe_unused)
{
	return (struct data_typing) { .type = NULL };
}

static inline void data_hints__exit(struct data_hints *hints __maybe_unused)
{
}
#endif

#endif /* __PERF_DATA_HINTS_H */
