/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The debug information of an ELF file: its variables, which go by their address in the
 * file, and their types. Units are read only as far as needed. The files in dwarf/ do the work.
 */
#ifndef __PERF_DATA_DWARF_H
#define __PERF_DATA_DWARF_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/compiler.h>
#include <linux/types.h>

#include "debug.h"

struct data_dwarf;
struct data_member;
struct data_type;
struct elf_image;

/**
 * struct data_variable - What DWARF says of a symbol
 * @name: as in the source, without its scopes
 * @type: may be NULL
 * @dwarf: that describes it
 * @entry: where in that
 */
struct data_variable {
	const char		*name;
	const struct data_type	*type;
	struct data_dwarf	*dwarf;
	void			*entry;
};

#ifdef HAVE_LIBDW_SUPPORT
/* NULL if no file of @image has debug information. @image must outlive it. */
struct data_dwarf *data_dwarf__new(struct elf_image *image, bool is_system);
void data_dwarf__delete(struct data_dwarf *dwarf);
/* The name of a file with split DWARF that was looked for in vain, or NULL. */
const char *data_dwarf__missing(const struct data_dwarf *dwarf);

/* The variable that is defined at @addr. @dwarf may be NULL. */
bool data_dwarf__variable(struct data_dwarf *dwarf, u64 addr, struct data_variable *variable);
/* Likewise, one that is only declared. */
bool data_dwarf__declared(struct data_dwarf *dwarf, const char *symbol,
			  struct data_variable *variable);

/* For a table of members, and to be freed: "char name[16]". It need not compile. */
char *data_member__declaration(const struct data_type *type, const struct data_member *member);
#else
static inline struct data_dwarf *data_dwarf__new(struct elf_image *image __maybe_unused,
						 bool is_system __maybe_unused)
{
	pr_warning_once("This perf was built without libdw, so it names no fields.\n");
	return NULL;
}

static inline void data_dwarf__delete(struct data_dwarf *dwarf __maybe_unused)
{
}

static inline const char *data_dwarf__missing(const struct data_dwarf *dwarf __maybe_unused)
{
	return NULL;
}

static inline bool data_dwarf__variable(struct data_dwarf *dwarf __maybe_unused,
					u64 addr __maybe_unused,
					struct data_variable *variable __maybe_unused)
{
	return false;
}

static inline bool data_dwarf__declared(struct data_dwarf *dwarf __maybe_unused,
					const char *symbol __maybe_unused,
					struct data_variable *variable __maybe_unused)
{
	return false;
}

static inline char *data_member__declaration(const struct data_type *type __maybe_unused,
					     const struct data_member *member __maybe_unused)
{
	return NULL;
}
#endif

#endif /* __PERF_DATA_DWARF_H */
