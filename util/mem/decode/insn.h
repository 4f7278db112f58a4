/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One machine instruction, as far as it bears on memory, in terms that fit any
 * architecture. mem_arch__find() gives the decoder for an ELF machine. Another
 * architecture is a file like x86.c, and a row in insn.c.
 */
#ifndef __PERF_MEM_DECODE_INSN_H
#define __PERF_MEM_DECODE_INSN_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

/* Registers have the numbers of asm/perf_regs.h. These are beyond all of those. */
enum {
	MEM_NR_GENERAL_REGS = 32,
	MEM_REG_THREAD = MEM_NR_GENERAL_REGS,	/* the thread pointer, which no sample has */
	MEM_REG_IP,				/* the address of the instruction itself */
	MEM_REG_NONE,
	MEM_NR_REGS,
	MEM_REG_LOADED = MEM_NR_REGS,
};

/*
 * A condition is the set of the values of the flags for which it holds, a bit for each of the
 * 16. So is what is known of the flags. These are the sets in which one flag is on.
 */
enum {
	MEM_IF_OVERFLOW	= 0xaaaa,
	MEM_IF_CARRY	= 0xcccc,
	MEM_IF_ZERO	= 0xf0f0,
	MEM_IF_NEGATIVE	= 0xff00,
	MEM_ANY_FLAGS	= 0xffff,
};

/* The set that has only the flags with these values. */
static inline u16 mem_flags(bool negative, bool zero, bool carry, bool overflow)
{
	return 1 << (negative << 3 | zero << 2 | carry << 1 | overflow);
}

/* No instruction of any architecture here has more bytes. */
#define MEM_MAX_INSN_LENGTH 15

/* Why a timer sample has no data address. */
enum mem_cause {
	MEM_ATTRIBUTED,
	MEM_CAUSE_NO_ACCESS,
	MEM_CAUSE_BRANCH,
	MEM_CAUSE_ATOMIC_OR_JUMP,
	MEM_CAUSE_OVERWRITTEN,
	MEM_CAUSE_THREAD_LOCAL,
	MEM_CAUSE_OPERAND,
	MEM_CAUSE_NO_FILE,
	MEM_CAUSE_GENERATED,
	MEM_CAUSE_UNDECODABLE,
	MEM_CAUSE_ARCH,
	MEM_CAUSE_NO_REGS,
	MEM_CAUSE_KERNEL,
	MEM_NR_CAUSES,
};

/**
 * struct mem_cause_name - An enum mem_cause for others
 * @key: for JSON
 * @text: what the samples are
 */
struct mem_cause_name {
	const char *key;
	const char *text;
};

extern const struct mem_cause_name mem_cause_names[MEM_NR_CAUSES];

enum mem_flow {
	MEM_FLOW_NEXT,
	MEM_FLOW_BRANCH,	/* to the target, or to the next instruction */
	MEM_FLOW_JUMP,		/* to the target; also a call */
	MEM_FLOW_AWAY,		/* to where the instruction does not say */
};

/**
 * struct mem_operand - The address @segment + @base + @index * @scale + @offset
 * @offset: a constant
 * @segment: MEM_REG_THREAD or MEM_REG_NONE
 * @base: a register, or MEM_REG_NONE
 * @index: likewise
 * @scale: of @index
 */
struct mem_operand {
	s64	offset;
	u8	segment;
	u8	base;
	u8	index;
	u8	scale;
};

enum mem_op {
	MEM_OP_OTHER,		/* whatever it computes is unknown */
	MEM_OP_ADD,		/* also a copy, a constant, and a multiple */
	MEM_OP_SUB,
	MEM_OP_AND,
	MEM_OP_OR,
	MEM_OP_XOR,
	MEM_OP_MUL,
	MEM_OP_MUL_HIGH,	/* the upper half of the unsigned product */
	MEM_OP_SHIFT_LEFT,
	MEM_OP_SHIFT_RIGHT,
	MEM_OP_SHIFT_SIGNED,
	MEM_OP_SIGN_EXTEND,	/* from as many bits as the second operand says */
	MEM_OP_SELECT,		/* the second operand if the condition holds, else the first */
};

enum mem_flags_effect {
	MEM_FLAGS_KEPT,
	MEM_FLAGS_SET,		/* by the operation, which is one of the first five */
	MEM_FLAGS_SET_BUT_CARRY,
	MEM_FLAGS_LOST,
};

/**
 * struct mem_effect - What an instruction computes: @a @op (@b * @scale + @constant)
 * @constant: see above
 * @scale: likewise
 * @op: an enum mem_op
 * @bits: of the operation. The result is extended with zeroes.
 * @to: the register that gets it, or MEM_REG_NONE
 * @a: a register, MEM_REG_NONE for 0, or MEM_REG_LOADED for what the instruction reads
 * @b: likewise
 * @flags: an enum mem_flags_effect
 */
struct mem_effect {
	s64	constant;
	s64	scale;
	u8	op;
	u8	bits;
	u8	to;
	u8	a;
	u8	b;
	u8	flags;
};

/**
 * struct mem_insn - A decoded instruction
 * @length: in bytes
 * @flow: where execution goes on
 * @target: of a branch or jump, from the start of this instruction
 * @is_call: it comes back to the next instruction
 * @is_indirect_jump: it goes to where a register or memory says, and is no call or return
 * @cause: MEM_ATTRIBUTED if @operand is an address that it touches
 * @operand: in terms of the registers before it ran
 * @size: the bytes that it touches, or 0 if that varies
 * @reads: it reads memory
 * @writes: it writes memory
 * @locked: it does both atomically
 * @exchanges: it is one with which a lock can be taken
 * @overwrites: it stores a constant or swaps, whatever is there
 * @fuses: the CPU may retire it together with a conditional branch after it
 * @is_fence: it is only there to wait for earlier stores
 * @is_prefetch: it asks for a line that will be needed later
 * @is_slow: it is atomic, a division or a root, which take long by themselves
 * @is_local: @operand is a slot of the stack frame, which other threads leave alone
 * @is_push_or_pop: it only saves or restores a register
 * @count_reg: if it repeats, and so can be interrupted halfway, the turns left
 * @stored_reg: the register that it copies, whole, to @operand, or MEM_REG_NONE
 * @is_padding: it does nothing
 * @condition: of a branch or a selection, or 0 if the flags do not decide it
 * @regs_written: a bit for each register that it may change
 * @effect: what it puts into one of those, and into the flags
 */
struct mem_insn {
	u8			length;
	enum mem_flow		flow;
	s64			target;
	bool			is_call;
	bool			is_indirect_jump;

	enum mem_cause		cause;
	struct mem_operand	operand;
	u16			size;
	bool			reads;
	bool			writes;
	bool			locked;
	bool			exchanges;
	bool			overwrites;
	bool			fuses;
	bool			is_fence;
	bool			is_prefetch;
	bool			is_slow;
	bool			is_local;
	bool			is_push_or_pop;
	u8			count_reg;
	u8			stored_reg;
	bool			is_padding;

	u16			condition;
	u32			regs_written;
	struct mem_effect	effect;
};

/* The flags with which a branch is @taken, or is not. */
static inline u16 mem_insn__flags_if(const struct mem_insn *insn, bool taken)
{
	return !insn->condition ? MEM_ANY_FLAGS : taken ? insn->condition : ~insn->condition;
}

/**
 * struct mem_arch - What timer sampling needs of an architecture
 * @e_machine: as in an ELF header
 * @user_regs: the option of perf record for the general registers and the flags
 * @general_regs: a bit for each
 * @flags_reg: has the flags
 * @stack_reg: the stack pointer
 * @result_reg: has a function's result
 * @first_arg_reg: has its first argument
 * @kept_regs: a bit for each register that a C function leaves as it was
 * @flags: turns the value of @flags_reg into a set of one
 * @decode: returns false if @bytes do not start with an instruction
 * @decode_flow: the same, but faster, and for only the members before @cause
 * @next_far_jump: the first offset from @at on at which the bytes could be a jump with a long
 *	reach, or @size. It sets *@target, as an offset too.
 * @near_reach: no other jump goes further than this
 */
struct mem_arch {
	u16		 e_machine;
	const char	*user_regs;
	u32		 general_regs;
	u8		 flags_reg;
	u8		 stack_reg;
	u8		 result_reg;
	u8		 first_arg_reg;
	u64		 kept_regs;
	u16		(*flags)(u64 value);
	bool		(*decode)(const u8 *bytes, size_t size, struct mem_insn *insn);
	bool		(*decode_flow)(const u8 *bytes, size_t size, struct mem_insn *insn);
	size_t		(*next_far_jump)(const u8 *bytes, size_t size, size_t at, u64 *target);
	u16		 near_reach;
};

extern const struct mem_arch mem_arch_x86_64;

/* The library that this perf was built without, and so can decode nothing, or NULL. */
const char *mem_arch__lacks(void);
/* NULL if this perf has no decoder for it. */
const struct mem_arch *mem_arch__find(u16 e_machine);

#endif /* __PERF_MEM_DECODE_INSN_H */
