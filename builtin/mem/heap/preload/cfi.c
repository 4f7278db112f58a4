// SPDX-License-Identifier: GPL-2.0
/* The formats are in the Linux Standard Base, "Exception Frames", and in DWARF 5, 6.4. */
#include <stdbool.h>
#include <linux/compiler.h>

#include "builtin/mem/heap/preload/cfi.h"

enum { REG_BP = 6, REG_SP = 7, REG_IP = 16, REG_NONE };

enum {
	PE_ABSOLUTE = 0x00, PE_UDATA4 = 0x03, PE_UDATA8 = 0x04, PE_SDATA4 = 0x0b, PE_SDATA8 = 0x0c,
	PE_FORMAT = 0x0f, PE_DATAREL = 0x30,
};

enum {
	OP_NOP, OP_SET_LOC, OP_ADVANCE1, OP_ADVANCE2, OP_ADVANCE4, OP_OFFSET_EXTENDED,
	OP_RESTORE_EXTENDED, OP_UNDEFINED, OP_SAME_VALUE, OP_REGISTER, OP_REMEMBER_STATE,
	OP_RESTORE_STATE, OP_DEF_CFA, OP_DEF_CFA_REGISTER, OP_DEF_CFA_OFFSET,
	OP_DEF_CFA_EXPRESSION, OP_EXPRESSION, OP_OFFSET_EXTENDED_SF, OP_DEF_CFA_SF,
	OP_DEF_CFA_OFFSET_SF, OP_ARGS_SIZE = 0x2e,
	/* These have an operand in their low bits. */
	OP_ADVANCE = 0x40, OP_OFFSET = 0x80, OP_RESTORE = 0xc0, OP_OPERAND = 0x3f,
};

/* Where a register is, if not at an offset from the end of the frame. */
#define UNCHANGED	0
#define UNKNOWN		1
#define MAX_REMEMBERED	4

struct row {
	u64 reg;
	s64 offset;
	s64 bp;
	s64 ip;
};

struct function {
	u64	  start;
	u64	  size;
	u64	  code_scale;
	s64	  data_scale;
	const u8 *common, *common_end;
	const u8 *own, *own_end;
};

static u64 fixed(const u8 **p, int size)
{
	u64 value = 0;

	for (int i = 0; i < size; i++)
		value |= (u64)*(*p)++ << 8 * i;
	return value;
}

static u64 leb(const u8 **p, bool is_signed)
{
	unsigned int shift = 0;
	u64 value = 0;
	u8 byte;

	do {
		byte = *(*p)++;
		value |= (u64)(byte & 0x7f) << shift % 64;
		shift += 7;
	} while (byte & 0x80);
	return is_signed && byte & 0x40 && shift < 64 ? value | ~0ULL << shift : value;
}

static void skip_block(const u8 **p)
{
	u64 size = leb(p, false);

	*p += size;
}

/* 0 for one that no linker makes. */
static int encoded_size(u8 encoding)
{
	u8 format = encoding & PE_FORMAT;

	if (format == PE_UDATA4 || format == PE_SDATA4)
		return 4;
	return format == PE_ABSOLUTE || format == PE_UDATA8 || format == PE_SDATA8 ? 8 : 0;
}

/* Reads a CIE. Returns the size of the addresses in its FDEs, or 0. */
static int read_common(const u8 *p, struct function *fn, bool *augmented)
{
	u32 length = fixed(&p, 4);
	int size = sizeof(u64);
	const u8 *letter;

	fn->common_end = p + length;
	if (length == ~0U || fixed(&p, 4) || *p++ > 3)
		return 0;

	letter = p;
	while (*p++)
		;
	fn->code_scale = leb(&p, false);
	fn->data_scale = leb(&p, true);
	if (*p++ != REG_IP)
		return 0;

	fn->common = p;
	*augmented = *letter == 'z';
	if (!*augmented)
		return *letter ? 0 : size;

	skip_block(&fn->common);
	leb(&p, false);
	while (*++letter) {
		if (*letter == 'R')
			size = encoded_size(*p++);
		else if (*letter == 'L')
			p++;
		else if (*letter == 'P' && encoded_size(*p))
			p += 1 + encoded_size(*p);
		else if (*letter != 'S')
			return 0;
	}
	return size;
}

static bool find_function(const u8 *header, u64 addr, struct function *fn)
{
	const struct { s32 start, fde; } *table;
	u32 low = 0, high, length;
	const u8 *p, *common;
	bool augmented;
	int size;

	if (!header || header[0] != 1 || encoded_size(header[1]) != 4 || header[2] != PE_UDATA4 ||
	    header[3] != (PE_DATAREL | PE_SDATA4))
		return false;

	p = header + 8;
	high = fixed(&p, 4);
	table = (const void *)p;
	while (low < high) {
		u32 mid = low + (high - low) / 2;

		if ((u64)header + table[mid].start <= addr)
			low = mid + 1;
		else
			high = mid;
	}
	if (!low)
		return false;

	fn->start = (u64)header + table[low - 1].start;
	p = header + table[low - 1].fde;
	length = fixed(&p, 4);
	fn->own_end = p + length;
	common = p;
	common -= fixed(&p, 4);
	size = length == ~0U ? 0 : read_common(common, fn, &augmented);
	if (!size)
		return false;

	p += size;
	fn->size = fixed(&p, size);
	if (augmented)
		skip_block(&p);
	fn->own = p;
	return addr - fn->start < fn->size;
}

static void place(struct row *row, u64 reg, s64 where)
{
	if (reg == REG_BP)
		row->bp = where;
	else if (reg == REG_IP)
		row->ip = where;
	else if (reg == REG_SP)
		row->ip = UNKNOWN;
}

/* Runs the instructions that describe the code up to @addr. */
static bool run(const struct function *fn, const u8 *p, const u8 *end, u64 addr, struct row *row)
{
	struct row initial = *row, remembered[MAX_REMEMBERED];
	u64 at = fn->start, reg;
	int depth = 0;

	while (p < end && at <= addr) {
		u8 op = *p++, operand = op & OP_OPERAND;

		switch (op > OP_OPERAND ? op - operand : op) {
		case OP_NOP:
			break;
		case OP_ARGS_SIZE:
			leb(&p, false);
			break;
		case OP_ADVANCE:
			at += operand * fn->code_scale;
			break;
		case OP_ADVANCE1 ... OP_ADVANCE4:
			at += fixed(&p, 1 << (op - OP_ADVANCE1)) * fn->code_scale;
			break;
		case OP_OFFSET:
		case OP_OFFSET_EXTENDED:
		case OP_OFFSET_EXTENDED_SF:
			reg = op > OP_OPERAND ? operand : leb(&p, false);
			place(row, reg,
			      leb(&p, op == OP_OFFSET_EXTENDED_SF) * fn->data_scale ?: UNKNOWN);
			break;
		case OP_RESTORE:
		case OP_RESTORE_EXTENDED:
			reg = op > OP_OPERAND ? operand : leb(&p, false);
			place(row, reg, reg == REG_BP ? initial.bp : initial.ip);
			break;
		case OP_SAME_VALUE:
			place(row, leb(&p, false), UNCHANGED);
			break;
		case OP_UNDEFINED:
		case OP_REGISTER:
		case OP_EXPRESSION:
			place(row, leb(&p, false), UNKNOWN);
			if (op == OP_REGISTER)
				leb(&p, false);
			else if (op == OP_EXPRESSION)
				skip_block(&p);
			break;
		case OP_REMEMBER_STATE:
			if (depth == MAX_REMEMBERED)
				return false;
			remembered[depth++] = *row;
			break;
		case OP_RESTORE_STATE:
			if (!depth)
				return false;
			*row = remembered[--depth];
			break;
		case OP_DEF_CFA:
			row->reg = leb(&p, false);
			row->offset = leb(&p, false);
			break;
		case OP_DEF_CFA_SF:
			row->reg = leb(&p, false);
			row->offset = leb(&p, true) * fn->data_scale;
			break;
		case OP_DEF_CFA_REGISTER:
			row->reg = leb(&p, false);
			break;
		case OP_DEF_CFA_OFFSET:
			row->offset = leb(&p, false);
			break;
		case OP_DEF_CFA_OFFSET_SF:
			row->offset = leb(&p, true) * fn->data_scale;
			break;
		case OP_DEF_CFA_EXPRESSION:
			row->reg = REG_NONE;
			skip_block(&p);
			break;
		default:
			return false;
		}
	}
	return true;
}

/* A direct call, or an indirect one of any length. */
static bool follows_call(const struct function *fn, u64 ip)
{
	for (u64 size = 2; size <= 7 && size <= ip - fn->start; size++) {
		const u8 *code = (const u8 *)(ip - size);

		if ((size == 5 && code[0] == 0xe8) || (code[0] == 0xff && (code[1] & 0x38) == 0x10))
			return true;
	}
	return false;
}

u32 cfi__rule(const u8 *header, u64 ip)
{
	struct row row = { .reg = REG_NONE };
	struct function fn;
	u64 bp_slot;

	/* makecontext() has a function return to the start of another. */
	if (!find_function(header, ip - 1, &fn))
		return find_function(header, ip, &fn) ? CFI_NO_CALL : CFI_LAST;
	if (!follows_call(&fn, ip))
		return CFI_NO_CALL;

	if (!run(&fn, fn.common, fn.common_end, ip - 1, &row) ||
	    !run(&fn, fn.own, fn.own_end, ip - 1, &row))
		return CFI_LAST;

	bp_slot = -row.bp / 8;
	if ((row.reg != REG_SP && row.reg != REG_BP) || row.ip != -8 || !row.offset ||
	    row.offset & ~CFI_MAX_OFFSET || row.bp % 8 || bp_slot > CFI_MAX_BP_SLOT)
		return CFI_LAST;

	return (row.reg == REG_SP ? CFI_BY_SP : CFI_BY_BP) | row.offset | bp_slot << CFI_BP_SHIFT;
}
