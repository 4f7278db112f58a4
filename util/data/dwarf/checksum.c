// SPDX-License-Identifier: GPL-2.0
/*
 * The MD5 sum of a source file, from the header of a line table. libdw reads past it and does
 * not keep it, so this goes through the header again. See section 6.2.4 of DWARF 5.
 */
#include <gelf.h>
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "data/dwarf/internal.h"

#define MD5_SIZE	16
#define DWARF64_MARK	0xffffffff

/* A read beyond @end gives zeroes and sets @at to NULL, so one check at the end is enough. */
struct reader {
	const u8	*at;
	const u8	*end;
	bool		 is_big_endian;
	int		 offset_size;
};

static const u8 *take(struct reader *r, u64 size)
{
	const u8 *bytes = r->at && size <= (u64)(r->end - r->at) ? r->at : NULL;

	r->at = bytes ? bytes + size : NULL;
	return bytes;
}

static u64 take_number(struct reader *r, int size)
{
	const u8 *bytes = take(r, size);
	u64 value = 0;

	for (int i = 0; bytes && i < size; i++)
		value = value << 8 | bytes[r->is_big_endian ? i : size - 1 - i];
	return value;
}

static u64 take_uleb128(struct reader *r)
{
	u64 value = 0, byte = 0x80;

	for (int shift = 0; byte & 0x80; shift += 7) {
		byte = take_number(r, 1);
		value |= shift < 64 ? (byte & 0x7f) << shift : 0;
	}
	return value;
}

/* Returns where the value starts. A form that is not known has no known size, and ends all. */
static const u8 *take_value(struct reader *r, u64 form)
{
	static const u8 fixed_sizes[] = {
		[DW_FORM_data1] = 1, [DW_FORM_data2] = 2, [DW_FORM_data4] = 4, [DW_FORM_data8] = 8,
		[DW_FORM_strx1] = 1, [DW_FORM_strx2] = 2, [DW_FORM_strx3] = 3, [DW_FORM_strx4] = 4,
		[DW_FORM_data16] = 16,
	};
	const u8 *start = r->at;

	switch (form) {
	case DW_FORM_string:
		while (take_number(r, 1))
			;
		return start;
	case DW_FORM_udata:
	case DW_FORM_strx:
		take_uleb128(r);
		return start;
	case DW_FORM_block:
		return take(r, take_uleb128(r));
	case DW_FORM_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_line_strp:
		return take(r, r->offset_size);
	default:
		return take(r, (form < ARRAY_SIZE(fixed_sizes) ? fixed_sizes[form] : 0) ?: ~0ULL);
	}
}

/* Goes through the table of directories or of files. Returns the sum in entry @wanted, if any. */
static const u8 *take_table(struct reader *r, u64 wanted)
{
	u64 nr_columns = take_number(r, 1), nr_entries;
	struct reader columns = *r;
	const u8 *sum = NULL;

	for (u64 i = 0; i < 2 * nr_columns; i++)
		take_uleb128(r);

	nr_entries = take_uleb128(r);
	for (u64 entry = 0; r->at && nr_columns && entry < nr_entries; entry++) {
		struct reader column = columns;

		for (u64 i = 0; i < nr_columns; i++) {
			u64 content = take_uleb128(&column), form = take_uleb128(&column);
			const u8 *value = take_value(r, form);

			if (entry == wanted && content == DW_LNCT_MD5 && form == DW_FORM_data16)
				sum = value;
		}
	}
	return r->at ? sum : NULL;
}

/* libdw has decompressed the section in place by now. */
static struct reader line_section(Elf *elf)
{
	const char *ident = elf_getident(elf, NULL);
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	while (ident && !elf_getshdrstrndx(elf, &names) && (section = elf_nextscn(elf, section))) {
		const char *name = gelf_getshdr(section, &header) ?
				   elf_strptr(elf, names, header.sh_name) : NULL;
		Elf_Data *data;

		if (!name || (strcmp(name, ".debug_line") && strcmp(name, ".zdebug_line")))
			continue;

		data = elf_getdata(section, NULL);
		if (data && data->d_buf)
			return (struct reader) {
				data->d_buf, data->d_buf + data->d_size,
				ident[EI_DATA] == ELFDATA2MSB, sizeof(u32),
			};
	}
	return (struct reader) { .at = NULL };
}

bool data_dwarf__checksum(struct data_dwarf *dwarf, Dwarf_Die *unit, size_t file,
			  char hex[DATA_MD5_HEX_SIZE])
{
	struct reader r = line_section(dwarf->elf);
	Dwarf_Word offset;
	const u8 *sum;

	if (!die_get_number(unit, DW_AT_stmt_list, &offset))
		return false;

	take(&r, offset);
	if (take_number(&r, sizeof(u32)) == DWARF64_MARK) {
		r.offset_size = sizeof(u64);
		take(&r, sizeof(u64));
	}
	if (take_number(&r, sizeof(u16)) != 5)
		return false;

	/* Two sizes of addresses, the header's length, and five parameters of the line program. */
	take(&r, 2 + r.offset_size + 5);
	/* The number of operands of each standard opcode. */
	take(&r, take_number(&r, 1) - 1);
	take_table(&r, ~0ULL);
	sum = take_table(&r, file);

	/* If only some files have a sum, the GNU assembler gives the others one of zeroes. */
	if (!sum || !memchr_inv(sum, 0, MD5_SIZE))
		return false;

	for (int i = 0; i < MD5_SIZE; i++)
		sprintf(hex + 2 * i, "%02x", sum[i]);
	return true;
}
