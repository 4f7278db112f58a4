// SPDX-License-Identifier: GPL-2.0
/*
 * x86-64 instructions, from Zydis. Capstone 4 will not do: it has cmpxchg and vector
 * stores as reads, and cannot decode the AVX-512 in glibc's string functions.
 */
#include <elf.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/unaligned.h>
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
	FUSES		= 8,
	EXCHANGES	= 16,
	SLOW		= 32,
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
	[ZYDIS_MNEMONIC_CMP]		= FUSES,
	[ZYDIS_MNEMONIC_TEST]		= FUSES,
	[ZYDIS_MNEMONIC_DIV]		= SLOW,
	[ZYDIS_MNEMONIC_IDIV]		= SLOW,
	[ZYDIS_MNEMONIC_DIVPD ... ZYDIS_MNEMONIC_DIVSS]		= SLOW,
	[ZYDIS_MNEMONIC_VDIVPD ... ZYDIS_MNEMONIC_VDIVSS]	= SLOW,
	[ZYDIS_MNEMONIC_SQRTPD ... ZYDIS_MNEMONIC_SQRTSS]	= SLOW,
	[ZYDIS_MNEMONIC_VSQRTPD ... ZYDIS_MNEMONIC_VSQRTSS]	= SLOW,
};

/* Where the two operands of an effect come from. */
enum form {
	BOTH,		/* the instruction's last two */
	SOURCE,		/* its last, and 0 */
	ONE,		/* its only one, and 1 */
	NEGATED,	/* 0, and its only one */
	ALL_ONES,	/* its only one, and -1 */
	ADDRESS,	/* the parts of its memory operand */
	LOW_BITS,	/* its last, and a mask as wide as that */
	WIDTH,		/* its last, and the bits of that */
};

static const struct computation {
	u8 op;
	u8 form;
	u8 flags;	/* if it changes them */
} computations[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
	[ZYDIS_MNEMONIC_MOV]	= { MEM_OP_ADD,		 SOURCE,   0 },
	[ZYDIS_MNEMONIC_LEA]	= { MEM_OP_ADD,		 ADDRESS,  0 },
	[ZYDIS_MNEMONIC_ADD]	= { MEM_OP_ADD,		 BOTH,	   MEM_FLAGS_SET },
	[ZYDIS_MNEMONIC_INC]	= { MEM_OP_ADD,		 ONE,	   MEM_FLAGS_SET_BUT_CARRY },
	[ZYDIS_MNEMONIC_SUB]	= { MEM_OP_SUB,		 BOTH,	   MEM_FLAGS_SET },
	[ZYDIS_MNEMONIC_CMP]	= { MEM_OP_SUB,		 BOTH,	   MEM_FLAGS_SET },
	[ZYDIS_MNEMONIC_DEC]	= { MEM_OP_SUB,		 ONE,	   MEM_FLAGS_SET_BUT_CARRY },
	[ZYDIS_MNEMONIC_NEG]	= { MEM_OP_SUB,		 NEGATED,  MEM_FLAGS_SET },
	[ZYDIS_MNEMONIC_AND]	= { MEM_OP_AND,		 BOTH,	   MEM_FLAGS_SET },
	[ZYDIS_MNEMONIC_TEST]	= { MEM_OP_AND,		 BOTH,	   MEM_FLAGS_SET },
	[ZYDIS_MNEMONIC_MOVZX]	= { MEM_OP_AND,		 LOW_BITS, 0 },
	[ZYDIS_MNEMONIC_OR]	= { MEM_OP_OR,		 BOTH,	   MEM_FLAGS_SET },
	[ZYDIS_MNEMONIC_XOR]	= { MEM_OP_XOR,		 BOTH,	   MEM_FLAGS_SET },
	[ZYDIS_MNEMONIC_NOT]	= { MEM_OP_XOR,		 ALL_ONES, 0 },
	[ZYDIS_MNEMONIC_IMUL]	= { MEM_OP_MUL,		 BOTH,	   MEM_FLAGS_LOST },
	[ZYDIS_MNEMONIC_SHL]	= { MEM_OP_SHIFT_LEFT,	 BOTH,	   MEM_FLAGS_LOST },
	[ZYDIS_MNEMONIC_SHLX]	= { MEM_OP_SHIFT_LEFT,	 BOTH,	   0 },
	[ZYDIS_MNEMONIC_SHR]	= { MEM_OP_SHIFT_RIGHT,	 BOTH,	   MEM_FLAGS_LOST },
	[ZYDIS_MNEMONIC_SHRX]	= { MEM_OP_SHIFT_RIGHT,	 BOTH,	   0 },
	[ZYDIS_MNEMONIC_SAR]	= { MEM_OP_SHIFT_SIGNED, BOTH,	   MEM_FLAGS_LOST },
	[ZYDIS_MNEMONIC_SARX]	= { MEM_OP_SHIFT_SIGNED, BOTH,	   0 },
	[ZYDIS_MNEMONIC_MOVSX]	= { MEM_OP_SIGN_EXTEND,	 WIDTH,	   0 },
	[ZYDIS_MNEMONIC_MOVSXD]	= { MEM_OP_SIGN_EXTEND,	 WIDTH,	   0 },
	[ZYDIS_MNEMONIC_CDQE]	= { MEM_OP_SIGN_EXTEND,	 WIDTH,	   0 },
};

/* By the low four bits of the opcode, halved. An odd one means the opposite. */
static const u16 conditions[] = {
	MEM_IF_OVERFLOW, MEM_IF_CARRY, MEM_IF_ZERO, MEM_IF_CARRY | MEM_IF_ZERO, MEM_IF_NEGATIVE,
	0 /* parity */, MEM_IF_NEGATIVE ^ MEM_IF_OVERFLOW,
	(MEM_IF_NEGATIVE ^ MEM_IF_OVERFLOW) | MEM_IF_ZERO,
};

#define KNOWN_FLAGS (ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_OF)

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
		.offset	 = (u64)op->mem.disp.value + (relative ? d->insn.length : 0),
		.segment = op->mem.segment == ZYDIS_REGISTER_FS ? MEM_REG_THREAD : MEM_REG_NONE,
		.base	 = relative ? MEM_REG_IP : perf_reg(op->mem.base),
		.index	 = perf_reg(op->mem.index),
		.scale	 = op->mem.scale,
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
		 from->mnemonic == ZYDIS_MNEMONIC_UD2 || from->mnemonic == ZYDIS_MNEMONIC_HLT)
		insn->flow = MEM_FLOW_AWAY;
	else
		insn->flow = MEM_FLOW_NEXT;
}

static enum mem_cause operand_cause(const struct decoded *d, const ZydisDecodedOperand *op)
{
	ZydisInstructionCategory category = d->insn.meta.category;

	if (op->mem.segment == ZYDIS_REGISTER_GS)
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
	insn->is_slow = insn->locked || (trait & SLOW);
	insn->exchanges = trait & EXCHANGES;
	insn->overwrites = d->insn.mnemonic == ZYDIS_MNEMONIC_XCHG ||
			   (d->insn.mnemonic == ZYDIS_MNEMONIC_MOV &&
			    d->operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE);
	insn->is_local = op->mem.segment == ZYDIS_REGISTER_SS && !op->mem.index;
	insn->is_push_or_pop = op->mem.segment == ZYDIS_REGISTER_SS &&
			       op->visibility != ZYDIS_OPERAND_VISIBILITY_EXPLICIT;
	if (d->insn.mnemonic == ZYDIS_MNEMONIC_MOV && op == d->operands &&
	    op[1].type == ZYDIS_OPERAND_TYPE_REGISTER && op[1].size == 64)
		insn->stored_reg = perf_reg(op[1].reg.value);

	if (!(trait & MASKED) && d->insn.meta.category != ZYDIS_CATEGORY_XSAVE &&
	    (mask == ZYDIS_MASK_MODE_INVALID || mask == ZYDIS_MASK_MODE_DISABLED))
		insn->size = op->size / 8;

	if (d->insn.meta.category == ZYDIS_CATEGORY_PUSH && insn->writes)
		insn->operand.offset = -insn->size;

	if (d->insn.attributes &
	    (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE))
		insn->count_reg = PERF_REG_X86_CX;
}

static void set_written(const struct decoded *d, struct mem_insn *insn)
{
	for (int i = 0; i < d->insn.operand_count; i++) {
		const ZydisDecodedOperand *op = &d->operands[i];

		if (op->type == ZYDIS_OPERAND_TYPE_REGISTER &&
		    (op->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			insn->regs_written |= BIT_ULL(perf_reg(op->reg.value));
	}
}

static void set_condition(const struct decoded *d, struct mem_insn *insn)
{
	u8 row = d->insn.opcode >> 4, code = d->insn.opcode & 15;
	bool has_one = d->insn.meta.category == ZYDIS_CATEGORY_CMOV ||
		       (insn->flow == MEM_FLOW_BRANCH && (row == 7 || row == 8));

	if (has_one && conditions[code / 2])
		insn->condition = conditions[code / 2] ^ (code & 1 ? MEM_ANY_FLAGS : 0);
}

/* Sets *@input to where @op is, or adds it to the constant. Fails if an effect cannot have it. */
static bool set_input(struct mem_effect *effect, u8 *input, const ZydisDecodedOperand *op)
{
	if (op->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		effect->constant = op->imm.value.s;
		return true;
	}

	if (op->type == ZYDIS_OPERAND_TYPE_MEMORY) {
		/* The ABI has the thread pointer point to itself. */
		*input = op->mem.segment == ZYDIS_REGISTER_FS && !op->mem.base && !op->mem.index &&
			 !op->mem.disp.value ? MEM_REG_THREAD : MEM_REG_LOADED;
		return true;
	}

	*input = perf_reg(op->reg.value);
	return *input != MEM_REG_NONE &&
	       (op->reg.value < ZYDIS_REGISTER_AH || op->reg.value > ZYDIS_REGISTER_BH);
}

static bool set_inputs(const struct decoded *d, enum form how, struct mem_effect *effect)
{
	/* Both of cdqe's operands are implied. */
	const ZydisDecodedOperand *last = &d->operands[(d->insn.operand_count_visible ?: 2) - 1];
	struct mem_operand address;

	switch (how) {
	case BOTH:
		return last > d->operands && set_input(effect, &effect->a, last - 1) &&
		       set_input(effect, &effect->b, last);
	case NEGATED:
		return set_input(effect, &effect->b, last);
	case ADDRESS:
		address = address_of(d, last);
		effect->a = address.base;
		effect->b = address.index;
		effect->scale = address.scale;
		effect->constant = address.offset;
		return d->insn.address_width == 64;
	case ONE:
	case ALL_ONES:
		effect->constant = how == ONE ? 1 : -1;
		break;
	case LOW_BITS:
	case WIDTH:
		effect->constant = how == WIDTH ? last->size : BIT_ULL(last->size) - 1;
		break;
	case SOURCE:
	default:
		break;
	}
	return set_input(effect, &effect->a, last);
}

/* Makes a sum of what can be one, since only a sum can carry a pointer. */
static void simplify(struct mem_effect *effect)
{
	bool is_shift = effect->op == MEM_OP_SHIFT_LEFT;

	if ((effect->op == MEM_OP_XOR || effect->op == MEM_OP_SUB) && effect->a == effect->b) {
		effect->op = MEM_OP_ADD;
		effect->a = MEM_REG_NONE;
		effect->b = MEM_REG_NONE;
	} else if ((effect->op == MEM_OP_MUL || is_shift) && effect->b == MEM_REG_NONE) {
		effect->op = MEM_OP_ADD;
		effect->b = effect->a;
		effect->a = MEM_REG_NONE;
		effect->scale = is_shift ? BIT_ULL(effect->constant & (effect->bits - 1)) :
					   (u64)effect->constant;
		effect->constant = 0;
	}
}

static bool get_effect(const struct decoded *d, struct mem_effect *effect)
{
	static const struct computation select = { MEM_OP_SELECT, BOTH, 0 };
	const struct computation *how = d->insn.meta.category == ZYDIS_CATEGORY_CMOV ?
					&select : &computations[d->insn.mnemonic];
	const ZydisDecodedOperand *to = d->operands;
	ZydisMnemonic name = d->insn.mnemonic;

	if (name == ZYDIS_MNEMONIC_PUSH || name == ZYDIS_MNEMONIC_CALL ||
	    name == ZYDIS_MNEMONIC_POP) {
		effect->op = MEM_OP_ADD;
		effect->to = effect->a = PERF_REG_X86_SP;
		effect->constant = name == ZYDIS_MNEMONIC_POP ? 8 : -8;
		return effect->bits == 64 &&
		       (to->type != ZYDIS_OPERAND_TYPE_REGISTER ||
			to->reg.value != ZYDIS_REGISTER_RSP);
	}

	/* This is how a compiler divides by a constant, as for the bucket of a hash. */
	if (name == ZYDIS_MNEMONIC_MUL) {
		effect->op = MEM_OP_MUL_HIGH;
		effect->to = PERF_REG_X86_DX;
		effect->a = PERF_REG_X86_AX;
		return effect->bits >= 32 && set_input(effect, &effect->b, to);
	}

	effect->op = how->op;
	effect->flags = how->flags;
	/* A write of under 32 bits keeps the rest of its register, and so gives an unknown. */
	if (to->type == ZYDIS_OPERAND_TYPE_REGISTER && to->size >= 32 &&
	    (to->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
		effect->to = perf_reg(to->reg.value);
	if (how->op == MEM_OP_OTHER || !set_inputs(d, how->form, effect))
		return false;

	simplify(effect);
	return true;
}

static void set_effect(const struct decoded *d, struct mem_insn *insn)
{
	const ZydisAccessedFlags *flags = d->insn.cpu_flags;
	struct mem_effect effect = {
		.scale = 1, .bits = d->insn.operand_width,
		.to = MEM_REG_NONE, .a = MEM_REG_NONE, .b = MEM_REG_NONE,
	};

	insn->effect = effect;
	if (get_effect(d, &effect))
		insn->effect = effect;
	if (insn->effect.flags == MEM_FLAGS_KEPT && flags &&
	    ((flags->modified | flags->set_0 | flags->set_1 | flags->undefined) & KNOWN_FLAGS))
		insn->effect.flags = MEM_FLAGS_LOST;
}

/* Compilers prefer an atomic that changes nothing, on the stack, since mfence is slower. */
static bool is_fence(const struct decoded *d, const struct mem_insn *insn)
{
	return d->insn.mnemonic == ZYDIS_MNEMONIC_MFENCE ||
	       (insn->locked && insn->operand.base == PERF_REG_X86_SP &&
		d->operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE && !d->operands[1].imm.value.u);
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

static bool decode_anew(const u8 *bytes, size_t size, struct mem_insn *insn)
{
	struct decoded d = { .insn.length = 0 };

	if (ZYAN_FAILED(ZydisDecoderDecodeFull(decoder(), bytes, size, &d.insn, d.operands)) ||
	    !is_current(&d.insn))
		return false;

	*insn = (struct mem_insn) {
		.cause		= MEM_CAUSE_NO_ACCESS,
		.operand	= { 0, MEM_REG_NONE, MEM_REG_NONE, MEM_REG_NONE, 0 },
		.count_reg	= MEM_REG_NONE,
		.stored_reg	= MEM_REG_NONE,
		.is_padding	= d.insn.mnemonic == ZYDIS_MNEMONIC_NOP,
		.is_prefetch	= d.insn.meta.category == ZYDIS_CATEGORY_PREFETCH ||
				  d.insn.meta.category == ZYDIS_CATEGORY_PREFETCHWT1,
	};
	set_flow(&d.insn, insn);
	set_access(&d, insn);
	set_written(&d, insn);
	set_condition(&d, insn);
	set_effect(&d, insn);
	insn->is_fence = is_fence(&d, insn);
	return true;
}

/* Following a pointer back decodes the same few instructions thousands of times. */
static bool decode(const u8 *bytes, size_t size, struct mem_insn *insn)
{
	static struct {
		u8		bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
		struct mem_insn	insn;
	} recent[SZ_8K], *slot;

	slot = &recent[(uintptr_t)bytes / 2 % ARRAY_SIZE(recent)];
	if (!slot->insn.length || slot->insn.length > size ||
	    memcmp(slot->bytes, bytes, slot->insn.length)) {
		if (!decode_anew(bytes, size, insn))
			return false;

		slot->insn = *insn;
		memcpy(slot->bytes, bytes, insn->length);
	}
	*insn = slot->insn;
	return true;
}

static u16 flags_of(u64 value)
{
	return mem_flags(value & ZYDIS_CPUFLAG_SF, value & ZYDIS_CPUFLAG_ZF,
			 value & ZYDIS_CPUFLAG_CF, value & ZYDIS_CPUFLAG_OF);
}

#define EACH_BYTE(value) (0x0101010101010101ULL * (value))

/* The lowest bit that is set is in that byte. */
static u64 first_zero_byte(u64 word)
{
	return (word - EACH_BYTE(1)) & ~word & EACH_BYTE(0x80);
}

/*
 * jmp is E9, and jcc is 0F 80 to 0F 8F, each with a distance of four bytes. A file can have
 * 100 MB of code, so what is neither is skipped eight bytes at a time.
 */
static size_t next_far_jump(const u8 *bytes, size_t size, size_t at, u64 *target)
{
	for (; at + 5 <= size; at++) {
		for (; at && at + 8 + 5 <= size; at += 8) {
			u64 word = get_unaligned_le64(bytes + at);
			u64 before = get_unaligned_le64(bytes + at - 1);
			u64 found = first_zero_byte(word ^ EACH_BYTE(0xe9)) |
				    first_zero_byte((before ^ EACH_BYTE(0x0f)) |
						    ((word ^ EACH_BYTE(0x80)) & EACH_BYTE(0xf0)));

			if (found) {
				at += __builtin_ctzll(found) / 8;
				break;
			}
		}
		if (bytes[at] == 0xe9 || (bytes[at] >> 4 == 8 && at && bytes[at - 1] == 0x0f)) {
			*target = at + 5 + (s32)get_unaligned_le32(bytes + at + 1);
			return at;
		}
	}
	return size;
}

const struct mem_arch mem_arch_x86_64 = {
	.e_machine	= EM_X86_64,
	.user_regs	= "--user-regs=ax,bx,cx,dx,si,di,bp,sp,r8,r9,r10,r11,r12,r13,r14,r15,flags",
	.general_regs	= GENMASK(PERF_REG_X86_SP, PERF_REG_X86_AX) |
			  GENMASK(PERF_REG_X86_R15, PERF_REG_X86_R8),
	.flags_reg	= PERF_REG_X86_FLAGS,
	.stack_reg	= PERF_REG_X86_SP,
	.result_reg	= PERF_REG_X86_AX,
	.first_arg_reg	= PERF_REG_X86_DI,
	.kept_regs	= BIT_ULL(PERF_REG_X86_BX) | BIT_ULL(PERF_REG_X86_BP) |
			  BIT_ULL(PERF_REG_X86_SP) |
			  GENMASK_ULL(PERF_REG_X86_R15, PERF_REG_X86_R12),
	.flags		= flags_of,
	.decode		= decode,
	.decode_flow	= decode_flow,
	.next_far_jump	= next_far_jump,
	.near_reach	= 128 + 2,
};
