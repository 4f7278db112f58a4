/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_DATA_DWARF_H
#define __PERF_DATA_DWARF_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/compiler.h>
#include <linux/types.h>

struct data_dwarf;
struct Elf;

/* The innermost member or element at some offset in a variable. */
struct data_field {
	char	path[512];	/* as in C: ".inner.count", "[3].drops" */
	u64	start;		/* where it starts in the variable */
	u64	size;		/* 0 in padding */
	u64	stride;		/* if the variable is an array, the size of an element */
	u64	padding;	/* how far into what @path names, if that is in no member */
};

#ifdef HAVE_LIBDW_SUPPORT
/* NULL if @elf has no debug information. */
struct data_dwarf *data_dwarf__new(struct Elf *elf);
void data_dwarf__delete(struct data_dwarf *dwarf);
/* For the variable that starts at @addr. These return NULL or false if there is none. */
const char *data_dwarf__name(struct data_dwarf *dwarf, u64 addr);
bool data_dwarf__field(struct data_dwarf *dwarf, u64 addr, u64 offset, struct data_field *field);
#else
static inline struct data_dwarf *data_dwarf__new(struct Elf *elf __maybe_unused)
{
	return NULL;
}

static inline void data_dwarf__delete(struct data_dwarf *dwarf __maybe_unused)
{
}

static inline const char *data_dwarf__name(struct data_dwarf *dwarf __maybe_unused,
					   u64 addr __maybe_unused)
{
	return NULL;
}

static inline bool data_dwarf__field(struct data_dwarf *dwarf __maybe_unused,
				     u64 addr __maybe_unused, u64 offset __maybe_unused,
				     struct data_field *field __maybe_unused)
{
	return false;
}
#endif

#endif /* __PERF_DATA_DWARF_H */
