// SPDX-License-Identifier: GPL-2.0
/*
 * x86-64 instructions, from Zydis. Capstone 4 will not do: it has cmpxchg and vector
 * stores as reads, and cannot decode the AVX-512 in glibc's string functions.
 */
#include <elf.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <Zydis/Zydis.h>

#include "../../../../arch/x86/include/uapi/asm/perf_regs.h"
#include "mem/decode/insn.h"

/* In the order of Zydis, from ZYDIS_REGISTER_RAX on. */
static const u8 general_regs[] = {
	PERF_REG_X86_AX, PERF_REG_X86_CX, PERF_REG_X86_DX, PERF_REG_X86_BX,
	PERF_REG_X86_SP, PERF_REG_X86_BP, PERF_REG_X86_SI, PERF_REG_X86_DI,
	PERF_REG_X86_R8, PERF_REG_X86_R9, PERF_REG_X86_R10, PERF_REG_X86_R11,
	PERF_REG_X86_R12, PERF_REG_X86_R13, PERF_REG_X86_R14, PERF_REG_X86_R15,
};

enum {
	NO_ACCESS	= 1,	/* has a memory operand, but waits for nothing there */
	MASKED		= 2,	/* touches only a part of its operand */
	BIT_STRING	= 4,	/* a register can move the access beyond the operand */
	PURE		= 8,
	FUSES		= 16,
	EXCHANGES	= 32,
};

static const u8 traits[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
	[ZYDIS_MNEMONIC_NOP]		= NO_ACCESS,
	[ZYDIS_MNEMONIC_CLDEMOTE]	= NO_ACCESS,
	[ZYDIS_MNEMONIC_VMASKMOVPS]	= MASKED,
	[ZYDIS_MNEMONIC_VMASKMOVPD]	= MASKED,
	[ZYDIS_MNEMONIC_VPMASKMOVD]	= MASKED,
	[ZYDIS_MNEMONIC_VPMASKMOVQ]	= MASKED,
	[ZYDIS_MNEMONIC_BT]		= BIT_STRING,
	[ZYDIS_MNEMONIC_BTC]		= BIT_STRING,
	[ZYDIS_MNEMONIC_BTR]		= BIT_STRING,
	[ZYDIS_MNEMONIC_BTS]		= BIT_STRING | EXCHANGES,
	[ZYDIS_MNEMONIC_XCHG]		= EXCHANGES,
	[ZYDIS_MNEMONIC_CMPXCHG]	= EXCHANGES,
	[ZYDIS_MNEMONIC_MOV]		= PURE,
	[ZYDIS_MNEMONIC_MOVSXD]		= PURE,
	[ZYDIS_MNEMONIC_CDQE]		= PURE,
	[ZYDIS_MNEMONIC_LEA]		= PURE,
	[ZYDIS_MNEMONIC_SHL]		= PURE,
	[ZYDIS_MNEMONIC_ADD]		= PURE,
	[ZYDIS_MNEMONIC_CMP]		= FUSES,
	[ZYDIS_MNEMONIC_TEST]		= FUSES,
};

struct decoded {
	ZydisDecodedInstruction	insn;
	ZydisDecodedOperand	operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* The whole register that @reg is a part of. */
static u8 perf_reg(ZydisRegister reg)
{
	unsigned int i = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg) -
			 ZYDIS_REGISTER_RAX;

	return i < ARRAY_SIZE(general_regs) ? general_regs[i] : MEM_REG_NONE;
}

static struct mem_operand address_of(const struct decoded *d, const ZydisDecodedOperand *op)
{
	bool relative = op->mem.base == ZYDIS_REGISTER_RIP;

	return (struct mem_operand) {
		.offset	= (u64)op->mem.disp.value + (relative ? d->insn.length : 0),
		.base	= relative ? MEM_REG_IP : perf_reg(op->mem.base),
		.index	= perf_reg(op->mem.index),
		.scale	= op->mem.scale,
	};
}

static void set_flow(const ZydisDecodedInstruction *from, struct mem_insn *insn)
{
	bool direct = from->raw.imm[0].is_relative;

	insn->length = from->length;
	insn->target = from->length + (u64)from->raw.imm[0].value.s;
	insn->is_call = from->meta.category == ZYDIS_CATEGORY_CALL;
	insn->is_indirect_jump = from->meta.category == ZYDIS_CATEGORY_UNCOND_BR && !direct;
	if (from->meta.category == ZYDIS_CATEGORY_COND_BR && direct)
		insn->flow = MEM_FLOW_BRANCH;
	else if (from->meta.branch_type != ZYDIS_BRANCH_TYPE_NONE)
		insn->flow = direct ? MEM_FLOW_JUMP : MEM_FLOW_AWAY;
	else if (from->meta.category == ZYDIS_CATEGORY_SYSCALL ||
		 from->meta.category == ZYDIS_CATEGORY_INTERRUPT ||
		 from->mnemonic == ZYDIS_MNEMONIC_UD2)
		insn->flow = MEM_FLOW_AWAY;
	else
		insn->flow = MEM_FLOW_NEXT;
}

static enum mem_cause operand_cause(const struct decoded *d, const ZydisDecodedOperand *op)
{
	ZydisInstructionCategory category = d->insn.meta.category;

	if (op->mem.segment == ZYDIS_REGISTER_FS || op->mem.segment == ZYDIS_REGISTER_GS)
		return MEM_CAUSE_THREAD_LOCAL;

	if (op->mem.type != ZYDIS_MEMOP_TYPE_MEM || d->insn.address_width != 64)
		return MEM_CAUSE_OPERAND;

	if ((traits[d->insn.mnemonic] & BIT_STRING) &&
	    d->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER)
		return MEM_CAUSE_OPERAND;

	/* pop works out its destination after it has moved the stack pointer. */
	if (op->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT)
		return category == ZYDIS_CATEGORY_POP ? MEM_CAUSE_OPERAND : MEM_ATTRIBUTED;

	return category == ZYDIS_CATEGORY_PUSH || category == ZYDIS_CATEGORY_POP ||
	       category == ZYDIS_CATEGORY_STRINGOP ? MEM_ATTRIBUTED : MEM_CAUSE_OPERAND;
}

/* Takes the first memory operand, which for a string instruction is the one written. */
static void set_access(const struct decoded *d, struct mem_insn *insn)
{
	const ZydisDecodedOperand *op = d->operands, *end = op + d->insn.operand_count;
	ZydisMaskMode mask = d->insn.avx.mask.mode;
	u8 trait = traits[d->insn.mnemonic];

	while (op < end && (op->type != ZYDIS_OPERAND_TYPE_MEMORY || !op->actions))
		op++;
	if (op == end || (trait & NO_ACCESS) || d->insn.meta.category == ZYDIS_CATEGORY_PREFETCH)
		return;

	insn->cause = operand_cause(d, op);
	insn->operand = address_of(d, op);
	insn->reads = op->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
	insn->writes = op->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
	insn->locked = (d->insn.attributes & ZYDIS_ATTRIB_HAS_LOCK) ||
		       d->insn.mnemonic == ZYDIS_MNEMONIC_XCHG;
	insn->fuses = trait & FUSES;
	insn->exchanges = trait & EXCHANGES;

	if (!(trait & MASKED) && d->insn.meta.category != ZYDIS_CATEGORY_XSAVE &&
	    (mask == ZYDIS_MASK_MODE_INVALID || mask == ZYDIS_MASK_MODE_DISABLED))
		insn->size = op->size / 8;

	if (d->insn.meta.category == ZYDIS_CATEGORY_PUSH && insn->writes)
		insn->operand.offset = -insn->size;

	if (d->insn.attributes &
	    (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE))
		insn->count_reg = PERF_REG_X86_CX;
}

static void set_regs(const struct decoded *d, struct mem_insn *insn)
{
	const ZydisDecodedOperand *op;

	/* A write of under 32 bits keeps the rest of its register. */
	insn->pure = (traits[d->insn.mnemonic] & PURE) && d->insn.operand_width >= 32;

	for (op = d->operands; op < d->operands + d->insn.operand_count; op++) {
		struct mem_operand address;
		u8 reg;

		if (op->type == ZYDIS_OPERAND_TYPE_MEMORY) {
			address = address_of(d, op);
			insn->regs_read |= BIT_ULL(address.base) | BIT_ULL(address.index);
			/* Other threads can change anything but the stack. */
			insn->pure &= !op->actions || (op->mem.segment == ZYDIS_REGISTER_SS &&
						       address.index == MEM_REG_NONE);
		}
		if (op->type != ZYDIS_OPERAND_TYPE_REGISTER)
			continue;

		reg = perf_reg(op->reg.value);
		if (op->actions & ZYDIS_OPERAND_ACTION_MASK_READ) {
			insn->regs_read |= BIT_ULL(reg);
			insn->pure &= reg != MEM_REG_NONE;
		}
		if ((op->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) && reg != MEM_REG_NONE)
			insn->regs_written |= BIT_ULL(reg);
	}
}

static void set_copy(const struct decoded *d, struct mem_insn *insn)
{
	const ZydisDecodedOperand *to = &d->operands[0], *from = &d->operands[1];
	struct mem_operand copy = { .base = MEM_REG_NONE, .index = MEM_REG_NONE };
	u8 reg = to->type == ZYDIS_OPERAND_TYPE_REGISTER ? perf_reg(to->reg.value) : MEM_REG_NONE;
	bool constant = from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
	ZydisMnemonic name = d->insn.mnemonic;

	if (d->insn.operand_width != 64 || d->insn.address_width != 64)
		return;

	if (name == ZYDIS_MNEMONIC_PUSH || (name == ZYDIS_MNEMONIC_POP && reg != PERF_REG_X86_SP)) {
		reg = PERF_REG_X86_SP;
		copy.base = reg;
		copy.offset = name == ZYDIS_MNEMONIC_PUSH ? -8 : 8;
	} else if (name == ZYDIS_MNEMONIC_LEA) {
		copy = address_of(d, from);
	} else if (name == ZYDIS_MNEMONIC_MOV && from->type == ZYDIS_OPERAND_TYPE_REGISTER) {
		copy.base = perf_reg(from->reg.value);
	} else if ((name == ZYDIS_MNEMONIC_ADD || name == ZYDIS_MNEMONIC_SUB) && constant) {
		copy.base = reg;
		copy.offset = name == ZYDIS_MNEMONIC_ADD ? from->imm.value.s : -from->imm.value.s;
	}

	if (copy.base != MEM_REG_NONE && copy.index == MEM_REG_NONE) {
		insn->copy_to = reg;
		insn->copy = copy;
	}
}

/* Makes @op, times @factor, the sum's term number @i. */
static bool set_term(struct mem_sum *sum, int i, const ZydisDecodedOperand *op, s64 factor)
{
	if (op->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		sum->offset = op->imm.value.u * factor;
		return true;
	}

	sum->terms[i] = op->type == ZYDIS_OPERAND_TYPE_MEMORY ? MEM_REG_LOADED :
								perf_reg(op->reg.value);
	sum->factors[i] = factor;
	return op->size == 64 && sum->terms[i] != MEM_REG_NONE;
}

static bool get_sum(const struct decoded *d, struct mem_sum *sum)
{
	const ZydisDecodedOperand *op = d->operands, *last = &op[d->insn.operand_count_visible - 1];
	bool by_constant = last->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
	struct mem_operand address;

	switch ((int)d->insn.mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
		return op->size >= 32 && set_term(sum, 0, last, 1);
	case ZYDIS_MNEMONIC_XOR:
		return op->size >= 32 && last->type == op->type && last->reg.value == op->reg.value;
	case ZYDIS_MNEMONIC_ADD:
		return set_term(sum, 0, op, 1) && set_term(sum, 1, last, 1);
	case ZYDIS_MNEMONIC_SUB:
		return set_term(sum, 0, op, 1) && set_term(sum, 1, last, -1);
	case ZYDIS_MNEMONIC_SHL:
		return by_constant && set_term(sum, 0, op, BIT_ULL(last->imm.value.u & 63));
	case ZYDIS_MNEMONIC_IMUL:
		return by_constant && set_term(sum, 0, &op[1], last->imm.value.s);
	case ZYDIS_MNEMONIC_LEA:
		address = address_of(d, last);
		*sum = (struct mem_sum) {
			.terms = { address.base, address.index }, .factors = { 1, address.scale },
			.offset = address.offset,
		};
		return op->size == 64 && d->insn.address_width == 64;
	default:
		return false;
	}
}

static void set_sum(const struct decoded *d, struct mem_insn *insn)
{
	const ZydisDecodedOperand *to = d->operands;
	struct mem_sum sum = { .terms = { MEM_REG_NONE, MEM_REG_NONE } };
	bool is_sum = d->insn.operand_count_visible > 1 &&
		      to->type == ZYDIS_OPERAND_TYPE_REGISTER && get_sum(d, &sum);

	sum.to = is_sum ? perf_reg(to->reg.value) : MEM_REG_NONE;
	insn->sum = sum;
	insn->stored_reg = d->insn.mnemonic == ZYDIS_MNEMONIC_MOV && insn->writes &&
			   to[1].type == ZYDIS_OPERAND_TYPE_REGISTER && to[1].size == 64 ?
			   perf_reg(to[1].reg.value) : MEM_REG_NONE;
	insn->is_padding = d->insn.mnemonic == ZYDIS_MNEMONIC_NOP;
}

static const ZydisDecoder *decoder(void)
{
	static ZydisDecoder long_mode;
	static bool ready;

	if (!ready)
		ZydisDecoderInit(&long_mode, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	ready = true;
	return &long_mode;
}

/*
 * Zydis also knows the first Xeon Phi, whose encodings APX has since given other meanings: an
 * EVEX prefix with an index register from %r16 on reads as that CPU's MVEX.
 */
static bool is_current(const ZydisDecodedInstruction *insn)
{
	return insn->encoding != ZYDIS_INSTRUCTION_ENCODING_MVEX;
}

static bool decode_flow(const u8 *bytes, size_t size, struct mem_insn *insn)
{
	ZydisDecodedInstruction decoded;

	if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(decoder(), NULL, bytes, size, &decoded)) ||
	    !is_current(&decoded))
		return false;

	set_flow(&decoded, insn);
	return true;
}

static bool decode(const u8 *bytes, size_t size, struct mem_insn *insn)
{
	struct decoded d = { .insn.length = 0 };

	if (ZYAN_FAILED(ZydisDecoderDecodeFull(decoder(), bytes, size, &d.insn, d.operands)) ||
	    !is_current(&d.insn))
		return false;

	*insn = (struct mem_insn) {
		.cause		= MEM_CAUSE_NO_ACCESS,
		.count_reg	= MEM_REG_NONE,
		.copy_to	= MEM_REG_NONE,
	};
	set_flow(&d.insn, insn);
	set_access(&d, insn);
	set_regs(&d, insn);
	set_copy(&d, insn);
	set_sum(&d, insn);
	return true;
}

const struct mem_arch mem_arch_x86_64 = {
	.e_machine	= EM_X86_64,
	.user_regs	= "--user-regs=ax,bx,cx,dx,si,di,bp,sp,r8,r9,r10,r11,r12,r13,r14,r15",
	.stack_reg	= PERF_REG_X86_SP,
	.result_reg	= PERF_REG_X86_AX,
	.first_arg_reg	= PERF_REG_X86_DI,
	.kept_regs	= BIT_ULL(PERF_REG_X86_BX) | BIT_ULL(PERF_REG_X86_BP) |
			  BIT_ULL(PERF_REG_X86_SP) |
			  GENMASK_ULL(PERF_REG_X86_R15, PERF_REG_X86_R12),
	.decode		= decode,
	.decode_flow	= decode_flow,
};
