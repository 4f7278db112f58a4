/* SPDX-License-Identifier: GPL-2.0 */
/* What the files that use libdw share. Everybody else needs only data/dwarf.h. */
#ifndef __PERF_DATA_DWARF_INTERNAL_H
#define __PERF_DATA_DWARF_INTERNAL_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "data/dwarf.h"
#include "data/text.h"
#include "data/type.h"
#include "id-pool.h"
#include "u64-table.h"

/* Of scopes and of types. It also ends the walk through a type that contains itself. */
#define DATA_MAX_DEPTH 64

struct unit_range;

/**
 * struct data_dwarf - One file's debug information. Its tables have DIEs by their address.
 * @dwarf: libdw's
 * @elf: its own handle of the file
 * @image: all files of the program
 * @missing: see data_dwarf__missing()
 * @size: of its .debug_info
 * @is_system: it is a library of the system, whose types are none of the user's
 * @eh_frame: the program's, once it has been needed
 * @buffers: sections that libdw cannot decompress by itself
 * @ranges: of all units, for a file without .debug_aranges
 * @nr_ranges: how many
 * @has_ranges: they have been read
 * @unit: the last that has been indexed
 * @indexed_all: it is the last of all
 * @variables: by address
 * @thread_locals: by offset
 * @declarations: of variables, by the hash of their symbol
 * @definitions: of C++ classes, by the hash of their qualified name
 * @declared_classes: that hash, by DIE
 * @crates: where each of Rust's own crates starts and ends in a unit, by that unit
 * @types: they belong to this
 * @types_by_die: the same
 */
struct data_dwarf {
	Dwarf			*dwarf;
	Elf			*elf;
	struct elf_image	*image;
	const char		*missing;
	u64			 size;
	bool			 is_system;
	Dwarf_CFI		*eh_frame;
	struct id_pool		 buffers;

	struct unit_range	*ranges;
	size_t			 nr_ranges;
	bool			 has_ranges;

	Dwarf_CU		*unit;
	bool			 indexed_all;
	struct u64_table	 variables;
	struct u64_table	 thread_locals;
	struct u64_table	 declarations;
	struct u64_table	 definitions;
	struct u64_table	 declared_classes;
	struct u64_table	 crates;

	struct id_pool		 types;
	struct u64_table	 types_by_die;
};

static inline bool die_get_number(Dwarf_Die *die, unsigned int name, Dwarf_Word *value)
{
	Dwarf_Attribute attr;

	return dwarf_attr_integrate(die, name, &attr) && !dwarf_formudata(&attr, value);
}

/* Moves @unit on, from NULL. @die is then that of its split unit, if it has one. */
bool data_dwarf__next_unit(struct data_dwarf *dwarf, Dwarf_CU **unit, Dwarf_Die *die);
/* The unit with the code at @addr. */
bool data_dwarf__unit_at(struct data_dwarf *dwarf, u64 addr, Dwarf_Die *die);
/* The unit that it was compiled in. */
bool die_get_unit(Dwarf_Die *die, Dwarf_Die *unit);
enum data_language die_get_language(Dwarf_Die *die);
/* The file that DW_AT_decl_file or DW_AT_call_file names, or NULL. */
const char *die_get_file(Dwarf_Die *die, unsigned int name);
/* Whether a variable or function is declared in no system header, and by no compiler. */
bool die_is_users(Dwarf_Die *die);
/* @file, which may be NULL, behind the directory that @unit was compiled in. To be freed. */
char *die_get_full_path(Dwarf_Die *unit, const char *file);

#define DATA_MD5_HEX_SIZE 33
/* The sum that the line table of @unit has for its file number @file. @unit is not a split one. */
bool data_dwarf__checksum(struct data_dwarf *dwarf, Dwarf_Die *unit, size_t file,
			  char hex[DATA_MD5_HEX_SIZE]);

/* Compares @text with the file @path of @unit. */
enum data_fit data_dwarf__fit_unit(struct data_dwarf *dwarf, Dwarf_Die *unit, const char *path,
				   const struct data_text *text);

/* Like dwarf_attr(), for an attribute that dwarf_getlocation() is to read. */
bool die_get_location(Dwarf_Die *die, unsigned int name, Dwarf_Attribute *attr);
bool die_get_static_address(Dwarf_Die *die, Dwarf_Addr *addr);
/* The variable that holds @offset among the file's thread-local ones, and where it starts. */
bool data_dwarf__thread_local(struct data_dwarf *dwarf, u64 offset, u64 *start,
			      struct data_variable *variable);
/* Replaces the declaration of a class with its definition, if some unit has that. */
bool data_dwarf__define(struct data_dwarf *dwarf, Dwarf_Die *die);

const struct data_type *data_dwarf__type(struct data_dwarf *dwarf, Dwarf_Die *die);
/* The type of a variable, member or function, or what a pointer points to. May be NULL. */
const struct data_type *data_dwarf__type_of(struct data_dwarf *dwarf, Dwarf_Die *die);
/* A Fortran common block, as a struct. */
const struct data_type *data_dwarf__common_block(struct data_dwarf *dwarf, Dwarf_Die *block);
const struct data_type *data_type__pointee(const struct data_type *pointer);
/* The first type that a template was given, or NULL. */
const struct data_type *data_type__argument(const struct data_type *type);
/* The DIE of a type, or given its @entry, of one of its members. */
bool data_type__die(const struct data_type *type, void *entry, Dwarf_Die *die);
struct data_dwarf *data_type__dwarf(const struct data_type *type);
void data_type__release(void *item);

#endif /* __PERF_DATA_DWARF_INTERNAL_H */
