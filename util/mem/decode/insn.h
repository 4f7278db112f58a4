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
	MEM_REG_IP = 62,	/* the address of the instruction itself */
	MEM_REG_NONE,
	MEM_NR_REGS,
	MEM_REG_LOADED = MEM_NR_REGS,
};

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
 * struct mem_operand - The address @base + @index * @scale + @offset
 * @offset: a constant
 * @base: a register, or MEM_REG_NONE
 * @index: likewise
 * @scale: of @index
 */
struct mem_operand {
	s64	offset;
	u8	base;
	u8	index;
	u8	scale;
};

/**
 * struct mem_sum - A register's new value: @offset, plus each of @terms times its factor
 * @to: that register, or MEM_REG_NONE if the instruction computes no such sum
 * @terms: registers, MEM_REG_NONE, or MEM_REG_LOADED for what the instruction reads
 * @factors: one for each
 * @offset: a constant
 */
struct mem_sum {
	u8	to;
	u8	terms[2];
	s64	factors[2];
	s64	offset;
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
 * @fuses: the CPU may retire it together with a conditional branch after it
 * @count_reg: if it repeats, and so can be interrupted halfway, the turns left
 * @regs_written: a bit for each register that it may change
 * @regs_read: if @pure, the registers that its result depends on
 * @pure: the same bytes, registers and stack always give the same result
 * @copy_to: a register that it sets to @copy, which has no index
 * @copy: see @copy_to
 * @sum: what it computes, in terms that can carry a pointer
 * @stored_reg: the register that it copies, whole, to @operand, or MEM_REG_NONE
 * @is_padding: it does nothing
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
	bool			fuses;
	u8			count_reg;

	u64			regs_written;
	u64			regs_read;
	bool			pure;
	u8			copy_to;
	struct mem_operand	copy;
	struct mem_sum		sum;
	u8			stored_reg;
	bool			is_padding;
};

/**
 * struct mem_arch - What timer sampling needs of an architecture
 * @e_machine: as in an ELF header
 * @user_regs: the option of perf record for all registers that can hold an address
 * @stack_reg: the stack pointer
 * @result_reg: has a function's result
 * @first_arg_reg: has its first argument
 * @kept_regs: a bit for each register that a C function leaves as it was
 * @decode: returns false if @bytes do not start with an instruction
 * @decode_flow: the same, but faster, and for only the members before @cause
 */
struct mem_arch {
	u16		 e_machine;
	const char	*user_regs;
	u8		 stack_reg;
	u8		 result_reg;
	u8		 first_arg_reg;
	u64		 kept_regs;
	bool		(*decode)(const u8 *bytes, size_t size, struct mem_insn *insn);
	bool		(*decode_flow)(const u8 *bytes, size_t size, struct mem_insn *insn);
};

extern const struct mem_arch mem_arch_x86_64;

/* The library that this perf was built without, and so can decode nothing, or NULL. */
const char *mem_arch__lacks(void);
/* NULL if this perf has no decoder for it. */
const struct mem_arch *mem_arch__find(u16 e_machine);

#endif /* __PERF_MEM_DECODE_INSN_H */
