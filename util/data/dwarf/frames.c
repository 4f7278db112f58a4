// SPDX-License-Identifier: GPL-2.0
/* The functions that are inlined at an address, and the line in each. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "data/dwarf/internal.h"
#include "data/source.h"
#include "dwarf-aux.h"
#include "symbol.h"

static char *function_name(struct data_dwarf *dwarf, Dwarf_Die *die)
{
	const char *mangled = die_get_linkage_name(die), *plain = dwarf_diename(die);
	char *name = mangled ? dso__demangle_sym(NULL, 0, mangled) : NULL;
	const struct data_type *class = NULL;
	Dwarf_Attribute attr;
	Dwarf_Die this;

	if (name || !plain)
		return name;

	/* A method of a class in an anonymous namespace has no mangled name. */
	if (dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_object_pointer, &attr), &this))
		class = data_type__pointee(data_dwarf__type_of(dwarf, &this));
	if (!class || !class->name)
		return strdup(plain);
	return asprintf(&name, "%s::%s", class->name, plain) < 0 ? NULL : name;
}

static bool is_integer(struct data_dwarf *dwarf, Dwarf_Die *die)
{
	const struct data_type *type = data_dwarf__type_of(dwarf, die);

	return type && type->shape == DATA_SCALAR && type->size >= sizeof(int);
}

/* It takes a size, and returns memory of no type. A thread's start routine only returns such. */
static bool is_wrapper(struct data_dwarf *dwarf, Dwarf_Die *function)
{
	const struct data_type *result = data_dwarf__type_of(dwarf, function), *pointee;
	Dwarf_Die origin = *function, die;
	Dwarf_Attribute attr;

	pointee = data_type__pointee(result);
	if (!result || result->shape != DATA_POINTER || (pointee && pointee->size != 1))
		return false;

	dwarf_formref_die(dwarf_attr(function, DW_AT_abstract_origin, &attr), &origin);
	for (int end = dwarf_child(&origin, &die); !end; end = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) == DW_TAG_formal_parameter && is_integer(dwarf, &die))
			return true;
	}
	return false;
}

char *die_get_full_path(Dwarf_Die *unit, const char *file)
{
	const char *dir = file && *file != '/' ? cu_get_comp_dir(unit) : NULL;
	char *path;

	if (!dir)
		return file ? strdup(file) : NULL;
	return asprintf(&path, "%s/%s", dir, file) < 0 ? NULL : path;
}

size_t data_dwarf__frames(struct data_dwarf *dwarf, u64 addr,
			  struct data_frame frames[DATA_MAX_FRAMES])
{
	Dwarf_Die unit, *scopes = NULL;
	const char *file;
	size_t nr = 0;
	Dwarf_Line *row;
	int line = 0;

	if (!dwarf || !data_dwarf__unit_at(dwarf, addr, &unit))
		return 0;

	row = dwarf_getsrc_die(&unit, addr);
	file = row && !dwarf_lineno(row, &line) ? dwarf_linesrc(row, NULL, NULL) : NULL;

	for (int i = die_get_scopes(&unit, addr, &scopes) - 1; i >= 0; i--) {
		Dwarf_Die *scope = &scopes[i];

		if (dwarf_tag(scope) != DW_TAG_subprogram &&
		    dwarf_tag(scope) != DW_TAG_inlined_subroutine)
			continue;

		/* Of too many, the outer ones are the user's. */
		if (i < DATA_MAX_FRAMES)
			frames[nr++] = (struct data_frame) {
				function_name(dwarf, scope), die_get_full_path(&unit, file), line,
				.is_wrapper = is_wrapper(dwarf, scope),
			};
		file = die_get_file(scope, DW_AT_call_file);
		line = die_get_call_lineno(scope);
	}
	free(scopes);

	if (!nr && file)
		frames[nr++] = (struct data_frame) {
			.path = die_get_full_path(&unit, file), .line = line,
		};
	return nr;
}
