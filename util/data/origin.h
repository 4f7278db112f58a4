/* SPDX-License-Identifier: GPL-2.0 */
/* Where the source declares a type, a member or a variable, and how that was compiled. */
#ifndef __PERF_DATA_ORIGIN_H
#define __PERF_DATA_ORIGIN_H

#include <linux/compiler.h>

#include "data/dwarf.h"
#include "data/text.h"
#include "data/type.h"

/**
 * struct data_origin - A declaration
 * @name: as in the source, or NULL
 * @path: of its file, from malloc(). It is NULL where DWARF has none, as for types of Rust and Go.
 * @line: of the name
 * @column: from 1, or 0 if it is not known
 * @language: of its unit
 * @standard: the year of the standard of C or C++, or 0 if it is not known
 * @is_exported: it is a variable that another file may use
 * @is_only_unit: DWARF describes no other file of that variable's program
 * @dwarf: that describes it
 * @entry: its unit in that
 */
struct data_origin {
	const char		*name;
	char			*path;
	int			 line;
	int			 column;
	enum data_language	 language;
	int			 standard;
	bool			 is_exported;
	bool			 is_only_unit;
	struct data_dwarf	*dwarf;
	void			*entry;
};

typedef int (*data_path_fn)(const char *path, void *arg);

#ifdef HAVE_LIBDW_SUPPORT
/* Of @member, or if that is NULL, of @type itself. */
bool data_type__origin(const struct data_type *type, const struct data_member *member,
		       struct data_origin *origin);
bool data_variable__origin(const struct data_variable *variable, struct data_origin *origin);

/* Of the code at @addr, whose place the caller knows. @path is then the caller's too. */
bool data_dwarf__code_origin(struct data_dwarf *dwarf, u64 addr, struct data_origin *origin);

/* Compares @text with the file @path of the same program. It must not be newer than @as_of. */
enum data_fit data_origin__fit(const struct data_origin *origin, const char *path,
			       const struct data_text *text, time_t as_of);
/*
 * Calls @visit, until that fails, for the user's files that DWARF names in the same program and
 * language, with C and C++ as one. A path can come many times.
 */
int data_origin__visit_paths(const struct data_origin *origin, data_path_fn visit, void *arg);
#else
static inline bool data_type__origin(const struct data_type *type __maybe_unused,
				     const struct data_member *member __maybe_unused,
				     struct data_origin *origin __maybe_unused)
{
	return false;
}

static inline bool data_variable__origin(const struct data_variable *variable __maybe_unused,
					 struct data_origin *origin __maybe_unused)
{
	return false;
}

static inline bool data_dwarf__code_origin(struct data_dwarf *dwarf __maybe_unused,
					   u64 addr __maybe_unused,
					   struct data_origin *origin __maybe_unused)
{
	return false;
}

static inline enum data_fit data_origin__fit(const struct data_origin *origin __maybe_unused,
					     const char *path __maybe_unused,
					     const struct data_text *text __maybe_unused,
					     time_t as_of __maybe_unused)
{
	return DATA_FIT_OTHER_CODE;
}

static inline int data_origin__visit_paths(const struct data_origin *origin __maybe_unused,
					     data_path_fn visit __maybe_unused,
					     void *arg __maybe_unused)
{
	return 0;
}
#endif

#endif /* __PERF_DATA_ORIGIN_H */
