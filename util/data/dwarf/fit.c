// SPDX-License-Identifier: GPL-2.0
/*
 * Whether a text is the source file that a unit was compiled from. A checksum settles that, but
 * gcc writes none. Then the text must at least have code at every line and column that the line
 * table gives for it, and the name of a function where DWARF says that it is defined.
 */
#include <stdlib.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/string.h>
#ifdef HAVE_LIBMD_SUPPORT
#include <md5.h>
#endif

#include "data/dwarf/internal.h"
#include "data/snippet.h"

struct trial {
	const struct data_text	*text;
	const char		*path;
	Dwarf_Die		 unit;
	const char		*last_file;
	bool			 last_is_it;
	bool			 has_function;
	bool			 has_name;
};

/* Rows come in long runs of one file, whose name libdw gives as the same pointer. */
static bool is_the_file(struct trial *trial, const char *file)
{
	if (file != trial->last_file) {
		char *path = die_get_full_path(&trial->unit, file);

		trial->last_file = file;
		trial->last_is_it = path && !strcmp(path, trial->path);
		free(path);
	}
	return trial->last_is_it;
}

static enum data_fit by_checksum(struct trial *trial __maybe_unused,
				 struct data_dwarf *dwarf __maybe_unused)
{
#ifdef HAVE_LIBMD_SUPPORT
	char recorded[DATA_MD5_HEX_SIZE], actual[MD5_DIGEST_STRING_LENGTH];
	Dwarf_Die owner = trial->unit, skeleton;
	Dwarf_Files *files;
	size_t nr;
	u8 type;

	/* The line table of a split unit stays in the program, with its skeleton. */
	if (!dwarf_cu_info(owner.cu, NULL, &type, NULL, &skeleton, NULL, NULL, NULL) &&
	    type == DW_UT_split_compile && skeleton.addr)
		owner = skeleton;

	if (dwarf_getsrcfiles(&owner, &files, &nr))
		return DATA_FIT_UNCHECKED;

	for (size_t i = 0; i < nr; i++) {
		if (!is_the_file(trial, dwarf_filesrc(files, i, NULL, NULL)) ||
		    !data_dwarf__checksum(dwarf, &owner, i, recorded))
			continue;

		MD5Data((const u8 *)trial->text->bytes, trial->text->size, actual);
		return strcmp(recorded, actual) ? DATA_FIT_OTHER_SUM : DATA_FIT_SAME;
	}
#endif
	return DATA_FIT_UNCHECKED;
}

/* Line 0 is code of no line, and column 0 is the whole line. */
static bool has_code_at(const struct data_text *text, int line, int column)
{
	size_t len;
	const char *start = data_text__line(text, line, &len);

	return !line || (start && strspn(start, " \t\f") < len && (size_t)column <= len + 1);
}

static bool rows_fit(struct trial *trial)
{
	Dwarf_Lines *rows;
	size_t nr;

	/* The rows of a split unit are its skeleton's, and a unit with only types may have none. */
	if (dwarf_getsrclines(&trial->unit, &rows, &nr))
		return dwarf_tag(&trial->unit) != DW_TAG_compile_unit;

	for (size_t i = 0; i < nr; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		int line, column;
		bool is_end;

		if (dwarf_lineendsequence(row, &is_end) || is_end ||
		    !is_the_file(trial, dwarf_linesrc(row, NULL, NULL)))
			continue;

		if (dwarf_lineno(row, &line) || dwarf_linecol(row, &column) ||
		    !has_code_at(trial->text, line, column))
			return false;
	}
	return true;
}

/* The source spells "f<int>" as "f", and Go's "main.(*T).Add" as "Add". */
static char *spelling(const char *name)
{
	const char *end = name + strcspn(name, "<["), *start = end;

	while (start > name && (isalnum(start[-1]) || start[-1] == '_' || !isascii(start[-1])))
		start--;
	return start < end ? strndup(start, end - start) : NULL;
}

/* One name is enough, since a macro or the compiler may have made up the others. */
static int look_for_name(Dwarf_Die *function, void *arg)
{
	struct trial *trial = arg;
	size_t len = trial->text->size;
	const char *start = trial->text->bytes, *found;
	char *name;
	int line;

	if (!dwarf_diename(function) || dwarf_hasattr_integrate(function, DW_AT_artificial) ||
	    !is_the_file(trial, die_get_file(function, DW_AT_decl_file)))
		return DWARF_CB_OK;

	name = spelling(dwarf_diename(function));
	if (!name)
		return DWARF_CB_OK;

	/* Old versions of Go give no line, so there the name may be anywhere. */
	if (!dwarf_decl_line(function, &line))
		start = data_text__line(trial->text, line, &len);

	/* DWARF has Fortran's names in lower case, however they were written. */
	found = start ? strcasestr(start, name) : NULL;
	trial->has_function = true;
	trial->has_name = found && found < start + len;
	free(name);
	return trial->has_name ? DWARF_CB_ABORT : DWARF_CB_OK;
}

static bool names_fit(struct trial *trial)
{
	dwarf_getfuncs(&trial->unit, look_for_name, trial, 0);
	return trial->has_name || !trial->has_function;
}

enum data_fit data_dwarf__fit_unit(struct data_dwarf *dwarf, Dwarf_Die *unit, const char *path,
				   const struct data_text *text)
{
	struct trial trial = { text, path, *unit, .last_file = NULL };
	enum data_fit fit = by_checksum(&trial, dwarf);

	if (fit == DATA_FIT_UNCHECKED && !(rows_fit(&trial) && names_fit(&trial)))
		return DATA_FIT_OTHER_CODE;
	return fit;
}

enum data_fit data_dwarf__fit(struct data_dwarf *dwarf, u64 addr, const char *path,
			      const struct data_text *text)
{
	Dwarf_Die unit;

	if (!dwarf || !data_dwarf__unit_at(dwarf, addr, &unit))
		return DATA_FIT_OTHER_CODE;
	return data_dwarf__fit_unit(dwarf, &unit, path, text);
}
