// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/kernel.h>

#include "data/dwarf/internal.h"
#include "data/origin.h"
#include "data/system.h"
#include "dwarf-aux.h"
#include "elf-image.h"

/* gcc begins its name with "GNU C17" or "GNU C++14". clang tells only the oldest standards. */
static int standard_of(Dwarf_Die *unit)
{
	Dwarf_Attribute attr;
	const char *producer = dwarf_formstring(dwarf_attr(unit, DW_AT_producer, &attr)) ?: "";
	int year;

	if (sscanf(producer, "GNU C++%2d", &year) != 1 && sscanf(producer, "GNU C%2d", &year) != 1)
		return dwarf_srclang(unit) == DW_LANG_C89 ? 1989 :
		       dwarf_srclang(unit) == DW_LANG_C_plus_plus ? 1998 : 0;
	return year < 10 ? 2023 : year < 89 ? 2000 + year : 1900 + year;
}

static bool has_one_unit(struct data_dwarf *dwarf)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	return data_dwarf__next_unit(dwarf, &unit, &die) &&
	       !data_dwarf__next_unit(dwarf, &unit, &die);
}

static bool origin__init(struct data_origin *origin, struct data_dwarf *dwarf, Dwarf_Die *die)
{
	Dwarf_Die unit;

	if (!die_get_unit(die, &unit))
		return false;

	*origin = (struct data_origin) {
		.name		= dwarf_diename(die),
		.path		= die_get_full_path(&unit, die_get_file(die, DW_AT_decl_file)),
		.language	= die_get_language(die),
		.standard	= standard_of(&unit),
		.dwarf		= dwarf,
		.entry		= unit.addr,
	};
	dwarf_decl_line(die, &origin->line);
	dwarf_decl_column(die, &origin->column);
	return true;
}

bool data_type__origin(const struct data_type *type, const struct data_member *member,
		       struct data_origin *origin)
{
	Dwarf_Die die;

	return data_type__die(type, member ? member->entry : NULL, &die) &&
	       origin__init(origin, data_type__dwarf(type), &die);
}

bool data_variable__origin(const struct data_variable *variable, struct data_origin *origin)
{
	Dwarf_Die die;

	if (!dwarf_die_addr_die(variable->dwarf->dwarf, variable->entry, &die) ||
	    !origin__init(origin, variable->dwarf, &die))
		return false;

	origin->is_exported = dwarf_hasattr_integrate(&die, DW_AT_external);
	origin->is_only_unit = has_one_unit(variable->dwarf);
	return true;
}

bool data_dwarf__code_origin(struct data_dwarf *dwarf, u64 addr, struct data_origin *origin)
{
	Dwarf_Die unit;

	return dwarf && data_dwarf__unit_at(dwarf, addr, &unit) &&
	       origin__init(origin, dwarf, &unit);
}

/* The build ID cache keeps the first of several equal builds, so it is only a last resort. */
static time_t built_by(const struct data_dwarf *dwarf, time_t recorded)
{
	time_t earliest[] = { [false] = recorded, [true] = recorded };
	bool is_only_cached = true;

	for (size_t i = 0; elf_image__file(dwarf->image, i); i++) {
		bool is_cached = elf_image__is_cached(dwarf->image, i);
		int fd = elf_image__open(dwarf->image, i);
		struct stat st;

		if (fd < 0)
			continue;
		if (!fstat(fd, &st)) {
			earliest[is_cached] = min(earliest[is_cached], st.st_mtime);
			is_only_cached &= is_cached;
		}
		close(fd);
	}
	return earliest[is_only_cached];
}

enum data_fit data_origin__fit(const struct data_origin *origin, const char *path,
			       const struct data_text *text, time_t as_of)
{
	enum data_fit fit = DATA_FIT_UNCHECKED;
	Dwarf_Die unit;

	if (dwarf_die_addr_die(origin->dwarf->dwarf, origin->entry, &unit))
		fit = data_dwarf__fit_unit(origin->dwarf, &unit, path, text);
	return fit == DATA_FIT_UNCHECKED && text->mtime > built_by(origin->dwarf, as_of) ?
	       DATA_FIT_NEWER : fit;
}

static int visit_file(Dwarf_Die *unit, const char *file, data_path_fn visit, void *arg)
{
	char *path = die_get_full_path(unit, file);
	int err = file && !path ? -ENOMEM : 0;

	if (path && !data_system__has_source(path))
		err = visit(path, arg);
	free(path);
	return err;
}

int data_origin__visit_paths(const struct data_origin *origin, data_path_fn visit, void *arg)
{
	Dwarf_CU *cu = NULL;
	Dwarf_Die unit;
	int err = 0;

	while (!err && data_dwarf__next_unit(origin->dwarf, &cu, &unit)) {
		enum data_language language;
		Dwarf_Files *files;
		size_t nr;

		if (dwarf_tag(&unit) != DW_TAG_compile_unit)
			continue;

		language = die_get_language(&unit);
		if ((language != origin->language && max(language, origin->language) > DATA_CXX) ||
		    dwarf_getsrcfiles(&unit, &files, &nr))
			continue;

		while (!err && nr--)
			err = visit_file(&unit, dwarf_filesrc(files, nr, NULL, NULL), visit, arg);
	}
	return err;
}
